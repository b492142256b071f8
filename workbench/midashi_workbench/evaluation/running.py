"""Run systems over a dataset's gold, working only on what the cache lacks."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from math import isnan

from midashi.batch import ALL_CORES, Failure, Workers, map_pages
from midashi.progress import Progress, unwatched
from midashi.scoring import DEFAULT_MATCHING, Matching
from midashi.structure import Layer, Structure
from midashi.systems import BUILT_IN, DEFAULT_SYSTEM, System, load_system
from midashi.systems.own import function_system
from midashi_workbench.evaluation.answers import (
    AnswerSource,
    PendingAnswer,
    find_source,
    system_source,
)
from midashi_workbench.evaluation.digests import code_key, digest
from midashi_workbench.evaluation.page_scores import PageTask, TimedScore, score_page
from midashi_workbench.evaluation.results import Evaluation, ScoredPage
from midashi_workbench.store.cache import PageCache, snapshot_version
from midashi_workbench.store.datasets import Dataset, PageEntry
from midashi_workbench.store.files import StoreError
from midashi_workbench.store.gold import Gold
from midashi_workbench.store.gold_status import GoldStatus
from midashi_workbench.store.open_set import (
    FROM_PYTHON,
    PageSelection,
    User,
    layers_with_gold,
    select_pages,
)
from midashi_workbench.store.runs import SetName

PAGES_AT_A_TIME = 1000
"""Bounds the gold held in memory."""
BASELINE = "repeats-basic"
"""The method that the first paper calls the earlier one, and measures its own against."""

AnySystem = str | System | Callable[..., object]


def score_dataset(
    dataset: Dataset,
    systems: Sequence[AnySystem] = (),
    split: SetName | None = None,
    matching: Matching = DEFAULT_MATCHING,
    workers: Workers = ALL_CORES,
    progress: Progress = unwatched,
    *,
    user: User = FROM_PYTHON,
    use_cache: bool = True,
) -> Evaluation:
    """Score systems given by name, as a `System` or as a function.

    A locked open set is scored only if `split` names it. Any use of the open set is logged.
    """
    selection = select_pages(dataset, split, user)
    systems = systems or default_systems(dataset)
    return score_pages(selection, systems, matching, workers, progress, use_cache=use_cache)


def score_pages(
    selection: PageSelection,
    systems: Sequence[AnySystem],
    matching: Matching,
    workers: Workers = ALL_CORES,
    progress: Progress = unwatched,
    *,
    use_cache: bool = True,
    purpose: str = "",
) -> Evaluation:
    evaluation = Evaluation(selection, matching, _sources(selection.dataset, systems), purpose)
    filler = _Filler(evaluation, workers, progress, use_cache)
    try:
        for first in range(0, len(selection.entries), PAGES_AT_A_TIME):
            filler.score(selection.entries[first : first + PAGES_AT_A_TIME], first)
    finally:
        for cache in filler.caches.values():
            cache.save()
    evaluation.pages[:] = [p for p in evaluation.pages if p.entry.id not in evaluation.damaged]
    return evaluation


def default_systems(dataset: Dataset) -> list[str]:
    """The built-in ones that answer a layer with gold, from the baseline up."""
    layers = layers_with_gold(dataset)
    names = sorted(BUILT_IN, key=lambda name: (name != BASELINE, name == DEFAULT_SYSTEM))
    return [name for name in names if layers.intersection(load_system(name).layers)]


def _sources(dataset: Dataset, systems: Sequence[AnySystem]) -> list[AnswerSource]:
    """A name given twice is one row. Systems made in Python that share a name are numbered."""
    found: dict[str, AnswerSource] = {}
    for number, system in enumerate(systems, start=1):
        if isinstance(system, str):
            found[system] = find_source(dataset, system)
            continue
        made = system_source(
            system if isinstance(system, System) else function_system(system), dataset
        )
        if made.name in found or made.name in systems:
            made = replace(made, name=f"{made.name} #{number}")
        found[made.name] = made
    return list(found.values())


class _Filler:
    """Fills an evaluation from the cache and from the workers' results."""

    def __init__(
        self, evaluation: Evaluation, workers: Workers, progress: Progress, use_cache: bool
    ) -> None:
        self.evaluation, self.dataset = evaluation, evaluation.dataset
        self.workers, self.progress, self.use_cache = workers, progress, use_cache
        self.code = code_key()
        self.versions: dict[str, str] = {}
        self.caches = {
            name: PageCache(self.dataset, f"scores/{evaluation.matching}/{name}", TimedScore)
            for name in evaluation.systems
        }

    def score(self, entries: Sequence[PageEntry], done: int) -> None:
        evaluation = self.evaluation
        golds = [(entry, gold) for entry in entries if (gold := self._gold(entry))]
        for source in evaluation.sources:
            asked = [entry for entry, gold in golds if gold.by_layer.keys() & source.layers]
            evaluation.stored[source.name] += source.fetch(asked, self.workers, self.progress)
        pending = [work for entry, gold in golds if (work := self._add_page(entry, gold))]
        tasks = [(self.dataset.snapshot_path(page.entry.id), task) for page, task in pending]
        done += len(entries) - len(pending)
        results = map_pages(score_page, tasks, self.workers)
        for (page, task), result in zip(pending, results, strict=True):
            if isinstance(result, Failure):
                evaluation.damaged[page.entry.id] = result.message
            else:
                for name, timed in result.items():
                    self._add_score(page, name, timed)
                    if not timed.score.failure:  # It may have been a passing lack of memory.
                        key = self._key(page, task.answers[name])
                        self.caches[name].put(page.entry.id, key, timed)
            self.progress(done := done + 1, len(evaluation.selection.entries))

    def _gold(self, entry: PageEntry) -> Gold | None:
        try:
            gold = self.evaluation.gold(entry.id)
        except StoreError as error:
            self.evaluation.damaged[entry.id] = str(error)
            return None
        for layer, status in gold.status.items():
            if layer in gold.unmerged or status is GoldStatus.OUT_OF_DATE:
                why = GoldStatus.TO_MERGE if layer in gold.unmerged else status
                self.evaluation.without_gold.setdefault((layer, why), []).append(entry.id)
        return gold if gold.by_layer else None

    def _add_page(self, entry: PageEntry, gold: Gold) -> tuple[ScoredPage, PageTask] | None:
        """With its cached scores. Returns what is left to do, if anything."""
        evaluation, layers = self.evaluation, gold.by_layer.keys()
        try:
            answers = {s.name: s.for_page(entry) for s in evaluation.sources if layers & s.layers}
        except StoreError as error:
            evaluation.damaged[entry.id] = str(error)
            return None
        page = ScoredPage(entry, digest(gold.by_layer), gold.author, _assisted(gold.by_layer))
        evaluation.pages.append(page)
        snapshot = snapshot_version(self.dataset, entry.id)
        self.versions[entry.id] = digest(self.code, entry.text_sha256, snapshot, page.gold_digest)
        task = PageTask(entry.text_sha256, gold.by_layer, evaluation.matching, {})
        for name, answer in answers.items():
            if not layers & answer.layers:
                continue
            key = self._key(page, answer)
            if self.use_cache and (cached := self.caches[name].get(entry.id, key)):
                self._add_score(page, name, cached)
            else:
                task.answers[name] = answer
        return (page, task) if task.answers else None

    def _add_score(self, page: ScoredPage, system: str, timed: TimedScore) -> None:
        page.by_system[system], seconds = timed
        if not isnan(seconds):
            self.evaluation.seconds[system, page.entry.id] = seconds

    def _key(self, page: ScoredPage, answer: PendingAnswer) -> str:
        return digest(self.versions[page.entry.id], answer.key, answer.layers)


def _assisted(gold: Mapping[Layer, Structure]) -> dict[Layer, dict[str, int]]:
    return {
        layer: dict(
            Counter(
                "" if mark.origin == "proposed" else mark.suggested_by or "a system"
                for mark in marks.marks(layer)
                if mark.origin in ("proposed", "suggested")
            )
        )
        for layer, marks in gold.items()
    }
