"""A table of results: a pandas DataFrame with its title, notes and signature beside it."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from html import escape
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

if TYPE_CHECKING:
    from pandas import DataFrame
else:
    DataFrame = object  # See `_with_pandas`.

Cell = str | int | float | None
"""Text is always shown as it is. None is an undefined figure, which pandas has as missing."""
CellAddress = tuple[int, str]
"""A cell, by its row's number and its column's name."""

DASH = "–"


class Column(NamedTuple):
    name: str
    format: str = ".3f"
    """For its floats."""
    bracketed: bool = False
    """Where people read the table, it stands in brackets after the column before it."""


class TableText(NamedTuple):
    """A table as people read it."""

    header: list[str]
    rows: list[list[str]]
    numeric: list[bool]
    """For each column, whether it aligns right."""


class Table(DataFrame):
    """What you sort or filter out of it is a table too, with the same title and notes."""

    _metadata: ClassVar = ["title", "notes", "signature", "bold", "_formats"]
    title = ""
    notes: Sequence[str] = ()
    signature = ""
    """What is needed to tell whether two tables are comparable."""
    bold: Sequence[str] = ()
    """The columns whose best is set in bold, among the rows that share their first cell."""
    _formats: Mapping[str, Column] = MappingProxyType({})

    def __new__(cls, *_args: object, **_options: object) -> "Table":
        return object.__new__(_with_pandas())

    def __init__(
        self,
        title: str,
        columns: Sequence[Column | str],
        rows: Iterable[Sequence[Cell]],
        notes: Sequence[str] = (),
        signature: str = "",
        bold: Sequence[str] = (),
    ) -> None:
        names = [column if isinstance(column, str) else column.name for column in columns]
        names = [name + "'" * names[:n].count(name) for n, name in enumerate(names)]  # Unique.
        cells = list(zip(*rows, strict=True)) or [()] * len(names)
        super().__init__(dict(zip(names, map(_array, cells), strict=True)))  # type: ignore[call-arg]
        self.title, self.notes, self.signature, self.bold = title, notes, signature, bold
        self._formats = {column.name: column for column in columns if isinstance(column, Column)}

    @property
    def formats(self) -> list[Column]:
        return [self._formats.get(name) or Column(str(name)) for name in self.columns.tolist()]

    @property
    def rows(self) -> list[list[Cell]]:
        cells = self.to_numpy(object, copy=True, na_value=None)  # type: ignore[arg-type]
        return list(cells.tolist())

    @property
    def footer(self) -> list[str]:
        return [*self.notes, *([f"Signature: {self.signature}"] if self.signature else [])]

    def records(self) -> list[dict[str, Cell]]:
        """The rows by column name, with None for an undefined figure."""
        names = [column.name for column in self.formats]
        return [dict(zip(names, row, strict=True)) for row in self.rows]

    def best_cells(self) -> set[CellAddress]:
        """There is no best of one, nor of several that are all alike."""
        rivals: dict[tuple[Cell, str], dict[int, float]] = defaultdict(dict)
        for number, row in enumerate(self.records() if self.bold else ()):
            for name in self.bold:
                if isinstance(value := row.get(name), float):
                    rivals[next(iter(row.values())), name][number] = round(value, 3)
        return {
            (number, name)
            for (_, name), values in rivals.items()
            for low, high in [(min(values.values()), max(values.values()))]
            for number, value in values.items()
            if low < value == high
        }

    def readable(self) -> TableText:
        columns, rows = self.formats, self.rows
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

    @property
    def _constructor(self) -> Callable[..., "Table"]:
        return as_table  # How pandas makes the result of an operation.

    def __reduce__(self) -> tuple[object, ...]:
        return Table.__new__, (Table,), self.__getstate__()

    def __repr__(self) -> str:
        return "\n".join(filter(None, [self.title, super().__repr__(), *self.footer]))

    def _repr_html_(self) -> str:
        """For notebooks."""
        frame = super()._repr_html_() or ""  # type: ignore[misc]
        notes = "".join(f"<div><small>{escape(line)}</small></div>" for line in self.footer)
        return f"<b>{escape(self.title)}</b>{frame}{notes}"


def as_table(*args: Any, **options: Any) -> Table:
    """One without title or notes, from whatever makes a DataFrame."""
    table = Table.__new__(Table)
    super(Table, table).__init__(*args, **options)
    return table


@cache
def _with_pandas() -> type[Table]:
    """Tables join pandas when the first is made, so that help texts and workers never load it."""
    import pandas as pd

    return type("Table", (Table, pd.DataFrame), {})


def _array(cells: Sequence[Any]) -> object:
    """Left to itself, pandas turns counts with a gap into floats, and refuses broken file names."""
    import numpy as np
    import pandas as pd

    defined = [cell for cell in cells if cell is not None]
    if all(isinstance(cell, float) for cell in defined):
        return np.array(cells, float)
    if all(type(cell) is int for cell in defined):
        return np.array(cells) if len(defined) == len(cells) else pd.Index(cells, dtype="Int64")
    return pd.Index(cells, dtype=object)


def without_repeated_notes(tables: Sequence[Table]) -> list[Table]:
    """For tables that are read together: a note stays on the first, a signature on the last."""
    copies, told = [table.copy(deep=False) for table in tables], set[str]()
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
