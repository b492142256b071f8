"""§5.3: how alike two blocks are, by pairwise alignment of their labels."""

from collections.abc import Iterator, Mapping
from functools import cache
from itertools import accumulate
from typing import NamedTuple

from midashi.systems.repeats.labels import ATTRIBUTES
from midashi.systems.repeats.parameters import RepeatParameters

PIECE = 48
"""Longer blocks are aligned in proportional pieces of this length, which keeps the work linear."""

# One whole number holds an alignment's cost and, in its low digits, its length. Sums are exact,
# and of two alignments that cost the same the shorter is taken.
_COLUMNS = 10**8
_PRECISION = 1000


class AlignedPair(NamedTuple):
    a: str
    """Empty for a gap."""
    b: str
    penalty: float


class Aligner:
    """Global alignment. A match costs nothing; the score is the mean penalty of a column."""

    def __init__(self, looks: Mapping[str, tuple[object, ...]], parameters: RepeatParameters):
        self.looks = looks
        self.gap = parameters.gap
        self.penalties = [getattr(parameters, name) for name in ATTRIBUTES]
        self.score = cache(self._score)
        self._substitution = cache(lambda a, b: _packed(self.penalty(a, b)))

    def penalty(self, a: str, b: str) -> float:
        """The sum of Table 4 over the attributes that differ."""
        if a == b:
            return 0.0
        if a not in self.looks or b not in self.looks:
            return 2 * self.gap - 1  # T, Sn and Nx stand for nothing else: two gaps are cheaper.
        differences = zip(self.penalties, self.looks[a], self.looks[b], strict=True)
        return float(sum(penalty for penalty, x, y in differences if x != y))

    def at_best(self, a: str, b: str) -> float:
        """A bound on the score, from the lengths alone."""
        return self.gap * abs(len(a) - len(b)) / max(len(a), len(b)) + 1 / _PRECISION

    def _score(self, a: str, b: str) -> float:
        if a == b:
            return 0.0
        total = sum(self._costs(*piece)[-1][-1] for piece in _pieces(a, b))
        cost, columns = divmod(total, _COLUMNS)
        return -cost / (_PRECISION * columns)

    def columns(self, a: str, b: str) -> list[AlignedPair]:
        """The alignment itself, to show to people."""
        found = []
        for x, y in reversed(list(_pieces(a, b))):
            costs = self._costs(x, y)
            while x or y:
                i, j = len(x), len(y)
                if x and costs[i][j] == costs[i - 1][j] + _packed(self.gap):
                    column = AlignedPair(x[-1], "", self.gap)
                elif y and costs[i][j] == costs[i][j - 1] + _packed(self.gap):
                    column = AlignedPair("", y[-1], self.gap)
                else:
                    column = AlignedPair(x[-1], y[-1], self.penalty(x[-1], y[-1]))
                found.append(column)
                x, y = x.removesuffix(column.a), y.removesuffix(column.b)
        return found[::-1]

    def _costs(self, a: str, b: str) -> list[list[int]]:
        """Needleman and Wunsch's table: the least cost of aligning each pair of prefixes."""
        gap, substitution = _packed(self.gap), self._substitution
        row = list(accumulate([gap] * len(b), initial=0))
        rows = [row]
        for x in a:
            above = iter(row)
            diagonal = next(above)
            cost = diagonal + gap
            row = [cost]
            for y, up in zip(b, above, strict=True):
                cost = (up if up < cost else cost) + gap
                if diagonal < cost:
                    diagonal += substitution(x, y)
                    if diagonal < cost:
                        cost = diagonal
                row.append(cost)
                diagonal = up
            rows.append(row)
        return rows


def _packed(penalty: float) -> int:
    return round(-penalty * _PRECISION) * _COLUMNS + 1


def _pieces(a: str, b: str) -> Iterator[tuple[str, str]]:
    count = -(-max(len(a), len(b)) // PIECE)
    for n in range(count):
        yield (
            a[n * len(a) // count : (n + 1) * len(a) // count],
            b[n * len(b) // count : (n + 1) * len(b) // count],
        )
