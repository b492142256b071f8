"""The heading paper's way to draw pages for labelling (§6.1.1)."""

from collections import Counter
from collections.abc import Sequence

from msgspec.structs import replace

from midashi_workbench.store.datasets import Dataset, PageEntry, unused_dataset
from midashi_workbench.store.guideline import copy_guideline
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
    """A new dataset of these pages, with their marks, splits, assignments and guideline."""
    target = unused_dataset(dataset.workspace, name)
    task, page_ids = read_task(dataset), {entry.id for entry in entries}
    # Without these, the first to finish a page would make its gold, and no page would be blind.
    if assignments := tuple(row for row in task.assignments if row.page in page_ids):
        update_task(target, lambda _: replace(task, assignments=assignments))
    copy_guideline(dataset, target)
    for entry in entries:
        dataset.copy_page(entry.id, target, entry.id)
    description = f"{len(entries)} of the {len(dataset.entries())} pages of {dataset.name}."
    credit = dataset.manifest.credit
    target.update(lambda m: replace(m, description=description, credit=credit, pages=(*entries,)))
    return target
