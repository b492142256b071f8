"""What an evaluation found, page by page."""

from dataclasses import dataclass
from functools import cached_property

from msgspec import Struct, field

from midashi import __version__
from midashi.scoring import Matching, Scores
from midashi.scoring.outcomes import ErrorKind, Verdict
from midashi.structure import LAYERS, Layer
from midashi_workbench.evaluation.answers import Contender
from midashi_workbench.evaluation.digests import code_digest, digest
from midashi_workbench.store.datasets import Dataset, PageEntry, Split

ErrorCount = tuple[Verdict, ErrorKind, int]


class PageScore(Struct, frozen=True, gc=False):
    """One system on one page."""

    scores: Scores
    layers: tuple[Layer, ...]
    """Those that were scored."""
    answered: tuple[Layer, ...] = ()
    """Those that the answer has; the others were scored as empty."""
    errors: dict[Layer, list[ErrorCount]] = field(default_factory=dict)
    unscored: dict[Layer, int] = field(default_factory=dict)
    """Gold marks that could not be compared."""
    failure: str = ""
    """Why there is no answer. All the gold is then Miss."""


class ScoredPage(Struct, gc=False):
    entry: PageEntry
    gold_digest: str
    gold_authors: dict[Layer, str]
    assisted: dict[Layer, dict[str, int]]
    """How many gold marks each system suggested; under "", how many were proposed."""
    outdated: list[Layer]
    """Those whose gold was merged from marks that have changed since."""
    by_system: dict[str, PageScore] = field(default_factory=dict)

    def has(self, system: str, layer: Layer) -> bool:
        return system in self.by_system and layer in self.by_system[system].layers


@dataclass(frozen=True)
class Evaluation:
    dataset: Dataset
    split: Split | None
    matching: Matching
    contenders: list[Contender]
    pages: list[ScoredPage]
    """Those with a finished layer."""
    unmerged: dict[Layer, list[str]]
    damaged: dict[str, str]
    """The cause, for each page whose snapshot or marks cannot be read."""
    withheld: int = 0
    """Pages left out because the viewer is still to mark them blind."""

    @property
    def systems(self) -> list[str]:
        return [contender.name for contender in self.contenders]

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
            "systems": " ".join(contender.signature for contender in self.contenders),
        }

    @cached_property
    def _answered(self) -> dict[str, set[Layer]]:
        answered: dict[str, set[Layer]] = {system: set() for system in self.systems}
        for page in self.pages:
            for system, score in page.by_system.items():
                answered[system].update(score.answered)
        return answered
