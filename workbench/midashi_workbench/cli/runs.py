from pathlib import Path

import click

from midashi.batch import Workers
from midashi_workbench.cli.dataset_options import dataset_options
from midashi_workbench.cli.evaluate import print_evaluation
from midashi_workbench.cli.options import workers_options, workspace_option
from midashi_workbench.cli.output import Output, output_options
from midashi_workbench.cli.terminal import fail_on, note, progress_bar
from midashi_workbench.evaluation.runs import (
    layout_of,
    open_set_table,
    recorded_table,
    repeat_run,
    runs_table,
    verdict_on,
)
from midashi_workbench.store.datasets import Dataset
from midashi_workbench.store.runs import list_runs, read_run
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
    """Show a run's figures as they were recorded."""
    output.write([recorded_table(run_id, read_run(Workspace(workspace), run_id))])


@command.command()
@run_argument
@output_options
@workers_options
@workspace_option
def repeat(run_id: str, output: Output, workers: Workers, workspace: Path) -> None:
    """Run it again without the cache. Exits with 1 if the figures differ, and says what changed."""
    run = read_run(Workspace(workspace), run_id)
    with progress_bar("Scoring") as progress:
        evaluation = repeat_run(Workspace(workspace), run, workers, progress)
    failed = print_evaluation(evaluation, layout_of(run), output)
    same, message = verdict_on(run, evaluation)
    note(*message.split("\n"))
    fail_on(failed=failed or not same)


@command.command("open-set")
@dataset_options
@output_options
def open_set(dataset: Dataset, output: Output) -> None:
    """List each use of a dataset's open set."""
    output.write([open_set_table(dataset)])
