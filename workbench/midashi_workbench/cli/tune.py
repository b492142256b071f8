from pathlib import Path
from typing import Literal

import click

from midashi.batch import Workers
from midashi.errors import MidashiError
from midashi.scoring import METRICS
from midashi.scoring.metrics import Average
from midashi.scoring.spans import Matching
from midashi_workbench.cli.dataset_options import average_option, dataset_options, matching_option
from midashi_workbench.cli.options import choice, number, pairs, settings_option, workers_options
from midashi_workbench.cli.output import Output, chart_option, output_options, write_chart
from midashi_workbench.cli.terminal import fail_on, note, progress_bar
from midashi_workbench.store.datasets import Dataset
from midashi_workbench.store.open_set import FROM_COMMAND_LINE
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
@number("--folds", 2, "Cross-validate by site, instead of testing the winner on the open set.")
@choice(
    "--split",
    ("closed", "both"),
    "The pages to use. Default: both, but closed if the split is locked.",
)
@click.option("--save", metavar="NAME", help="Save the winner as a system.")
@chart_option("the heat map or curve")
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
    split: Literal["closed", "both"] | None,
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
    search = Search(
        dataset,
        system,
        ranges | settings,
        objective,
        matching,
        average,
        folds,
        split,
        FROM_COMMAND_LINE,
    )
    with progress_bar("Searching") as progress:
        tuning = tune(search, workers, progress)

    output.write(tuning_tables(tuning))
    if chart:
        from midashi_workbench.evaluation.tuning.charts import main_chart

        write_chart(chart, main_chart(tuning, tuning.surface.best))
    if save:
        tuning.save(save)
        note(f"Saved {search.cell_name(tuning.surface.best)} as {save}.")
    fail_on(failed=tuning.failed)
