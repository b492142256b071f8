"""Bring pages in, see what a dataset holds, split it by site, and export it."""

import streamlit as st

from midashi.wording import counted
from midashi_workbench.server.context import served
from midashi_workbench.store.datasets import dataset_names
from midashi_workbench.views.parts.common import choose_dataset, plain
from midashi_workbench.views.parts.dataset_import import show_import
from midashi_workbench.views.parts.dataset_menus import export_menu, manage_menu
from midashi_workbench.views.parts.dataset_pages import show_pages
from midashi_workbench.views.parts.dataset_report import import_job, show_import_job
from midashi_workbench.views.parts.dataset_splits import show_splits

PARTS = {"pages": "Pages", "import": "Import", "splits": "Splits"}


def show() -> None:
    if not dataset_names(served().workspace):
        st.subheader("Import your first pages")
        show_import(None)
        return
    left, middle, right = st.columns([2.2, 5, 2.6], vertical_alignment="bottom")
    with left:
        dataset = choose_dataset()
    with middle.container(horizontal=True, vertical_alignment="center"):
        part = _choose_part()
        sizes = counted(len(dataset.entries()), "page"), counted(len(dataset.splits()), "site")
        st.caption(" from ".join(sizes))
    with right.container(horizontal=True, horizontal_alignment="right"):
        export_menu(dataset)
        manage_menu(dataset)
    if message := st.session_state.pop("datasets message", None):
        st.toast(plain(message))
    if part != "import" and (job := import_job()):
        show_import_job(job, brief=True)
    {"pages": show_pages, "import": show_import, "splits": show_splits}[part](dataset)


def _choose_part() -> str:
    wanted = st.query_params.get("part")
    st.session_state["datasets part"] = wanted if wanted in PARTS else "pages"

    def keep() -> None:
        st.query_params["part"] = st.session_state["datasets part"]

    part = st.segmented_control(
        "Show",
        list(PARTS),
        format_func=PARTS.__getitem__,
        key="datasets part",
        on_change=keep,
        required=True,
        label_visibility="collapsed",
    )
    return part or "pages"
