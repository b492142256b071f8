"""The choice of a set, and of a page in it, on the screens that compare systems with gold."""

from typing import cast, get_args

import streamlit as st

from midashi_workbench.store.datasets import Dataset
from midashi_workbench.store.open_set import PageSelection, User, default_set, select_pages
from midashi_workbench.store.runs import SetName
from midashi_workbench.views.parts.common import SET_LABELS, current_viewer

_WIDGET = "set of "


def current_user() -> User:
    return User(current_viewer().name, st.session_state.setdefault("logged uses", set()))


def asked_set(dataset: Dataset) -> SetName | None:
    """The set that the user has named for this dataset, in the URL or earlier in the visit."""
    shown = [key for key in map(str, st.session_state) if key.startswith(_WIDGET)]
    if shown and _WIDGET + dataset.name not in shown:
        st.query_params.pop("split", None)  # It was named for the dataset that was just left.
    memory = f"asked set of {dataset.name}"
    asked = st.query_params.get("split") or st.session_state.get(memory)
    if asked not in get_args(SetName):
        return None
    st.session_state[memory] = st.query_params["split"] = asked
    return cast(SetName, asked)


def choose_set(dataset: Dataset) -> PageSelection:
    """A select box that starts at the closed set if the open one is locked."""
    asked, widget = asked_set(dataset), _WIDGET + dataset.name
    st.session_state[widget] = asked or default_set(dataset)

    def keep() -> None:
        st.query_params["split"] = st.session_state[widget]

    locked = "The open set is locked. Each use of it is logged." * dataset.manifest.split_locked
    st.selectbox(
        "Set",
        get_args(SetName),
        format_func=SET_LABELS.__getitem__,
        key=widget,
        on_change=keep,
        help=locked or None,
    )
    return select_pages(dataset, asked, current_user())
