"""Where scopes end: with their containers, and never across the edge of a repeat's block."""

from collections.abc import Sequence
from itertools import count
from typing import NamedTuple

from msgspec.structs import replace

from midashi.structure import Repeat
from midashi.systems.learned.arrays import running
from midashi.systems.learned.line_features import PROSE_WIDTH, LineFeatures
from midashi.systems.learned.repeat_blocks import SURE_REPEAT, Blocks
from midashi.systems.learned.trees import Array

SURE_TITLE = 0.9
THIN = 80
"""A body narrower than this is a byline or a subtitle, if prose follows outside its container."""


class Reach(NamedTuple):
    """The lines of a heading, and the ends of its scope that keep the hierarchy as it is."""

    first: int
    end: int
    least: int
    """Just past the last title that it governs."""
    most: int
    """The next title that it does not."""


def reaches(firsts: list[int], ends: list[int], parents: list[int], lines: int) -> list[Reach]:
    last = list(range(len(firsts)))
    for index in reversed(last):
        if (parent := parents[index]) >= 0:
            last[parent] = max(last[parent], last[index])
    following = [*firsts[1:], lines]
    return [
        Reach(first, end, ends[child], following[child])
        for first, end, child in zip(firsts, ends, last, strict=True)
    ]


def natural_ends(
    features: LineFeatures,
    gap_depth: Array,
    titles: Sequence[Reach],
    parents: list[int],
    cuts: Array,
) -> list[int]:
    """`cuts` says at which gaps the segments would be cut."""
    table, depths = features.table, gap_depth.tolist()
    width, family = table["width"], features.family.tolist()
    text = running(width).tolist()
    prose = running(width * (width > PROSE_WIDTH) * (1 - table["link"])).tolist()
    in_menu, ruled = table["in menu"].tolist(), table["rule above"].tolist()

    is_cut = cuts.tolist()

    def container_end(title: Reach, start: int) -> int:
        """Leave a container only for prose that outweighs what it held, or to reach a sibling."""
        if title.most < len(family) and family[title.most] == family[title.first]:
            return min(range(title.most, start - 1, -1), key=depths.__getitem__)
        depth = min(depths[title.end : start], default=0)
        for gap in range(start, title.most):
            held, left = prose[gap] - prose[title.end], prose[title.most] - prose[gap]
            if depths[gap] < depth:
                depth = depths[gap]
                thin = text[gap] - text[title.end] < THIN and left > 0
                if in_menu[gap] > in_menu[title.first] or not (thin or left > held + PROSE_WIDTH):
                    return gap
            elif held > 0 == left and (in_menu[gap] > in_menu[title.first] or ruled[gap]):
                return gap
        return title.most

    def own_end(title: Reach) -> int:
        """A scope that would cross a segment stops at a cut instead, if that loses no prose."""
        start = min(max(title.least, title.end + 1), title.most)
        end = container_end(title, start)
        if is_cut[title.first] and is_cut[end]:
            return end
        stops = [gap for gap in range(start, end) if is_cut[gap] and prose[gap] == prose[end]]
        return stops[-1 if is_cut[title.first] else 0] if stops else end

    ends = [own_end(title) for title in titles]
    for index in reversed(range(len(titles))):
        if (parent := parents[index]) >= 0:
            ends[parent] = max(ends[parent], ends[index])
    return ends


def yielding_repeats(
    features: LineFeatures, blocks: Blocks, titles: Sequence[tuple[Reach, float]]
) -> Sequence[Repeat]:
    """The repeats, after giving way where a block would part a title from those it governs.

    A repeat that is clearly less sure than the title is dropped, though the main list is favoured.
    In any other, a block that has swallowed the sure title of the blocks after it ends before it.
    """
    spans, dropped = blocks.spans, set()
    shortened: dict[int, int] = {}
    for title, confidence in reversed(titles):
        left = [block for block in blocks.around(title.first) if spans[block][1] < title.least]
        entered = [b for b in blocks.around(title.most) if title.first < spans[b][0] < title.least]
        limit = max(confidence - 0.2, SURE_REPEAT)
        for block in left + entered:
            index = int(blocks.repeat[block])
            if blocks.confidence[block] < (limit if index else limit / 4):
                dropped.add(index)
        if confidence > SURE_TITLE and all(blocks.head[block] < title.first for block in left):
            shortened |= dict.fromkeys(left, int(features.ends[title.first - 1]))
    if not dropped and not shortened:
        return blocks.repeats
    numbers = count()
    repeats = [
        replace(each, blocks=tuple([(a, shortened.get(next(numbers), b)) for a, b in each.blocks]))
        for each in blocks.repeats
    ]
    return [repeat for index, repeat in enumerate(repeats) if index not in dropped]


def bounded_ends(blocks: Blocks, headings: Sequence[Reach], wished: Sequence[int]) -> list[int]:
    """The paper's corrections 2 and 3 (§3.2.3), for headings in page order."""
    ends: list[int] = []
    governing: list[int] = []
    for heading, end in zip(headings, wished, strict=True):
        if end == heading.first + 1:
            ends.append(end)
            continue
        for block in blocks.around(heading.first)[:1]:
            end = min(end, blocks.spans[block][1])
        entered = [
            blocks.spans[b] for b in blocks.around(end) if blocks.spans[b][0] > heading.first
        ]
        if entered:
            start, stop = entered[-1]
            # Stop before the block if that loses no title and the block is not the scope's own.
            end = start if heading.least <= start and stop > heading.most else stop
        while governing and governing[-1] <= heading.first:
            governing.pop()
        ends.append(min(end, governing[-1]) if governing else end)
        governing.append(ends[-1])
    return ends
