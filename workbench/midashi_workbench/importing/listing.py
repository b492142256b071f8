"""What there is to say about a workspace's datasets and their pages, as rows."""

from collections.abc import Sequence

from midashi.reporting.table import Table
from midashi.structure import LAYERS, Layer
from midashi_workbench.store.annotations import authors, read_annotation
from midashi_workbench.store.datasets import SPLITS, Dataset, PageEntry, dataset_names
from midashi_workbench.store.files import StoreError
from midashi_workbench.store.gold import read_gold
from midashi_workbench.store.workspace import Workspace


def gold_states(dataset: Dataset, page_id: str) -> dict[Layer, str]:
    """For each layer: done, unmerged, in progress, skipped, unreadable, or empty if not started."""
    try:
        gold = read_gold(dataset, page_id)
        if len(gold.by_layer) == len(LAYERS):
            return dict.fromkeys(LAYERS, "done")
        records = [read_annotation(dataset, page_id, name) for name in authors(dataset, page_id)]
    except StoreError:
        return dict.fromkeys(LAYERS, "unreadable")

    def state(layer: Layer) -> str:
        if layer in gold.by_layer or layer in gold.unmerged:
            return "done" if layer in gold.by_layer else "unmerged"
        states = {record.state(layer) for record in records}
        return next((state for state in ("in progress", "skipped") if state in states), "")

    return {layer: state(layer) for layer in LAYERS}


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
