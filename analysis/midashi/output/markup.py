"""Pieces as plain HTML of a few tags. Every format for reading is made from it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby

from turbohtml import escape

from midashi.output.addresses import Addresses
from midashi.output.pieces import LINE, PARAGRAPH, Container, Inline, Piece, within
from midashi.output.tables import TableCell, TableGrid
from midashi.page import Box, Page

LONGEST_REPEATED = 400
_DITTO = "〃"
_GAPS = ("", " ", "<br>", "<br>")


@dataclass
class Writer:
    page: Page
    pieces: list[Piece]
    """All of the page's, for the header of a table of which only some rows are written."""
    addresses: Addresses
    longest_repeated: int = field(default=LONGEST_REPEATED, kw_only=True)
    """A ditto mark stands for a longer cell in the further rows that it spans."""

    def html(self, pieces: Sequence[Piece]) -> str:
        out: list[str] = []
        around: tuple[Container, ...] = ()
        for block in _blocks(pieces):
            place = block[0].place
            if place.code:
                tag, text = "pre", _code(block, place.code.language)
            elif grid := place.table:
                tag, text = "table", self._rows(block, grid)
            else:
                tag, text = f"h{min(place.level, 6)}" if place.level else "p", self.inline(block)
            if text:
                opens_item = place.containers is not around and _nest(out, around, place.containers)
                around = place.containers
                out.append(text if opens_item and tag == "p" else f"<{tag}>{text}</{tag}>")
        _nest(out, around, ())
        return "".join(out)

    def inline(self, pieces: Sequence[Piece]) -> str:
        if len(pieces) == 1 and not (only := pieces[0]).place.inlines and not only.image:
            return escape(only.text)  # As most paragraphs are.
        out: list[str] = []
        around: tuple[Inline, ...] = ()
        end_tags: list[str] = []
        for piece in pieces:
            inlines = piece.place.inlines
            gap = _GAPS[piece.gap]
            text = escape(piece.text)
            if piece.image:
                text = self.image(piece.image, text)
            if not text:
                continue
            if inlines is around and piece.gap < LINE:
                out.append(gap + text if out else text)
                continue
            shared = _shared(around, inlines) if around and inlines else 0
            if piece.gap >= LINE and shared and inlines[shared - 1].tag == "code":
                shared -= 1
            if out:
                out += reversed(end_tags[shared:])
                out.append(gap)
            del end_tags[shared:]
            for inline in inlines[shared:]:
                start_tag, end_tag = self.tags(inline)
                out.append(start_tag)
                end_tags.append(end_tag)
            out.append(text)
            around = inlines
        return "".join([*out, *reversed(end_tags)])

    def tags(self, inline: Inline) -> tuple[str, str]:
        if inline.tag != "a":
            return f"<{inline.tag}>", f"</{inline.tag}>"
        address = self.addresses.of_link(self.page.boxes[inline.box])
        return (f'<a href="{escape(address)}">', "</a>") if address else ("", "")

    def image(self, box: Box, alt: str) -> str:
        """`alt` is escaped."""
        address = self.addresses.of_image(box)
        return f'<img src="{escape(address)}" alt="{alt}">' if address else alt

    def _rows(self, pieces: Sequence[Piece], grid: TableGrid) -> str:
        """The rows that the pieces stand in, under the table's header."""
        texts = {
            cell: self.inline(list(group))
            for cell, group in groupby(pieces, lambda piece: piece.place.cell)
            if cell
        }
        rows = sorted({cell.row for cell in texts})
        header = [row for row in grid.header if row < rows[0]]

        def text(cell: TableCell | None, row: int, column: int) -> str:
            if cell is None or not cell.filled:
                return ""
            if (row, column) != (cell.row, cell.column):
                if not grid.repeats(cell, row, column):
                    return ""
                if cell.length > self.longest_repeated and not cell.header:
                    return _DITTO * (column == cell.column)
            if cell not in texts and cell.row < rows[0]:
                inside = within(self.pieces, cell.box.span)
                texts[cell] = self.inline([piece for piece in inside if piece.place.cell is cell])
            return texts.get(cell, "")

        out = []
        for row in header + rows:
            tag = "th" if row in grid.header else "td"
            slots = grid.rows[row]
            out += ["<tr>", *(f"<{tag}>{text(slots.get(n), row, n)}" for n in grid.columns)]
        return "".join(out)


def _blocks(pieces: Sequence[Piece]) -> Iterator[Sequence[Piece]]:
    """Each title, paragraph, table and block of code."""
    start, before = 0, None
    for index, piece in enumerate(pieces):
        place = piece.place
        if before is None:
            ends = False
        elif (place.cell and place.table) or (before.cell and before.table):
            ends = place.table is not before.table
        else:
            ends = piece.gap == PARAGRAPH or place.level != before.level
        if ends:
            yield pieces[start:index]
            start = index
        before = place
    if pieces:
        yield pieces[start:]


def _nest(out: list[str], before: Sequence[Container], after: Sequence[Container]) -> bool:
    """Close and open lists and quotations. True if an item was the last to be opened."""
    if before and after and before[:-1] == after[:-1] and _follows(before[-1], after[-1]):
        out.append("</li><li>" * (before[-1] != after[-1]))  # The next item, as most are.
        return before[-1] != after[-1]
    shared = _shared(before, after)
    closed, opened = before[shared:], after[shared:]
    goes_on = bool(closed and opened) and _follows(closed[0], opened[0])
    for depth, each in reversed(list(enumerate(closed))):
        out.append("</li>" * (each.item >= 0) + f"</{each.tag}>" * (depth > 0 or not goes_on))
    for depth, each in enumerate(opened):
        start = f' start="{each.number}"' * (each.tag == "ol" and each.number != 1)
        out.append(f"<{each.tag}{start}>" * (depth > 0 or not goes_on) + "<li>" * (each.item >= 0))
    return bool(opened) and opened[-1].item >= 0


def _follows(before: Container, after: Container) -> bool:
    """They can be written in one list. Lists with bullets that touch read as one."""
    if before.tag == after.tag == "ol":
        return after.number == before.number + 1
    return before.tag == after.tag == "ul"


def _shared(first: Sequence[object], second: Sequence[object]) -> int:
    count = 0
    for a, b in zip(first, second, strict=False):
        if a != b:
            break
        count += 1
    return count


def _code(pieces: Sequence[Piece], language: str) -> str:
    text = "".join("\n" * (piece.gap >= LINE) + piece.text for piece in pieces).lstrip("\n")
    named = f' class="language-{language}"' * bool(language)
    return f"<code{named}>{escape(text)}</code>"
