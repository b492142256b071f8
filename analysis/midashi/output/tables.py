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

_CELL_ROLES = {"cell": "td", "gridcell": "td", "columnheader": "th", "rowheader": "th"}
_VALUE = re.compile(r"\W*\d")
_LONGEST_LABEL = 60
_LONGEST_VALUE = 500
_LONGEST_VALUE_UNDER_HEADER = 4000
_MOST_SLOTS_PER_CELL = 20
"""Past this, spans would make the grid far larger than the page."""


class Cell(Struct, eq=False, gc=False):
    box: Box
    row: int
    """The first row that it covers."""
    column: int
    header: bool
    length: int
    """Of its text, less images."""
    filled: bool = False
    """Something in it is written out."""


@dataclass(eq=False)
class Grid:
    cells: dict[int, Cell]
    """By box."""
    rows: list[dict[int, Cell]]
    """By column. A cell stands in every slot that it spans."""
    header: range
    """The rows that name the columns. Those above them are captions."""

    @cached_property
    def columns(self) -> list[int]:
        """Less those that only make room. Ask once the cells have been filled."""
        return sorted({cell.column for cell in self.cells.values() if cell.filled})

    def is_alone(self, cell: Cell, row: int) -> bool:
        """Nothing else is written in the row."""
        return all(other is cell or not other.filled for other in self.rows[row].values())


def read_grid(page: Page, index: int, title_starts: Sequence[int]) -> Grid | None:
    """Of a `table`, or of an element that has that role."""
    boxes, table = page.boxes, page.boxes[index]
    if table.element.attr("role") in ("presentation", "none"):
        return None
    by_tags = table.tag == "table"

    def tag_of(box: Box) -> str:
        role = "" if by_tags else box.element.attr("role") or ""
        return "tr" if role == "row" else _CELL_ROLES.get(role, box.tag)

    lines = [
        (boxes[row].parent, list(outermost(boxes, row, lambda box: tag_of(box) in ("td", "th"))))
        for row in outermost(boxes, index, lambda box: tag_of(box) == "tr")
    ]
    cells: dict[int, Cell] = {}
    rows: list[dict[int, Cell]] = [{} for _ in lines]
    widest = sum(len(line) for _, line in lines)
    room = _MOST_SLOTS_PER_CELL * widest
    for row, (group, line) in enumerate(lines):
        column = 0
        for each in line:
            while column in rows[row]:
                column += 1
            box = boxes[each]
            header = tag_of(box) == "th" or boxes[group].tag == "thead"
            length = box.end - box.start - page.text.count(IMAGE, box.start, box.end)
            cells[each] = cell = Cell(box, row, column, header, length)
            columns = range(column, column + min(max(integer(box, "colspan", 1), 1), widest))
            for covered in range(row, min(row + (integer(box, "rowspan", 1) or widest), len(rows))):
                if lines[covered][0] != group:
                    break
                rows[covered] |= dict.fromkeys(columns, cell)
                if (room := room - len(columns)) < 0:
                    return None
    if len(rows) * len({cell.column for cell in cells.values()}) > _MOST_SLOTS_PER_CELL * widest:
        return None
    texts = [list(dict.fromkeys(cell for cell in row.values() if cell.length)) for row in rows]
    if _is_layout(page, list(cells.values()), texts, title_starts):
        return None
    top = next(n for n, row in enumerate(rows) if texts[n] and len(set(row.values())) > 1)
    return Grid(cells, rows, range(top, top + _header_length(page, texts[top:])))


def _is_layout(
    page: Page, cells: list[Cell], texts: list[list[Cell]], title_starts: Sequence[int]
) -> bool:
    """`texts` has, for each row, its cells that hold text."""

    def titles_in(cell: Cell) -> int:
        return bisect_left(title_starts, cell.box.end) - bisect_left(title_starts, cell.box.start)

    wide = [row for row in texts if len(row) > 1]
    long = [cell for cell in cells if cell.length > _LONGEST_LABEL]
    if not wide:
        return True
    if any(cell.header for row in wide for cell in row):
        return any(
            cell.length > _LONGEST_VALUE_UNDER_HEADER
            or (cell.length > _LONGEST_VALUE and titles_in(cell) > 1)
            for cell in long
        )
    if len(wide) == 1:
        return (
            bool(long)
            or any(row for row in texts if row is not wide[0])
            or any(titles_in(cell) or cell.box.element.select_one("a, table") for cell in wide[0])
        )
    return 3 * len(wide) < sum(map(bool, texts)) or any(
        cell.length > _LONGEST_VALUE or titles_in(cell) or cell.box.element.select_one("table, pre")
        for cell in long
    )


def _header_length(page: Page, texts: list[list[Cell]]) -> int:
    """By tags, else by a first row that looks unlike the rest or has words over numbers."""
    if count := len(list(takewhile(_is_header, texts[:-1]))):
        return count
    top, rest = texts[0], [row for row in texts[1:] if len(row) > 1]
    if not rest or any(cell.header or cell.length > _LONGEST_LABEL for cell in top):
        return 0

    def looks(row: list[Cell]) -> set[tuple[bool, int]]:
        runs = [page.runs[page.runs_in(cell.box.span)[0]] for cell in row]
        styles = [page.boxes[run.box].style for run in runs]
        return {(style.weight >= BOLD, style.background) for style in styles}

    def values(row: list[Cell]) -> int:
        return sum(bool(_VALUE.match(page.text, *cell.box.span)) for cell in row)

    set_apart = len(looks(top)) == 1 and not any(looks(top) == looks(row) for row in rest[:2])
    over_values = len(top) > 2 and not values(top) and all(map(values, rest[:2]))
    return int(set_apart or over_values)


def _is_header(row: list[Cell]) -> bool:
    return bool(row) and row[-1].column > 0 and all(cell.header for cell in row)
