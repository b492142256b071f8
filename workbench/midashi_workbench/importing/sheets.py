"""Read a sheet of facts about pages, however a spreadsheet saved it."""

import csv
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from io import StringIO
from itertools import islice
from pathlib import Path

from turbohtml.detect import Detection, detect

from midashi.archives.zips import check_zip_size
from midashi.errors import MidashiError
from midashi.page.document import decode, read_markup
from midashi.reporting.export import FORMULA

SHEET_SUFFIXES = (".csv", ".tsv", ".xlsx")
MAX_ROWS = 1_000_000
_LAST_HEADER_ROW = 50
_WIDEST = 200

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


@dataclass(frozen=True)
class SheetRow:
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


def read_sheet(path: Path) -> list[SheetRow]:
    """The rows below the header, which is the row that names most of the known columns."""
    tables = _worksheets(path) if path.suffix.lower() == ".xlsx" else _delimited(read_text(path))
    best: tuple[int, int, list[list[str]]] = (0, 0, [])
    for table in tables:
        for index, cells in enumerate(table[:_LAST_HEADER_ROW]):
            names = set(map(_field, cells)) - {""}
            if not names.isdisjoint(("page", "url")) and len(names) > best[0]:
                best = len(names), index, table
    known, index, table = best
    if not known:
        raise MidashiError("the sheet has no header row with a column named file, page or url")
    names_in_order = [_field(cell) for cell in table[index]]
    for name in set(names_in_order) - {""}:
        if names_in_order.count(name) > 1:
            same = " and ".join(repr(cell) for cell in table[index] if _field(cell) == name)
            raise MidashiError(f"the columns {same} mean the same. Rename or delete one")
    rows = []
    for number, cells in enumerate(table[index + 1 :], index + 2):
        named = zip(names_in_order, cells, strict=False)
        values = {name: _value(cell) for name, cell in named if name}
        if any(values.values()) and cells != table[index]:
            rows.append(SheetRow(number, **values))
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


def _delimited(text: str) -> Iterator[list[list[str]]]:
    """The table that each separator gives. The right one has the fullest header."""
    for separator in ",;\t|":
        try:
            yield list(
                csv.reader(StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
            )
        except csv.Error as error:
            raise MidashiError(f"the sheet cannot be read ({error})") from None


def _worksheets(path: Path) -> Iterator[list[list[str]]]:
    import openpyxl

    try:
        check_zip_size(path)
        with path.open("rb") as file:
            for sheet in openpyxl.load_workbook(file, read_only=True, data_only=True).worksheets:
                sheet.reset_dimensions()
                rows = islice(sheet.iter_rows(values_only=True), MAX_ROWS)
                yield [
                    ["" if cell is None else str(cell) for cell in row[:_WIDEST]] for row in rows
                ]
    except Exception as error:  # openpyxl lets through whatever its parsers raise.
        raise MidashiError(f"the workbook cannot be read ({error})") from None
