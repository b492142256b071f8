from typing import get_args

import click

from midashi.batch import Workers
from midashi.errors import MidashiError
from midashi.wording import counted
from midashi_workbench.cli.confirming import can_ask, confirm, yes_option
from midashi_workbench.cli.dataset_options import (
    chosen_layers,
    dataset_options,
    layers_option,
    listed,
    split_option,
)
from midashi_workbench.cli.options import choice, jobs_option
from midashi_workbench.cli.output import Output
from midashi_workbench.cli.terminal import fail_on, note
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
@click.option(
    "--page", "pages", multiple=True, metavar="ID", help="One or more pages. Default: all."
)
@click.option("--replace-merged", is_flag=True, help="Give up gold that the other rule made.")
@click.option("--replace", is_flag=True, help="Give up imported, edited and adjudicated gold too.")
@click.option("--dry-run", is_flag=True, help="List what would change, and store nothing.")
@yes_option
@jobs_option
def command(
    dataset: Dataset,
    rule: MergeRule,
    layers: list[str],
    split: Split | None,
    pages: list[str],
    replace_merged: bool,
    replace: bool,
    dry_run: bool,
    yes: bool,
    jobs: int | None,
) -> None:
    """Gold that a page has is kept, unless a rule made it and it is out of date."""
    plan = merge_dataset(
        dataset,
        rule,
        chosen_layers(layers),
        split,
        pages=listed(pages) or None,
        replace_merged=replace_merged,
        replace_any=replace,
        dry_run=True,
        workers=Workers(jobs),
    )
    losing = plan.pages_losing_gold
    asks = losing and not (dry_run or yes) and can_ask()
    if plan.changes and (dry_run or asks):
        Output().write([plan.pages_table()])
    if asks:
        confirm(f"This replaces or withdraws gold on {counted(len(losing), 'page')}. Go on?")
    if not dry_run:
        plan.carry_out()
    if plan.outcomes:
        Output().write([plan.table()])
    if dry_run:
        note("This was a dry run: nothing has been stored.")
    fail_on(plan.problems)
    if not plan.outcomes:
        raise MidashiError(
            f"Nobody has marked {'those pages' if pages else 'a page'} of {dataset.name} yet."
        )
