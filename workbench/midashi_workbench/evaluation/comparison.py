"""How sure the metrics are, and whether systems truly differ."""

from collections.abc import Iterator
from itertools import combinations, groupby
from typing import NamedTuple

from midashi.reporting.table import Cell, Column, Table
from midashi.scoring import METRICS, Metric
from midashi.scoring.counts import share
from midashi.scoring.statistics import (
    CONFIDENCE,
    RESAMPLES,
    Ratio,
    bootstrap_interval,
    holm,
    paired_p_value,
    wins_ties_losses,
)
from midashi.structure import Layer
from midashi_workbench.evaluation.layout import GROUP_COLUMNS, Layout, SystemRow, table_rows
from midashi_workbench.evaluation.notes import layer_notes, signature_text
from midashi_workbench.evaluation.results import Evaluation

TESTED = (
    "headings",
    "pairs",
    "repeats",
    "records",
    "segments",
    "bcubed",
    "content",
    "content_words",
)
ESTIMATED = (*TESTED, "tree_similarity", "title_paths")
"""These two get no paired tests, as each further test makes Holm's correction stricter."""
INTERVALS_NOTE = f"{CONFIDENCE:.0%} bootstrap intervals from {RESAMPLES:,} draws of sites."


class Estimate(NamedTuple):
    metric: str
    group: str
    system: str
    sites: int
    value: float | None
    low: float | None
    high: float | None


def comparison_tables(evaluation: Evaluation, layer: Layer, layout: Layout) -> list[Table]:
    signature, layout = signature_text(evaluation.signature, layout), across_sites(layout)
    leading, notes = ["Figure", GROUP_COLUMNS[layout.by], "System"], layer_notes(evaluation, layer)
    intervals = Table(
        f"Intervals for {layer}",
        [*leading, "Sites", "Value", "Low", "High"],
        estimates(evaluation, layer, layout, ESTIMATED),
        [*notes, INTERVALS_NOTE],
        signature,
    )
    tests = list(_paired_tests(evaluation, layer, layout))
    if not tests:
        return [intervals]
    corrected = holm([p for _, p in tests])
    columns: list[Column | str] = [*leading, "Against", Column("Gain", "+.1f")]
    columns += ["Wins", "Ties", "Losses", Column("p", ".4f"), Column("p (Holm)", ".4f")]
    method = (
        "Gain is in points; wins, ties and losses are pages. p is from a two-sided paired "
        "randomisation test over sites; Holm's correction covers all rows of this table."
    )
    rows = [[*row, p, holm_p] for (row, p), holm_p in zip(tests, corrected, strict=True)]
    return [
        intervals,
        Table(f"Paired tests for {layer}", columns, rows, [*notes, method], signature),
    ]


def estimates(
    evaluation: Evaluation, layer: Layer, layout: Layout, names: tuple[str, ...] = TESTED
) -> list[Estimate]:
    """They have intervals only if the layout asks for statistics."""
    rows = list(table_rows(evaluation, layer, layout))
    return [
        Estimate(
            metric.label,
            row.group,
            evaluation.labels[row.system],
            len(set(_sites(row))),
            row.value(metric, layout.average),
            *(interval(row, metric, layout) if layout.statistics else (None, None)),
        )
        for metric in _metrics(evaluation, layer, names)
        for row in rows
    ]


def interval(row: SystemRow, metric: Metric, layout: Layout) -> tuple[float | None, float | None]:
    found = bootstrap_interval(_ratios(row, metric, layout), _sites(row), layout.seed)
    return found or (None, None)


def gain(row: SystemRow, against: str, metric: Metric, layout: Layout) -> tuple[float | None, ...]:
    """In points and in per cent, on the pages that both systems were scored on."""
    ours, theirs = (side.value(metric, layout.average) for side in _paired(row, against, metric))
    if ours is None or theirs is None:
        return None, None
    return 100 * (ours - theirs), share(100 * (ours - theirs), theirs)


def across_sites(layout: Layout) -> Layout:
    """One site alone has nothing to draw from."""
    return layout._replace(by="split") if layout.by in ("site", "page") else layout


def _paired_tests(
    evaluation: Evaluation, layer: Layer, layout: Layout
) -> Iterator[tuple[list[Cell], float | None]]:
    for metric in _metrics(evaluation, layer, TESTED):
        for group, rows in groupby(table_rows(evaluation, layer, layout), lambda row: row.group):
            for against, row in combinations(rows, 2):
                sides = _paired(row, against.system, metric)
                ours, theirs = (_ratios(side, metric, layout) for side in sides)
                names = (evaluation.labels[side.system] for side in sides)
                points, _ = gain(row, against.system, metric, layout)
                p = paired_p_value(ours, theirs, _sites(sides[0]), layout.seed)
                yield [metric.label, group, *names, points, *wins_ties_losses(ours, theirs)], p


def _metrics(evaluation: Evaluation, layer: Layer, names: tuple[str, ...]) -> list[Metric]:
    metrics = (METRICS[name] for name in names)
    return [metric for metric in metrics if metric.layer == layer and evaluation.defines(metric)]


def _paired(row: SystemRow, against: str, metric: Metric) -> tuple[SystemRow, SystemRow]:
    pages = [page for page in row.pages if page.has(against, metric.layer)]
    return SystemRow(row.group, row.system, pages), SystemRow(row.group, against, pages)


def _ratios(row: SystemRow, metric: Metric, layout: Layout) -> list[Ratio]:
    return [metric.ratio(scores, layout.average) for scores in row.scores]


def _sites(row: SystemRow) -> list[str]:
    return [page.entry.site for page in row.pages]
