"""Places that resemble one another, and so could each mark a block of one repeat."""

from typing import NamedTuple

import numpy as np

from midashi.systems.learned.arrays import PageArrays
from midashi.systems.learned.ranges import Array, changes, groups
from midashi.systems.learned.repeats.likeness import Likeness

CUES = {
    "class": "are elements of one class",
    "label": "share a tag path and a look",
    "element": "are like elements",
    "path": "share a tag path",
    "look": "share a look",
}
"""Each kind of resemblance, and what it says of the blocks. The most telling come first."""
CLASS, LABEL, ELEMENT, PATH, LOOK = range(len(CUES))


class Cues(NamedTuple):
    """Sorted by key, then by line. Cues with one key are of one kind and resemble each other."""

    line: Array
    key: Array
    kind: Array


def find_cues(arrays: PageArrays, likeness: Likeness) -> Cues:
    found = _of_elements(arrays) | _of_lines(arrays, likeness)
    packed = np.concatenate(
        [(key * len(CUES) + kind) * arrays.count + line for kind, (line, key) in found.items()]
    )
    packed.sort()
    key, line = np.divmod(packed[changes(packed)], arrays.count)
    return Cues(line, changes(key).cumsum() - 1, key % len(CUES))


def _of_elements(arrays: PageArrays) -> dict[int, tuple[Array, Array]]:
    """The elements that open a line and share their parent with other lines."""
    first, path = arrays.box_first_line, arrays.box_path
    size = arrays.box_end_line - first
    opens_line = arrays.box_start <= arrays.lines.start.take(first, mode="clip")
    has_siblings = size < size[np.maximum(arrays.box_parent, 0)]
    elements = ((size > 0) & has_siblings & opens_line).nonzero()[0]
    classed = elements[arrays.box_classes[elements] > 0]
    return {
        ELEMENT: (first[elements], path[elements]),
        CLASS: (first[classed], path[classed] * len(path) + arrays.box_classes[classed]),
    }


def _of_lines(arrays: PageArrays, likeness: Likeness) -> dict[int, tuple[Array, Array]]:
    lines, path = arrays.lines, arrays.box_path
    linked, has_link = likeness.link >= 0, arrays.link_share > 0
    marker = (lines.number * arrays.count + lines.symbol) * 2 + lines.image
    # Highlighted search terms differ from block to block, so a path stops at the link.
    lead = path[np.where(linked, likeness.link, lines.block)]

    every = ~lines.separator
    marked = every & (has_link | lines.emphasis | (marker > 0) | (arrays.lines.rank > 0))
    look = groups(lines.size * 4, lines.color, linked, has_link, marker, lines.rank)
    keys = {
        PATH: (every, groups(lead, marker, has_link)),
        LABEL: (every, groups(lead, likeness.label)),
        LOOK: (marked, look),
    }
    return {kind: (chosen.nonzero()[0], key[chosen]) for kind, (chosen, key) in keys.items()}
