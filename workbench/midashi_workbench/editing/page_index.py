"""How each line of a page looks and where it stands in the element tree, worked out once."""

from bisect import bisect_left
from collections.abc import Hashable, Iterator
from functools import cached_property, lru_cache

from midashi.page import IMAGE, Box, Line, Page
from midashi.page.model import numbered
from midashi.structure import Span, contains
from midashi.systems.learned import candidate_repeats
from midashi.systems.learned.ranges import LineRange


class PageIndex:
    """Lists named for an attribute hold a number a line, equal where the lines agree on it."""

    def __init__(self, page: Page) -> None:
        self.page = page
        self._looks: dict[Span, Hashable] = {}

    def lines_of(self, span: Span) -> LineRange:
        lines = self.page.lines_in(span)
        return lines.start, lines.stop

    def span_of(self, lines: LineRange) -> Span:
        return self.page.span_of(range(*lines))

    def visible_part(self, span: Span) -> Span | None:
        """The span less any hidden text at its ends."""
        first, end = self.lines_of(span)
        if first >= end or span[0] >= span[1]:
            return None
        start, stop = self.span_of((first, end))
        return max(span[0], start), min(span[1], stop)

    def ancestors(self, box: int) -> Iterator[int]:
        """The box itself first."""
        while box >= 0:
            yield box
            box = self.page.boxes[box].parent

    def siblings(self, box: int) -> Iterator[int]:
        """The box, then those after it in its parent that show any text."""
        boxes, parent = self.page.boxes, self.page.boxes[box].parent
        while box < len(boxes) and boxes[box].parent == parent:
            if self.box_lines[box][0] < self.box_lines[box][1]:
                yield box
            box = boxes[box].last + 1

    def boxes_around(self, span: Span) -> list[int]:
        """Innermost first."""
        boxes = self.page.boxes
        around = self.ancestors(self.page.runs[self.run_at(span[0])].box)
        return [box for box in around if span[1] <= boxes[box].end]

    def run_at(self, offset: int) -> int:
        return self.page.runs_in((offset, offset + 1)).start

    def ladder(self, span: Span) -> list[Span]:
        """The steps by which a selection can shrink and grow, smallest first, itself included."""
        first_run = self.page.runs[self.run_at(span[0])]
        steps = {span, (first_run.start, first_run.end)}
        for box in self.ancestors(first_run.box):
            steps.add(self.page.boxes[box].span)
        first, end = self.lines_of(span)
        if first < end:
            steps |= {self.span_of((first, first + 1)), self.span_of((first, end))}
        ladder: list[Span] = []
        for step in sorted({*filter(None, map(self.visible_part, steps))}, key=_size):
            fits = contains(step, span) or contains(span, step)
            if fits and (not ladder or contains(step, ladder[-1])):
                ladder.append(step)
        return ladder

    def line_at(self, span: Span) -> int:
        """Its first line; for hidden text, the nearest."""
        return min(self.lines_of(span)[0], len(self.page.lines) - 1)

    def look_at(self, span: Span) -> Hashable:
        """What headings of one rank have in common."""
        if span not in self._looks:
            at = self.line_at(span)
            self._looks[span] = self.look[at], self.markup[at], number_depth(self.page.lines[at])
        return self._looks[span]

    @cached_property
    def box_lines(self) -> list[LineRange]:
        """For each box, the lines that start in it."""
        starts = self.page.line_starts
        return [(bisect_left(starts, b.start), bisect_left(starts, b.end)) for b in self.page.boxes]

    @cached_property
    def parent_of_element(self) -> dict[LineRange, int]:
        """For lines that are those of an element, the parent of the outermost such element."""
        boxes = zip(reversed(self.box_lines), reversed(self.page.boxes), strict=True)
        return {lines: box.parent for lines, box in boxes}

    @cached_property
    def repeats(self) -> list[list[LineRange]]:
        return candidate_repeats(self.page)

    @cached_property
    def footer_start(self) -> int:
        """Where the footer that closes the page starts, or the page's end if it has none."""
        last = self.ancestors(self.page.lines[-1].block)
        footers = [
            box.start
            for box in map(self.page.boxes.__getitem__, last)
            if box.tag in ("footer", "address") or "foot" in names_of(box)
            if 2 * box.start > len(self.page.text)
        ]
        return min(footers, default=len(self.page.text))

    @cached_property
    def opened(self) -> list[list[int]]:
        """For each line, the boxes whose first line it is, outermost first."""
        opened: list[list[int]] = [[] for _ in self.page.lines]
        for box, (first, end) in enumerate(self.box_lines):
            if first < end:
                opened[first].append(box)
        return opened

    @cached_property
    def path(self) -> list[int]:
        """The tags from the body down to a line."""
        numbers: dict[tuple[int, str], int] = {}
        paths: list[int] = []
        for box in self.page.boxes:
            path = (paths[box.parent] if box.parent >= 0 else -1, box.tag)
            paths.append(numbers.setdefault(path, len(numbers)))
        return [paths[line.block] for line in self.page.lines]

    @cached_property
    def font(self) -> list[int]:
        """The page's fonts, with run-in titles and separators set apart."""
        roles = ((line.run_in, line.separator) for line in self.page.lines)
        return numbered(zip(self.page.fonts, roles, strict=True))

    @cached_property
    def look(self) -> list[int]:
        return numbered(zip(self.font, self.page.looks, strict=True))

    @cached_property
    def markup(self) -> list[int]:
        """The kind of element a line is in, wherever that stands, and the room it leaves."""

        def markup(line: Line) -> Hashable:
            box = self.page.boxes[line.block]
            return box.tag, line.heading_tag, box.style.space_below, box.style.border_below

        return numbered(map(markup, self.page.lines))

    @cached_property
    def start(self) -> list[int]:
        """How a line starts. Search results stress words anywhere, so not how bold it is."""

        def start(line: Line) -> Hashable:
            run = self.page.runs[line.first_run]
            style = self.page.boxes[run.box].style
            return run.link >= 0, run.text.strip() == IMAGE, style.size, style.color, line.number

        return numbered(map(start, self.page.lines))

    @cached_property
    def kind(self) -> list[int]:
        return numbered(zip(self.path, self.start, strict=True))

    @cached_property
    def classes(self) -> list[int]:
        return numbered(line.classes for line in self.page.lines)

    @cached_property
    def opening(self) -> list[int]:
        return numbered((line.symbol, line.number, line.brackets) for line in self.page.lines)

    @cached_property
    def wording(self) -> list[int]:
        """Capitals, and the sign that a line ends with."""
        texts = (line.text for line in self.page.lines)
        return numbered((text.isupper(), text[-1:].isalnum() or text[-1:]) for text in texts)

    @cached_property
    def first_word(self) -> list[int]:
        return numbered(line.text.partition(" ")[0] for line in self.page.lines)


@lru_cache(maxsize=16)
def index_of(page: Page) -> PageIndex:
    return PageIndex(page)


def names_of(box: Box) -> str:
    return f"{box.classes} {box.element.attr('id') or ''}".lower()


def number_depth(line: Line) -> int:
    """2 for a line numbered 1.2; 1 for one numbered 1, or not at all."""
    return max(1, len([part for part in line.number.split(".") if part]))


def _size(span: Span) -> Span:
    return span[1] - span[0], span[0]
