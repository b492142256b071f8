"""Content distance with N1 and N2 chosen for each page, as §4.3 proposes and leaves untested.

Most pages have many equally good pairs, so there is no one N1 and N2 to regress on. A linear model
estimates the score of every pair from the page's four statistics, and the best estimate is taken.
"""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from math import asinh
from operator import mul
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import msgspec

from midashi.errors import MidashiError
from midashi.page import Page
from midashi.structure import Structure
from midashi.systems.base import Example, Parameters, System, page_key
from midashi.systems.distance.method import DISTANCE, Splitter
from midashi.systems.distance.page_statistics import PageStatistics, page_statistics

if TYPE_CHECKING:
    from midashi.systems.distance.trials import Trial

SHIPPED = Path(__file__).with_suffix(".json")


class Pair(msgspec.Struct, array_like=True):
    n1: int
    n2: int
    weights: list[float]
    """Of the `features`."""


class Estimator(msgspec.Struct):
    format: Literal[1]
    pairs: list[Pair]
    trained_on: list[str]

    def thresholds(self, statistics: PageStatistics) -> tuple[int, int]:
        values = features(statistics)
        best = max(self.pairs, key=lambda pair: sum(map(mul, pair.weights, values)))
        return best.n1, best.n2


def features(statistics: PageStatistics) -> list[float]:
    """A constant, and each statistic on a logarithmic scale that allows for negative depths."""
    return [1.0, *map(asinh, statistics)]


def fit_estimator(trials: "Sequence[Trial]", trained_on: Iterable[str] = ()) -> Estimator:
    """The stronger the ridge that leave-one-out picks, the nearer this is to one fixed pair."""
    import numpy as np
    from sklearn.linear_model import RidgeCV
    from sklearn.preprocessing import StandardScaler

    from midashi.systems.distance.trials import N1, N2

    if len(trials) < 3:
        raise MidashiError(
            f"distance-auto needs 3 or more pages with finished segments, and has {len(trials)}."
        )
    values = np.array([features(trial.statistics)[1:] for trial in trials])
    scores = np.array([trial.scores for trial in trials])
    scaler = StandardScaler().fit(values)
    # What matters is how a page's cells differ, not how easy the page is.
    ridge = RidgeCV(alphas=np.logspace(-1, 4, 11)).fit(
        scaler.transform(values), scores - scores.mean(axis=1, keepdims=True)
    )
    slopes = ridge.coef_ / scaler.scale_
    weights = np.column_stack([ridge.intercept_ - slopes @ scaler.mean_, slopes]).round(6)
    pairs = list(map(Pair, N1.tolist(), N2.tolist(), weights.tolist()))
    return Estimator(1, pairs, sorted(map(page_key, trained_on)))


def fit(examples: Iterable[Example]) -> bytes:
    from midashi.systems.distance.trials import try_grid

    trials = {
        page.text_sha256: trial
        for page, gold in examples
        if gold.segments and (trial := try_grid(page, gold))
    }
    return msgspec.json.encode(fit_estimator(list(trials.values()), trials))


@lru_cache(maxsize=4)
def load_estimator(model: bytes | None = None) -> Estimator:
    try:
        return msgspec.json.decode(model or SHIPPED.read_bytes(), type=Estimator)
    except msgspec.DecodeError as error:
        raise MidashiError(
            f"This model of distance-auto is damaged or from a newer Midashi: {error}"
        ) from None


def estimate(page: Page, splitter: Splitter, model: bytes | None = None) -> tuple[int, int]:
    return load_estimator(model).thresholds(page_statistics(page, splitter))


def segment_by_own_thresholds(
    page: Page, parameters: Parameters, model: bytes | None = None
) -> Structure:
    splitter = Splitter(page, DISTANCE.parameters)
    return splitter.split(*estimate(page, splitter, model))


DISTANCE_AUTO = System(
    "distance-auto",
    segment_by_own_thresholds,
    ("segments",),
    summary="Segments by content distance, with N1 and N2 estimated for each page",
    fit=fit,
    trained_on=frozenset(load_estimator().trained_on),
)
