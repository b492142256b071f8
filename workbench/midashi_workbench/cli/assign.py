from typing import Any

import click
from msgspec.structs import replace

from midashi.errors import MidashiError
from midashi_workbench.cli.dataset_options import (
    chosen_layers,
    dataset_options,
    layers_option,
    listed,
)
from midashi_workbench.cli.options import choice, number
from midashi_workbench.cli.output import Output, output_options
from midashi_workbench.cli.terminal import note
from midashi_workbench.store.datasets import SPLITS, Dataset
from midashi_workbench.store.people import person_name
from midashi_workbench.store.tasks import Task, read_task
from midashi_workbench.teamwork.assigning import assign
from midashi_workbench.teamwork.progress import progress_table, task_summary, team_progress


@click.command()
@click.argument("names", nargs=-1, metavar="[NAME]...")
@dataset_options
@number("--per-page", 1, "Annotators a page. At first 1.")
@layers_option
@click.option(
    "--blind/--no-blind", default=None, help="Hide gold and systems' output. At first on."
)
@click.option(
    "--proposals/--no-proposals",
    default=None,
    help="Propose marks from a person's own. At first on.",
)
@choice("--split", [*SPLITS, "all"], "Assign only this split. At first all.")
@number("--first", 0, "Assign only the first N pages; 0: all.")
@click.option(
    "--remove",
    multiple=True,
    metavar="NAME",
    help="Give this person's unfinished pages to the others.",
)
@output_options
def command(
    names: list[str],
    dataset: Dataset,
    layers: list[str],
    split: str | None,
    first: int | None,
    remove: list[str],
    output: Output,
    **given: Any,
) -> None:
    """Each NAME is added to the task. Settings that are not given stay as they are; with no names
    and no settings, nothing changes."""
    settings = {key: value for key, value in given.items() if value is not None}
    if layers:
        settings["layers"] = chosen_layers(layers)
    if split:
        settings["split"] = None if split == "all" else split
    if first is not None:
        settings["first_pages"] = first or None

    def changed(task: Task) -> Task:
        leaving = {person_name(name, task.people) for name in listed(remove)}
        for name in leaving.difference(task.people):
            raise MidashiError(f"{name} is not in the task of {dataset.name}.")
        staying = [name for name in task.people if name not in leaving]
        return replace(task, people=(*staying, *listed(names)), **settings)

    if names or remove or settings:
        assign(dataset, changed)
    progress = team_progress(dataset)
    note(task_summary(dataset, read_task(dataset)))
    if progress:
        output.write([progress_table(progress)])
