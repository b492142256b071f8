"""§4.2 and §4.3: the best N1 and N2 of each page, and what the pages that share them are like."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from midashi.reporting.table import Cell, Column, Table
from midashi.systems.distance.page_statistics import (
    STATISTIC_NAMES,
)
from midashi.systems.distance.trials import N1, N2, Trial

Ties = Literal["share", "all", "first"]
TIE_RULES: dict[Ties, str] = {
    "share": "A page's one vote is shared among its best cells",
    "all": "A page counts in full in each of its best cells",
    "first": "A page counts in its best cell of the lowest N1, then N2",
}


class BestCells:
    def __init__(self, trials: Sequence[Trial], ties: Ties = "share") -> None:
        self.ties = ties
        self.statistics = np.array([trial.statistics for trial in trials])
        self.scores = np.array([trial.scores for trial in trials])
        self.best = self.scores >= self.scores.max(axis=1, keepdims=True) - 1e-12
        self.votes = self._votes(ties)

    def _votes(self, ties: Ties) -> NDArray[np.float64]:
        """Pages × cells."""
        if ties == "first":
            return np.asarray(np.eye(len(N1))[self.best.argmax(axis=1)], float)
        shares = self.best.sum(axis=1, keepdims=True) if ties == "share" else 1
        return np.asarray(self.best / shares, float)

    def correlation(self, ties: Ties) -> float | None:
        """Pearson's r between the best N1 and the best N2."""
        return pearson(N1, N2, self._votes(ties).sum(axis=0))

    def tables(self, notes: Sequence[str] = ()) -> list[Table]:
        return [self.summary(notes), self.leaders(), self.groups(), self.counts()]

    def summary(self, notes: Sequence[str] = ()) -> Table:
        tied = self.best.sum(axis=1)
        row = [len(tied), int(np.sum(tied > 1)), float(np.median(tied))]
        correlations = [self.correlation(rule) for rule in TIE_RULES]
        return Table(
            "Best N1 and N2 of each page",
            [
                "Pages",
                "With tied cells",
                Column("Median best cells", "g"),
                *(Column(f"r ({rule})", ".2f") for rule in TIE_RULES),
            ],
            [[*row, *correlations]],
            [
                "Best is by BCubed F against the gold. Cells tie whenever they cut alike, and N2 "
                "has no effect from N1 upwards. Pearson's r is between the best N1 and N2, under "
                "each rule for ties.",
                f"The other tables follow the rule {self.ties}. {TIE_RULES[self.ties]}.",
                *notes,
            ],
        )

    def leaders(self) -> Table:
        votes, sole = self.votes.sum(axis=0), self.best[self.best.sum(axis=1) == 1]
        return Table(
            "Cells with the most pages",
            ["N1", "N2", Column("Pages", ".1f"), "Among the best", "Sole best", "Mean BCubed F"],
            [
                [
                    *(int(N1[cell]), int(N2[cell]), float(votes[cell])),
                    *(int(self.best[:, cell].sum()), int(sole[:, cell].sum())),
                    float(self.scores[:, cell].mean()),
                ]
                for cell in np.argsort(-votes, kind="stable")[:5]
                if votes[cell]
            ],
        )

    def groups(self) -> Table:
        """Table 2."""
        rows: list[list[Cell]] = []
        for n1 in np.unique(N1):
            if (weights := self.votes[:, n1 == N1].sum(axis=1)).any():
                means = np.average(self.statistics, axis=0, weights=weights)
                rows.append([int(n1), float(weights.sum()), *means.tolist()])
        pages, cells = self.votes.nonzero()
        correlations = [
            pearson(values[pages], N1[cells], self.votes[pages, cells])
            for values in self.statistics.T
        ]
        known = zip(STATISTIC_NAMES, correlations, strict=True)
        listed = "; ".join(f"{name}: {r:.2f}" for name, r in known if r is not None)
        return Table(
            "Pages by their best N1",
            ["N1", *(Column(name, ".1f") for name in ("Pages", *STATISTIC_NAMES))],
            rows,
            [f"Pearson's r with the best N1. {listed}."] if listed else [],
        )

    def counts(self) -> Table:
        """Figure 6."""
        votes = self.votes.sum(axis=0)
        return Table(
            "Pages whose best cell is each N1 and N2",
            ["N1", *(Column(f"N2={n2}", ".1f") for n2 in np.unique(N2))],
            [[int(n1), *votes[n1 == N1].tolist()] for n1 in np.unique(N1)],
        )


def pearson(
    x: NDArray[np.number], y: NDArray[np.number], weights: NDArray[np.float64]
) -> float | None:
    """None if either does not vary."""
    if not all(np.ptp(values[weights > 0]) for values in (x, y)):
        return None
    (xx, xy), (_, yy) = np.cov(x, y, aweights=weights, ddof=0)
    return float(xy / np.sqrt(xx * yy))
