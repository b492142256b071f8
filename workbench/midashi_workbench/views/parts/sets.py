"""The choice of a set, and of a page in it, on the screens that compare systems with gold."""

from collections.abc import Sequence
from typing import get_args

import streamlit as st

from midashi_workbench.store.datasets import Dataset
from midashi_workbench.store.open_set import PageSelection, User, default_set, select_pages
from midashi_workbench.store.runs import SetName
from midashi_workbench.views.parts.common import current_viewer

_WIDGET = "set of "


def current_user() -> User:
    return User(current_viewer().name, st.session_state.setdefault("logged uses", set()))


def choose_set(
    dataset: Dataset, offered: Sequence[SetName] = get_args(SetName), earlier: SetName | None = None
) -> PageSelection:
    """A select box that starts at the closed set if the open one is locked.

    The choice stands in the URL, and follows the user to no other dataset or screen. `earlier` is
    what they asked of this screen and dataset before.
    """
    widget = _WIDGET + dataset.name
    shown = [key for key in map(str, st.session_state) if key.startswith(_WIDGET)]
    if shown and widget not in shown:
        st.query_params.pop("split", None)
    named = st.query_params.get("split") or earlier
    if asked := next((name for name in offered if name == named), None):
        st.query_params["split"] = asked
    st.session_state[widget] = asked or default_set(dataset)

    def keep() -> None:
        st.query_params["split"] = st.session_state[widget]

    locked = "The open set is locked. Each use of it is logged." * dataset.manifest.split_locked
    st.selectbox(
        "Set",
        offered,
        format_func=str.capitalize,
        key=widget,
        on_change=keep,
        help=locked or None,
    )
    return select_pages(dataset, asked, current_user())
