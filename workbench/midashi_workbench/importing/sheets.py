"""Read a sheet of facts about pages, however a spreadsheet saved it."""

import csv
import re
import unicodedata
from collections.abc import Iterator
from io import StringIO
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from turbohtml.detect import Detection, detect

from midashi.archives.capture import is_url
from midashi.archives.zips import check_zip_size
from midashi.errors import MidashiError
from midashi.page.document import read_markup
from midashi.page.encoding import decode
from midashi.reporting.export import FORMULA
from midashi_workbench.exchange.selectors import is_selector

SHEET_SUFFIXES = (".csv", ".tsv", ".xlsx")
NO_HEADER = "the sheet has no header row with a column named file, page or url"
MAX_ROWS = 1_000_000
_LAST_HEADER_ROW = 50
_WIDEST = 200
_MERGED = re.compile(rb'mergeCell ref="([A-Z]+)(\d+):[A-Z]+(\d+)"')

_HEADERS = {
    "page": "page pageid file filename path ファイル ファイル名 ページ",
    "url": "url address link アドレス",
    "site": "site domain サイト ドメイン",
    "category": "category genre カテゴリ カテゴリー 分類 ジャンル",
    "query": "query searchquery keyword keywords クエリ クエリー 検索語 検索クエリ キーワード",
    "split": "split set 分割 区分",
    "headings": "headings",
    "repeats": "repeats xpath",
    "segments": "segments",
    "content": "content",
}
_FIELDS = {header: name for name, headers in _HEADERS.items() for header in headers.split()}


class NoHeaderError(MidashiError):
    """The file is no sheet about pages."""


class SheetRow(NamedTuple):
    number: int
    """As the spreadsheet shows it."""
    page: str = ""
    url: str = ""
    site: str = ""
    category: str = ""
    query: str = ""
    split: str = ""
    headings: str = ""
    """This and the next three are selectors of the page's gold."""
    repeats: str = ""
    segments: str = ""
    content: str = ""


class Sheet(NamedTuple):
    name: str
    rows: list[SheetRow]
    named: bool
    """By the user. Otherwise it was found in a folder, and may be about something else."""
    note: str = ""


Cells = list[list[str]]


def read_sheet(path: Path, name: str, *, named: bool = True) -> Sheet:
    """The rows below the header, which is the row that names most of the known columns."""
    note = ""
    if path.suffix.lower() == ".xlsx":
        worksheets = dict(_worksheets(path))
        title = max(worksheets, key=lambda title: _header(worksheets[title])[0], default="")
        cells = worksheets.get(title, [])
        if others := [t for t in worksheets if t != title and _header(worksheets[t])[0]]:
            note = f"only the worksheet {title} is read, and not {', '.join(others)}"
    else:
        cells = _delimited(read_text(path))
    return Sheet(name, _rows(cells) if _header(cells)[0] else _bare_urls(cells), named, note)


def _header(cells: Cells) -> tuple[int, int]:
    """How many known columns it has, and its index."""
    best = 0, 0
    for index, row in enumerate(cells[:_LAST_HEADER_ROW]):
        names = set(map(_field, row)) - {""}
        if not names.isdisjoint(("page", "url")) and len(names) > best[0]:
            best = len(names), index
    return best


def _rows(cells: Cells) -> list[SheetRow]:
    index = _header(cells)[1]
    header, names = cells[index], list(map(_field, cells[index]))
    for name in set(names) - {""}:
        if names.count(name) > 1:
            same = " and ".join(repr(cell) for cell in header if _field(cell) == name)
            raise MidashiError(f"the columns {same} mean the same. Rename or delete one")
    rows = []
    for number, row in enumerate(cells[index + 1 :], index + 2):
        values = {name: _value(cell) for name, cell in zip(names, row, strict=False) if name}
        if any(values.values()) and row != header:
            rows.append(SheetRow(number, **values))
    if not all(is_selector(row.content) for row in rows if row.content):
        return [row._replace(content="") for row in rows]  # As scrapers name a page's text.
    return rows


def _bare_urls(cells: Cells) -> list[SheetRow]:
    """One column of addresses needs no header."""
    filled = {n: list(filter(None, map(_value, row))) for n, row in enumerate(cells, 1)}
    rows = [SheetRow(n, url=row[0]) for n, row in filled.items() if row]
    if not rows or not all(is_url(row.url) and len(filled[row.number]) == 1 for row in rows):
        raise NoHeaderError(NO_HEADER)
    return rows


def read_text(path: Path) -> str:
    data = read_markup(path)
    return decode(data, detect(data, Detection(language="Japanese")).encoding or "utf-8")


def _value(cell: str) -> str:
    """Our CSV files put an apostrophe before text that a spreadsheet would take for a formula."""
    text = cell.replace("\xa0", " ").strip()
    return text[1:] if text.startswith("'") and FORMULA.match(text, 1) else text


def _field(header: str) -> str:
    return _FIELDS.get(re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", header).lower()), "")


def _delimited(text: str) -> Cells:
    """By the separator that gives the fullest header. A row that may be misread is refused."""
    lines = StringIO(text + "\n", newline="").readlines()

    def known_columns(separator: str) -> int:
        opening = (line[:10_000] for line in lines[:_LAST_HEADER_ROW])
        return _header([row for line in opening for row in _reader([line], separator)])[0]

    separator = max("\t,;|", key=known_columns)  # A tab first: it cuts no address in one column.
    reader, cells, read = _reader(lines, separator), [], 0
    spanned: dict[int, list[str]] = {}
    try:
        for row in reader:
            cells.append(row)
            if any("\n" in cell or "\r" in cell for cell in row):
                spanned[len(cells)] = lines[read : reader.line_num]
            read = reader.line_num
    except csv.Error as error:
        raise MidashiError(f"row {len(cells) + 1} cannot be read ({error})") from None
    known, index = _header(cells)
    if known:
        _check_rows(cells, index, spanned, separator)
    return cells


def _check_rows(cells: Cells, index: int, spanned: dict[int, list[str]], separator: str) -> None:
    header = cells[index]
    for number, row in enumerate(cells[index + 1 :], index + 2):
        if number in spanned and _swallows_rows(header, row, spanned[number], separator):
            raise MidashiError(f"row {number} opens a quotation mark that it does not close")
        if any(map(str.strip, row[len(header) :])):
            raise MidashiError(
                f"row {number} has more cells than the header. "
                f"Put a cell that holds {separator!r} in quotation marks, or name the column"
            )


def _swallows_rows(header: list[str], row: list[str], lines: list[str], separator: str) -> bool:
    """A cell may have several lines, but those of a column that we read never look like rows."""
    try:
        list(_reader(lines, separator, strict=True))
    except csv.Error:
        return True
    read = (
        cell for name, cell in zip(header, row, strict=False) if _field(name) not in ("", "content")
    )
    later_lines = (line for cell in read for line in cell.splitlines()[1:])
    return any(line.count(separator) >= len(header) - 1 for line in later_lines)


def _reader(lines: list[str], separator: str, *, strict: bool = False) -> Any:
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _worksheets(path: Path) -> Iterator[tuple[str, Cells]]:
    import openpyxl

    try:
        check_zip_size(path)
        with path.open("rb") as file:
            for sheet in openpyxl.load_workbook(file, read_only=True, data_only=True).worksheets:
                sheet.reset_dimensions()
                rows = islice(sheet.iter_rows(values_only=True), MAX_ROWS)
                cells = [["" if c is None else str(c) for c in row[:_WIDEST]] for row in rows]
                with sheet._get_source() as source:  # Read-only sheets do not list merged cells.
                    _fill_merged(cells, source.read())
                yield sheet.title, cells
    except Exception as error:  # openpyxl lets through whatever its parsers raise.
        raise MidashiError(f"the workbook cannot be read ({error})") from None


def _fill_merged(cells: Cells, xml: bytes) -> None:
    """A cell that is merged down several rows holds for them all."""
    from openpyxl.utils import column_index_from_string

    for letters, first, last in _MERGED.findall(xml):
        column = column_index_from_string(letters.decode()) - 1
        top, *below = cells[int(first) - 1 : int(last)] or [[]]
        for row in below if column < len(top) else ():
            row += [""] * (column + 1 - len(row))
            row[column] = top[column]
