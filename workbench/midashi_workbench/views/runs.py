"""Recorded evaluations, and each use of the open set."""

import streamlit as st

from midashi_workbench.evaluation.runs import (
    log_use,
    open_set_table,
    recorded_table,
    repeat_run,
    runs_table,
    verdict_on,
)
from midashi_workbench.server.access import blind_pages
from midashi_workbench.store.datasets import Dataset
from midashi_workbench.store.runs import RunRecord, list_runs
from midashi_workbench.views.parts.common import choose_dataset, current_viewer, link, plain
from midashi_workbench.views.parts.tables import (
    download_tables,
    progress_bar,
    show_clickable_table,
    show_table,
)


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
    if blind_pages(current_viewer(), dataset):
        st.info("Figures are hidden while you have pages of this dataset to mark blind.")
    else:
        _show_run(dataset, run_id, runs[run_id])
    links = {
        (row, "Run"): link("runs", dataset=dataset.name, run=id_) for row, id_ in enumerate(runs)
    }
    show_clickable_table(runs_table(runs), links, "runs")


def _show_run(dataset: Dataset, run_id: str, run: RunRecord) -> None:
    table = recorded_table(run_id, run)
    show_table(table)
    with st.container(horizontal=True, vertical_alignment="center"):
        repeat = st.button("Repeat", help="Run it again without the cache, and compare.")
        download_tables([table], f"run-{run_id}", "run")
        st.code(f"midashi runs repeat {run_id}", language=None, width=330)
    if repeat:
        with progress_bar("Scoring") as progress:
            evaluation = repeat_run(dataset.workspace, run, progress=progress)
        log_use(evaluation, current_viewer().name)
        same, message = verdict_on(run, evaluation)
        (st.success if same else st.warning)(plain(message))
