"""Whose marks a page opens on, and whether they are the ones that evaluation uses."""

from contextlib import suppress

from msgspec import Struct

from midashi.structure import LAYERS, Layer
from midashi_workbench.store.annotations import GOLD, Annotation, authors, read_annotation
from midashi_workbench.store.datasets import Dataset
from midashi_workbench.store.files import StoreError
from midashi_workbench.store.gold import read_gold
from midashi_workbench.store.gold_status import GoldStatus
from midashi_workbench.store.tasks import assignees
from midashi_workbench.translation import t


class GoldUse(Struct, frozen=True):
    """Whether evaluation uses a layer of a record."""

    counts: bool
    text: str
    instead: str = ""
    """The author whose marks are used in place of these."""


def usual_author(dataset: Dataset, page_id: str, curator: str) -> str:
    """The gold record if there is one, unless the page is the curator's to mark."""
    has_gold = GOLD in authors(dataset, page_id)
    return GOLD if has_gold and curator not in assignees(dataset, page_id) else curator


def gold_author(dataset: Dataset, page_id: str, layer: Layer) -> str:
    """Whose record holds a layer's gold: a sole annotator's marks are gold as they stand."""
    with suppress(StoreError):
        return read_gold(dataset, page_id).author.get(layer, GOLD)
    return GOLD


def gold_uses(
    dataset: Dataset, page_id: str, author: str, record: Annotation
) -> dict[Layer, GoldUse]:
    try:
        gold = read_gold(dataset, page_id)
        gold_record = record if author == GOLD else read_annotation(dataset, page_id, GOLD)
    except StoreError as error:
        return dict.fromkeys(
            LAYERS, GoldUse(False, t("This page is not scored: {cause}", cause=error))
        )

    def use(layer: Layer) -> GoldUse:
        used = gold.author.get(layer, GOLD if gold_record.state(layer) != "not started" else author)
        if used != author:
            if used == GOLD:
                return GoldUse(False, t("Not counted: evaluation uses the gold record."), used)
            text = t("Not counted: evaluation uses the marks of {name}.", name=used)
            return GoldUse(False, text, used)
        if layer in gold.author:
            return GoldUse(True, t("Counted: evaluation uses these marks as gold."))
        if gold.status[layer] is GoldStatus.OUT_OF_DATE:
            return GoldUse(False, t("Not counted until it is merged or adjudicated again."))
        if layer in gold.unmerged and author != GOLD:
            return GoldUse(False, t("Not counted until merged with the others' marks."))
        return GoldUse(False, t("Not counted until this layer is done."))

    return {layer: use(layer) for layer in LAYERS}
