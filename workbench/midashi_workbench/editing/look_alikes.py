"""From one heading, the lines that look like it."""

from collections.abc import Callable, Iterator

from midashi.page import Line
from midashi.page.markers import read_markers
from midashi.structure import Span
from midashi_workbench.editing.page_index import PageIndex
from midashi_workbench.translation import N_

LONGEST_TITLE = 120
"""Characters. Longer lines count only when the example is nearly as long."""


def look_alikes(index: PageIndex, example: Span) -> Iterator[tuple[str, list[Span]]]:
    """Named sets of spans, the likeliest first. Each has the example."""
    lines = index.page.lines
    first, end = index.lines_of(example)
    if first >= end:
        return
    cut = _cutter(index, example)
    longest = max(LONGEST_TITLE, 2 * (example[1] - example[0]))
    candidates: dict[int, Span] = {}
    reached = 0
    for at, line in enumerate(lines):
        if index.font[at] == index.font[first] and line.start >= reached:
            span = cut(at)
            apart = span and (span[1] <= example[0] or example[1] <= span[0])
            if span and apart and span[1] - span[0] <= longest:
                candidates[at], reached = span, span[1]

    def agreeing(*attributes: list[int]) -> list[Span]:
        alike = (s for i, s in candidates.items() if all(a[i] == a[first] for a in attributes))
        return sorted([example, *alike])

    look, markup, opening = index.look, index.markup, index.opening
    yield N_("Same look"), agreeing(look, markup)
    yield N_("Same look and place"), agreeing(look, markup, index.path)
    yield N_("Same look and numbering"), agreeing(look, markup, opening)
    yield N_("Same font and colour"), agreeing(look)
    yield N_("Same look and wording"), agreeing(look, index.wording)
    yield N_("Same first word"), agreeing(look, index.first_word)
    yield N_("Same font"), agreeing()


def _cutter(index: PageIndex, example: Span) -> Callable[[int], Span | None]:
    """Gives the span at a line that is cut as the example is: an element, a line or part of one."""
    page = index.page
    first, end = index.lines_of(example)
    first_line, last_run = page.lines[first], page.runs[index.run_at(example[1] - 1)]
    blocks = index.ancestors(first_line.block)
    element = next((box for box in blocks if index.box_lines[box] == (first, end)), None)

    def whole_line(at: int) -> Span | None:
        return page.lines[at].span

    def several_lines(at: int) -> Span | None:
        if element is None:
            last = min(at + end - first, len(page.lines))
            alike = index.font[at:last] == index.font[first:end]
            return index.span_of((at, last)) if alike else None
        tag = page.boxes[element].tag
        like = [box for box in index.opened[at] if page.boxes[box].tag == tag]
        like.sort(key=lambda box: abs(page.boxes[box].depth - page.boxes[element].depth))
        return index.span_of(index.box_lines[like[0]]) if like else None

    def whole_element(at: int) -> Span | None:
        # A title broken in two takes its look from its element; a title above a text does not.
        line = page.lines[at]
        style, lead = page.boxes[line.block].style, line.style
        if (style.size, style.weight) != (lead.size, lead.weight):
            return line.span
        lines = index.box_lines[line.block]
        return index.span_of(lines) if lines[0] == at else None

    def part_of_line(at: int) -> Span | None:
        line = page.lines[at]
        start, stop = line.span
        if example[0] > first_line.start:  # The example leaves out an icon, a bullet or a number.
            left_out = page.text[first_line.start : example[0]]
            if _marker_length(first_line) == len(left_out):
                start += _marker_length(line)
            elif page.text.startswith(left_out, start):
                start += len(left_out)
        if example[1] < last_run.end:  # It ends inside a text, so at a sign such as a colon.
            stop = page.text.find(page.text[example[1] - 1], start, stop) + 1
        elif example[1] < first_line.end:
            style = page.boxes[last_run.box].style
            runs = page.runs[index.run_at(start) : line.last_run + 1]
            stop = next((run.start for run in runs if page.boxes[run.box].style != style), stop)
        return (start, stop) if start < stop else None

    if end - first > 1:
        return several_lines
    if example != first_line.span:
        return part_of_line
    return whole_line if element is None else whole_element


def _marker_length(line: Line) -> int:
    return len("".join(line.text[: read_markers(line.text).length].split()))
