"""Fitting a stage's network afresh."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from midashi.systems.learned.descent import Schedule, descend
from midashi.systems.learned.network import Network, Ramps
from midashi.systems.learned.ranges import Array
from midashi.systems.learned.table import Features, Targets

SAMPLES_FOR_RAMPS = 10_000
TAIL = 0.03
"""This share of a feature's values lies beyond its ramps, at each end."""


class Settings(NamedTuple):
    """Scoring takes time in proportion to `units` times `ramps`."""

    units: int
    ramps: int
    """The most for one feature."""
    schedule: Schedule


def fit_networks(
    table: Features, targets: Targets, subsets: Sequence[Array], settings: Settings
) -> Iterator[Network]:
    """One network for each subset of the samples, given by a mask."""
    step = -(-len(table) // SAMPLES_FOR_RAMPS)
    ramps = _ramps(table.part(slice(None, None, step)), settings.ramps)
    count, inputs = len(ramps.names), ramps.inputs(table)
    noise = np.random.default_rng(0).normal(size=(count + 2) * settings.units + 1)
    start = Network(ramps, (noise / np.sqrt(count)).astype(np.float32))
    for subset in subsets:
        own = targets._replace(weights=targets.weights * subset)
        yield descend(start, 0, inputs, own, settings.schedule)


def _ramps(table: Features, most: int) -> Ramps:
    """Between the quantiles of each feature's values, less its usual one, which may be most."""
    found = []
    for name, values in zip(table.names, table.values, strict=True):
        usual = np.median(values)
        if len(others := values[values != usual]):
            edges = np.quantile(others, np.linspace(TAIL, 1 - TAIL, most + 1)).astype(np.float32)
            if not edges[0] <= usual <= edges[-1]:
                edges[0 if usual < edges[0] else -1] = usual
            found += [
                (name, low, high, values.clip(low, high).mean())
                for low, high in pairwise(edges)
                if high - low > 1e-3 * abs(high)
            ]
    names, *numbers = zip(*found, strict=True)
    return Ramps(names, *np.array(numbers, np.float32))
