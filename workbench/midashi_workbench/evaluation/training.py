"""Train a system on a dataset's closed set, and cross-validate it beside the one it came from."""

from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, replace

from midashi.batch import Workers
from midashi.errors import MidashiError
from midashi.progress import Progress, unwatched
from midashi.reporting.table import Cell, Column, Table
from midashi.scoring import DEFAULT_MATCHING, METRICS, Matching, Scores
from midashi.structure import LAYERS, Layer
from midashi.systems import BUILT_IN, DEFAULT_SYSTEM, Example, System, load_system
from midashi.systems.grid_search import folds_by_site
from midashi.wording import counted
from midashi_workbench.evaluation.notes import layer_notes, problems, signature_line, why_empty
from midashi_workbench.evaluation.results import Evaluation
from midashi_workbench.evaluation.running import score_dataset
from midashi_workbench.store.datasets import Dataset, PageEntry
from midashi_workbench.store.gold import read_gold
from midashi_workbench.store.systems import save_system

FOLDS = 5
ONE_CORE = Workers(1)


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
        name = self.system.name
        rows: list[list[Cell]] = []
        for metric in METRICS.values():
            shipped = self.shipped.scores(name, metric.layer)
            if (before := metric.over(shipped)) is None:
                continue
            after = metric.over(self._held_out_scores(metric.layer))
            change = None if after is None else after - before
            pages = sum(metric.value(scores) is not None for scores in shipped)
            rows.append([metric.label, pages, before, after, change])
        notes = [self.method]
        if kept := [layer for layer in self.system.layers if layer not in self.shipped.layers]:
            notes.append(f"With no gold, {' and '.join(kept)} keep the shipped model.")
        notes += [n for layer in self.shipped.layers for n in layer_notes(self.shipped, layer)]
        return Table(
            f"{name} trained on the closed set of {self.shipped.dataset.name}",
            ["Figure", "Pages", "Shipped", "Trained, cross-validated", Column("Change", "+.3f")],
            rows,
            list(dict.fromkeys(notes)),
            signature_line(self.shipped.signature),
        )

    def is_out_of_date(self, leave_out: Container[str] = ()) -> bool:
        then = self.shipped
        now = score_dataset(
            then.dataset, then.systems, "closed", then.matching, leave_out=leave_out
        )
        return now.signature != then.signature

    def save(self, name: str) -> None:
        dataset, pages = self.shipped.dataset, counted(len(self.pages), "page")
        summary = f"{self.system.name}, trained on {pages} of {dataset.name}"
        save_system(dataset.workspace, name, self.system, summary)

    def _held_out_scores(self, layer: Layer) -> list[Scores]:
        return [scores for fold in self.held_out for scores in fold.scores(self.system.name, layer)]


def trainable_systems() -> list[str]:
    return [name for name in BUILT_IN if load_system(name).fit]


def train(
    dataset: Dataset,
    system_name: str = DEFAULT_SYSTEM,
    folds: int = FOLDS,
    matching: Matching = DEFAULT_MATCHING,
    progress: Progress = unwatched,
    leave_out: Container[str] = (),
) -> Training:
    """The open set is never read. `progress` counts each page once for each model it goes into."""
    if system_name not in trainable_systems():
        names = " or ".join(trainable_systems())
        raise MidashiError(f"{system_name} cannot be trained. Choose {names}.")
    system = load_system(system_name)
    shipped = score_dataset(dataset, [system_name], "closed", matching, leave_out=leave_out)
    pages = [page.entry for page in shipped.pages if system_name in page.by_system]
    if not pages:
        raise MidashiError(why_empty(shipped))
    parts, method = _divide(pages, folds)
    fitter = _Fitter(dataset, system, len(pages) * max(len(parts), 1), progress)
    trained = fitter.fitted(pages)

    held_out, everything = [], {entry.id for entry in dataset.entries("closed")}
    for part in parts:
        try:
            model = fitter.fitted([entry for entry in pages if entry.id not in part])
        except MidashiError as error:
            return Training(
                trained, shipped, pages, [], f"A fold is too small to train on: {error}"
            )
        others = everything - part
        held_out.append(
            score_dataset(
                dataset, [model], "closed", matching, ONE_CORE, use_cache=False, leave_out=others
            )
        )
    return Training(trained, shipped, pages, held_out, method)


def _divide(pages: Sequence[PageEntry], folds: int) -> tuple[list[set[str]], str]:
    """The page ids of each fold, and a note on what the figures then mean."""
    if len(pages) < 2:
        return [], "One page cannot be cross-validated. Finish more closed pages to see scores."
    several_sites = len({entry.site for entry in pages}) > 1
    numbers = folds_by_site([entry.site if several_sites else entry.id for entry in pages], folds)
    parts = [
        {entry.id for entry, number in zip(pages, numbers, strict=True) if number == fold}
        for fold in sorted(set(numbers))
    ]
    if several_sites:
        return parts, f"{len(parts)} folds by site: no page is scored by a model that saw its site."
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
            yield from ((page, gold[layer]) for layer in LAYERS if layer in gold)
            self.done += 1
            self.progress(self.done, self.total)
