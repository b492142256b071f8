"""How sure the figures are, and whether systems truly differ."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations
from typing import NamedTuple

from midashi.reporting.table import Cell, Column, Table
from midashi.scoring import METRICS, Metric
from midashi.scoring.statistics import (
    CONFIDENCE,
    RESAMPLES,
    Ratio,
    bootstrap_interval,
    duel,
    holm,
    paired_p_value,
)
from midashi.structure import Layer
from midashi_workbench.evaluation.layout import GROUP_COLUMNS, Layout
from midashi_workbench.evaluation.notes import layer_notes, signature_text
from midashi_workbench.evaluation.results import Evaluation, ScoredPage
from midashi_workbench.evaluation.tables import gain, row_groups

COMPARED: tuple[str, ...] = ("headings", "pairs", "repeats", "records", "segments", "bcubed")
COMPARED += ("content", "content_words")


class Estimate(NamedTuple):
    metric: str
    group: str
    system: str
    sites: int
    value: float | None
    low: float | None
    high: float | None


def comparison_tables(evaluation: Evaluation, layer: Layer, layout: Layout) -> list[Table]:
    layout = _across_sites(layout)
    group = GROUP_COLUMNS[layout.by]
    notes = layer_notes(evaluation, layer)
    intervals = Table(
        f"Intervals for {layer}",
        ["Figure", group, "System", "Sites", "Value", "Low", "High"],
        estimates(evaluation, layer, layout),
        [*notes, f"{CONFIDENCE:.0%} bootstrap intervals from {RESAMPLES:,} draws of sites."],
        signature_text(evaluation, layout),
    )
    duels = list(_duels(evaluation, layer, layout))
    if not duels:
        return [intervals]
    corrected = holm([p for _, p in duels])
    columns: list[Column | str] = ["Figure", group, "System", "Against", Column("Gain", "+.1f")]
    columns += ["Wins", "Ties", "Losses", Column("p", ".4f"), Column("p (Holm)", ".4f")]
    method = (
        "Gain is in points; wins, ties and losses are pages. p is from a two-sided paired "
        "randomisation test over sites; Holm's correction covers all rows of this table."
    )
    rows = [[*row, p, holm_p] for (row, p), holm_p in zip(duels, corrected, strict=True)]
    title = f"Paired tests for {layer}"
    return [
        intervals,
        replace(intervals, title=title, columns=columns, rows=rows, notes=[*notes, method]),
    ]


def estimates(evaluation: Evaluation, layer: Layer, layout: Layout) -> list[Estimate]:
    layout = _across_sites(layout)
    found = []
    for metric in _metrics(evaluation, layer):
        for group, system, pages in row_groups(evaluation, layer, layout):
            sites = [page.entry.site for page in pages]
            ratios = _ratios(pages, system, metric, layout)
            low, high = bootstrap_interval(ratios, sites, layout.seed) or (None, None)
            value = _value(pages, system, metric, layout)
            found.append(Estimate(metric.label, group, system, len(set(sites)), value, low, high))
    return found


def _duels(
    evaluation: Evaluation, layer: Layer, layout: Layout
) -> Iterator[tuple[list[Cell], float | None]]:
    rows_of_group: dict[str, list[tuple[str, list[ScoredPage]]]] = {}
    for group, system, pages in row_groups(evaluation, layer, layout):
        rows_of_group.setdefault(group, []).append((system, pages))
    for metric in _metrics(evaluation, layer):
        for group, rows in rows_of_group.items():
            for (against, _), (system, own_pages) in combinations(rows, 2):
                pages = [page for page in own_pages if page.has(against, layer)]
                ours, theirs = (_ratios(pages, name, metric, layout) for name in (system, against))
                points, _ = gain(
                    *(_value(pages, name, metric, layout) for name in (system, against))
                )
                p = paired_p_value(ours, theirs, [page.entry.site for page in pages], layout.seed)
                yield [metric.label, group, system, against, points, *duel(ours, theirs)], p


def _metrics(evaluation: Evaluation, layer: Layer) -> list[Metric]:
    return [
        metric
        for metric in map(METRICS.__getitem__, COMPARED)
        if metric.layer == layer
        and any(
            metric.over(evaluation.scores(system, layer)) is not None
            for system in evaluation.systems_on(layer)
        )
    ]


def _across_sites(layout: Layout) -> Layout:
    """One site alone has nothing to draw from."""
    return layout._replace(by="split") if layout.by == "site" else layout


def _ratios(
    pages: Sequence[ScoredPage], system: str, metric: Metric, layout: Layout
) -> list[Ratio]:
    return [metric.ratio(page.by_system[system].scores, layout.average) for page in pages]


def _value(
    pages: Sequence[ScoredPage], system: str, metric: Metric, layout: Layout
) -> float | None:
    return metric.over((page.by_system[system].scores for page in pages), layout.average)
