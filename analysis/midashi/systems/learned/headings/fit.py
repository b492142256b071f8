"""What gold says of titles, of which governs which, and of items."""

import numpy as np

from midashi.structure import Heading, Kind, Structure
from midashi.systems.learned.arrays import PageArrays
from midashi.systems.learned.headings.decode import block_heads
from midashi.systems.learned.headings.pairs import TitlePairs
from midashi.systems.learned.ranges import Array, spread
from midashi.systems.learned.table import Targets

TYPICAL_TITLES = 15
"""A page with more titles than this weighs less for each, as they tend to be alike."""


def _marks(gold: Structure, kind: Kind) -> list[Heading]:
    return [heading for heading in gold.headings or () if heading.kind == kind]


def title_numbers(arrays: PageArrays, gold: Structure) -> Array:
    """For each line, the number from 1 of the gold title that holds half of it, or 0."""
    spans = [title.span for title in _marks(gold, "title")]
    first, end = arrays.lines_of(spans)
    lines, title = spread(first, np.maximum(end - first, 0))
    numbers = np.zeros(arrays.count, int)
    numbers[lines] = title + 1
    return numbers * arrays.covered(spans)


def title_targets(arrays: PageArrays, gold: Structure) -> Targets:
    """A title that governs others weighs more, as the hierarchy hangs on it."""
    titles, numbers = _marks(gold, "title"), title_numbers(arrays, gold)
    starts = np.sort([title.span[0] for title in titles])
    governed = [np.diff(starts.searchsorted(title.scope or title.span))[0] - 1 for title in titles]
    weights = (1 + np.clip([0, *governed], 0, 4) / 4)[numbers]
    weights *= min(1, (TYPICAL_TITLES / (len(titles) + 1)) ** 0.4)
    return Targets(numbers > 0, weights * arrays.covered(gold.scored))


def join_targets(arrays: PageArrays, gold: Structure) -> Targets:
    """For each line: it is in one title with the line before."""
    numbers, known = title_numbers(arrays, gold), arrays.covered(gold.scored)
    above, known_above = np.append(0, numbers[:-1]), np.append(False, known[:-1])
    return Targets(
        (numbers > 0) & (numbers == above), 1.0 * (known & known_above | (numbers + above > 0))
    )


def govern_targets(arrays: PageArrays, gold: Structure, first: Array, pairs: TitlePairs) -> Targets:
    """Pages weigh alike, as in the score."""
    scope_ends = np.array([0, *((title.scope or (0, 0))[1] for title in _marks(gold, "title"))])
    numbers = title_numbers(arrays, gold)[first]
    ends = scope_ends[numbers][pairs.upper]
    labels = arrays.lines.start[first[pairs.lower]] < ends
    weights = (ends > 0) * np.where(numbers[pairs.lower] > 0, 1, 0.2)
    if scope_ends[1:].all() and arrays.covered(gold.scored).mean() > 0.5:
        # What is no title governs none.
        weights += 0.3 * ((numbers[pairs.upper] == 0) & (numbers[pairs.lower] > 0))
    return Targets(labels, weights * (12 / (weights[labels].sum() + weights.sum() / 8 + 4)) ** 0.8)


def item_targets(arrays: PageArrays, gold: Structure) -> Targets:
    """Of the lines that are no title, which open an item."""
    first, end = arrays.lines_of(item.span for item in _marks(gold, "item"))
    labels = np.zeros(arrays.count + 1, bool)
    labels[block_heads(arrays, first, end)] = True
    known = (title_numbers(arrays, gold) == 0) & arrays.covered(gold.scored)
    return Targets(labels[:-1], known * min(1, (150 / arrays.count) ** 0.5))
