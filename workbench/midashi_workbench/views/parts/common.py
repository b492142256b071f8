"""What most screens need: the viewer, choices kept in the URL, and users' text kept as text."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import TypeVar
from urllib.parse import urlencode

import streamlit as st

from midashi.errors import MidashiError
from midashi.scoring import MATCHINGS, Matching
from midashi.scoring.metrics import AVERAGES, Average
from midashi.structure import Layer
from midashi_workbench.server import access
from midashi_workbench.server.context import LANGUAGE_HEADER, SECRET_HEADER, Viewer, served
from midashi_workbench.server.sign_in import how_to_sign_in
from midashi_workbench.store.datasets import Dataset, PageEntry
from midashi_workbench.store.renaming import find_dataset
from midashi_workbench.teamwork.labels import layer_label
from midashi_workbench.translation import N_, language, t

OptionT = TypeVar("OptionT", bound=str)

SET_LABELS = {"both": N_("Closed and open"), "closed": N_("Closed"), "open": N_("Open")}
_AVERAGE_LABELS = {"micro": "Micro: over summed counts", "macro": "Macro: over pages"}


class NothingToShowError(Exception):
    """Ends a screen, with a hint on how to get something to show on it."""


def current_viewer() -> Viewer:
    """Ends the run if the invitation has been revoked."""
    viewer = served().viewer(st.context.headers.get(SECRET_HEADER, ""))
    if viewer is None:
        st.error(plain(how_to_sign_in()))
        st.stop()
    return viewer


def use_viewers_language() -> None:
    """The frame does this for each screen. A dialog or fragment, which reruns alone, must too."""
    language.set(st.context.headers.get(LANGUAGE_HEADER, "en"))


def plain(text: str) -> str:
    """Escape text for the labels and messages that Streamlit reads as Markdown."""
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", text)


@contextmanager
def errors_in_place() -> Iterator[None]:
    """Ends the block at an error of the user's, and shows it there."""
    try:
        yield
    except MidashiError as error:
        st.error(plain(str(error)))


def link(screen: str, **query: str | int) -> str:
    return f"/{screen}?{urlencode(query)}"


def recalled(key: str) -> str:
    """A choice as the URL has it, else as it was last made on any screen."""
    return st.query_params.get(key) or st.session_state.get(f"last {key}") or ""


def remember(key: str, value: str) -> None:
    st.session_state[f"last {key}"] = value
    if st.query_params.get(key) != value:
        st.query_params[key] = value


def choose(
    label: str,
    options: Sequence[OptionT],
    key: str,
    shown: Callable[[OptionT], str] = str,
    explanation: str | None = None,
) -> OptionT:
    """A select box whose choice stands in the URL as `key` and follows the user between screens."""
    wanted, widget = recalled(key), f"choose {key}"
    st.session_state[widget] = wanted if wanted in options else options[0]

    def keep() -> None:
        st.query_params[key] = st.session_state[widget]

    # Streamlit formats options between runs too, when no language is set.
    labels = {option: shown(option) for option in options}
    chosen: OptionT = st.selectbox(
        label, options, format_func=labels.__getitem__, key=widget, help=explanation, on_change=keep
    )
    remember(key, chosen)
    return chosen


def choose_layer(layers: Sequence[Layer]) -> Layer:
    return choose(t("Layer"), layers, "layer", layer_label)


def choose_matching() -> Matching:
    explanation = (
        "Exact, as in the paper, asks for the same text as the gold's. Lenient accepts a near "
        "overlap, which suits gold made with other tools."
    )
    return choose("Matching", MATCHINGS, "matching", str.capitalize, explanation)


def choose_average() -> Average:
    return choose("Average", AVERAGES, "average", _AVERAGE_LABELS.__getitem__)


def choose_dataset() -> Dataset:
    """Ends the screen with a hint if the workspace has no dataset for the viewer."""
    workspace, viewer = served().workspace, current_viewer()
    names = access.visible_datasets(viewer, workspace)
    if not names:
        if viewer.role == "curator":
            raise NothingToShowError(
                t("There are no pages yet. Import some on the Datasets screen.")
            )
        raise NothingToShowError(t("No pages are assigned to you yet. Ask a curator for some."))
    if (wanted := recalled("dataset")) not in names:
        with suppress(MidashiError):
            remember("dataset", find_dataset(workspace, wanted).name)
    return Dataset(workspace, choose(t("Dataset"), names, "dataset"))


def choose_page(entries: Sequence[PageEntry], *, annotating: bool = False) -> str:
    """A page of the chosen dataset. Only `annotating` lets a viewer open one of a blind task."""
    if not entries:
        raise NothingToShowError("This dataset has no pages. Import some on the Datasets screen.")
    titles = {entry.id: f"{entry.id} · {entry.title[:60]}".rstrip(" ·") for entry in entries}
    page_id = choose("Page", list(titles), "page", titles.__getitem__)
    require = access.require_page if annotating else access.require_answers
    require(
        current_viewer(), Dataset(served().workspace, st.session_state["last dataset"]), page_id
    )
    return page_id
