from typing import get_args

import click

from midashi.batch import Workers
from midashi.errors import MidashiError
from midashi_workbench.cli.dataset_options import (
    chosen_layers,
    dataset_options,
    layers_option,
    split_option,
)
from midashi_workbench.cli.options import choice, jobs_option
from midashi_workbench.cli.output import Output
from midashi_workbench.cli.terminal import fail_on
from midashi_workbench.store.datasets import Dataset, Split
from midashi_workbench.teamwork.merging import MergeRule, merge_dataset


@click.command()
@dataset_options
@choice(
    "--rule",
    get_args(MergeRule),
    "Unanimity keeps only pages whose headings and scopes all agree.",
    default="majority",
)
@layers_option
@split_option
@click.option("--replace", is_flag=True, help="Also replace imported, edited or adjudicated gold.")
@jobs_option
def command(
    dataset: Dataset,
    rule: MergeRule,
    layers: list[str],
    split: Split | None,
    replace: bool,
    jobs: int | None,
) -> None:
    report = merge_dataset(
        dataset, rule, chosen_layers(layers), split, replace_any=replace, workers=Workers(jobs)
    )
    if report.outcomes:
        Output().write([report.table()])
    fail_on(report.problems)
    if not report.outcomes:
        raise MidashiError(f"Nobody has marked a page of {dataset.name} yet.")
