from pathlib import Path
from typing import get_args

import click

from midashi.batch import Workers
from midashi_workbench.cli.dataset_options import dataset_options
from midashi_workbench.cli.evaluate import checked_tables
from midashi_workbench.cli.options import choice, workers_options, workspace_option
from midashi_workbench.cli.output import Output, output_options
from midashi_workbench.cli.terminal import fail_on, note, progress_bar
from midashi_workbench.evaluation.runs import (
    layout_of,
    open_set_table,
    repeat_run,
    runs_table,
    show_run,
    verdict_on,
)
from midashi_workbench.store.datasets import Dataset
from midashi_workbench.store.open_set import FROM_COMMAND_LINE
from midashi_workbench.store.runs import SetName, list_runs, read_run
from midashi_workbench.store.workspace import Workspace

run_argument = click.argument("run_id", metavar="RUN")


@click.group()
def command() -> None:
    """A RUN is a run's id, as `list` shows it."""


@command.command("list")
@output_options
@workspace_option
def list_(output: Output, workspace: Path) -> None:
    """List the runs, latest first."""
    runs, problems = list_runs(Workspace(workspace))
    output.write([runs_table(runs)])
    fail_on(problems)


@command.command()
@run_argument
@output_options
@workspace_option
def show(run_id: str, output: Output, workspace: Path) -> None:
    """Show a run's tables as they were recorded."""
    output.write(show_run(Workspace(workspace), run_id, FROM_COMMAND_LINE))


@command.command()
@run_argument
@choice("--split", get_args(SetName), "The pages to use. Default: those of the run.")
@output_options
@workers_options
@workspace_option
def repeat(
    run_id: str, split: SetName | None, output: Output, workers: Workers, workspace: Path
) -> None:
    """Run it again without the cache. Exits with 1 if the figures differ, and says what changed."""
    run = read_run(Workspace(workspace), run_id)
    with progress_bar("Scoring") as progress:
        evaluation = repeat_run(
            Workspace(workspace), run, workers, progress, FROM_COMMAND_LINE, split
        )
    tables, failed = checked_tables(evaluation, layout_of(run))
    same, message, changes = verdict_on(run, evaluation, tables)
    output.write(tables if same else [*tables, changes])
    note(*message.split("\n"))
    fail_on(failed=failed or not same)


@command.command("open-set")
@dataset_options
@output_options
def open_set(dataset: Dataset, output: Output) -> None:
    """List each use of a dataset's open set."""
    output.write([open_set_table(dataset)])
