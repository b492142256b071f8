from pathlib import Path

import click

from midashi.api import TEXT_LAYERS, with_default_layers
from midashi.errors import MidashiError
from midashi.output.small_screen import rebuild
from midashi.systems import DEFAULT_SYSTEM
from midashi.wording import counted
from midashi_workbench.cli.dataset_options import open_dataset
from midashi_workbench.cli.options import PATH, settings_option, workspace_option
from midashi_workbench.cli.terminal import note
from midashi_workbench.evaluation.answers import answer, name_with_settings
from midashi_workbench.exchange.small_screen import write_small_pages
from midashi_workbench.importing.loose_pages import LoosePages
from midashi_workbench.store.systems import allow_system, find_system
from midashi_workbench.store.workspace import Workspace


@click.command()
@click.argument("page")
@click.option("--output", "-o", required=True, type=PATH, help="A new folder or ZIP file.")
@click.option("--dataset", metavar="NAME", help="The page's dataset.")
@workspace_option
@click.option(
    "--system",
    default=DEFAULT_SYSTEM,
    metavar="NAME",
    help="Who gives the segments; in a dataset, also gold.",
)
@settings_option
@click.option("--links", is_flag=True, help="Keep links to the web.")
def command(
    page: str,
    output: Path,
    dataset: str | None,
    workspace: Path,
    system: str,
    settings: dict[str, str],
    links: bool,
) -> None:
    """PAGE is a saved page, or with --dataset a page's id."""
    store = Workspace(workspace)
    allow_system(store, system)
    if dataset:
        source = open_dataset(workspace, dataset)
        entry = source.entry(page)
        found = answer(source, page, name_with_settings(system, settings), "segments")
    else:
        chosen = find_system(store, system).with_settings(settings)
        loose = LoosePages([Path(page)])
        source = loose.dataset
        entry, *others = source.entries()
        if others:
            raise MidashiError(f"{page} holds {len(others) + 1} pages. Name one, or import them.")
        found = chosen(source.page(entry.id))
    if found.segments is None:
        raise MidashiError(f"{system} gives no segments for {page}.")
    original = source.page(entry.id)
    structure = with_default_layers(original, found, *TEXT_LAYERS)
    pages = rebuild(original, structure, links=links, url=entry.url)
    write_small_pages(pages, output)
    note(f"Wrote {counted(len(pages), 'page')} to {output}. Open index.html.")
