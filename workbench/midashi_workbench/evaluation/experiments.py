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
from midashi_workbench.store.datasets import PageEntry
from midashi_workbench.store.gold import pages_with_gold
from midashi_workbench.store.open_set import PageSelection

PageResult = TypeVar("PageResult")


@dataclass(frozen=True)
class ExperimentResults(Generic[PageResult]):
    selection: PageSelection
    pages: list[tuple[PageEntry, PageResult]]
    failures: list[str]

    @property
    def notes(self) -> list[str]:
        return self.selection.notes + [f"Left out: {failure}" for failure in self.failures]


def run_census(
    selection: PageSelection,
    workers: Workers = ALL_CORES,
    progress: Progress = unwatched,
) -> tuple[Table, list[str]]:
    """The table, and the pages that could not be read. A snapshot keeps its source's tags."""
    dataset, entries = selection.dataset, selection.entries
    if not entries:
        raise MidashiError(f"There are no such pages in {dataset.name}.")
    found = _run(irregularities, selection, [(entry, None) for entry in entries], workers, progress)
    pages = [(entry.category, counts) for entry, counts in found.pages]
    return census_table(pages, found.notes), found.failures


def run_grid(
    selection: PageSelection,
    workers: Workers = ALL_CORES,
    progress: Progress = unwatched,
) -> ExperimentResults[Trial]:
    """Those of the pages that have finished segments, each against the whole grid."""
    dataset, entries = selection.dataset, selection.entries
    golds = (
        (entry, selection.gold(entry.id, "experiment grid").by_layer.get("segments"))
        for entry in pages_with_gold(dataset, entries, "segments")
    )
    tasks = [(entry, gold) for entry, gold in golds if gold and gold.segments]
    if not tasks:
        raise MidashiError(
            f"None of these pages of {dataset.name} has finished segments to judge the grid by."
        )
    return _run(try_grid, selection, tasks, workers, progress)


def _run(
    work: Callable[[Page, Any], PageResult | None],
    selection: PageSelection,
    tasks: Sequence[tuple[PageEntry, object]],
    workers: Workers,
    progress: Progress,
) -> ExperimentResults[PageResult]:
    dataset = selection.dataset
    results: ExperimentResults[PageResult] = ExperimentResults(selection, [], [])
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
