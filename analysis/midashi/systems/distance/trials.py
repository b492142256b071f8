"""§4.2: one page scored at every N1 and N2."""

from typing import NamedTuple

import numpy as np

from midashi.page import Page
from midashi.scoring import DEFAULT_MATCHING, METRICS
from midashi.structure import Structure
from midashi.systems.distance.method import DISTANCE, Splitter
from midashi.systems.distance.page_statistics import PageStatistics, page_statistics
from midashi.systems.grid_search import Grid, score_cells

GRID = Grid.parse(DISTANCE, {"n1": "0:16", "n2": "0:11"})
"""That of Figure 6."""
N1, N2 = (np.array([cell[axis] for cell in GRID.cells], int) for axis in GRID.axes)


class Trial(NamedTuple):
    """One page against the grid."""

    statistics: PageStatistics
    scores: list[float]
    """BCubed F in each cell."""


def try_grid(page: Page, gold: Structure) -> Trial | None:
    """None if the gold has no segment to judge by."""
    metric = METRICS["bcubed"]
    cells = score_cells(page, gold, GRID, metric, DEFAULT_MATCHING)
    scores = [score for cell in cells if (score := metric.value(cell)) is not None]
    statistics = page_statistics(page, Splitter(page, DISTANCE.parameters))
    return Trial(statistics, scores) if scores else None
