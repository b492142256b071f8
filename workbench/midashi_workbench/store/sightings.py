"""When a person first saw others' marks on a task's page. What they change later is not their own.

Agreement takes their marks as they stood at that moment.
"""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from msgspec import Struct, field

from midashi.errors import MidashiError
from midashi_workbench.store.annotations import Annotation, authors, read_annotation, revising
from midashi_workbench.store.datasets import Dataset
from midashi_workbench.store.files import (
    Record,
    checked_name,
    read_record,
    reporting,
    write_record,
)
from midashi_workbench.store.journal import copy_folder
from midashi_workbench.store.tasks import assignees, blind_pages, original_page, read_task


class Sighting(Struct, frozen=True):
    """The person's own record at that moment."""

    text_sha256: str
    revision: int


class _Sightings(Record, frozen=True):
    pages: dict[str, Sighting] = field(default_factory=dict)


def read_sightings(dataset: Dataset, name: str) -> dict[str, Sighting]:
    """By page."""
    return (read_record(_path(dataset, name), _Sightings) or _Sightings()).pages


def note_sighting(dataset: Dataset, name: str, page_ids: Iterable[str]) -> None:
    """Call it before showing this person anyone else's marks, or gold, on these pages."""
    in_task = [(id, original_page(dataset, id)) for id in page_ids]
    in_task = [(shown, page_id) for shown, page_id in in_task if assignees(dataset, page_id)]
    if not in_task:
        return
    with dataset.lock():
        earlier, new = read_sightings(dataset, name), {}
        for shown, page_id in in_task:
            if page_id not in earlier and set(authors(dataset, shown)) - {name}:
                new[page_id] = Sighting("", 0)  # Unless the record can be read, none of it counts.
                with suppress(MidashiError):
                    own = read_annotation(dataset, page_id, name)
                    new[page_id] = Sighting(own.text_sha256, own.revision)
        if new:
            write_record(_path(dataset, name), _Sightings(earlier | new))


def show_all_but_blind_pages(dataset: Dataset, name: str) -> set[str]:
    """For what shows a whole dataset: gives the pages to leave out, and notes the rest as seen."""
    task, blind = read_task(dataset), blind_pages(dataset, name)
    if task.blind:
        note_sighting(dataset, name, (id for id in task.pages_of(name) if id not in blind))
    return blind


def record_at(dataset: Dataset, page_id: str, name: str, sighting: Sighting) -> Annotation | None:
    """None if the page has been captured again since, or the history has been lost."""
    with revising(dataset, page_id, name) as draft:
        is_same_text = draft.current.text_sha256 == sighting.text_sha256
        return draft.revision(sighting.revision) if is_same_text else None


def copy_sightings(dataset: Dataset, target: Dataset) -> None:
    if _folder(dataset).exists():
        with reporting(f"copy {_folder(dataset)}"):
            copy_folder(_folder(dataset), _folder(target))


def _folder(dataset: Dataset) -> Path:
    return dataset.folder / "sightings"


def _path(dataset: Dataset, name: str) -> Path:
    return _folder(dataset) / f"{checked_name(name, 'a person')}.json"
