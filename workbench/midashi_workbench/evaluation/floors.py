"""Hold an evaluation to the floors of `--fail-under`."""

from collections.abc import Iterator, Sequence
from unicodedata import normalize

from midashi.errors import MidashiError
from midashi.reporting.table import shown
from midashi.scoring import Metric, find_metric
from midashi.scoring.metrics import Average
from midashi_workbench.evaluation.measures import measures_of
from midashi_workbench.evaluation.results import Evaluation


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
