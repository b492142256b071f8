"""§3.2.3: three corrections that repeats make to headings and scopes. All is counted in lines."""

from collections.abc import Sequence

from midashi.structure import Span, outer_first
from midashi.systems.local import LineHeading

SIBLING = "correction 1: opens a block, as another heading of its repeat does"
CLIPPED = "correction 2: scope ends with its block"
EXTENDED = "correction 3: scope runs to the end of a block that it enters"


def corrected(
    headings: Sequence[LineHeading], repeats: Sequence[Sequence[Span]], line_count: int
) -> list[LineHeading]:
    by_line = {heading.line: heading for heading in headings}
    for blocks in repeats:
        if any(start in by_line for start, _ in blocks):
            for start, end in blocks:
                if start not in by_line:
                    by_line[start] = LineHeading(start, end, (), (SIBLING,))
    around = _blocks_around(repeats, line_count)
    return [_fitted(by_line[line], around) for line in sorted(by_line)]


def _fitted(heading: LineHeading, around: list[tuple[Span, ...]]) -> LineHeading:
    line, scope_end, rules, _ = heading
    if around[line] and scope_end > around[line][-1][1]:
        return LineHeading(line, around[line][-1][1], rules, (CLIPPED,))
    for start, end in around[scope_end]:
        if line <= start < scope_end:
            return LineHeading(line, end, rules, (EXTENDED,))
    return heading


def _blocks_around(repeats: Sequence[Sequence[Span]], line_count: int) -> list[tuple[Span, ...]]:
    """For each line and for the page's end, the blocks that hold it, outermost first."""
    around: list[tuple[Span, ...]] = [()] * (line_count + 1)
    for start, end in sorted([block for blocks in repeats for block in blocks], key=outer_first):
        around[start:end] = [(*around[start], (start, end))] * (end - start)
    return around
