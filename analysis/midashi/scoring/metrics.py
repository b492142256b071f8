"""The named metrics that tables report, tuning maximises and `--fail-under` holds."""

from collections.abc import Iterable
from math import fsum
from typing import Literal, NamedTuple

from midashi.errors import MidashiError
from midashi.scoring.counts import Counts, Mean, Scores, share
from midashi.structure import Layer

Average = Literal["micro", "macro"]
AVERAGES: tuple[Average, ...] = ("micro", "macro")


class Metric(NamedTuple):
    """Each is between 0 and 1, and higher is better."""

    name: str
    label: str
    layer: Layer
    in_details: bool = False
    """It comes from `Scorer.details`."""

    def ratio(self, scores: Scores, average: Average = "micro") -> tuple[float, float]:
        """A page's numerator and denominator, each of which adds up over pages."""
        if average == "macro":
            value = self.value(scores)
            return (0, 0) if value is None else (value, 1)
        tally: Counts | Mean = getattr(scores, self.name)
        if isinstance(tally, Mean):
            return tally.total, tally.pages
        return 2 * tally.hit, 2 * tally.hit + tally.fa + tally.miss

    def value(self, scores: Scores) -> float | None:
        return share(*self.ratio(scores))

    def over(self, pages: Iterable[Scores], average: Average = "micro") -> float | None:
        """From the summed counts, or as the mean of the pages on which it is defined."""
        ratios = [self.ratio(scores, average) for scores in pages]
        return share(sum(part for part, _ in ratios), sum(whole for _, whole in ratios))


METRICS = {
    metric.name: metric
    for metric in (
        Metric("headings", "Headings F", "headings"),
        Metric("pairs", "Pairs F", "headings"),
        Metric("page_pairs", "Pairs F, mean of pages", "headings"),
        Metric("scopes", "Scopes F, given correct headings", "headings"),
        Metric("titles", "Titles F", "headings", in_details=True),
        Metric("items", "Items F", "headings", in_details=True),
        Metric("tree_similarity", "Tree similarity", "headings", in_details=True),
        Metric("title_paths", "Right title path", "headings", in_details=True),
        Metric("repeats", "Repeats F", "repeats"),
        Metric("records", "Records F", "repeats"),
        Metric("perfect_lists", "Share of perfect main lists", "repeats"),
        Metric("bcubed", "BCubed F", "segments"),
        Metric("segments", "Segments F", "segments"),
        Metric("content", "Main content F", "content"),
        Metric("content_words", "Main content word F", "content"),
    )
}
"""The first of each layer is that layer's usual objective."""


def find_metric(name: str) -> Metric:
    try:
        return METRICS[name.strip().lower().replace("-", "_")]
    except KeyError:
        raise MidashiError(
            f"There is no metric {name}. Choose from: {', '.join(METRICS)}."
        ) from None


def mean_of_defined(values: Iterable[float | None]) -> float | None:
    defined = [value for value in values if value is not None]
    return fsum(defined) / len(defined) if defined else None
