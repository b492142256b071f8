"""Named features, and boosted trees as plain arrays that score many samples at once."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from midashi.errors import MidashiError
from midashi.systems.learned.ranges import Array

MAX_DEPTH = 8
"""A leaf's number fits a byte."""
SAMPLES_AT_ONCE = 1024
_BIT_VALUES = (1 << np.arange(MAX_DEPTH)).astype(np.uint8)[:, None, None]


@dataclass(frozen=True, eq=False)
class Features:
    """Inspect shows the names, so they are plain words. Values are finite: -1 says "absent"."""

    names: tuple[str, ...]
    values: Array
    """float32, features by samples."""

    @classmethod
    def of(cls, columns: Mapping[str, Array]) -> "Features":
        return cls(tuple(columns), np.array(list(columns.values()), np.float32))

    @classmethod
    def joined(cls, *tables: "Features | tuple[str, Features, Array]") -> "Features":
        """Side by side. `("next line", table, samples)` stands for some samples of a table."""
        parts = [("", each, None) if isinstance(each, Features) else each for each in tables]
        names = sum((prefixed(prefix, table.names) for prefix, table, _ in parts), ())
        count = len(parts[0][1] if parts[0][2] is None else parts[0][2])
        values, row = np.empty((len(names), count), np.float32), 0
        for _, table, samples in parts:
            into = values[row : (row := row + len(table.names))]
            if samples is None:
                into[:] = table.values
            else:
                table.values.take(samples, 1, into, "wrap")  # The default mode would make a copy.
        return cls(names, values)

    def __len__(self) -> int:
        return int(self.values.shape[1])

    def __getitem__(self, name: str) -> Array:
        column: Array = self.values[self._positions[name]]
        return column

    def select(self, names: tuple[str, ...]) -> "Features":
        return Features(names, self.values.take(_rows(self.names, names), axis=0))

    def take(self, samples: Array) -> "Features":
        return Features(self.names, self.values.take(samples, axis=1))

    @cached_property
    def _positions(self) -> dict[str, int]:
        return _positions(self.names)


class Targets(NamedTuple):
    """What gold says of some samples."""

    labels: Array
    weights: Array
    """0 for a sample that it does not speak of."""

    def take(self, samples: Array) -> "Targets":
        return Targets(self.labels[samples], self.weights[samples])


NO_SAMPLES = Features((), np.zeros((0, 0), np.float32))


@lru_cache(maxsize=256)
def prefixed(prefix: str, names: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(f"{prefix}: {name}" for name in names) if prefix else names


@lru_cache(maxsize=256)
def _positions(names: tuple[str, ...]) -> dict[str, int]:
    return {name: position for position, name in enumerate(names)}


@lru_cache(maxsize=256)
def _rows(names: tuple[str, ...], wanted: tuple[str, ...]) -> Array:
    try:
        return np.array([_positions(names)[name] for name in wanted], int)
    except KeyError as error:
        raise MidashiError(
            f"This model reads the feature {error}, which this Midashi lacks. Train it again."
        ) from None


@dataclass(frozen=True, eq=False)
class Forest:
    """Complete binary trees of one depth, whose leaves add up to a sample's log-odds.

    A level's nodes are listed left children first: node `n` of a level `w` wide has the children
    `n` and `n + w`. A leaf's number is thus its path read as bits, the root's answer lowest.
    """

    names: tuple[str, ...]
    """The features that it reads. A table may have others too, in any order."""
    features: Array
    """For each test, the index in `names` of its feature."""
    thresholds: Array
    """For each test: a sample with a greater value goes right."""
    nodes: Array
    """Nodes by trees, level after level: the test that each applies."""
    leaves: Array
    """Trees by leaves."""
    shares: Array
    """Trees by leaves: the share of the training samples that ended there."""

    @property
    def depth(self) -> int:
        return len(self.nodes).bit_length()

    def predict_proba(self, table: Features) -> Array:
        return sigmoid(self.score(table))

    def score(self, table: Features) -> Array:
        scores, rows = np.empty(len(table), np.float32), _rows(table.names, self.names)
        for start in range(0, len(table), SAMPLES_AT_ONCE):
            part = slice(start, start + SAMPLES_AT_ONCE)
            leaf = self._reached(table.values[rows, part]) + self._offsets
            self.leaves.take(leaf, mode="wrap").sum(axis=0, out=scores[part])
        return scores

    def contributions(self, table: Features) -> Array:
        """Samples by `names`: how far each feature's tests moved the expected log-odds."""
        trees, samples = np.arange(len(self.leaves))[:, None], np.arange(len(table))
        leaf = self._reached(table.select(self.names).values).astype(int)
        totals = np.zeros(len(table) * len(self.names))
        for level in range(self.depth):
            width = 1 << level
            moved = self._means(2 * width)[trees, leaf % (2 * width)]
            moved -= self._means(width)[trees, leaf % width]
            cells = (
                samples * len(self.names)
                + self.features[self.nodes[width - 1 + leaf % width, trees]]
            )
            totals += np.bincount(cells.ravel(), moved.ravel(), len(totals))
        return totals.reshape(len(table), len(self.names))

    def _means(self, width: int) -> Array:
        """Trees by the nodes of one level: the mean leaf of the training samples that pass it."""
        weights = self.shares.reshape(len(self.leaves), -1, width) + 1e-9
        means: Array = np.average(self.leaves.reshape(weights.shape), axis=1, weights=weights)
        return means

    def _reached(self, values: Array) -> Array:
        """Trees by samples: the leaf. Each sample is one bit, so many go down a tree at once."""
        whole_bytes = np.zeros((len(values), -(-values.shape[1] // 8) * 8), np.float32)
        whole_bytes[:, : values.shape[1]] = values
        answers = whole_bytes.take(self.features, 0) > self.thresholds[:, None]
        right = np.packbits(answers).reshape(len(answers), -1).take(self.nodes, 0)
        here = np.empty((len(right) + 1, *right.shape[1:]), np.uint8)
        here[0] = 255
        turns = np.empty((self.depth, *right.shape[1:]), np.uint8)
        for level in range(self.depth):
            width = 1 << level
            went_right = here[width : 2 * width]
            np.bitwise_and(here[:width], right[width - 1 : 2 * width - 1], out=went_right)
            here[:width] ^= went_right
            np.bitwise_or.reduce(went_right, out=turns[level])
        bits = np.unpackbits(turns).reshape(self.depth, len(self.leaves), -1)
        bits *= _BIT_VALUES[: self.depth]
        leaf: Array = np.bitwise_or.reduce(bits)[:, : values.shape[1]]
        return leaf

    @cached_property
    def _offsets(self) -> Array:
        narrowest = np.min_scalar_type(self.leaves.size)
        return np.arange(0, self.leaves.size, self.leaves.shape[1], dtype=narrowest)[:, None]


class Node(NamedTuple):
    """Of a tree as a library has fitted it."""

    value: float
    samples: float
    test: tuple[str, float] | None = None
    """A feature's name and a threshold. A leaf needs none."""
    children: tuple["Node", ...] = ()


def forest_of(roots: Sequence[Node], depth: int) -> Forest:
    """Each tree is completed to the same depth, with copies of the leaves that lie higher."""
    levels = [[list(roots)]]
    for _ in range(depth):
        levels.append(
            [
                [n.children[side] if n.children else Node(n.value, n.samples / 2) for n in nodes]
                for side in (0, 1)
                for nodes in levels[-1]
            ]
        )
    leaves, samples = np.array([[node[:2] for node in nodes] for nodes in levels.pop()]).T
    tests = [node.test for level in levels for nodes in level for node in nodes]
    nodes = np.arange(len(tests)).reshape(-1, len(roots))
    return _with_distinct_tests(tests, nodes, leaves, samples / samples.sum(axis=1, keepdims=True))


def summed(first: Forest, second: Forest, strength: float = 1) -> Forest:
    """One forest that scores `first + strength * second`. They have the same depth."""
    tests = [
        (forest.names[feature], threshold)
        for forest in (first, second)
        for feature, threshold in zip(forest.features, forest.thresholds.tolist(), strict=True)
    ]
    return _with_distinct_tests(
        tests,
        np.hstack([first.nodes, second.nodes + len(first.features)]),
        np.vstack([first.leaves, second.leaves * strength]),
        np.vstack([first.shares, second.shares]),
    )


def _with_distinct_tests(
    tests: Sequence[tuple[str, float] | None], nodes: Array, leaves: Array, shares: Array
) -> Forest:
    """Below a leaf both ways give the same, so any test will do. At least one must be given."""
    number = {test: n for n, test in enumerate(sorted(set(filter(None, tests))))}
    names = tuple(dict.fromkeys(name for name, _ in number))
    return Forest(
        names,
        np.array([names.index(name) for name, _ in number]),
        np.array([threshold for _, threshold in number], np.float32),
        np.array([number[test] if test else 0 for test in tests])[nodes],
        np.ascontiguousarray(leaves, np.float32),
        np.ascontiguousarray(shares, np.float32),
    )


def sigmoid(scores: Array) -> Array:
    probabilities: Array = 0.5 + 0.5 * np.tanh(0.5 * scores)
    return probabilities
