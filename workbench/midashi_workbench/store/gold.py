"""Which marks count as a page's gold."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from msgspec.structs import replace

from midashi.structure import LAYERS, Layer, Structure
from midashi_workbench.store.annotations import (
    GOLD,
    Annotation,
    Status,
    authors,
    read_annotation,
    revising,
    update_annotation,
)
from midashi_workbench.store.datasets import Dataset, PageEntry
from midashi_workbench.store.files import StoreError
from midashi_workbench.store.tasks import assignees, layers_to_mark

LIMITED_BY_SCORED: frozenset[Layer] = frozenset(("headings", "repeats"))
"""Segments need no such limit: only the text inside them is scored."""


@dataclass(frozen=True)
class Gold:
    by_layer: dict[Layer, Structure]
    """For each finished layer, that layer alone with the partial-gold limits of its record."""
    author: dict[Layer, str]
    """Whose record each layer comes from."""
    unmerged: tuple[Layer, ...] = ()
    """Layers that several people mark, or are to mark, and nobody has merged. Not scored."""


def read_gold(dataset: Dataset, page_id: str) -> Gold:
    """Each layer from the gold record if it is done there, else from a sole annotator."""
    gold = read_annotation(dataset, page_id, GOLD)
    open_layers = [layer for layer in LAYERS if gold.state(layer) == "not started"]
    people = read_people(dataset, page_id) if open_layers else {}
    by_layer, author, unmerged = {}, {}, []
    for layer in LAYERS:
        records = markers(dataset, page_id, people, layer) if layer in open_layers else {GOLD: gold}
        finished = [name for name, record in records.items() if record.state(layer) == "done"]
        if finished and len(records) > 1:
            unmerged.append(layer)
        elif finished:
            author[layer] = finished[0]
            by_layer[layer] = only_layer(records[finished[0]].marks, layer)
    return Gold(by_layer, author, tuple(unmerged))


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


def read_people(dataset: Dataset, page_id: str) -> dict[str, Annotation]:
    """The record of everyone who has marked the page or is assigned to it."""
    names = {*authors(dataset, page_id), *assignees(dataset, page_id)} - {GOLD}
    return {name: read_annotation(dataset, page_id, name) for name in sorted(names)}


def markers(
    dataset: Dataset, page_id: str, people: Mapping[str, Annotation], layer: Layer
) -> dict[str, Annotation]:
    """Those of `read_people` whose marks on a layer count, or will when they are done."""
    due = assignees(dataset, page_id) if people else ()
    if due and layer in layers_to_mark(dataset, page_id):
        return {name: r for name, r in people.items() if name in due or r.state(layer) == "done"}
    return {name: r for name, r in people.items() if r.state(layer) != "not started"}


def write_gold(dataset: Dataset, page_id: str, marks: Structure, provenance: str) -> Annotation:
    """Store the labelled layers of `marks` as finished gold, keeping the record's other layers."""

    def change(record: Annotation) -> Annotation:
        return replace(with_layers(record, marks), provenance=provenance)

    return update_annotation(dataset, page_id, GOLD, change, provenance)


def adopt_gold(dataset: Dataset, page_id: str) -> None:
    """Copy a sole annotator's finished layers to the gold record, where a curator can fix them."""
    with revising(dataset, page_id, GOLD) as draft:
        gold = read_gold(dataset, page_id)
        for layer, name in gold.author.items():
            if name != GOLD:
                credit = f"{layer} by {name}"
                record = with_layers(draft.current, gold.by_layer[layer])
                provenance = "; ".join(filter(None, (record.provenance, credit)))
                draft.advance(replace(record, provenance=provenance), f"Took the {credit}")


def with_layers(record: Annotation, marks: Structure) -> Annotation:
    """The record with the labelled layers of `marks`, done. The others keep their limits."""
    labelled = marks.layers
    old = record.marks
    kept: dict[str, Any] = {layer: getattr(old, layer) for layer in LAYERS if layer not in labelled}
    if "headings" in kept:
        kept["titles_only"] = old.titles_only
    if "repeats" in kept:
        kept["main_repeat_only"] = old.main_repeat_only
    if LIMITED_BY_SCORED.intersection(old.layers).difference(labelled):
        kept["scored"] = old.scored
    return replace(
        record,
        marks=replace(marks, **kept),
        status=record.status | dict.fromkeys(labelled, Status("done")),
        merges={layer: merge for layer, merge in record.merges.items() if layer not in labelled},
    )


def only_layer(marks: Structure, layer: Layer) -> Structure:
    return replace(marks, **{**dict.fromkeys(LAYERS), layer: marks.marks(layer)})
