"""Questions about many ranges of lines at once."""

import numpy as np

from midashi.systems.learned.trees import Array


class RangeTable:
    """Folds any range of some values in constant time, by minimum, maximum or bitwise or."""

    def __init__(self, values: Array, fold: np.ufunc) -> None:
        self._fold = fold
        self._width = len(values)
        table = np.empty((max(len(values).bit_length(), 1), len(values)), values.dtype)
        table[0] = values
        for level in range(1, len(table)):
            half, below = 1 << level - 1, table[level - 1]
            fold(below[:-half], below[half:], out=table[level, :-half])
            table[level, -half:] = below[-half:]
        self._table = table.ravel()

    def over(self, first: Array, end: Array) -> Array:
        """No range may be empty."""
        level = np.frexp(end - first)[1].astype(int) - 1
        row = level * self._width
        folded: Array = self._fold(self._table[row + first], self._table[row + end - (1 << level)])
        return folded


def spread(first: Array, sizes: Array) -> tuple[Array, Array]:
    """Every member of each range, and the number of the range it is in."""
    owner = np.arange(len(sizes)).repeat(sizes)
    return np.arange(len(owner)) + (first + sizes - sizes.cumsum())[owner], owner


def changes(values: Array) -> Array:
    """True for the first value and for each that differs from the one before."""
    changed = np.ones(len(values), bool)
    changed[1:] = values[1:] != values[:-1]
    return changed


def running_rows(values: Array) -> Array:
    """`running` for each row."""
    totals = np.zeros((len(values), values.shape[1] + 1))
    values.cumsum(axis=1, out=totals[:, 1:])
    return totals


def next_marked(marked: Array) -> Array:
    """For each index, the first marked one from there on, or the length if there is none."""
    return np.minimum.accumulate(np.where(marked, np.arange(len(marked)), len(marked))[::-1])[::-1]


def last_marked(marked: Array) -> Array:
    """For each index, the last marked one up to there, or -1."""
    return np.maximum.accumulate(np.where(marked, np.arange(len(marked)), -1))
