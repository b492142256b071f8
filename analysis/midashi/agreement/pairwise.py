"""How far people agree on one layer of a page: F for each pair, and votes for kappa and alpha."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import combinations, pairwise
from typing import NamedTuple

from midashi.agreement.reliability import VoteCounts
from midashi.agreement.votes import LayerVotes
from midashi.scoring import METRICS, Metric, Scores, scorer
from midashi.structure import Structure

Group = tuple[str, ...]
"""People, in the order of their answers."""


class AgreementMeasure(NamedTuple):
    """One thing that people can agree on."""

    label: str
    metric: Metric
    count_votes: Callable[[LayerVotes, Sequence[Structure]], VoteCounts]


@dataclass(frozen=True)
class Agreement:
    people: Group
    scores: dict[Group, Scores]
    """For each pair: either one scored against the other, added up."""
    counts: dict[tuple[str, Group], VoteCounts]
    """By the measure's label, for each pair and for everyone."""


def measure_agreement(votes: LayerVotes) -> Agreement:
    answers, layer = votes.answers, votes.layer
    scorers = {name: scorer(votes.page, answer, layer) for name, answer in answers.items()}
    pairs = list(combinations(answers, 2))
    return Agreement(
        tuple(answers),
        {(a, b): scorers[a].score(answers[b]) + scorers[b].score(answers[a]) for a, b in pairs},
        {
            (measure.label, group): measure.count_votes(votes, [answers[name] for name in group])
            for measure in MEASURES
            if measure.metric.layer == layer
            for group in {*pairs, tuple(answers)}
        },
    )


def _marked_lines(votes: LayerVotes, answers: Sequence[Structure]) -> VoteCounts:
    chosen = [
        {line for mark in answer.marks(votes.layer) for line in votes.text_lines(mark.span)}
        for answer in answers
    ]
    return _yes_or_no(chosen, len(votes.lines))


def _scope_pairs(votes: LayerVotes, answers: Sequence[Structure]) -> VoteCounts:
    """A scope holds a run of the headings that follow, so pairs are counted and never listed."""
    scopes = [{votes.trimmed(h.span): h.scope for h in a.headings or ()} for a in answers]
    agreed = sorted(set(scopes[0]).intersection(*scopes))
    starts = [start for start, _ in agreed]
    counts = VoteCounts()
    for index, span in enumerate(agreed):
        ends = sorted(scope[1] for own in scopes if (scope := own[span]))
        reaches = [bisect_left(starts, end, lo=index + 1) for end in ends]
        for ended, (first, last) in enumerate(pairwise([index + 1, *reaches, len(agreed)])):
            counts[len(ends) - ended, ended] += last - first
    return +counts


def _block_starts(votes: LayerVotes, answers: Sequence[Structure]) -> VoteCounts:
    chosen = [
        {
            lines[0]
            for repeat in answer.repeats or ()
            for lines in map(votes.text_lines, repeat.blocks)
            if lines
        }
        for answer in answers
    ]
    return _yes_or_no(chosen, len(votes.lines))


def _segment_gaps(votes: LayerVotes, answers: Sequence[Structure]) -> VoteCounts:
    """A gap is numbered by the line after it."""
    chosen = [
        {
            gap
            for leaf in answer.leaf_segments
            if (lines := votes.text_lines(leaf.span))
            for gap in (lines.start, lines.stop)
            if 0 < gap < len(votes.lines)
        }
        for answer in answers
    ]
    return _yes_or_no(chosen, max(0, len(votes.lines) - 1))


def _yes_or_no(chosen: Sequence[Iterable[int]], units: int) -> VoteCounts:
    ayes = Counter(unit for own in chosen for unit in own)
    counts = VoteCounts((count, len(chosen) - count) for count in ayes.values())
    counts[0, len(chosen)] = units - len(ayes)
    return +counts


MEASURES = (
    AgreementMeasure("Headings", METRICS["headings"], _marked_lines),
    AgreementMeasure("Scopes", METRICS["scopes"], _scope_pairs),
    AgreementMeasure("Blocks", METRICS["records"], _block_starts),
    AgreementMeasure("Segments", METRICS["segments"], _segment_gaps),
    AgreementMeasure("Content", METRICS["content"], _marked_lines),
)
