"""What is offered for a selection: pure functions of the page and the marks so far."""

from functools import lru_cache
from itertools import islice

from msgspec import Struct

from midashi.page import Page
from midashi.structure import Layer, Span, Structure
from midashi_workbench.editing.content_around import content_around
from midashi_workbench.editing.like_blocks import like_blocks
from midashi_workbench.editing.look_alikes import look_alikes
from midashi_workbench.editing.page_index import index_of
from midashi_workbench.editing.rules import fitting, spans_of
from midashi_workbench.translation import t, tn

OFFERED = 5
CONSIDERED = 12


class Proposal(Struct, frozen=True):
    name: str
    spans: tuple[Span, ...]
    cuts: bool
    """The spans are the first lines of segments, as one line of the page stands for its section."""


def proposals(page: Page, marks: Structure, layer: Layer, example: Span) -> list[Proposal]:
    """Different sets of marks like the example that the layer has room for, the likeliest first."""
    offered: dict[tuple[Span, ...], Proposal] = {}
    cuts = layer == "segments" and len(page.lines_in(example)) == 1
    started = {page.lines_in(span).start for span in spans_of(marks, layer)} if cuts else set()
    for name, found in _candidates(page, "headings" if cuts else layer, example):
        if cuts:
            spans = tuple(span for span in found if page.lines_in(span).start not in started)
        else:
            spans = tuple(fitting(marks, layer, found))
        if len(spans) >= (2 if layer == "repeats" else 1):
            offered.setdefault(spans, Proposal(_named(page, layer, name, spans), spans, cuts))
        if len(offered) == OFFERED:
            break
    return list(offered.values())


@lru_cache(maxsize=32)
def _candidates(page: Page, layer: Layer, example: Span) -> list[tuple[str, list[Span]]]:
    if layer == "headings":
        return list(islice(look_alikes(index_of(page), example), CONSIDERED))
    find = content_around if layer == "content" else like_blocks
    return [("", spans) for spans in islice(find(index_of(page), example), CONSIDERED)]


def _named(page: Page, layer: Layer, name: str, spans: tuple[Span, ...]) -> str:
    if name:
        return t(name)
    lines = sum(len(page.lines_in(span)) for span in spans)
    if layer == "content":
        return tn("{count} line", "{count} lines", lines)
    return tn(
        "{count} block, {lines} lines", "{count} blocks, {lines} lines", len(spans), lines=lines
    )
