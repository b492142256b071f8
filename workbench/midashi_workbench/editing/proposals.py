"""What is offered for a selection: pure functions of the page and the marks so far."""

from functools import lru_cache
from itertools import islice

from msgspec import Struct

from midashi.page import Page
from midashi.structure import Layer, Span, Structure
from midashi_workbench.editing.like_blocks import like_blocks
from midashi_workbench.editing.look_alikes import look_alikes
from midashi_workbench.editing.rules import fitting
from midashi_workbench.editing.survey import survey_of

OFFERED = 5
CONSIDERED = 12


class Proposal(Struct, frozen=True):
    name: str
    spans: tuple[Span, ...]


def proposals(page: Page, marks: Structure, layer: Layer, example: Span) -> list[Proposal]:
    """Different sets of marks like the example that the layer has room for, the likeliest first."""
    offered: dict[tuple[Span, ...], Proposal] = {}
    for name, found in _candidates(page, layer == "headings", example):
        spans = tuple(fitting(marks, layer, found))
        if len(spans) >= (2 if layer == "repeats" else 1):
            offered.setdefault(spans, Proposal(name, spans))
        if len(offered) == OFFERED:
            break
    return list(offered.values())


@lru_cache(maxsize=32)
def _candidates(page: Page, headings: bool, example: Span) -> list[tuple[str, list[Span]]]:
    find = look_alikes if headings else like_blocks
    return list(islice(find(survey_of(page), example), CONSIDERED))
