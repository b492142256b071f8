"""Tables as an Excel workbook, a sheet each."""

import io
import re
from collections.abc import Sequence

from openpyxl import Workbook
from openpyxl.styles import Alignment, Font
from openpyxl.utils import get_column_letter
from rich.cells import cell_len

from midashi.reporting.table import DASH, Table, shown

MAX_SHEET_NAME = 28
"""Excel allows 31 characters; openpyxl adds a number to a name that is taken."""


def workbook(tables: Sequence[Table]) -> bytes:
    book = Workbook()
    if tables:
        book.remove(book.active)
    for table in tables:
        name = re.sub(r"[\\/*?:\[\]']", " ", table.title)[:MAX_SHEET_NAME].strip()
        sheet = book.create_sheet(name or "Table")
        body = [[DASH if cell is None else cell for cell in row] for row in table.rows]
        for row in (table.names, *body, (), *([text] for text in (table.title, *table.footer))):
            sheet.append(row)
        for row in sheet.iter_rows():
            for cell, column in zip(row, table.full_columns, strict=False):
                if isinstance(cell.value, str):
                    cell.data_type = "s"  # openpyxl takes text that starts with = for a formula.
                    cell.quotePrefix = True
                if isinstance(cell.value, float):
                    cell.number_format = _number_format(column.format)
                elif cell.value == DASH:
                    cell.alignment = Alignment(horizontal="right")
        for index, column in enumerate(table.full_columns):
            sheet.cell(1, index + 1).font = Font(bold=True)
            texts = [column.name, *(shown(row[index], column.format) for row in table.rows)]
            width = min(60, 2 + max(map(cell_len, texts)))
            sheet.column_dimensions[get_column_letter(index + 1)].width = width
        sheet.freeze_panes = "A2"
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()


def _number_format(python_format: str) -> str:
    fixed = re.fullmatch(r"\+?\.([1-9])([f%])", python_format)
    return "0." + "0" * int(fixed[1]) + fixed[2].strip("f") if fixed else "General"
