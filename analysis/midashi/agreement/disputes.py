"""Split several people's marks into what all agree on and disputes, each with its versions."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from hashlib import sha256
from typing import NamedTuple

from midashi.agreement.votes import LayerVotes, connected, joint
from midashi.scoring.spans import overlaps, size
from midashi.structure import AnyMark, Span, crosses, outer_first, spans_in


class Version(NamedTuple):
    key: str
    people: tuple[str, ...]
    marks: tuple[AnyMark, ...]


class Dispute(NamedTuple):
    key: str
    """Stays the same for as long as the disputed marks do."""
    span: Span
    versions: tuple[Version, ...]
    """The most popular first. One of them has no marks, even if nobody chose that."""


def find_disputes(ballot: LayerVotes) -> tuple[list[AnyMark], list[Dispute]]:
    """The marks that everyone made, and the disputes in page order."""
    agreed, disputed = [], {}
    for identity, marks in ballot.votes(ballot.identity).items():
        if ballot.is_everyone(len(marks)):
            agreed.append(joint(marks.values()))
        else:
            disputed[identity] = marks
    marks_of = {identity: joint(marks.values()) for identity, marks in disputed.items()}
    identities = sorted(disputed, key=lambda identity: outer_first(marks_of[identity].span))
    tight = [ballot.tight(marks_of[identity]) for identity in identities]
    rivals = _rivals(ballot, tight, [set(disputed[identity]) for identity in identities])
    groups = connected(identities, ((identities[i], identities[j]) for i, j in rivals))
    return agreed, [_dispute(ballot, {i: disputed[i] for i in group}) for group in groups]


def _dispute(ballot: LayerVotes, votes: Mapping[str, Mapping[str, AnyMark]]) -> Dispute:
    backers: dict[tuple[str, ...], list[str]] = defaultdict(list)
    for name in ballot.answers:
        backers[tuple(identity for identity, marks in votes.items() if name in marks)].append(name)
    backers.setdefault((), [])
    versions = [
        Version(_key(own), tuple(people), tuple(joint(votes[i].values()) for i in own))
        for own, people in sorted(backers.items(), key=lambda version: -len(version[1]))
    ]
    starts, ends = zip(*(mark.span for version in versions for mark in version.marks), strict=True)
    return Dispute(_key(list(votes)), (min(starts), max(ends)), tuple(versions))


def _rivals(
    ballot: LayerVotes, marks: Sequence[AnyMark], makers: Sequence[set[str]]
) -> Iterator[tuple[int, int]]:
    """Marks that are versions of one thing. A list inside a block is a dispute of its own."""
    places = [(span, index) for index, mark in enumerate(marks) for span in spans_in(mark)]
    spans = [span for span, _ in places]
    leaves = {
        ballot.trimmed(leaf.span)
        for answer in ballot.answers.values()
        for leaf in answer.leaf_segments
    }
    for i, j, _ in overlaps(spans, spans):
        one, other = spans[i], spans[j]
        are_leaves = ballot.layer == "segments" and one in leaves and other in leaves
        if ballot.layer == "headings" or are_leaves or one == other or crosses(one, other):
            yield places[i][1], places[j][1]
    wholes = [mark.span for mark in marks]
    for i, j, shared in overlaps(wholes, wholes):
        alike = 2 * shared > max(size(wholes[i]), size(wholes[j]))
        if alike and makers[i].isdisjoint(makers[j]):
            yield i, j


def _key(identities: Sequence[str]) -> str:
    return sha256("".join(sorted(identities)).encode()).hexdigest()[:12]
