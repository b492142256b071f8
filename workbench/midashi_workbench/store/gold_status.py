"""Whether a layer of a page has gold, whose marks it is, and if it has none, why."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

from midashi.structure import LAYERS, Layer, Structure
from midashi_workbench.store.annotations import GOLD, Annotation, authors, read_annotation
from midashi_workbench.store.datasets import Dataset, Split
from midashi_workbench.store.files import StoreError
from midashi_workbench.store.provenance import MergeInput, Provenance, layer_digest
from midashi_workbench.store.tasks import assignees, layers_to_mark


class GoldStatus(StrEnum):
    """Its value is the word that screens and tables show."""

    NONE = "none"
    IN_PROGRESS = "in progress"
    SKIPPED = "skipped"
    WAITING = "waiting"
    """Some of its annotators have finished, and others have not."""
    TO_MERGE = "to merge"
    OUT_OF_DATE = "out of date"
    """It was merged from marks that have changed since."""

    ONE_ANNOTATOR = "one annotator's"
    IMPORTED = "imported"
    EDITED = "edited"
    MAJORITY = "majority"
    UNANIMITY = "unanimity"
    ADJUDICATED = "adjudicated"


_BY_RULE = {
    "majority": GoldStatus.MAJORITY,
    "unanimity": GoldStatus.UNANIMITY,
    "adjudication": GoldStatus.ADJUDICATED,
}
_IN_GOLD_RECORD = frozenset((*_BY_RULE.values(), GoldStatus.IMPORTED, GoldStatus.EDITED))


@dataclass(frozen=True)
class PageLayer:
    """Everyone's records of one layer of one page."""

    page_id: str
    layer: Layer
    people: dict[str, Annotation]
    """Those whose marks count, or will when they are done."""
    gold: Annotation

    @cached_property
    def status(self) -> GoldStatus:
        """The gold record decides once the layer is begun there; until then, people's marks do."""
        state = self.gold.state(self.layer)
        if state == "done":
            return GoldStatus.OUT_OF_DATE if self.changed else made_how(self.gold, self.layer)
        if state != "not started":
            return GoldStatus(state)
        if self.answers:
            if self.waiting_for:
                return GoldStatus.WAITING
            return GoldStatus.TO_MERGE if len(self.people) > 1 else GoldStatus.ONE_ANNOTATOR
        states = {record.state(self.layer) for record in self.people.values()}
        if "in progress" in states:
            return GoldStatus.IN_PROGRESS
        return GoldStatus.SKIPPED if states == {"skipped"} else GoldStatus.NONE

    @property
    def author(self) -> str | None:
        """Whose record is the gold. None if the layer is not to be scored or exported."""
        if self.status is GoldStatus.ONE_ANNOTATOR:
            return next(iter(self.people))
        return GOLD if self.status in _IN_GOLD_RECORD else None

    @property
    def answers(self) -> dict[str, Structure]:
        """People's finished marks."""
        return {
            name: record.marks.only(self.layer)
            for name, record in self.people.items()
            if record.state(self.layer) == "done"
        }

    @property
    def waiting_for(self) -> list[str]:
        unfinished = ("not started", "in progress")
        return [name for name, r in self.people.items() if r.state(self.layer) in unfinished]

    @property
    def inputs(self) -> dict[str, MergeInput]:
        """What a merge would now be made from."""
        return {
            name: MergeInput(self.people[name].revision, layer_digest(marks, self.layer))
            for name, marks in self.answers.items()
        }

    @property
    def version(self) -> str:
        """Changes with the finished marks, but not with a note or another layer."""
        return " ".join(f"{name}:{used.digest}" for name, used in self.inputs.items())

    @property
    def changed(self) -> list[str]:
        """Who has finished, changed or reopened their marks since the gold was merged."""
        made = self.gold.provenance.get(self.layer)
        if made is None or made.rule is None:
            return []
        then, now = (
            {(name, used.digest) for name, used in inputs.items()}
            for inputs in (made.inputs, self.inputs)
        )
        return sorted({name for name, _ in then ^ now})


def made_how(gold: Annotation, layer: Layer) -> GoldStatus:
    """How a layer of the gold record came about, whether or not it is still current."""
    made, state = gold.provenance.get(layer, Provenance()), gold.state(layer)
    if state == "not started":
        return GoldStatus.NONE
    if made.rule and state == "done" and made.digest == layer_digest(gold.marks, layer):
        return _BY_RULE[made.rule]
    imported = made.source and not made.editors and state == "done"
    return GoldStatus.IMPORTED if imported else GoldStatus.EDITED


def page_layers(dataset: Dataset, page_id: str) -> dict[Layer, PageLayer]:
    due = assignees(dataset, page_id)
    names = sorted({*authors(dataset, page_id), *due} - {GOLD})
    records = {name: read_annotation(dataset, page_id, name) for name in names}
    gold = read_annotation(dataset, page_id, GOLD)
    assigned = layers_to_mark(dataset, page_id) if due else ()

    def counts(name: str, layer: Layer) -> bool:
        state = records[name].state(layer)
        return name in due or state == "done" if layer in assigned else state != "not started"

    return {
        layer: PageLayer(page_id, layer, {n: records[n] for n in names if counts(n, layer)}, gold)
        for layer in LAYERS
    }


def marked_layers(
    dataset: Dataset,
    layers: Sequence[Layer] = LAYERS,
    split: Split | None = None,
    without: Collection[str] = (),
) -> tuple[dict[str, list[PageLayer]], list[str]]:
    """By page, the layers that people mark; and a message for each page that cannot be read."""
    by_page, problems = {}, []
    for entry in dataset.entries(split):
        try:
            found = {} if entry.id in without else page_layers(dataset, entry.id)
        except StoreError as error:
            problems.append(str(error))
            continue
        if marked := [s for s in found.values() if s.layer in layers and s.people]:
            by_page[entry.id] = marked
    return by_page, problems
