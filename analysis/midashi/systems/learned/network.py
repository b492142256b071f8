"""The small neural network that answers one stage's question for many samples at once."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np
from threadpoolctl import ThreadpoolController

from midashi.systems.learned.ranges import Array
from midashi.systems.learned.table import Features

SAMPLES_AT_ONCE = 1024


class Ramps(NamedTuple):
    """A network's inputs. Each rises by 1 as a feature goes from `low` to `high`.

    With a few ramps a feature, a network can heed thresholds as trees do, and no extreme value can
    throw it off (Gorishniy et al., NeurIPS 2022).
    """

    names: tuple[str, ...]
    """The feature of each. A table may have others too, in any order."""
    low: Array
    high: Array
    mean: Array
    """The value at which it is 0: its mean over the training samples."""

    def clipped(self, table: Features) -> Array:
        """Ramps by samples, still in the features' own units."""
        values = table.select(self.names).values
        np.maximum(values, self.low[:, None], out=values)  # Three times as fast as `clip`.
        return np.minimum(values, self.high[:, None], out=values)

    def inputs(self, table: Features) -> Array:
        """Samples by ramps."""
        inputs = np.subtract(self.clipped(table).T, self.mean, order="C")
        inputs /= self.high - self.low
        return inputs


@dataclass(frozen=True, eq=False)
class Network:
    """One layer of rectified units, whose weighted sum is a sample's log-odds."""

    ramps: Ramps
    parameters: Array
    """float32: all of `layers` in one row."""

    @cached_property
    def layers(self) -> tuple[Array, Array, Array, Array]:
        """Views of the weights (ramps by units), the units' biases, and the output's two."""
        hidden = self.parameters[:-1].reshape(len(self.ramps.names) + 2, -1)
        return hidden[:-2], hidden[-2], hidden[-1], self.parameters[-1:]

    def predict_proba(self, table: Features) -> Array:
        return sigmoid(self.score(table))

    def score(self, table: Features) -> Array:
        (weights, biases), (_, _, output, bias) = self._on_clipped, self.layers
        scores = np.empty(len(table), np.float32)
        for start in range(0, len(table), SAMPLES_AT_ONCE):
            part = slice(start, start + SAMPLES_AT_ONCE)
            units = self.ramps.clipped(table.part(part)).T @ weights
            units += biases
            scores[part] = np.maximum(units, 0, out=units) @ output + bias
        return scores

    def contributions(self, table: Features) -> Array:
        """Samples by the table's features: how far each moved the log-odds from the usual."""
        (weights, biases, output, _), inputs = self.layers, self.ramps.inputs(table)
        moved = inputs @ weights
        passed_on = np.maximum(biases + moved, 0) - np.maximum(biases, 0)
        share = np.divide(passed_on, moved, out=np.zeros_like(moved), where=moved != 0)
        is_of = np.equal.outer(self.ramps.names, table.names)
        totals: Array = inputs * (share * output @ weights.T) @ is_of
        return totals

    @cached_property
    def _on_clipped(self) -> tuple[Array, Array]:
        """The units' weights and biases with the ramps' scaling folded in, to save time."""
        weights, biases, _, _ = self.layers
        scaled = weights / (self.ramps.high - self.ramps.low)[:, None]
        return scaled, biases - self.ramps.mean @ scaled


def sigmoid(scores: Array) -> Array:
    probabilities: Array = 0.5 + 0.5 * np.tanh(0.5 * scores)
    return probabilities


@contextmanager
def on_one_thread() -> Iterator[None]:
    """The products are too small to share out, and numpy's idle threads would spin."""
    blas = _blas()
    # A limit that another thread has set would be taken for the user's, and restored for good.
    with blas.limit(limits=1) if any(n["num_threads"] > 1 for n in blas.info()) else nullcontext():
        yield


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")
