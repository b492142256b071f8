"""Record an evaluation, repeat it later, and hold it to a floor."""

from collections.abc import Iterator, Mapping, Sequence
from math import isclose
from unicodedata import normalize

from msgspec.structs import astuple, replace

from midashi.batch import ALL_CORES, Workers
from midashi.errors import MidashiError
from midashi.progress import Progress, unwatched
from midashi.reporting.table import Cell, Table, shown
from midashi.scoring import METRICS, Metric, Scores, find_metric, total
from midashi.scoring.metrics import Average
from midashi_workbench.evaluation.digests import digest
from midashi_workbench.evaluation.layout import Layout
from midashi_workbench.evaluation.notes import layer_notes, signature_line
from midashi_workbench.evaluation.results import Evaluation
from midashi_workbench.evaluation.running import score_dataset
from midashi_workbench.evaluation.tables import measures_of
from midashi_workbench.store.datasets import Dataset
from midashi_workbench.store.runs import RunRecord, log_open_use, now, open_uses, save_run
from midashi_workbench.store.workspace import Workspace

_CHANGES = {
    "midashi": "Midashi's version",
    "code": "Midashi's code",
    "pages": "the pages",
    "gold": "the gold",
    "split": "the split",
    "systems": "the systems",
}


def record_run(evaluation: Evaluation, layout: Layout, who: str) -> str:
    """Store the run and return its id, which is the same for the same request and result."""
    run = RunRecord(
        time="",
        who="",
        dataset=evaluation.dataset.name,
        systems=tuple(evaluation.systems),
        split=evaluation.split,
        matching=evaluation.matching,
        signature=evaluation.signature,
        totals=_totals(evaluation),
        layers={layer: evaluation.systems_on(layer) for layer in evaluation.layers},
        notes=tuple(
            dict.fromkeys(
                note for layer in evaluation.layers for note in layer_notes(evaluation, layer)
            )
        ),
        **layout._asdict(),
    )
    run_id = digest(run)[:8]
    save_run(evaluation.dataset.workspace, run_id, replace(run, time=now(), who=who))
    return run_id


def log_use(evaluation: Evaluation, who: str) -> None:
    """Log the evaluation if it scored any page of the open set."""
    if any(page.entry.split == "open" and page.by_system for page in evaluation.pages):
        log_open_use(evaluation.dataset, who, f"evaluate {', '.join(evaluation.systems)}")


def repeat_run(
    workspace: Workspace,
    run: RunRecord,
    workers: Workers = ALL_CORES,
    progress: Progress = unwatched,
) -> Evaluation:
    """Score it afresh, without the cache."""
    dataset = Dataset(workspace, run.dataset)
    return score_dataset(
        dataset, run.systems, run.split, run.matching, workers, progress, use_cache=False
    )


def layout_of(run: RunRecord) -> Layout:
    return Layout(run.by, run.average, run.statistics, run.seed)


def verdict_on(run: RunRecord, evaluation: Evaluation) -> tuple[bool, str]:
    """Whether the repeat has the figures on record, and a sentence on what changed since."""
    totals = _totals(evaluation)
    differing = [name for name in run.systems if not _equal(run.totals[name], totals[name])]
    changed = [
        label for key, label in _CHANGES.items() if run.signature[key] != evaluation.signature[key]
    ]
    since = f" Changed since {run.time}: {', '.join(changed)}." if changed else ""
    if differing:
        return False, f"The figures of {', '.join(differing)} differ from those on record.{since}"
    same_split = run.signature["split"] == evaluation.signature["split"]
    return same_split, f"The {'figures' if same_split else 'totals'} are those on record.{since}"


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
        ]
        for run_id, run in runs.items()
    ]
    return Table("Runs", ["Run", "Time", "By", "Dataset", "Set", "Matching", "Systems"], rows)


def recorded_table(run_id: str, run: RunRecord) -> Table:
    rows: list[list[Cell]] = []
    for metric in METRICS.values():
        judged = run.layers.get(metric.layer, [])
        values = [
            metric.value(run.totals[name]) if name in judged else None for name in run.systems
        ]
        if any(value is not None for value in values):
            rows.append([metric.label, *values])
    title = f"Run {run_id}: figures on record, over all its pages"
    return Table(title, ["Figure", *run.systems], rows, run.notes, signature_line(run.signature))


def open_set_table(dataset: Dataset) -> Table:
    locked = "locked" if dataset.manifest.split_locked else "not locked"
    return Table(
        f"Uses of the open set of {dataset.name}",
        ["Time", "By", "Use"],
        [[use.time, use.who, use.what] for use in open_uses(dataset)],
        [f"The split is {locked}."],
    )


def parse_floors(floors: Sequence[str]) -> list[tuple[Metric | None, float]]:
    """Each is `METRIC=VALUE`, or a value alone for the F of every layer."""
    parsed = []
    for floor in floors:
        name, _, text = normalize("NFKC", floor).rpartition("=")
        try:
            value = float(text)
        except ValueError:
            value = -1
        if not 0 <= value <= 1:
            raise MidashiError(f"A floor is from 0 to 1, such as 0.8 or headings=0.8, not {floor}.")
        parsed.append((find_metric(name) if name else None, value))
    return parsed


def shortfalls(
    evaluation: Evaluation, floors: Sequence[tuple[Metric | None, float]], average: Average
) -> Iterator[str]:
    """A metric that is undefined, or that no system was scored on, falls short too."""
    for named, floor in floors:
        for metric in [named] if named else _main_metrics(evaluation):
            systems = evaluation.systems_on(metric.layer)
            if not systems:
                yield f"No system was scored on {metric.layer}, so {metric.label} has no value."
            for system in systems:
                value = metric.over(evaluation.scores(system, metric.layer), average)
                if value is None or value < floor:
                    yield f"{system}: {metric.label} is {shown(value, '.4f')}, under {floor:g}."


def _main_metrics(evaluation: Evaluation) -> list[Metric]:
    return [measures_of(evaluation, layer)[0].metric for layer in evaluation.layers]


def _totals(evaluation: Evaluation) -> dict[str, Scores]:
    return {
        system: total(
            page.by_system[system].scores for page in evaluation.pages if system in page.by_system
        )
        for system in evaluation.systems
    }


def _equal(a: Scores, b: Scores) -> bool:
    return all(
        isclose(x, y)
        for ours, theirs in zip(astuple(a), astuple(b), strict=True)
        for x, y in zip(astuple(ours), astuple(theirs), strict=True)
    )
