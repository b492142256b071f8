"""Places that resemble one another, and so could each mark a block of one repeat."""

from typing import NamedTuple

import numpy as np

from midashi.systems.learned.arrays import PageArrays
from midashi.systems.learned.ranges import Array, changes, hashed
from midashi.systems.learned.repeats.likeness import Likeness

CUES = {
    "label": "share a tag path and a look",
    "element": "are like elements",
    "look": "share a look",
}
"""Each kind of resemblance, and what it says of the blocks. The most telling come first."""
LABEL, ELEMENT, LOOK = range(len(CUES))
_LINE_BITS = 24


class Cues(NamedTuple):
    """Sorted by key, then by line. Cues with one key are of one kind and resemble each other."""

    line: Array
    key: Array
    kind: Array


def find_cues(arrays: PageArrays, likeness: Likeness) -> Cues:
    found = {ELEMENT: _of_elements(arrays)} | _of_lines(arrays, likeness)
    # One number a cue: the upper bits of its hash, its kind and its line.
    packed = np.concatenate(
        [
            (key >> _LINE_BITS & ~3 | kind) << _LINE_BITS | line
            for kind, (line, key) in found.items()
        ]
    )
    packed.sort()
    packed = packed[changes(packed)]
    key = packed >> _LINE_BITS
    return Cues(packed - (key << _LINE_BITS), changes(key).cumsum() - 1, key & 3)


def _of_elements(arrays: PageArrays) -> tuple[Array, Array]:
    """The elements that open a line and share their parent with other lines."""
    first = arrays.box_first_line
    size = arrays.box_end_line - first
    opens_line = arrays.box_start <= arrays.lines.start.take(first, mode="clip")
    has_siblings = size < size[np.maximum(arrays.box_parent, 0)]
    elements = ((size > 0) & has_siblings & opens_line).nonzero()[0]
    return first[elements], arrays.box_path[elements]


def _of_lines(arrays: PageArrays, likeness: Likeness) -> dict[int, tuple[Array, Array]]:
    lines, linked, has_link = arrays.lines, likeness.link >= 0, arrays.link_share > 0
    marker = (lines.number * arrays.count + lines.symbol) * 2 + lines.image
    # Highlighted search terms differ from block to block, so a path stops at the link.
    lead = arrays.box_path[np.where(linked, likeness.link, lines.block)]

    every = ~lines.separator
    marked = every & (has_link | lines.emphasis | (marker > 0) | (lines.rank > 0))
    look = hashed(lines.size * 4, lines.color, linked, has_link, marker, lines.rank)
    keys = {LABEL: (every, hashed(lead, likeness.label)), LOOK: (marked, look)}
    return {kind: (chosen.nonzero()[0], key[chosen]) for kind, (chosen, key) in keys.items()}
