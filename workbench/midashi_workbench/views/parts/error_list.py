"""The errors behind a count, the most confident first. Each links to its place in the diff."""

from collections import Counter
from collections.abc import Sequence
from math import ceil
from urllib.parse import urlencode

import streamlit as st

from midashi.reporting.table import CellAddress, Table
from midashi.structure import Layer
from midashi_workbench.evaluation import Evaluation, Layout
from midashi_workbench.evaluation.errors import ListedError, errors_of_row, errors_table, is_behind
from midashi_workbench.evaluation.layout import table_rows
from midashi_workbench.evaluation.measures import MEASURES, Measure
from midashi_workbench.views.parts.common import link, plain
from midashi_workbench.views.parts.tables import show_clickable_table

ERROR_KEYS = ("errors", "group", "of", "column")
"""The keys of the URL that name a count: its measure, group, system and column."""
ERRORS_AT_A_TIME = 50
ALL = "all"

_UNITS = {
    "pairs": "These headings are behind the pairs.",
    "scopes": "These headings are behind the pairs.",
    "records": "These repeats hold the records.",
    "content": "These stretches of text hold the characters.",
    "content_words": "These stretches differ from the gold's text, as it was found on the page.",
}


def error_links(
    evaluation: Evaluation, layout: Layout, measure: Measure, table: Table, columns: Sequence[str]
) -> dict[CellAddress, str]:
    """For each count above zero in these columns, the present URL with that count named in it."""
    query = {key: st.query_params.get_all(key) for key in st.query_params}
    rows = table_rows(evaluation, measure.metric.layer, layout)
    links = {}
    for number, (row, cells) in enumerate(zip(rows, table.records(), strict=True)):
        for column in filter(cells.get, columns):
            count = dict(
                zip(ERROR_KEYS, (measure.name, row.group, row.system, column), strict=True)
            )
            links[number, column] = f"/evaluate?{urlencode(query | count, doseq=True)}"
    return links


def show_errors_in_url(evaluation: Evaluation, layout: Layout) -> None:
    name, group, system, column = (st.query_params.get(key, "") for key in ERROR_KEYS)
    if name not in MEASURES or system not in evaluation.systems:
        return
    layer, unit = MEASURES[name].metric.layer, ""
    errors = errors_of_row(evaluation, layout, layer, group, system)
    title = f"Errors in {layer}"
    if column in ("Fa", "Miss"):
        errors = [one for one in errors if is_behind(one.error, name, column)]
        title, unit = f"{MEASURES[name].title}: {column}", _UNITS.get(name, "")
    title += f" of {evaluation.labels[system]} ({group})"
    dialog = st.dialog(plain(title), width="large", on_dismiss=_close)
    dialog(_show)(evaluation, layer, errors, column.lower(), unit)


def _close() -> None:
    for key in ERROR_KEYS:
        st.query_params.pop(key, None)


def _show(
    evaluation: Evaluation, layer: Layer, errors: list[ListedError], first_kind: str, unit: str
) -> None:
    if not errors:
        st.info("There is no such error now.")
        return
    kinds = Counter[str](one.error.kind for one in errors)
    counts = ({ALL: len(errors)} if len(kinds) > 1 else {}) | dict(kinds.most_common())
    with st.container(horizontal=True, vertical_alignment="center"):
        kind = st.segmented_control(
            "Kind of error",
            list(counts),
            default=first_kind if first_kind in counts else next(iter(counts)),
            required=True,
            format_func=lambda kind: f"{kind.capitalize()} ({counts[kind]:,})",
            label_visibility="collapsed",
        )
        st.space("stretch")
        parts = ceil(counts[kind] / ERRORS_AT_A_TIME)
        part = st.pagination(parts, key=f"part of {parts} {kind}") if parts > 1 else 1
    chosen = [one for one in errors if kind in (ALL, one.error.kind)]
    if chosen[0].error.confidence is not None:
        unit += " The system's most confident errors come first: there the gold may be wrong."
    if unit:
        st.caption(unit.strip())

    chosen = chosen[(part - 1) * ERRORS_AT_A_TIME : part * ERRORS_AT_A_TIME]
    table = errors_table(evaluation, chosen)
    about = "Page", "Kind", "Text", "Other side", "Confidence", "Reason"
    table = table.filter([name for name in about if table[name].any()])
    table.title = ""
    links = {(row, "Text"): _in_diff(evaluation, layer, one) for row, one in enumerate(chosen)}
    show_clickable_table(table, links, "errors")


def _in_diff(evaluation: Evaluation, layer: Layer, one: ListedError) -> str:
    asked = evaluation.selection.asked
    return link(
        "diff",
        dataset=evaluation.dataset.name,
        page=one.entry.id,
        system=one.system,
        against="gold",
        layer=layer,
        matching=evaluation.matching,
        at=one.error.span[0],
        to=one.error.span[1],
        **({"split": asked} if asked else {}),
    )
