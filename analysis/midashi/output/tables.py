"""A table's cells as a grid, unless it only lays the page out."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile

from msgspec import Struct

from midashi.output.elements import integer, outermost
from midashi.page import IMAGE, Box, Page
from midashi.page.model import BOLD

_ROLES = {"row": "tr", "cell": "td", "gridcell": "td", "columnheader": "th", "rowheader": "th"}
_DISPLAYS = {"table-row": "tr", "table-cell": "td"}
_SIGNS = dict.fromkeys("$£€¥", 1) | dict.fromkeys((")", "%", ")%", "%)"), -1)
"""Accounts set these in columns of their own. Each has the side on which its number stands."""
_VALUE = re.compile(r"\W*\d")
_LONGEST_LABEL = 60
_LONGEST_VALUE = 500
_LONGEST_VALUE_UNDER_HEADER = 4000
_MOST_HEADER_ROWS = 3
_WIDEST_CELL = 100
_MOST_SLOTS_PER_CELL = 50
"""Past this, spans would make the grid far larger than the page."""


class TableCell(Struct, eq=False, gc=False):
    box: Box
    row: int
    """The first row that it covers."""
    column: int
    header: bool
    length: int
    """Of its text, less images."""
    filled: bool = False
    """Something in it is written out."""
    has_sign: bool = False
    """It has taken in a sign from the cell beside it."""


@dataclass(eq=False)
class TableGrid:
    cells: dict[int, TableCell]
    """By box."""
    rows: list[dict[int, TableCell]]
    """By column. A cell stands in every slot that it spans."""
    header: range = range(0)
    """The rows that name the columns. Those above them are captions."""

    @cached_property
    def columns(self) -> list[int]:
        """Less those that only make room. Ask once the cells have been filled."""
        return sorted({cell.column for cell in self.cells.values() if cell.filled})

    def is_alone(self, cell: TableCell, row: int) -> bool:
        """Nothing else is written in the row."""
        return all(other is cell or not other.filled for other in self.rows[row].values())

    def repeats(self, cell: TableCell, row: int, column: int) -> bool:
        """A cell is written again in a slot that it spans, so that each header has its value."""
        if self.is_alone(cell, row):
            return False
        if column == cell.column or row in self.header:
            return True
        names = self.rows[self.header[-1]] if self.header else {}
        is_row_label = cell.column == self.columns[0]
        return not is_row_label and names.get(column) is not names.get(column - 1)


def is_table(boxes: Sequence[Box], index: int) -> bool:
    """By its tag, its role or its display. It may still only lay the page out."""
    box = boxes[index]
    if box.style.display == "table" and box.tag != "table":
        opening = boxes[index + 1 : min(index + 3, box.last) + 1]
        if any(part.style.display == "table-row" for part in opening):
            return True
    return box.tag == "table" or box.element.attr("role") in ("table", "grid")


def read_grid(page: Page, index: int, title_starts: Sequence[int]) -> TableGrid | None:
    if page.boxes[index].element.attr("role") in ("presentation", "none"):
        return None
    grid = _slots(page, index)
    if not grid:
        return None
    _join_signs(page, grid)
    texts = [list(dict.fromkeys(c for c in row.values() if c.length)) for row in grid.rows]
    if all(len(row) < 2 for row in texts):
        return None
    top = next(n for n, row in enumerate(grid.rows) if texts[n] and len(set(row.values())) > 1)
    grid.header = range(top, top + _header_length(page, texts[top:]))
    return None if _is_layout(page, grid, texts, title_starts) else grid


def _slots(page: Page, index: int) -> TableGrid | None:
    """Each cell in its rows and columns, as a browser sets them."""
    boxes = page.boxes
    by_tags = boxes[index].tag == "table"

    def tag_of(box: Box) -> str:
        if by_tags:
            return box.tag
        return _ROLES.get(box.element.attr("role") or "") or _DISPLAYS.get(box.style.display, "")

    lines = [
        (boxes[row].parent, list(outermost(boxes, row, lambda box: tag_of(box) in ("td", "th"))))
        for row in outermost(boxes, index, lambda box: tag_of(box) == "tr")
    ]
    cells: dict[int, TableCell] = {}
    rows: list[dict[int, TableCell]] = [{} for _ in lines]
    room = most_slots = _MOST_SLOTS_PER_CELL * sum(len(line) + 1 for _, line in lines)
    for row, (group, line) in enumerate(lines):
        column = 0
        for each in line:
            while column in rows[row]:
                column += 1
            box = boxes[each]
            header = tag_of(box) == "th" or boxes[group].tag == "thead"
            length = box.end - box.start - page.text.count(IMAGE, box.start, box.end)
            cells[each] = cell = TableCell(box, row, column, header, length)
            width = min(max(integer(box, "colspan", 1), 1), _WIDEST_CELL)
            height = integer(box, "rowspan", 1) or len(rows)
            for covered in range(row, min(row + max(height, 1), len(rows))):
                if lines[covered][0] != group:
                    break
                rows[covered] |= dict.fromkeys(range(column, column + width), cell)
                if (room := room - width) < 0:
                    return None
    columns = {cell.column for cell in cells.values()}
    return TableGrid(cells, rows) if len(rows) * len(columns) <= most_slots else None


def _join_signs(page: Page, grid: TableGrid) -> None:
    """Take out each column that holds only signs, and put them with their numbers."""
    signs = {
        index: side
        for index, cell in grid.cells.items()
        if cell.length <= 2 and (side := _SIGNS.get(page.text[cell.box.start : cell.box.end]))
    }
    for column, side in sorted({grid.cells[i].column: side for i, side in signs.items()}.items()):
        pairs = [(row[column], row.get(column + side)) for row in grid.rows if column in row]
        alone = {cell: other for cell, other in pairs if cell.length and cell is not other}
        boxes = {page.box_of[cell.box.element]: other for cell, other in alone.items()}
        if not all(other and signs.get(index) == side for index, other in boxes.items()):
            continue
        for index, other in boxes.items():
            if other:
                grid.cells[index], other.has_sign = other, True
        for cell, other in pairs:
            if cell is other and cell.column == column:
                cell.column += 1
        for row in grid.rows:
            row.pop(column, None)


def _is_layout(
    page: Page, grid: TableGrid, texts: list[list[TableCell]], title_starts: Sequence[int]
) -> bool:
    """It is if its cells hold parts of a page. `texts` has each row's cells that hold text."""

    def titles_in(cell: TableCell) -> int:
        return bisect_left(title_starts, cell.box.end) - bisect_left(title_starts, cell.box.start)

    wide = [row for row in texts if len(row) > 1]
    long = [cell for cell in grid.cells.values() if cell.length > _LONGEST_LABEL]
    names_columns = grid.header and len(wide) > 1 and 2 < len(wide[0]) == len(wide[1])
    if names_columns or any(cell.header for row in wide for cell in row):
        return any(
            cell.length > _LONGEST_VALUE_UNDER_HEADER
            or (cell.length > _LONGEST_VALUE and titles_in(cell) > 1)
            for cell in long
        )
    if len(wide) == 1:
        if wide[0][0].length == 1 and not page.text[wide[0][0].box.start].isalnum():
            return True  # A bullet and its text.
        is_all = not long and sum(map(bool, texts)) == 1
        return not is_all or any(
            titles_in(c) or c.box.element.select_one("a, table") for c in wide[0]
        )
    return any(
        cell.length > _LONGEST_VALUE
        or 3 * len(wide) < len(texts)
        or (titles_in(cell) and len(page.lines_in(cell.box.span)) > 2)
        or cell.box.element.select_one("table, pre, h1, h2")
        for cell in long
    )


def _header_length(page: Page, texts: list[list[TableCell]]) -> int:
    """By tags, by a blank corner, or by a first row that is unlike the rest."""
    if count := len(list(takewhile(_is_header, texts[:-1] or texts))):
        return count
    left = min(row[0].column for row in texts if row)
    corner = list(takewhile(lambda row: len(row) > 1 and row[0].column > left, texts))
    if 0 < len(corner) <= _MOST_HEADER_ROWS:
        return len(corner)
    top, rest = texts[0], [row for row in texts[1:] if len(row) > 1]
    if not rest or any(cell.header or cell.length > _LONGEST_LABEL for cell in top):
        return 0

    def looks(row: list[TableCell]) -> set[tuple[bool, int]]:
        runs = [page.runs[page.runs_in(cell.box.span)[0]] for cell in row]
        styles = [page.boxes[run.box].style for run in runs]
        return {(style.weight >= BOLD, style.background) for style in styles}

    def values(row: list[TableCell]) -> int:
        return sum(bool(_VALUE.match(page.text, *cell.box.span)) for cell in row)

    set_apart = len(looks(top)) == 1 and not any(looks(top) == looks(row) for row in rest[:2])
    over_values = len(top) > 2 and not values(top) and all(map(values, rest[:2]))
    return int(set_apart or over_values)


def _is_header(row: list[TableCell]) -> bool:
    return bool(row) and row[-1].column > 0 and all(cell.header for cell in row)
