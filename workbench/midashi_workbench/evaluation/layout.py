"""How an evaluation's pages become the rows of tables, without changing what was scored."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from midashi.reporting.table import Cell, Column
from midashi.scoring import Metric, Scores
from midashi.scoring.metrics import Average
from midashi.structure import Layer
from midashi_workbench.evaluation.results import Evaluation, ScoredPage
from midashi_workbench.store.runs import Grouping

GROUP_COLUMNS: dict[Grouping, str] = {
    "split": "Set",
    "category": "Category",
    "site": "Site",
    "page": "Page",
    "all": "Set",
}


class Layout(NamedTuple):
    by: Grouping = "split"
    average: Average = "micro"
    statistics: bool = False
    seed: int = 0
    summary: bool = False
    """The summary alone."""


PAPER = Layout()


class SystemRow(NamedTuple):
    """One system on one group of pages."""

    group: str
    system: str
    pages: list[ScoredPage]

    @property
    def scores(self) -> list[Scores]:
        return [page.by_system[self.system].scores for page in self.pages]

    def value(self, metric: Metric, average: Average) -> float | None:
        return metric.over(self.scores, average)

    def labels(self, evaluation: Evaluation, layout: Layout) -> dict[Column | str, Cell]:
        return {GROUP_COLUMNS[layout.by]: self.group, "System": evaluation.labels[self.system]}


def table_rows(evaluation: Evaluation, layer: Layer | None, layout: Layout) -> Iterator[SystemRow]:
    """Those of a layer's tables or, for None, of the summary."""
    layers = [layer] if layer else evaluation.layers
    judged = {system for one in layers for system in evaluation.systems_on(one)}
    groups: dict[str, list[ScoredPage]] = defaultdict(list)
    for page in evaluation.pages:
        groups[_group_of(page, evaluation, layout.by)].append(page)
    for group, pages in sorted(groups.items()):
        for system in filter(judged.__contains__, evaluation.systems):
            if scored := [page for page in pages if any(page.has(system, one) for one in layers)]:
                yield SystemRow(group, system, scored)


def _group_of(page: ScoredPage, evaluation: Evaluation, by: Grouping) -> str:
    if by == "all":
        return evaluation.split or "all"
    return getattr(page.entry, "id" if by == "page" else by) or "(none)"
