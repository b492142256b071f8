"""A page's repeats: of many candidates, one forest knows a whole repeat and one the main list."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from midashi.structure import Heading, Repeat
from midashi.systems.learned.arrays import PageArrays
from midashi.systems.learned.boosting import Growth, fit_forest
from midashi.systems.learned.linear import fit_linear, logarithmic
from midashi.systems.learned.model import Forests
from midashi.systems.learned.repeats import sections
from midashi.systems.learned.repeats.candidates import Candidates, find_candidates
from midashi.systems.learned.repeats.choice import Nesting
from midashi.systems.learned.repeats.cues import CUES
from midashi.systems.learned.repeats.features import Evidence, candidate_features, find_evidence
from midashi.systems.learned.repeats.likeness import Likeness, Lines
from midashi.systems.learned.repeats.link_rows import link_rows
from midashi.systems.learned.sample import Sample
from midashi.systems.learned.trees import Array, Scorer, Table, sigmoid

WHOLE, WHOLE_SUM, MAIN = "repeats whole", "repeats whole sum", "repeats main"
WHOLE_GROWTH = Growth(50, 4, leaves=14, rate=0.2, leaf_rows=10, l2=2.0, feature_share=0.15)
MAIN_GROWTH = Growth(35, 4, leaves=10, rate=0.2, leaf_rows=20, l2=2.0, feature_share=0.2)
WHOLE_L2 = 10
WHOLE_WEIGHT = 2
"""Labellers overlook repeats more often than they invent them."""
LEAST_CHANCE = 0.25
GRID_CHANCE = 0.95
"""Rows of cards are one list. Each row alone looks like one too, and must not come first."""
SKIPPING_FACTOR = 0.2
"""For a list that passes over a line like its titles, such as an indented result."""
MOST_PLAIN = 0.5
"""Plain sentences never form a repeat (§4.2)."""
MASS_SHARE = 0.25
"""Where the forest sees no main list, the one with the most text in like blocks is it."""
_REASONS = tuple(CUES.values())


class Described(NamedTuple):
    lines: Lines
    candidates: tuple[Candidates, Evidence] | None
    link_rows: list[Repeat]


def describe(arrays: PageArrays) -> Described:
    counted = arrays.length * ~arrays.lines.separator
    look = arrays.look * 7 + arrays.rank
    lines = Lines(arrays.lines.start, arrays.lines.end, counted, look, arrays.lines.run_in)
    likeness = Likeness(arrays)
    found = find_candidates(arrays, likeness)
    candidates = found and (found, find_evidence(arrays, likeness, found))
    return Described(lines, candidates, link_rows(arrays))


def predict(page: Described, titles: Array, forests: Forests) -> tuple[Repeat, ...]:
    """The main list, then the others from the surest down."""
    if page.candidates is None:
        return ()
    found, evidence = page.candidates
    table = candidate_features(found, evidence, titles)
    whole = _whole_chances(table, forests)
    placed = forests[MAIN].probability(table)
    main = whole * (placed + MASS_SHARE * table["mass"]) ** 2
    best = int(main.argmax())
    # One of the rival cuts of the main list must be right, however unusual they all look.
    whole[best] = max(whole[best], placed[best] * main[best] / (main.sum() + 1e-12))
    likely = (whole > LEAST_CHANCE).nonzero()[0]
    order = likely[np.lexsort((-whole[likely], likely != best))].tolist()

    nesting = Nesting(len(titles))
    chosen = {index: blocks for index in order if nesting.accept(blocks := found.blocks(index))}
    starts, ends = page.lines.start.tolist(), page.lines.end.tolist()
    cue = (found.origin.values[: len(CUES)] > 0).argmax(axis=0)
    leader = max(chosen, key=main.__getitem__, default=None)
    return tuple(
        Repeat(
            tuple([(starts[first], ends[end - 1]) for first, end in chosen[index]]),
            confidence=round(float(whole[index]), 3),
            reason=f"{len(chosen[index])} blocks that {_REASONS[cue[index]]}",
        )
        for index in sorted(chosen, key=lambda index: index != leader)
    )


def _whole_chances(table: Table, forests: Forests) -> Array:
    scores = forests[WHOLE].score(table) + forests[WHOLE_SUM].score(logarithmic(table))
    chances: Array = sigmoid(scores / 2)
    # The labelled pages have few bullets typed as text, and few blocks that an unclosed tag nests.
    stairs = (table["deeper"] > 0.8) & (table["blocks"] > 4) & (table["cue opens block"] > 0.8)
    evident = (table["bullets"] > 0) | (
        stairs & (table["has link"] > 0.9) & (table["filled"] > 0.99)
    )
    chances = np.where(evident, (1 + chances) / 2, chances)
    chances = np.where(table["grid"] > 0, GRID_CHANCE + (1 - GRID_CHANCE) * chances, chances)
    swallows = (table["swallows its like"] > 0) & (table["look again"] < 0.25)
    chances[swallows | (table["skips its like"] > 0)] *= SKIPPING_FACTOR
    return chances * (table["plain"] <= MOST_PLAIN)


def with_sections(
    page: Described, repeats: Sequence[Repeat], headings: Sequence[Heading]
) -> tuple[Repeat, ...]:
    """Adds the repeats that headings must not depend on: sections, and links within one line."""
    return *sections.with_sections(page.lines, repeats, headings), *page.link_rows


def fit(samples: Sequence[Sample], base: Forests) -> Forests:
    from midashi.systems.learned.repeats.lessons import lesson  # It loads the scorer.

    tables, lessons, page_weights = [], [], []
    for page, gold, titles, weight in samples:
        if page.candidates is not None:
            found, evidence = page.candidates
            tables.append(candidate_features(found, evidence, titles))
            lessons.append(lesson(found, page.lines, gold))
            page_weights.append(np.full(len(tables[-1]), weight))
    if not tables:
        return {}
    table, weights = Table.stacked(tables), np.concatenate(page_weights)
    whole, main, labelled, judged = map(np.concatenate, zip(*lessons, strict=True))

    rows, labels = table.rows(judged), whole[judged]
    row_weights = (weights * np.where(whole, WHOLE_WEIGHT, 1))[judged]
    forests: dict[str, Scorer] = {}
    if judged.any():
        forests[WHOLE] = fit_forest(rows, labels, WHOLE_GROWTH, row_weights, base.get(WHOLE))
        forests[WHOLE_SUM] = fit_linear(
            logarithmic(rows), labels, row_weights, WHOLE_L2, base.get(WHOLE_SUM)
        )
    forests[MAIN] = fit_forest(
        table.rows(labelled), main[labelled], MAIN_GROWTH, weights[labelled], base.get(MAIN)
    )
    return forests
