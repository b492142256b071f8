from pathlib import Path

import click

from midashi.batch import Workers
from midashi.errors import MidashiError
from midashi.reporting.table import DASH, Cell, Table
from midashi.scoring import METRICS
from midashi.scoring.metrics import Average
from midashi.scoring.spans import Matching
from midashi_workbench.cli.dataset_options import average_option, dataset_options, matching_option
from midashi_workbench.cli.options import PATH, number, pairs, settings_option, workers_options
from midashi_workbench.cli.output import Output, output_options, write_file
from midashi_workbench.cli.terminal import fail_on, note, progress_bar
from midashi_workbench.store.datasets import Dataset
from midashi_workbench.store.systems import allow_system, base_name


@click.command()
@dataset_options
@click.option("--system", default="distance", metavar="NAME", help="The system to tune.")
@pairs(
    "--grid", "KEY=RANGE", "FIRST:LAST, FIRST:LAST:STEP or A,B,C. Default: the system's usual grid."
)
@settings_option
@click.option("--objective", metavar="METRIC", help=f"What to maximise: {', '.join(METRICS)}.")
@matching_option
@average_option
@number("--folds", 2, "Cross-validate by site over all pages.")
@click.option("--save", metavar="NAME", help="Save the winner as a system.")
@click.option("--chart", type=PATH, metavar="FILE.svg", help="Write the heat map or curve.")
@output_options
@workers_options
def command(
    dataset: Dataset,
    system: str,
    grid: dict[str, str],
    settings: dict[str, str],
    objective: str | None,
    matching: Matching,
    average: Average,
    folds: int | None,
    save: str | None,
    chart: Path | None,
    output: Output,
    workers: Workers,
) -> None:
    from midashi_workbench.evaluation.tuning.report import tuning_tables
    from midashi_workbench.evaluation.tuning.search import PRESETS, Search, tune

    allow_system(dataset.workspace, system)
    if both := grid.keys() & settings.keys():
        raise MidashiError(f"{min(both)} is given to both --grid and --set.")
    ranges = grid or PRESETS.get(base_name(dataset.workspace, system), {})
    search = Search(dataset, system, ranges | settings, objective, matching, average, folds)
    with progress_bar("Searching") as progress:
        tuning = tune(search, workers, progress)

    winner, cells = tuning_tables(tuning)
    if output.format == "table" and output.is_terminal:
        _print_heat_map(cells)
        output.write([winner])
    else:
        output.write([winner, cells])
    if chart:
        from midashi.reporting.charts import chart_svg
        from midashi_workbench.evaluation.tuning.charts import main_chart

        write_file(chart, chart_svg(main_chart(tuning)))
    if save:
        tuning.save(save)
        note(f"Saved {search.cell_name(tuning.surface.best)} as {save}.")
    fail_on(failed=tuning.failed)


def _print_heat_map(table: Table) -> None:
    """The grid, with the better cells in stronger blue."""
    from rich.console import Console
    from rich.table import Table as Layout
    from rich.text import Text

    from midashi_workbench.evaluation.tuning.report import colour_range

    low, high = colour_range([c for row in table.rows for c in row if isinstance(c, float)])

    def shaded(cell: Cell) -> Text:
        if not isinstance(cell, float):
            return Text(DASH if cell is None else str(cell))
        heat = max(0.0, (cell - low) / (high - low)) if high > low else 1.0
        paper = f"rgb({240 - int(225 * heat)},{245 - int(165 * heat)},{255 - int(95 * heat)})"
        ink = "bright_white" if heat > 0.55 else "black"
        return Text(f"{cell:.3f}".lstrip("0"), f"{'bold ' * (cell == high)}{ink} on {paper}")

    layout = Layout(box=None, padding=(0, 1, 0, 0))
    for name in table.names:
        layout.add_column(Text(name))
    for row in table.rows:
        layout.add_row(*map(shaded, row))
    Console().print(Text(table.title), layout, "", sep="\n")
