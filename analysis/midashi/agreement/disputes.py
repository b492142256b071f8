"""Split several people's marks into what all agree on and disputes, each with its versions."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from midashi.agreement.votes import LayerVotes, combined, connected
from midashi.scoring.spans import overlaps, size
from midashi.structure import AnyMark, Span, crosses, outer_first, spans_in


class DisputeVersion(NamedTuple):
    people: tuple[str, ...]
    marks: tuple[AnyMark, ...]
    bare: frozenset[AnyMark]
    """What its marks say, which is how it is known again."""


class Dispute(NamedTuple):
    bare: frozenset[AnyMark]
    """What all its versions say. It is the same dispute for as long as this is."""
    span: Span
    versions: tuple[DisputeVersion, ...]
    """The most popular first. One of them has no marks, even if nobody chose that."""
    majority: DisputeVersion | None


def find_disputes(votes: LayerVotes) -> tuple[list[AnyMark], list[Dispute]]:
    """The marks that everyone made, and the disputes in page order."""
    agreed, disputed = [], {}
    for bare, marks in votes.grouped(votes.bare).items():
        if votes.is_everyone(len(marks)):
            agreed.append(combined(marks.values()))
        else:
            disputed[bare] = marks
    ordered = sorted(disputed, key=lambda bare: outer_first(combined(disputed[bare].values()).span))
    rivals = _rivals(votes, ordered, [set(disputed[bare]) for bare in ordered])
    groups = connected(ordered, ((ordered[i], ordered[j]) for i, j in rivals))
    return agreed, [_dispute(votes, {bare: disputed[bare] for bare in group}) for group in groups]


def _dispute(votes: LayerVotes, disputed: Mapping[AnyMark, Mapping[str, AnyMark]]) -> Dispute:
    backers: dict[tuple[AnyMark, ...], list[str]] = defaultdict(list)
    for name in votes.answers:
        backers[tuple(bare for bare, marks in disputed.items() if name in marks)].append(name)
    backers.setdefault((), [])
    versions = tuple(
        DisputeVersion(
            tuple(people), tuple(combined(disputed[m].values()) for m in own), frozenset(own)
        )
        for own, people in sorted(backers.items(), key=lambda version: -len(version[1]))
    )
    starts, ends = zip(*(mark.span for version in versions for mark in version.marks), strict=True)
    majority = versions[0] if votes.is_majority(len(versions[0].people)) else None
    return Dispute(frozenset(disputed), (min(starts), max(ends)), versions, majority)


def _rivals(
    votes: LayerVotes, marks: Sequence[AnyMark], makers: Sequence[set[str]]
) -> Iterator[tuple[int, int]]:
    """Marks that are versions of one thing. A list inside a block is a dispute of its own."""
    places = [(span, index) for index, mark in enumerate(marks) for span in spans_in(mark)]
    spans = [span for span, _ in places]
    leaves = {
        votes.trimmed(leaf.span)
        for answer in votes.answers.values()
        for leaf in answer.leaf_segments
    }
    for i, j, _ in overlaps(spans, spans):
        one, other = spans[i], spans[j]
        are_leaves = votes.layer == "segments" and one in leaves and other in leaves
        if votes.layer == "headings" or are_leaves or one == other or crosses(one, other):
            yield places[i][1], places[j][1]
    wholes = [mark.span for mark in marks]
    for i, j, shared in overlaps(wholes, wholes):
        alike = 2 * shared > max(size(wholes[i]), size(wholes[j]))
        if alike and makers[i].isdisjoint(makers[j]):
            yield i, j
