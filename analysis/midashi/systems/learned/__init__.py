"""The default system: all four layers from small networks. `pipeline.py` is the place to start."""

from collections.abc import Collection, Iterable
from dataclasses import replace
from itertools import compress

import numpy as np

from midashi.page import Page
from midashi.page.collection import collection_paused
from midashi.structure import LAYERS, Layer, Structure
from midashi.systems.base import Example, Parameters, System
from midashi.systems.learned.arrays import PageArrays
from midashi.systems.learned.model import encode_model, load_model, shipped_model
from midashi.systems.learned.network import on_one_thread
from midashi.systems.learned.pipeline import Pipeline
from midashi.systems.learned.ranges import LineRange, changes, last_marked, next_marked
from midashi.systems.learned.repeats.candidates import find_candidates
from midashi.systems.learned.repeats.likeness import Likeness

LONG_PAGE = 20_000
"""In lines."""
KEPT_AT_EDGES = 2


@collection_paused()
@on_one_thread()
def analyse(
    page: Page,
    parameters: Parameters,
    model: bytes | None = None,
    layers: Collection[Layer] = LAYERS,
) -> Structure:
    loaded = load_model(model)
    if not page.lines:
        return Structure(headings=(), repeats=(), segments=(), content=())
    return Pipeline(PageArrays(_thinned(page)), loaded).predict(layers)


def _thinned(page: Page) -> Page:
    """A very long page without the middle of each run of plain paragraphs, which marks pass over.

    This keeps the features of a book or a log within memory.
    """
    if len(page.lines) < LONG_PAGE:
        return page
    plain = [
        not (line.link or line.heading_tag or line.list_tag or line.number or line.symbol)
        for line in page.lines
    ]
    flows_on = np.array(plain) & ~changes(np.array(page.looks))
    index = np.arange(len(plain))
    to_edge = np.minimum(index - last_marked(~flows_on), next_marked(~flows_on) - index)
    return replace(page, lines=list(compress(page.lines, to_edge <= KEPT_AT_EDGES)))


@on_one_thread()
def fit(examples: Iterable[Example]) -> bytes:
    """The shipped model, corrected on this gold. A layer that has none stays as it is."""
    from midashi.systems.learned.correction import corrected_model  # Analysis never needs it.

    return encode_model(corrected_model(shipped_model(), examples))


def candidate_repeats(page: Page) -> list[list[LineRange]]:
    """Every plausible way to cut some lines into like blocks. No model plays a part."""
    if not page.lines:
        return []
    arrays = PageArrays(page)
    found = find_candidates(arrays, Likeness(arrays))
    return list(map(found.blocks, range(len(found.sizes))))


LEARNED = System(
    "learned",
    analyse,
    LAYERS,
    summary="All layers at once, by models trained on labelled pages",
    fit=fit,
    trained_on=shipped_model().trained_on,
    takes_layers=True,
)
