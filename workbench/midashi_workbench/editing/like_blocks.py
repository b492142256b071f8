"""From one block, or one line of it, the repeats it could belong to.

The library finds a page's candidate repeats, without any model. Here they are fitted to one
example, and ranked for it.
"""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import cache, partial
from itertools import pairwise
from operator import itemgetter

from midashi.structure import Span, contains
from midashi.systems.learned.ranges import LineRange
from midashi_workbench.editing.page_index import PageIndex

Blocks = tuple[LineRange, ...]

ALIKE = 0.7
"""The likeness, from 0 to 1, below which a block may be left out of a list."""


def like_blocks(index: PageIndex, example: Span) -> Iterator[list[Span]]:
    """Lists of blocks, the likeliest first. In each, one block holds the example."""
    lines = index.lines_of(example)
    if lines[0] >= lines[1]:
        return
    is_one_line = lines[1] - lines[0] == 1
    likeness = cache(partial(_likeness, index))
    merits: dict[Blocks, float] = {}
    for trust, lists in ((1, index.repeats), (0.3 if is_one_line else 1, _cut_like(index, lines))):
        for found in lists:
            own = found[bisect_right(found, lines[0], key=itemgetter(0)) - 1]
            if not contains(own, lines):
                continue
            # Several lines were chosen on purpose; a single one may stand for the block around it.
            weight = trust if own == lines or is_one_line else 0.1 * trust
            alike = tuple(block for block in found if likeness(own, block) >= ALIKE)
            for blocks in (alike, tuple(found)):
                if len(blocks) > 1:
                    merit = _merit(index, blocks, [likeness(own, block) for block in blocks])
                    merits[blocks] = max(merits.get(blocks, 0), weight * merit)
    ranked = sorted(merits, key=merits.__getitem__, reverse=True)
    # The second place is kept for blocks cut exactly as the example is.
    literal = [blocks for blocks in ranked if lines in blocks]
    for blocks in [*ranked[:1], *literal[:1], *ranked[1:]]:
        yield [index.span_of(block) for block in blocks]


def _cut_like(index: PageIndex, example: LineRange) -> Iterator[list[LineRange]]:
    """Blocks that start where the example's like do, and go on while their lines are like its."""
    first, end = example
    starts = {tuple(start for start, _ in found) for found in index.repeats}
    for attribute in (index.kind, index.start):
        starts.add(tuple(line for line, value in enumerate(attribute) if value == attribute[first]))
    for lines in sorted(lines for lines in starts if first in lines):
        for attribute in (index.path, index.kind):
            own = set(attribute[first:end])
            yield [
                (
                    start,
                    next((at for at in range(start + 1, room) if attribute[at] not in own), room),
                )
                for start, room in pairwise([*lines, len(attribute)])
            ]


def _merit(index: PageIndex, blocks: Blocks, likenesses: Sequence[float]) -> float:
    """Above all, blocks like the example's; then sibling elements, evenly spaced, and many."""
    likeness = (sum(likenesses) / len(blocks)) ** 4
    parents = {index.parent_of_element.get(block) for block in blocks}
    siblings = 2.5 if len(parents) == 1 and None not in parents else 1
    strides = sorted(b[0] - a[0] for a, b in pairwise(blocks))
    evenness = min(1.0, strides[len(strides) // 2] * len(strides) / sum(strides))
    return float(likeness * siblings * evenness * len(blocks) ** 0.5)


def _likeness(index: PageIndex, one: LineRange, other: LineRange) -> float:
    """Half by what two blocks hold, and half by how they open."""

    def in_common(attribute: list[int]) -> float:
        ours, theirs = (set(attribute[first:end]) for first, end in (one, other))
        return len(ours & theirs) / len(ours | theirs)

    shorter, longer = sorted(end - first for first, end in (one, other))
    content = (in_common(index.path) + in_common(index.start) + shorter / longer) / 3
    attributes = index.start, index.path, index.opening, index.classes
    opens_alike = sum(attribute[one[0]] == attribute[other[0]] for attribute in attributes)
    is_element_too = other in index.parent_of_element or one not in index.parent_of_element
    return (content + (opens_alike + 2 * is_element_too) / 6) / 2
