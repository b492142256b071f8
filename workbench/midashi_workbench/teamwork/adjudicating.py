"""Adjudicate one layer of a page: agreed marks are taken, and a curator settles each dispute."""

from collections.abc import Mapping

from midashi.agreement.disputes import find_disputes
from midashi.agreement.merging import settled
from midashi.agreement.votes import LayerVotes
from midashi.errors import MidashiError
from midashi.structure import AnyMark, Layer, Structure
from midashi_workbench.store.annotations import GOLD, revising
from midashi_workbench.store.datasets import Dataset
from midashi_workbench.store.decisions import add_decisions, read_decisions
from midashi_workbench.store.gold_status import GoldStatus, page_layers
from midashi_workbench.store.provenance import layer_digest
from midashi_workbench.teamwork.merging import RULES, advance_gold, gold_kind


class Adjudication:
    def __init__(self, dataset: Dataset, page_id: str, layer: Layer) -> None:
        self.dataset, self.page_id, self.layer = dataset, page_id, layer
        self.standing = page_layers(dataset, page_id)[layer]
        if not self.standing.answers:
            raise MidashiError(f"Nobody has finished the {layer} of {page_id} yet.")
        self.ballot = LayerVotes(dataset.page(page_id), self.standing.answers, layer)
        self.agreed, self.disputes = find_disputes(self.ballot)
        self.chosen = self._valid(read_decisions(dataset, page_id, layer))
        """The key of a version by that of its dispute. A dispute that has changed is open again."""

    def decide(self, chosen: Mapping[str, str]) -> None:
        if valid := self._valid(chosen):
            add_decisions(self.dataset, self.page_id, self.layer, valid)
            self.chosen |= valid

    def taken(self) -> list[AnyMark]:
        return self.agreed + [
            mark
            for dispute in self.disputes
            for version in dispute.versions
            if self.chosen.get(dispute.key) == version.key
            for mark in version.marks
        ]

    def result(self) -> Structure:
        return settled(self.ballot, self.taken())

    def adjusted(self) -> list[AnyMark]:
        """Chosen marks that cross others, and so are cut short or left out of the result."""
        kept = set(map(self.ballot.identity, self.result().marks(self.layer)))
        return [mark for mark in self.taken() if self.ballot.identity(mark) not in kept]

    def is_saved(self) -> bool:
        """Whether the gold was made from these marks and these decisions."""
        if self.standing.status is not GoldStatus.ADJUDICATED:
            return False
        saved = self.standing.gold.provenance[self.layer].digest
        return saved == layer_digest(self.result(), self.layer)

    def would_replace(self) -> str:
        """The kind of gold in the way, if it is somebody's work and not a rule's."""
        kind = gold_kind(self.standing.gold, self.layer)
        return "" if kind in RULES else kind

    def save(self, curator: str, replacing: int | None = None) -> None:
        """`replacing` is the revision of the gold record that the curator has agreed to replace."""
        if undecided := len(self.disputes) - len(self.chosen):
            raise MidashiError(f"Disputes still open: {undecided}. Settle them first.")
        with revising(self.dataset, self.page_id, GOLD) as draft:
            kind = gold_kind(draft.current, self.layer)
            if kind and kind not in RULES and replacing != draft.current.revision:
                raise MidashiError(f"The page has {kind} gold. Confirm that it is to be replaced.")
            advance_gold(draft, self.standing, self.result(), "adjudication", curator)
        self.standing = page_layers(self.dataset, self.page_id)[self.layer]

    def _valid(self, chosen: Mapping[str, str]) -> dict[str, str]:
        return {
            dispute.key: version.key
            for dispute in self.disputes
            for version in dispute.versions
            if chosen.get(dispute.key) == version.key
        }
