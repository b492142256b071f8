"""The cleaned copy of a page: its visible text as pieces, each knowing its place in the tree.

The tree is held flat so that any stretch of it, such as a section or a chunk, can be written out
as well-formed markup with its list numbers, its table's header and its links.
"""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from itertools import pairwise
from operator import attrgetter
from typing import Final

from msgspec import Struct
from msgspec.structs import replace

from midashi.output.code import CodeBlock
from midashi.output.tables import TableCell, TableGrid
from midashi.page import Box
from midashi.structure import Span

# What parts a piece from the one before it, weakest first.
NO_GAP: Final = 0
SPACE: Final = 1
LINE: Final = 2
PARAGRAPH: Final = 3

_START = attrgetter("start")


class Container(Struct, frozen=True, gc=False):
    """An item of a list, or a quotation."""

    tag: str
    """`ul`, `ol` or `blockquote`."""
    outer: int
    """The box of the list or quotation."""
    item: int = -1
    number: int = 0


class Inline(Struct, frozen=True, gc=False):
    tag: str
    box: int = -1
    """Tells apart neighbours that must not run together, such as two links."""


STRONG, EM, DEL, FORMULA = map(Inline, ("strong", "em", "del", "formula"))


class Place(Struct, frozen=True, gc=False):
    """What stands around a piece, outermost first."""

    containers: tuple[Container, ...] = ()
    grid: TableGrid | None = None
    cell: TableCell | None = None
    code: CodeBlock | None = None
    level: int = 0
    """Of the title that it is part of."""
    inlines: tuple[Inline, ...] = ()

    @property
    def table(self) -> TableGrid | None:
        """The grid that it is written in. A caption, or a single column, is written as text."""
        grid, cell = self.grid, self.cell
        is_row = grid and cell and cell.row >= grid.header.start and len(grid.columns) > 1
        return grid if is_row else None


class Piece(Struct, frozen=True, gc=False):
    """Some text in one place. What the page text lacks, such as a button's label, has no length."""

    start: int
    end: int
    text: str
    gap: int
    place: Place
    image: Box | None = None
    verbatim: bool = True
    """Less its white space, the text is the page text of its span."""

    def split(self, indexes: Sequence[int]) -> list["Piece"]:
        """Cut before some characters of its text."""
        parts: list[Piece] = []
        start, gap = self.start, self.gap
        for first, after in pairwise([0, *indexes, len(self.text)]):
            text = self.text[first:after].rstrip()
            end = start + len("".join(text.split())) if self.verbatim else self.end
            parts.append(replace(self, start=start, end=end, text=text, gap=gap))
            start = end if self.verbatim else start
            gap = SPACE if first + len(text) < after else NO_GAP
        return parts

    def split_at(self, position: int) -> list["Piece"]:
        """In two, at a position in the page text."""
        characters = [index for index, each in enumerate(self.text) if not each.isspace()]
        return self.split([characters[position - self.start]])


def within(pieces: list[Piece], span: Span) -> list[Piece]:
    """Those in a span, cut to it."""
    start, end = span
    first, after = bisect_left(pieces, start, key=_START), bisect_left(pieces, end, key=_START)
    found = pieces[first:after]
    if start < end and first and _straddles(pieces[first - 1], start):
        found.insert(0, pieces[first - 1].split_at(start)[1])
    if found and _straddles(found[-1], end):
        found[-1] = found[-1].split_at(end)[0]
    return found


def within_all(pieces: list[Piece], spans: Iterable[Span]) -> list[Piece]:
    """Those in any of some spans. Text that is left out between two of them ends a paragraph."""
    found: list[Piece] = []
    for span in spans:
        if part := within(pieces, span):
            found += [replace(part[0], gap=PARAGRAPH), *part[1:]]
    return found


def _straddles(piece: Piece, position: int) -> bool:
    return piece.verbatim and piece.start < position < piece.end
