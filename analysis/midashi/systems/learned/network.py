"""A network with one hidden layer. It errs differently from trees, and is quicker on many rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from midashi.systems.learned.trees import ROWS_AT_ONCE, Array, Scorer, Table, feature_key

HIDDEN = 24
PASSES = 12
PRODUCTS_ON_ONE_CORE = 2**18
"""OpenBLAS wakes its threads for a larger matrix product, which costs more than they save."""


@dataclass(frozen=True, eq=False)
class Network(Scorer):
    limits: Array
    """float32: the least and the greatest value of each feature that it has learned about."""
    weights: Array
    """float32, features by hidden units."""
    biases: Array
    outputs: Array
    """The weight of each hidden unit, then a constant."""

    def score(self, table: Table) -> Array:
        read = self.rows_read(table.names)
        scores = np.empty(len(table), np.float32)
        for start in range(0, len(table), ROWS_AT_ONCE):
            part = slice(start, start + ROWS_AT_ONCE)
            scores[part] = self._forward(table.values[read, part])
        return scores

    def _forward(self, values: Array) -> Array:
        rows = values.shape[1]
        at_once = max(min(PRODUCTS_ON_ONE_CORE // self.weights.size, rows), 1)
        inputs = np.zeros((rows + -rows % at_once, len(self.features)), np.float32)
        inputs[:rows] = values.T
        np.minimum(np.maximum(inputs, self.limits[0], out=inputs), self.limits[1], out=inputs)
        hidden = inputs.reshape(-1, at_once, len(self.features)) @ self.weights
        hidden += self.biases
        scores: Array = np.maximum(hidden, 0, out=hidden) @ self.outputs[:-1] + self.outputs[-1]
        return scores.ravel()[:rows]


def squashed(values: Array) -> Array:
    """Counts and lengths on a logarithmic scale, which keeps zero and the sign."""
    sizes: Array = np.abs(values) + np.float32(1)
    np.copysign(np.log(sizes, out=sizes), values, out=sizes)
    return sizes


def fit_network(table: Table, labels: Array, weights: Array, seed: int) -> Network:
    from sklearn.neural_network import MLPClassifier

    # Unlike trees, a network would run wild on the counts of a page far longer than any it saw.
    limits = np.quantile(table.values[:, ::5], [0.005, 0.995], axis=1).astype(np.float32)
    limits = np.array([np.minimum(limits[0], -1), np.maximum(limits[1], 1)])
    inputs = np.clip(table.values.T, *limits)
    mean, spread = inputs.mean(axis=0), inputs.std(axis=0) + 0.12
    inputs = (inputs - mean) / spread
    random = np.random.RandomState(seed)
    learner = MLPClassifier((HIDDEN,), alpha=2.0, batch_size=256, random_state=random)
    learner.set_params(learning_rate_init=0.002)
    states = []
    for _ in range(PASSES):
        learner.partial_fit(inputs, labels, sample_weight=weights, classes=[False, True])
        states.append([array.copy() for array in (*learner.coefs_, *learner.intercepts_)])
    # The mean of the later passes is steadier than the last.
    first, second, biases, constant = map(partial(np.mean, axis=0), zip(*states[4:], strict=True))
    scaled = first / spread[:, None]
    return Network(
        np.array([feature_key(name) for name in table.names], np.uint32),
        limits,
        scaled,
        biases - mean @ scaled,
        np.append(second, constant),
    )


def averaged(networks: Sequence[Network]) -> Network:
    """One network that gives the mean score of several with the same features."""
    outputs = np.array([network.outputs for network in networks]) / np.float32(len(networks))
    return Network(
        networks[0].features,
        np.mean([network.limits for network in networks], axis=0),
        np.hstack([network.weights for network in networks]),
        np.concatenate([network.biases for network in networks]),
        np.append(outputs[:, :-1], outputs[:, -1].sum()),
    )
