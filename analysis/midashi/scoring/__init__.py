"""Compare an answer with a reference, be they a system's, a person's or the gold."""

from midashi.page import Page
from midashi.scoring.content import ContentScorer
from midashi.scoring.counts import Counts, Mean, Scores, total
from midashi.scoring.headings import HeadingScorer
from midashi.scoring.layer import Scorer
from midashi.scoring.metrics import METRICS, Metric, find_metric
from midashi.scoring.outcomes import ERROR_KINDS, Outcome
from midashi.scoring.repeats import RepeatScorer
from midashi.scoring.segments import SegmentScorer
from midashi.scoring.spans import DEFAULT_MATCHING, MATCHINGS, Matching
from midashi.structure import Layer, Structure

__all__ = [
    "DEFAULT_MATCHING",
    "ERROR_KINDS",
    "MATCHINGS",
    "METRICS",
    "Counts",
    "Matching",
    "Mean",
    "Metric",
    "Outcome",
    "Scorer",
    "Scores",
    "find_metric",
    "scorer",
    "total",
]

_SCORERS: dict[Layer, type[Scorer]] = {
    "headings": HeadingScorer,
    "repeats": RepeatScorer,
    "segments": SegmentScorer,
    "content": ContentScorer,
}


def scorer(
    page: Page, reference: Structure, layer: Layer, matching: Matching = DEFAULT_MATCHING
) -> Scorer:
    return _SCORERS[layer](page, reference, matching)
