"""Agreement beyond chance on nominal choices: Fleiss' kappa and Krippendorff's alpha."""

from collections import Counter
from collections.abc import Sequence

VoteCounts = Counter[tuple[int, ...]]
"""How many units got each split of votes over the categories. They add up over pages."""


def fleiss_kappa(votes: VoteCounts) -> float | None:
    """Each unit weighs the same, so the number of raters may vary. None if all votes are alike."""
    splits = _rated_twice(votes)
    used = _by_category([[units * n / sum(split) for n in split] for split, units in splits])
    if len(used) < 2:
        return None
    all_units = sum(used)
    observed = sum(units * _agreeing(split) for split, units in splits) / all_units
    expected = sum((share / all_units) ** 2 for share in used)
    return (observed - expected) / (1 - expected)


def krippendorff_alpha(votes: VoteCounts) -> float | None:
    """Each vote weighs the same. None if all votes are alike."""
    splits = _rated_twice(votes)
    used = _by_category([[units * n for n in split] for split, units in splits])
    if len(used) < 2:
        return None
    observed = sum(units * sum(split) * _agreeing(split) for split, units in splits) / sum(used)
    return 1 - (1 - observed) / (1 - _agreeing(used))


def _rated_twice(votes: VoteCounts) -> list[tuple[tuple[int, ...], int]]:
    return [(split, units) for split, units in votes.items() if sum(split) > 1]


def _by_category(rows: Sequence[Sequence[float]]) -> list[float]:
    """The totals of the categories that were used at all."""
    return [total for total in map(sum, zip(*rows, strict=True)) if total]


def _agreeing(split: Sequence[float]) -> float:
    """The share of all pairs of votes that are for one category."""
    votes = sum(split)
    return sum(n * (n - 1) for n in split) / (votes * (votes - 1))
