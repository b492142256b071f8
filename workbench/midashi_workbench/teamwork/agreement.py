"""A dataset's agreement by layer, by pair of people and by page."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from midashi.agreement.disputes import find_disputes
from midashi.agreement.pairwise import ASPECTS, Agreement, Aspect, Group, measure_agreement
from midashi.agreement.reliability import Votes, fleiss_kappa, krippendorff_alpha
from midashi.agreement.votes import LayerVotes
from midashi.batch import ALL_CORES, Failure, Workers, map_pages
from midashi.page import Page
from midashi.reporting.table import Cell, Table
from midashi.scoring import total
from midashi.scoring.metrics import mean_of_defined
from midashi.structure import LAYERS, Layer
from midashi_workbench.store.datasets import Dataset, Split
from midashi_workbench.store.gold_status import PageLayer, marked_layers
from midashi_workbench.teamwork.merging import Answers

METRIC_NAMES = ("F", "Kappa", "Alpha")

_last_results: dict[tuple[str, Layer, str], tuple[Agreement, int]] = {}
"""By snapshot, layer and marks, so that a screen parses only the pages whose marks changed."""


@dataclass(frozen=True)
class Measured:
    """One layer of one page."""

    standing: PageLayer
    people: Group
    agreement: Agreement
    disputes: int


@dataclass(frozen=True)
class AgreementReport:
    by_layer: dict[Layer, list[Measured]]
    """The pages that two or more have finished, most disagreement first."""
    problems: list[str]

    def tables(self) -> list[Table]:
        return [self.layers(), self.pairs(), *map(self.pages, self.by_layer)]

    def layers(self) -> Table:
        rows = [
            [aspect.label, len(pages), *_figures(aspect, pages), aspect.units]
            for aspect in _aspects(self.by_layer)
            for pages in [self.by_layer[aspect.metric.layer]]
        ]
        notes = [
            "F is the scorer's, with exact matching, pooled over every pair of people. "
            "Kappa is Fleiss' and alpha Krippendorff's.",
            *self._caveats(),
        ]
        return Table("Agreement by layer", ["Layer", "Pages", *METRIC_NAMES, "Over"], rows, notes)

    def pairs(self, layers: Collection[Layer] = LAYERS) -> Table:
        rows: list[list[Cell]] = []
        for aspect in _aspects(self.by_layer.keys() & layers):
            shared: dict[Group, list[Measured]] = defaultdict(list)
            for page in self.by_layer[aspect.metric.layer]:
                for pair in page.agreement.scores:
                    shared[pair].append(page)
            rows += [
                [aspect.label, " and ".join(pair), len(pages), *_figures(aspect, pages, pair)]
                for pair, pages in sorted(shared.items())
            ]
        return Table("Agreement by pair", ["Layer", "People", "Pages", *METRIC_NAMES], rows)

    def pages(self, layer: Layer) -> Table:
        first, *others = aspects = _aspects([layer])
        more = [f"{aspect.label} {name}" for aspect in others for name in ("F", "kappa", "alpha")]
        rows = [
            [
                page.standing.page_id,
                len(page.people),
                page.disputes,
                *(figure for aspect in aspects for figure in _figures(aspect, [page])),
                page.standing.status,
            ]
            for page in self.by_layer[layer]
        ]
        columns = ["Page", "People", "Disputes", *METRIC_NAMES, *more, "Gold"]
        return Table(f"{first.label} by page, most disagreement first", columns, rows)

    def _caveats(self) -> Iterable[str]:
        records = [
            (layer, page.standing.people[name])
            for layer, pages in self.by_layer.items()
            for page in pages
            for name in page.people
        ]
        origins = [mark.origin for layer, record in records for mark in record.marks.marks(layer)]
        if suggested := origins.count("suggested"):
            yield (
                f"{suggested} of {len(origins)} marks were accepted from a system's suggestions, "
                "which raises agreement."
            )
        if len(versions := {record.guideline for _, record in records} - {""}) > 1:
            yield f"The marks follow different guidelines: {', '.join(sorted(versions))}."


def measure_dataset(
    dataset: Dataset,
    layers: Sequence[Layer] = LAYERS,
    split: Split | None = None,
    *,
    without: Collection[str] = (),
    workers: Workers = ALL_CORES,
) -> AgreementReport:
    by_page, problems = marked_layers(dataset, layers, split, without)
    shared = [s for found in by_page.values() for s in found if len(s.answers) > 1]

    def key(standing: PageLayer) -> tuple[str, Layer, str]:
        return dataset.entry(standing.page_id).snapshot_sha256, standing.layer, standing.version

    keys = list(map(key, shared))
    results = {known: result for known in keys if (result := _last_results.get(known))}
    due: dict[str, list[PageLayer]] = defaultdict(list)
    for standing, known in zip(shared, keys, strict=True):
        if known not in results:
            due[standing.page_id].append(standing)
    tasks = [
        (dataset.snapshot_path(page_id), {s.layer: s.answers for s in found})
        for page_id, found in due.items()
    ]
    for page_id, measured in zip(due, map_pages(_measured, tasks, workers), strict=True):
        if isinstance(measured, Failure):
            problems.append(f"{page_id}: {measured.message}")
        else:
            results.update(zip(map(key, due[page_id]), measured, strict=True))
    _last_results.clear()
    _last_results.update(results)

    by_layer: dict[Layer, list[Measured]] = {layer: [] for layer in LAYERS}
    for standing, known in zip(shared, keys, strict=True):
        if known in results:
            page = Measured(standing, tuple(standing.answers), *results[known])
            by_layer[standing.layer].append(page)
    ranked = {layer: sorted(pages, key=_concord) for layer, pages in by_layer.items() if pages}
    return AgreementReport(ranked, problems)


def _measured(page: Page, by_layer: Answers) -> list[tuple[Agreement, int]]:
    ballots = (LayerVotes(page, answers, layer) for layer, answers in by_layer.items())
    return [(measure_agreement(ballot), len(find_disputes(ballot)[1])) for ballot in ballots]


def _aspects(layers: Collection[Layer]) -> list[Aspect]:
    return [aspect for aspect in ASPECTS if aspect.metric.layer in layers]


def _figures(aspect: Aspect, pages: Sequence[Measured], pair: Group = ()) -> list[float | None]:
    """F, kappa and alpha, of one pair or of everyone."""
    scores = total(
        scores
        for page in pages
        for people, scores in page.agreement.scores.items()
        if pair in ((), people)
    )
    votes = Votes()
    for page in pages:
        votes.update(page.agreement.votes[aspect.label, pair or page.people])
    return [aspect.metric.value(scores), fleiss_kappa(votes), krippendorff_alpha(votes)]


def _concord(page: Measured) -> tuple[float, int]:
    scores = total(page.agreement.scores.values())
    mean = mean_of_defined(a.metric.value(scores) for a in _aspects([page.standing.layer]))
    return 1.0 if mean is None else mean, -page.disputes
