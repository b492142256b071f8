"""An evaluation as tables, those of the first paper first."""

from collections import Counter
from collections.abc import Sequence
from operator import attrgetter
from statistics import median
from typing import NamedTuple

from midashi.reporting.table import Cell, Column, Table
from midashi.scoring import ERROR_KINDS, METRICS, Scores, total
from midashi.scoring.metrics import mean_of_defined
from midashi.structure import Layer
from midashi_workbench.evaluation.comparison import (
    INTERVALS_NOTE,
    comparison_tables,
    gain,
    interval,
)
from midashi_workbench.evaluation.layout import PAPER, Layout, SystemRow, table_rows
from midashi_workbench.evaluation.measures import Measure, measures_of
from midashi_workbench.evaluation.notes import all_notes, layer_notes, scoring_rule, signature_text
from midashi_workbench.evaluation.results import Evaluation

TIME_COLUMN = Column("ms a page", ".1f")
SUMMARISED = ("headings", "page_pairs", "repeats", "segments", "bcubed", "content", "content_words")

_GAIN, _GAIN_IN_PER_CENT = Column("Gain", "+.1f"), Column("Gain %", "+.1f")
_OUTLINE_COLUMNS = {
    "Titles P": "titles.precision",
    "Titles R": "titles.recall",
    "Titles F": "titles.f",
    "Items P": "items.precision",
    "Items R": "items.recall",
    "Items F": "items.f",
    "Tree similarity": "tree_similarity.value",
    "Right title path": "title_paths.value",
}
_BOLD = ("F", "Page F", "BCubed F", "Titles F", "Items F", "Tree similarity", "Right title path")

RowCells = dict[Column | str, Cell]


class LayerTables(NamedTuple):
    scores: list[Table]
    details: list[Table]


def result_tables(evaluation: Evaluation, layout: Layout = PAPER) -> list[Table]:
    """The scores of each layer, then the details of each, then the summary."""
    layers = [] if layout.summary else evaluation.layers
    tables = in_order(*(layer_tables(evaluation, layout, layer) for layer in layers))
    return [*tables, summary_table(evaluation, layout)] if evaluation.layers else []


def layer_tables(evaluation: Evaluation, layout: Layout, layer: Layer) -> LayerTables:
    scores = [counts_table(evaluation, m, layout) for m in measures_of(evaluation, layer)]
    if layout.statistics:
        scores += comparison_tables(evaluation, layer, layout)
    outline = [outline_table(evaluation, layout)] if layer == "headings" else []
    return LayerTables(scores, [*outline, kinds_table(evaluation, layer, layout)])


def in_order(*layers: LayerTables) -> list[Table]:
    return [table for part in zip(*layers, strict=True) for tables in part for table in tables]


def counts_table(evaluation: Evaluation, measure: Measure, layout: Layout) -> Table:
    layer = measure.metric.layer
    rows = list(table_rows(evaluation, layer, layout))
    baseline = evaluation.systems_on(layer)[0]
    cells = [
        start | _counted(row, measure, layout, baseline)
        for row, start in zip(rows, _leading_cells(evaluation, rows, layout), strict=True)
    ]
    notes = layer_notes(evaluation, layer) + [measure.explanation] * bool(measure.explanation)
    if any(row[_GAIN] is not None for row in cells):
        notes.append(f"Gain: in F over {evaluation.labels[baseline]}, in points and in per cent.")
    optional = _GAIN, _GAIN_IN_PER_CENT, "Perfect lists"
    bold = () if measure.name == "scopes" else _BOLD  # Each system's is over other headings.
    return _table(evaluation, layout, measure.title, cells, notes, optional, bold)


def outline_table(evaluation: Evaluation, layout: Layout) -> Table:
    rows = list(table_rows(evaluation, "headings", layout))
    cells = [
        start | _averaged(row.scores, _OUTLINE_COLUMNS, by_page=layout.average == "macro")
        for row, start in zip(rows, _leading_cells(evaluation, rows, layout), strict=True)
    ]
    notes = layer_notes(evaluation, "headings")
    if evaluation.defines(METRICS["title_paths"]):
        notes.append(
            "Tree similarity is by the edit distance of the trees of titles. Right title path is "
            "the share of text that stands under the same titles as in the gold. Both are means "
            "of the pages."
        )
    optional = list(_OUTLINE_COLUMNS)[3:]
    return _table(evaluation, layout, "Titles, items and outlines", cells, notes, optional)


def kinds_table(evaluation: Evaluation, layer: Layer, layout: Layout) -> Table:
    rows = list(table_rows(evaluation, layer, layout))
    counts = [Counter[str]() for _ in rows]
    for row, of_row in zip(rows, counts, strict=True):
        for page in row.pages:
            of_row.update(page.by_system[row.system].error_counts[layer])
    kinds = [kind for kind in ERROR_KINDS if any(of_row[kind] for of_row in counts)]
    cells = [
        row.labels(evaluation, layout)
        | {kind.capitalize(): of_row[kind] for kind in kinds}
        | {"Errors": of_row.total()}
        for row, of_row in zip(rows, counts, strict=True)
    ]
    notes = [*layer_notes(evaluation, layer), "A Fa and a Miss at one place are one error."]
    return _table(evaluation, layout, f"Kinds of error in {layer}", cells, notes)


def summary_table(evaluation: Evaluation, layout: Layout) -> Table:
    judged = _compared_layers(evaluation)
    metrics = [METRICS[name] for name in SUMMARISED]
    metrics = [m for m in metrics if m.layer in judged and evaluation.defines(m)]
    rows = list(table_rows(evaluation, None, layout))
    cells = _leading_cells(evaluation, rows, layout)
    for row, of_row in zip(rows, cells, strict=True):
        for metric in metrics:
            scored = row if row.system in judged[metric.layer] else row._replace(pages=[])
            of_row[metric.label] = scored.value(metric, layout.average)
            if layout.statistics:
                ends = (Column(f"{metric.label}: {end}", bracketed=True) for end in ("low", "high"))
                of_row.update(zip(ends, interval(scored, metric, layout), strict=True))
        times = [evaluation.seconds.get((row.system, page.entry.id)) for page in row.pages]
        known = [seconds for seconds in times if seconds is not None]
        of_row[TIME_COLUMN] = 1000 * median(known) if known else None
    notes = all_notes(evaluation, judged)
    if layout.statistics:
        notes.append(f"In brackets: {INTERVALS_NOTE}")
    notes.append(
        "Each metric is over the pages that have its gold. Time is the median, from a page's "
        "markup to the marks on it."
    )
    bold = [metric.label for metric in metrics]
    return _table(evaluation, layout, "Summary", cells, notes, bold=bold)


def _compared_layers(evaluation: Evaluation) -> dict[Layer, list[str]]:
    """With their systems. A layer that one alone answers is left out, if that one has others."""
    judged = {layer: evaluation.systems_on(layer) for layer in evaluation.layers}
    compared = {system for systems in judged.values() if len(systems) > 1 for system in systems}
    return {
        k: systems for k, systems in judged.items() if systems[1:] or systems[0] not in compared
    }


def _table(
    evaluation: Evaluation,
    layout: Layout,
    title: str,
    rows: Sequence[RowCells],
    notes: Sequence[str],
    optional: Sequence[Column | str] = (),
    bold: Sequence[str] = _BOLD,
) -> Table:
    """The `optional` columns are left out if they are empty."""
    columns = [c for c in rows[0] if c not in optional or any(row[c] is not None for row in rows)]
    return Table(
        f"{title} {scoring_rule(evaluation.matching, layout.average)}",
        columns,
        [[row[column] for column in columns] for row in rows],
        notes,
        signature_text(evaluation.signature, layout),
        bold,
    )


def _leading_cells(
    evaluation: Evaluation, rows: Sequence[SystemRow], layout: Layout
) -> list[RowCells]:
    """Seen is a column only if some system has seen some page."""
    seen = [
        sum(map(evaluation.source(row.system).has_seen, (p.entry.text_sha256 for p in row.pages)))
        for row in rows
    ]
    return [
        row.labels(evaluation, layout)
        | ({"Pages": len(row.pages), "Seen": count} if any(seen) else {"Pages": len(row.pages)})
        for row, count in zip(rows, seen, strict=True)
    ]


def _counted(row: SystemRow, measure: Measure, layout: Layout, baseline: str) -> RowCells:
    metric, scores = measure.metric, row.scores
    counts = measure.counts(total(scores))
    cells: RowCells = {measure.success: counts.hit}
    if measure.page_counts:
        cells["Pages"] = sum(metric.value(page) is not None for page in scores)
    for name, count, partial in (
        ("Fa", counts.fa, counts.partial_fa),
        ("Miss", counts.miss, counts.partial_miss),
    ):
        cells[name] = count
        if measure.name == "repeats":
            cells[Column(f"{name} partial", bracketed=True)] = partial
    by_page = layout.average == "macro" or bool(measure.page_counts)
    shares = {"P": f"{measure.tally}.precision", "R": f"{measure.tally}.recall"}
    cells |= _averaged(scores, shares, by_page=by_page)
    cells["F"] = row.value(metric, layout.average)
    gains = gain(row, baseline, metric, layout) if row.system != baseline else (None, None)
    cells[_GAIN], cells[_GAIN_IN_PER_CENT] = gains
    return cells | _averaged(scores, dict(measure.more), by_page=by_page)


def _averaged(scores: Sequence[Scores], paths: dict[str, str], *, by_page: bool) -> RowCells:
    parts = scores if by_page else [total(scores)]
    return {name: mean_of_defined(map(attrgetter(path), parts)) for name, path in paths.items()}
