"""A table of results: a pandas DataFrame with its title, notes and signature beside it."""

from collections.abc import Collection, Iterable, Sequence
from copy import copy
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    pass

Cell = str | int | float | None
"""Text is always shown as it is. None is an undefined figure, which the frame has as missing."""
CellAddress = tuple[int, str]
"""A cell, by its row's label in the frame and its column's name."""

DASH = "–"


class Column(NamedTuple):
    name: str
    format: str = ".3f"
    """For its floats."""
    bracketed: bool = False
    """Where people read the table, it stands in brackets after the column before it."""


class Table:
    """Sort or filter `frame` as you like: every export writes what it then holds."""

    def __init__(
        self,
        title: str,
        columns: Sequence[Column | str],
        rows: Iterable[Sequence[Cell]],
        notes: Sequence[str] = (),
        signature: str = "",
        best: Collection[CellAddress] = (),
    ) -> None:
        import pandas as pd  # Here, as help texts and worker processes make no table.

        self.title, self.notes = title, notes
        self.signature = signature
        """What is needed to tell whether two tables are comparable."""
        self.best = best
        """The cells to set in bold."""
        self._formats = {column.name: column for column in columns if isinstance(column, Column)}
        names = [column if isinstance(column, str) else column.name for column in columns]
        names = [name + "'" * names[:n].count(name) for n, name in enumerate(names)]  # Unique.
        cells = list(zip(*rows, strict=True)) or [()] * len(names)
        series = (pd.Series(column, dtype=_dtype(column)) for column in cells)
        self.frame: pd.DataFrame = pd.DataFrame(dict(zip(names, series, strict=True)))

    @property
    def columns(self) -> list[Column]:
        return [self._formats.get(name) or Column(str(name)) for name in self.frame.columns]

    @property
    def rows(self) -> list[list[Cell]]:
        cells = self.frame.to_numpy(object, copy=True)
        cells[self.frame.isna().to_numpy(bool)] = None
        rows: list[list[Cell]] = cells.tolist()
        return rows

    @property
    def footer(self) -> list[str]:
        return [*self.notes, *([f"Signature: {self.signature}"] if self.signature else [])]

    def records(self) -> list[dict[str, Cell]]:
        """The rows by column name, with None for an undefined figure."""
        names = [column.name for column in self.columns]
        return [dict(zip(names, row, strict=True)) for row in self.rows]

    def readable(self) -> "TableText":
        columns, rows = self.columns, self.rows
        kept = [index for index, column in enumerate(columns) if not column.bracketed] or [0]
        ends = [*kept[1:], len(columns)]

        def text(row: list[Cell], first: int, end: int) -> str:
            more = [
                shown(row[n], columns[n].format)
                for n in range(first + 1, end)
                if row[n] is not None
            ]
            return shown(row[first], columns[first].format) + f" ({', '.join(more)})" * bool(more)

        return TableText(
            [columns[index].name for index in kept],
            [[text(row, *span) for span in zip(kept, ends, strict=True)] for row in rows],
            [not any(isinstance(row[index], str) for row in rows) for index in kept],
        )

    def __repr__(self) -> str:
        return "\n".join([self.title, repr(self.frame), *self.footer])


class TableText(NamedTuple):
    """A table as people read it."""

    header: list[str]
    rows: list[list[str]]
    numeric: list[bool]
    """For each column, whether it aligns right."""


def without_repeated_notes(tables: Sequence[Table]) -> list[Table]:
    """For tables that are read together: a note stays on the first, a signature on the last."""
    copies, told = list(map(copy, tables)), set[str]()
    last = {table.signature: table for table in copies}
    for table in copies:
        table.notes = [note for note in table.notes if note not in told]
        table.signature = table.signature if last[table.signature] is table else ""
        told.update(table.notes)
    return copies


def shown(cell: Cell, number_format: str = ".3f") -> str:
    if cell is None:
        return DASH
    if isinstance(cell, float):
        return format(cell, number_format.replace(".", "z."))  # z: no minus sign on a zero.
    return str(cell)


def _dtype(cells: Sequence[Cell]) -> str:
    """Left to itself, pandas turns counts with a gap into floats, and refuses broken file names."""
    defined = [cell for cell in cells if cell is not None]
    if all(isinstance(cell, float) for cell in defined):
        return "float64"
    if all(type(cell) is int for cell in defined):
        return "int64" if len(defined) == len(cells) else "Int64"
    return "object"
