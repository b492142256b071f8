"""The paper's tables for chosen systems. Each count of errors opens the errors behind it."""

from collections.abc import Sequence
from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from midashi.reporting.export import export_tables
from midashi.reporting.table import Table, without_repeated_notes
from midashi.scoring import ERROR_KINDS, Matching
from midashi.structure import Layer
from midashi_workbench.evaluation import Evaluation, Layout
from midashi_workbench.evaluation.answers import answer_names
from midashi_workbench.evaluation.chart import metrics_chart, whole_chart
from midashi_workbench.evaluation.errors import all_errors, errors_table
from midashi_workbench.evaluation.measures import measures_of
from midashi_workbench.evaluation.notes import problems, stored_answers, why_empty
from midashi_workbench.evaluation.report import html_report
from midashi_workbench.evaluation.running import default_systems, score_pages
from midashi_workbench.evaluation.runs import record_run
from midashi_workbench.evaluation.tables import in_order, layer_tables, summary_table
from midashi_workbench.store.datasets import Dataset
from midashi_workbench.store.runs import Grouping
from midashi_workbench.store.systems import display_names
from midashi_workbench.views.parts.common import (
    choose,
    choose_average,
    choose_dataset,
    choose_matching,
    plain,
)
from midashi_workbench.views.parts.error_list import error_links, show_errors_in_url
from midashi_workbench.views.parts.sets import choose_set
from midashi_workbench.views.parts.systems import manage_systems
from midashi_workbench.views.parts.tables import (
    Download,
    chart_downloads,
    download_tables,
    progress_bar,
    show_clickable_table,
    show_table,
)

MAX_PROBLEMS = 50
SUMMARY = "summary"
GROUP_LABELS: dict[Grouping, str] = {
    "split": "Set",
    "category": "Category",
    "site": "Site",
    "page": "Page",
    "all": "Nothing",
}
# Streamlit would offer a second download of the chart, which lacks the notes.
_STYLE = "<style>[class*=st-key-chart-] [data-testid=stElementToolbar] { display: none }</style>"
_KIND_COLUMNS = (*map(str.capitalize, ERROR_KINDS), "Errors")


def show() -> None:
    row = st.container(horizontal=True, vertical_alignment="bottom")
    with row.container(width=150):
        dataset = choose_dataset()
    with row.container(width=105):
        # What was chosen before the lock is no request for a locked open set.
        memory = f"asked set of {dataset.name}, locked: {dataset.manifest.split_locked}"
        selection = choose_set(dataset, earlier=st.session_state.get(memory))
        st.session_state[memory] = selection.asked
    with row.container():
        systems, drafted = _choose_systems(dataset)
    buttons = row.container(horizontal=True, gap="xsmall", width=315)
    ready = bool(drafted) and drafted != systems
    buttons.button("Evaluate", type="primary", disabled=not ready, on_click=_apply, args=[drafted])
    with buttons.popover("Options", icon=":material/tune:"):
        matching, layout = _choose_options()
        with st.expander("Add, rename or remove systems"):
            if added := manage_systems(dataset.workspace):
                _apply([*systems, added])
                st.rerun()
    if drafted != systems:
        st.info("Press Evaluate to score these systems." if drafted else "Choose some systems.")
        return

    with progress_bar("Scoring") as progress:
        evaluation = score_pages(selection, systems, matching, progress=progress)
    _show_problems(evaluation)
    if not evaluation.layers:
        st.info(plain(why_empty(evaluation)))
        return
    tables = {layer: layer_tables(evaluation, layout, layer) for layer in evaluation.layers}
    summary = summary_table(evaluation, layout)
    everything = [*in_order(*tables.values()), summary]
    run_id = record_run(evaluation, layout, selection.user.name, everything)
    with buttons:
        files = _files(evaluation, layout, summary)
        download_tables(everything, f"{dataset.name}-results", "results", files)
    st.html(_STYLE)
    *layer_tabs, summary_tab = _tabs([*tables, SUMMARY])
    for layer, tab in zip(tables, layer_tabs, strict=True):
        with tab:
            _show_layer(evaluation, layout, layer, in_order(tables[layer]))
    with summary_tab:
        show_table(summary)
    st.caption(f"To repeat this evaluation: `midashi runs repeat {run_id}`")
    for remark in filter(None, [*stored_answers(evaluation), dataset.manifest.credit]):
        st.caption(plain(remark))
    show_errors_in_url(evaluation, layout)


def _choose_systems(dataset: Dataset) -> tuple[list[str], list[str]]:
    """Those to score, and those in the box, which are scored and recorded only when asked."""
    state, memory = st.session_state, f"systems of {dataset.name}"
    is_fresh = "systems" not in state or state["offered"][0] != dataset
    if is_fresh and "systems" in state:  # A system that is paid by the page must not follow.
        st.query_params.pop("systems", None)
    if is_fresh:  # These read every page's marks.
        state["offered"] = dataset, answer_names(dataset), default_systems(dataset)
    _, offered, default = state["offered"]
    # The choice stands in the URL only once it is the user's own.
    if chosen := st.query_params.get_all("systems") or state.get(memory):
        state[memory] = st.query_params["systems"] = chosen
    systems = list(dict.fromkeys(chosen or default))
    if is_fresh or state["scored systems"] != systems:
        state["systems"] = state["scored systems"] = systems
    labels = display_names(dataset.workspace)
    drafted = st.multiselect(
        "Systems",
        list(dict.fromkeys([*offered, *systems])),
        format_func=lambda name: labels.get(name, name),
        key="systems",
        accept_new_options=True,
        wrap=True,
        placeholder="Choose or type a system",
        help="The first is the baseline. Type a name such as `distance(n1=4, n2=3)` to change "
        "parameters. `@name` is a person's finished marks.",
    )
    return systems, drafted


def _apply(systems: list[str]) -> None:
    st.query_params["systems"] = systems


def _choose_options() -> tuple[Matching, Layout]:
    left, right = st.container(width=520).columns(2)
    with left:
        matching = choose_matching()
        by = choose("Rows by", list(GROUP_LABELS), "by", GROUP_LABELS.__getitem__)
    with right:
        average = choose_average()
        labels = {"false": "None", "true": "Intervals and paired tests"}
        statistics = choose("Statistics", list(labels), "statistics", labels.__getitem__)
    seed = st.query_params.get("seed", "")  # A reopened run brings its own.
    return matching, Layout(by, average, statistics == "true", int(seed) if seed.isdecimal() else 0)


def _show_problems(evaluation: Evaluation) -> None:
    if messages := problems(evaluation):
        with st.expander(f"Pages that failed: {len(messages):,}", icon=":material/warning:"):
            more = ["`midashi evaluate` lists them all."] * (len(messages) > MAX_PROBLEMS)
            st.markdown("  \n".join([*map(plain, messages[:MAX_PROBLEMS]), *more]))


def _tabs(names: list[str]) -> Sequence[DeltaGenerator]:
    """The open one stands in the URL, and is kept for a return to the screen."""

    def keep() -> None:
        st.query_params["layer"] = st.session_state["layer tab"].lower()

    wanted = st.query_params.get("layer") or st.session_state.get("last tab", "")
    st.session_state["last tab"] = wanted
    st.session_state["layer tab"] = (wanted if wanted in names else names[0]).title()
    return st.tabs([name.title() for name in names], key="layer tab", on_change=keep)


def _show_layer(evaluation: Evaluation, layout: Layout, layer: Layer, tables: list[Table]) -> None:
    st.caption(
        "Fa are false alarms, Miss is gold that was not found. Click a count for its errors."
    )
    left, right = st.columns([2.5, 1])
    right.container(key=f"chart-{layer}").altair_chart(
        metrics_chart(evaluation, [layer], layout, 1, 170), width="content"
    )
    measures = measures_of(evaluation, layer)
    with left:
        for number, table in enumerate(without_repeated_notes(tables)):
            if "Fa" in table:
                links = error_links(evaluation, layout, measures[number], table, ("Fa", "Miss"))
            elif "Errors" in table:
                links = error_links(evaluation, layout, measures[0], table, _KIND_COLUMNS)
            else:
                links = {}
            show_clickable_table(table, links, f"table {layer} {number}")


def _files(evaluation: Evaluation, layout: Layout, summary: Table) -> dict[str, Download]:
    def errors() -> bytes:
        return export_tables([errors_table(evaluation, all_errors(evaluation))], "csv")

    return {
        "Summary alone (TeX)": (
            "tex",
            "application/x-tex",
            partial(export_tables, [summary], "tex"),
        ),
        "A row for each error": ("errors.csv", "text/csv", errors),
        "Report with diffs (HTML)": ("html", "text/html", partial(html_report, evaluation, layout)),
        **chart_downloads(partial(whole_chart, evaluation, layout)),
    }
