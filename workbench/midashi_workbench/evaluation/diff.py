"""Two answers on one page, as marks to paint and errors to step through."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from msgspec import Struct

from midashi.page import Page
from midashi.scoring import Matching, Outcome, scorer
from midashi.structure import Heading, Layer, Span, Structure, heading_parents
from midashi.wording import opening_of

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
    note: str = ""


class Diff(NamedTuple):
    marks: list[DiffMark]
    errors: list[DiffError]
    counts: dict[str, int]
    """By verdict."""


def page_diff(
    page: Page, answer: Structure, reference: Structure, layer: Layer, matching: Matching
) -> Diff:
    outcomes = scorer(page, reference, layer, matching).outcomes(answer)
    parents = {"answer": _parents(answer), "reference": _parents(reference)}

    def parent_of(outcome: Outcome) -> str:
        parent = parents[outcome.side].get(outcome.mark.span)
        return f"under “{_quoted(page, parent.span)}”" if parent else "at the top"

    errors = []
    for index, outcome in enumerate(outcomes):
        partner = outcome.partner
        if not outcome.error or _told_already(outcomes, index):
            continue
        error = DiffError(outcome.error, [index] if partner is None else [index, partner])
        if outcome.error == "wrong parent":
            left, right = sorted((outcomes[i] for i in error.marks), key=lambda one: one.side)
            error.note = f"Left: {parent_of(left)}. Right: {parent_of(right)}."
        errors.append(error)
    counted = (o.verdict for o in outcomes if o.side == "answer" or o.verdict == "Miss")
    return Diff([_mark(page, outcome) for outcome in outcomes], errors, dict(Counter(counted)))


def _told_already(outcomes: Sequence[Outcome], index: int) -> bool:
    """An Fa and a Miss that are each other's partner are one error."""
    partner = outcomes[index].partner
    if partner is None or partner > index:
        return False
    return outcomes[partner].partner == index and outcomes[partner].error is not None


def _mark(page: Page, outcome: Outcome) -> DiffMark:
    mark, spans = outcome.mark, outcome.spans
    reason = outcome.reason
    if mark.confidence is not None and mark.confidence < 1:
        reason += f" (confidence {mark.confidence:.2f})"
    return DiffMark(
        pane=int(outcome.side == "reference"),
        verdict="Parent" if outcome.error == "wrong parent" else outcome.verdict,
        spans=spans,
        wrong_blocks=outcome.wrong_blocks,
        scope=mark.scope if isinstance(mark, Heading) else None,
        text=f"{len(spans)} × " * (len(spans) > 1) + _quoted(page, spans[0]),
        reason=reason.strip(),
    )


def _parents(structure: Structure) -> dict[Span, Heading | None]:
    headings = structure.headings or ()
    return {
        heading.span: None if parent is None else headings[parent]
        for heading, parent in zip(headings, heading_parents(headings), strict=True)
    }


def _quoted(page: Page, span: Span) -> str:
    return opening_of(page, span, QUOTED_CHARACTERS) or "(image)"
