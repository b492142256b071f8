"""Make one layer of gold from several people's marks. No two marks of the result cross."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import compress, pairwise
from typing import Any

from msgspec.structs import replace

from midashi.agreement.votes import LayerVotes, commonest, connected, joint
from midashi.scoring.spans import overlaps
from midashi.structure import AnyMark, Heading, Repeat, Span, Structure, outer_first, spans_in


def by_unanimity(ballot: LayerVotes) -> Structure | None:
    """The paper's rule: only the marks that all made, and None unless all headings are such."""
    votes = list(ballot.votes(ballot.identity).values())
    agreed = [joint(marks.values()) for marks in votes if ballot.is_everyone(len(marks))]
    if ballot.layer == "headings" and len(agreed) < len(votes):
        return None
    return settled(ballot, agreed)


def by_majority(ballot: LayerVotes) -> Structure:
    """Each heading, block or segment that more than half of the people marked."""
    if ballot.layer == "repeats":
        return settled(ballot, list(_majority_repeats(ballot)))
    merge: Any = _majority_heading if ballot.layer == "headings" else joint
    votes = ballot.votes(lambda mark: ballot.trimmed(mark.span)).values()
    kept = [merge(list(marks.values())) for marks in votes if ballot.is_majority(len(marks))]
    return settled(ballot, kept)


def settled(ballot: LayerVotes, marks: Sequence[AnyMark]) -> Structure:
    """The marks as a valid layer: of two that cross, the later one is cut short or left out."""
    nested: Any = _nested_headings if ballot.layer == "headings" else _uncrossed
    ordered = sorted(marks, key=lambda mark: outer_first(mark.span))
    kept: list[AnyMark] = nested(ordered)
    if kept != ordered:  # They may cross only in hidden text.
        kept = nested(sorted(map(ballot.tight, marks), key=lambda mark: outer_first(mark.span)))
    if ballot.layer == "repeats":
        kept = _main_list_first(ballot, kept)
    numbered = (replace(mark, id=f"{ballot.layer[0]}{n}") for n, mark in enumerate(kept, 1))
    return replace(_limits(ballot.answers.values()), **{ballot.layer: tuple(numbered)})


def _majority_heading(headings: Sequence[Heading]) -> Heading:
    """Its scope is the text that more than half of those who marked it put under it."""
    heading = replace(joint(headings), kind=commonest(heading.kind for heading in headings))
    ends = sorted((heading.scope[1] for heading in headings if heading.scope), reverse=True)
    if not ends:
        return heading
    return replace(heading, scope=(heading.span[0], max(heading.span[1], ends[len(ends) // 2])))


def _majority_repeats(ballot: LayerVotes) -> Iterator[Repeat]:
    """Blocks are voted on one by one, and joined where most people have them in one repeat."""
    holders: dict[Span, dict[str, tuple[Repeat, int]]] = defaultdict(dict)
    for name, answer in ballot.answers.items():
        for repeat in answer.repeats or ():
            for index, block in enumerate(repeat.blocks):
                holders[ballot.trimmed(block)][name] = repeat, index
    kept = {block: held for block, held in holders.items() if ballot.is_majority(len(held))}

    def together(one: Span, other: Span) -> int:
        both = kept[one].keys() & kept[other].keys()
        return sum(kept[one][name][0] is kept[other][name][0] for name in both)

    links = [
        neighbours
        for answer in ballot.answers.values()
        for repeat in answer.repeats or ()
        for neighbours in pairwise(b for b in map(ballot.trimmed, repeat.blocks) if b in kept)
        if ballot.is_majority(together(*neighbours))
    ]
    for blocks in connected(sorted(kept), links):
        if len(blocks) > 1:
            firsts = [next(iter(kept[block].values())) for block in blocks]
            yield replace(
                joint(repeat for block in blocks for repeat, _ in kept[block].values()),
                blocks=tuple(repeat.blocks[index] for repeat, index in firsts),
                texts=tuple("".join(repeat.texts[index : index + 1]) for repeat, index in firsts),
            )


def _nested_headings(headings: Sequence[Heading]) -> list[Heading]:
    apart: list[Heading] = []
    for heading in headings:
        if not apart or apart[-1].span[1] <= heading.span[0]:
            apart.append(heading)
    starts = [heading.span[0] for heading in apart]
    open_ends: list[int] = []
    for index, heading in enumerate(apart):
        while open_ends and open_ends[-1] <= heading.span[0]:
            open_ends.pop()
        if heading.scope:
            end = min([heading.scope[1], *open_ends[-1:]])
            last_start, last_end = apart[bisect_left(starts, end) - 1].span
            open_ends.append(last_start if end < last_end else end)  # Never inside a heading.
            apart[index] = replace(heading, scope=(heading.span[0], open_ends[-1]))
    return apart


def _uncrossed(marks: Sequence[AnyMark]) -> list[AnyMark]:
    """Segments, or repeats without the blocks that are in the way."""
    places = sorted(
        ((span, index) for index, mark in enumerate(marks) for span in spans_in(mark)),
        key=lambda place: outer_first(place[0]),
    )
    fitting: set[tuple[Span, int]] = set()
    reached = [0] * len(marks)
    around: list[Span] = []
    for span, index in places:
        while around and around[-1][1] <= span[0]:
            around.pop()
        nests = not around or (span[1] <= around[-1][1] and span != around[-1])
        if nests and reached[index] <= span[0]:
            around.append(span)
            reached[index] = span[1]
            fitting.add((span, index))
    kept: list[AnyMark] = []
    for index, mark in enumerate(marks):
        fits = [(span, index) in fitting for span in spans_in(mark)]
        if all(fits):
            kept.append(mark)
        elif isinstance(mark, Repeat) and sum(fits) > 1:
            blocks, texts = compress(mark.blocks, fits), compress(mark.texts, fits)
            kept.append(replace(mark, blocks=tuple(blocks), texts=tuple(texts)))
    return kept


def _limits(answers: Collection[Structure]) -> Structure:
    """What any of them left unlabelled is unlabelled in their merge."""
    scored = None
    for own in (answer.scored for answer in answers if answer.scored is not None):
        scored = own if scored is None else _in_both(scored, own)
    return Structure(
        scored=scored,
        titles_only=any(answer.titles_only for answer in answers),
        main_repeat_only=any(answer.main_repeat_only for answer in answers),
    )


def _in_both(ours: Sequence[Span], theirs: Sequence[Span]) -> tuple[Span, ...]:
    shared = ((max(ours[i][0], theirs[j][0]), size) for i, j, size in overlaps(ours, theirs))
    return tuple((start, start + size) for start, size in shared)


def _main_list_first(ballot: LayerVotes, repeats: list[AnyMark]) -> list[AnyMark]:
    """The one that shares blocks with most people's main list."""
    mains = [
        set(map(ballot.trimmed, answer.repeats[0].blocks))
        for answer in ballot.answers.values()
        if answer.repeats
    ]

    def support(repeat: AnyMark) -> int:
        return sum(not main.isdisjoint(map(ballot.trimmed, spans_in(repeat))) for main in mains)

    main = max(repeats, key=support, default=None)
    return sorted(repeats, key=lambda repeat: repeat is not main)
