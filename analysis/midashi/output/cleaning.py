"""One pass over a page's boxes and runs that keeps what a reader sees, and what it means."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from functools import cached_property

from msgspec.structs import replace
from turbohtml import Text

from midashi.output import formulas
from midashi.output.code import CodeBlock, code_lines, gutters_beside_code, is_code, language_of
from midashi.output.controls import CONTROL_TAGS, label_of
from midashi.output.elements import is_undisplayed
from midashi.output.gaps import are_one_value, are_two_fields, gap_between_blocks
from midashi.output.inlines import INLINE_TAGS, Inlines, is_struck_by_class
from midashi.output.lists import LIST_TAGS, item_label, item_numbers
from midashi.output.pieces import (
    FORMULA,
    LINE,
    NO_GAP,
    PARAGRAPH,
    SPACE,
    Container,
    Inline,
    Piece,
    Place,
)
from midashi.output.tables import is_table, read_grid
from midashi.page import IMAGE, Box, Page, Run
from midashi.page.collection import collection_paused
from midashi.page.images import is_icon
from midashi.structure import Span

MOST_CONTAINERS = 8
"""Lists and quotations that nest deeper are set at this depth."""

_NOTABLE = frozenset("br li blockquote table pre xmp listing plaintext".split()).union(
    LIST_TAGS, INLINE_TAGS, CONTROL_TAGS
)
_BLANK = re.compile("[\u200b-\u200d\u2060\ufeff\ue000-\uf8ff]+")
"""Characters of no width, and the pictures of icon fonts."""
_SET_OFF = frozenset(("code", "sup", "sub", "formula"))
_LINE_ENDS = re.compile(r"(\n\s*)")


@collection_paused()
def clean(
    page: Page, span: Span, title_starts: Sequence[int], *, labels: bool = False
) -> list[Piece]:
    """The pieces of a span, and perhaps a few around it. `labels` also names unworded controls."""
    cleaner = _Cleaner(page, title_starts, labels)
    cleaner.walk(*span)
    return cleaner.pieces


class _Cleaner:
    def __init__(self, page: Page, title_starts: Sequence[int], labels: bool) -> None:
        self.page, self.boxes = page, page.boxes
        self.title_starts = title_starts
        self.labels = labels
        self.formulas = formulas.find_formulas(page)
        self.gutters = set(gutters_beside_code(page))
        self.pieces: list[Piece] = []
        self.places = [Place()] * len(page.boxes)
        self.blocks = [0] * len(page.boxes)
        """The nearest box that cuts lines, at or around each."""
        self.gap = PARAGRAPH
        """What the next piece follows."""
        self.last = 0
        """The box of the last piece."""
        self.numbers: dict[int, int] = {}
        self.last_items: dict[int, Place] = {}
        self.blank_lines = ""
        """Those of a block of code since its last piece."""
        self.inlines = Inlines(page)
        self.marker: tuple[str, int] | None = None
        """An item's number that waits to lead the text at a position."""

    @cached_property
    def sets_tex(self) -> bool:
        return formulas.sets_tex(self.page)

    def walk(self, start: int, end: int) -> None:
        boxes, runs, places, blocks = self.boxes, self.page.runs, self.places, self.blocks
        aria_tables = self.page.document.select("[role=table], [role=grid]")
        special = {*self.formulas, *self.gutters, *(self.page.box_of.get(t) for t in aria_tables)}
        wanted = self.page.runs_in((start, end))
        run, after_runs = wanted.start, wanted.stop
        index = 1
        while index < len(boxes) and (box := boxes[index]).start <= end:
            while run < after_runs and runs[run].start < box.start:
                self.add_run(runs[run])
                run += 1
            style, parent = box.style, box.parent
            goes_in = box.end >= start and (
                not style.hidden or index in special or not is_undisplayed(box)
            )
            if goes_in:
                places[index] = places[parent]
                blocks[index] = blocks[parent]
                if style.cuts and not style.floated:
                    blocks[index], self.gap = index, PARAGRAPH
                elif style.cuts and box.end - box.start > 1:  # Less is an initial or an icon.
                    blocks[index] = index
                if (
                    box.tag in _NOTABLE
                    or index in special
                    or places[index].grid
                    or "material-" in box.classes
                    or (box.classes and box.tag == "span" and is_struck_by_class(box))
                    or (style is not boxes[parent].style and self.differs(box))
                ):
                    goes_in = self.enter(index, box)
            if not goes_in:
                index = box.last
                while run < after_runs and runs[run].start < box.end:
                    run += 1
            index += 1
        for each in runs[run:after_runs]:
            self.add_run(each)

    def differs(self, box: Box) -> bool:
        """Its style may mean something, whatever its tag."""
        style, above = box.style, self.boxes[box.parent].style
        return bool(
            style.weight != above.weight
            or style.italic != above.italic
            or style.struck != above.struck
            or style.preformatted != above.preformatted
            or style.vertical_align
            or style.display == "table"
            or (style.cuts and self.places[box.parent].inlines)
        )

    def enter(self, index: int, box: Box) -> bool:
        """Work out the place of what the box holds. False if that needs no further reading."""
        tag, place = box.tag, self.places[index]
        if (tex := self.formulas.get(index)) is not None:
            if tex:
                self.add_formula(box.span, tex, index)
            return False
        if tag == "br":
            self.gap = LINE if self.gap < LINE else PARAGRAPH
            return False
        is_empty = box.start == box.end and (tag == "a" or (place.cell and tag in ("i", "span")))
        if tag in CONTROL_TAGS or is_empty:
            self.places[index] = self.inlines.inside(index, place)
            self.add_label(index, box)
            return True
        is_icon_name = "material-icons" in box.classes or "material-symbols" in box.classes
        if index in self.gutters or (is_icon_name and not place.cell):
            return False
        if is_code(self.page, index) and not box.style.hidden:
            self.add_code(index, box)
            return False
        if place.grid and (cell := place.grid.cells.get(index)):
            place = replace(place, cell=cell)
        elif tag in LIST_TAGS:
            place = self.open_list(index, box, place)
        elif tag == "li":
            place = self.last_items[box.parent] = self.open_item(index, box, place)
        elif tag == "blockquote" and not place.grid:
            place = _inside(place, Container(tag, index))
        elif tag not in INLINE_TAGS and not place.grid and is_table(self.boxes, index):
            place = replace(place, grid=read_grid(self.page, index, self.title_starts))
        self.places[index] = self.inlines.inside(index, place)
        return True

    def open_list(self, index: int, box: Box, place: Place) -> Place:
        self.numbers |= item_numbers(self.boxes, index)
        if self.boxes[box.parent].tag in LIST_TAGS:  # It belongs to the item before it.
            place = self.last_items.get(box.parent, place)
        around = place.containers[-1] if place.containers else None
        shown = self.pieces[-1].place.containers if self.pieces else ()
        if around and around.tag == "ul" and around not in shown:  # No empty bullet.
            return replace(place, containers=place.containers[:-1])
        return place

    def open_item(self, index: int, box: Box, place: Place) -> Place:
        """Where a list cannot stand, or Markdown has no such number, the number becomes text."""
        outer = box.parent
        while outer > 0 and self.boxes[outer].tag not in LIST_TAGS:
            outer = self.boxes[outer].parent
        number = self.numbers.get(index)
        label = "" if number is None else item_label(self.boxes[outer], box, number)
        lines = self.page.lines_in(box.span) if label else None
        if lines and box.style.list_style == "none" and self.page.lines[lines[0]].number:
            label = ""  # The author typed the numbers.
        title = bisect_left(self.title_starts, box.start)
        if place.grid or bisect_left(self.title_starts, box.end) > title:
            if box.style.list_style == "none" or self.page.text.startswith(label, box.start):
                label = ""
        elif label.isdigit():
            return _inside(place, Container("ol", outer, index, int(label)))
        else:
            place = _inside(place, Container("ul", outer, index))
        if label and lines:
            self.marker = f"{label}.", self.page.lines[lines[0]].start
        return place

    def add_run(self, run: Run) -> None:
        box, text = self.boxes[run.box], run.text
        if box.style.hidden:
            return
        if text == IMAGE:
            self.add_image(run, box)
        elif box.style.preformatted and "\n" in text:
            self.add_lines(run)
        elif ("\\" in text or "$" in text) and formulas.IN_TEXT.search(text) and self.sets_tex:
            self.add_text_and_tex(run)
        else:
            self.add_text(run.start, run.end, text, run.box)

    def add_image(self, run: Run, box: Box) -> None:
        """An icon or an emoji is only its words. Runs do not tell of spaces around an image."""
        alt = box.alt
        is_sign = is_icon(box) or (alt and "emoji" in box.classes)
        before = box.element.previous_sibling
        if not self.gap and isinstance(before, Text):
            edge = before.data[-1:]
            self.gap = SPACE if edge.isspace() or (edge.isdigit() and not alt) else NO_GAP
        if alt and (tex := formulas.tex_of_image(self.page, box)):
            self.add_formula(box.span, tex, run.box)
        elif alt or not is_sign:
            self.add(run.start, run.end, alt, run.box, None if is_sign else box, False)

    def add_text(self, start: int, end: int, text: str, index: int) -> None:
        if not self.gap and text[:1].isspace():
            self.gap = SPACE
        words = text.strip()
        if not words.isprintable() or "  " in words:
            words = "" if _BLANK.fullmatch(words) else " ".join(words.split())
        if words:
            self.add(start, end, words, index)
        if not self.gap and text[-1:].isspace():
            self.gap = SPACE

    def add_lines(self, run: Run) -> None:
        start = run.start
        for part in _LINE_ENDS.split(run.text):
            if "\n" in part:
                self.gap = max(self.gap, LINE if part.count("\n") == 1 else PARAGRAPH)
            else:
                end = start + len("".join(part.split()))
                self.add_text(start, end, part, run.box)
                start = end

    def add_text_and_tex(self, run: Run) -> None:
        start, done = run.start, 0
        inlines = self.places[run.box].inlines
        in_code = inlines and inlines[-1].tag == "code"
        for found in () if in_code else formulas.IN_TEXT.finditer(run.text):
            before = run.text[done : found.start()]
            middle = start + len("".join(before.split()))
            self.add_text(start, middle, before, run.box)
            start, done = middle + len("".join(found[0].split())), found.end()
            tex = formulas.on_one_line(found[found.lastindex or 0])
            self.add_formula((middle, start), tex, run.box)
        self.add_text(start, run.end, run.text[done:], run.box)

    def add_formula(self, span: Span, tex: str, index: int) -> None:
        runs = self.page.runs_in(span)
        if runs and not self.gap and self.page.runs[runs[0]].text[0].isspace():
            self.gap = SPACE
        place = self.places[index]
        self.places[index] = replace(place, inlines=(*place.inlines, FORMULA))
        self.add(*span, tex, index, verbatim=False)
        self.places[index] = place

    def add_code(self, index: int, box: Box) -> None:
        place = self.places[index]
        code = self.pieces[-1].place.code if self.pieces else None
        self.gap = PARAGRAPH
        if place.grid:  # A cell holds no block.
            self.places[index] = replace(place, inlines=(Inline("code", index),))
        elif (
            code
            and box.classes.strip().endswith("-line")
            and self.boxes[code.box].classes == box.classes
        ):
            self.places[index] = self.pieces[-1].place  # An editor sets each line in its own `pre`.
            self.gap, self.last = LINE, index
        else:
            code = CodeBlock(index, language_of(self.page, index))
            self.places[index], self.blank_lines = Place(place.containers, code=code), ""
        for start, end, text in code_lines(self.page, index):
            if text:
                verbatim = end - start == len("".join(text.split()))
                self.add(start, end, self.blank_lines + text, index, verbatim=verbatim)
                self.gap, self.blank_lines = LINE, ""
            elif self.gap == LINE and not place.grid:
                self.blank_lines += "\n"
        self.gap = PARAGRAPH

    def add_label(self, index: int, box: Box) -> None:
        if label := label_of(box, self.places[index].cell, spoken=self.labels):
            self.gap = max(self.gap, SPACE)
            self.add(box.start, box.end, label, index, verbatim=False)
            self.gap = SPACE

    def add(
        self,
        start: int,
        end: int,
        text: str,
        index: int,
        image: Box | None = None,
        verbatim: bool = True,
    ) -> None:
        place, gap, pieces = self.places[index], self.gap, self.pieces
        if start == end:  # It goes with the text before it, wherever the page is cut.
            start = end = max(start - 1, pieces[-1].start if pieces else 0)
        if pieces:
            before, first, second = pieces[-1], self.blocks[self.last], self.blocks[index]
            if gap == PARAGRAPH or first != second:
                gap = gap_between_blocks(self.page, first, before.place, second, place)
                if gap == SPACE and are_one_value(before.text, text):
                    gap = NO_GAP
            elif not gap and index != self.last and before.text and text:
                gap = SPACE if self.starts_a_field(before, text, index) else NO_GAP
        if self.marker and self.marker[1] <= start:
            label, self.marker = self.marker[0], None
            bare = replace(place, inlines=(), code=None)
            self.pieces.append(Piece(start, start, label, gap, bare, None, False))
            gap = PARAGRAPH if place.code else SPACE
        if place.cell:
            place.cell.filled = True
        self.pieces.append(Piece(start, end, text, gap, place, image, verbatim))
        self.last, self.gap = index, NO_GAP

    def starts_a_field(self, before: Piece, text: str, index: int) -> bool:
        for inline in before.place.inlines + self.places[index].inlines:
            if inline.tag in _SET_OFF:
                return False
        return are_two_fields(self.page, self.last, before.text, index, text)


def _inside(place: Place, container: Container) -> Place:
    return replace(place, containers=(*place.containers[: MOST_CONTAINERS - 1], container))
