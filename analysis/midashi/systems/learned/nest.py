"""Ranges of lines that nest and never cross, such as blocks and scopes."""

from collections.abc import Sequence

from midashi.structure import Span

NONE = -1


class Nest:
    def __init__(self, spans: Sequence[Span], lines: int) -> None:
        self.spans = spans
        wide = [(first, -end, index) for index, (first, end) in enumerate(spans) if end - first > 1]
        self.outer_first = [index for _, _, index in sorted(wide)]
        """The ranges of several lines."""
        self.outer = [NONE] * len(spans)
        self._innermost = [NONE] * (lines + 1)
        for index in self.outer_first:
            first, end = spans[index]
            self.outer[index] = self._innermost[first + 1]
            self._innermost[first + 1 : end] = [index] * (end - first - 1)

    def around(self, gap: int) -> list[int]:
        """The ranges with lines on both sides of a gap, from the inside out."""
        found, index = [], self._innermost[gap]
        while index != NONE:
            found.append(index)
            index = self.outer[index]
        return found

    def is_crossed_by(self, first: int, end: int) -> bool:
        left, right = self._innermost[first], self._innermost[end]
        return (left != NONE and self.spans[left][1] < end) or (
            right != NONE and self.spans[right][0] > first
        )
