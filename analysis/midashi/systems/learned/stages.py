"""How each stage is fitted: the layer whose gold teaches it, its targets, and its trees."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from midashi.structure import Layer, Structure
from midashi.systems.learned.content.fit import content_targets
from midashi.systems.learned.headings import fit as headings
from midashi.systems.learned.pipeline import Pipeline
from midashi.systems.learned.repeats import fit as repeats
from midashi.systems.learned.segments.fit import cut_targets
from midashi.systems.learned.trees import Features, Targets


class TreeSettings(NamedTuple):
    """Scoring takes time in proportion to `trees`, and more with `depth`."""

    trees: int
    depth: int = 5
    rate: float = 0.1
    leaf_samples: int = 20
    l2: float = 5.0
    feature_share: float = 0.2


class Stage(NamedTuple):
    layer: Layer
    targets: Callable[[Pipeline, Structure], Targets]
    settings: TreeSettings


STAGES = {
    "content guess": Stage(
        "content",
        lambda page, gold: content_targets(page.arrays, gold),
        TreeSettings(70, 6, 0.15, 40),
    ),
    "title guess": Stage(
        "headings",
        lambda page, gold: headings.title_targets(page.arrays, gold),
        TreeSettings(100, 6, 0.12),
    ),
    "content": Stage(
        "content",
        lambda page, gold: content_targets(page.arrays, gold),
        TreeSettings(70, 5, 0.08, 60, 20),
    ),
    "title": Stage(
        "headings",
        lambda page, gold: headings.title_targets(page.arrays, gold),
        TreeSettings(150, 5, 0.05, l2=10),
    ),
    "join": Stage(
        "headings",
        lambda page, gold: headings.join_targets(page.arrays, gold),
        TreeSettings(100, 5, leaf_samples=10),
    ),
    "governs": Stage(
        "headings",
        lambda page, gold: headings.govern_targets(
            page.arrays, gold, page.title_ranges[0], page.title_pairs
        ),
        TreeSettings(150, 5),
    ),
    "whole repeat": Stage(
        "repeats",
        lambda page, gold: repeats.whole_targets(page.arrays, page.candidates, gold),
        TreeSettings(100, 4, 0.12, 10, 2, 0.15),
    ),
    "main list": Stage(
        "repeats",
        lambda page, gold: repeats.main_targets(page.arrays, page.candidates, gold),
        TreeSettings(50, 4, 0.15, 20, 2),
    ),
    "item": Stage(
        "headings",
        lambda page, gold: headings.item_targets(page.arrays, gold),
        TreeSettings(60, 4, 0.12, 15, 3, 0.3),
    ),
    "cut": Stage(
        "segments",
        lambda page, gold: cut_targets(page.arrays, gold),
        TreeSettings(200, 6, 0.08, l2=10, feature_share=0.1),
    ),
}
"""In the order of fitting: each reads only those before it."""


def labelled_samples(
    stage: str, page: Pipeline, gold: Structure
) -> tuple[Features, Targets] | None:
    """The stage's samples on one page of which the gold speaks, if there are any."""
    if getattr(gold, STAGES[stage].layer) is None or (stage == "item" and gold.titles_only):
        return None
    indexes, features, _ = page.samples(stage)
    if not len(indexes):
        return None
    targets = STAGES[stage].targets(page, gold).take(indexes)
    known = targets.weights.nonzero()[0]
    return (features.take(known), targets.take(known)) if len(known) else None


def stacked(pages: Sequence[tuple[Features, Targets]]) -> tuple[Features, Targets]:
    tables, targets = zip(*pages, strict=True)
    values = np.hstack([table.values for table in tables])
    return Features(tables[0].names, values), Targets(
        *map(np.concatenate, zip(*targets, strict=True))
    )
