"""Where each layer of a page stands on its way from people's marks to gold."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from hashlib import sha256

from midashi.agreement.votes import statement
from midashi.structure import LAYERS, Layer, Structure
from midashi_workbench.store.annotations import GOLD, Annotation, read_annotation
from midashi_workbench.store.datasets import Dataset, Split
from midashi_workbench.store.files import StoreError
from midashi_workbench.store.gold import markers, only_layer, read_people

ADJUDICATION = "adjudication"


@dataclass(frozen=True)
class LayerWork:
    page_id: str
    layer: Layer
    people: dict[str, Annotation]
    """Those whose marks count, or will."""
    gold: Annotation

    @property
    def answers(self) -> dict[str, Structure]:
        """The finished marks."""
        return {
            name: only_layer(record.marks, self.layer)
            for name, record in self.people.items()
            if record.state(self.layer) == "done"
        }

    @property
    def waiting_for(self) -> list[str]:
        unfinished = ("not started", "in progress")
        return [name for name, r in self.people.items() if r.state(self.layer) in unfinished]

    @property
    def inputs(self) -> str:
        """Changes with the finished marks, but not with a note or another layer."""
        return _digest(name + layer_digest(m, self.layer) for name, m in self.answers.items())

    @property
    def is_out_of_date(self) -> bool:
        merge = self.gold.merges.get(self.layer)
        return merge is not None and merge.inputs != self.inputs

    @property
    def gold_state(self) -> str:
        if kind := gold_kind(self.gold, self.layer):
            return kind + ", out of date" * self.is_out_of_date
        if self.waiting_for or not self.answers:
            return "waiting" if self.waiting_for else "none"
        return "to merge" if len(self.people) > 1 else "one annotator's"


def gold_kind(gold: Annotation, layer: Layer) -> str:
    """The rule that made a layer of the gold record, or how else it came about; empty if none."""
    merge = gold.merges.get(layer)
    if gold.state(layer) == "not started":
        return ""
    if merge is None:
        return "imported or edited"
    if merge.result != layer_digest(gold.marks, layer) or gold.state(layer) != "done":
        return "edited"
    return "adjudicated" if merge.rule == ADJUDICATION else merge.rule


def layer_digest(marks: Structure, layer: Layer) -> str:
    return _digest(map(statement, marks.marks(layer)))


def page_standings(dataset: Dataset, page_id: str) -> dict[Layer, LayerWork]:
    people, gold = read_people(dataset, page_id), read_annotation(dataset, page_id, GOLD)
    return {
        layer: LayerWork(page_id, layer, markers(dataset, page_id, people, layer), gold)
        for layer in LAYERS
    }


def outdated_layers(dataset: Dataset, page_id: str) -> list[Layer]:
    """Those whose gold was merged from marks that have changed since."""
    if not read_annotation(dataset, page_id, GOLD).merges:
        return []
    return [layer for layer, s in page_standings(dataset, page_id).items() if s.is_out_of_date]


def standings(
    dataset: Dataset,
    layers: Sequence[Layer] = LAYERS,
    split: Split | None = None,
    without: Collection[str] = (),
) -> tuple[dict[str, list[LayerWork]], list[str]]:
    """By page, the layers that people mark; and a message for each page that cannot be read."""
    by_page, problems = {}, []
    for entry in dataset.entries(split):
        try:
            found = {} if entry.id in without else page_standings(dataset, entry.id)
        except StoreError as error:
            problems.append(str(error))
            continue
        if marked := [s for s in found.values() if s.layer in layers and s.people]:
            by_page[entry.id] = marked
    return by_page, problems


def _digest(parts: Iterable[str]) -> str:
    return sha256("\n".join(parts).encode()).hexdigest()[:16]
