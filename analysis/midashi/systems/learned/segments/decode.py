"""From cuts to marks: the stretches between cuts are leaves, and elements group them."""

from collections.abc import Callable

import numpy as np

from midashi.structure import Segment, outer_first
from midashi.systems.learned.arrays import PageArrays
from midashi.systems.learned.headings.decode import Outline
from midashi.systems.learned.lines.parts import TRAITS, Parts
from midashi.systems.learned.ranges import Array, LineRange, group_mean, groups

THRESHOLD = 0.46
"""Under a half: a missed cut spoils two segments, and a false one only one."""
LEANING = 0.6
KINDS = {
    "a footer": ("footer tag", "named footer"),
    "a breadcrumb": ("named breadcrumb",),
    "a menu": ("nav tag", "named menu"),
    "a header": ("header tag", "named header"),
    "a side box": ("aside tag", "named sidebar"),
    "a form": ("form tag",),
    "a list": ("list tag",),
}
"""What to call a segment that is one element, by the first of these traits that it has."""
_REASONS = (*KINDS, "one element", "the lines between two cuts")
_KIND_BITS = np.array([sum(1 << TRAITS.index(t) for t in traits) for traits in KINDS.values()])


def levelled_cuts(probability: Array, titles: Outline, family: Array, content: Array) -> Array:
    """The cuts before like titles of one level lean towards their mean."""
    first, levelled = titles.first, probability.copy()
    means = group_mean(probability[first], groups(family[first], titles.levels, content[first]))
    levelled[first] += LEANING * (means - probability[first])
    return levelled


def cut_scores(probability: Array) -> Array:
    """For each gap from 0 to the number of lines: above 0 where the page should be cut."""
    odds = np.append(probability, 1).clip(0.002, 0.998)
    odds[0] = odds[-1]
    scores: Array = np.log(odds / (1 - odds) * (1 - THRESHOLD) / THRESHOLD)
    return scores


def segment_marks(
    arrays: PageArrays,
    parts: Parts,
    probability: Array,
    cuts: Array,
    divided: list[LineRange],
    crosses: Callable[[int, int], bool],
) -> tuple[Segment, ...]:
    """The tree of segments, parents first. `crosses` tells the ranges that may not be a parent."""
    edges, (starts, ends) = cuts.nonzero()[0], _text_edges(arrays, divided)
    first, end = edges[:-1], edges[1:]
    likely = np.concatenate([[1], probability[1:], [1]]).astype(float)
    uncut = 1 - np.maximum.reduceat((likely * ~cuts)[:-1], first)
    confidence = np.minimum(likely[first], likely[end]) * uncut
    number = np.where(cuts, cuts.cumsum() - 1, -1)
    low, high = number[parts.first], number[parts.end]
    is_leaf = (low >= 0) & (high == low + 1)
    reason = np.full(len(first), len(KINDS) + 1)
    has = parts.traits[is_leaf] & _KIND_BITS[:, None] > 0
    reason[low[is_leaf]] = np.where(has.any(axis=0), has.argmax(axis=0), len(KINDS))
    segments = [
        Segment(span, confidence=sure, reason=_REASONS[why])
        for span, sure, why in zip(
            zip(starts[first].tolist(), ends[end].tolist(), strict=True),
            confidence.round(2).tolist(),
            reason.tolist(),
            strict=True,
        )
    ]

    around: list[int] = []
    parents = ((low >= 0) & (high > low + 1))[1:].nonzero()[0] + 1
    for a, b in zip(parts.first[parents].tolist(), parts.end[parents].tolist(), strict=True):
        around = [stop for stop in around if stop > a]
        # Two inline elements can share a line, and then they overlap.
        if b <= min(around, default=b) and not crosses(a, b):
            around.append(b)
            sure, leaves = round(float(min(likely[a], likely[b])), 2), number[b] - number[a]
            span = int(starts[a]), int(ends[b])
            segments.append(
                Segment(span, confidence=sure, reason=f"an element with {leaves} segments")
            )
    return tuple(sorted(segments, key=lambda mark: outer_first(mark.span)))


def _text_edges(arrays: PageArrays, divided: list[LineRange]) -> tuple[Array, Array]:
    """For each gap, where a segment after it starts in the page text, and one before it ends.

    Hidden text goes with its element, unless it would stick out of a divided scope or block.
    """
    lines = arrays.lines
    opening = arrays.box_start[arrays.ancestor(arrays.first_box, arrays.gap_depth[:-1] + 1)]
    cut = np.where(opening[1:] >= lines.end[:-1], opening[1:], lines.start[1:])
    starts = np.concatenate([[0], np.minimum(cut, lines.start[1:]), [arrays.text_length]])
    ends = starts.copy()
    first, end = np.array(divided, int).reshape(-1, 2).T
    starts[first], ends[end] = lines.start[first], lines.end[end - 1]
    return starts, ends
