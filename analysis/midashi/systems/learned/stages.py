"""What gold teaches each stage. The shipped model and a user's training both learn from this."""

from collections.abc import Sequence

import numpy as np

from midashi.structure import Layer, Structure
from midashi.systems.learned.content.fit import content_targets
from midashi.systems.learned.headings import fit as headings
from midashi.systems.learned.pipeline import Pipeline
from midashi.systems.learned.repeats.fit import repeat_targets
from midashi.systems.learned.segments.fit import cut_targets
from midashi.systems.learned.table import Features, Targets

STAGES: dict[str, Layer] = {
    "content guess": "content",
    "content": "content",
    "title": "headings",
    "join": "headings",
    "governs": "headings",
    "whole repeat": "repeats",
    "main list": "repeats",
    "item": "headings",
    "cut": "segments",
}
"""Each with the layer that teaches it, in the order of fitting: each reads only those before."""


def targets(stage: str, page: Pipeline, gold: Structure) -> Targets:
    """For each of the page's lines, pairs of titles or candidate repeats."""
    match stage:
        case "content guess" | "content":
            return content_targets(page.arrays, gold)
        case "title":
            return headings.title_targets(page.arrays, gold)
        case "join":
            return headings.join_targets(page.arrays, gold)
        case "governs":
            first = page.title_ranges[0]
            return headings.govern_targets(page.arrays, gold, first, page.title_pairs)
        case "whole repeat" | "main list":
            whole, main = repeat_targets(page.arrays, page.candidates, gold)
            return main if stage == "main list" else whole
        case "item":
            return headings.item_targets(page.arrays, gold)
    return cut_targets(page.arrays, gold)


def labelled_samples(
    stage: str, page: Pipeline, gold: Structure
) -> tuple[Features, Targets] | None:
    """The stage's samples on one page of which the gold speaks, if there are any."""
    if getattr(gold, STAGES[stage]) is None or (stage == "item" and gold.titles_only):
        return None
    indexes, features, _ = page.samples(stage)
    if not len(indexes):
        return None
    wanted = targets(stage, page, gold).take(indexes)
    known = wanted.weights.nonzero()[0]
    return (features.take(known), wanted.take(known)) if len(known) else None


def stacked(pages: Sequence[tuple[Features, Targets]]) -> tuple[Features, Targets]:
    tables, wanted = zip(*pages, strict=True)
    table = Features(tables[0].names, np.hstack([table.values for table in tables]))
    return table, Targets(*map(np.concatenate, zip(*wanted, strict=True)))
