from pathlib import Path
from typing import get_args

import click

from midashi.wording import counted
from midashi_workbench.cli.dataset_options import dataset_options, split_option
from midashi_workbench.cli.options import PATH, choice
from midashi_workbench.cli.terminal import note
from midashi_workbench.exchange.corpora import CorpusFormat, export_corpus
from midashi_workbench.exchange.label_studio import LABELLING_CONFIG
from midashi_workbench.exchange.unlabelled import export_notes
from midashi_workbench.store.datasets import Dataset, Split
from midashi_workbench.store.open_set import FROM_COMMAND_LINE, select_pages

MOST_PAGES_NAMED = 100


@click.command()
@click.argument("target", type=PATH)
@dataset_options
@choice(
    "--format form",
    get_args(CorpusFormat),
    "gold-only leaves the pages out. Default: label-studio for .json, else portable.",
)
@split_option
def command(target: Path, dataset: Dataset, form: CorpusFormat | None, split: Split | None) -> None:
    """TARGET is a new folder, .zip file or .json file. Only finished, current gold is written."""
    pages = select_pages(dataset, split or "both", FROM_COMMAND_LINE)
    form = form or ("label-studio" if target.suffix.lower() == ".json" else "portable")
    export_corpus(dataset, pages.take("export"), form, target)
    note(f"Wrote {counted(len(pages.entries), 'page')} to {target}.")
    note(*export_notes(pages, MOST_PAGES_NAMED))
    if form == "label-studio":
        note("Give the project this labelling interface:")
        click.echo(LABELLING_CONFIG, nl=False)
