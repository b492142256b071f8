"""What there is to say about a workspace's datasets and their pages, as rows."""

from collections.abc import Sequence

from midashi.reporting.table import Table
from midashi.structure import LAYERS, Layer
from midashi_workbench.store.datasets import (
    SPLITS,
    Dataset,
    PageEntry,
    dataset_names,
    split_duplicates,
)
from midashi_workbench.store.files import StoreError
from midashi_workbench.store.gold import read_gold
from midashi_workbench.store.gold_status import GoldStatus
from midashi_workbench.store.workspace import Workspace


def gold_states(dataset: Dataset, page_id: str) -> dict[Layer, str]:
    """For each layer: done, why it has no gold, or nothing if it is not started."""
    try:
        gold = read_gold(dataset, page_id)
    except StoreError:
        return dict.fromkeys(LAYERS, "unreadable")
    states = {layer: "" if s is GoldStatus.NONE else s.value for layer, s in gold.status.items()}
    return states | dict.fromkeys(gold.unmerged, "unmerged") | dict.fromkeys(gold.by_layer, "done")


def datasets_table(workspace: Workspace) -> Table:
    rows: list[tuple[str | int, ...]] = []
    for name in dataset_names(workspace):
        dataset = Dataset(workspace, name)
        sizes = (len(dataset.entries(split)) for split in (None, *SPLITS))
        rows.append((name, *sizes, len(dataset.splits()), len(dataset.manifest.removed)))
    headers = ("Dataset", "Pages", "Closed", "Open", "Sites", "Removed")
    return Table("Datasets", headers, tuple(rows))


def pages_table(dataset: Dataset, entries: Sequence[PageEntry], *, gold: bool = True) -> Table:
    """Saved as CSV or XLSX and edited, it can come back as a metadata sheet."""
    facts = ("Page", "Site", "Split", "Category", "Query", "URL")
    headers = (*facts, *(f"Gold: {layer}" for layer in LAYERS if gold), "Missing assets")
    rows = tuple(
        (
            *(e.id, e.site, e.split, e.category, e.query, e.url),
            *(gold_states(dataset, e.id).values() if gold else ()),
            e.missing_count,
        )
        for e in entries
    )
    return Table(f"Pages of {dataset.name}", headers, rows)


def moved_along(sites: Sequence[str]) -> list[str]:
    if not sites:
        return []
    return [f"{', '.join(sites)} moved too, so that pages with the same text stay in one set."]


def split_warnings(dataset: Dataset) -> list[str]:
    """Earlier releases let one text into both sets."""
    return [
        f"{one.id} ({one.split}) and {other.id} ({other.split}) have the same text. Remove one."
        for one, other in split_duplicates(dataset.entries())[:10]
    ]
