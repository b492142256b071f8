"""The content-distance paper's experiments on a dataset."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from midashi.batch import ALL_CORES, Failure, Workers, map_pages
from midashi.errors import MidashiError
from midashi.experiments.census import census_table, irregularities
from midashi.page import Page
from midashi.progress import Progress, unwatched
from midashi.reporting.table import Table
from midashi.systems.distance.trials import Trial, try_grid
from midashi_workbench.store.datasets import Dataset, PageEntry
from midashi_workbench.store.gold import read_gold
from midashi_workbench.store.runs import log_open_use

Result = TypeVar("Result")


@dataclass(frozen=True)
class Results(Generic[Result]):
    pages: list[tuple[PageEntry, Result]]
    failures: list[str]

    @property
    def notes(self) -> list[str]:
        return [f"Left out: {failure}" for failure in self.failures]


def run_census(
    dataset: Dataset,
    entries: Sequence[PageEntry],
    workers: Workers = ALL_CORES,
    progress: Progress = unwatched,
) -> tuple[Table, list[str]]:
    """The table, and the pages that could not be read. A snapshot keeps its source's tags."""
    if not entries:
        raise MidashiError(f"There are no such pages in {dataset.name}.")
    found = _run(irregularities, dataset, [(entry, None) for entry in entries], workers, progress)
    pages = [(entry.category, counts) for entry, counts in found.pages]
    return census_table(pages, found.notes), found.failures


def run_grid(
    dataset: Dataset,
    entries: Sequence[PageEntry],
    workers: Workers = ALL_CORES,
    progress: Progress = unwatched,
    who: str = "me",
) -> Results[Trial]:
    """Those of the pages that have finished segments, each against the whole grid."""
    golds = ((entry, read_gold(dataset, entry.id).by_layer.get("segments")) for entry in entries)
    tasks = [(entry, gold) for entry, gold in golds if gold and gold.segments]
    if not tasks:
        raise MidashiError(
            f"None of these pages of {dataset.name} has finished segments to judge the grid by."
        )
    if any(entry.split == "open" for entry, _ in tasks):
        log_open_use(dataset, who, "experiment grid")
    return _run(try_grid, dataset, tasks, workers, progress)


def _run(
    work: Callable[[Page, Any], Result | None],
    dataset: Dataset,
    tasks: Sequence[tuple[PageEntry, object]],
    workers: Workers,
    progress: Progress,
) -> Results[Result]:
    results: Results[Result] = Results([], [])
    paths = [(dataset.snapshot_path(entry.id), argument) for entry, argument in tasks]
    for done, result in enumerate(map_pages(work, paths, workers)):
        entry = tasks[done][0]
        if isinstance(result, Failure):
            results.failures.append(f"{entry.id}: {result.message}")
        elif result is not None:
            results.pages.append((entry, result))
        progress(done + 1, len(tasks))
    if not results.pages:
        raise MidashiError(
            f"No page of {dataset.name} could be used. {' '.join(results.notes[:3])}"
        )
    return results
