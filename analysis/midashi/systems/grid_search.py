"""Grid search over any parameters of any system."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property, partial
from itertools import product
from math import prod
from typing import Any
from unicodedata import normalize

import numpy as np
from numpy.typing import NDArray

from midashi.errors import MidashiError
from midashi.page import Page
from midashi.scoring import Matching, Metric, Scores, scorer
from midashi.scoring.metrics import Average
from midashi.structure import Structure
from midashi.systems import Setting, System

MAX_CELLS = 10_000


@dataclass(frozen=True)
class Grid:
    """Values to try for some of a system's parameters. The last axis varies fastest."""

    system: System
    axes: dict[str, tuple[Setting, ...]]

    @classmethod
    def parse(cls, system: System, ranges: Mapping[str, str]) -> "Grid":
        """Each range is `FIRST:LAST`, `FIRST:LAST:STEP` (both ends included) or `A,B,C`."""
        if not ranges:
            raise MidashiError("Name at least one parameter to search, such as n1=0:16.")
        axes = {}
        for name, text in ranges.items():
            typed = (system.with_settings({name: v}).settings[name] for v in _values(name, text))
            axes[name] = tuple(dict.fromkeys(typed))
        if (count := prod(map(len, axes.values()))) > MAX_CELLS:
            raise MidashiError(f"The grid has {count:,} cells; the limit is {MAX_CELLS:,}.")
        return cls(system, axes)

    @cached_property
    def searched(self) -> dict[str, tuple[Setting, ...]]:
        """The axes, less those that only fix a parameter at one value."""
        return {name: values for name, values in self.axes.items() if len(values) > 1} or self.axes

    @cached_property
    def cells(self) -> list[dict[str, Setting]]:
        return [dict(zip(self.axes, cell, strict=True)) for cell in product(*self.axes.values())]

    @cached_property
    def parameters(self) -> list[Any]:
        return [self.system.with_settings(cell).parameters for cell in self.cells]

    def edges(self, cell: int) -> list[str]:
        """The numeric axes at whose end the cell stands, so that better may lie outside."""
        return [
            name
            for name, values in self.axes.items()
            if len(values) > 1
            and not isinstance(values[0], bool | str)
            and self.cells[cell][name] in (min(values), max(values))
        ]


def shown(value: Setting) -> str:
    return f"{value:.12g}" if isinstance(value, float) else str(value)


def _values(name: str, text: str) -> list[str]:
    text = normalize("NFKC", text).replace("−", "-").replace("、", ",")
    if ":" not in text:
        return [value.strip() for value in text.split(",") if value.strip()] or [text]
    try:
        first, last, *steps = map(Decimal, text.split(":"))
        (step,) = steps or [Decimal(1)]
        count = int((last - first) // step) + 1 if (last - first) * step >= 0 else 0
    except (ArithmeticError, ValueError):
        count = 0
    if not 0 < count <= MAX_CELLS:
        raise MidashiError(
            f"Cannot search {name} over {text!r}. Write FIRST:LAST, FIRST:LAST:STEP or A,B,C, "
            f"with at most {MAX_CELLS:,} values."
        )
    return [f"{(first + index * step).normalize():f}" for index in range(count)]


def score_cells(
    page: Page,
    gold: Structure,
    grid: Grid,
    metric: Metric,
    matching: Matching,
    on_failure: Callable[[Exception], object] | None = None,
) -> list[Scores]:
    """The page's scores in each cell. With `on_failure`, a cell that fails is all Miss."""
    system, judge = grid.system, scorer(page, gold, metric.layer, matching)
    score = judge.details if metric.in_details else judge.score
    scores: list[Scores] = []
    known: dict[object, Scores] = {}
    while remaining := grid.parameters[len(scores) :]:
        try:
            for answer in (system.sweep or partial(_one_by_one, system))(page, remaining):
                marks = answer.only(metric.layer)
                if (found := known.get(marks)) is None:
                    found = known[marks] = score(answer)
                scores.append(found)
        except Exception as error:  # Users' own systems may raise anything.
            if on_failure is None:
                raise
            on_failure(error)
            scores.append(judge.all_missed())
    return scores


def _one_by_one(system: System, page: Page, cells: Sequence[Any]) -> Iterable[Structure]:
    return (system.run(page, parameters) for parameters in cells)


@dataclass(frozen=True)
class GridScores:
    """A metric on every page in every cell."""

    ratios: NDArray[np.float64]
    """Pages × cells × (numerator, denominator)."""
    average: Average = "micro"

    @cached_property
    def by_page(self) -> NDArray[np.float64]:
        """Pages × cells; NaN where the metric is undefined."""
        return _divided(self.ratios)

    @cached_property
    def values(self) -> NDArray[np.float64]:
        """The metric in each cell, over all pages."""
        return _divided(self._addends.sum(axis=0))

    @property
    def best(self) -> int:
        """The first of the best cells."""
        return _first_best(self.values)

    @property
    def ties(self) -> int:
        """How many other cells are as good as the best."""
        return max(0, int(np.sum(self.values == self.values[self.best])) - 1)

    def cross_validated(self, folds: Sequence[int]) -> float | None:
        """The metric when each fold's pages get the cell that is best on the other folds."""
        fold_of_page = np.asarray(folds)
        sums = np.zeros(2)
        for fold in set(folds):
            held_out = fold_of_page == fold
            cell = _first_best(_divided(self._addends[~held_out].sum(axis=0)))
            sums += self._addends[held_out, cell].sum(axis=0)
        return float(sums[0] / sums[1]) if sums[1] else None

    @cached_property
    def _addends(self) -> NDArray[np.float64]:
        if self.average == "micro":
            return self.ratios
        return np.stack([np.nan_to_num(self.by_page), ~np.isnan(self.by_page)], axis=-1)


def _divided(ratios: NDArray[np.float64]) -> NDArray[np.float64]:
    parts, wholes = ratios[..., 0], ratios[..., 1]
    result = np.full(parts.shape, np.nan)
    np.divide(parts, wholes, out=result, where=wholes > 0)
    return result


def _first_best(values: NDArray[np.float64]) -> int:
    return int(np.argmax(np.nan_to_num(values, nan=-1.0)))


def folds_by_site(sites: Sequence[str], count: int) -> list[int]:
    """A fold for each page, with a site's pages together and the folds of like size."""
    from sklearn.model_selection import GroupKFold

    if len(set(sites)) < 2:
        raise MidashiError("Cross-validation needs finished pages from at least two sites.")
    folds = np.zeros(len(sites), int)
    splits = GroupKFold(min(count, len(set(sites)))).split(folds, groups=list(sites))
    for fold, (_, held_out) in enumerate(splits):
        folds[held_out] = fold
    return list(map(int, folds))
