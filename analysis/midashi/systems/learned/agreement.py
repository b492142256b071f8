"""The likeliest segments that cross no heading, scope or block."""

import numpy as np
from msgspec.structs import replace

from midashi.structure import Segment, Span, Structure
from midashi.systems.learned.arrays import running
from midashi.systems.learned.line_features import LineFeatures
from midashi.systems.learned.nest import NONE, Nest
from midashi.systems.learned.segments.features import Gaps
from midashi.systems.learned.segments.tree import as_segments
from midashi.systems.learned.trees import Array

ADDED_CUT = 0.5
"""The edge of a scope or block is itself a reason to cut, so a cut added there costs less."""


def agreeing_segments(
    features: LineFeatures, gaps: Gaps, scores: Array, found: Structure
) -> tuple[Segment, ...]:
    spans = [span for heading in found.headings or () for span in (heading.span, heading.scope)]
    spans += [block for repeat in found.repeats or () for block in repeat.blocks]
    firsts, ends = features.lines_of([span for span in spans if span])
    nest = Nest(list(set(zip(firsts.tolist(), ends.tolist(), strict=True))), len(features.starts))
    cuts, divided = _best_cuts(nest, scores)
    segments = as_segments(gaps, cuts.nonzero()[0], scores)

    # Hidden text at a segment's edge would stick out of the scope or block that holds the segment.
    opening, closing = {first for first, _ in divided}, {end for _, end in divided}
    firsts, ends = features.lines_of([segment.span for segment in segments])
    return tuple(
        replace(
            segment,
            span=(
                start if first in opening else segment.span[0],
                stop if end in closing else segment.span[1],
            ),
        )
        for segment, first, end, start, stop in zip(
            segments,
            firsts.tolist(),
            ends.tolist(),
            features.starts[firsts].tolist(),
            features.ends[ends - 1].tolist(),
            strict=True,
        )
        if not nest.is_crossed_by(first, end)
    )


def _best_cuts(nest: Nest, scores: Array) -> tuple[Array, set[Span]]:
    """A range with a cut inside needs cuts at both its ends: add those, or give up the inner ones.

    Also gives the ranges that are cut inside.
    """
    gains, costs = (
        running(np.maximum(scores, 0)).tolist(),
        (ADDED_CUT * np.maximum(-scores, 0)).tolist(),
    )
    loss, divide = [0.0] * len(nest.spans), {}
    for index in reversed(nest.outer_first):
        first, end = nest.spans[index]
        if at_stake := gains[end] - gains[first + 1]:
            outer = nest.outer[index]
            given = () if outer == NONE else nest.spans[outer]
            price = loss[index] + sum(costs[gap] for gap in (first, end) if gap not in given)
            divide[index] = price < at_stake
            if outer != NONE:
                loss[outer] += min(price, at_stake)
    cuts, divided, whole_until = scores > 0, set(), 0
    for index in reversed(divide):
        first, end = nest.spans[index]
        if first < whole_until:
            continue
        if divide[index]:
            cuts[first] = cuts[end] = True
            divided.add((first, end))
        else:
            cuts[first + 1 : end] = False
            whole_until = end
    return cuts, divided
