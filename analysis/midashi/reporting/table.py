"""A table of results, as every screen shows it and every export takes it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

Cell = str | int | float | None
"""Text is always shown as it is. None is an undefined figure."""

DASH = "–"


class Column(NamedTuple):
    name: str
    format: str = ".3f"
    """For its floats."""
    bracketed: bool = False
    """Where people read the table, it stands in brackets after the column before it."""


@dataclass(frozen=True)
class Table:
    title: str
    columns: Sequence[Column | str]
    rows: Sequence[Sequence[Cell]]
    notes: Sequence[str] = ()
    signature: str = ""
    """What is needed to tell whether two tables are comparable."""

    @property
    def full_columns(self) -> list[Column]:
        return [Column(column) if isinstance(column, str) else column for column in self.columns]

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.full_columns]

    @property
    def footer(self) -> list[str]:
        return [*self.notes, *([f"Signature: {self.signature}"] if self.signature else [])]

    def records(self) -> list[dict[str, Cell]]:
        """The rows by column name, as `pandas.DataFrame` takes them."""
        return [dict(zip(self.names, row, strict=True)) for row in self.rows]

    def readable(self) -> "Readable":
        columns = self.full_columns
        kept = [index for index, column in enumerate(columns) if not column.bracketed]
        rows = []
        for row in self.rows:
            texts: list[str] = []
            for column, cell in zip(columns, row, strict=True):
                if not column.bracketed:
                    texts.append(shown(cell, column.format))
                elif cell is not None:
                    texts[-1] += f" ({shown(cell, column.format)})"
            rows.append(texts)
        numeric = [not any(isinstance(row[index], str) for row in self.rows) for index in kept]
        return Readable([columns[index].name for index in kept], rows, numeric)


class Readable(NamedTuple):
    """A table as text."""

    header: list[str]
    rows: list[list[str]]
    numeric: list[bool]
    """For each column, whether it aligns right."""


def shown(cell: Cell, number_format: str = ".3f") -> str:
    if cell is None:
        return DASH
    if isinstance(cell, float):
        return format(cell, number_format.replace(".", "z."))  # z: no minus sign on a zero.
    return str(cell)
