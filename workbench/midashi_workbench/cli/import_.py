from pathlib import Path
from typing import Any

import click

from midashi.structure import LAYERS, Layer
from midashi_workbench.cli.options import (
    PATH,
    combined,
    encoding_option,
    jobs_option,
    pairs,
    workspace_option,
)
from midashi_workbench.cli.terminal import fail_on, name_problems, note, print_row, progress_bar
from midashi_workbench.importing import ImportReport, Options, import_paths
from midashi_workbench.store.datasets import Dataset
from midashi_workbench.store.workspace import Workspace


def _selectors(
    headings: str | None, repeats: str | None, segments: str | None, content: str | None
) -> dict[Layer, str]:
    given = zip(LAYERS, (headings, repeats, segments, content), strict=True)
    return {layer: selector or "" for layer, selector in given}


selectors_options = combined(
    "selectors",
    _selectors,
    click.option(
        "--headings",
        metavar="SELECTOR",
        help="Gold: the titles, by CSS selector or XPath. h1,h2,h3 gives scopes by rank.",
    ),
    click.option("--repeats", metavar="SELECTOR", help="Gold: the blocks of the main list."),
    click.option("--segments", metavar="SELECTOR", help="Gold: the segments."),
    click.option("--content", metavar="SELECTOR", help="Gold: the main content."),
)


@click.command()
@click.argument("paths", nargs=-1, required=True, metavar="PATH_OR_URL...")
@click.option("--dataset", required=True, metavar="NAME", help="The dataset, made if it is new.")
@workspace_option
@click.option(
    "--metadata",
    "sheet",
    type=PATH,
    metavar="SHEET",
    help="A CSV or XLSX with URL, category, query and split.",
)
@selectors_options
@pairs(
    "--label labels",
    "NAME=KIND",
    "What a Label Studio label means: title, item, scope, block, segment, content or ignore.",
)
@click.option(
    "--update",
    is_flag=True,
    help="Replace earlier captures of these pages, moving their marks, and gold.",
)
@encoding_option
@click.option("--site", metavar="NAME", help="The site of all these pages.")
@click.option("--render", is_flag=True, help="Run the pages' scripts in Chromium first.")
@click.option(
    "--delay",
    type=click.FloatRange(0),
    default=1.0,
    metavar="SECONDS",
    help="Between pages from one host.",
)
@click.option(
    "--timeout",
    type=click.FloatRange(0.1),
    default=20.0,
    metavar="SECONDS",
    help="For one response.",
)
@jobs_option
def command(
    paths: list[str], dataset: str, workspace: Path, site: str | None, **given: Any
) -> None:
    """Takes pages, folders, ZIP, MHTML and WARC files, URLs, lists of URLs (.txt), Label Studio
    exports (.json), and sheets about the pages (.csv, .xlsx). A portable corpus brings its gold
    along."""
    options = Options(site=(site or "").strip(), **given)
    target, report = Dataset(Workspace(workspace), dataset), ImportReport()
    try:
        with progress_bar("Importing") as progress:
            import_paths(target, paths, options, progress, report=report)
    except KeyboardInterrupt:
        note(f"{dataset}: stopped ({report.summary}). The same command goes on from there.")
        raise
    print_report(report, dataset)


def print_report(report: ImportReport, dataset: str) -> None:
    """A line for each source. Ends the command with status 1 if any failed."""
    for outcome in report.outcomes:
        if outcome.result == "failed":
            name_problems([f"{outcome.source}: {outcome.message}"])
        else:
            page = f" as {outcome.entry.id}" if outcome.entry else ""
            message = f": {outcome.message}" if outcome.message else ""
            print_row(f"{outcome.result:9} {outcome.source}{page}{message}")
    note(*report.notes, f"{dataset}: {report.summary}.")
    fail_on(failed=bool(report.failed))
