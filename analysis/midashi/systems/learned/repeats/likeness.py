"""What the search for repeats knows of each line."""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from midashi.structure import Span
from midashi.systems.learned.arrays import PageArrays, groups
from midashi.systems.learned.ranges import RangeTable, last_marked, next_marked
from midashi.systems.learned.trees import Array

_MARGINS = dict.fromkeys(("nav", "header", "footer", "aside"), True)


class Lines(NamedTuple):
    """What is kept of the lines once the candidates are found."""

    start: Array
    end: Array
    counted: Array
    """The characters that a comparison counts: none for a separator."""
    look: Array
    run_in: Array

    def numbered(self, spans: Sequence[Span]) -> list[Span]:
        """Spans of the page text as ranges of lines."""
        edges = np.fromiter(chain.from_iterable(spans), int)
        first = self.end.searchsorted(edges[::2], "right")
        end = self.start.searchsorted(edges[1::2])
        return list(zip(first.tolist(), end.tolist(), strict=True))


def prominence(arrays: PageArrays) -> Array:
    """Each line's type size, with a little more for emphasis and heading tags."""
    lines = arrays.lines
    size = lines.size + 0.5 * lines.emphasis + (arrays.rank > 0) * (4 - arrays.rank / 2)
    worded: Array = size * ~(lines.image | lines.separator)
    return worded


class Likeness:
    def __init__(self, arrays: PageArrays) -> None:
        lines = arrays.lines
        self.link = arrays.runs.link[lines.first_run]
        """The link that it opens with, or -1."""
        self.kind = groups(
            arrays.box_path[lines.block], self.link >= 0, lines.image, lines.size * 4
        )
        """Equal for lines that could play one role in two blocks."""
        self.label = groups(self.kind, arrays.look, lines.classes, lines.number, lines.symbol)
        """The same, more strictly."""
        # Kinds take bits in order of appearance, so that those near each other seldom share one.
        appearance = np.full(self.kind.max() + 1, arrays.count)
        np.minimum.at(appearance, self.kind, np.arange(arrays.count))
        self.bit = (1 << appearance.argsort().argsort() % 63)[self.kind]
        self.kinds = RangeTable(self.bit, np.bitwise_or)

        self.strength = prominence(arrays)
        self.strongest = RangeTable(self.strength, np.maximum)
        self.shallowest = RangeTable(arrays.gap_depth, np.minimum)

        wordless = np.array([not line.text for line in arrays.page.lines])
        self.blank = lines.separator | (wordless & (self.link < 0))
        """A separator, or an image that may be a spacer."""
        self.last_filled, self.next_filled = last_marked(~self.blank), next_marked(~self.blank)
        self.line_breaks, self.rules, _ = arrays.breaks
        self.margins = arrays.box_values(_MARGINS, False)
        """Per box."""
        self.parted = self.rules > 0
        """Per gap: a rule stands there, or a margin of the page begins."""
        self.parted[arrays.box_first_line[self.margins]] = True
