"""Options of the commands that work on a dataset."""

from collections.abc import Sequence
from pathlib import Path
from typing import get_args

import click

from midashi.errors import MidashiError
from midashi.scoring import DEFAULT_MATCHING, MATCHINGS
from midashi.scoring.metrics import Average
from midashi.structure import LAYERS, Layer
from midashi_workbench.cli.options import choice, combined, workspace_option
from midashi_workbench.store.datasets import SPLITS, Dataset
from midashi_workbench.store.runs import SetName
from midashi_workbench.store.workspace import Workspace


def open_dataset(workspace: Path, dataset: str) -> Dataset:
    opened = Dataset(Workspace(workspace), dataset)
    if dataset == "demo":
        opened.workspace.start_with_demo()
    opened.entries()  # A wrong name or workspace is reported before anything is written.
    return opened


def listed(values: Sequence[str]) -> list[str]:
    """Repeated values and those separated by commas."""
    return [part.strip() for value in values for part in value.split(",") if part.strip()]


def chosen_layers(values: Sequence[str]) -> tuple[Layer, ...]:
    names = {name.lower() for name in listed(values)}
    for name in names.difference(LAYERS):
        raise MidashiError(f"There is no layer {name}. Choose from: {', '.join(LAYERS)}.")
    return tuple(layer for layer in LAYERS if layer in names or not names)


dataset_options = combined(
    "dataset",
    open_dataset,
    click.option("--dataset", required=True, metavar="NAME", help="The dataset."),
    workspace_option,
)
split_option = choice("--split", SPLITS, "Only the pages of this set. Default: both.")
set_option = choice(
    "--split",
    get_args(SetName),
    "The pages to use. Default: both, but closed if the split is locked.",
)
layers_option = click.option(
    "--layer",
    "layers",
    multiple=True,
    metavar="LAYER",
    help=f"One or more of {', '.join(LAYERS)}. Default: all.",
)
matching_option = choice(
    "--matching", MATCHINGS, "How closely a span must fit the gold's.", default=DEFAULT_MATCHING
)
average_option = choice(
    "--average", get_args(Average), "Over summed counts, or over pages.", default="micro"
)
