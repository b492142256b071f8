"""The choices that shape tables from an evaluation without changing what was scored."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from midashi.scoring.metrics import Average
from midashi_workbench.evaluation.results import ScoredPage
from midashi_workbench.store.datasets import PageEntry
from midashi_workbench.store.runs import Grouping

GROUP_COLUMNS: dict[Grouping, str] = {
    "split": "Set",
    "category": "Category",
    "site": "Site",
    "all": "Set",
}


class Layout(NamedTuple):
    by: Grouping = "split"
    average: Average = "micro"
    statistics: bool = False
    seed: int = 0


PAPER = Layout()


def group_of(entry: PageEntry, by: Grouping) -> str:
    return "all" if by == "all" else getattr(entry, by) or "(none)"


def grouped(pages: Iterable[ScoredPage], by: Grouping) -> dict[str, list[ScoredPage]]:
    groups = defaultdict(list)
    for page in pages:
        groups[group_of(page.entry, by)].append(page)
    return dict(sorted(groups.items()))
