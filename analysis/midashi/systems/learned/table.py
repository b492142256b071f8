"""The named features of some samples, and what gold says of them."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from midashi.errors import MidashiError
from midashi.systems.learned.ranges import Array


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

    def part(self, samples: slice) -> "Features":
        return Features(self.names, self.values[:, samples])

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
