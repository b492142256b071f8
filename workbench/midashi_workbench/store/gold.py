"""Reading and writing a page's gold."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass

from msgspec.structs import replace

from midashi.structure import LAYER_FIELDS, Layer, Structure
from midashi_workbench.store.annotations import (
    GOLD,
    Annotation,
    Status,
    revising,
)
from midashi_workbench.store.datasets import Dataset, PageEntry
from midashi_workbench.store.files import StoreError
from midashi_workbench.store.gold_status import GoldStatus, page_layers
from midashi_workbench.store.provenance import Provenance

LIMITED_BY_SCORED: frozenset[Layer] = frozenset(("headings", "repeats"))
"""Segments need no such limit: only the text inside them is scored."""


@dataclass(frozen=True)
class Gold:
    by_layer: dict[Layer, Structure]
    """For each layer with current gold, that layer alone with its partial-gold limits."""
    author: dict[Layer, str]
    """Whose record each of those layers comes from."""
    status: dict[Layer, GoldStatus]
    """Of every layer."""

    @property
    def unmerged(self) -> tuple[Layer, ...]:
        """Layers that several people mark, of whom some have finished, and nobody has merged."""
        unmerged = GoldStatus.WAITING, GoldStatus.TO_MERGE
        return tuple(layer for layer, status in self.status.items() if status in unmerged)


def read_gold(dataset: Dataset, page_id: str) -> Gold:
    """Each layer from the gold record if it is done and current, else from a sole annotator."""
    gold = Gold({}, {}, {})
    for layer, found in page_layers(dataset, page_id).items():
        gold.status[layer] = found.status
        if author := found.author:
            record = found.gold if author == GOLD else found.people[author]
            gold.by_layer[layer], gold.author[layer] = record.marks.only(layer), author
    return gold


def pages_with_gold(
    dataset: Dataset, entries: Iterable[PageEntry], layer: Layer | None = None
) -> Iterator[PageEntry]:
    """Those with readable gold for the layer, or for any. Reads no more than is asked for."""
    marked = dataset.marked_page_ids()
    for entry in entries:
        with suppress(StoreError):
            layers = read_gold(dataset, entry.id).by_layer if entry.id in marked else {}
            if layer in layers if layer else layers:
                yield entry


def adopt_gold(dataset: Dataset, page_id: str) -> None:
    """Copy a sole annotator's finished layers to the gold record, where a curator can fix them."""
    with revising(dataset, page_id, GOLD) as draft:
        gold = read_gold(dataset, page_id)
        for layer, name in gold.author.items():
            if name != GOLD:
                made = Provenance(annotator=name)
                record = with_layers(draft.current, gold.by_layer[layer], made)
                draft.advance(record, f"Took the {made.credit(layer)}")


def with_layers(record: Annotation, marks: Structure, provenance: Provenance) -> Annotation:
    """The record with the labelled layers of `marks`, done. The others keep their limits."""
    labelled, old = marks.layers, record.marks
    names = [name for layer in labelled for name in LAYER_FIELDS[layer]]
    if not LIMITED_BY_SCORED.intersection(old.layers).difference(labelled):
        names.append("scored")
    return replace(
        record,
        marks=replace(old, **{name: getattr(marks, name) for name in names}),
        status=record.status | dict.fromkeys(labelled, Status("done")),
        provenance=record.provenance | dict.fromkeys(labelled, provenance),
    )
