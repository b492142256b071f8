"""Get and score the answers for one page. This is what worker processes run."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from math import nan
from time import perf_counter
from typing import NamedTuple

import msgspec

from midashi.errors import MidashiError, failure_message
from midashi.page import Page
from midashi.scoring import Matching, Outcome, Scorer, scorer, total
from midashi.scoring.outcomes import distinct_errors, has_mutual_partner
from midashi.structure import AnyMark, Heading, Layer, Repeat, Span, Structure
from midashi.systems import RIVALS
from midashi.systems.aligner import place_content
from midashi.wording import counted
from midashi_workbench.evaluation.answers import PendingAnswer
from midashi_workbench.evaluation.results import ErrorVerdict, MarkError, PageScore


class TimedScore(NamedTuple):
    score: PageScore
    seconds: float
    """What the answer took, or NaN."""


class PageTask(NamedTuple):
    text_sha256: str
    gold: dict[Layer, Structure]
    matching: Matching
    answers: dict[str, PendingAnswer]


def score_page(page: Page, task: PageTask) -> dict[str, TimedScore]:
    require_marked_text(page, task.text_sha256)
    scorers = {layer: scorer(page, gold, layer, task.matching) for layer, gold in task.gold.items()}
    locators = {
        layer: locating_scorer(page, gold, layer, task.matching)
        if gold.content_text
        else scorers[layer]
        for layer, gold in task.gold.items()
    }
    results = {}
    for name, answer in task.answers.items():
        score, seconds = _score(page, answer, scorers, locators)
        # Rivals read the markup themselves. Every other system starts from the page as we read it.
        results[name] = TimedScore(score, seconds + page.reading_seconds * (name not in RIVALS))
    return results


def require_marked_text(page: Page, text_sha256: str) -> None:
    if page.text_sha256 != text_sha256:
        raise MidashiError("Its snapshot no longer has the text that was marked.")


def locating_scorer(page: Page, gold: Structure, layer: Layer, matching: Matching) -> Scorer:
    """One whose outcomes say where the errors are, even if the gold is given as text."""
    if layer == "content" and gold.content is None:
        gold = msgspec.structs.replace(gold, content=place_content(page, gold.content_text or ""))
    return scorer(page, gold, layer, matching)


def span_at_fault(*sides: Outcome) -> Span:
    """The first side's span or, for repeats, the first block that only one side has."""
    return next((block for side in sides for block in side.wrong_blocks), sides[0].spans[0])


def _score(
    page: Page,
    pending: PendingAnswer,
    scorers: Mapping[Layer, Scorer],
    locators: Mapping[Layer, Scorer],
) -> TimedScore:
    layers = tuple(layer for layer in scorers if layer in pending.layers)
    try:
        started = perf_counter()
        answer, failure = pending.compute(page), ""
        seconds = perf_counter() - started if pending.seconds is None else pending.seconds
        judges = [scorers[layer] for layer in layers]
        scores = total(part for j in judges for part in (j.score(answer), j.details(answer)))
    except Exception as error:  # Users' own systems may raise anything.
        answer, failure, seconds = Structure(), failure_message(error), nan
        scores = total(scorers[layer].all_missed() for layer in layers)
    errors, counts, unscored = [], {}, {}
    for layer in layers:
        outcomes = locators[layer].missed() if failure else locators[layer].outcomes(answer)
        errors += (found := list(_errors(outcomes, layer)))
        counts[layer] = dict(Counter(error.kind for error in found))
        unscored[layer] = sum((o.side, o.verdict) == ("reference", "not scored") for o in outcomes)
    packed = msgspec.msgpack.encode(errors)
    score = PageScore(scores, layers, answer.layers, counts, packed, unscored, failure)
    return TimedScore(score, seconds)


def _errors(outcomes: Sequence[Outcome], layer: Layer) -> Iterator[MarkError]:
    for index, kind in distinct_errors(outcomes):
        outcome = outcomes[index]
        sides = {outcome.side: outcome}
        if outcome.partner is not None:
            sides[outcomes[outcome.partner].side] = outcomes[outcome.partner]
        ours, theirs = sides.get("answer"), sides.get("reference")
        counted_as = [o.verdict for o in sides.values()][: 1 + has_mutual_partner(outcomes, index)]
        verdicts: tuple[ErrorVerdict, ...] = ("Fa", "Miss")
        yield MarkError(
            layer,
            kind,
            tuple(verdict for verdict in verdicts if verdict in counted_as),
            _described(outcome.mark),
            span_at_fault(ours) if ours else None,
            span_at_fault(theirs) if theirs else None,
            ours.mark.confidence if ours else None,
            ours.reason if ours else "",
            unplaced_text(outcome),
            tuple(side.parent for side in sides.values() if kind == "wrong parent"),
        )


def unplaced_text(outcome: Outcome) -> str:
    mark = outcome.mark
    return mark.text if outcome.error == "not on the page" and isinstance(mark, Heading) else ""


def _described(mark: AnyMark) -> str:
    if isinstance(mark, Repeat):
        return f"repeat of {counted(len(mark.blocks), 'block')}"
    return mark.kind if isinstance(mark, Heading) else type(mark).__name__.lower()
