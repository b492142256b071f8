"""A dataset's annotation task: its settings, and who is to mark which page."""

import re
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from msgspec import Struct

from midashi.structure import LAYERS, Layer
from midashi_workbench.store.annotations import Annotation, read_annotation
from midashi_workbench.store.datasets import Dataset, Split, dataset_names
from midashi_workbench.store.files import Record, StoreError, read_record, write_record
from midashi_workbench.store.workspace import Workspace

_EARLIER_CAPTURE = re.compile(r"(.+?)(\.old(-\d+)?)+")
"""The id under which `import --update` keeps a page, which has up to 90 characters of its own."""


class Assignment(Struct, frozen=True):
    page: str
    people: tuple[str, ...]


class Task(Record, frozen=True, omit_defaults=False):
    """Its settings hold on the pages that are assigned."""

    per_page: int = 1
    """How many people mark each page."""
    layers: tuple[Layer, ...] = LAYERS
    blind: bool = True
    """Those who mark a page see no gold and no system's output for it."""
    proposals: bool = True
    split: Split | None = None
    """Assign only the pages of this split."""
    first_pages: int | None = None
    """Assign only so many pages, as for a pilot."""
    people: tuple[str, ...] = ()
    assignments: tuple[Assignment, ...] = ()
    """In the order of the queues."""

    def pages_of(self, name: str) -> list[str]:
        return [assignment.page for assignment in self.assignments if name in assignment.people]


def read_task(dataset: Dataset) -> Task:
    """A dataset without a task has one that assigns nothing."""
    return _read(dataset)[0]


def readable_tasks(workspace: Workspace) -> dict[str, Task]:
    """By dataset. A damaged task closes its own dataset, where it is reported, and no other."""
    tasks = {}
    for name in dataset_names(workspace):
        with suppress(StoreError):
            tasks[name] = read_task(Dataset(workspace, name))
    return tasks


def assignees(dataset: Dataset, page_id: str) -> tuple[str, ...]:
    return _read(dataset)[1].get(page_id, ())


def layers_to_mark(dataset: Dataset, page_id: str) -> tuple[Layer, ...]:
    return read_task(dataset).layers if assignees(dataset, page_id) else LAYERS


def is_finished(annotation: Annotation, layers: tuple[Layer, ...]) -> bool:
    return all(annotation.state(layer) in ("done", "skipped") for layer in layers)


def original_page(dataset: Dataset, page_id: str) -> str:
    """The assigned page of which this is an earlier capture, with its marks; else itself."""
    if earlier := _EARLIER_CAPTURE.fullmatch(page_id):
        assigned = (row.page for row in read_task(dataset).assignments)
        return next((other for other in assigned if other[:90] == earlier[1]), page_id)
    return page_id


def is_blind(dataset: Dataset, page_id: str, name: str) -> bool:
    """Whether the page is this person's in a blind task, and they have yet to finish it."""
    task = read_task(dataset)
    for own in {page_id, original_page(dataset, page_id)} if task.blind else ():
        if name in assignees(dataset, own):
            listed = own == page_id or any(entry.id == own for entry in dataset.entries())
            record = read_annotation(dataset, own if listed else page_id, name)
            if not is_finished(record, task.layers):
                return True
    return False


def blind_pages(dataset: Dataset, name: str) -> set[str]:
    """Those whose gold, others' marks and systems' output this person must not be shown."""
    own = set(read_task(dataset).pages_of(name))
    ids = (entry.id for entry in dataset.entries() if own)
    related = (id for id in ids if id in own or _EARLIER_CAPTURE.fullmatch(id))
    return {id for id in related if is_blind(dataset, id, name)}


def update_task(dataset: Dataset, change: Callable[[Task], Task]) -> Task:
    path = _path(dataset)
    with dataset.lock():
        task = change(read_record(path, Task) or Task())
        write_record(path, task)
    return task


def _path(dataset: Dataset) -> Path:
    return dataset.folder / "task.json"


def _read(dataset: Dataset) -> tuple[Task, dict[str, tuple[str, ...]]]:
    path = _path(dataset)
    try:
        stat = path.stat()
    except FileNotFoundError:
        return Task(), {}
    return _indexed(path, stat.st_ino, stat.st_mtime_ns, stat.st_size)


@lru_cache(maxsize=8)
def _indexed(path: Path, *file_version: int) -> tuple[Task, dict[str, tuple[str, ...]]]:
    task = read_record(path, Task) or Task()
    return task, {assignment.page: assignment.people for assignment in task.assignments}
