"""The errors behind a count, by kind. Each links to its place in the diff."""

from itertools import islice
from math import ceil
from urllib.parse import urlencode

import streamlit as st

from midashi.reporting.table import Table
from midashi_workbench.evaluation import Evaluation, Layout
from midashi_workbench.evaluation.errors import ERROR_COLUMNS, Count, ErrorList
from midashi_workbench.evaluation.layout import GROUP_COLUMNS
from midashi_workbench.evaluation.tables import MEASURES, Measure
from midashi_workbench.views.parts.common import link, plain
from midashi_workbench.views.parts.tables import show_table

ERROR_KEYS = ("errors", "group", "of", "column")
"""The keys of the URL that name a count."""
ERRORS_AT_A_TIME = 50

_UNITS = {
    "pairs": "These headings, on the pages concerned, are behind the pairs.",
    "scopes": "These headings are behind the pairs.",
    "records": "These repeats, on the pages concerned, hold the records.",
    "content": "These stretches of text hold the characters.",
}


def error_links(table: Table, measure: Measure, layout: Layout) -> dict[tuple[int, str], str]:
    """For each Fa and Miss count above zero, the present URL with that count named in it."""
    query = {key: st.query_params.get_all(key) for key in st.query_params}
    links: dict[tuple[int, str], str] = {}
    for number, row in enumerate(table.records()):
        for column in filter(row.get, ERROR_COLUMNS):
            count = measure.name, row[GROUP_COLUMNS[layout.by]], row["System"], column
            named = query | dict(zip(ERROR_KEYS, count, strict=True))
            links[number, column] = f"/evaluate?{urlencode(named, doseq=True)}"
    return links


def show_errors_in_url(evaluation: Evaluation, layout: Layout) -> None:
    measure, group, system, column_name = (st.query_params.get(key, "") for key in ERROR_KEYS)
    column = next((column for column in ERROR_COLUMNS if column == column_name), None)
    if measure in MEASURES and column:
        errors = ErrorList(evaluation, layout, Count(measure, group, system, column))
        title = f"{errors.measure.title}: {errors.total:,} {column} of {system} ({group})"
        st.dialog(plain(title), width="large", on_dismiss=_close)(_show)(errors)


def _close() -> None:
    for key in ERROR_KEYS:
        st.query_params.pop(key, None)


def _show(errors: ErrorList) -> None:
    kinds = errors.kinds()
    if not kinds:
        st.info("There is no such error now.")
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        kind = st.segmented_control(
            "Kind of error",
            list(kinds),
            default=next(iter(kinds)),
            required=True,
            format_func=lambda kind: f"{kind.capitalize()} ({kinds[kind]:,})",
            label_visibility="collapsed",
        )
        st.space("stretch")
        parts = ceil(kinds[kind] / ERRORS_AT_A_TIME)
        part = st.pagination(parts, key=f"part {errors.count} {kind}") if parts > 1 else 1
    if errors.count.measure in _UNITS:
        st.caption(_UNITS[errors.count.measure])

    found = list(islice(errors.of_kind(kind, (part - 1) * ERRORS_AT_A_TIME), ERRORS_AT_A_TIME))
    own, other = ("System", "Gold") if errors.count.column == "Fa" else ("Gold", "System")
    columns = {
        "Page": [error.page_id for error in found],
        own: [error.text for error in found],
        other: [error.counterpart for error in found],
        "System's reason": [error.reason for error in found],
    }
    columns = {name: cells for name, cells in columns.items() if any(cells)}
    links = {
        (number, own): link(
            "diff",
            dataset=errors.evaluation.dataset.name,
            page=error.page_id,
            system=errors.count.system,
            against="gold",
            layer=errors.layer,
            matching=errors.evaluation.matching,
            at=error.start,
        )
        for number, error in enumerate(found)
    }
    show_table(Table("", list(columns), list(zip(*columns.values(), strict=True))), links)
