"""Tables as files. Whatever a cell's text is, it stays text in every format."""

import csv
import html
import io
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

import msgspec

from midashi.errors import MidashiError
from midashi.reporting.latex import latex_table
from midashi.reporting.table import DASH, Cell, Table

SCROLLING_ROWS = 30

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\ufffe\uffff]+")
FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]")
_MARKDOWN = re.compile(r"[\\`*_\[\]<>|&~$#]")


class TableFormat(NamedTuple):
    label: str
    suffix: str
    media_type: str
    write: Callable[[Sequence[Table]], bytes]


def export_tables(tables: Iterable[Table], table_format: str) -> bytes:
    if table_format not in TABLE_FORMATS:
        raise MidashiError(f"There is no format {table_format}. Use {', '.join(TABLE_FORMATS)}.")
    return TABLE_FORMATS[table_format].write([_on_one_line(table) for table in tables])


def html_table(table: Table, links: Mapping[tuple[int, str], str] | None = None) -> str:
    """A `<figure>` for `TABLE_CSS`. `links` has addresses by row number and column name."""
    header, rows, numeric = table.readable()
    aligns = [' class="number"' * is_number for is_number in numeric]

    def cell(row: int, column: int) -> str:
        text = html.escape(rows[row][column])
        if address := (links or {}).get((row, header[column])):
            text = f'<a href="{html.escape(address)}">{text}</a>'
        return f"<td{aligns[column]}>{text}</td>"

    head = "".join(
        f"<th{a}>{html.escape(name)}</th>" for a, name in zip(aligns, header, strict=True)
    )
    # Where the first column groups the rows, a rule parts the groups.
    firsts = [row[0] for row in rows]
    ruled = {n for n in range(1, len(rows)) if firsts[n] != firsts[n - 1]}
    ruled = ruled if len(ruled) + 1 == len(set(firsts)) <= len(rows) / 2 else set()
    body = "".join(
        f"<tr{' class=ruled' * (row in ruled)}>"
        f"{''.join(cell(row, column) for column in range(len(header)))}</tr>"
        for row in range(len(rows))
    )
    long = len(rows) > SCROLLING_ROWS
    notes = f"<p>{len(rows):,} rows.</p>" * long
    notes += "".join(f"<p>{html.escape(note)}</p>" for note in table.notes)
    if table.signature:
        notes += f"<details><summary>Signature</summary>{html.escape(table.signature)}</details>"
    return (
        f'<figure class="results"><figcaption>{html.escape(table.title)}</figcaption>'
        f"<div{' class=long' * long}>"
        f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table></div>"
        f"{notes}</figure>"
    )


TABLE_CSS = """
.results { margin: 0 0 1rem; --rule: color-mix(in srgb, currentColor 55%, transparent); }
.results figcaption { font-weight: 600; font-size: 1.05rem; margin-bottom: .35rem; }
.results > div { overflow: auto; width: fit-content; max-width: 100%; }
.results .long { max-height: 62vh; }
.results .long th { position: sticky; top: 0; background: var(--st-background-color, Canvas);
  box-shadow: inset 0 -1px var(--rule); }
.results table { border-collapse: collapse; font-size: .9rem; font-variant-numeric: tabular-nums;
  border-block: 1.5px solid var(--rule); }
.results th { font-weight: 600; border-bottom: 1px solid var(--rule); vertical-align: bottom; }
.results th, .results td { padding: .22rem .7rem; text-align: left; }
.results .ruled { border-top: 1px solid color-mix(in srgb, currentColor 18%, transparent); }
.results td.number, .results td:first-child { white-space: nowrap; }
.results .number { text-align: right; }
.results tbody tr:hover { background: color-mix(in srgb, currentColor 6%, transparent); }
.results a { color: inherit; text-decoration: underline dotted; text-underline-offset: .2em; }
.results a:hover { text-decoration-style: solid; }
.results p, .results details { font-size: .8rem; opacity: .75; margin: .25rem 0 0; max-width: 60rem;
  overflow-wrap: anywhere; }
.results summary { cursor: pointer; }
"""


def _on_one_line(table: Table) -> Table:
    """Line breaks would break rows, and other control characters drive terminals."""

    def line(text: str) -> str:
        return _CONTROL.sub(" ", text)

    return Table(
        line(table.title),
        [column._replace(name=line(column.name)) for column in table.full_columns],
        [[line(cell) if isinstance(cell, str) else cell for cell in row] for row in table.rows],
        [line(note) for note in table.notes],
        line(table.signature),
    )


def _aligned(rows: Sequence[Sequence[str]], numeric: Sequence[bool]) -> list[list[str]]:
    from rich.cells import cell_len

    widths = [max(3, *map(cell_len, column)) for column in zip(*rows, strict=True)]

    def padded(text: str, width: int, right: bool) -> str:
        padding = " " * (width - cell_len(text))
        return padding + text if right else text + padding

    return [list(map(padded, row, widths, numeric)) for row in rows]


def _plain_text(tables: Sequence[Table]) -> bytes:
    """Notes that every table has, such as the signature, are given once, at the end."""
    footers = [table.footer for table in tables]
    common = [line for line in footers[0] if all(line in f for f in footers)] if tables[1:] else []
    parts = [
        "\n".join([*_text_lines(table), *(line for line in table.footer if line not in common)])
        for table in tables
    ]
    return ("\n\n".join(filter(None, [*parts, "\n".join(common)])) + "\n").encode()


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

    def safe(cell: Cell) -> Cell:
        if isinstance(cell, str):
            return f"'{cell}" if FORMULA.match(cell) else cell
        return DASH if cell is None else cell

    names = ["Table"] * (len(tables) > 1) + [name for table in tables for name in table.names]
    names += ["Notes"] * any(table.notes for table in tables)
    names += ["Signature"] * any(table.signature for table in tables)
    names = list(dict.fromkeys(names))
    file = io.StringIO()
    writer = csv.writer(file)
    writer.writerow(map(safe, names))
    for table in tables:
        about = {"Table": table.title, "Notes": " ".join(table.notes), "Signature": table.signature}
        for record in table.records():
            writer.writerow(safe(record.get(name, about.get(name, ""))) for name in names)
    return file.getvalue().encode("utf-8-sig")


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
