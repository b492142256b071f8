"""Array helpers for questions about many lines, ranges or groups at once."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
LineRange = tuple[int, int]
"""Half-open range of line numbers. Gap `n` lies just before line `n`."""

_MIXERS = np.array([pow(0x9E3779B97F4A7C15, n, 2**63) for n in range(1, 33)])


def hashed(*columns: Array) -> Array:
    """Numbers that are equal where all the columns are."""
    keys: Array = _MIXERS[: len(columns)] @ np.array(columns, np.int64)
    return keys


def groups(*columns: Array) -> Array:
    """The same, but counted from 0."""
    key = hashed(*columns)
    order, numbers = key.argsort(), np.empty(len(key), int)
    numbers[order] = changes(key[order]).cumsum() - 1
    return numbers


def group_mean(values: Array, group: Array) -> Array:
    """For each value, the mean over its group."""
    means: Array = np.bincount(group, values)[group] / np.bincount(group)[group]
    return means


def group_means(values: Array, group: Array) -> Array:
    """The same for each row of values."""
    sizes = np.bincount(group)
    cells = group + np.arange(0, len(values) * len(sizes), len(sizes))[:, None]
    totals = np.bincount(cells.ravel(), values.ravel()).reshape(len(values), -1)
    return (totals / np.maximum(sizes, 1)).astype(np.float32).take(group, axis=1)


def group_neighbours(group: Array) -> tuple[Array, Array]:
    """For each index, the last earlier one in its group or -1, and the next one or the length."""
    order = group.argsort(kind="stable")
    same = group[order[1:]] == group[order[:-1]]
    earlier, later = order[:-1][same], order[1:][same]
    previous, following = np.empty((2, len(group)), int)
    previous[:], following[:] = -1, len(group)
    previous[later], following[earlier] = earlier, later
    return previous, following


def running(values: Array) -> Array:
    """Totals along the last axis, such that `totals[b] - totals[a]` is the sum of `values[a:b]`."""
    totals = np.zeros((*values.shape[:-1], values.shape[-1] + 1))
    values.cumsum(axis=-1, out=totals[..., 1:])
    return totals


def after(values: Array, last: float = -1) -> Array:
    """The value that follows each."""
    return np.concatenate([values[1:], [last]])


def before(values: Array, first: float = -1) -> Array:
    return np.concatenate([[first], values[:-1]])


def changes(values: Array) -> Array:
    """True for the first value and for each that differs from the one before."""
    changed = np.empty(len(values), bool)
    changed[:1], changed[1:] = True, values[1:] != values[:-1]
    return changed


def stretches(marked: Array) -> tuple[Array, Array]:
    """The first and end index of each run of true values."""
    padded = np.concatenate([[False], marked, [False]])
    edges = (padded[1:] != padded[:-1]).nonzero()[0]
    return edges[::2], edges[1::2]


def spread(first: Array, sizes: Array) -> tuple[Array, Array]:
    """Every member of each range, and the number of the range it is in."""
    owner = np.arange(len(sizes)).repeat(sizes)
    return np.arange(len(owner)) + (first + sizes - sizes.cumsum())[owner], owner


def next_marked(marked: Array) -> Array:
    """For each index, the first marked one from there on, or the length if there is none."""
    return np.minimum.accumulate(np.where(marked, np.arange(len(marked)), len(marked))[::-1])[::-1]


def last_marked(marked: Array) -> Array:
    """For each index, the last marked one up to there, or -1."""
    return np.maximum.accumulate(np.where(marked, np.arange(len(marked)), -1))


class RangeTable:
    """Folds any range of some values in constant time, by minimum, maximum or bitwise or."""

    def __init__(self, values: Array, fold: np.ufunc) -> None:
        self._fold = fold
        self._width = len(values)
        table = np.empty((max(len(values).bit_length(), 1), len(values)), values.dtype)
        table[0] = values
        for level in range(1, len(table)):
            half, below = 1 << level - 1, table[level - 1, : len(values) + 1 - (1 << level - 1)]
            fold(below[:-half], below[half:], out=table[level, : len(below) - half])
        self._table = table.ravel()

    def over(self, first: Array, end: Array) -> Array:
        """No range may be empty."""
        level = np.frexp(end - first)[1].astype(int) - 1
        row = level * self._width
        folded: Array = self._fold(self._table[row + first], self._table[row + end - (1 << level)])
        return folded
