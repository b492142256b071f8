"""Logistic regression, stored as a network whose one hidden unit is always active.

Where labelled pages are few, a weighted sum carries over to other sites better than trees do.
"""

import numpy as np

from midashi.systems.learned.network import Network, squashed
from midashi.systems.learned.trees import Array, Scorer, Table, feature_key, sigmoid

LEAST_SPREAD = 0.2
"""Added to each feature's standard deviation, so that a rare one is not blown up."""
ALWAYS_ACTIVE = 64
"""Added before the unit and taken off after it."""
CONSTANT = 5
"""The intercept's input. It is large so that the penalty holds it back little."""
PLIANCY = 10
"""How much less a correction is penalised than a fit from nothing."""
NEWTON_STEPS = 10
LONGEST_STEP = 6
"""In log-odds. A full step overshoots on rows about which the model was sure and wrong."""


def fit_linear(
    table: Table, labels: Array, weights: Array, l2: float, base: Scorer | None = None
) -> Network:
    """The features should be `logarithmic`.

    With a `base`, the penalty draws the weights towards that model's and not towards zero, which
    scikit-learn cannot do. A few rows, or rows of one class, then move them only a little.
    """
    features = np.array([feature_key(name) for name in table.names], np.uint32)
    slopes, intercept = np.zeros(len(features)), 0.0
    limits = np.array([table.values.min(axis=1), table.values.max(axis=1)])
    if isinstance(base, Network):
        read = base.rows_read(table.names)
        slopes[read], intercept = base.weights[:, 0], base.biases[0] - ALWAYS_ACTIVE
        limits[:, read] = base.limits
        l2 /= PLIANCY

    values = np.clip(table.values.T, limits[0], limits[1])
    scores = values @ slopes + intercept
    mean, spread = values.mean(axis=0), values.std(axis=0) + LEAST_SPREAD
    inputs = np.column_stack([(values - mean) / spread, np.full(len(table), CONSTANT)])
    change = np.zeros(inputs.shape[1])
    for _ in range(NEWTON_STEPS):
        chances = sigmoid(scores + inputs @ change)
        scaled = inputs * np.sqrt(weights * chances * (1 - chances))[:, None]
        step = np.linalg.solve(
            scaled.T @ scaled + l2 * np.eye(len(change)),
            inputs.T @ (weights * (labels - chances)) - l2 * change,
        )
        change += step / max(1, np.abs(inputs @ step).mean() / LONGEST_STEP)

    slopes += change[:-1] / spread
    intercept += change[-1] * CONSTANT - mean @ (change[:-1] / spread)
    return Network(
        features,
        limits,
        slopes.astype(np.float32)[:, None],
        np.array([intercept + ALWAYS_ACTIVE], np.float32),
        np.array([1, -ALWAYS_ACTIVE], np.float32),
    )


def logarithmic(table: Table) -> Table:
    return Table(table.names, squashed(table.values))
