"""Recorded evaluations, and each use of the open set."""

import streamlit as st

from midashi.batch import ALL_CORES
from midashi.reporting.table import without_repeated_notes
from midashi_workbench.evaluation.runs import (
    is_locked_out,
    open_set_table,
    repeat_run,
    runs_table,
    show_run,
    verdict_on,
)
from midashi_workbench.store.datasets import Dataset
from midashi_workbench.store.open_set import User, select_pages
from midashi_workbench.store.runs import RunRecord, list_runs
from midashi_workbench.views.parts.common import choose_dataset, link, plain
from midashi_workbench.views.parts.navigation import open_screen
from midashi_workbench.views.parts.sets import current_user
from midashi_workbench.views.parts.tables import (
    download_tables,
    progress_bar,
    show_clickable_table,
    show_table,
)

LISTED_WITHOUT_SCROLLING = 5


def show() -> None:
    with st.columns([2, 8.6])[0]:
        dataset = choose_dataset()
    runs_tab, log_tab = st.tabs(["Runs", "Open set"])
    with runs_tab:
        _show_runs(dataset)
    with log_tab:
        table = open_set_table(dataset)
        if table.rows:
            show_table(table)
            download_tables([table], f"{dataset.name}-open-set", "open set")
        else:
            st.info("Nobody has scored the open set yet.")


def _show_runs(dataset: Dataset) -> None:
    runs, problems = list_runs(dataset.workspace)
    for message in problems:
        st.warning(plain(message))
    runs = {run_id: run for run_id, run in runs.items() if run.dataset == dataset.name}
    if not runs:
        st.info("Nothing has been evaluated on this dataset yet. Each evaluation is listed here.")
        return
    wanted = st.query_params.get("run", "")
    run_id = wanted if wanted in runs else next(iter(runs))
    links = {
        (row, "Run"): link("runs", dataset=dataset.name, run=id_) for row, id_ in enumerate(runs)
    }
    listing = runs_table(runs).drop(columns="Dataset")
    listing.title = ""
    listing.insert(0, " ", ["→" * (id_ == run_id) for id_ in runs])
    with st.container(
        height=210 if len(runs) > LISTED_WITHOUT_SCROLLING else "content", border=False
    ):
        show_clickable_table(listing, links, "runs")
    run, user, agreed = runs[run_id], current_user(), f"show run {run_id}"
    if select_pages(dataset, "both", user).blind:
        st.info("Figures are hidden while you have pages of this dataset to mark blind.")
    elif is_locked_out(run, dataset) and agreed not in st.session_state:
        st.info(f"Run {run_id} scored the open set, which is locked. Looking at it is logged.")
        st.button(
            "Show it, with the open set", on_click=st.session_state.update, args=[{agreed: 1}]
        )
    else:
        _show_run(dataset, run_id, run, user)


def _show_run(dataset: Dataset, run_id: str, run: RunRecord, user: User) -> None:
    tables = show_run(dataset.workspace, run_id, user)
    split = run.split or ("both" if is_locked_out(run, dataset) else None)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f"**Run {run_id}**", width="content")
        repeat = st.button("Repeat", help="Run it again without the cache, and compare.")
        if st.button("Open in Evaluate"):
            open_screen(
                "evaluate",
                dataset=dataset.name,
                systems=list(run.systems),
                split=split or "",
                matching=run.matching,
                by=run.by,
                average=run.average,
                statistics=str(run.statistics).lower(),
                seed=run.seed,
            )
        download_tables(tables, f"run-{run_id}", "run")
        st.markdown(f"`midashi runs repeat {run_id}`", width="content")
    if repeat:
        with progress_bar("Scoring") as progress:
            user = User(user.name)  # Each repeat is a use of its own.
            evaluation = repeat_run(dataset.workspace, run, ALL_CORES, progress, user, split)
        same, message, changes = verdict_on(run, evaluation)
        (st.success if same else st.warning)(plain(message))
        if not same:
            show_table(changes)
    for table in without_repeated_notes(tables):
        show_table(table)
