"""Series of cues that could mark the successive blocks of one repeat.

Two neighbouring cues of a key part in the innermost element around both. The pairs that part in
one element are a series, whose blocks are made of that element's children. Variants of it leave
out what may not belong, or reach into and across other elements.
"""

from typing import NamedTuple

import numpy as np

from midashi.systems.learned.arrays import PageArrays
from midashi.systems.learned.ranges import Array, changes, spread
from midashi.systems.learned.repeats.cues import ELEMENT, LOOK, Cues
from midashi.systems.learned.repeats.likeness import Likeness

VARIANTS = ("whole", "between titles", "without first", "across containers", "at any depth")
WHOLE, BETWEEN_TITLES, WITHOUT_FIRST, ACROSS, ANY_DEPTH = range(len(VARIANTS))

WIDEST_ROW = 60
"""Blocks to a container, on average, in a list that runs across containers."""
NOWHERE = 10**6


class Series(NamedTuple):
    """All arrays are per cue, and the cues of a series are neighbours."""

    opens: Array
    """True at the first cue of each series."""
    cue: Array
    depth: Array
    """Of the element whose children make up the block."""
    variant: Array


class _Pairs(NamedTuple):
    """Neighbouring cues of one key, sorted by that key and the element in which they part."""

    later: Array
    depth: Array
    container: Array
    opens: Array


def find_series(arrays: PageArrays, likeness: Likeness, cues: Cues) -> Series | None:
    later = (cues.key[1:] == cues.key[:-1]).nonzero()[0] + 1
    if not len(later):
        return None
    container = arrays.box_around.over(cues.line[later - 1] + 1, cues.line[later] + 1)
    depth = arrays.box_depth[container]
    depth_before = np.full(len(cues.line) + 1, -1)
    depth_before[later] = depth

    family = cues.key[later] * len(arrays.box_tag) + container
    order = family.argsort(kind="stable")
    pairs = _Pairs(later[order], depth[order], container[order], changes(family[order]))
    found = (
        _within_containers(arrays, likeness, cues, pairs),
        _across_containers(arrays, cues, pairs, depth_before),
        _at_any_depth(cues, depth_before),
    )
    series = Series(*map(np.concatenate, zip(*found, strict=True)))
    return series if len(series.cue) else None


def _within_containers(arrays: PageArrays, likeness: Likeness, cues: Cues, pairs: _Pairs) -> Series:
    """Each whole series, and what is left when it is broken at pairs that look out of place."""
    line, line_before = cues.line[pairs.later], cues.line[pairs.later - 1]
    heads, number = pairs.opens.nonzero()[0], pairs.opens.cumsum() - 1
    size, kind = np.bincount(number)[number], cues.kind[pairs.later]
    own_strength = np.maximum(arrays.prominence[line], arrays.prominence[line_before])

    broken = np.zeros((WITHOUT_FIRST + 1, len(line)), bool)
    broken[BETWEEN_TITLES] = likeness.strongest.over(line_before, line) > own_strength
    broken[WITHOUT_FIRST] = (size > 3) & (kind == ELEMENT) & pairs.opens
    kept = np.logical_or.reduceat(broken, heads, axis=1)[:, number] & ~broken & (kind != LOOK)
    kept[WHOLE] = (kind != LOOK) | (size > 1)
    variant, pair = kept.nonzero()

    # A run of pairs has one cue more than it has pairs: the earlier one of its first pair.
    starts_run = pairs.opens[pair] | ~kept[variant, pair - 1]
    copies = starts_run + 1
    opens = np.zeros(len(pair) + np.count_nonzero(starts_run), bool)
    opens[(copies.cumsum() - 2)[starts_run]] = True
    pair = pair.repeat(copies)
    return Series(opens, pairs.later[pair] - opens, pairs.depth[pair], variant.repeat(copies))


def _across_containers(
    arrays: PageArrays, cues: Cues, pairs: _Pairs, depth_before: Array
) -> Series:
    """Grids, columns and grouped results: the cues one level below a series, as one series."""
    heads = pairs.opens.nonzero()[0]
    rows = np.bincount(pairs.opens.cumsum() - 1) + 1
    places = cues.key * (arrays.count + 1) + cues.line
    key, container = cues.key[pairs.later[heads]] * (arrays.count + 1), pairs.container[heads]
    low = places.searchsorted(key + arrays.box_first_line[container])
    held = places.searchsorted(key + arrays.box_end_line[container]) - low
    wide = (held > np.maximum(rows, 3)) & (held < WIDEST_ROW * rows)

    cue, grid = spread(low[wide], held[wide])
    opens, depth = changes(grid), depth_before[cue]
    inner = np.where(opens | (depth <= pairs.depth[heads][wide][grid]), NOWHERE, depth)
    level = np.minimum.reduceat(inner, opens.nonzero()[0])[grid]
    kept = (opens | (depth <= level)) & (level < NOWHERE)
    return Series(opens[kept], cue[kept], level[kept], np.full(np.count_nonzero(kept), ACROSS))


def _at_any_depth(cues: Cues, depth_before: Array) -> Series:
    """The cues of a look while they go deeper: an unclosed tag nests the blocks."""
    opens = changes(cues.key)
    opens[1:] |= (cues.kind[1:] == LOOK) & (depth_before[1:-1] < depth_before[:-2])
    heads, number = opens.nonzero()[0], opens.cumsum() - 1
    level = np.where(opens, depth_before[1:], depth_before[:-1])
    uneven = np.minimum.reduceat(level, heads) < np.maximum.reduceat(level, heads)
    chosen = (uneven & (np.bincount(number) > 3))[number]
    kept = (chosen & (cues.kind == LOOK)).nonzero()[0]
    return Series(opens[kept], kept, level[kept], np.full(len(kept), ANY_DEPTH))
