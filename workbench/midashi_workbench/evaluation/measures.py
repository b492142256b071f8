"""The kinds of table that count Hit, Fa and Miss."""

from typing import NamedTuple

from midashi.scoring import METRICS, Counts, Metric, Scores
from midashi.structure import Layer
from midashi_workbench.evaluation.results import Evaluation


class Measure(NamedTuple):
    name: str
    """That of its metric, which is its F."""
    title: str
    success: str
    explanation: str = ""
    more: tuple[tuple[str, str], ...] = ()
    """Further columns, each with the path of its value in `Scores`."""
    page_counts: str = ""
    """For a metric that is always a mean of pages, the name of its counts in `Scores`."""

    @property
    def metric(self) -> Metric:
        return METRICS[self.name]

    @property
    def tally(self) -> str:
        return self.page_counts or self.name

    def counts(self, scores: Scores) -> Counts:
        counts: Counts = getattr(scores, self.tally)
        return counts


MEASURES = {
    measure.name: measure
    for measure in (
        Measure("headings", "Headings", "Hit"),
        Measure(
            "pairs",
            "Ancestor-descendant pairs",
            "Hit",
            "Page F: the mean F of the pages whose gold has pairs.",
            (("Page F", "page_pairs.value"),),
        ),
        Measure(
            "scopes",
            "Scopes, given correct headings",
            "Hit",
            "Pairs among the headings that both the system and the gold have.",
        ),
        Measure(
            "repeats",
            "Repeats",
            "Perfect",
            "In brackets: partial matches, which Partial P and R credit by their overlap.",
            (("Partial P", "repeats.partial_precision"), ("Partial R", "repeats.partial_recall")),
        ),
        Measure(
            "records",
            "Records",
            "Hit",
            "The blocks of the repeats, one by one.",
            (("Perfect lists", "perfect_lists.value"),),
        ),
        Measure(
            "segments",
            "Segments",
            "Perfect",
            more=(
                ("BCubed P", "bcubed_precision.value"),
                ("BCubed R", "bcubed_recall.value"),
                ("BCubed F", "bcubed.value"),
            ),
        ),
        Measure(
            "content",
            "Main content, by characters",
            "Hit",
            "Counts are characters. P, R and F are means of the pages.",
            page_counts="content_counts",
        ),
        Measure(
            "content_words",
            "Main content, by words",
            "Hit",
            "Counts are words, in any order, on the pages whose gold is text, as in WCXB. "
            "P, R and F are means of the pages.",
            page_counts="content_word_counts",
        ),
    )
}


def measures_of(evaluation: Evaluation, layer: Layer) -> list[Measure]:
    """Those that the gold can give, such as pairs only where it has scopes; at least one."""
    measures = [measure for measure in MEASURES.values() if measure.metric.layer == layer]
    return [measure for measure in measures if evaluation.defines(measure.metric)] or measures[:1]
