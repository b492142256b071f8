"""Choose a page from a dataset, or upload one just to look at it."""

from typing import NamedTuple

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from midashi_workbench.importing.loose_pages import LoosePages
from midashi_workbench.store.datasets import Dataset
from midashi_workbench.store.open_set import select_pages
from midashi_workbench.views.parts.common import (
    NothingToShowError,
    choose_dataset,
    choose_page,
    plain,
)
from midashi_workbench.views.parts.sets import current_user

_HELD = "uploaded pages"


class AnyPage(NamedTuple):
    dataset: Dataset
    id: str
    served_as: str
    """The dataset's name in the addresses that the canvas asks for."""

    @property
    def uploaded(self) -> bool:
        return self.served_as != self.dataset.name


def choose_any_page() -> tuple[AnyPage, DeltaGenerator]:
    """Draws a row of choices, and returns the room left in it for the screen's own."""
    source, page, rest, upload = st.columns([2, 4, 4, 1.5], vertical_alignment="bottom")
    with upload.popover("Upload", icon=":material/upload:", width="stretch"):
        files = st.file_uploader(
            "A saved page with its stylesheets and images, or a ZIP or MHTML file",
            accept_multiple_files=True,
            help="It joins no dataset, and is forgotten when you leave.",
        )
    if not files:
        st.session_state.pop(_HELD, None)
        with source:
            dataset = choose_dataset()
        pages = select_pages(dataset, None, current_user())
        if pages.notes and not pages.entries:
            raise NothingToShowError(" ".join(pages.notes))
        with page:
            return AnyPage(dataset, choose_page(pages.entries), dataset.name), rest

    file_ids = [file.file_id for file in files]
    if st.session_state.get(_HELD, [None])[0] != file_ids:
        for file in files:
            file.seek(0)
        st.session_state[_HELD] = file_ids, LoosePages(uploads=[(f.name, f) for f in files])
    loose: LoosePages = st.session_state[_HELD][1]
    for problem in loose.problems[:3]:
        st.warning(plain(problem))
    source.selectbox("Dataset", ["Uploaded"], disabled=True)
    page_id = page.selectbox("Page", [entry.id for entry in loose.dataset.entries()])
    return AnyPage(loose.dataset, page_id, loose.name), rest
