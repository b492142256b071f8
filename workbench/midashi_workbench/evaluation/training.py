"""Train a system on a dataset's closed set, and cross-validate it beside the one it came from."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from midashi.batch import Workers
from midashi.errors import MidashiError
from midashi.progress import Progress, unwatched
from midashi.reporting.table import Cell, Column, Table
from midashi.scoring import DEFAULT_MATCHING, METRICS, Matching, Metric
from midashi.scoring.statistics import CONFIDENCE, paired_p_value
from midashi.systems import BUILT_IN, DEFAULT_SYSTEM, Example, System, load_system
from midashi.systems.grid_search import folds_by_site
from midashi.wording import counted
from midashi_workbench.evaluation.notes import all_notes, problems, signature_line, why_empty
from midashi_workbench.evaluation.results import Evaluation
from midashi_workbench.evaluation.running import score_pages
from midashi_workbench.store.datasets import Dataset, PageEntry
from midashi_workbench.store.gold import read_gold
from midashi_workbench.store.open_set import FROM_PYTHON, User, select_pages
from midashi_workbench.store.systems import save_system

FOLDS = 5
ONE_CORE = Workers(1)
NOISE_NOTE = (
    f"A change counts as more than noise if p is under {1 - CONFIDENCE:.2f}, in a two-sided paired "
    "randomisation test over {units}. With fewer than six {units}, none can."
)


@dataclass(frozen=True)
class Training:
    system: System
    """Fitted on all the pages."""
    shipped: Evaluation
    """The shipped model on those pages."""
    pages: list[PageEntry]
    held_out: list[Evaluation]
    """Each fold, by a model fitted on the others."""
    method: str

    @property
    def problems(self) -> list[str]:
        return [problem for run in (self.shipped, *self.held_out) for problem in problems(run)]

    def table(self) -> Table:
        name, layers = self.system.name, self.shipped.layers
        notes = [self.method]
        if self.held_out:
            notes.append(NOISE_NOTE.format(units="sites" if _by_site(self.pages) else "pages"))
        if seen := sum(load_system(name).has_seen(entry.text_sha256) for entry in self.pages):
            notes.append(
                f"The shipped model was itself trained on {seen} of these pages, which are no test "
                "of it or of what is built on it."
            )
        if kept := [layer for layer in self.system.layers if layer not in layers]:
            notes.append(
                f"These layers have no gold, and keep the shipped model: {', '.join(kept)}."
            )
        return Table(
            f"{name} trained on the closed set of {self.shipped.dataset.name}",
            [
                *("Figure", "Pages", "Shipped", "Trained, cross-validated"),
                *(Column("Change", "+.3f"), "p", "Verdict"),
            ],
            [self._row(metric) for metric in METRICS.values() if self.shipped.defines(metric)],
            [*notes, *all_notes(self.shipped)],
            signature_line(self.shipped.signature),
        )

    def _row(self, metric: Metric) -> list[Cell]:
        name = self.system.name
        shipped = self.shipped.pages_of(name, metric.layer)
        before = {page.entry: page.by_system[name].scores for page in shipped}
        after = {
            page.entry: page.by_system[name].scores
            for fold in self.held_out
            for page in fold.pages_of(name, metric.layer)
            if page.entry in before
        }
        old, new = metric.over(before.values()), metric.over(after.values())
        pages = sum(metric.value(scores) is not None for scores in before.values())
        if old is None or new is None:
            return [metric.label, pages, old, None, None, None, None]
        units = [entry.site if _by_site(self.pages) else entry.id for entry in after]
        ours, theirs = ([metric.ratio(side[entry]) for entry in after] for side in (after, before))
        p = paired_p_value(ours, theirs, units)
        verdict = "unchanged" if ours == theirs else "within noise"
        if p is not None and p < 1 - CONFIDENCE:
            verdict = "better" if new > old else "worse"
        return [metric.label, pages, old, new, new - old, p, verdict]

    def is_out_of_date(self) -> bool:
        then = self.shipped
        now = _shipped(then.dataset, self.system.name, then.matching, then.selection.user)
        return now.signature != then.signature

    def save(self, name: str) -> None:
        dataset, pages = self.shipped.dataset, counted(len(self.pages), "page")
        summary = f"{self.system.name}, trained on {pages} of {dataset.name}"
        save_system(dataset.workspace, name, self.system, summary)


def trainable_systems() -> list[str]:
    return [name for name in BUILT_IN if load_system(name).fit]


def train(
    dataset: Dataset,
    system_name: str = DEFAULT_SYSTEM,
    folds: int = FOLDS,
    matching: Matching = DEFAULT_MATCHING,
    progress: Progress = unwatched,
    user: User = FROM_PYTHON,
) -> Training:
    """The open set is never read. `progress` counts each page once for each model it goes into."""
    if system_name not in trainable_systems():
        names = " or ".join(trainable_systems())
        raise MidashiError(f"{system_name} cannot be trained. Choose {names}.")
    shipped = _shipped(dataset, system_name, matching, user)
    pages = [page.entry for page in shipped.pages if system_name in page.by_system]
    if not pages:
        raise MidashiError(why_empty(shipped))
    parts, method = _divide(pages, folds)
    fitter = _Fitter(dataset, load_system(system_name), len(pages) * max(len(parts), 1), progress)
    trained, held_out = fitter.fitted(pages), []
    for part in parts:
        try:
            model = fitter.fitted([entry for entry in pages if entry not in part])
        except MidashiError as error:
            return Training(
                trained, shipped, pages, [], f"A fold is too small to train on: {error}"
            )
        fold = replace(shipped.selection, entries=part)
        held_out.append(score_pages(fold, [model], matching, ONE_CORE, use_cache=False))
    return Training(trained, shipped, pages, held_out, method)


def _shipped(dataset: Dataset, system_name: str, matching: Matching, user: User) -> Evaluation:
    """With no pages counted as seen: the table has one note on those, for both of its columns."""
    system = replace(load_system(system_name), trained_on=frozenset())
    return score_pages(select_pages(dataset, "closed", user), [system], matching)


def _by_site(pages: Sequence[PageEntry]) -> bool:
    return any(entry.site != pages[0].site for entry in pages)


def _divide(pages: Sequence[PageEntry], folds: int) -> tuple[list[list[PageEntry]], str]:
    """The pages of each fold, and a note on what the scores then mean."""
    if len(pages) < 2:
        return [], "One page cannot be cross-validated. Finish more closed pages to see scores."
    by_site = _by_site(pages)
    numbers = folds_by_site([entry.site if by_site else entry.id for entry in pages], folds)
    parts = [
        [entry for entry, number in zip(pages, numbers, strict=True) if number == fold]
        for fold in sorted(set(numbers))
    ]
    if by_site:
        return parts, f"{len(parts)} folds by site: each is scored after training on the others."
    return parts, f"{len(parts)} folds by page, as all are from one site: no test of other sites."


@dataclass
class _Fitter:
    dataset: Dataset
    system: System
    total: int
    progress: Progress
    done: int = 0

    def fitted(self, pages: Sequence[PageEntry]) -> System:
        assert self.system.fit
        model = self.system.fit(self._examples(pages))
        trained = self.system.with_model(model, [entry.text_sha256 for entry in pages])
        return replace(trained, trained_on=trained.trained_on | self.system.trained_on)

    def _examples(self, pages: Sequence[PageEntry]) -> Iterator[Example]:
        """One for each layer, as each has its own limits on what was labelled."""
        for entry in pages:
            gold, page = read_gold(self.dataset, entry.id).by_layer, self.dataset.page(entry.id)
            yield from ((page, marks) for marks in gold.values())
            self.done += 1
            self.progress(self.done, self.total)
