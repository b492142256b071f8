"""Uncertainty of a metric. Pages of one site resemble each other, so sites are what is drawn."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Ratio = tuple[float, float]
"""A page's part of a metric's numerator and denominator."""

RESAMPLES = 5000
CONFIDENCE = 0.95
TIE = 1e-9
_CELLS_AT_A_TIME = 1_000_000


class WinsTiesLosses(NamedTuple):
    """Pages on which one system is better than, as good as and worse than another."""

    wins: int
    ties: int
    losses: int


def bootstrap_interval(
    pages: Sequence[Ratio], sites: Sequence[str], seed: int = 0
) -> tuple[float, float] | None:
    """The percentile interval from drawing sites with replacement; None below two sites."""
    sums = _by_site(pages, sites)
    sums = sums[sums[:, 1] > 0]
    if len(sums) < 2:
        return None
    random = np.random.default_rng(seed)
    values = [
        _divided(sums[random.integers(len(sums), size=(count, len(sums)))].sum(axis=1))
        for count in _batches(len(sums))
    ]
    tail = (1 - CONFIDENCE) / 2
    low, high = np.quantile(np.concatenate(values), [tail, 1 - tail])
    return float(low), float(high)


def paired_p_value(
    ours: Sequence[Ratio], theirs: Sequence[Ratio], sites: Sequence[str], seed: int = 0
) -> float | None:
    """Two-sided randomisation test: how often swapping sites' results gives as large a gap."""
    a, b = _by_site(ours, sites), _by_site(theirs, sites)
    if len(a) < 2 or not (a[:, 1].any() and b[:, 1].any()):
        return None
    observed = abs(_divided(a.sum(axis=0)) - _divided(b.sum(axis=0)))
    random = np.random.default_rng(seed)
    as_large = 0
    for count in _batches(len(a)):
        moved = random.integers(2, size=(count, len(a))) @ (b - a)
        gaps = _divided(a.sum(axis=0) + moved) - _divided(b.sum(axis=0) - moved)
        as_large += int(np.sum(np.abs(gaps) >= observed - TIE))
    return (as_large + 1) / (RESAMPLES + 1)


def holm(p_values: Sequence[float | None]) -> list[float | None]:
    """Holm's step-down correction for making all of these comparisons."""
    ranked = sorted((p, index) for index, p in enumerate(p_values) if p is not None)
    corrected: list[float | None] = [None] * len(p_values)
    floor = 0.0
    for rank, (p, index) in enumerate(ranked):
        corrected[index] = floor = max(floor, min(1.0, p * (len(ranked) - rank)))
    return corrected


def wins_ties_losses(ours: Sequence[Ratio], theirs: Sequence[Ratio]) -> WinsTiesLosses:
    """Where one system rightly finds nothing, its metric is undefined, and it wins."""
    gaps = [
        (a[0] / a[1] if a[1] else 1.0) - (b[0] / b[1] if b[1] else 1.0)
        for a, b in zip(ours, theirs, strict=True)
        if a[1] or b[1]
    ]
    wins, losses = sum(gap > TIE for gap in gaps), sum(gap < -TIE for gap in gaps)
    return WinsTiesLosses(wins, len(gaps) - wins - losses, losses)


def _by_site(pages: Sequence[Ratio], sites: Sequence[str]) -> NDArray[np.float64]:
    names, site_of_page = np.unique(sites, return_inverse=True)
    sums = np.zeros((len(names), 2))
    np.add.at(sums, site_of_page, np.reshape(pages, (-1, 2)))
    return sums


def _divided(sums: NDArray[np.float64]) -> NDArray[np.float64]:
    return sums[..., 0] / np.maximum(sums[..., 1], TIE)


def _batches(sites: int) -> Iterator[int]:
    step = max(1, _CELLS_AT_A_TIME // sites)
    return (min(step, RESAMPLES - done) for done in range(0, RESAMPLES, step))
