from typing import get_args

import click

from midashi.batch import Workers
from midashi.experiments.grid import BestCells, Ties
from midashi_workbench.cli.dataset_options import dataset_options, set_option
from midashi_workbench.cli.options import choice, workers_options
from midashi_workbench.cli.output import Output, output_options
from midashi_workbench.cli.terminal import fail_on, progress_bar
from midashi_workbench.evaluation.experiments import run_census, run_grid
from midashi_workbench.store.datasets import Dataset
from midashi_workbench.store.open_set import FROM_COMMAND_LINE, select_pages
from midashi_workbench.store.runs import SetName

command = click.Group()


@command.command()
@dataset_options
@set_option
@choice("--ties", get_args(Ties), "How a page with several best cells counts.", default="share")
@output_options
@workers_options
def grid(
    dataset: Dataset, split: SetName | None, ties: Ties, output: Output, workers: Workers
) -> None:
    """Count the pages whose best cell is each N1 and N2. Compares the groups too."""
    with progress_bar("Trying the grid") as progress:
        results = run_grid(select_pages(dataset, split, FROM_COMMAND_LINE), workers, progress)
    output.write(BestCells([trial for _, trial in results.pages], ties).tables(results.notes))
    fail_on(results.failures)


@command.command()
@dataset_options
@set_option
@output_options
@workers_options
def census(dataset: Dataset, split: SetName | None, output: Output, workers: Workers) -> None:
    """Count the pages with irregular HTML, by category."""
    with progress_bar("Reading") as progress:
        table, failures = run_census(
            select_pages(dataset, split, FROM_COMMAND_LINE), workers, progress
        )
    output.write([table])
    fail_on(failures)
