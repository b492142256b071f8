"""Every plausible way to cut some lines into like blocks, each listed once."""

from typing import NamedTuple

import numpy as np

from midashi.systems.learned.arrays import PageArrays
from midashi.systems.learned.ranges import Array, LineRange, groups, spread
from midashi.systems.learned.repeats.cues import CUES, ELEMENT, find_cues
from midashi.systems.learned.repeats.likeness import Likeness
from midashi.systems.learned.repeats.series import ANY_DEPTH, VARIANTS, Series, find_series
from midashi.systems.learned.table import NO_SAMPLES, Features

ORIGIN = (
    *(f"found by {cue}" for cue in CUES),
    *(f"found {variant}" for variant in VARIANTS),
    *("share of its cues", "cues that open their block", "times found", "reach of its last block"),
)
"""The features that say how a candidate was found."""
LOOK_AHEAD = 150
"""Lines read to find where a last block ends. One that goes on past them fills its container."""


class Candidates(NamedTuple):
    first: Array
    """Per block: its first line."""
    end: Array
    """Per block: the line after its last."""
    offsets: Array
    """Its first block."""
    sizes: Array
    depth: Array
    """Of the element around its first block."""
    origin: Features
    """How it was found: among other things, how many series of each cue and variant gave it."""

    def blocks(self, index: int) -> list[LineRange]:
        part = slice(self.offsets[index], self.offsets[index] + self.sizes[index])
        return list(zip(self.first[part].tolist(), self.end[part].tolist(), strict=True))


def find_candidates(arrays: PageArrays, likeness: Likeness) -> Candidates:
    cues = find_cues(arrays, likeness)
    series = find_series(arrays, likeness, cues)
    if series is None:
        none = np.zeros(0, int)
        return Candidates(none, none, none, none, none, NO_SAMPLES)
    line, heads = cues.line[series.cue], series.opens.nonzero()[0]
    owner = series.opens.cumsum() - 1
    sizes = np.bincount(owner)
    first, bare, usual, far = _extents(arrays, likeness, series, line)

    # If few blocks have more than their element, the rest may be an advert between blocks.
    longer = np.bincount(owner, usual > bare)
    has_advert = (longer > 0) & (3 * longer <= sizes) & (series.variant[heads] != ANY_DEPTH)
    endings = np.array([has_advert, sizes > 0, np.bincount(owner, far > usual) > 0])
    ending, source = endings.nonzero()
    which, block = endings[:, owner].nonzero()
    first_of, end = first[block], np.array([bare, usual, far])[which, block]
    end = np.maximum(end - arrays.lines.separator[end - 1], first_of + 1)
    offsets = sizes[source].cumsum() - sizes[source]

    prints = (first_of * 0x9E3779B97F4A7C1 + end) * (end * 0x2545F4914F6CDD1D + first_of + 1)
    same = groups(np.add.reduceat(prints, offsets))
    count = same.max() + 1
    chosen = np.full(count, len(same))
    np.minimum.at(chosen, same, np.arange(len(same)))

    cue = series.cue[heads]
    kind, variant = cues.kind[cue], series.variant[heads]
    on_lines = kind != ELEMENT
    shares = np.zeros((2, count))
    np.maximum.at(shares[0], same, (sizes / np.bincount(cues.key)[cues.key[cue]])[source])
    np.maximum.at(shares[1], same, (np.bincount(owner, first == line) / sizes * on_lines)[source])
    cells = np.array([kind[source], len(CUES) + variant[source]]) * count + same
    votes = np.bincount(cells.ravel(), minlength=(len(CUES) + len(VARIANTS)) * count)
    columns = votes.reshape(-1, count), shares, [np.bincount(same), ending[chosen]]

    sizes = sizes[source[chosen]]
    kept, _ = spread(offsets[chosen], sizes)
    depth = series.depth[heads[source[chosen]]]
    origin = Features(ORIGIN, np.concatenate(columns, dtype=np.float32))
    return Candidates(first_of[kept], end[kept], sizes.cumsum() - sizes, sizes, depth, origin)


def _extents(
    arrays: PageArrays, likeness: Likeness, series: Series, line: Array
) -> tuple[Array, ...]:
    """Where the block of each cue starts, and three places where it could end.

    The `bare` end is that of the child element that holds the cue. The others are at the next
    block. A last block's `usual` end takes only such lines as the other blocks have, and its `far`
    end goes on up to a more prominent line.
    """
    depth, leaf = series.depth, arrays.first_box[line]
    child = arrays.ancestor(leaf, depth + 1)
    container = np.where(arrays.box_depth[child] > depth, arrays.box_parent[child], child)
    first = np.where(arrays.gap_depth[line] <= depth, line, arrays.box_first_line[child])
    bare = np.where(arrays.gap_depth[line + 1] <= depth, line + 1, arrays.box_end_line[child])
    following = np.append(np.where(series.opens, arrays.count, first)[1:], arrays.count)
    limit = arrays.box_end_line[container]
    end = np.maximum(np.minimum(following, limit), first + 1)
    bare, followed = np.minimum(bare, end), following < limit
    usual = np.where(followed, end, bare)
    far = usual.copy()

    heads, owner = series.opens.nonzero()[0], series.opens.cumsum() - 1
    tails = likeness.kinds.over(np.minimum(bare, end - 1), end) * (usual > bare)
    familiar = np.bitwise_or.reduceat(tails, heads)[owner]
    loose = ((end > usual) & (familiar != 0)).nonzero()[0]
    if len(loose):
        longest = np.maximum.reduceat((end - first) * followed, heads)[owner]
        columns = (each[loose] for each in (first, bare, end, depth, familiar, longest))
        usual[loose], far[loose] = _last_ends(arrays, likeness, *columns)
    return first, bare, *(np.maximum(likeness.last_filled[e - 1] + 1, bare) for e in (usual, far))


def _last_ends(
    arrays: PageArrays,
    likeness: Likeness,
    first: Array,
    bare: Array,
    limit: Array,
    depth: Array,
    familiar: Array,
    longest: Array,
) -> Array:
    """The `usual` and `far` ends of blocks that no other block follows in their container."""
    reach = np.minimum(limit - bare, LOOK_AHEAD)
    line, block = spread(bare, reach)
    heads = reach.cumsum() - reach
    foreign = (likeness.bit[line] & familiar[block] == 0) | (line >= (first + longest)[block])
    strength = arrays.prominence
    is_titled = strength[first] > strength.take(first + 1, mode="clip")
    rival = np.where(is_titled, strength[first], likeness.strongest.over(first, bare) + 1.01)
    stops = np.array([foreign, strength[line] >= rival[block]]) | likeness.parted[line]
    stop = np.minimum.reduceat(np.where(stops, line, arrays.count), heads, axis=1)
    can_end = (arrays.gap_depth[line + 1] <= depth[block]) & (line < stop[:, block])
    ends = np.maximum(np.maximum.reduceat((line + 1) * can_end, heads, axis=1), bare)
    return np.where(stop == arrays.count, limit, ends)
