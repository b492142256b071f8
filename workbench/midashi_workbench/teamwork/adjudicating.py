"""Adjudicate one layer of a page: agreed marks are taken, and a curator settles each dispute."""

from collections.abc import Iterable

from midashi.agreement.disputes import Dispute, DisputeVersion, find_disputes
from midashi.agreement.merging import as_layer
from midashi.agreement.votes import LayerVotes
from midashi.errors import MidashiError
from midashi.structure import AnyMark, Layer, Structure
from midashi_workbench.store.annotations import GOLD, revising
from midashi_workbench.store.datasets import Dataset
from midashi_workbench.store.decisions import add_decisions, read_decisions
from midashi_workbench.store.gold_status import GoldStatus, made_how, page_layers
from midashi_workbench.store.provenance import layer_digest
from midashi_workbench.teamwork.labels import status_label
from midashi_workbench.teamwork.merging import MADE_BY_PEOPLE, advance_gold
from midashi_workbench.translation import t, tn


class Adjudication:
    def __init__(self, dataset: Dataset, page_id: str, layer: Layer) -> None:
        self.dataset, self.page_id, self.layer = dataset, page_id, layer
        self.marked = page_layers(dataset, page_id)[layer]
        if not self.marked.answers:
            raise MidashiError(t("Nobody has finished this layer of {page} yet.", page=page_id))
        self.votes = LayerVotes(dataset.page(page_id), self.marked.answers, layer)
        self.agreed, self.disputes = find_disputes(self.votes)
        self.chosen = read_decisions(dataset, page_id, layer, self.disputes)
        """A dispute whose marks have changed is open again."""

    def decide(self, choices: Iterable[tuple[Dispute, DisputeVersion]]) -> None:
        if new := {dispute.bare: version.bare for dispute, version in choices}:
            add_decisions(self.dataset, self.page_id, self.layer, self.disputes, new)
            self.chosen |= new

    def choice(self, dispute: Dispute) -> DisputeVersion | None:
        return next((v for v in dispute.versions if v.bare == self.chosen.get(dispute.bare)), None)

    def taken(self) -> list[AnyMark]:
        versions = filter(None, map(self.choice, self.disputes))
        return self.agreed + [mark for version in versions for mark in version.marks]

    def result(self) -> Structure:
        return as_layer(self.votes, self.taken())

    def adjusted(self) -> list[AnyMark]:
        """Chosen marks that cross others, and so are cut short or left out of the result."""
        if self.layer == "content":  # Its stretches never cross, and are only joined.
            return []
        kept = set(map(self.votes.bare, self.result().marks(self.layer)))
        return [mark for mark in self.taken() if self.votes.bare(mark) not in kept]

    def is_saved(self) -> bool:
        """Whether the gold was made from these marks and these decisions."""
        if self.marked.status is not GoldStatus.ADJUDICATED:
            return False
        saved = self.marked.gold.provenance[self.layer].digest
        return saved == layer_digest(self.result(), self.layer)

    def would_replace(self) -> GoldStatus | None:
        """The kind of gold in the way, if it is somebody's work and not a rule's."""
        made = made_how(self.marked.gold, self.layer)
        return made if made in MADE_BY_PEOPLE else None

    def save(self, curator: str, replacing: int | None = None) -> None:
        """`replacing` is the revision of the gold record that the curator has agreed to replace."""
        if count := len(self.disputes) - len(self.chosen):
            raise MidashiError(
                tn("{count} dispute is still open.", "{count} disputes are still open.", count)
            )
        with revising(self.dataset, self.page_id, GOLD) as draft:
            made = made_how(draft.current, self.layer)
            if made in MADE_BY_PEOPLE and replacing != draft.current.revision:
                kind = status_label(made)
                raise MidashiError(
                    t("The page has {kind} gold. Confirm that it is to be replaced.", kind=kind)
                )
            advance_gold(draft, self.marked, self.result(), "adjudication", curator)
        self.marked = page_layers(self.dataset, self.page_id)[self.layer]
