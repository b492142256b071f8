"""Search a grid on the closed set, then try the winner once on the open one."""

import time
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Literal, NamedTuple

import numpy as np

from midashi.batch import ALL_CORES, Failure, Workers, map_pages
from midashi.errors import MidashiError, failure_message
from midashi.page import Page
from midashi.progress import Progress, unwatched
from midashi.scoring import DEFAULT_MATCHING, METRICS, Matching, Metric, find_metric
from midashi.scoring.metrics import Average
from midashi.structure import Structure
from midashi.systems import System
from midashi.systems.base import page_key
from midashi.systems.grid_search import Grid, GridScores, folds_by_site, score_cells, shown
from midashi_workbench.evaluation.answers import dataset_system, find_source, name_with_settings
from midashi_workbench.evaluation.digests import code_key, digest
from midashi_workbench.evaluation.notes import why_no_gold
from midashi_workbench.evaluation.page_scores import require_marked_text
from midashi_workbench.evaluation.running import score_pages
from midashi_workbench.store.cache import PageCache, snapshot_version
from midashi_workbench.store.datasets import Dataset, PageEntry
from midashi_workbench.store.files import StoreError
from midashi_workbench.store.gold_status import GoldStatus
from midashi_workbench.store.open_set import FROM_PYTHON, PageSelection, User, select_pages
from midashi_workbench.store.systems import save_system

SECONDS_BETWEEN_SAVES = 5
_UNMERGED = "Left out: several people mark it, and it is not merged."
_OUT_OF_DATE = "Left out: its merged gold is out of date."

PRESETS = {
    "distance": {"n1": "0:16", "n2": "0:11"},
    "repeats": {"threshold": "-19:0"},
    "repeats-basic": {"threshold": "-19:0"},
}


@dataclass(frozen=True)
class Search:
    dataset: Dataset
    system: str
    ranges: dict[str, str]
    """By parameter, as `Grid.parse` takes them."""
    objective: str | None = None
    """A metric's name. By default, the usual one of the layer that the system is mainly for."""
    matching: Matching = DEFAULT_MATCHING
    average: Average = "micro"
    folds: int | None = None
    """Cross-validate by site over all the pages, instead of keeping the open set apart."""
    split: Literal["closed", "both"] | None = None
    """The pages that it may use at all. A locked open set is among them only with "both"."""
    user: User = FROM_PYTHON

    @property
    def selection(self) -> PageSelection:
        return select_pages(self.dataset, self.split, self.user)

    @cached_property
    def grid(self) -> Grid:
        return Grid.parse(dataset_system(self.dataset, self.system), self.ranges)

    @cached_property
    def metric(self) -> Metric:
        offered = objectives(self.grid.system)
        metric = find_metric(self.objective) if self.objective else offered[0]
        if metric not in offered:
            names = ", ".join(other.name for other in offered)
            raise MidashiError(f"{self.system} marks no {metric.layer}. Its metrics: {names}.")
        return metric

    @property
    def key(self) -> str:
        """Equal for searches that ask the same."""
        asked = self.system, self.grid.axes, self.metric.name, self.matching, self.average
        return digest(self.dataset.name, *asked, self.folds, self.split, self.user.name)

    def cell_name(self, cell: int) -> str:
        """The system with a cell's settings, as Evaluate and Diff take it."""
        settings = self.grid.cells[cell].items()
        return name_with_settings(self.system, {name: shown(value) for name, value in settings})

    def version(self) -> str:
        """Changes when anything that the result depends on does, the open set included."""
        source, selection = find_source(self.dataset, self.system), self.selection
        answers = [source.for_page(entry).key for entry in selection.entries]
        return digest(code_key(), answers, selection.version(self.metric.layer))


def objectives(system: System) -> list[Metric]:
    """The repeat methods also mark headings, but their parameters are about repeats."""
    metrics = [metric for metric in METRICS.values() if metric.layer in system.layers]
    return sorted(metrics, key=lambda metric: metric.layer != "repeats")


@dataclass(frozen=True)
class Tuning:
    search: Search
    selection: PageSelection
    pages: list[PageEntry]
    """Those that were searched, in the order of `surface`."""
    surface: GridScores
    problems: dict[str, str]
    """By page: why it was left out, or why the system failed on it."""
    gold_digest: str
    held_out: dict[str, tuple[float | None, int]] = field(default_factory=dict)
    """By system name: the metric on pages that the search did not see, and their number."""

    @property
    def failed(self) -> bool:
        return any(problem not in (_UNMERGED, _OUT_OF_DATE) for problem in self.problems.values())

    def save(self, name: str, cell: int | None = None) -> None:
        """Keep a cell's settings, by default the best one's, as a named system."""
        search = self.search
        cell = self.surface.best if cell is None else cell
        system = search.grid.system.with_settings(search.grid.cells[cell])
        seen = system.trained_on | {page_key(entry.text_sha256) for entry in self.pages}
        summary = f"{search.cell_name(cell)}, tuned on {search.dataset.name}"
        save_system(search.dataset.workspace, name, replace(system, trained_on=seen), summary)


def tune(
    search: Search,
    workers: Workers = ALL_CORES,
    progress: Progress = unwatched,
) -> Tuning:
    """Finished pages are cached, so a search that `progress` stops by raising resumes later."""
    dataset, metric, selection = search.dataset, search.metric, search.selection
    problems: dict[str, str] = {}
    pages = list(_gold_pages(search, selection, problems))
    ratios = _ratios(search, pages, workers, progress, problems)
    pages = [page for page in pages if page.entry.id in ratios]
    if not pages:
        for page_id, why in problems.items():
            raise MidashiError(f"No page of {dataset.name} can be searched. {page_id}: {why}")
        split = selection.split if search.folds else "closed"
        raise MidashiError(" ".join([why_no_gold(dataset, split, metric.layer), *selection.notes]))
    table = np.frombuffer(b"".join(ratios[page.entry.id] for page in pages))
    surface = GridScores(table.reshape(len(pages), -1, 2), search.average)
    if np.isnan(surface.values).all():
        raise MidashiError(f"{metric.label} is undefined on this gold. Choose another objective.")
    entries = [page.entry for page in pages]
    gold_digest = digest([(page.entry.id, page.gold) for page in pages])
    tuning = Tuning(search, selection, entries, surface, problems, gold_digest)

    winner = search.cell_name(surface.best)
    if search.folds:
        folds = folds_by_site([entry.site for entry in entries], search.folds)
        tuning.held_out[winner] = surface.cross_validated(folds), len(entries)
        return tuning
    open_set = replace(selection, entries=[e for e in selection.entries if e.split == "open"])
    systems = winner, search.system
    tried = score_pages(open_set, systems, search.matching, workers, purpose=f"tune {winner}")
    for name in tried.systems:
        scores = tried.scores(name, metric.layer)
        tuning.held_out[name] = metric.over(scores, search.average), len(scores)
    problems |= {page: why for name, page, why in tried.failures if name == winner}
    return tuning


class _GoldPage(NamedTuple):
    entry: PageEntry
    gold: Structure
    version: str


def _gold_pages(
    search: Search, selection: PageSelection, problems: dict[str, str]
) -> Iterator[_GoldPage]:
    dataset, layer = search.dataset, search.metric.layer
    source, code = find_source(dataset, search.system), code_key()
    for entry in (e for e in selection.entries if search.folds or e.split == "closed"):
        try:
            gold = selection.gold(entry.id, f"tune {search.system} by cross-validation")
        except StoreError as error:
            problems[entry.id] = str(error)
            continue
        if layer in gold.unmerged:
            problems[entry.id] = _UNMERGED
        elif gold.status[layer] is GoldStatus.OUT_OF_DATE:
            problems[entry.id] = _OUT_OF_DATE
        elif marks := gold.by_layer.get(layer):
            snapshot = snapshot_version(dataset, entry.id)
            version = digest(code, source.for_page(entry).key, snapshot, marks)
            yield _GoldPage(entry, marks, version)


def _ratios(
    search: Search,
    pages: list[_GoldPage],
    workers: Workers,
    progress: Progress,
    problems: dict[str, str],
) -> dict[str, bytes]:
    """Each page's row of the surface, from the cache where it can be."""
    grid = search.grid
    subject = digest(search.system, grid.axes, search.metric.name, search.matching)
    cache = PageCache(search.dataset, f"grid/{subject}", bytes)
    rows = {p.entry.id: row for p in pages if (row := cache.get(p.entry.id, p.version))}
    pending = [page for page in pages if page.entry.id not in rows]
    tasks = [(search.dataset.snapshot_path(page.entry.id), page) for page in pending]
    work = partial(_row, grid, search.metric, search.matching)
    saved_at = time.monotonic()
    try:
        progress(done := len(rows), len(pages))
        for page, result in zip(pending, map_pages(work, tasks, workers), strict=True):
            if isinstance(result, Failure):
                problems[page.entry.id] = f"Left out: {result.message}"
            else:
                rows[page.entry.id], failure = result
                if failure:
                    problems[page.entry.id] = f"Counted as all Miss where it failed: {failure}"
                else:
                    cache.put(page.entry.id, page.version, rows[page.entry.id])
            if time.monotonic() - saved_at > SECONDS_BETWEEN_SAVES:
                cache.save()
                saved_at = time.monotonic()
            progress(done := done + 1, len(pages))
    finally:
        cache.save()
    return rows


def _row(
    grid: Grid, metric: Metric, matching: Matching, page: Page, task: _GoldPage
) -> tuple[bytes, str]:
    require_marked_text(page, task.entry.text_sha256)
    errors: list[Exception] = []
    scores = score_cells(page, task.gold, grid, metric, matching, errors.append)
    row = np.array([metric.ratio(cell) for cell in scores], dtype=float).tobytes()
    return row, failure_message(errors[0]) if errors else ""
