"""Run systems over a dataset's gold, working only on what the cache lacks."""

from collections import Counter
from collections.abc import Callable, Container, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from midashi.batch import ALL_CORES, Failure, Workers, map_pages
from midashi.errors import MidashiError, failure_message
from midashi.page import Page
from midashi.progress import Progress, unwatched
from midashi.scoring import DEFAULT_MATCHING, Matching, Scorer, scorer, total
from midashi.structure import LAYERS, Layer, Structure
from midashi.systems import BUILT_IN, DEFAULT_SYSTEM, System, load_system
from midashi.systems.own import function_system
from midashi_workbench.evaluation.answers import (
    Contender,
    Question,
    find_contender,
    system_contender,
)
from midashi_workbench.evaluation.digests import code_key, digest
from midashi_workbench.evaluation.results import Evaluation, PageScore, ScoredPage
from midashi_workbench.store.cache import PageCache, snapshot_version
from midashi_workbench.store.datasets import Dataset, PageEntry, Split
from midashi_workbench.store.files import StoreError
from midashi_workbench.store.gold import read_gold
from midashi_workbench.store.gold_status import GoldStatus

PAGES_AT_A_TIME = 1000
"""Bounds the gold held in memory."""

AnySystem = str | System | Callable[..., object]


class _Task(NamedTuple):
    text_sha256: str
    gold: dict[Layer, Structure]
    matching: Matching
    questions: dict[str, Question]


def score_dataset(
    dataset: Dataset,
    systems: Sequence[AnySystem] = (),
    split: Split | None = None,
    matching: Matching = DEFAULT_MATCHING,
    workers: Workers = ALL_CORES,
    progress: Progress = unwatched,
    use_cache: bool = True,
    leave_out: Container[str] = (),
) -> Evaluation:
    """The caller records the run or logs the use of the open set; `evaluate` does the latter."""
    entries = [entry for entry in dataset.entries(split) if entry.id not in leave_out]
    withheld = len(dataset.entries(split)) - len(entries)
    contenders = _contenders(dataset, systems or default_systems(dataset))
    evaluation = Evaluation(dataset, split, matching, contenders, [], {}, {}, withheld)
    run = _Run(evaluation, use_cache)
    try:
        for first in range(0, len(entries), PAGES_AT_A_TIME):
            batch = entries[first : first + PAGES_AT_A_TIME]
            pending = [work for entry in batch if (work := run.prepare(entry))]
            tasks = [(dataset.snapshot_path(page.entry.id), task) for page, task in pending]
            done = first + len(batch) - len(pending)
            for (page, task), result in zip(
                pending, map_pages(_score_page, tasks, workers), strict=True
            ):
                run.finish(page, task, result)
                progress(done := done + 1, len(entries))
    finally:
        run.save()
    evaluation.pages[:] = [p for p in evaluation.pages if p.entry.id not in evaluation.damaged]
    return evaluation


def default_systems(dataset: Dataset) -> list[str]:
    """The built-in ones that answer a layer with gold, from the baselines up."""
    layers: set[Layer] = set()
    for entry in dataset.entries():
        try:
            layers.update(read_gold(dataset, entry.id).by_layer)
        except StoreError:
            continue  # The evaluation names it.
        if len(layers) == len(LAYERS):
            break
    names = sorted(BUILT_IN, key=lambda name: name == DEFAULT_SYSTEM)
    return [name for name in names if layers.intersection(load_system(name).layers)]


def _contenders(dataset: Dataset, systems: Sequence[AnySystem]) -> list[Contender]:
    """A name given twice is one row. Systems made in Python that share a name are numbered."""
    found: dict[str, Contender] = {}
    for number, system in enumerate(systems, start=1):
        if not isinstance(system, str):
            made = system_contender(
                system if isinstance(system, System) else function_system(system)
            )
            if made.name in found or made.name in systems:
                made = replace(made, name=f"{made.name} #{number}")
            found[made.name] = made
        else:
            found[system] = find_contender(dataset, system)
    return list(found.values())


class _Run:
    """Fills an evaluation from the cache and from the workers' results."""

    def __init__(self, evaluation: Evaluation, use_cache: bool) -> None:
        self.evaluation = evaluation
        self.use_cache = use_cache
        self.code = code_key()
        self.versions: dict[str, str] = {}
        self.caches = {
            name: PageCache(evaluation.dataset, f"scores/{evaluation.matching}/{name}", PageScore)
            for name in evaluation.systems
        }

    def prepare(self, entry: PageEntry) -> tuple[ScoredPage, _Task] | None:
        """Add the page with its cached scores. Returns what is left to do, if anything."""
        evaluation = self.evaluation
        try:
            gold = read_gold(evaluation.dataset, entry.id)
            questions = {c.name: c.question(entry) for c in evaluation.contenders if gold.by_layer}
        except StoreError as error:
            evaluation.damaged[entry.id] = str(error)
            return None
        for layer in gold.unmerged:
            evaluation.unmerged.setdefault(layer, []).append(entry.id)
        if not gold.by_layer:
            return None

        outdated = [k for k, status in gold.status.items() if status is GoldStatus.OUT_OF_DATE]
        page = ScoredPage(
            entry, digest(gold.by_layer), gold.author, _assisted(gold.by_layer), outdated
        )
        evaluation.pages.append(page)
        snapshot = snapshot_version(evaluation.dataset, entry.id)
        self.versions[entry.id] = digest(self.code, entry.text_sha256, snapshot, page.gold_digest)
        task = _Task(entry.text_sha256, gold.by_layer, evaluation.matching, {})
        for name, question in questions.items():
            if gold.by_layer.keys().isdisjoint(question.layers):
                continue
            key = self._key(entry, question)
            if self.use_cache and (cached := self.caches[name].get(entry.id, key)):
                page.by_system[name] = cached
            else:
                task.questions[name] = question
        return (page, task) if task.questions else None

    def finish(self, page: ScoredPage, task: _Task, result: dict[str, PageScore] | Failure) -> None:
        if isinstance(result, Failure):
            self.evaluation.damaged[page.entry.id] = result.message
            return
        page.by_system |= result
        for name, score in result.items():
            if not score.failure:  # It may have been a passing lack of memory, or the like.
                key = self._key(page.entry, task.questions[name])
                self.caches[name].put(page.entry.id, key, score)

    def save(self) -> None:
        for cache in self.caches.values():
            cache.save()

    def _key(self, entry: PageEntry, question: Question) -> str:
        return digest(self.versions[entry.id], question.key, question.layers)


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


def require_marked_text(page: Page, text_sha256: str) -> None:
    if page.text_sha256 != text_sha256:
        raise MidashiError("Its snapshot no longer has the text that was marked.")


def _score_page(page: Page, task: _Task) -> dict[str, PageScore]:
    require_marked_text(page, task.text_sha256)
    scorers = {layer: scorer(page, gold, layer, task.matching) for layer, gold in task.gold.items()}
    return {name: _score(page, question, scorers) for name, question in task.questions.items()}


def _score(page: Page, question: Question, scorers: Mapping[Layer, Scorer]) -> PageScore:
    layers = tuple(layer for layer in scorers if layer in question.layers)
    try:
        answer, failure = question.ask(page), ""
        scores = total(scorers[layer].score(answer) for layer in layers)
    except Exception as error:  # Users' own systems may raise anything.
        answer, failure = Structure(), failure_message(error)
        scores = total(scorers[layer].all_missed() for layer in layers)
    errors, unscored = {}, {}
    for layer in layers:
        outcomes = scorers[layer].missed() if failure else scorers[layer].outcomes(answer)
        counts = Counter((outcome.verdict, outcome.error) for outcome in outcomes if outcome.error)
        errors[layer] = [(verdict, kind, count) for (verdict, kind), count in counts.items()]
        unscored[layer] = sum((o.side, o.verdict) == ("reference", "not scored") for o in outcomes)
    return PageScore(scores, layers, answer.layers, errors, unscored, failure)
