"""What the scorers of the layers share."""

from abc import ABC, abstractmethod
from collections.abc import Iterable

from midashi.page import Page
from midashi.scoring.counts import Scores
from midashi.scoring.outcomes import Outcome
from midashi.scoring.spans import Coverage, Matching, compared_text, size
from midashi.structure import Span, Structure


class Scorer(ABC):
    """One layer of one page's reference, prepared once to judge any number of answers."""

    def __init__(self, page: Page, reference: Structure, matching: Matching) -> None:
        self.page = page
        self.reference = reference
        self.exact = matching == "exact"
        self.text = compared_text(page, matching)
        self._labelled = None if reference.scored is None else Coverage(reference.scored)

    @abstractmethod
    def score(self, answer: Structure) -> Scores: ...

    @abstractmethod
    def outcomes(self, answer: Structure) -> list[Outcome]:
        """Every mark of both sides, in page order."""

    def details(self, answer: Structure) -> Scores:
        """The tallies that cost more, which a grid search seldom needs."""
        return Scores()

    def all_missed(self) -> Scores:
        """The scores of a system that failed on the page."""
        return self.score(Structure())

    def missed(self) -> list[Outcome]:
        """The outcomes behind `all_missed`."""
        return [
            Outcome("reference", outcome.mark, "Miss", "missed")
            for outcome in self.outcomes(Structure())
            if outcome.side == "reference" and outcome.verdict != "not scored"
        ]

    def _has_text(self, span: Span) -> bool:
        return size(self.text.measure(span)) > 0

    def _length(self, spans: Iterable[Span]) -> int:
        return sum(size(self.text.measure(span)) for span in spans)

    def _was_labelled(self, span: Span) -> bool:
        return self._labelled is None or self._labelled.holds_half_of(span)
