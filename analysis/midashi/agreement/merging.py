"""Make one layer of gold from several people's marks. No two marks of the result cross."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import reduce
from itertools import compress, pairwise
from typing import Any

from msgspec.structs import replace

from midashi.agreement.votes import LayerVotes, combined, commonest, connected
from midashi.page.marks import completed
from midashi.scoring.spans import common, union
from midashi.structure import (
    AnyMark,
    Content,
    Heading,
    Repeat,
    Span,
    Structure,
    outer_first,
    spans_in,
)


def by_unanimity(votes: LayerVotes) -> Structure | None:
    """The paper's rule: only the marks that all made, and None unless all headings are such."""
    groups = list(votes.grouped(votes.bare).values())
    agreed = [combined(marks.values()) for marks in groups if votes.is_everyone(len(marks))]
    if votes.layer == "headings" and len(agreed) < len(groups):
        return None
    return as_layer(votes, agreed)


def by_majority(votes: LayerVotes) -> Structure:
    """Each heading, block, segment or stretch of content that more than half marked."""
    if votes.layer == "repeats":
        return as_layer(votes, list(_majority_repeats(votes)))
    merge: Any = _majority_heading if votes.layer == "headings" else combined
    groups = votes.grouped(lambda mark: votes.trimmed(mark.span)).values()
    kept = [merge(list(marks.values())) for marks in groups if votes.is_majority(len(marks))]
    return as_layer(votes, kept)


def as_layer(votes: LayerVotes, marks: Sequence[AnyMark]) -> Structure:
    """The marks as a valid layer: of two that cross, the later one is cut short or left out."""
    limits = _limits(votes.answers.values())
    if votes.layer == "content":
        return completed(replace(limits, content=_joined(votes, marks)), votes.page)
    nested: Any = _nested_headings if votes.layer == "headings" else _uncrossed
    ordered = sorted(marks, key=lambda mark: outer_first(mark.span))
    kept: list[AnyMark] = nested(ordered)
    if kept != ordered:  # They may cross only in hidden text.
        kept = nested(
            sorted(map(votes.trimmed_mark, marks), key=lambda mark: outer_first(mark.span))
        )
    if votes.layer == "repeats":
        kept = _main_list_first(votes, kept)
    numbered = (replace(mark, id=f"{votes.layer[0]}{n}") for n, mark in enumerate(kept, 1))
    return replace(limits, **{votes.layer: tuple(numbered)})


def _majority_heading(headings: Sequence[Heading]) -> Heading:
    """Its scope is the text that more than half of those who marked it put under it."""
    heading = replace(combined(headings), kind=commonest(heading.kind for heading in headings))
    ends = sorted((heading.scope[1] for heading in headings if heading.scope), reverse=True)
    if not ends:
        return heading
    return replace(heading, scope=(heading.span[0], max(heading.span[1], ends[len(ends) // 2])))


def _majority_repeats(votes: LayerVotes) -> Iterator[Repeat]:
    """Blocks are voted on one by one, and joined where most people have them in one repeat."""
    holders: dict[Span, dict[str, tuple[Repeat, int]]] = defaultdict(dict)
    for name, answer in votes.answers.items():
        for repeat in answer.repeats or ():
            for index, block in enumerate(repeat.blocks):
                holders[votes.trimmed(block)][name] = repeat, index
    kept = {block: held for block, held in holders.items() if votes.is_majority(len(held))}

    def together(one: Span, other: Span) -> int:
        both = kept[one].keys() & kept[other].keys()
        return sum(kept[one][name][0] is kept[other][name][0] for name in both)

    links = [
        neighbours
        for answer in votes.answers.values()
        for repeat in answer.repeats or ()
        for neighbours in pairwise(b for b in map(votes.trimmed, repeat.blocks) if b in kept)
        if votes.is_majority(together(*neighbours))
    ]
    for blocks in connected(sorted(kept), links):
        if len(blocks) > 1:
            firsts = [next(iter(kept[block].values())) for block in blocks]
            yield replace(
                combined(repeat for block in blocks for repeat, _ in kept[block].values()),
                blocks=tuple(repeat.blocks[index] for repeat, index in firsts),
                texts=tuple("".join(repeat.texts[index : index + 1]) for repeat, index in firsts),
            )


def _joined(votes: LayerVotes, stretches: Sequence[Any]) -> tuple[Content, ...]:
    """Stretches with no text between them are one mark."""
    marks: list[Content] = []
    for mark in sorted(stretches, key=lambda mark: mark.span):
        start, end = mark.span
        if marks and not votes.has_text((marks[-1].span[1], start)):
            before = marks.pop()
            start, end, mark = before.span[0], max(end, before.span[1]), combined([before, mark])
        marks.append(replace(mark, id="", span=(start, end)))
    return tuple(marks)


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
    return Structure(
        scored=_in_all(answer.scored for answer in answers),
        visible=_in_all(answer.visible for answer in answers),
        titles_only=any(answer.titles_only for answer in answers),
        main_repeat_only=any(answer.main_repeat_only for answer in answers),
    )


def _in_all(limits: Iterable[Sequence[Span] | None]) -> tuple[Span, ...] | None:
    given = [union(spans) for spans in limits if spans is not None]
    return tuple(reduce(common, given)) if given else None


def _main_list_first(votes: LayerVotes, repeats: list[AnyMark]) -> list[AnyMark]:
    """The one that shares blocks with most people's main list."""
    mains = [
        set(map(votes.trimmed, answer.repeats[0].blocks))
        for answer in votes.answers.values()
        if answer.repeats
    ]

    def support(repeat: AnyMark) -> int:
        return sum(not main.isdisjoint(map(votes.trimmed, spans_in(repeat))) for main in mains)

    main = max(repeats, key=support, default=None)
    return sorted(repeats, key=lambda repeat: repeat is not main)
