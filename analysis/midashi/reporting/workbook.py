"""Tables as an Excel workbook, a sheet each."""

import io
import re
from collections.abc import Sequence
from typing import Any

import pandas as pd
from openpyxl.styles import Alignment, Font
from rich.cells import cell_len

from midashi.reporting.table import DASH, Table, shown

MAX_SHEET_NAME = 28
"""Excel allows 31 characters, and a name that is taken gets a number."""


def workbook(tables: Sequence[Table]) -> bytes:
    file = io.BytesIO()
    with pd.ExcelWriter(file, engine="openpyxl") as writer:
        for table in tables or [Table("", [], [])]:
            name = re.sub(r"[\\/*?:\[\]']", " ", table.title)[:MAX_SHEET_NAME].strip()
            sheet = writer.book.create_sheet(name or "Table")
            table.to_excel(
                writer, sheet_name=sheet.title, index=False, na_rep=DASH, freeze_panes=(1, 0)
            )
            for row, text in enumerate((table.title, *table.footer), len(table) + 3):
                sheet.cell(row, 1, text)
            _style(sheet, table)
    return file.getvalue()


def _style(sheet: Any, table: Table) -> None:
    best = table.best_cells()
    for cells, column in zip(sheet.iter_cols(), table.formats, strict=False):
        for row, cell in enumerate(cells, -1):
            if isinstance(cell.value, str):
                cell.data_type = "s"  # openpyxl takes text that starts with = for a formula.
                cell.quotePrefix = True
            if isinstance(cell.value, float):
                cell.number_format = _number_format(column.format)
            elif cell.value == DASH:
                cell.alignment = Alignment(horizontal="right")
            if row < 0 or (row, column.name) in best:
                cell.font = Font(bold=True)
        texts = (shown(cell.value, column.format) for cell in cells[: len(table) + 1])
        sheet.column_dimensions[cells[0].column_letter].width = min(
            60, 2 + max(map(cell_len, texts))
        )


def _number_format(python_format: str) -> str:
    fixed = re.fullmatch(r"\+?\.([1-9])([f%])", python_format)
    return "0." + "0" * int(fixed[1]) + fixed[2].strip("f") if fixed else "General"
