"""The main content as text formats take it: a table or a block of code is in or out as a whole."""

from collections.abc import Sequence
from functools import cache

from midashi.output.code import is_code
from midashi.output.tables import is_table, read_grid
from midashi.page import Page
from midashi.structure import Span, overlap

_LEAST_SHARE = 0.25
"""A block with this much in the main content is kept, as losing values costs more than noise."""


def whole_blocks(page: Page, content: Sequence[Span], title_starts: Sequence[int]) -> list[Span]:
    """The spans, with each edge moved out of the block that it would tear."""

    @cache
    def is_block(index: int) -> bool:
        has_grid = is_table(page.boxes, index) and read_grid(page, index, title_starts)
        return bool(has_grid) or is_code(page, index)

    def block_around(index: int) -> Span | None:
        around = []
        while index > 0:
            around.append(index)
            index = page.boxes[index].parent
        return next((page.boxes[each].span for each in reversed(around) if is_block(each)), None)

    @cache
    def is_kept(block: Span) -> bool:
        return sum(overlap(block, span) for span in content) >= _LEAST_SHARE * (block[1] - block[0])

    def moved(edge: int, *, is_end: bool) -> int:
        runs = page.runs_in((edge, edge + 1))
        block = block_around(page.runs[runs[0]].box) if runs else None
        return block[is_kept(block) == is_end] if block and block[0] < edge else edge

    found: list[Span] = []
    for span in content:
        start, end = moved(span[0], is_end=False), moved(span[1], is_end=True)
        if found and start <= found[-1][1]:
            start = found[-1][0]
            end = max(end, found.pop()[1])
        if start < end:
            found.append((start, end))
    return found
