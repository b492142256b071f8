"""How commands give out tables and files."""

import sys
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import click

from midashi.errors import MidashiError
from midashi.reporting.export import TABLE_FORMATS, export_tables
from midashi.reporting.table import Table
from midashi_workbench.cli.options import PATH, Option, choice, combined

if TYPE_CHECKING:
    import altair as alt


@dataclass(frozen=True)
class Output:
    table_format: str | None = None
    path: Path | None = None
    usual: str = "table"
    """The format where neither the option nor the file's name gives one."""

    @property
    def format(self) -> str:
        suffix = self.path.suffix[1:].lower() if self.path else ""
        return self.table_format or (suffix if suffix in TABLE_FORMATS else self.usual)

    @property
    def is_terminal(self) -> bool:
        return self.path is None and sys.stdout.isatty()

    def write(self, tables: Iterable[Table]) -> None:
        if self.format == "xlsx" and self.is_terminal:
            raise MidashiError("A workbook cannot be shown in a terminal. Add --output FILE.xlsx.")
        data = export_tables(tables, self.format)
        if self.path:
            write_file(self.path, data)
        else:
            click.echo(data, nl=False)


def write_file(path: Path, data: bytes) -> None:
    try:
        path.write_bytes(data)
    except OSError as error:
        raise MidashiError(f"Could not write {path}: {error.strerror}.") from None


def write_chart(path: Path, chart: "alt.TopLevelMixin") -> None:
    from midashi.reporting.charts import CHART_TYPES, chart_file

    suffix = path.suffix[1:].lower()
    write_file(path, chart_file(chart, suffix if suffix in CHART_TYPES else "svg"))


def chart_option(what: str) -> Option:
    help = f"Also write {what}, as SVG, PDF or PNG by the file's name."
    return click.option("--chart", type=PATH, metavar="FILE", help=help)


output_options = combined(
    "output",
    Output,
    choice("--format table_format", TABLE_FORMATS, "Default: by the name of --output, else table."),
    click.option(
        "--output",
        "-o",
        "path",
        type=click.Path(dir_okay=False, path_type=Path),
        metavar="FILE",
        help="Write the tables to this file. Default: stdout.",
    ),
)
