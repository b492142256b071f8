"""Write a dataset's pages and gold out, as a folder, a ZIP archive or one JSON file."""

import shutil
import zipfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Literal

import msgspec

from midashi.errors import MidashiError
from midashi_workbench.exchange.datasheet import datasheet
from midashi_workbench.exchange.label_studio import write_tasks
from midashi_workbench.exchange.portable import ABOUT_FILE, DATASHEET_FILE, About, corpus_files
from midashi_workbench.store.datasets import Dataset, PageEntry

CorpusFormat = Literal["portable", "gold-only", "label-studio"]


def write_file(
    dataset: Dataset, entries: Sequence[PageEntry], corpus_format: CorpusFormat, file: IO[bytes]
) -> None:
    """JSON for Label Studio, otherwise a ZIP archive."""
    if corpus_format == "label-studio":
        file.writelines(write_tasks(dataset, entries))
        return
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, data in _files(dataset, entries, corpus_format):
            archive.writestr(f"{dataset.name}/{name}", data)


def export_corpus(
    dataset: Dataset, entries: Sequence[PageEntry], corpus_format: CorpusFormat, target: Path
) -> None:
    """The target appears whole or not at all, and never in place of something else."""
    try:
        if target.exists() and not (target.is_dir() and not any(target.iterdir())):
            raise MidashiError(f"{target} already exists. Choose another name, or delete it.")
        target.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=".", dir=target.parent) as scratch:
            draft = Path(scratch, "draft")
            if corpus_format == "label-studio" or target.suffix.lower() == ".zip":
                with draft.open("wb") as file:
                    write_file(dataset, entries, corpus_format, file)
            else:
                for name, data in _files(dataset, entries, corpus_format):
                    (draft / name).parent.mkdir(parents=True, exist_ok=True)
                    (draft / name).write_bytes(data)
            if target.is_dir():
                target.rmdir()
            shutil.move(draft, target)
    except OSError as error:
        raise MidashiError(f"Could not write {target}: {error.strerror}.") from None


def _files(
    dataset: Dataset, entries: Sequence[PageEntry], corpus_format: CorpusFormat
) -> Iterator[tuple[str, bytes]]:
    pages = corpus_format == "portable"
    yield DATASHEET_FILE, datasheet(dataset, entries, pages=pages)
    if (about := About.of(dataset)) != About():
        yield ABOUT_FILE, msgspec.json.format(msgspec.json.encode(about)) + b"\n"
    yield from corpus_files(dataset, entries, pages=pages)
