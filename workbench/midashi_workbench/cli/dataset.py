from pathlib import Path

import click

from midashi.errors import MidashiError
from midashi.structure import Layer
from midashi.wording import counted
from midashi_workbench.cli.dataset_options import dataset_options, open_dataset
from midashi_workbench.cli.import_ import print_report, selectors_options
from midashi_workbench.cli.options import PATH, number, workspace_option
from midashi_workbench.cli.output import Output, output_options
from midashi_workbench.cli.terminal import note, print_row
from midashi_workbench.exchange.selectors import checked_selectors
from midashi_workbench.importing import ImportReport, Options, import_paths, sampling
from midashi_workbench.importing.listing import (
    datasets_table,
    moved_along,
    pages_table,
    split_warnings,
)
from midashi_workbench.importing.metadata import apply_selectors
from midashi_workbench.store.datasets import Dataset, Split
from midashi_workbench.store.workspace import Workspace

pages_argument = click.argument("pages", nargs=-1, required=True, metavar="PAGE...")
update_option = click.option("--update", is_flag=True, help="Replace gold that a page has.")


@click.group()
def command() -> None:
    """A PAGE is a page's id, as `list --dataset` shows it."""


@command.command("list")
@click.option("--dataset", metavar="NAME", help="List this one's pages.")
@workspace_option
@click.option("--removed", is_flag=True, help="List removed pages.")
@output_options
def list_(dataset: str | None, workspace: Path, removed: bool, output: Output) -> None:
    """List the datasets, or the pages of one."""
    if dataset:
        opened = open_dataset(workspace, dataset)
        entries = opened.manifest.removed if removed else opened.manifest.pages
        output.write([pages_table(opened, entries, gold=not removed)])
    else:
        output.write([datasets_table(Workspace(workspace))])


@command.command()
@pages_argument
@dataset_options
def missing(pages: list[str], dataset: Dataset) -> None:
    """List the stylesheets, images and fonts that pages lack."""
    for entry in map(dataset.entry, pages):
        for address in dataset.provenance(entry.id).missing_assets:
            print_row(entry.id, address)


@command.command()
@click.argument("new_name")
@dataset_options
def rename(new_name: str, dataset: Dataset) -> None:
    """Rename a dataset. Its marks and runs go with it."""
    from midashi_workbench.store.renaming import rename_dataset

    rename_dataset(dataset, new_name)
    note(f"{dataset.name} is now {new_name}.")


@command.command()
@pages_argument
@dataset_options
def remove(pages: list[str], dataset: Dataset) -> None:
    """Take pages out of a dataset. Their files and marks stay, for `restore`."""
    dataset.remove_pages(pages)
    note(f"Removed {counted(len(set(pages)), 'page')}. The marks are kept.")


@command.command()
@pages_argument
@dataset_options
def restore(pages: list[str], dataset: Dataset) -> None:
    """Bring removed pages back, with their marks."""
    dataset.restore_pages(pages)
    note(f"Restored {counted(len(set(pages)), 'page')}.")


@command.command()
@dataset_options
@click.option("--closed", multiple=True, metavar="SITE", help="Move a site to the closed set.")
@click.option("--open", "open_", multiple=True, metavar="SITE", help="Move it to the open set.")
@click.option("--lock/--unlock", default=None, help="A locked split cannot be changed.")
def split(dataset: Dataset, closed: list[str], open_: list[str], lock: bool | None) -> None:
    """Move sites between the closed and the open set. Prints each site's."""
    if both := set(closed) & set(open_):
        raise MidashiError(f"{min(both)} cannot be both closed and open.")
    moves: dict[str, Split] = dict.fromkeys(closed, "closed")
    moves.update(dict.fromkeys(open_, "open"))
    with dataset.workspace.transaction():
        if lock is False:
            dataset.lock_split(locked=False)
        if moves:
            note(*moved_along(dataset.set_splits(moves)))
        if lock:
            dataset.lock_split(locked=True)
    for site, name in sorted(dataset.splits().items()):
        print_row(name, site)
    note(*split_warnings(dataset))
    if dataset.manifest.split_locked:
        note("The split is locked.")


@command.command()
@click.argument("sheet", required=False, type=PATH)
@dataset_options
@click.option("--description", help="What the dataset is for.")
@click.option("--credit", help="Who made it, and its licence.")
@update_option
def metadata(
    sheet: Path | None, dataset: Dataset, description: str | None, credit: str | None, update: bool
) -> None:
    """Describe the dataset, or its pages from a sheet.

    SHEET is a CSV or XLSX with the pages' URL, site, category, query and split.
    """
    if sheet is None and description is None and credit is None:
        raise MidashiError("Give a sheet, --description or --credit.")
    with dataset.lock():
        dataset.describe(description, credit)
    if sheet:
        print_report(import_paths(dataset, [], Options(sheet=sheet, update=update)), dataset.name)


@command.command()
@click.argument("pages", nargs=-1, metavar="[PAGE]...")
@dataset_options
@selectors_options
@update_option
def gold(pages: list[str], dataset: Dataset, selectors: dict[Layer, str], update: bool) -> None:
    """Make gold from a CSS selector or XPath for each layer. With no PAGE, on all pages."""
    checked = checked_selectors(selectors)
    if not checked:
        raise MidashiError("Give a selector with --headings, --repeats, --segments or --content.")
    entries = map(dataset.entry, pages) if pages else dataset.entries()
    report = ImportReport()
    apply_selectors(dataset, {entry.id: checked for entry in entries}, report, update)
    print_report(report, dataset.name)


@command.command()
@dataset_options
@click.option("--into", required=True, metavar="NAME", help="The new dataset.")
@number("--size", 1, "Pages to draw.", default=200)
@number("--per-site", 1, "At most so many from one site.", default=1)
@number("--per-query", 1, "At most so many for one query.", default=3)
def sample(dataset: Dataset, into: str, size: int, per_site: int, per_query: int) -> None:
    """Draw pages of middling size into a new dataset. The heading paper drew its pages so."""
    drawn = sampling.sample(dataset.entries(), size, per_site, per_query)
    sampling.copy_into(dataset, drawn, into)
    short = f": no more fit {per_site} a site and {per_query} a query" * (len(drawn) < size)
    note(f"{into} has {counted(len(drawn), 'page')}{short}.")
