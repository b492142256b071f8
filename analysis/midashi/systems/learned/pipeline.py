"""The layers in order: titles inform repeats and segments, and then all are made to agree."""

import dataclasses
from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from midashi.page import Page
from midashi.structure import LAYERS, Layer, Structure
from midashi.systems.learned import headings, repeats, segments
from midashi.systems.learned.agreement import agreeing_segments
from midashi.systems.learned.arrays import PageArrays
from midashi.systems.learned.items import fit_items
from midashi.systems.learned.model import Forests
from midashi.systems.learned.network import Network
from midashi.systems.learned.repeat_blocks import Blocks
from midashi.systems.learned.sample import Sample
from midashi.systems.learned.segments.features import Gaps, find_gaps
from midashi.systems.learned.titles import title_chances
from midashi.systems.learned.trees import Forest, Scorer

TRUSTED_PAGES = 3
"""Fewer may be a slip or half marked, so they get only part of the correction they ask for."""


class Description(NamedTuple):
    """What each layer needs of a page. It depends on no model, and holds no `Page`."""

    headings: headings.Described
    repeats: repeats.Described
    segments: Gaps


Taught = tuple[Description, Structure, float]
"""A page to learn from, its gold and its weight."""


def describe(page: Page) -> Description:
    arrays = PageArrays(page)
    return Description(headings.describe(arrays), repeats.describe(arrays), find_gaps(arrays))


def predict(page: Description, forests: Forests) -> Structure:
    features = page.headings.features
    titles = title_chances(features, forests)
    proposed = repeats.predict(page.repeats, titles, forests)
    scores = segments.cut_scores(page.segments, titles, forests)
    found, kept = headings.predict(page.headings, titles, proposed, scores > 0, forests)
    structure = Structure(headings=found, repeats=repeats.with_sections(page.repeats, kept, found))
    return replace(
        structure, segments=agreeing_segments(features, page.segments, scores, structure)
    )


def fit(
    pages: Sequence[Taught],
    start: Forests,
    layers: Collection[Layer] = LAYERS,
    afresh: bool = False,
) -> Forests:
    """`start`, with the forests of each labelled layer continued, or replaced if `afresh`."""
    forests, base = dict(start), {} if afresh else start

    def labelled(layer: Layer) -> list[Taught]:
        return [page for page in pages if layer in layers and getattr(page[1], layer) is not None]

    def adopt(fitted: Forests, page_count: int) -> None:
        trust = min(page_count / TRUSTED_PAGES, 1) ** 2
        forests.update(
            {name: _tempered(new, base.get(name), trust) for name, new in fitted.items()}
        )

    if chosen := labelled("headings"):
        adopt(
            headings.fit([(page.headings, gold, w) for page, gold, w in chosen], base), len(chosen)
        )
    for layer, fit_layer in zip(LAYERS[1:3], (repeats.fit, segments.fit), strict=True):
        samples = [
            Sample(getattr(page, layer), gold, title_chances(page.headings.features, forests), w)
            for page, gold, w in labelled(layer)
        ]
        if samples:
            adopt(fit_layer(samples, base), len(samples))
    with_items = []
    for page, gold, weight in labelled("headings"):
        if not gold.titles_only:
            features = page.headings.features
            titles = title_chances(features, forests)
            blocks = Blocks(features, repeats.predict(page.repeats, titles, forests))
            with_items.append((features, titles, blocks, gold, weight))
    adopt(fit_items(with_items, base), len(with_items))
    return forests


def _tempered(new: Scorer, old: Scorer | None, trust: float) -> Scorer:
    """`new` is `old` corrected. Keep that share of the correction."""
    if isinstance(new, Forest) and isinstance(old, Forest):
        added = new.leaves[len(old.leaves) :] * np.float32(trust)
        return dataclasses.replace(new, leaves=np.vstack([old.leaves, added]))
    if (
        isinstance(new, Network)
        and isinstance(old, Network)
        and new.weights.shape == old.weights.shape
    ):
        weights = old.weights + np.float32(trust) * (new.weights - old.weights)
        biases = old.biases + np.float32(trust) * (new.biases - old.biases)
        return dataclasses.replace(new, weights=weights, biases=biases)
    return new
