"""The layers are found one by one. These steps keep their marks from crossing one another."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from midashi.systems.learned.headings.decode import Outline
from midashi.systems.learned.ranges import Array, LineRange, next_marked, running
from midashi.systems.learned.repeats.decode import LineRepeat, Nesting

NONE = -1
SURE_TITLE = 0.8
ADDED_CUT = 0.3
"""The edge of a scope or block is itself a reason to cut, so a cut added there costs less."""


class NestedRanges:
    """Ranges of lines that never cross. Those of one line are left out: they can cross nothing."""

    def __init__(self, ranges: Iterable[LineRange], lines: int) -> None:
        wide = sorted({(first, -end) for first, end in ranges if end - first > 1})
        self.ranges = [(first, -end) for first, end in wide]
        """Outer ones first."""
        self.outer: list[int] = []
        self._innermost = [NONE] * (lines + 1)
        for index, (first, end) in enumerate(self.ranges):
            self.outer.append(self._innermost[first + 1])
            self._innermost[first + 1 : end] = [index] * (end - first - 1)

    def around(self, gap: int) -> list[LineRange]:
        """The ranges with lines on both sides of a gap, from the inside out."""
        found, index = [], self._innermost[gap]
        while index != NONE:
            found.append(self.ranges[index])
            index = self.outer[index]
        return found

    def is_crossed_by(self, first: int, end: int) -> bool:
        left, right = self._innermost[first], self._innermost[end]
        return (left != NONE and self.ranges[left][1] < end) or (
            right != NONE and self.ranges[right][0] > first
        )


def blocks_of(repeats: Sequence[LineRepeat]) -> list[LineRange]:
    return [block for repeat in repeats for block in repeat.blocks]


def respecting_titles(
    repeats: list[LineRepeat], titles: Outline, confidence: Array, lines: int
) -> list[LineRepeat]:
    """The repeats, after giving way where a block would part a title from those it governs.

    A block that has swallowed the title of the blocks after it ends before that title. A repeat
    that still parts titles is dropped. The main list gives way only to titles surer than itself.
    """
    if not repeats:
        return []
    sure = np.minimum(confidence, confidence[titles.last]) > max(repeats[0].confidence, SURE_TITLE)
    kept = [
        *_giving_way(repeats[:1], titles, sure, lines),
        *_giving_way(repeats[1:], titles, confidence > 0, lines),
    ]
    if set(blocks_of(kept)) <= set(blocks_of(repeats)):
        return kept
    nesting = Nesting(lines)  # A shortened block may now end inside another.
    return [repeat for repeat in kept if nesting.accept(repeat.blocks)]


def _giving_way(
    repeats: list[LineRepeat], titles: Outline, chosen: Array, lines: int
) -> Iterator[LineRepeat]:
    firsts, last = titles.first[chosen].tolist(), titles.last[chosen]
    families = NestedRanges(zip(firsts, titles.end[last].tolist(), strict=True), lines)
    free_until = dict(zip(firsts, np.append(titles.first, lines)[last + 1].tolist(), strict=True))
    for repeat in repeats:
        blocks, parts_titles = [], False
        for first, end in repeat.blocks:
            if end - first > 1:
                for start, _ in families.around(end):
                    end = start if start > first else end
                for start, _ in families.around(end):
                    parts_titles |= start == first
                for start, _ in families.around(first):
                    parts_titles |= end > free_until[start]
            blocks.append((first, end))
        if not parts_titles:
            yield repeat._replace(blocks=blocks)


def within_blocks(headings: Outline, blocks: list[LineRange], lines: int) -> Outline:
    """The paper's corrections 2 and 3 (§3.2.3): a scope stays in its block, ending in no other."""
    nest, edges = NestedRanges(blocks, lines), np.zeros(lines + 1, bool)
    edges[np.array(blocks, int).ravel()] = True
    own_end = np.minimum(headings.end, next_marked(np.append(edges, True))[headings.first + 1])
    following = np.append(headings.first, lines)[headings.last + 1]
    ends: list[int] = []
    governing: list[int] = []
    columns = headings.first, headings.scope_end, own_end[headings.last], following
    for first, end, least, most in zip(*(column.tolist() for column in columns), strict=True):
        if end == first + 1:  # Most are items of one line.
            ends.append(end)
            continue
        for _, stop in nest.around(first)[:1]:
            end = min(end, stop)
        if entered := [block for block in nest.around(end) if block[0] > first]:
            start, stop = entered[-1]
            # Stop before the block if that loses no title and the block is not the scope's own.
            end = start if least <= start and stop > most else stop
        while governing and governing[-1] <= first:
            governing.pop()
        ends.append(min(end, governing[-1]) if governing else end)
        governing.append(ends[-1])
    scope_end = np.array(ends, int)
    return Outline(headings.first, own_end, scope_end, headings.first.searchsorted(scope_end) - 1)


def consistent_cuts(nest: NestedRanges, scores: Array) -> tuple[Array, list[LineRange]]:
    """A range with a cut inside needs cuts at both its ends: add those, or give up the inner ones.

    A gap is worth cutting if its score is above 0. Also gives the ranges that are cut inside.
    """
    gains = running(np.maximum(scores, 0)).tolist()
    costs = (ADDED_CUT * np.maximum(-scores, 0)).tolist()
    loss, divide = [0.0] * len(nest.ranges), {}
    for index in reversed(range(len(nest.ranges))):
        first, end = nest.ranges[index]
        if at_stake := gains[end] - gains[first + 1]:
            outer = nest.outer[index]
            given = () if outer == NONE else nest.ranges[outer]
            price = loss[index] + sum(costs[gap] for gap in (first, end) if gap not in given)
            divide[index] = price < at_stake
            if outer != NONE:
                loss[outer] += min(price, at_stake)
    cuts: Array = scores > 0
    divided, whole_until = [], 0
    for index in reversed(divide):
        first, end = nest.ranges[index]
        if first < whole_until:
            continue
        if divide[index]:
            cuts[first] = cuts[end] = True
            divided.append((first, end))
        else:
            cuts[first + 1 : end] = False
            whole_until = end
    return cuts, divided
