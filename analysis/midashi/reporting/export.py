"""Tables as files. Whatever a cell's text is, it stays text in every format."""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple

import msgspec

from midashi.errors import MidashiError
from midashi.reporting.latex import latex_table
from midashi.reporting.table import DASH, Cell, Table, as_table, without_repeated_notes

if TYPE_CHECKING:
    from pandas import DataFrame

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff]+")
FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]")
_MARKDOWN = re.compile(r"[\\`*_\[\]<>|&~$#]")


class TableFormat(NamedTuple):
    label: str
    suffix: str
    media_type: str
    write: Callable[[Sequence[Table]], bytes]


def export_tables(tables: Iterable["DataFrame"], table_format: str) -> bytes:
    if table_format not in TABLE_FORMATS:
        raise MidashiError(f"There is no format {table_format}. Use {', '.join(TABLE_FORMATS)}.")
    return TABLE_FORMATS[table_format].write([_on_one_line(table) for table in tables])


def _on_one_line(frame: "DataFrame") -> Table:
    """Line breaks would break rows, and other control characters drive terminals."""

    def line(text: str) -> str:
        return _CONTROL.sub(" ", text)

    table = frame if isinstance(frame, Table) else as_table(frame)
    if any(table.index.names) or table.index.dtype.kind != "i":  # As after `groupby` or `pivot`.
        table = table.reset_index()
    return Table(
        line(table.title),
        [column._replace(name=line(column.name)) for column in table.formats],
        [[line(cell) if isinstance(cell, str) else cell for cell in row] for row in table.rows],
        [line(note) for note in table.notes],
        line(table.signature),
        table.bold,
    )


def _aligned(rows: Sequence[Sequence[str]], numeric: Sequence[bool]) -> list[list[str]]:
    from rich.cells import cell_len

    widths = [max(3, *map(cell_len, column)) for column in zip(*rows, strict=True)]

    def padded(text: str, width: int, right: bool) -> str:
        padding = " " * (width - cell_len(text))
        return padding + text if right else text + padding

    return [list(map(padded, row, widths, numeric)) for row in rows]


def _plain_text(tables: Sequence[Table]) -> bytes:
    parts = ([*_text_lines(table), *table.footer, ""] for table in without_repeated_notes(tables))
    return "\n".join(map("\n".join, parts)).encode()


def _text_lines(table: Table) -> list[str]:
    header, rows, numeric = table.readable()
    head, *body = _aligned([header, *rows], numeric)
    lines = ["  ".join(row).rstrip() for row in (head, *body)]
    lines.insert(1, "-" * len("  ".join(head)))
    return [table.title, *lines]


def markdown_text(text: str) -> str:
    return _MARKDOWN.sub(r"\\\g<0>", text)


def _markdown(table: Table) -> str:
    header, rows, numeric = table.readable()
    head, *body = _aligned([list(map(markdown_text, row)) for row in (header, *rows)], numeric)
    rule = ["-" * (len(name) - 1) + "-:"[right] for name, right in zip(head, numeric, strict=True)]
    grid = "\n".join(f"| {' | '.join(row)} |" for row in (head, rule, *body))
    return "\n\n".join(
        [f"### {markdown_text(table.title)}", grid, *map(markdown_text, table.footer)]
    )


def _one_by_one(write: Callable[[Table], str]) -> Callable[[Sequence[Table]], bytes]:
    return lambda tables: "\n".join(write(table) + "\n" for table in tables).encode()


def _json(tables: Sequence[Table]) -> bytes:
    content = [
        {"title": t.title, "rows": t.records(), "notes": t.notes, "signature": t.signature}
        for t in tables
    ]
    return msgspec.json.format(msgspec.json.encode({"tables": content})) + b"\n"


def _csv(tables: Sequence[Table]) -> bytes:
    """One rectangle for all tables, with the byte order mark by which Excel knows UTF-8."""
    import pandas as pd

    def safe(cell: Cell) -> str:
        return f"'{cell}" if isinstance(cell, str) and FORMULA.match(cell) else str(cell)

    frames = [table.astype(object).where(table.notna(), DASH) for table in tables]
    whole = pd.concat(frames, keys=range(len(frames))) if frames else pd.DataFrame()
    of_row = [table for table in tables for _ in table.index]
    if len(tables) > 1:
        whole.insert(0, "Table", [table.title for table in of_row], allow_duplicates=True)
    if any(table.notes for table in tables):
        whole["Notes"] = [" ".join(table.notes) for table in of_row]
    if any(table.signature for table in tables):
        whole["Signature"] = [table.signature for table in of_row]
    cells = whole.map(safe, na_action="ignore").rename(columns=safe)
    return cells.to_csv(index=False, lineterminator="\r\n").encode("utf-8-sig")


def _xlsx(tables: Sequence[Table]) -> bytes:
    from midashi.reporting.workbook import workbook

    return workbook(tables)


TABLE_FORMATS = {
    "csv": TableFormat("CSV", "csv", "text/csv", _csv),
    "xlsx": TableFormat(
        "Excel", "xlsx", "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet", _xlsx
    ),
    "md": TableFormat("Markdown", "md", "text/markdown", _one_by_one(_markdown)),
    "tex": TableFormat("LaTeX", "tex", "application/x-tex", _one_by_one(latex_table)),
    "json": TableFormat("JSON", "json", "application/json", _json),
    "table": TableFormat("Plain text", "txt", "text/plain", _plain_text),
}
