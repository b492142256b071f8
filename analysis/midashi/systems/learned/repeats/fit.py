"""What a page's gold says of each candidate."""

import numpy as np

from midashi.scoring.repeats import LENIENT_COVER, LENIENT_STRIDES
from midashi.structure import Span, Structure
from midashi.systems.learned.arrays import PageArrays
from midashi.systems.learned.ranges import Array, running
from midashi.systems.learned.repeats.candidates import Candidates
from midashi.systems.learned.table import Targets

WHOLE_WEIGHT = 2
"""Labellers overlook repeats more often than they invent them."""
MOSTLY = 0.7
"""The F of its blocks at which a candidate is in the right place, if not the right shape."""


def repeat_targets(
    arrays: PageArrays, found: Candidates, gold: Structure
) -> tuple[Targets, Targets]:
    """Whether each is a repeat with every block right, and whether it is mostly the main list."""
    whole, main, main_known, whole_known = _labels(arrays, found, gold)
    weights = whole_known * np.where(whole, WHOLE_WEIGHT, 1.0)
    return Targets(whole, weights), Targets(main, 1.0 * main_known)


def _labels(arrays: PageArrays, found: Candidates, gold: Structure) -> tuple[Array, ...]:
    lines = arrays.lines
    seen = running(arrays.length * ~lines.separator).astype(int)
    knots, heights = np.column_stack([lines.start, lines.end]).ravel(), seen.repeat(2)[1:-1]
    first, end = seen[found.first], seen[found.end]
    lasts = found.offsets + found.sizes - 1

    def visible(spans: tuple[Span, ...]) -> Array:
        measured: Array = np.interp(np.reshape(spans, (-1, 2)), knots, heights).astype(int)
        return measured[measured[:, 1] > measured[:, 0]]

    labelled = np.full(len(lasts), gold.scored is None)
    for low, high in visible(gold.scored or ()):
        labelled |= (low <= first[found.offsets]) & (end[lasts] <= high)
    repeats = [visible(repeat.blocks) for repeat in gold.repeats or ()]
    known = {tuple(blocks.ravel().tolist()) for blocks in repeats}
    edges = np.column_stack([first, end]).ravel().tolist()
    bounds = zip(found.offsets.tolist(), lasts.tolist(), strict=True)
    whole = np.array([tuple(edges[2 * a : 2 * b + 2]) in known for a, b in bounds])
    if not repeats or not len(repeats[0]):
        judged = labelled & (not gold.main_repeat_only)
        return whole, np.zeros(len(whole), bool), labelled, judged

    starts, ends = repeats[0].T
    exact, near = _agreement(found, first, end, starts, ends)
    if not gold.main_repeat_only:
        return whole, near > MOSTLY, labelled | (near > MOSTLY), labelled | whole

    # Of other candidates, such gold refutes only those that cut the main list another way.
    around = np.logical_or.reduceat((first <= starts[0]) & (end >= ends[-1]), found.offsets)
    touched = starts.searchsorted(end[lasts]) - ends.searchsorted(first[found.offsets], "right")
    judged, best = (touched > 1) & ~around, (near == near.max()) & (near > MOSTLY)
    merit = exact
    if exact.max() <= MOSTLY:  # Only a part of each record was marked, such as its title.
        judged, merit = judged & ~best, found.origin["times found"]
    whole = best & (merit == (merit * best).max())
    return whole, near > MOSTLY, np.ones(len(whole), bool), judged | whole


def _agreement(
    found: Candidates, first: Array, end: Array, starts: Array, ends: Array
) -> tuple[Array, Array]:
    """The F of each candidate's blocks against those of one repeat, exactly and leniently."""
    passed = ends.searchsorted(first, "right")
    low, high = starts.take(passed, mode="clip"), ends.take(passed, mode="clip")
    near = (
        (starts.searchsorted(end) - passed == 1)
        & (np.minimum(end, high) - np.maximum(first, low) >= LENIENT_COVER * (high - low))
        & (end - first <= LENIENT_STRIDES * np.diff(starts, append=ends[-1]).max())
    )
    hits = np.add.reduceat([(first == low) & (end == high), near], found.offsets, 1, int)
    exact, lenient = 2 * hits / (found.sizes + len(starts))
    return exact, lenient
