"""From a count to the marks behind it."""

from collections import Counter
from collections.abc import Iterator
from typing import Literal, NamedTuple

from midashi.errors import MidashiError
from midashi.page import Page
from midashi.scoring import ERROR_KINDS, Outcome, scorer
from midashi.scoring.outcomes import ErrorKind, Verdict
from midashi.structure import Layer
from midashi.wording import opening_of
from midashi_workbench.evaluation.layout import Layout
from midashi_workbench.evaluation.results import Evaluation, ScoredPage
from midashi_workbench.evaluation.tables import MEASURES, row_groups
from midashi_workbench.store.gold import read_gold

QUOTE_LENGTH = 120
ErrorColumn = Literal["Fa", "Miss"]
ERROR_COLUMNS: tuple[ErrorColumn, ...] = ("Fa", "Miss")


class Count(NamedTuple):
    """A Fa or Miss cell of a table."""

    measure: str
    group: str
    system: str
    column: ErrorColumn


class Error(NamedTuple):
    page_id: str
    start: int
    text: str
    counterpart: str
    """The text of the other side's nearest mark."""
    reason: str
    """The system's, for its own mark or its nearest one."""


class ErrorList:
    """The errors behind a count. Only the pages of those asked for are opened."""

    def __init__(self, evaluation: Evaluation, layout: Layout, count: Count) -> None:
        self.evaluation, self.count = evaluation, count
        self.measure = MEASURES[count.measure]
        self.layer = self.measure.metric.layer
        self._pages = [
            page
            for group, system, pages in row_groups(evaluation, self.layer, layout)
            if (group, system) == (count.group, count.system)
            for page in pages
            if self._counted_on(page)
        ]

    @property
    def total(self) -> int:
        """The number in the table. For pairs and records it is not that of the marks."""
        return sum(map(self._counted_on, self._pages))

    def kinds(self) -> dict[ErrorKind, int]:
        """How many marks have each kind of error."""
        found: Counter[ErrorKind] = sum(map(self._kinds_on, self._pages), Counter())
        return {kind: found[kind] for kind in ERROR_KINDS if found[kind]}

    def of_kind(self, kind: ErrorKind, skip: int = 0) -> Iterator[Error]:
        side = "answer" if self.count.column == "Fa" else "reference"
        for scored in self._pages:
            if skip >= (here := self._kinds_on(scored)[kind]):
                skip -= here
                continue
            page, outcomes = page_outcomes(self.evaluation, scored, self.count.system, self.layer)
            wrong = [o for o in outcomes if o.error == kind and o.side == side]
            for outcome in wrong[skip:]:
                partner = None if outcome.partner is None else outcomes[outcome.partner]
                ours = outcome if side == "answer" else partner
                yield Error(
                    scored.entry.id,
                    outcome.start,
                    quoted(page, outcome),
                    quoted(page, partner) if partner and outcome.verdict != "Hit" else "",
                    ours.reason if ours else "",
                )
            skip = 0

    def _counted_on(self, page: ScoredPage) -> int:
        counts = self.measure.counts(page.by_system[self.count.system].scores)
        return counts.fa if self.count.column == "Fa" else counts.miss

    def _kinds_on(self, page: ScoredPage) -> Counter[ErrorKind]:
        # A Hit with an error is a heading under the wrong parent, once on each side.
        by_measure: dict[str, set[Verdict]] = {
            "pairs": {self.count.column, "Hit"},
            "scopes": {"Hit"},
        }
        verdicts = by_measure.get(self.count.measure, {self.count.column})
        return Counter(
            {
                kind: marks // 2 if verdict == "Hit" else marks
                for verdict, kind, marks in page.by_system[self.count.system].errors[self.layer]
                if verdict in verdicts
            }
        )


def page_outcomes(
    evaluation: Evaluation, scored: ScoredPage, system: str, layer: Layer
) -> tuple[Page, list[Outcome]]:
    dataset, entry = evaluation.dataset, scored.entry
    gold = read_gold(dataset, entry.id).by_layer
    if layer not in gold:
        raise MidashiError(f"The gold of {entry.id} has just changed. Evaluate again.")
    page = dataset.page(entry.id)
    judge = scorer(page, gold[layer], layer, evaluation.matching)
    if scored.by_system[system].failure:
        return page, judge.missed()
    contender = evaluation.contenders[evaluation.systems.index(system)]
    return page, judge.outcomes(contender.question(entry).ask(page))


def quoted(page: Page, outcome: Outcome) -> str:
    """The start of a mark's text; of a repeat, its size and first block."""
    text = opening_of(page, outcome.spans[0], QUOTE_LENGTH) or "(no text)"
    return f"{len(outcome.spans)} blocks: {text}" if len(outcome.spans) > 1 else text
