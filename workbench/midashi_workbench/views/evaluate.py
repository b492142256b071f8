"""The paper's tables for chosen systems. Each Fa and Miss count opens the errors behind it."""

from collections.abc import Sequence
from functools import partial
from pathlib import PurePath
from typing import cast

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from midashi.errors import MidashiError
from midashi.reporting.table import Table
from midashi.scoring import Matching
from midashi.structure import Layer
from midashi_workbench.evaluation import Evaluation, Layout, result_tables
from midashi_workbench.evaluation.answers import answer_names
from midashi_workbench.evaluation.chart import interval_chart, whole_chart
from midashi_workbench.evaluation.layout import GROUP_COLUMNS
from midashi_workbench.evaluation.notes import problems, why_empty
from midashi_workbench.evaluation.running import default_systems, score_dataset
from midashi_workbench.evaluation.runs import log_use, record_run
from midashi_workbench.evaluation.tables import measures_of
from midashi_workbench.server.access import blind_pages
from midashi_workbench.store.datasets import Dataset, Split
from midashi_workbench.store.systems import save_predictions
from midashi_workbench.views.parts.common import (
    SET_LABELS,
    choose,
    choose_average,
    choose_dataset,
    choose_matching,
    current_viewer,
    plain,
    remember,
)
from midashi_workbench.views.parts.error_list import error_links, show_errors_in_url
from midashi_workbench.views.parts.tables import (
    Download,
    chart_downloads,
    download_tables,
    progress_bar,
    show_clickable_table,
    show_table,
)

MAX_PROBLEMS = 50
GROUP_LABELS = {"split": "Set", "category": "Category", "site": "Site", "all": "Nothing"}


def show() -> None:
    first, second, third = st.columns([2, 6, 2.6], vertical_alignment="bottom")
    with first:
        dataset = choose_dataset()
    with second:
        systems = _choose_systems(dataset)
    buttons = third.container(horizontal=True, horizontal_alignment="right")
    with buttons.popover("Options", icon=":material/tune:"):
        split, matching, layout = _choose_options(dataset)
        _upload_predictions(dataset, systems)

    hidden = blind_pages(current_viewer(), dataset)
    with progress_bar("Scoring") as progress:
        evaluation = score_dataset(
            dataset, systems, split, matching, progress=progress, leave_out=hidden
        )
    _show_problems(evaluation)
    if not evaluation.layers:
        st.info(plain(why_empty(evaluation)))
        return
    run_id = _record(evaluation, layout)

    tables = {layer: result_tables(evaluation, layout, layer) for layer in evaluation.layers}
    with buttons:
        everything = [table for of_layer in tables.values() for table in of_layer]
        download_tables(
            everything, f"{dataset.name}-results", "results", _files(evaluation, layout)
        )
    for layer, tab in zip(tables, _layer_tabs(evaluation.layers), strict=True):
        with tab:
            _show_layer(evaluation, layout, layer, tables[layer])
    st.caption(f"To repeat this evaluation: `midashi runs repeat {run_id}`")
    if dataset.manifest.credit:
        st.caption(plain(dataset.manifest.credit))
    show_errors_in_url(evaluation, layout)


def _choose_systems(dataset: Dataset) -> list[str]:
    """The choice stands in the URL only once it is the user's own."""
    # These read every page's marks, so once each time the screen or a dataset is opened.
    if "systems" not in st.session_state or st.session_state["offered"][0] != dataset:
        st.session_state["offered"] = dataset, answer_names(dataset), default_systems(dataset)
    _, offered, default = st.session_state["offered"]
    memory = f"systems of {dataset.name}"
    chosen = st.query_params.get_all("systems") or st.session_state.get(memory)
    if chosen:
        st.session_state[memory] = st.query_params["systems"] = chosen
    st.session_state["systems"] = list(dict.fromkeys(chosen or default))

    def keep() -> None:
        st.session_state[memory] = st.query_params["systems"] = st.session_state["systems"]

    return st.multiselect(
        "Systems",
        list(dict.fromkeys([*offered, *st.session_state["systems"]])),
        key="systems",
        on_change=keep,
        accept_new_options=True,
        placeholder="Every built-in system that the gold can score",
        help="The first is the baseline. Type a name such as `distance(n1=4, n2=3)` to change "
        "parameters. `@name` is a person's finished marks.",
    )


def _choose_options(dataset: Dataset) -> tuple[Split | None, Matching, Layout]:
    # A locked open set is scored only when someone asks for it.
    splits = ["closed", "open", "both"] if dataset.manifest.split_locked else list(SET_LABELS)
    left, right = st.container(width=520).columns(2)
    with left:
        split = choose("Set", splits, "split", SET_LABELS.__getitem__)
        by = choose("Rows by", list(GROUP_COLUMNS), "by", GROUP_LABELS.__getitem__)
    with right:
        matching = choose_matching()
        average = choose_average()
    statistics = st.toggle("Intervals and paired tests", key="statistics", bind="query-params")
    layout = Layout(by, average, statistics)
    return None if split == "both" else cast(Split, split), matching, layout


def _upload_predictions(dataset: Dataset, systems: list[str]) -> None:
    with st.expander("Add a predictions file"), st.form("predictions", border=False):
        file = st.file_uploader("JSON Lines, as from `midashi analyze --format jsonl`")
        name = st.text_input("Name", placeholder="The file's name").strip()
        if not st.form_submit_button("Add") or file is None:
            return
        name = name or PurePath(file.name).stem
        try:
            save_predictions(dataset.workspace, name, file.getvalue())
        except MidashiError as error:
            st.error(plain(str(error)))
            return
    st.query_params["systems"] = [*systems, name]
    st.rerun()


def _record(evaluation: Evaluation, layout: Layout) -> str:
    """Redrawing the same results in one visit is no new use of the open set."""
    who = current_viewer().name
    logged = st.session_state.setdefault("logged evaluations", [])
    if evaluation.signature not in logged:
        log_use(evaluation, who)
        logged.append(evaluation.signature)
    return record_run(evaluation, layout, who)


def _show_problems(evaluation: Evaluation) -> None:
    if messages := problems(evaluation):
        with st.expander(f"Pages that failed: {len(messages):,}", icon=":material/warning:"):
            more = ["`midashi evaluate` lists them all."] * (len(messages) > MAX_PROBLEMS)
            st.markdown("  \n".join([*map(plain, messages[:MAX_PROBLEMS]), *more]))


def _layer_tabs(layers: list[Layer]) -> Sequence[DeltaGenerator]:
    """The open one stands in the URL."""

    def keep() -> None:
        remember("layer", st.session_state["layer tab"].lower())

    labels, wanted = [layer.title() for layer in layers], st.query_params.get("layer", "").title()
    st.session_state["layer tab"] = wanted if wanted in labels else labels[0]
    return st.tabs(labels, key="layer tab", on_change=keep)


def _show_layer(evaluation: Evaluation, layout: Layout, layer: Layer, tables: list[Table]) -> None:
    st.caption(
        "Fa are false alarms, Miss is gold that was not found. Click either count for its errors."
    )
    measures = measures_of(evaluation, layer)
    for measure, table in zip(measures, tables, strict=False):
        links = error_links(table, measure, layout)
        show_clickable_table(table, links, f"table {measure.name}")
    if layout.statistics:
        st.altair_chart(interval_chart(evaluation, [layer], layout), width="content")
        for table in tables[len(measures) :]:
            show_table(table)


def _files(evaluation: Evaluation, layout: Layout) -> dict[str, Download]:
    return {
        "Report with diffs (HTML)": ("html", "text/html", partial(_report, evaluation, layout)),
        **chart_downloads(partial(whole_chart, evaluation, layout)),
    }


def _report(evaluation: Evaluation, layout: Layout) -> bytes:
    from midashi_workbench.evaluation.report import html_report

    return html_report(evaluation, layout)
