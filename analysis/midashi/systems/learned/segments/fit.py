"""What gold says of each gap."""

import numpy as np

from midashi.structure import Structure
from midashi.systems.learned.arrays import PageArrays
from midashi.systems.learned.ranges import before
from midashi.systems.learned.table import Targets


def cut_targets(arrays: PageArrays, gold: Structure) -> Targets:
    """For each line: a segment starts or ends just before it."""
    edges = np.sort(np.array([leaf.span for leaf in gold.leaf_segments]).ravel())
    # Odd for a line in a segment, and even for one that nobody labelled.
    stretch = edges.searchsorted((arrays.lines.start + arrays.lines.end - 1) // 2, "right")
    above, seen = before(stretch, 0), arrays.covered(gold.visible)
    known = ((stretch | above) % 2 == 1) & seen & before(seen, False)
    labels = stretch != above
    return Targets(labels, known * min(1, (15 / (labels.sum() + 1)) ** 0.5))
