"""Tune: choose a grid, watch it run, look into a cell, and save it as a system."""

from typing import Literal

import msgspec
import streamlit as st

from midashi.errors import MidashiError
from midashi.systems import System
from midashi.systems.grid_search import shown
from midashi.wording import counted
from midashi_workbench.evaluation.tuning.charts import curve, main_chart
from midashi_workbench.evaluation.tuning.report import pages_table, tuning_tables
from midashi_workbench.evaluation.tuning.search import PRESETS, Search, Tuning, objectives, tune
from midashi_workbench.server.jobs import find_job
from midashi_workbench.store.datasets import Dataset
from midashi_workbench.store.open_set import User
from midashi_workbench.store.systems import base_name, find_system, system_names
from midashi_workbench.views.parts.common import (
    choose,
    choose_average,
    choose_dataset,
    choose_matching,
    errors_in_place,
    link,
    plain,
    recalled,
    remember,
)
from midashi_workbench.views.parts.jobs import launch, watch
from midashi_workbench.views.parts.sets import choose_set
from midashi_workbench.views.parts.tables import (
    chart_downloads,
    clipped,
    download_tables,
    show_clickable_table,
    show_table,
)

TESTS = {"open": "The open set, if chosen", "5": "5 folds by site", "10": "10 folds by site"}
PAGE_ID_WIDTH = 20


def show() -> None:
    controls, results = st.columns([1, 3.6], gap="medium")
    with controls:
        search = _ask()
    with results, errors_in_place():
        job = find_job(search.key)
        running = job is not None and job.is_alive()
        stopped = job is not None and not running and job.cancelled.is_set() and not job.result
        label = "Resume" if stopped else "Search"
        if controls.button(label, type="primary", width="stretch", disabled=running):
            st.query_params.pop("cell", None)
            launch(search.key, lambda progress: tune(search, progress=progress), search.version())
        if job is None:
            st.info(_plan(search))
        elif running:
            watch(job, "Testing the winner")
        elif job.error:
            st.error(plain(job.error))
        elif job.result is None:
            st.info(f"Stopped after {job.done} of {job.total} pages. Resume goes on from there.")
        elif job.version != search.version():
            st.info("The gold, pages or split changed after this search. Search again.")
        else:
            _show_result(job.result)


def _plan(search: Search) -> str:
    settings = f"{counted(len(search.grid.cells), 'setting')} of {plain(search.system)}"
    closed_only = search.selection.split == "closed"
    if search.folds:
        pages = "the closed set" if closed_only else "all pages"
        return f"Search tries {settings} on {pages}, and cross-validates the best by site."
    if closed_only:
        return f"Search tries {settings} on the closed set, and leaves the open set alone."
    return f"Search tries {settings} on the closed set, then tests the best on the open set."


def _ask() -> Search:
    dataset = choose_dataset()
    selection = choose_set(dataset, ("closed", "both"))
    system = _choose_system(dataset)
    ranges = _ask_ranges(system, PRESETS.get(base_name(dataset.workspace, system.name), {}))
    labels = {metric.name: metric.label for metric in objectives(system)}
    objective = choose("Objective", list(labels), "objective", labels.__getitem__)
    with st.expander("Scoring"):
        matching = choose_matching()
        average = choose_average()
        test = choose("Test the winner on", list(TESTS), "test", TESTS.__getitem__)
    folds = None if test == "open" else int(test)
    split: Literal["closed", "both"] | None
    split = None if not selection.asked else "closed" if selection.split else "both"
    user = User(selection.user.name)  # Each search is a use of its own.
    return Search(dataset, system.name, ranges, objective, matching, average, folds, split, user)


def _choose_system(dataset: Dataset) -> System:
    systems = {}
    for name in sorted(system_names(dataset.workspace), key=lambda name: name != "distance"):
        try:
            systems[name] = find_system(dataset.workspace, name)
        except MidashiError as error:
            st.warning(plain(str(error)))
    return systems[choose("System", [n for n, s in systems.items() if s.settings], "tuned")]


def _ask_ranges(system: System, preset: dict[str, str]) -> dict[str, str]:
    """The grid stands in the URL as `grid=n1=0:16;n2=0:11`."""
    pairs = (pair.partition("=") for pair in recalled("grid").split(";"))
    given = {name: text for name, _, text in pairs if name in system.settings}
    if st.session_state.setdefault("grid of", system.name) != system.name:
        st.session_state["grid of"], given = system.name, {}
    given = given or preset
    names = st.multiselect(
        "Parameters", list(system.settings), list(given), key=f"parameters {system.name}"
    )
    about = msgspec.json.schema(type(system.parameters))["$defs"].popitem()[1]["properties"]
    ranges = {}
    for name in names:
        value = system.settings[name]
        usual = "true, false" if isinstance(value, bool) else shown(value)
        ranges[name] = st.text_input(
            plain(name),
            given.get(name, usual),
            key=f"range {system.name} {name}",
            help=plain(about[name].get("description", ""))
            + f"\n\nNow {plain(shown(value))}. Write `FIRST:LAST`, `FIRST:LAST:STEP` or `A, B, C`.",
        )
    remember("grid", ";".join(f"{name}={text}" for name, text in ranges.items()))
    return ranges


def _show_result(tuning: Tuning) -> None:
    search = tuning.search
    cell = _chosen_cell(tuning)
    tables = tuning_tables(tuning)
    chart_column, cell_column = st.columns([1.9, 1], gap="medium")
    with chart_column:
        chart = main_chart(tuning, cell)
        key = f"chart {search.key} {id(tuning)}"

        def pick() -> None:
            for point in st.session_state[key]["selection"]["picked"]:
                st.query_params["cell"] = f"{search.key[:8]}-{int(point['cell'])}"

        st.altair_chart(chart, width="stretch", on_select=pick, key=key)
        st.caption("Click a cell to see its pages, or to save it.")
        show_table(tables[0])
        if len(search.grid.searched) > 1:
            with st.expander("Curves: the best at each value"):
                for parameter in search.grid.searched:
                    st.altair_chart(curve(tuning, parameter, cell), width="stretch", height=220)
    with cell_column:
        pages = pages_table(tuning, cell)
        _offer_saving(tuning, cell)
        more = chart_downloads(lambda: chart)
        download_tables([*tables, pages], f"{search.dataset.name}-tuning", "download", more)
        where = {"dataset": search.dataset.name, "system": search.cell_name(cell)}
        where |= {"against": "gold", "layer": search.metric.layer, "matching": search.matching}
        where |= {"split": search.split} if search.split else {}
        links = {
            (index, "Page"): link("diff", page=str(row[0]), **where)
            for index, row in enumerate(pages.rows)
        }
        ids = pages["Page"].map(lambda page: clipped(page, PAGE_ID_WIDTH, keep_end=True))
        with st.container(height=440, border=False):
            show_clickable_table(pages.assign(Page=ids), links, "pages")


def _chosen_cell(tuning: Tuning) -> int:
    """The best, unless the user has clicked another in this very search."""
    key, _, number = st.query_params.get("cell", "").partition("-")
    cells = map(str, range(len(tuning.search.grid.cells)))
    return int(number) if key == tuning.search.key[:8] and number in cells else tuning.surface.best


def _offer_saving(tuning: Tuning, cell: int) -> None:
    best = " · the best" * (cell == tuning.surface.best)
    st.markdown(f"**{plain(tuning.search.cell_name(cell))}**{best}")
    with st.form("save", border=False), st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.text_input("Save as a system", placeholder="A name").strip()
        submitted = st.form_submit_button("Save")
    if submitted:
        with errors_in_place():
            tuning.save(name, cell)
            st.success(f"Saved {plain(name)}. Evaluate and Diff now offer it.")
