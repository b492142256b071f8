"""Cut a long section where a reader would: at blocks, rows and lines, then at sentences."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain, pairwise

from msgspec.structs import replace
from semantic_text_splitter import TextSplitter

from midashi.output.markup import Writer
from midashi.output.pieces import FORMULA, LINE, PARAGRAPH, SPACE, Piece, Place
from midashi.output.tables import TableCell, TableGrid
from midashi.output.text import to_markdown

TINY = 0.2
"""Text under this share of the size should not stand alone."""

Part = list[Piece]

_BARE = Place()
_WORD_START = re.compile(r"(?<=\S)\s++(?=\S)")
_WINDOW = 2000
"""Sentences are looked for in so many characters at a time, or the time would be quadratic."""


@dataclass
class ChunkSplitter:
    writer: Writer
    size: int
    length: Callable[[str], int]

    def split(self, pieces: Part) -> Iterator[tuple[Part, str]]:
        """Each chunk's pieces and Markdown. A part is divided only if it fits in no chunk."""
        parts = [pieces]  # The next is last.
        while parts:
            count, text = self._most_that_fit(parts)
            taken, finer = _last(parts, count), []
            if count < len(parts):
                following = parts[-count - 1]
                is_tiny = self.length(text) < TINY * self.size
                if not count or (is_tiny and self._fitting(following) is None):
                    finer = self._finer(following)
                elif all(piece.place.level for piece in taken):  # A title needs some of its text.
                    finer = _blocks(following) or _cut(following, _sentence_starts)
            if finer:
                parts[-count - 1 : len(parts) - count] = reversed(finer)
            elif count:
                del parts[-count:]
                yield taken, text
            else:  # A single character, which may fit once it is not escaped.
                taken = parts.pop()
                yield taken, taken[0].text

    def _fitting(self, pieces: Part) -> str | None:
        """Their Markdown, if it is short enough."""
        if self.length is len and sum(len(piece.text) for piece in pieces) > 2 * self.size:
            return None
        text = to_markdown(self.writer.html(pieces))
        return text if self.length(text) <= self.size else None

    def _most_that_fit(self, parts: list[Part]) -> tuple[int, str]:
        """By doubling and then halving, as each trial is converted whole."""
        texts: dict[int, str | None] = {}

        def overflows(count: int) -> bool:
            texts[count] = self._fitting(_last(parts, count))
            return texts[count] is None

        least, limit = 0, 1
        while limit <= len(parts) and not overflows(limit):
            least, limit = limit, limit * 2
        counts = range(least + 1, min(limit, len(parts) + 1))
        count = least + bisect_left(counts, True, key=overflows)
        return count, texts.get(count) or ""

    def _finer(self, pieces: Part) -> list[Part]:
        """Markup that leaves no room for the text, such as a long address, is given up."""
        first, last = pieces[0].place, pieces[-1].place
        if first.table and first.table is last.table and self._is_crowded(pieces[-1], 1 - TINY):
            return [self._bare_rows(pieces, first.table)]
        if parts := _blocks(pieces) or _cut(pieces, _sentence_starts) or _cut(pieces, _word_starts):
            return parts
        if _is_whole(pieces[0]) or (first != _BARE and self._is_crowded(pieces[0], 0.5)):
            return [[piece] for piece in pieces] if pieces[1:] else [[_bare(pieces[0])]]
        return _cut(pieces, _halves) or ([[piece] for piece in pieces] if pieces[1:] else [])

    def _bare_rows(self, pieces: Part, grid: TableGrid) -> Part:
        """A row as a paragraph, with a line for each cell that starts with its column's name."""
        bare: Part = []
        last = None
        for piece in pieces:
            cell, gap = piece.place.cell, min(piece.gap, LINE)
            if cell and cell is not last:
                gap = LINE if last and last.row == cell.row else PARAGRAPH
                name = self._column_name(grid, cell)
                if name and self.length(name) < self.size / 3:
                    bare.append(
                        Piece(piece.start, piece.start, f"{name}:", gap, _BARE, None, False)
                    )
                    gap = SPACE
            bare.append(replace(_bare(piece), gap=gap))
            last = cell
        return bare

    def _column_name(self, grid: TableGrid, cell: TableCell) -> str:
        rows = grid.header if cell.row >= grid.header.stop else ()
        names = dict.fromkeys(grid.rows[row].get(cell.column) for row in rows)
        return " ".join(self.writer.page.quote(name.box.span) for name in names if name).strip()

    def _is_crowded(self, piece: Piece, share: float) -> bool:
        markup = self.writer.html([replace(piece, text="x", image=None)])
        return self.length(to_markdown(markup)) > share * self.size


def _last(parts: list[Part], count: int) -> Part:
    return list(chain.from_iterable(reversed(parts[len(parts) - count :])))


def _is_whole(piece: Piece) -> bool:
    """It cannot be cut and stay what it is."""
    return piece.image is not None or FORMULA in piece.place.inlines


def _bare(piece: Piece) -> Piece:
    return replace(piece, place=_BARE, image=None)


def _blocks(pieces: Part) -> list[Part]:
    """Cut at the widest gaps that end a line. Nothing if there is none."""
    widths = {
        index: _width(before, after)
        for index, (before, after) in enumerate(pairwise(pieces), 1)
        if after.gap >= LINE or after.place.level != before.place.level
    }
    if not widths:
        return []
    widest = max(widths.values())
    starts = [index for index, width in widths.items() if width == widest]
    return [pieces[start:end] for start, end in pairwise([0, *starts, len(pieces)])]


def _width(before: Piece, after: Piece) -> tuple[int, int]:
    """A gap is the narrower, the more the pieces on its two sides share."""
    a, b = before.place, after.place
    gap = PARAGRAPH if a.level != b.level else after.gap
    pairs = zip(a.containers, b.containers, strict=False)
    shared = sum((x.outer == y.outer) + (x == y) for x, y in pairs) if a.containers else 0
    if a.grid and a.grid is b.grid and a.cell and b.cell:
        is_header = a.cell.row < a.grid.header.stop  # It stays with the first row.
        shared += 1 + (is_header or a.cell.row == b.cell.row)
        shared += (a.cell.row == b.cell.row) + (a.cell is b.cell)
    if a.code and a.code == b.code:
        shared, gap = shared + 1, PARAGRAPH if after.text.startswith("\n") else LINE
    return -shared, gap


def _cut(pieces: Part, find_starts: Callable[[str], list[int]]) -> list[Part]:
    """At some offsets in their text. Nothing if there is none."""
    texts = [" " * bool(p.gap) + ("X" if _is_whole(p) else p.text) for p in pieces]
    text = "".join(texts)
    first = len(text) - len(text.lstrip())
    starts = [start for start in find_starts(text) if first < start < len(text)]
    parts: list[Part] = [[]]
    end = 0
    for piece, written in zip(pieces, texts, strict=True):
        start, end = end + bool(piece.gap), end + len(written)
        inner = starts[bisect_right(starts, start) : bisect_left(starts, end)]
        head, *rest = piece.split([offset - start for offset in inner])
        if bisect_left(starts, start) < bisect_right(starts, start):
            parts.append([])
        parts[-1].append(head)
        parts += [[each] for each in rest]
    return parts if parts[1:] else []


def _sentence_starts(text: str) -> list[int]:
    """Asked for the least that it can give of two sentences or more, the splitter gives one."""
    starts = []
    for start in range(0, len(text), _WINDOW):
        window = text[start : start + _WINDOW]
        found = TextSplitter((1, len(window.strip()) + 1)).chunk_indices(window.rstrip() + "。X")
        starts += [start + offset for offset, _ in found[1:-1]]
    return starts


def _word_starts(text: str) -> list[int]:
    return [space.end() for space in _WORD_START.finditer(text)]


def _halves(text: str) -> list[int]:
    """For text with no spaces. The splitter knows the words of Japanese."""
    return [offset for offset, _ in TextSplitter(max(len(text) // 2, 1)).chunk_indices(text)]
