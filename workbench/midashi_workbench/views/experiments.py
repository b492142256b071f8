"""Experiments: those of the content-distance paper, on a dataset of your own."""

from dataclasses import replace

import altair as alt
import streamlit as st

from midashi.experiments.grid import TIE_RULES, BestCells
from midashi.reporting.charts import heat_map
from midashi.systems.distance.trials import N1, N2, Trial
from midashi_workbench.evaluation.experiments import (
    ExperimentResults,
    run_census,
    run_grid,
)
from midashi_workbench.server.jobs import find_job
from midashi_workbench.store.open_set import User
from midashi_workbench.views.parts.common import choose, choose_dataset, plain
from midashi_workbench.views.parts.jobs import launch, watch
from midashi_workbench.views.parts.sets import choose_set
from midashi_workbench.views.parts.tables import (
    chart_downloads,
    download_tables,
    show_table,
)

EXPERIMENTS = {"grid": "Best N1 and N2 of each page", "census": "Census of irregular HTML"}
ABOUT = {
    "grid": "Tries N1 from 0 to 16 and N2 from 0 to 11 on each page with finished segments, counts "
    "the pages for which each cell is best, and compares the groups (the paper's §4.2 and §4.3).",
    "census": "Counts the pages of each category with missing end tags, crossed nesting or unknown "
    "tags (the paper's §4.1). It needs no gold.",
}


def show() -> None:
    columns = st.columns([2, 3, 2, 1.2, 3], vertical_alignment="bottom")
    with columns[0]:
        dataset = choose_dataset()
    with columns[1]:
        experiment = choose("Experiment", list(EXPERIMENTS), "experiment", EXPERIMENTS.__getitem__)
    with columns[2]:
        selection = choose_set(dataset)
    key = "experiment", experiment, dataset.name, selection.split, selection.user.name
    job, version = find_job(key), selection.version("segments")
    running = job is not None and job.is_alive()
    if columns[3].button("Run", type="primary", width="stretch", disabled=running):
        run = run_census if experiment == "census" else run_grid
        pages = replace(selection, user=User(selection.user.name))  # Each run is a use of its own.
        launch(key, lambda progress: run(pages, progress=progress), version)
    if job and running:
        watch(job)
    elif job and job.error and job.version == version:
        st.error(plain(job.error))
    elif job is None or job.result is None:
        st.info(ABOUT[experiment])
    elif job.version != version:
        st.info("The pages or their gold changed after this experiment. Run it again.")
    elif experiment == "census":
        table, _ = job.result
        show_table(table)
        download_tables([table], f"{dataset.name}-census", "download")
    else:
        _show_grid(job.result, dataset.name)


def _show_grid(results: ExperimentResults[Trial], dataset: str) -> None:
    rule, download = st.columns([5, 6], gap="medium", vertical_alignment="bottom")
    ties = rule.selectbox("Ties", list(TIE_RULES), format_func=TIE_RULES.__getitem__)
    cells = BestCells([trial for _, trial in results.pages], ties)
    chart = _heat_map(cells)
    left, right = st.columns([5, 6], gap="medium")
    left.altair_chart(chart, width="stretch")
    tables = cells.tables(results.notes)
    with download:
        more = chart_downloads(lambda: chart)
        download_tables(tables, f"{dataset}-best-cells", "download", more)
    with right:
        for table in tables[:-1]:  # The chart shows the last.
            show_table(table)


def _heat_map(cells: BestCells) -> alt.LayerChart:
    grid = zip(N1.tolist(), N2.tolist(), cells.votes.sum(axis=0).tolist(), strict=True)
    squares = [
        {"row": str(n1), "column": str(n2), "value": pages, "name": f"N1={n1}, N2={n2}"}
        for n1, n2, pages in grid
    ]
    return heat_map(squares, ("N1", "N2"), "Pages", ".2~f").properties(title="Pages in each cell")
