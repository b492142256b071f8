"""What repeats and segments are learned from."""

from typing import Any, NamedTuple

from midashi.structure import Structure
from midashi.systems.learned.trees import Array


class Sample(NamedTuple):
    """A page to learn from, as one layer describes it."""

    described: Any
    gold: Structure
    """It has that layer, perhaps in part: see `scored`, `titles_only` and `main_repeat_only`."""
    titles: Array
    """For each line, the chance that it is a title."""
    weight: float = 1.0
