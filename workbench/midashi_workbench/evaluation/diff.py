"""Two answers on one page, as marks to paint and errors to step through."""

from collections import Counter
from typing import NamedTuple

from msgspec import Struct

from midashi.page import Page
from midashi.scoring import Matching, Outcome
from midashi.scoring.outcomes import distinct_errors
from midashi.structure import Heading, Layer, Span, Structure
from midashi.wording import opening_of
from midashi_workbench.evaluation.errors import parents_in_words
from midashi_workbench.evaluation.page_scores import locating_scorer, span_at_fault, unplaced_text

QUOTED_CHARACTERS = 70


class DiffMark(Struct):
    pane: int
    """0 for the answer, 1 for the reference."""
    verdict: str
    spans: tuple[Span, ...]
    wrong_blocks: tuple[Span, ...]
    scope: Span | None
    text: str
    reason: str


class DiffError(Struct):
    kind: str
    marks: list[int]
    """The mark at fault, then its partner on the other side, if it has one."""
    span: Span
    """Where it is: for a repeat, the first block that the other side lacks."""
    fix_at: int
    """Where to correct the reference, if that is what is wrong."""
    note: str = ""


class Diff(NamedTuple):
    marks: list[DiffMark]
    errors: list[DiffError]
    counts: dict[str, int]
    """By verdict."""


def page_diff(
    page: Page, answer: Structure | None, reference: Structure, layer: Layer, matching: Matching
) -> Diff:
    """An answer of None is a system's failure, which misses all of the reference."""
    judge = locating_scorer(page, reference, layer, matching)
    outcomes = judge.missed() if answer is None else judge.outcomes(answer)
    errors = []
    for index, kind in distinct_errors(outcomes):
        outcome, partner = outcomes[index], outcomes[index].partner
        marks = [index] if partner is None else [index, partner]
        in_gold = next((outcomes[n] for n in marks if outcomes[n].side == "reference"), outcome)
        error = DiffError(
            kind, marks, span_at_fault(outcome, in_gold), span_at_fault(in_gold, outcome)[0]
        )
        if kind == "wrong parent":
            error.note = parents_in_words(page, outcome.parent, in_gold.parent)
        errors.append(error)
    counted = (o.verdict for o in outcomes if o.side == "answer" or o.verdict == "Miss")
    return Diff([_mark(page, outcome) for outcome in outcomes], errors, dict(Counter(counted)))


def _mark(page: Page, outcome: Outcome) -> DiffMark:
    mark, unplaced = outcome.mark, unplaced_text(outcome)
    spans, reason = () if unplaced else outcome.spans, outcome.reason
    if mark.confidence is not None and mark.confidence < 1:
        reason += f" (confidence {mark.confidence:.2f})"
    return DiffMark(
        pane=int(outcome.side == "reference"),
        verdict="Parent" if outcome.error == "wrong parent" else outcome.verdict,
        spans=spans,
        wrong_blocks=outcome.wrong_blocks,
        scope=mark.scope if isinstance(mark, Heading) else None,
        text=unplaced or f"{len(spans)} × " * (len(spans) > 1) + _quoted(page, spans[0]),
        reason=reason.strip(),
    )


def _quoted(page: Page, span: Span) -> str:
    return opening_of(page, span, QUOTED_CHARACTERS) or "(image)"
