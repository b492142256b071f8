"""Fitting forests with scikit-learn, afresh or on top of one that exists."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from midashi.systems.learned.trees import (
    MAX_DEPTH,
    Array,
    Forest,
    Scorer,
    Table,
    feature_key,
    sigmoid,
)

BINS = 40
"""Few distinct thresholds make both fitting and scoring quick."""
CORRECTION_STEPS = 6
TREES_A_STEP = 8
LEAST_CURVATURE = 0.03
"""Keeps a correction from overshooting on rows about which the forest was sure and wrong."""


class Growth(NamedTuple):
    """How a forest is grown. Scoring takes time in proportion to `trees`, and grows with depth."""

    trees: int = 150
    depth: int = 5
    leaves: int = 24
    rate: float = 0.1
    leaf_rows: int = 20
    l2: float = 1.0
    feature_share: float = 0.3


def fit_forest(
    table: Table,
    labels: Array,
    growth: Growth,
    weights: Array | None = None,
    base: Scorer | None = None,
) -> Forest:
    """A forest whose score is the log-odds of the boolean labels.

    With a `base`, it is that forest and some small trees that correct it on these rows: a handful
    of rows, or rows of one class, then change it only as far as they bear out.
    """
    from sklearn.ensemble import HistGradientBoostingClassifier

    if isinstance(base, Forest):
        return _corrected(base, table, labels, np.ones(len(table)) if weights is None else weights)
    bins, cuts = _binned(table)
    booster = HistGradientBoostingClassifier(**_settings(growth))
    return _exported(booster.fit(bins, labels, sample_weight=weights), table.names, cuts)


def _corrected(forest: Forest, table: Table, labels: Array, weights: Array) -> Forest:
    """scikit-learn cannot start from given scores, so each Newton step is a weighted regression."""
    from sklearn.ensemble import HistGradientBoostingRegressor

    if len(table) < 2:
        return forest
    growth = Growth(TREES_A_STEP, depth=min(4, forest.depth), leaves=10, leaf_rows=4, l2=2.0)
    scores = forest.score(table)
    bins, cuts = _binned(table)
    for step in range(CORRECTION_STEPS):
        chances = sigmoid(scores)
        curvature = np.maximum(chances * (1 - chances), LEAST_CURVATURE)
        booster = HistGradientBoostingRegressor(**_settings(growth, seed=step))
        booster.fit(bins, (labels - chances) / curvature, weights * curvature)
        correction = _exported(booster, table.names, cuts, forest.depth)
        scores += correction.score(table)
        forest = _summed(forest, correction)
    return forest


def _summed(first: Forest, second: Forest) -> Forest:
    return _with_distinct_tests(
        np.concatenate([first.features, second.features]),
        np.concatenate([first.thresholds, second.thresholds]),
        np.hstack([first.nodes, second.nodes + len(first.features)]),
        np.vstack([first.leaves, second.leaves]),
    )


def _binned(table: Table) -> tuple[Array, Array]:
    """Rows by features as bin numbers, and the greatest value of each feature's bins.

    scikit-learn's own binning of weighted rows takes longer than growing the trees.
    """
    bins, cuts = np.empty(table.values.shape), np.full((len(table.names), BINS), np.inf, np.float32)
    for feature, values in enumerate(table.values):
        distinct = np.unique(values)
        between = (distinct[:-1] + distinct[1:]) / 2
        if len(distinct) > BINS:
            # Half the cuts follow the rows, and half the distinct values, to resolve rare ones.
            shares = np.linspace(0, 1, BINS // 2, endpoint=False)[1:]
            common = distinct.searchsorted(np.quantile(values, shares, method="lower"))
            chosen = np.union1d(common, (shares * len(between)).astype(int))
            between = between[chosen[chosen < len(between)]]
        cuts[feature, : len(between)] = between
        bins[feature] = between.searchsorted(values)
    return bins.T, cuts


def _settings(growth: Growth, seed: int = 0) -> dict[str, Any]:
    return {
        "max_iter": growth.trees,
        "max_depth": min(growth.depth, MAX_DEPTH),
        "max_leaf_nodes": growth.leaves,
        "learning_rate": growth.rate,
        "min_samples_leaf": growth.leaf_rows,
        "l2_regularization": growth.l2,
        "max_features": growth.feature_share,
        "max_bins": BINS,
        "early_stopping": False,
        "random_state": seed,
    }


def _exported(booster: Any, names: Sequence[str], cuts: Array, depth: int = 0) -> Forest:
    """Complete each tree to the same depth. scikit-learn has no public view of these trees."""
    trees = [predictor.nodes for (predictor,) in booster._predictors]
    nodes = np.concatenate(trees)
    roots = np.cumsum([0, *map(len, trees[:-1])])
    is_leaf, itself = nodes["is_leaf"].astype(bool), np.arange(len(nodes))
    root_of = np.repeat(roots, list(map(len, trees)))
    left, right = (np.where(is_leaf, itself, root_of + nodes[side]) for side in ("left", "right"))
    levels = [roots[None, :]]
    for _ in range(depth or booster.max_depth):
        levels.append(np.vstack([left[levels[-1]], right[levels[-1]]]))
    leaves = nodes["value"][levels.pop()].T
    leaves[0] += booster._baseline_prediction.item()
    thresholds = cuts[
        nodes["feature_idx"], np.minimum(nodes["num_threshold"], BINS - 1).astype(int)
    ]
    keys = np.array([feature_key(name) for name in names], np.uint32)
    return _with_distinct_tests(keys[nodes["feature_idx"]], thresholds, np.vstack(levels), leaves)


def _with_distinct_tests(features: Array, thresholds: Array, nodes: Array, leaves: Array) -> Forest:
    tests, numbers = np.unique(np.column_stack([features, thresholds]), axis=0, return_inverse=True)
    return Forest(
        tests[:, 0].astype(np.uint32),
        tests[:, 1].astype(np.float32),
        numbers.ravel()[nodes].astype(np.int32),
        np.ascontiguousarray(leaves, np.float32),
    )
