"""The blocks of a page's repeats, counted in lines, and how they bound headings."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from midashi.structure import Repeat
from midashi.systems.learned.line_features import LineFeatures
from midashi.systems.learned.nest import NONE, Nest
from midashi.systems.learned.trees import Array

SURE_REPEAT = 0.5


class Blocks(Nest):
    """Arrays are per block, repeat after repeat. Blocks nest and never cross."""

    def __init__(self, features: LineFeatures, repeats: Sequence[Repeat]) -> None:
        self.repeats = repeats
        sizes = [len(repeat.blocks) for repeat in repeats]
        self.first, self.end = features.lines_of([b for repeat in repeats for b in repeat.blocks])
        self.repeat = np.arange(len(repeats)).repeat(sizes)
        self.size = np.array(sizes, int)[self.repeat]
        self.confidence = np.array([repeat.confidence or 0 for repeat in repeats])[self.repeat]
        self.head = features.heads(self.first, self.end)

        spans = list(zip(self.first.tolist(), self.end.tolist(), strict=True))
        super().__init__(spans, len(features.starts))
        self.edges = np.zeros(len(features.starts) + 1, bool)
        """Whether a block starts or ends at each gap."""
        self.edges[self.first] = self.edges[self.end] = True

    @cached_property
    def headed(self) -> Array:
        """For each line, the largest block that it heads, or `NONE`."""
        blocks = np.full(len(self.edges) - 1, NONE)
        order = (self.end - self.first).argsort()
        blocks[self.head[order]] = order
        return blocks
