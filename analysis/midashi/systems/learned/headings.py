"""Titles and items with their scopes, in agreement with the page's repeats."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from midashi.structure import Heading, Repeat, Structure
from midashi.systems.learned.arrays import PageArrays
from midashi.systems.learned.hierarchy import Placing, fit_hierarchy, placing, title_parents
from midashi.systems.learned.items import item_chances, item_spans, levelled
from midashi.systems.learned.line_features import LineFeatures, line_features
from midashi.systems.learned.model import Forests
from midashi.systems.learned.reasons import reasons
from midashi.systems.learned.repeat_blocks import Blocks
from midashi.systems.learned.scope_ends import (
    Reach,
    bounded_ends,
    natural_ends,
    reaches,
    yielding_repeats,
)
from midashi.systems.learned.spans import fit_joins, title_spans
from midashi.systems.learned.titles import chosen_titles, fit_titles, lesson
from midashi.systems.learned.trees import Array

LEAST_ITEM = 0.45


class Described(NamedTuple):
    features: LineFeatures
    place: Placing


class _Found(NamedTuple):
    reach: Reach
    wished_end: int
    is_title: bool
    confidence: float
    reason: str


def describe(arrays: PageArrays) -> Described:
    return Described(line_features(arrays), placing(arrays))


def fit(pages: Sequence[tuple[Described, Structure, float]], base: Forests) -> Forests:
    """All but the items, which are learned once the repeats are."""
    lessons = [lesson(page.features, gold, weight) for page, gold, weight in pages]
    forests, guesses = fit_titles(lessons, base)
    return {**forests, **fit_joins(lessons, guesses, base), **fit_hierarchy(pages, base)}


def predict(
    described: Described, chances: Array, repeats: Sequence[Repeat], cuts: Array, forests: Forests
) -> tuple[tuple[Heading, ...], Sequence[Repeat]]:
    """The headings, and the repeats less the doubtful ones that contradict them."""
    features = described.features
    blocks = Blocks(features, repeats)
    titles = _titles(described, levelled(chances, features, blocks), blocks, cuts, forests)
    if (
        kept := yielding_repeats(features, blocks, [(t.reach, t.confidence) for t in titles])
    ) is not repeats:
        blocks = Blocks(features, kept)

    found = sorted(titles + _items(features, chances, titles, blocks, forests))
    ends = bounded_ends(blocks, [each.reach for each in found], [each.wished_end for each in found])
    starts, stops = features.starts.tolist(), features.ends.tolist()
    headings = [
        Heading(
            span=(starts[reach.first], stops[reach.end - 1]),
            scope=(starts[reach.first], stops[end - 1]),
            kind="title" if is_title else "item",
            confidence=round(confidence, 2),
            reason=reason,
        )
        for (reach, _, is_title, confidence, reason), end in zip(found, ends, strict=True)
    ]
    return tuple(headings), blocks.repeats


def _titles(
    described: Described, chances: Array, blocks: Blocks, cuts: Array, forests: Forests
) -> list[_Found]:
    features, place = described
    chosen = chosen_titles(features, chances)
    firsts, ends = title_spans(features, chances, chosen, blocks.edges, forests)
    if not len(firsts):
        return []
    confidence = np.maximum.reduceat(chances * chosen, firsts)
    parents = title_parents(features, place, firsts, forests)
    titles = reaches(firsts.tolist(), ends.tolist(), parents, len(chances))
    return list(
        map(
            _Found,
            titles,
            natural_ends(features, place.gap_depth, titles, parents, cuts),
            [True] * len(titles),
            confidence.tolist(),
            reasons(features, firsts, titles=True),
        )
    )


def _items(
    features: LineFeatures,
    title_chances: Array,
    titles: Sequence[_Found],
    blocks: Blocks,
    forests: Forests,
) -> list[_Found]:
    chances = levelled(item_chances(features, title_chances, blocks, forests), features, blocks)
    in_title = np.zeros(len(chances), bool)
    for title in titles:
        in_title[title.reach.first : title.reach.end] = True
    lines, firsts, ends, scope_ends = item_spans(features, chances > LEAST_ITEM, in_title, blocks)
    return [
        _Found(Reach(first, end, end, scope_end), scope_end, False, chance, reason)
        for first, end, scope_end, chance, reason in zip(
            firsts.tolist(),
            ends.tolist(),
            scope_ends.tolist(),
            chances[lines].tolist(),
            reasons(features, lines, titles=False),
            strict=True,
        )
    ]
