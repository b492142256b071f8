"""An evaluation's errors one by one: those behind a count, or all of them as a table."""

from collections.abc import Iterable
from typing import NamedTuple

from midashi.page import Page
from midashi.reporting.table import Cell, Table
from midashi.structure import Layer, Span
from midashi.wording import opening_of
from midashi_workbench.evaluation.layout import Layout, table_rows
from midashi_workbench.evaluation.notes import scoring_rule
from midashi_workbench.evaluation.results import Evaluation, MarkError
from midashi_workbench.store.datasets import PageEntry

QUOTE_LENGTH = 120
PARENT_LENGTH = 50
COLUMNS = (
    *("System", "Page", "Set", "Layer", "Mark", "Kind", "Counts as", "Text", "Other side"),
    *("Start", "End", "Confidence", "Reason"),
)


class ListedError(NamedTuple):
    system: str
    entry: PageEntry
    error: MarkError


def all_errors(evaluation: Evaluation) -> list[ListedError]:
    """Page by page, so that each page is opened once to quote them."""
    judged = {layer: evaluation.systems_on(layer) for layer in evaluation.layers}
    return [
        ListedError(system, page.entry, error)
        for page in evaluation.pages
        for system in evaluation.systems
        if system in page.by_system
        for error in page.by_system[system].errors
        if system in judged.get(error.layer, ())
    ]


def errors_of_row(
    evaluation: Evaluation, layout: Layout, layer: Layer, group: str, system: str
) -> list[ListedError]:
    """The system's most confident first: if any of them is the gold's fault, these are."""
    errors = [
        ListedError(system, page.entry, error)
        for row in table_rows(evaluation, layer, layout)
        if (row.group, row.system) == (group, system)
        for page in row.pages
        for error in page.by_system[system].errors
        if error.layer == layer
    ]
    return sorted(errors, key=lambda e: (e.error.confidence is None, -(e.error.confidence or 0)))


def is_behind(error: MarkError, measure: str, verdict: str) -> bool:
    """Whether it adds to the Fa or the Miss in a table of its layer."""
    if error.kind == "wrong parent":
        return measure in ("pairs", "scopes")
    return measure != "scopes" and verdict in error.verdicts


def errors_table(evaluation: Evaluation, errors: Iterable[ListedError]) -> Table:
    title = f"Errors {scoring_rule(evaluation.matching, 'micro')}"
    return Table(title, COLUMNS, [_row(evaluation, *error) for error in errors])


def parents_in_words(page: Page, ours: Span | None, theirs: Span | None) -> str:
    def place(parent: Span | None) -> str:
        return f"under “{opening_of(page, parent, PARENT_LENGTH)}”" if parent else "at the top"

    return f"It belongs {place(theirs)}, not {place(ours)}."


def _row(evaluation: Evaluation, system: str, entry: PageEntry, error: MarkError) -> list[Cell]:
    page = evaluation.dataset.page(entry.id)

    def quoted(span: Span | None) -> str:
        return (opening_of(page, span, QUOTE_LENGTH) or "(no text)") if span else ""

    other = error.answer if error.verdicts == ("Miss",) else error.gold
    start, end = (None, None) if error.unplaced_text else error.span
    return [
        *(evaluation.labels[system], entry.id, entry.split, error.layer, error.mark, error.kind),
        " and ".join(error.verdicts) or "Hit",
        error.unplaced_text or quoted(error.span),
        parents_in_words(page, *error.parents) if error.parents else quoted(other),
        *(start, end, error.confidence, error.reason),
    ]
