"""Headings, scopes, repeats and segments from boosted trees and small networks."""

from collections.abc import Iterable
from functools import lru_cache

from msgspec.structs import replace

from midashi.page import Page
from midashi.structure import LAYERS, Structure
from midashi.systems.base import Example, Parameters, System
from midashi.systems.learned import content, pipeline
from midashi.systems.learned.arrays import PageArrays
from midashi.systems.learned.model import Model, encode_model, shipped_model, trained_model


def analyse(page: Page, parameters: Parameters, model: bytes | None = None) -> Structure:
    forests = (shipped_model() if model is None else trained_model(model)).forests
    if not page.lines:
        return Structure(headings=(), repeats=(), segments=(), content=())
    found = pipeline.predict(pipeline.describe(page), forests)
    return replace(found, content=content.predict(PageArrays(page)))


def fit(examples: Iterable[Example]) -> bytes:
    """The shipped model, corrected on this gold. A layer that has none stays as it is."""
    describe = lru_cache(maxsize=1)(pipeline.describe)  # A page may come once for each layer.
    pages = [(describe(page), gold, 1.0) for page, gold in examples if page.lines]
    return encode_model(Model(pipeline.fit(pages, shipped_model().forests)))


LEARNED = System(
    "learned",
    analyse,
    LAYERS,
    summary="All layers at once, by models trained on labelled pages",
    fit=fit,
    trained_on=shipped_model().trained_on,
)
