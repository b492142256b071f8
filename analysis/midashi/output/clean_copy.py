"""A page's visible text with the recovered titles in place: the source of every text format."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from msgspec.structs import replace

from midashi.output.addresses import Addresses
from midashi.output.cleaning import clean
from midashi.output.content import whole_blocks
from midashi.output.markup import Writer
from midashi.output.pieces import PARAGRAPH, SPACE, Piece, Place, within, within_all
from midashi.output.text import to_plain_text
from midashi.page import Page
from midashi.page.assets import authored_address
from midashi.structure import Heading, Span, Structure, overlap

_LONGEST_LIST = 2000
"""The items of a longer list are parts of the page, and their titles open sections."""
_SHORTEST_DOCUMENT = 2000
"""A longer `pre` that is most of its page, such as a mail or a standard, has titles in it."""


@dataclass(frozen=True, eq=False)
class Title:
    span: Span
    pieces: list[Piece]
    writer: Writer

    @cached_property
    def text(self) -> str:
        return to_plain_text(self.writer.inline(self.pieces))


class Passage(NamedTuple):
    """The text from one title, or from the end of a scope, to the next."""

    titles: tuple[Title, ...]
    """Those that govern it, outermost first."""
    span: Span
    heading: list[Piece]
    """Its title. It is empty where text resumes after a subsection, or no title governs."""
    body: list[Piece]


class CleanCopy:
    def __init__(
        self, page: Page, structure: Structure, *, main: bool = False, labels: bool = False
    ) -> None:
        """`main` keeps only the main content; for `labels`, see `clean`."""
        self.page = page
        titles = [
            heading
            for heading in structure.headings or ()
            if heading.kind == "title" and not _leads_an_item(page, heading.span)
        ]
        starts = [title.span[0] for title in titles]
        self.content = whole_blocks(page, [part.span for part in structure.content or ()], starts)
        self.span = 0, len(page.text)
        if main:
            self.span = (self.content[0][0], self.content[-1][1]) if self.content else (0, 0)
        self._main = main
        self._titles = [title for title in titles if overlap(title.span, self.span)]
        pieces = clean(page, self.span, starts, labels=labels)
        self.pieces = within_all(pieces, self.content) if main else pieces
        self.writer = Writer(page, pieces, Addresses(page))

    def passages(self) -> Iterator[Passage]:
        """All the text, in order. Text that follows a subsection returns to its parent."""
        governing: list[Title] = []
        scope_ends: list[int | None] = []
        start = body_start = self.span[0]
        heading: list[Piece] = []
        lead: list[Piece] = []

        def close(end: int) -> Iterator[Passage]:
            nonlocal start, body_start, heading, lead
            end = max(body_start, min(end, self.span[1]))
            body = lead + within(self.pieces, (body_start, end)) if body_start < end else lead
            if heading or body:
                yield Passage(tuple(governing), (start, end), heading, body)
            start, body_start, heading, lead = end, end, [], []

        for mark in [*self._titles, None]:
            pieces = within(self.pieces, mark.span) if mark else []
            if mark and (mark.span[0] < body_start or not self._opens_a_section(mark, pieces)):
                continue
            position = mark.span[0] if mark else len(self.page.text)
            while governing and (end := scope_ends[-1] or position) <= position:
                yield from close(end)
                del governing[-1], scope_ends[-1]
            yield from close(position)
            if mark:
                while pieces and pieces[-1].start == pieces[-1].end:
                    lead.insert(0, pieces.pop())
                heading = self._as_heading(mark.span, pieces, len(governing) + 1)
                governing.append(Title(mark.span, heading, self.writer))
                scope_ends.append(mark.scope[1] if mark.scope else None)
                body_start = mark.span[1]

    def is_main(self, pieces: Sequence[Piece]) -> bool:
        """Most of their text is main content."""
        sizes = [0, 0]
        for piece in pieces:
            sizes[self.in_content(piece.start)] += piece.end - piece.start or 1
        return sizes[True] >= sizes[False]

    def in_content(self, position: int) -> bool:
        return bisect_right(self._content_edges, position) % 2 == 1

    @cached_property
    def _content_edges(self) -> list[int]:
        return [edge for span in self.content for edge in span]

    def _opens_a_section(self, title: Heading, pieces: list[Piece]) -> bool:
        """It would not if that tore a table or a block of code apart."""
        if not pieces:  # An image with no words still parts one section from another.
            shown = (self.page.lines[line] for line in self.page.lines_in(title.span))
            is_kept = not self._main or self.in_content(title.span[0])
            return is_kept and any(line.image for line in shown)
        place = pieces[0].place
        if (grid := place.table) and place.cell:
            return not grid.header and grid.is_alone(place.cell, place.cell.row)
        if place.code:
            block = self.page.boxes[place.code.box]
            is_document = block.end - block.start > max(len(self.page.text) / 2, _SHORTEST_DOCUMENT)
            return is_document and not place.code.language and not block.element.select_one("code")
        return True

    def _as_heading(self, span: Span, pieces: list[Piece], level: int) -> list[Piece]:
        """On one line, with no emphasis and no link to itself, and images as their words."""
        heading: list[Piece] = []
        for piece in (piece for piece in pieces if piece.text):
            inlines = tuple(
                inline
                for inline in piece.place.inlines
                if inline.tag not in ("strong", "em")
                and not (inline.tag == "a" and self._is_anchor(inline.box))
            )
            gap = min(piece.gap, SPACE) if heading else PARAGRAPH
            place = Place(level=level, inlines=inlines)
            heading.append(replace(piece, gap=gap, place=place, image=None))
        image = pieces[0].image if pieces else None
        return heading or [Piece(*span, "(image)", PARAGRAPH, Place(level=level), image, False)]

    def _is_anchor(self, link: int) -> bool:
        return authored_address(self.page.boxes[link].element, "href").startswith("#")


def _leads_an_item(page: Page, span: Span) -> bool:
    """The first words of a list's item stay in the list, which keeps its numbers and nesting."""
    lines = page.lines_in(span)
    line = page.lines[lines[0]] if lines else None
    if not line or not line.list_tag or line.heading_tag:
        return False
    block = page.boxes[line.block]
    item = page.boxes[block.parent] if block.tag == "p" else block
    outer = page.boxes[item.parent]
    return item.tag == "li" and (line.run_in or outer.end - outer.start <= _LONGEST_LIST)
