"""The Datasets screen's menus: export, and rename, describe, sample and restore."""

from functools import partial
from io import BytesIO
from typing import NoReturn

import streamlit as st

from midashi.reporting.export import export_tables
from midashi.wording import counted
from midashi_workbench.exchange.corpora import CorpusFormat, write_file
from midashi_workbench.exchange.label_studio import LABELLING_CONFIG
from midashi_workbench.exchange.unlabelled import export_notes
from midashi_workbench.importing import sampling
from midashi_workbench.importing.listing import pages_table
from midashi_workbench.store.datasets import Dataset
from midashi_workbench.store.open_set import PageSelection, select_pages
from midashi_workbench.store.renaming import rename_dataset
from midashi_workbench.views.parts.common import errors_in_place, plain
from midashi_workbench.views.parts.sets import current_user

MOST_PAGES_NAMED = 5
EXPORTS: dict[CorpusFormat, tuple[str, str]] = {
    "portable": ("Pages and gold (ZIP)", ".zip"),
    "gold-only": ("Gold without the pages, to publish (ZIP)", "-gold.zip"),
    "label-studio": ("Label Studio tasks (JSON)", "-label-studio.json"),
}


def tell(message: str) -> NoReturn:
    """Draw the screen again after a change, and say what was done."""
    st.session_state["datasets message"] = message
    st.rerun()


def export_menu(dataset: Dataset) -> None:
    menu = st.popover(
        "Export",
        icon=":material/download:",
        disabled=not dataset.entries(),
        key="export menu",
        on_change="rerun",
    )
    if not menu.open:  # What it says takes reading every page's gold.
        return
    pages = select_pages(dataset, "both", current_user())
    download = partial(st.download_button, on_click="ignore", type="tertiary")
    with menu, st.container(width=420, gap=None):
        for corpus_format, (label, ending) in EXPORTS.items():
            download(label, partial(_exported, pages, corpus_format), dataset.name + ending)
        download(
            "Label Studio labelling interface (XML)", LABELLING_CONFIG, "labelling-interface.xml"
        )
        download(
            "List of pages, to edit and import again (XLSX)",
            lambda: export_tables([pages_table(dataset, dataset.entries())], "xlsx"),
            f"{dataset.name}-pages.xlsx",
        )
        with errors_in_place():
            for sentence in export_notes(pages, MOST_PAGES_NAMED):
                st.space("small")
                st.caption(plain(sentence))


def _exported(pages: PageSelection, corpus_format: CorpusFormat) -> BytesIO:
    file = BytesIO()
    write_file(pages.dataset, pages.take("export"), corpus_format, file)
    return file


def manage_menu(dataset: Dataset) -> None:
    with st.popover("Manage", icon=":material/settings:"):
        about, rename, sample, restore = st.tabs(
            ["Describe", "Rename", "Sample", "Restore"], width=420
        )
        for tab, show in (
            (about, _describe),
            (rename, _rename),
            (sample, _sample),
            (restore, _restore),
        ):
            with tab, errors_in_place():
                show(dataset)


def _describe(dataset: Dataset) -> None:
    with st.form(f"describe {dataset.name}", border=False):
        description = st.text_area("Purpose and contents", dataset.manifest.description)
        credit = st.text_input("Credit and licence", dataset.manifest.credit)
        st.caption("Both go along with every export.")
        if st.form_submit_button("Save"):
            with dataset.lock():
                dataset.describe(description.strip(), credit.strip())
            tell("Saved.")


def _rename(dataset: Dataset) -> None:
    with st.form(f"rename {dataset.name}", border=False):
        name = st.text_input("New name", dataset.name).strip()
        if st.form_submit_button("Rename dataset") and name != dataset.name:
            st.query_params["dataset"] = rename_dataset(dataset, name).name
            tell(f"{dataset.name} is now {name}.")


def _sample(dataset: Dataset) -> None:
    with st.form(f"sample {dataset.name}", border=False):
        st.caption("Copies pages of middling size, with their marks, sets and lock.")
        first, second, third = st.columns(3)
        size = first.number_input("Pages", 1, value=sampling.SAMPLE_SIZE)
        per_site = second.number_input("Per site", 1, value=sampling.PER_SITE)
        per_query = third.number_input("Per query", 1, value=sampling.PER_QUERY)
        name = st.text_input("New dataset", f"{dataset.name}-sample").strip()
        if st.form_submit_button("Draw sample"):
            allowed = select_pages(dataset, "both", current_user()).entries
            drawn = sampling.sample(allowed, size, per_site, per_query)
            st.query_params["dataset"] = sampling.copy_into(dataset, drawn, name).name
            tell(f"{name} has {counted(len(drawn), 'page')}.")


def _restore(dataset: Dataset) -> None:
    removed = [entry.id for entry in dataset.manifest.removed]
    if not removed:
        st.caption("No page has been removed.")
        return
    page_ids = st.multiselect("Removed pages", removed)
    if st.button("Restore pages", disabled=not page_ids):
        dataset.restore_pages(page_ids)
        tell(f"Restored {counted(len(page_ids), 'page')}.")
