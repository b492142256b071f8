"""From one block, or one line of it, the repeats it could belong to."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from itertools import islice, pairwise
from operator import itemgetter

from midashi.structure import Span
from midashi_workbench.editing.page_index import LineRange, PageIndex

ALIKE = 0.6
"""The likeness, from 0 to 1, below which a block is left out of a list."""
TRIED_AROUND = 3
"""How many of the elements around the example are tried, as its block and as its list."""


def like_blocks(index: PageIndex, example: Span) -> Iterator[list[Span]]:
    """Lists of blocks, the likeliest first. In each, one block holds the example."""
    lines = index.lines_of(example)
    if lines[0] >= lines[1]:
        return
    found: list[tuple[float, LineRange, tuple[LineRange, ...]]] = []
    for seed in dict.fromkeys([lines, *_grown(index, lines)]):
        # Several lines were chosen on purpose; a single one may stand for the block around it.
        weight = 1.0 if seed == lines or lines[1] - lines[0] == 1 else 0.2
        found += [(weight * merit, seed, blocks) for merit, blocks in _Seed(index, seed).lists()]
    found.sort(key=itemgetter(0), reverse=True)
    # Lists that differ only in where their blocks end should not crowd out the others.
    before: Counter[tuple[int, ...]] = Counter()
    for at, (merit, seed, blocks) in enumerate(found):
        starts = tuple(first for first, _ in blocks)
        found[at] = merit * 0.8 ** before[starts], seed, blocks
        before[starts] += 1
    found.sort(key=itemgetter(0), reverse=True)
    # The second place is kept for blocks cut exactly as the example is.
    literal = [candidate for candidate in found if candidate[1] == lines]
    for _, _, blocks in [*found[:1], *literal[:1], *found[1:]]:
        yield [index.span_of(block) for block in blocks]


def _grown(index: PageIndex, lines: LineRange) -> Iterator[LineRange]:
    """The elements around some lines, and the stretch up to the next line of their kind."""
    around = dict.fromkeys(index.box_lines[b] for b in index.boxes_around(index.span_of(lines)))
    larger = (box for box in around if box[0] <= lines[0] and lines[1] <= box[1] and box != lines)
    yield from islice(larger, TRIED_AROUND)
    kinds = index.kind
    if kinds[lines[0]] in kinds[lines[1] :]:
        end = kinds.index(kinds[lines[0]], lines[1])
        yield lines[0], max(lines[1], end - index.page.lines[end - 1].separator)


class _Seed:
    """One block. Lists come from each way to find its like's first lines, and their last."""

    def __init__(self, index: PageIndex, lines: LineRange) -> None:
        self.index = index
        self.lines = self.first, self.end = lines
        self.paths = frozenset(index.path[self.first : self.end])
        self.kinds = frozenset(index.kind[self.first : self.end])
        self.starts = frozenset(index.start[self.first : self.end])
        self.around = [index.box_lines[box] for box in index.boxes_around(index.span_of(lines))]
        # The outermost element that opens with the block and ends within it.
        opening = (b for b in index.opened[self.first] if index.box_lines[b][1] <= self.end)
        self.element = next(opening, None)
        self.closing = {*self._closed_by(lines)}
        self.likeness: dict[LineRange, float] = {}

    def lists(self) -> Iterator[tuple[float, tuple[LineRange, ...]]]:
        seen = set()
        for starts, trust in dict(sorted(self._starts(), key=itemgetter(1))).items():
            for cut in dict.fromkeys(self._cuts(starts)):
                cut = tuple(map(self._without_separator, cut))
                if self.lines not in cut:
                    continue
                alike = tuple(block for block in cut if self._likeness(block) >= ALIKE)
                for blocks in (cut, alike, self._touching(cut), self._touching(alike)):
                    if len(blocks) > 1 and blocks not in seen:
                        seen.add(blocks)
                        yield trust * self._merit(blocks), blocks

    def _merit(self, blocks: tuple[LineRange, ...]) -> float:
        """Above all, blocks like this one; then many of them, evenly spaced, and large."""
        likenesses = [*map(self._likeness, blocks)]
        likeness = (sum(likenesses) / len(blocks)) ** 4 * min(likenesses) ** 1.5
        strides = sorted(b[0] - a[0] for a, b in pairwise(blocks))
        evenness = min(1.0, strides[len(strides) // 2] * len(strides) / sum(strides))
        touching = len(self._touching(blocks))
        # Where blocks touch, a gap is more often the end of the list than a break in it.
        count = touching * (touching / len(blocks)) ** 0.05 if touching > 1 else len(blocks)
        size = self.end - self.first
        whole = 2.5 if self._are_siblings(blocks) else 1
        return float(whole * likeness * evenness**0.5 * count**0.3 * size**0.1)

    def _are_siblings(self, blocks: tuple[LineRange, ...]) -> bool:
        """Each is one element, and all have the same parent."""
        index, parents = self.index, set()
        for block in blocks:
            element = self._element_at(block[0])
            if element is None or index.box_lines[element] != block:
                return False
            parents.add(index.page.boxes[element].parent)
        return len(parents) == 1

    def _touching(self, blocks: tuple[LineRange, ...]) -> tuple[LineRange, ...]:
        """The stretch around this block with nothing but separators between its blocks."""

        def touch(at: int) -> bool:
            end, first = blocks[at - 1][1], blocks[at][0]
            return end == first or (end + 1 == first and self.index.page.lines[end].separator)

        low = blocks.index(self.lines)
        high = low + 1
        while low > 0 and touch(low):
            low -= 1
        while high < len(blocks) and touch(high):
            high += 1
        return blocks[low:high]

    def _without_separator(self, block: LineRange) -> LineRange:
        first, end = block
        trails = end - first > 1 and self.index.page.lines[end - 1].separator
        return (first, end - 1) if trails and block != self.lines else block

    def _likeness(self, block: LineRange) -> float:
        if block not in self.likeness:
            index, (first, end) = self.index, block
            paths, starts = set(index.path[first:end]), set(index.start[first:end])
            shorter, longer = sorted((end - first, self.end - self.first))
            content = (
                len(paths & self.paths) / len(paths | self.paths)
                + len(starts & self.starts) / len(starts | self.starts)
                + shorter / longer
            ) / 3
            opens_alike = (
                index.start[first] == index.start[self.first],
                index.path[first] == index.path[self.first],
                index.opening[first] == index.opening[self.first],
                index.classes[first] == index.classes[self.first],
                self.element is None or self._element_at(first) is not None,
            )
            ends_alike = self.closing <= {*self._closed_by(block)}
            self.likeness[block] = (content + (sum(opens_alike) + ends_alike) / 6) / 2
        return self.likeness[block]

    def _starts(self) -> Iterator[tuple[tuple[int, ...], float]]:
        index, first = self.index, self.first
        everywhere = range(len(index.path))
        by_path = [line for line in everywhere if index.path[line] == index.path[first]]
        by_kind = [line for line in by_path if index.kind[line] == index.kind[first]]
        by_start = [line for line in everywhere if index.start[line] == index.start[first]]
        by_class = [line for line in by_start if index.classes[line] == index.classes[first]]
        by_look = [line for line in everywhere if index.look[line] == index.look[first]]
        by_opening = [line for line in by_look if index.opening[line] == index.opening[first]]
        ways = [by_kind, by_path, by_start, by_class, by_look, by_opening]
        if self.element is not None:
            by_element = [line for line in everywhere if self._element_at(line) is not None]
            ways += [by_element, *(sorted({*by_element} & {*way}) for way in ways[:2])]
        for lines in ways:
            starts = self._thinned(lines)
            trust = 1.0 if len(starts) == len(lines) else 0.3
            yield starts, trust
            within = (
                starts[bisect_left(starts, first) : bisect_left(starts, end)]
                for first, end in self.around
            )
            for part in islice(dict.fromkeys(s for s in within if len(s) > 1), TRIED_AROUND):
                yield part, trust

    def _closed_by(self, block: LineRange) -> Iterator[int]:
        """The paths of the blocks' elements that end with its last line."""
        index = self.index
        for box in index.ancestors(index.page.lines[block[1] - 1].block):
            first, end = index.box_lines[box]
            if end != block[1] or first < block[0]:
                return
            yield index.box_paths[box]

    def _thinned(self, lines: list[int]) -> tuple[int, ...]:
        """If the block itself holds n such lines, every nth."""
        at = bisect_left(lines, self.first)
        step = max(1, bisect_left(lines, self.end) - at)
        return tuple(lines[at % step :: step])

    def _element_at(self, line: int) -> int | None:
        """The element that opens at a line and stands where the block's own first one does."""
        paths = self.index.box_paths
        wanted = None if self.element is None else paths[self.element]
        return next((box for box in self.index.opened[line] if paths[box] == wanted), None)

    def _cuts(self, starts: tuple[int, ...]) -> Iterator[tuple[LineRange, ...]]:
        if len(starts) < 2:
            return
        index = self.index
        list_end = next((e for f, e in self.around if f <= starts[0] and starts[-1] < e), 0)
        rooms = list(pairwise([*starts, list_end or len(index.path)]))
        for ending in (self._elements, self._same_paths, self._same_kinds, self._same_last_line):
            cut = [(first, min(end, ending(first, end))) for first, end in rooms]
            yield tuple(cut)
            yield (*rooms[:-1], cut[-1])
        yield tuple((first, min(end, first + self.end - self.first)) for first, end in rooms)
        yield tuple(rooms)

    def _elements(self, first: int, end: int) -> int:
        """As many elements side by side as the block has."""
        element = self._element_at(first)
        if element is None or self.element is None:
            return end
        ours, theirs = self.index.siblings(self.element), self.index.siblings(element)
        for our, their in zip(ours, theirs, strict=False):
            reached = self.index.box_lines[their][1]
            if self.index.box_lines[our][1] >= self.end:
                break
        return max(first + 1, reached)

    def _same_paths(self, first: int, end: int) -> int:
        paths = self.index.path
        return next((i for i in range(first + 1, end) if paths[i] not in self.paths), end)

    def _same_kinds(self, first: int, end: int) -> int:
        kinds = self.index.kind
        return next((i for i in range(first + 1, end) if kinds[i] not in self.kinds), end)

    def _same_last_line(self, first: int, end: int) -> int:
        kinds, last = self.index.kind, self.end - 1
        wanted = kinds[self.first : self.end].count(kinds[last])
        alike = (i + 1 for i in range(first, end) if kinds[i] == kinds[last])
        return max(islice(alike, wanted), default=end)
