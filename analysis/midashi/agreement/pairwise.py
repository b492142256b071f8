"""How far people agree on one layer of a page: F for each pair, and votes for kappa and alpha."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import combinations, pairwise
from typing import NamedTuple

from midashi.agreement.reliability import Votes
from midashi.agreement.votes import LayerVotes
from midashi.scoring import METRICS, Metric, Scores, scorer
from midashi.structure import Structure

Group = tuple[str, ...]
"""People, in the order of the ballot."""


class Aspect(NamedTuple):
    """One thing that people can agree on."""

    label: str
    metric: Metric
    units: str
    votes: Callable[[LayerVotes, Sequence[Structure]], Votes]


@dataclass(frozen=True)
class Agreement:
    scores: dict[Group, Scores]
    """For each pair: either one scored against the other, added up."""
    votes: dict[tuple[str, Group], Votes]
    """By the aspect's label, for each pair and for everyone."""


def measure_agreement(ballot: LayerVotes) -> Agreement:
    answers, layer = ballot.answers, ballot.layer
    scorers = {name: scorer(ballot.page, answer, layer) for name, answer in answers.items()}
    pairs = list(combinations(answers, 2))
    return Agreement(
        {(a, b): scorers[a].score(answers[b]) + scorers[b].score(answers[a]) for a, b in pairs},
        {
            (aspect.label, group): aspect.votes(ballot, [answers[name] for name in group])
            for aspect in ASPECTS
            if aspect.metric.layer == layer
            for group in {*pairs, tuple(answers)}
        },
    )


def _heading_lines(ballot: LayerVotes, answers: Sequence[Structure]) -> Votes:
    chosen = [
        {line for heading in answer.headings or () for line in ballot.lines_in(heading.span)}
        for answer in answers
    ]
    return _yes_or_no(chosen, len(ballot.lines))


def _scope_pairs(ballot: LayerVotes, answers: Sequence[Structure]) -> Votes:
    """A scope holds a run of the headings that follow, so pairs are counted and never listed."""
    scopes = [{ballot.trimmed(h.span): h.scope for h in a.headings or ()} for a in answers]
    agreed = sorted(set(scopes[0]).intersection(*scopes))
    starts = [start for start, _ in agreed]
    votes = Votes()
    for index, span in enumerate(agreed):
        ends = sorted(scope[1] for own in scopes if (scope := own[span]))
        reaches = [bisect_left(starts, end, lo=index + 1) for end in ends]
        for ended, (first, last) in enumerate(pairwise([index + 1, *reaches, len(agreed)])):
            votes[len(ends) - ended, ended] += last - first
    return +votes


def _block_starts(ballot: LayerVotes, answers: Sequence[Structure]) -> Votes:
    chosen = [
        {
            lines[0]
            for repeat in answer.repeats or ()
            for lines in map(ballot.lines_in, repeat.blocks)
            if lines
        }
        for answer in answers
    ]
    return _yes_or_no(chosen, len(ballot.lines))


def _segment_gaps(ballot: LayerVotes, answers: Sequence[Structure]) -> Votes:
    """A gap is numbered by the line after it."""
    chosen = [
        {
            gap
            for leaf in answer.leaf_segments
            if (lines := ballot.lines_in(leaf.span))
            for gap in (lines.start, lines.stop)
            if 0 < gap < len(ballot.lines)
        }
        for answer in answers
    ]
    return _yes_or_no(chosen, max(0, len(ballot.lines) - 1))


def _yes_or_no(chosen: Sequence[Iterable[int]], units: int) -> Votes:
    ayes = Counter(unit for own in chosen for unit in own)
    votes = Votes((count, len(chosen) - count) for count in ayes.values())
    votes[0, len(chosen)] = units - len(ayes)
    return +votes


ASPECTS = (
    Aspect("Headings", METRICS["headings"], "lines", _heading_lines),
    Aspect("Scopes", METRICS["scopes"], "pairs of agreed headings", _scope_pairs),
    Aspect("Blocks", METRICS["records"], "lines, as starts of blocks", _block_starts),
    Aspect("Segments", METRICS["segments"], "gaps between lines", _segment_gaps),
)
