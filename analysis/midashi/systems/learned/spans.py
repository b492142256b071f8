"""Where a title ends: with its first line, or with a later one that belongs to it."""

from collections.abc import Sequence

import numpy as np

from midashi.systems.learned.boosting import Growth, fit_forest
from midashi.systems.learned.line_features import LineFeatures
from midashi.systems.learned.model import Forests
from midashi.systems.learned.titles import Lesson
from midashi.systems.learned.trees import Array, Table

GROWTH = Growth(trees=80, depth=4, leaves=12, rate=0.1, leaf_rows=15, l2=3.0, feature_share=0.3)
JOINED = 0.5
OF_EACH = (
    "width", "size", "bold", "link", "rank", "ends with colon", "ends with letter", "starts small",
    "ends with stop", "ends with comma", "digits", "run-in", "continues", "opens block",
    "closes block", "breaks above", "space above", "previous alike", "centred", "numbered", "image",
    "prose follows", "nearer to next", "starts with bracket", "kin size", "capitalised share",
    "size over previous", "previous in row", "italic", "next colour differs",
)  # fmt: skip
_NAMES = tuple(f"{side}: {name}" for side in ("upper", "lower") for name in (*OF_EACH, "title"))


def title_spans(
    features: LineFeatures, chances: Array, chosen: Array, barred: Array, forests: Forests
) -> tuple[Array, Array]:
    """The first and end line of each title. `barred` marks the gaps that no title may span."""
    gaps = _gaps_beside(chosen)
    joined = np.zeros(len(barred), bool)
    joined[gaps] = forests["title joins"].probability(_table(features, chances, gaps)) > JOINED
    joined &= ~barred
    inside = chosen | joined[:-1] | joined[1:]
    return (inside & ~joined[:-1]).nonzero()[0], (inside & ~joined[1:]).nonzero()[0] + 1


def fit_joins(lessons: Sequence[Lesson], guesses: Sequence[Array], base: Forests) -> Forests:
    tables, labels, weights = [], [], []
    for each, chances in zip(lessons, guesses, strict=True):
        gaps = _gaps_beside(each.labels)
        tables.append(_table(each.features, chances, gaps))
        labels.append(each.title_of[gaps] == each.title_of[gaps - 1])
        weights.append(np.full(len(gaps), each.weights.max()))
    rows = Table.stacked(tables), np.concatenate(labels), GROWTH, np.concatenate(weights)
    return {"title joins": fit_forest(*rows, base.get("title joins"))}


def _gaps_beside(chosen: Array) -> Array:
    gaps: Array = (chosen[1:] | chosen[:-1]).nonzero()[0] + 1
    return gaps


def _table(features: LineFeatures, chances: Array, gaps: Array) -> Table:
    values = np.concatenate([features.table.select(OF_EACH), chances[None]])
    return Table(_NAMES, np.concatenate([values.take(gaps - 1, 1), values.take(gaps, 1)]))
