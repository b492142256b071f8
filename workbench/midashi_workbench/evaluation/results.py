"""What an evaluation found, page by page."""

from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

import msgspec
from msgspec import Struct

from midashi import __version__
from midashi.scoring import Matching, Metric, Scores
from midashi.scoring.outcomes import ErrorKind
from midashi.structure import LAYERS, Layer, Span
from midashi_workbench.evaluation.answers import AnswerSource
from midashi_workbench.evaluation.digests import code_digest, digest
from midashi_workbench.store.datasets import Dataset, PageEntry, Split
from midashi_workbench.store.gold import Gold
from midashi_workbench.store.gold_status import GoldStatus
from midashi_workbench.store.open_set import PageSelection

ErrorVerdict = Literal["Fa", "Miss"]


class MarkError(Struct, frozen=True, array_like=True, gc=False):
    """One error of a system on a page. A repeat's spans are those of its first wrong block."""

    layer: Layer
    kind: ErrorKind
    verdicts: tuple[ErrorVerdict, ...]
    """What it counts as: a wrong boundary is both, and a wrong parent neither."""
    mark: str
    """Such as "title" or "repeat of 3 blocks"."""
    answer: Span | None
    gold: Span | None
    confidence: float | None
    reason: str
    unplaced_text: str = ""
    parents: tuple[Span | None, ...] = ()
    """For a wrong parent, the answer's and the gold's."""

    @property
    def span(self) -> Span:
        """That of the mark at fault."""
        gold_first = self.gold if self.verdicts == ("Miss",) else None
        return gold_first or self.answer or (0, 0)


class PageScore(Struct, frozen=True, gc=False):
    """One system on one page."""

    scores: Scores
    layers: tuple[Layer, ...]
    """Those that were scored."""
    answered: tuple[Layer, ...]
    """Those that the answer has; the others were scored as empty."""
    error_counts: dict[Layer, dict[ErrorKind, int]]
    packed_errors: bytes
    """They are many and seldom asked for."""
    unscored: dict[Layer, int]
    """Gold marks that could not be compared."""
    failure: str
    """Why there is no answer. All the gold is then Miss."""

    @property
    def errors(self) -> list[MarkError]:
        return msgspec.msgpack.decode(self.packed_errors, type=list[MarkError])


class ScoredPage(Struct, gc=False):
    entry: PageEntry
    gold_digest: str
    gold_authors: dict[Layer, str]
    assisted: dict[Layer, dict[str, int]]
    """How many gold marks each system suggested; under "", how many were proposed."""
    by_system: dict[str, PageScore] = msgspec.field(default_factory=dict)

    def has(self, system: str, layer: Layer) -> bool:
        return system in self.by_system and layer in self.by_system[system].layers


@dataclass(frozen=True)
class Evaluation:
    selection: PageSelection
    matching: Matching
    sources: list[AnswerSource]
    purpose: str = ""
    """What the log of the open set says, if this is more than an evaluation."""
    pages: list[ScoredPage] = field(default_factory=list)
    """Those with gold."""
    without_gold: dict[tuple[Layer, GoldStatus], list[str]] = field(default_factory=dict)
    """The pages that people have finished, by the layer that has no gold even so, and why."""
    damaged: dict[str, str] = field(default_factory=dict)
    """The cause, for each page whose snapshot or marks cannot be read."""
    seconds: dict[tuple[str, str], float] = field(default_factory=dict)
    """How long each answer took, by system and page, where that is known."""
    stored: Counter[str] = field(default_factory=Counter)
    """By system, how many of its answers were not made now, but stored earlier."""

    @property
    def dataset(self) -> Dataset:
        return self.selection.dataset

    @property
    def split(self) -> Split | None:
        return self.selection.split

    @property
    def systems(self) -> list[str]:
        return [source.name for source in self.sources]

    @cached_property
    def labels(self) -> dict[str, str]:
        """What tables call each system. A display name that two have would tell neither."""
        uses = Counter(source.label for source in self.sources)
        return {s.name: s.label if uses[s.label] == 1 else s.name for s in self.sources}

    def gold(self, page_id: str) -> Gold:
        what = self.purpose or f"evaluate {', '.join(self.systems)}"
        return self.selection.gold(page_id, what, (self.matching, self._signatures))

    def source(self, system: str) -> AnswerSource:
        return self.sources[self.systems.index(system)]

    @property
    def layers(self) -> list[Layer]:
        return [layer for layer in LAYERS if self.systems_on(layer)]

    def systems_on(self, layer: Layer) -> list[str]:
        """A function need not declare its layers: it is judged on those it ever answers."""
        return [
            system
            for system in self.systems
            if any(page.has(system, layer) for page in self.pages)
            and (layer in self._answered[system] or not self._answered[system])
        ]

    def defines(self, metric: Metric) -> bool:
        """Whether any system has a value for it."""
        return any(
            metric.value(scores) is not None
            for system in self.systems_on(metric.layer)
            for scores in self.scores(system, metric.layer)
        )

    def pages_of(self, system: str, layer: Layer) -> list[ScoredPage]:
        return [page for page in self.pages if page.has(system, layer)]

    def scores(self, system: str, layer: Layer) -> list[Scores]:
        return [page.by_system[system].scores for page in self.pages_of(system, layer)]

    @property
    def failures(self) -> list[tuple[str, str, str]]:
        """System, page and cause."""
        return [
            (system, page.entry.id, score.failure)
            for page in self.pages
            for system, score in page.by_system.items()
            if score.failure
        ]

    @cached_property
    def signature(self) -> dict[str, str]:
        pages = sorted(self.pages, key=lambda page: page.entry.id)
        return {
            "midashi": __version__,
            "code": code_digest()[:8],
            "dataset": self.dataset.name,
            "matching": self.matching,
            "pages": digest([(p.entry.id, p.entry.snapshot_sha256) for p in pages])[:8],
            "gold": digest([(p.entry.id, p.gold_digest) for p in pages])[:8],
            "split": digest(
                [(p.entry.id, p.entry.site, p.entry.split, p.entry.category) for p in pages]
            )[:8],
            "systems": self._signatures,
        }

    @cached_property
    def _signatures(self) -> str:
        return " ".join(source.signature for source in self.sources)

    @cached_property
    def _answered(self) -> dict[str, set[Layer]]:
        answered: dict[str, set[Layer]] = {system: set() for system in self.systems}
        for page in self.pages:
            for system, score in page.by_system.items():
                answered[system].update(score.answered)
        return answered
