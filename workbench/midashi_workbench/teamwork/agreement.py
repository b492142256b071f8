"""A dataset's agreement by layer, by pair of people and by page."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial

from midashi.agreement.disputes import find_disputes
from midashi.agreement.pairwise import (
    MEASURES,
    Agreement,
    AgreementMeasure,
    Group,
    measure_agreement,
)
from midashi.agreement.reliability import VoteCounts, fleiss_kappa, krippendorff_alpha
from midashi.agreement.votes import LayerVotes
from midashi.batch import ALL_CORES, Failure, Workers, map_pages
from midashi.page import Page
from midashi.reporting.table import Cell, Table
from midashi.scoring import total
from midashi.scoring.metrics import mean_of_defined
from midashi.structure import LAYERS, Layer
from midashi_workbench.store.datasets import Dataset, Split
from midashi_workbench.store.files import StoreError
from midashi_workbench.store.gold_status import GoldStatus, PageLayer, marked_layers
from midashi_workbench.store.sightings import Sighting, read_sightings, record_at
from midashi_workbench.store.tasks import assignees
from midashi_workbench.teamwork.labels import status_label
from midashi_workbench.teamwork.merging import Answers
from midashi_workbench.translation import N_, t, tn

_UNITS = {
    N_("Headings"): N_("lines"),
    N_("Scopes"): N_("pairs of agreed headings"),
    N_("Blocks"): N_("lines, as starts of blocks"),
    N_("Segments"): N_("gaps between lines"),
    N_("Content"): N_("lines"),
}
"""What kappa and alpha count, by measure."""

_last_results: dict[tuple[str, Layer, str], tuple[Agreement, int]] = {}
"""By snapshot, layer and marks, so that a screen parses only the pages whose marks changed."""


@dataclass(frozen=True)
class PageAgreement:
    """One layer of one page."""

    marked: PageLayer
    """Only the marks that count."""
    gold: GoldStatus
    agreement: Agreement
    disputes: int

    @property
    def people(self) -> Group:
        return self.agreement.people


@dataclass(frozen=True)
class AgreementReport:
    by_layer: dict[Layer, list[PageAgreement]]
    """The pages that two or more have finished, most disagreement first."""
    problems: list[str]
    left_out: list[str]
    """Notes on marks that do not count."""

    def tables(self) -> list[Table]:
        return [self.layers(), self.pairs(), *map(self.pages, self.by_layer)]

    def layers(self) -> Table:
        rows = [
            [t(measure.label), len(pages), *_scores(measure, pages), t(_UNITS[measure.label])]
            for measure in _measures(self.by_layer)
            for pages in [self.by_layer[measure.metric.layer]]
        ]
        notes = [
            t(
                "F is the scorer's, with exact matching, pooled over every pair of people. "
                "Kappa is Fleiss' and alpha Krippendorff's."
            ),
            *self.left_out,
            *self._caveats(),
        ]
        columns = [t("Layer"), t("Pages"), *_metric_names(), t("Over")]
        return Table(t("Agreement by layer"), columns, rows, notes)

    def pairs(self, layers: Collection[Layer] = LAYERS) -> Table:
        rows: list[list[Cell]] = []
        for measure in _measures(self.by_layer.keys() & layers):
            shared: dict[Group, list[PageAgreement]] = defaultdict(list)
            for page in self.by_layer[measure.metric.layer]:
                for pair in page.agreement.scores:
                    shared[pair].append(page)
            rows += [
                [
                    t(measure.label),
                    t("{one} and {other}", one=pair[0], other=pair[1]),
                    len(pages),
                    *_scores(measure, pages, pair),
                ]
                for pair, pages in sorted(shared.items())
            ]
        columns = [t("Layer"), t("People"), t("Pages"), *_metric_names()]
        return Table(t("Agreement by pair"), columns, rows)

    def pages(self, layer: Layer) -> Table:
        first, *others = measures = _measures([layer])
        names = "F", t("Kappa").lower(), t("Alpha").lower()
        more = [f"{t(measure.label)} {name}" for measure in others for name in names]
        rows = [
            [
                page.marked.page_id,
                len(page.people),
                page.disputes,
                *(score for measure in measures for score in _scores(measure, [page])),
                status_label(page.gold),
            ]
            for page in self.by_layer[layer]
        ]
        columns = [t("Page"), t("People"), t("Disputes"), *_metric_names(), *more, t("Gold")]
        title = t("{layer} by page, most disagreement first", layer=t(first.label))
        return Table(title, columns, rows)

    def _caveats(self) -> Iterable[str]:
        records = [
            (layer, page.marked.people[name])
            for layer, pages in self.by_layer.items()
            for page in pages
            for name in page.people
        ]
        origins = [mark.origin for layer, record in records for mark in record.marks.marks(layer)]
        if suggested := origins.count("suggested"):
            yield t(
                "{suggested} of {all} marks were accepted from a system's suggestions, "
                "which raises agreement.",
                suggested=suggested,
                all=len(origins),
            )
        if len(versions := {record.guideline for _, record in records} - {""}) > 1:
            listed = ", ".join(sorted(versions))
            yield t("The marks follow different guidelines: {versions}.", versions=listed)


def measure_dataset(
    dataset: Dataset,
    layers: Sequence[Layer] = LAYERS,
    split: Split | None = None,
    *,
    without: Collection[str] = (),
    workers: Workers = ALL_CORES,
) -> AgreementReport:
    by_page, problems = marked_layers(dataset, layers, split, without)
    independent = _IndependentMarks(dataset)
    shared, statuses = [], []
    for everyones in (marked for found in by_page.values() for marked in found):
        try:
            if len(everyones.answers) > 1 and len((own := independent.of(everyones)).answers) > 1:
                shared.append(own)
                statuses.append(everyones.status)
        except StoreError as error:
            problems.append(str(error))

    def key(marked: PageLayer) -> tuple[str, Layer, str]:
        return dataset.entry(marked.page_id).snapshot_sha256, marked.layer, marked.version

    keys = list(map(key, shared))
    results = {known: result for known in keys if (result := _last_results.get(known))}
    due: dict[str, list[PageLayer]] = defaultdict(list)
    for marked, known in zip(shared, keys, strict=True):
        if known not in results:
            due[marked.page_id].append(marked)
    tasks = [
        (dataset.snapshot_path(page_id), {s.layer: s.answers for s in found})
        for page_id, found in due.items()
    ]
    for page_id, measured in zip(due, map_pages(_measure_page, tasks, workers), strict=True):
        if isinstance(measured, Failure):
            problems.append(f"{page_id}: {measured.message}")
        else:
            results.update(zip(map(key, due[page_id]), measured, strict=True))
    _last_results.clear()
    _last_results.update(results)

    by_layer: dict[Layer, list[PageAgreement]] = {layer: [] for layer in LAYERS}
    for marked, status, known in zip(shared, statuses, keys, strict=True):
        if known in results:
            by_layer[marked.layer].append(PageAgreement(marked, status, *results[known]))
    ranked = {
        layer: sorted(pages, key=_most_disagreement_first)
        for layer, pages in by_layer.items()
        if pages
    }
    return AgreementReport(ranked, problems, independent.notes())


class _IndependentMarks:
    """On a task's page only its own annotators count, as they marked it before seeing others'."""

    def __init__(self, dataset: Dataset) -> None:
        self._dataset = dataset
        self._sightings: Callable[[str], Mapping[str, Sighting]]
        self._sightings = cache(partial(read_sightings, dataset))
        self._unassigned: dict[str, set[str]] = defaultdict(set)
        self._changed: dict[str, set[str]] = defaultdict(set)

    def of(self, marked: PageLayer) -> PageLayer:
        page_id, people = marked.page_id, {}
        assigned = assignees(self._dataset, page_id)
        for name, answer in marked.answers.items():
            record, sighting = marked.people[name], self._sightings(name).get(page_id)
            if assigned and name not in assigned:
                self._unassigned[name].add(page_id)
            elif sighting in (None, Sighting(record.text_sha256, record.revision)):
                people[name] = record
            else:
                earlier = sighting and record_at(self._dataset, page_id, name, sighting)
                if earlier and earlier.state(marked.layer) == "done":
                    people[name] = earlier
                if name not in people or people[name].marks.only(marked.layer) != answer:
                    self._changed[name].add(page_id)
        return replace(marked, people=people)

    def notes(self) -> list[str]:
        unassigned = N_("Not counted: what {name} marked without being assigned, on {pages}.")
        late = N_(
            "Not counted: what {name} marked or changed after seeing others' marks, on {pages}."
        )
        return [
            t(note, name=name, pages=tn("{count} page", "{count} pages", len(pages)))
            for note, by_name in ((unassigned, self._unassigned), (late, self._changed))
            for name, pages in sorted(by_name.items())
        ]


def _measure_page(page: Page, by_layer: Answers) -> list[tuple[Agreement, int]]:
    layers = (LayerVotes(page, answers, layer) for layer, answers in by_layer.items())
    return [(measure_agreement(votes), len(find_disputes(votes)[1])) for votes in layers]


def _metric_names() -> list[str]:
    return ["F", t("Kappa"), t("Alpha")]


def _measures(layers: Collection[Layer]) -> list[AgreementMeasure]:
    return [measure for measure in MEASURES if measure.metric.layer in layers]


def _scores(
    measure: AgreementMeasure, pages: Sequence[PageAgreement], pair: Group = ()
) -> list[float | None]:
    """F, kappa and alpha, of one pair or of everyone."""
    scores = total(
        scores
        for page in pages
        for people, scores in page.agreement.scores.items()
        if pair in ((), people)
    )
    votes = VoteCounts()
    for page in pages:
        votes.update(page.agreement.counts[measure.label, pair or page.people])
    return [measure.metric.value(scores), fleiss_kappa(votes), krippendorff_alpha(votes)]


def _most_disagreement_first(page: PageAgreement) -> tuple[float, int]:
    scores = total(page.agreement.scores.values())
    mean = mean_of_defined(a.metric.value(scores) for a in _measures([page.marked.layer]))
    return 1.0 if mean is None else mean, -page.disputes
