"""Read a sheet of facts about pages, however a spreadsheet saved it."""

import csv
import re
import unicodedata
from collections.abc import Iterator
from io import StringIO
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple
from zipfile import BadZipFile

from turbohtml.detect import Detection, detect

from midashi.archives.zips import check_zip_size
from midashi.errors import MidashiError
from midashi.page.assets import is_url
from midashi.page.document import read_markup
from midashi.page.encoding import decode
from midashi.page.files import is_page_name
from midashi.reporting.export import FORMULA
from midashi_workbench.exchange.selectors import is_selector

SHEET_SUFFIXES = (".csv", ".tsv", ".xlsx", ".xlsm")
OTHER_SHEET_SUFFIXES = (".xls", ".xlsb", ".ods", ".numbers")
OTHER_SHEET = "a kind of spreadsheet that is not read. Save it as XLSX or CSV"
NO_HEADER = "the sheet has no header row with a column named file, page or url"
MAX_ROWS = 1_000_000
_LAST_HEADER_ROW = 50
_WIDEST = 200
_ADDRESS = re.compile(r"\w+://|[\w-]+(\.[\w-]+)+([:/?#]|$)")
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
    notes = []
    if path.suffix.lower() in OTHER_SHEET_SUFFIXES:
        raise MidashiError(OTHER_SHEET)
    if path.suffix.lower().startswith(".xls"):
        worksheets = dict(_worksheets(path))
        title = max(worksheets, key=lambda title: _header(worksheets[title])[0], default="")
        cells = worksheets.get(title, [])
        if others := [t for t in worksheets if t != title and _header(worksheets[t])[0]]:
            notes.append(f"only the worksheet {title} is read, and not {', '.join(others)}")
    else:
        cells = _delimited(read_text(path))
    rows = _rows(cells) if _header(cells)[0] else _bare_urls(cells)
    for index, row in enumerate(rows):
        if row.page and row.url and not _ADDRESS.match(row.url):  # It would become the site.
            notes.append(f"row {row.number}: {row.url!r} is no address")
            rows[index] = row._replace(url="")
    return Sheet(name, rows, named, "; ".join(notes[:10] + ["and so on"] * (len(notes) > 10)))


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

    def header_by(separator: str) -> tuple[int, list[str]]:
        """Line by line, so that an open quotation mark cannot hide the header."""
        opening = (line[:10_000] for line in lines[:_LAST_HEADER_ROW])
        rows: Cells = [next(_reader([line], separator), []) for line in opening]
        known, index = _header(rows)
        return known, rows[index]

    # A tab first: it cuts no address in one column.
    separator = max("\t,;|", key=lambda separator: header_by(separator)[0])
    known, names = header_by(separator)
    reader, cells, read = _reader(lines, separator), [], 0
    try:
        for row in reader:
            cells.append(row)
            if known and _swallows_rows(names, row, lines[read : reader.line_num], separator):
                raise MidashiError(
                    f"row {len(cells)} opens a quotation mark that it does not close"
                )
            read = reader.line_num
    except csv.Error as error:
        raise MidashiError(f"row {len(cells) + 1} cannot be read ({error})") from None
    known, index = _header(cells)
    for number, row in enumerate(cells[index + 1 :], index + 2):
        if known and any(map(str.strip, row[len(cells[index]) :])):
            raise MidashiError(
                f"row {number} has more cells than the header. "
                f"Put a cell that holds {separator!r} in quotation marks, or name the column"
            )
    return cells


def _swallows_rows(header: list[str], row: list[str], lines: list[str], separator: str) -> bool:
    """A cell may have several lines, but they do not look like rows."""
    if not any("\n" in cell or "\r" in cell for cell in row):
        return False
    try:
        list(_reader(lines, separator, strict=True))
    except csv.Error:
        return True
    names = list(map(_field, header))
    key = names.index("page" if "page" in names else "url")
    for name, cell in zip(names, row, strict=False):
        for parts in (line.split(separator) for line in cell.splitlines()[1:] if name != "content"):
            names_page = len(parts) > max(key, 1) and (
                is_page_name(parts[key]) or is_url(parts[key])
            )
            if names_page or (name and len(parts) >= len(header)):
                return True
    return False


def _reader(lines: list[str], separator: str, *, strict: bool = False) -> Any:
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _worksheets(path: Path) -> Iterator[tuple[str, Cells]]:
    """Those that are not hidden. A cell that shows an error, such as #N/A, is empty."""
    from openpyxl.reader.excel import ExcelReader

    try:
        check_zip_size(path)
        with path.open("rb") as file:
            reader = ExcelReader(file, read_only=True, data_only=True)
            reader.read()
            parts = {sheet.name: link.target for sheet, link in reader.parser.find_sheets()}
            for sheet in (s for s in reader.wb.worksheets if s.sheet_state == "visible"):
                sheet.reset_dimensions()
                cells = [
                    [
                        "" if c.value is None or c.data_type == "e" else str(c.value)
                        for c in row[:_WIDEST]
                    ]
                    for row in islice(sheet.iter_rows(), MAX_ROWS)
                ]
                # A sheet that is read as a stream does not list its merged cells.
                _fill_merged(cells, reader.archive.read(parts[sheet.title]))
                yield sheet.title, cells
    except BadZipFile:
        raise MidashiError("the workbook is damaged, or locked with a password") from None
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
