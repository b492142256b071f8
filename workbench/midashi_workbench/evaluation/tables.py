"""An evaluation as tables, in the layout of the first paper."""

from collections.abc import Callable, Iterator, Sequence
from operator import attrgetter
from typing import NamedTuple

from midashi.reporting.table import Cell, Column, Table
from midashi.scoring import METRICS, Counts, Metric, Scores, total
from midashi.scoring.counts import share
from midashi.scoring.metrics import mean_of_defined
from midashi.structure import Layer
from midashi_workbench.evaluation.layout import GROUP_COLUMNS, PAPER, Layout, grouped
from midashi_workbench.evaluation.notes import layer_notes, signature_text
from midashi_workbench.evaluation.results import Evaluation, ScoredPage


class Measure(NamedTuple):
    """One kind of table. Its name is that of its metric."""

    name: str
    title: str
    success: str
    more: dict[str, str] = {}  # noqa: RUF012
    """Further columns, each with the path of its value in `Scores`."""
    page_counts: str = ""
    """For a metric that is always a mean of pages, the name of its counts in `Scores`."""

    @property
    def metric(self) -> Metric:
        return METRICS[self.name]

    def counts(self, scores: Scores) -> Counts:
        counts: Counts = getattr(scores, self.page_counts or self.name)
        return counts

    def is_scored(self, scores: Scores) -> bool:
        return self.metric.value(scores) is not None


MEASURES = {
    measure.name: measure
    for measure in (
        Measure("headings", "Headings", "Hit"),
        Measure("pairs", "Ancestor-descendant pairs", "Hit", {"Page F": "page_pairs.value"}),
        Measure("scopes", "Scopes, given correct headings", "Hit"),
        Measure(
            "repeats",
            "Repeats",
            "Perfect",
            {"Partial P": "repeats.partial_precision", "Partial R": "repeats.partial_recall"},
        ),
        Measure("records", "Records", "Hit", {"Perfect lists": "perfect_lists.value"}),
        Measure(
            "segments",
            "Segments",
            "Perfect",
            {
                "BCubed P": "bcubed_precision.value",
                "BCubed R": "bcubed_recall.value",
                "BCubed F": "bcubed.value",
            },
        ),
        Measure("content", "Main content, by characters", "Hit", page_counts="content_counts"),
        Measure(
            "content_words", "Main content, by words", "Hit", page_counts="content_word_counts"
        ),
    )
}

_EXPLANATIONS = {
    "pairs": "Page F: the mean F of the pages whose gold has pairs.",
    "scopes": "Pairs among the headings that both the system and the gold have.",
    "repeats": "In brackets: partial matches, which Partial P and R credit by their overlap.",
    "records": "The blocks of the repeats, one by one.",
    "content": "Counts are characters. P, R and F are means of the pages.",
    "content_words": "Counts are words, in any order, as WCXB takes them, on the pages whose gold "
    "is text. P, R and F are means of the pages.",
}
_OPTIONAL = {"Seen": 0, "Gain": None, "Gain %": None, "Perfect lists": None}
"""Columns that are left out when every row has this value."""
_FORMATS = {
    "Gain": Column("Gain", "+.1f"),
    "Gain %": Column("Gain %", "+.1f"),
    "Fa partial": Column("Fa partial", bracketed=True),
    "Miss partial": Column("Miss partial", bracketed=True),
}


def result_tables(
    evaluation: Evaluation, layout: Layout = PAPER, layer: Layer | None = None
) -> list[Table]:
    """All the tables, or those of one layer."""
    tables = []
    for one in [layer] if layer else evaluation.layers:
        tables += [counts_table(evaluation, m, layout) for m in measures_of(evaluation, one)]
        if layout.statistics:
            from midashi_workbench.evaluation.comparison import comparison_tables

            tables += comparison_tables(evaluation, one, layout)
    return tables


def measures_of(evaluation: Evaluation, layer: Layer) -> list[Measure]:
    """Pairs and scopes are left out where the gold has no scopes."""
    scores = [
        s for system in evaluation.systems_on(layer) for s in evaluation.scores(system, layer)
    ]
    measures = [measure for measure in MEASURES.values() if measure.metric.layer == layer]
    return [m for m in measures if any(map(m.is_scored, scores))] or measures[:1]


def counts_table(evaluation: Evaluation, measure: Measure, layout: Layout = PAPER) -> Table:
    layer = measure.metric.layer
    rows = list(_rows(evaluation, measure, layout))
    names = [
        name
        for name in rows[0]
        if name not in _OPTIONAL or any(row[name] != _OPTIONAL[name] for row in rows)
    ]
    notes = layer_notes(evaluation, layer)
    if measure.name in _EXPLANATIONS:
        notes.append(_EXPLANATIONS[measure.name])
    if "Gain" in names:
        baseline = evaluation.systems_on(layer)[0]
        notes.append(f"Gain: in F over {baseline}, in points and in per cent.")
    macro = ", macro average" * (layout.average == "macro")
    return Table(
        f"{measure.title} ({evaluation.matching} matching{macro})",
        [_FORMATS.get(name, name) for name in names],
        [[row[name] for name in names] for row in rows],
        notes,
        signature_text(evaluation, layout),
    )


def row_groups(
    evaluation: Evaluation, layer: Layer, layout: Layout
) -> Iterator[tuple[str, str, list[ScoredPage]]]:
    """The group, system and pages of each row."""
    systems = evaluation.systems_on(layer)
    groups = {system: grouped(evaluation.pages_of(system, layer), layout.by) for system in systems}
    for group in sorted({group for of_system in groups.values() for group in of_system}):
        for system in systems:
            if group in groups[system]:
                label = evaluation.split if layout.by == "all" else None
                yield label or group, system, groups[system][group]


def _rows(evaluation: Evaluation, measure: Measure, layout: Layout) -> Iterator[dict[str, Cell]]:
    layer = measure.metric.layer
    baseline = evaluation.systems_on(layer)[0]
    has_seen = {contender.name: contender.has_seen for contender in evaluation.contenders}
    for group, system, pages in row_groups(evaluation, layer, layout):
        if measure.page_counts:
            pages = [page for page in pages if measure.is_scored(page.by_system[system].scores)]
        scores = [page.by_system[system].scores for page in pages]
        summed = total(scores)
        counts = measure.counts(summed)
        value = _averager(scores if layout.average == "macro" or measure.page_counts else [summed])
        row: dict[str, Cell] = {
            GROUP_COLUMNS[layout.by]: group,
            "System": system,
            "Pages": len(pages),
            "Seen": sum(has_seen[system](page.entry.text_sha256) for page in pages),
            measure.success: counts.hit,
            "Fa": counts.fa,
            "Fa partial": counts.partial_fa,
            "Miss": counts.miss,
            "Miss partial": counts.partial_miss,
            "P": value(f"{measure.page_counts or measure.name}.precision"),
            "R": value(f"{measure.page_counts or measure.name}.recall"),
            "F": measure.metric.over(scores, layout.average),
        }
        if measure.name != "repeats":
            del row["Fa partial"], row["Miss partial"]
        shared = [page for page in pages if system != baseline and page.has(baseline, layer)]
        ours, theirs = (
            measure.metric.over((page.by_system[name].scores for page in shared), layout.average)
            for name in (system, baseline)
        )
        row["Gain"], row["Gain %"] = gain(ours, theirs)
        yield row | {name: value(path) for name, path in measure.more.items()}


def gain(ours: float | None, theirs: float | None) -> tuple[float | None, float | None]:
    """In points, and in per cent of the baseline."""
    if ours is None or theirs is None:
        return None, None
    return 100 * (ours - theirs), share(100 * (ours - theirs), theirs)


def _averager(scores: Sequence[Scores]) -> Callable[[str], float | None]:
    return lambda path: mean_of_defined(map(attrgetter(path), scores))
