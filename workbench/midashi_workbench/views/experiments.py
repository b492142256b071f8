"""Experiments: those of the content-distance paper, on a dataset of your own."""

import altair as alt
import streamlit as st

from midashi.experiments.grid import TIE_RULES, BestCells
from midashi.reporting.charts import heat_map
from midashi.systems.distance.trials import N1, N2, Trial
from midashi_workbench.evaluation.experiments import Results, run_census, run_grid
from midashi_workbench.server import access
from midashi_workbench.store.datasets import SPLITS, Split
from midashi_workbench.views.parts.common import SET_LABELS, choose, choose_dataset, current_viewer
from midashi_workbench.views.parts.tables import (
    chart_downloads,
    download_tables,
    progress_bar,
    show_table,
)

EXPERIMENTS = {"grid": "Best N1 and N2 of each page", "census": "Census of irregular HTML"}
ABOUT = {
    "grid": "Tries N1 from 0 to 16 and N2 from 0 to 11 on each page with finished segments, counts "
    "the pages for which each cell is best, and compares the groups (the paper's §4.2 and §4.3).",
    "census": "Counts the pages of each category with missing end tags, crossed nesting or unknown "
    "tags (the paper's §4.1). It needs no gold.",
}
SETS: dict[str, Split | None] = {"both": None} | {split: split for split in SPLITS}


def show() -> None:
    columns = st.columns([2, 3, 2, 1.2, 3], vertical_alignment="bottom")
    with columns[0]:
        dataset = choose_dataset()
    with columns[1]:
        experiment = choose("Experiment", list(EXPERIMENTS), "experiment", EXPERIMENTS.__getitem__)
    with columns[2]:
        split = SETS[choose("Set", list(SETS), "set", SET_LABELS.__getitem__)]
    if not columns[3].button("Run", type="primary", width="stretch"):
        st.info(ABOUT[experiment])
        return

    entries = dataset.entries(split)
    if experiment == "census":
        with progress_bar("Reading") as progress:
            table, _ = run_census(dataset, entries, progress=progress)
        show_table(table)
        download_tables([table], f"{dataset.name}-census", "download")
        return
    viewer = current_viewer()
    blind = access.blind_pages(viewer, dataset)
    entries = [entry for entry in entries if entry.id not in blind]
    with progress_bar("Trying the grid") as progress:
        results = run_grid(dataset, entries, progress=progress, who=viewer.name)
    _show_grid(results, dataset.name, len(blind))


@st.fragment
def _show_grid(results: Results[Trial], dataset: str, blind_pages: int) -> None:
    rule, download = st.columns([5, 6], gap="medium", vertical_alignment="bottom")
    ties = rule.selectbox("Ties", list(TIE_RULES), format_func=TIE_RULES.__getitem__)
    cells = BestCells([trial for _, trial in results.pages], ties)
    chart = _heat_map(cells)
    left, right = st.columns([5, 6], gap="medium")
    left.altair_chart(chart, width="stretch")
    notes = results.notes + ["Pages of your blind task are left out."] * bool(blind_pages)
    tables = cells.tables(notes)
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
