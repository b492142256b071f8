"""What the search for repeats knows of each line."""

import numpy as np

from midashi.systems.learned.arrays import PageArrays
from midashi.systems.learned.ranges import RangeTable, groups, last_marked, next_marked


class Likeness:
    def __init__(self, arrays: PageArrays) -> None:
        lines = arrays.lines
        self.link = arrays.run_link[lines.first_run]
        """The link that it opens with, or -1."""
        self.kind = groups(
            arrays.box_path[lines.block], self.link >= 0, lines.image, lines.size * 4
        )
        """Equal for lines that could play one role in two blocks."""
        self.label = groups(self.kind, arrays.look, lines.classes, lines.number, lines.symbol)
        """The same, more strictly."""
        self.bit = 1 << self.kind % 63
        self.kinds = RangeTable(self.bit, np.bitwise_or)

        self.strongest = RangeTable(arrays.prominence, np.maximum)

        blank = lines.separator | ((lines.characters == 0) & (self.link < 0))
        self.last_filled, self.next_filled = last_marked(~blank), next_marked(~blank)
        """These pass over separators, and over images that may be spacers."""
        self.parted = arrays.breaks[1] > 0
        """Per gap: a rule stands there, or a margin of the page begins."""
        margins = arrays.has_tag("nav header footer aside")
        self.parted[arrays.box_first_line[margins]] = True
