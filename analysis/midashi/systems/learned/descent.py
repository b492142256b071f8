"""Fitting a network by gradient descent, for the shipped model and for a user's gold alike."""

from typing import NamedTuple

import numpy as np

from midashi.systems.learned.network import Network, sigmoid
from midashi.systems.learned.ranges import Array
from midashi.systems.learned.table import Targets

WARM_UP = 0.04
"""The share of the steps in which the rate rises. It then falls to nothing."""
_MASKS = 8
"""Masks of dropout are slices of a supply this many batches long, as drawing each is slow."""


class Schedule(NamedTuple):
    steps: int
    rate: float = 0.012
    decay: float = 0.4
    """How hard the parameters are pulled back to their anchor."""
    dropout: float = 0.25
    """The share of the inputs that each step hides."""
    batch: int = 512


def descend(
    start: Network, anchor: Array | float, inputs: Array, targets: Targets, schedule: Schedule
) -> Network:
    """AdamW on the weighted log loss. `inputs` come from the network's ramps."""
    random, (steps, rate, decay, dropout, batch) = np.random.default_rng(0), schedule
    network = Network(start.ramps, start.parameters.copy())
    gradient = Network(start.ramps, np.zeros_like(start.parameters))
    parameters, slope = network.parameters, gradient.parameters
    momentum, variance = np.zeros((2, len(slope)), np.float32)

    # A heavy sample is both drawn more often and counted for more.
    root = np.sqrt(targets.weights)
    draws = random.choice(len(root), (steps, batch), p=root / root.sum())
    labels, weights = targets.labels.astype(np.float32), root.astype(np.float32)
    kept = random.random((_MASKS * batch + 1) * inputs.shape[1]) >= dropout
    masks = kept / np.float32(1 - dropout)
    for step, drawn in enumerate(draws, 1):
        some = inputs.take(drawn, axis=0)
        some *= masks[random.integers(len(masks) - some.size) :][: some.size].reshape(some.shape)
        _fill_gradient(gradient, network, some, Targets(labels[drawn], weights[drawn]))
        momentum += 0.1 * (slope - momentum)
        variance += 0.01 * (slope * slope - variance)
        change = momentum / (np.sqrt(variance / (1 - 0.99**step)) + 1e-7)
        pace = rate * min(step / steps / WARM_UP, 1 - (step - 1) / steps)
        parameters -= pace * (change + decay * (parameters - anchor))
    return network


def _fill_gradient(gradient: Network, network: Network, inputs: Array, targets: Targets) -> None:
    weights, biases, output, bias = network.layers
    units = np.maximum(inputs @ weights + biases, 0)
    errors = (sigmoid(units @ output + bias) - targets.labels) * targets.weights / len(inputs)
    of_units = errors[:, None] * output * (units > 0)
    slopes = inputs.T @ of_units, of_units.sum(axis=0), errors @ units, errors.sum()
    for layer, slope in zip(gradient.layers, slopes, strict=True):
        layer[:] = slope
