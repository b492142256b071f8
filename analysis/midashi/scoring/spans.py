"""Span arithmetic that stays fast on pages with tens of thousands of marks."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, chain
from sys import maxsize
from typing import Literal

from midashi.page import Page
from midashi.structure import Span

Matching = Literal["exact", "lenient"]
MATCHINGS: tuple[Matching, ...] = ("exact", "lenient")
DEFAULT_MATCHING: Matching = "exact"


def size(span: Span) -> int:
    return span[1] - span[0]


class Coverage:
    """Counts positions in some ranges of the page text, as if the rest were not there."""

    def __init__(self, ranges: Iterable[Span]) -> None:
        spans = [(0, 0), *union(ranges)]
        self._starts, self._ends = [start for start, _ in spans], [end for _, end in spans]
        *self._before, self.length = accumulate(map(size, spans), initial=0)

    def at(self, offset: int) -> int:
        index = bisect_right(self._starts, offset) - 1
        return self._before[index] + min(offset, self._ends[index]) - self._starts[index]

    def measure(self, span: Span) -> Span:
        return self.at(span[0]), self.at(span[1])

    def holds_half_of(self, span: Span) -> bool:
        return 2 * size(self.measure(span)) >= size(span)


def compared_text(page: Page, matching: Matching) -> Coverage:
    """Exact matching compares the visible lines, less separators; lenient, all the page text."""
    if matching == "lenient":
        return Coverage([(0, len(page.text))])
    return Coverage((line.start, line.end) for line in page.lines if not line.separator)


def overlaps(ours: Sequence[Span], theirs: Sequence[Span]) -> Iterator[tuple[int, int, int]]:
    """The indexes of each two spans, one of either side, that share text, and how much."""
    starts = sorted(
        (start, end, side, index)
        for side, spans in enumerate((ours, theirs))
        for index, (start, end) in enumerate(spans)
        if start < end
    )
    running: list[list[tuple[int, int]]] = [[], []]
    for start, end, side, index in starts:
        running[1 - side] = others = [other for other in running[1 - side] if other[0] > start]
        for other_end, other in others:
            shared = min(end, other_end) - start
            yield (other, index, shared) if side else (index, other, shared)
        running[side].append((end, index))


def union(spans: Iterable[Span]) -> list[Span]:
    """The same text as spans in page order that neither overlap nor touch."""
    joined: list[Span] = []
    for start, end in sorted(spans):
        if joined and start <= joined[-1][1]:
            joined[-1] = joined[-1][0], max(end, joined[-1][1])
        elif start < end:
            joined.append((start, end))
    return joined


def common(ours: Sequence[Span], theirs: Sequence[Span]) -> list[Span]:
    """The text that two unions share."""
    return union(
        (max(ours[i][0], theirs[j][0]), min(ours[i][1], theirs[j][1]))
        for i, j, _ in overlaps(ours, theirs)
    )


def without(ours: Sequence[Span], theirs: Sequence[Span]) -> list[Span]:
    """The text of one union that another lacks."""
    edges = [0, *chain.from_iterable(theirs), maxsize]
    return common(ours, list(zip(edges[::2], edges[1::2], strict=True)))


def one_to_one(candidates: Iterable[tuple[float, int, int]]) -> dict[int, int]:
    """Partners by index, from (merit, ours, theirs), taking the best first."""
    partners: dict[int, int] = {}
    taken = set()
    for _, ours, theirs in sorted(candidates, reverse=True):
        if ours not in partners and theirs not in taken:
            partners[ours] = theirs
            taken.add(theirs)
    return partners
