"""Boosted trees as plain arrays, and their evaluation on many rows at once."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from midashi.errors import MidashiError

Array = NDArray[Any]

MAX_DEPTH = 8
"""A leaf's number fits a byte."""
ROWS_AT_ONCE = 1024
_BIT_VALUES = (1 << np.arange(MAX_DEPTH)).astype(np.uint8)[:, None, None]


@dataclass(frozen=True, eq=False)
class Table:
    """Named features of some rows. Values are finite: say "absent" with a value such as -1."""

    names: tuple[str, ...]
    values: Array
    """float32, features by rows."""

    @classmethod
    def of(cls, columns: Mapping[str, Array]) -> "Table":
        return cls(tuple(columns), np.array(list(columns.values()), np.float32))

    @classmethod
    def stacked(cls, tables: Sequence["Table"]) -> "Table":
        """The rows of all the tables, which have the same features."""
        return cls(tables[0].names, np.hstack([table.values for table in tables]))

    def __len__(self) -> int:
        return int(self.values.shape[1])

    def __getitem__(self, name: str) -> Array:
        column: Array = self.values[self._positions[name]]
        return column

    def select(self, names: Sequence[str]) -> Array:
        return self.values.take(list(map(self._positions.__getitem__, names)), axis=0)

    @cached_property
    def _positions(self) -> dict[str, int]:
        return _positions(self.names)

    def __or__(self, other: "Table") -> "Table":
        """The features of both tables, which have the same rows."""
        return Table(self.names + other.names, np.concatenate([self.values, other.values]))

    def rows(self, which: Array) -> "Table":
        """By their indexes, or by a mask."""
        rows = which.nonzero()[0] if which.dtype == bool else which
        return Table(self.names, self.values.take(rows, axis=1))

    def prefixed(self, prefix: str) -> "Table":
        return Table(_prefixed(prefix, self.names), self.values)


@lru_cache(maxsize=64)
def _positions(names: tuple[str, ...]) -> dict[str, int]:
    return {name: position for position, name in enumerate(names)}


@lru_cache(maxsize=64)
def _prefixed(prefix: str, names: tuple[str, ...]) -> tuple[str, ...]:
    return tuple([prefix + name for name in names])


def feature_key(name: str) -> int:
    return crc32(name.encode())


@dataclass(frozen=True, eq=False)
class Scorer(ABC):
    features: Array
    """uint32: the `feature_key` of each input. A table may have others too, in any order."""

    @abstractmethod
    def score(self, table: Table) -> Array:
        """The log-odds of each row."""

    def probability(self, table: Table) -> Array:
        return sigmoid(self.score(table))

    def rows_read(self, names: tuple[str, ...]) -> Array:
        if names not in self._known_tables:
            row = {feature_key(name): index for index, name in enumerate(names)}
            keys = self.features.tolist()
            if not row.keys() >= set(keys):
                raise MidashiError(
                    "This model reads a feature that this Midashi does not have. Train it again."
                )
            self._known_tables[names] = np.array([row[key] for key in keys])
        return self._known_tables[names]

    @cached_property
    def _known_tables(self) -> dict[tuple[str, ...], Array]:
        return {}


@dataclass(frozen=True, eq=False)
class Forest(Scorer):
    """Complete binary trees of one depth, whose leaves add up to a row's score.

    A level's nodes are listed left children first: node `n` of a level `w` wide has the children
    `n` and `n + w`. A leaf's number is thus its path read as bits, the root's answer lowest.
    """

    thresholds: Array
    """float32, beside `features`, one for each test: a row with a greater value goes right."""
    nodes: Array
    """int32, nodes by trees, level after level: the test that each applies."""
    leaves: Array
    """float32, trees by leaves."""

    @property
    def depth(self) -> int:
        return len(self.nodes).bit_length()

    def score(self, table: Table) -> Array:
        read = self.rows_read(table.names)
        scores = np.empty(len(table), np.float32)
        for start in range(0, len(table), ROWS_AT_ONCE):
            part = slice(start, start + ROWS_AT_ONCE)
            scores[part] = self._sum_leaves(table.values[read, part] > self.thresholds[:, None])
        return scores

    def _sum_leaves(self, answers: Array) -> Array:
        """Send 64 rows down each tree in one machine word."""
        rows, trees = answers.shape[1], len(self.leaves)
        packed = np.zeros((len(answers), -(-rows // 64) * 8), np.uint8)
        packed[:, : -(-rows // 8)] = np.packbits(answers, axis=1)
        right = packed.view(np.uint64).take(self.nodes, axis=0)
        here = np.empty((len(right) + 1, *right.shape[1:]), np.uint64)
        here[0] = ~np.uint64(0)
        turns = np.empty((self.depth, *right.shape[1:]), np.uint64)
        for level in range(self.depth):
            width = 1 << level
            went_right = here[width : 2 * width]
            np.bitwise_and(here[:width], right[width - 1 : 2 * width - 1], out=went_right)
            here[:width] ^= went_right
            np.bitwise_or.reduce(went_right, out=turns[level])
        bits = np.unpackbits(turns.view(np.uint8).ravel()).reshape(self.depth, trees, -1)
        leaf = np.bitwise_or.reduce(bits * _BIT_VALUES[: self.depth])[:, :rows]
        total: Array = self.leaves.take(leaf + self._first_leaves).sum(axis=0)
        return total

    @cached_property
    def _first_leaves(self) -> Array:
        narrowest = np.min_scalar_type(self.leaves.size)
        return np.arange(0, self.leaves.size, self.leaves.shape[1], dtype=narrowest)[:, None]


def sigmoid(scores: Array) -> Array:
    chances: Array = 0.5 + 0.5 * np.tanh(0.5 * scores)
    return chances
