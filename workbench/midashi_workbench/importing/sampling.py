"""The heading paper's way to draw pages for labelling (§6.1.1)."""

from collections import Counter
from collections.abc import Sequence

from msgspec.structs import replace

from midashi.errors import MidashiError
from midashi_workbench.store.datasets import Dataset, Manifest, PageEntry, unused_dataset
from midashi_workbench.store.guideline import copy_guideline
from midashi_workbench.store.sightings import copy_sightings
from midashi_workbench.store.tasks import read_task, update_task

SAMPLE_SIZE = 200
PER_SITE = 1
PER_QUERY = 3


def sample(
    entries: Sequence[PageEntry],
    size: int = SAMPLE_SIZE,
    per_site: int = PER_SITE,
    per_query: int = PER_QUERY,
) -> list[PageEntry]:
    """Pages with text, from the middle by file size outwards, skipping those over a quota."""
    by_size = sorted((e for e in entries if e.text_length), key=lambda e: (e.size, e.id))
    middle = (len(by_size) - 1) / 2
    sites: Counter[str] = Counter()
    queries: Counter[str] = Counter()
    chosen: list[PageEntry] = []
    for rank in sorted(range(len(by_size)), key=lambda rank: abs(rank - middle)):
        entry = by_size[rank]
        if len(chosen) == size:
            break
        if sites[entry.site] < per_site and (not entry.query or queries[entry.query] < per_query):
            sites[entry.site] += 1
            queries[entry.query] += 1
            chosen.append(entry)
    return sorted(chosen, key=lambda entry: entry.id)


def copy_into(dataset: Dataset, entries: Sequence[PageEntry], name: str) -> Dataset:
    """A new dataset of these pages, with their marks, sets, lock, assignments and guideline."""
    unused_dataset(dataset.workspace, name)
    with dataset.staging() as scratch:
        for entry in entries:  # The long part, which nobody should have to wait for.
            dataset.stage_page(entry.id, scratch / "pages" / entry.id)
        with dataset.workspace.transaction():
            target = unused_dataset(dataset.workspace, name)
            current = tuple(dataset.entry(entry.id) for entry in entries)
            if [e.snapshot_sha256 for e in current] != [e.snapshot_sha256 for e in entries]:
                raise MidashiError("A page was captured again meanwhile. Draw the sample again.")
            for entry in entries:
                target.adopt_page(entry.id, scratch / "pages" / entry.id)
                dataset.copy_marks(entry.id, target)
            whole = dataset.manifest
            description = f"{len(entries)} of the {len(whole.pages)} pages of {dataset.name}."
            target.update(
                lambda _: Manifest(description, whole.credit, whole.split_locked, pages=current)
            )
            _copy_task(dataset, target, {entry.id for entry in entries})
            copy_guideline(dataset, target)
            copy_sightings(dataset, target)
    return target


def _copy_task(dataset: Dataset, target: Dataset, page_ids: set[str]) -> None:
    """Without it, the first to finish a page would make its gold, and no page would be blind."""
    task = read_task(dataset)
    if assignments := tuple(row for row in task.assignments if row.page in page_ids):
        update_task(target, lambda _: replace(task, assignments=assignments))
