"""Articles are cut between their sections, and not between a title and its paragraphs.

The labelled pages are mostly home pages, from which the model learns little about prose.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from midashi.systems.learned.arrays import PageArrays, running
from midashi.systems.learned.repeats.likeness import prominence
from midashi.systems.learned.trees import Array

PROSE_LINE = 60
MOST_PROSE = 1500
"""Characters of prose that a segment may hold if it has titles at which to cut."""
SECTION_SCORE = 0.8
FLOW_SCORE = -1.0


class Prose(NamedTuple):
    before: Array
    """For each gap, the characters of prose before it."""
    standing: Array
    """For each line, its prominence, or 0 if it could not open a section."""
    after_line: Array
    """For each line but the first: it is prose, beside the line before in one element."""
    after_prose: Array
    """The same, and that line is prose of the same look."""


def find_prose(arrays: PageArrays) -> Prose:
    is_prose = (arrays.length > PROSE_LINE) & (arrays.link_share < 0.3)
    could_open = (arrays.link_share < 0.5) & ~arrays.lines.run_in
    depth = arrays.gap_depth
    after_line = is_prose[1:] & (depth[:-2] <= depth[1:-1])
    after_prose = after_line & is_prose[:-1] & (depth[2:] <= depth[1:-1])
    after_prose &= arrays.look[1:] == arrays.look[:-1]
    standing = prominence(arrays) * could_open
    return Prose(running(arrays.length * is_prose), standing, after_line, after_prose)


def with_section_cuts(scores: Array, prose: Prose, titles: Array) -> Array:
    """Lowers the scores where text flows on, and raises them at the titles of long segments."""
    scores, is_title = scores.copy(), titles > 0.5
    flows = (prose.after_prose | (prose.after_line & is_title[:-1])) & ~is_title[1:]
    scores[1:-1][flows] = np.minimum(scores[1:-1][flows], FLOW_SCORE)
    rank = prose.standing * is_title
    pending = list(pairwise((scores > 0).nonzero()[0].tolist()))
    while pending:
        first, end = pending.pop()
        if end - first < 4 or prose.before[end] - prose.before[first] < MOST_PROSE:
            continue
        inner = rank[first + 2 : end - 1]
        cuts = ((inner > 0) & (inner == inner.max())).nonzero()[0] + first + 2
        cuts = cuts[rank[cuts - 1] == 0]
        if len(cuts):
            scores[cuts] = SECTION_SCORE
            pending += pairwise([first, *cuts.tolist(), end])
    return scores
