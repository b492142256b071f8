"""From cuts to marks: the stretches between cuts are leaves, and elements group them."""

from collections.abc import Sequence

import numpy as np

from midashi.structure import Segment, outer_first
from midashi.systems.learned.segments.features import Gaps
from midashi.systems.learned.trees import Array, sigmoid

NAMES = {
    "footer": "a footer",
    "menu": "a menu",
    "tool": "a search box or other tool",
    "brand": "a logo or banner",
    "form": "a form",
    "list": "a list",
    "heading": "a heading",
    "paragraph": "a paragraph",
    "lead rank": "an element under its heading",
    "wrappers": "one element",
}
"""What to call a segment that is a part of the page, by the first of these features it has."""
_REASONS = (*NAMES.values(), "the lines between two cuts")


def as_segments(gaps: Gaps, cuts: Sequence[int] | Array, scores: Array) -> tuple[Segment, ...]:
    """The tree of segments, parents first. Cuts ascend from gap 0 to the one after the lines."""
    parts, edges = gaps.parts, np.asarray(cuts)
    count = len(gaps.middles)
    number = np.full(count + 1, -1)
    number[edges] = np.arange(len(edges))
    low, high = number[parts.first], number[parts.end]
    reason = np.full(len(edges) - 1, len(NAMES))
    is_leaf = (low >= 0) & (high == low + 1)
    has = np.vstack([parts.table.select(tuple(NAMES)) > 0, np.ones(len(low), bool)])
    reason[low[is_leaf]] = has.argmax(axis=0)[is_leaf]

    chance = sigmoid(scores)
    uncut = np.where(number < 0, chance, 0)[:-1]
    whole = 1 - np.maximum.reduceat(uncut, edges[:-1])
    confidence = np.minimum(chance[edges[:-1]], chance[edges[1:]]) * whole
    offsets = gaps.offsets[edges].tolist()
    segments = [
        Segment((offsets[n], offsets[n + 1]), confidence=sure, reason=_REASONS[why])
        for n, (sure, why) in enumerate(
            zip(confidence.astype(float).round(3).tolist(), reason.tolist(), strict=True)
        )
    ]

    groups = (low >= 0) & (high > low + 1) & (parts.end - parts.first < count)
    sure = np.minimum(chance[parts.first], chance[parts.end])[groups].astype(float).round(3)
    segments += [
        Segment((offsets[a], offsets[b]), confidence=c, reason=f"an element with {b - a} segments")
        for a, b, c in zip(low[groups].tolist(), high[groups].tolist(), sure.tolist(), strict=True)
    ]
    return _without_crossing(sorted(segments, key=lambda mark: outer_first(mark.span)))


def _without_crossing(segments: list[Segment]) -> tuple[Segment, ...]:
    """Two inline elements can share a line, and then their groups overlap."""
    kept: list[Segment] = []
    ends: list[int] = []
    for segment in segments:
        start, end = segment.span
        while ends and ends[-1] <= start:
            ends.pop()
        if not ends or end <= ends[-1]:
            kept.append(segment)
            ends.append(end)
    return tuple(kept)
