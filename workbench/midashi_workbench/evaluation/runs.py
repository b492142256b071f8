"""Record an evaluation with its tables, show them again, and tell what a repeat changes."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from msgspec.structs import astuple, replace

from midashi.batch import ALL_CORES, Workers
from midashi.errors import MidashiError
from midashi.progress import Progress, unwatched
from midashi.reporting.table import Cell, Table, shown
from midashi.scoring import METRICS, Scores, total
from midashi_workbench.evaluation.digests import digest
from midashi_workbench.evaluation.layout import GROUP_COLUMNS, Layout
from midashi_workbench.evaluation.notes import scoring_rule, signature_line, signature_text
from midashi_workbench.evaluation.results import Evaluation
from midashi_workbench.evaluation.running import score_pages
from midashi_workbench.evaluation.tables import TIME_COLUMN, result_tables
from midashi_workbench.store.datasets import Dataset, dataset_names
from midashi_workbench.store.open_set import FROM_PYTHON, User, default_set, open_uses, select_pages
from midashi_workbench.store.runs import RunRecord, SetName, StoredTable, now, read_run, save_run
from midashi_workbench.store.workspace import Workspace

DIGITS = 9
"""Sums of floats differ beyond these with the order of their terms."""

_CHANGES = {
    "midashi": "Midashi's version",
    "code": "Midashi's code",
    "pages": "the pages",
    "gold": "the gold",
    "split": "the split",
    "systems": "the systems",
}


class Repetition(NamedTuple):
    is_same: bool
    message: str
    changes: Table


def record_run(
    evaluation: Evaluation, layout: Layout, who: str, tables: Sequence[Table] = ()
) -> str:
    """Store the run and return its id, which is the same for the same request and result."""
    run = _run_of(evaluation, layout)
    tallies = [astuple(tally) for scores in run.totals.values() for tally in astuple(scores)]
    counts = [round(float(count), DIGITS) for tally in tallies for count in tally]
    run_id = digest(run.labels, run.split, run.signature, layout, counts)[:8]
    stored = tuple(
        StoredTable(table.title, table.formats, table.rows, tuple(table.notes), tuple(table.bold))
        for table in tables or result_tables(evaluation, layout)
    )
    save_run(evaluation.dataset.workspace, run_id, replace(run, time=now(), who=who, tables=stored))
    return run_id


def layout_of(run: RunRecord) -> Layout:
    return Layout(run.by, run.average, run.statistics, run.seed, run.summary)


def recorded_tables(run: RunRecord) -> list[Table]:
    signature = signature_text(run.signature, layout_of(run))
    tables = [Table(t.title, t.columns, t.rows, t.notes, signature, t.bold) for t in run.tables]
    return tables or [_totals_table(run, run.totals)]


def show_run(workspace: Workspace, run_id: str, user: User) -> list[Table]:
    """Its tables. To look at those of an open set that is now locked is a use of that set."""
    run = read_run(workspace, run_id)
    if run.dataset in dataset_names(workspace):
        dataset = Dataset(workspace, run.dataset)
        if is_locked_out(run, dataset):
            select_pages(dataset, "both", user).take(f"show run {run_id}")
    return recorded_tables(run)


def is_locked_out(run: RunRecord, dataset: Dataset) -> bool:
    """Whether it took in an open set that is now locked."""
    return run.split != "closed" and default_set(dataset) == "closed"


def repeat_run(
    workspace: Workspace,
    run: RunRecord,
    workers: Workers = ALL_CORES,
    progress: Progress = unwatched,
    user: User = FROM_PYTHON,
    split: SetName | None = None,
) -> Evaluation:
    """Score it afresh, without the cache, on its own set or on `split`."""
    dataset = Dataset(workspace, run.dataset)
    if not (split or run.split) and is_locked_out(run, dataset):
        raise MidashiError(
            f"This run scored the open set of {dataset.name}, which is locked. "
            "To score it again, add --split both."
        )
    selection = select_pages(dataset, split or run.split, user)
    evaluation = score_pages(
        selection, run.systems, run.matching, workers, progress, use_cache=False
    )
    evaluation.labels.update(run.labels)  # A new display name is no change of result.
    return evaluation


def verdict_on(run: RunRecord, evaluation: Evaluation, tables: Sequence[Table] = ()) -> Repetition:
    """How a repeat, whose tables may be given, differs from the record."""
    if not run.tables:
        tables = [_totals_table(run, _totals(evaluation))]
    before = _cells(recorded_tables(run))
    after = _cells(tables or result_tables(evaluation, layout_of(run)))
    rows = [
        [*place, *(cells[place].text if place in cells else "" for cells in (before, after))]
        for place in before | after
        if before.get(place) != after.get(place)
    ]
    changed = [
        label for key, label in _CHANGES.items() if run.signature[key] != evaluation.signature[key]
    ]
    message = (
        "The figures differ from those on record." if rows else "The figures are those on record."
    )
    message += f" Changed since {run.time}: {', '.join(changed)}." * bool(changed)
    changes = Table("What changed", ["Table", "Row", "Column", "On record", "Now"], rows)
    return Repetition(not rows, message, changes)


def runs_table(runs: Mapping[str, RunRecord]) -> Table:
    rows = [
        [
            run_id,
            run.time,
            run.who,
            run.dataset,
            run.split or "both",
            run.matching,
            ", ".join(run.systems),
            run.average,
            GROUP_COLUMNS[run.by].lower() if run.by != "all" else "nothing",
        ]
        for run_id, run in runs.items()
    ]
    return Table(
        "Runs",
        ["Run", "Time", "By", "Dataset", "Set", "Matching", "Systems", "Average", "Rows by"],
        rows,
    )


def open_set_table(dataset: Dataset) -> Table:
    locked = "locked" if dataset.manifest.split_locked else "not locked"
    return Table(
        f"Uses of the open set of {dataset.name}",
        ["Time", "By", "Use"],
        [[use.time, use.who, use.what] for use in open_uses(dataset)],
        [f"The split is {locked}."],
    )


def _run_of(evaluation: Evaluation, layout: Layout) -> RunRecord:
    return RunRecord(
        time="",
        who="",
        dataset=evaluation.dataset.name,
        systems=tuple(evaluation.systems),
        split=evaluation.selection.asked or evaluation.split,
        matching=evaluation.matching,
        signature=evaluation.signature,
        totals=_totals(evaluation),
        layers={layer: evaluation.systems_on(layer) for layer in evaluation.layers},
        labels=evaluation.labels,
        **layout._asdict(),
    )


def _totals(evaluation: Evaluation) -> dict[str, Scores]:
    return {
        system: total(
            page.by_system[system].scores for page in evaluation.pages if system in page.by_system
        )
        for system in evaluation.systems
    }


def _totals_table(run: RunRecord, totals: Mapping[str, Scores]) -> Table:
    """For a run of format 1: the metrics that it has on record, worked out from `totals`."""
    rows: list[list[Cell]] = []
    for metric in METRICS.values():
        judged = run.layers.get(metric.layer, [])
        if any(metric.value(run.totals[name]) is not None for name in judged):
            values = (metric.value(totals[n]) if n in judged else None for n in run.systems)
            rows.append([metric.label, *values])
    title = f"Totals over all pages {scoring_rule(run.matching, 'micro')}"
    notes = [*run.notes, "This run kept only its summed counts, so these are micro averages."]
    return Table(title, ["Figure", *run.systems], rows, notes, signature_line(run.signature))


class _Value(NamedTuple):
    rounded: float
    text: str


def _cells(tables: Sequence[Table]) -> dict[tuple[str, str, str], _Value]:
    """The numbers by table, row and column. Times differ in any repeat, and are left out."""
    return dict(cell for table in tables for cell in _numbers(table))


def _numbers(table: Table) -> Iterator[tuple[tuple[str, str, str], _Value]]:
    columns = table.formats
    for row in table.rows:
        name = ", ".join(cell for cell in row if isinstance(cell, str))
        for column, cell in zip(columns, row, strict=True):
            if isinstance(cell, int | float) and column != TIME_COLUMN:
                value = _Value(round(cell, DIGITS), shown(cell, column.format))
                yield (table.title, name, column.name), value
