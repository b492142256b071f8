"""Choosing repeats that do not cross, the likeliest first."""

from collections.abc import Sequence
from itertools import chain, pairwise

from midashi.structure import Span


class Nesting:
    """The repeats accepted so far, as seen from each gap between lines.

    Two repeats agree if neither cuts inside the other, or one lies between two cuts of the other.
    """

    def __init__(self, lines: int) -> None:
        self._start = list(range(lines + 1))
        """The earliest start, and below the latest end, of the repeats that cut at a gap."""
        self._end = self._start.copy()
        self._parts_blocks = [False] * (lines + 1)

    def accept(self, blocks: Sequence[Span]) -> bool:
        """Add a repeat, given in lines, unless it crosses one that is there."""
        start, end, parts_blocks = self._start, self._end, self._parts_blocks
        cuts = sorted(set(chain.from_iterable(blocks)))
        first, last, inner = cuts[0], cuts[-1], cuts[1:-1]
        if any(map(parts_blocks.__getitem__, inner)):
            return False
        for left, right in pairwise(cuts):
            if (left > first and end[left] > right) or (right < last and start[right] < left):
                return False
            if right - left > 1 and (
                min(start[left + 1 : right]) < left or max(end[left + 1 : right]) > right
            ):
                return False
        for cut in cuts:
            if first < start[cut]:
                start[cut] = first
            if last > end[cut]:
                end[cut] = last
        for cut in inner:
            parts_blocks[cut] = True
        return True
