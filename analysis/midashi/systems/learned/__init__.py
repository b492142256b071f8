"""The default system: all four layers from boosted trees. `pipeline.py` is the place to start."""

from collections.abc import Collection, Iterable

from midashi.page import Page
from midashi.structure import LAYERS, Layer, Structure
from midashi.systems.base import Example, Parameters, System
from midashi.systems.learned.arrays import PageArrays
from midashi.systems.learned.model import encode_model, load_model, shipped_model
from midashi.systems.learned.pipeline import Pipeline
from midashi.systems.learned.ranges import LineRange
from midashi.systems.learned.repeats.candidates import find_candidates
from midashi.systems.learned.repeats.likeness import Likeness


def analyse(
    page: Page,
    parameters: Parameters,
    model: bytes | None = None,
    layers: Collection[Layer] = LAYERS,
) -> Structure:
    loaded = load_model(model)
    if not page.lines:
        return Structure(headings=(), repeats=(), segments=(), content=())
    return Pipeline(PageArrays(page), loaded).predict(layers)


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
