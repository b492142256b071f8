"""Gold from a CSS selector or an XPath for each layer."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Mapping, Sequence
from itertools import pairwise

from msgspec.structs import replace
from turbohtml import Document, Element, parse

from midashi.errors import MidashiError
from midashi.page import Box, Page, parse_page
from midashi.page.css.values import split_list
from midashi.page.marks import completed
from midashi.structure import (
    Content,
    Heading,
    Layer,
    Repeat,
    Segment,
    Span,
    Structure,
    outer_first,
    parents,
)
from midashi.systems.scopes import ranked_scopes
from midashi_workbench.exchange.marks import store_gold
from midashi_workbench.store.datasets import Dataset

_XPATH = re.compile(r"\(*\s*(/|\./|id\()")
_RANKS = {f"h{rank}": rank for rank in range(1, 7)}


def select(document: Document, selector: str) -> list[Element]:
    """By XPath if it starts like one, otherwise by CSS."""
    is_xpath = _XPATH.match(selector.strip())
    try:
        found = document.xpath(selector) if is_xpath else document.select(selector)
    except (ValueError, TypeError, RecursionError) as error:
        kind = "XPath" if is_xpath else "CSS selector"
        raise MidashiError(f"{selector!r} is not a valid {kind} ({error}).") from None
    elements = (
        [node for node in found if isinstance(node, Element)] if isinstance(found, list) else None
    )
    if elements is None or len(elements) < len(found):  # type: ignore[arg-type]
        raise MidashiError(f"{selector!r} must select elements, not text, attributes or numbers.")
    return elements


def is_selector(text: str) -> bool:
    try:
        select(parse(""), text)
    except MidashiError:
        return False
    return True


def checked_selectors(selectors: Mapping[Layer, str]) -> dict[Layer, str]:
    """Those that are given. A mistake in one is told before any page is touched."""
    given = {layer: selector for layer, selector in selectors.items() if selector.strip()}
    for selector in given.values():
        select(parse(""), selector)
    return given


def selected_marks(page: Page, selectors: Mapping[Layer, str]) -> Structure:
    """Headings are titles, and the repeat is the main list: both are partial gold.

    A layer whose selector finds nothing is not labelled.
    """
    spans = {layer: _spans(page, selector) for layer, selector in selectors.items()}
    titles, blocks = _outermost(spans.get("headings", [])), _outermost(spans.get("repeats", []))
    scopes = _scopes(page, titles, selectors.get("headings", ""))
    segments = _with_remainders(spans.get("segments", []))
    marks = Structure(
        headings=tuple(map(Heading, titles, scopes)) or None,
        titles_only=bool(titles),
        repeats=(Repeat(tuple(blocks)),) if blocks else None,
        main_repeat_only=bool(blocks),
        segments=tuple(map(Segment, segments)) or None,
        content=tuple(map(Content, _outermost(spans.get("content", [])))) or None,
    )
    if marks.segments and not (titles or blocks):
        return replace(marks, scored=tuple(segment.span for segment in marks.leaf_segments))
    return marks


def gold_from_selectors(
    dataset: Dataset, page_id: str, selectors: Mapping[Layer, str], *, overwrite: bool
) -> tuple[bool, str]:
    """Whether any gold was written, and what to tell. Selectors see the original's markup."""
    encoding = dataset.provenance(page_id).encoding or None
    original = parse_page(dataset.original(page_id)[0], encoding=encoding)
    marks = completed(selected_marks(original, selectors), dataset.page(page_id))
    provenance = "Selectors: " + "; ".join(f"{k} {v}" for k, v in selectors.items())
    with dataset.workspace.lock():
        if original.text_sha256 != dataset.entry(page_id).text_sha256:
            raise MidashiError(f"The original of {page_id} no longer has the text of its snapshot.")
        written, notes = store_gold(dataset, page_id, marks, provenance, overwrite=overwrite)
    notes += [f"nothing matches {s}" for k, s in selectors.items() if getattr(marks, k) is None]
    return written, "; ".join(notes)


def _boxes(page: Page, selector: str) -> list[Box]:
    found = select(page.document, selector)
    return [page.boxes[page.box_of[element]] for element in found if element in page.box_of]


def _spans(page: Page, selector: str) -> list[Span]:
    spans = {box.span for box in _boxes(page, selector) if box.start < box.end}
    return sorted(spans, key=outer_first)


def _scopes(page: Page, titles: list[Span], selector: str) -> Sequence[Span | None]:
    """A list such as `h1,h2,h3` ranks its titles. Other elements have no rank to go by."""
    if not _XPATH.match(selector.strip()) and len(split_list(selector, ",")) > 1:
        ranks = {box.span: _RANKS.get(box.tag, 0) for box in reversed(_boxes(page, selector))}
        if all(map(ranks.get, titles)):
            return ranked_scopes(titles, len(page.text), [ranks[title] for title in titles])
    return [None] * len(titles)


def _with_remainders(spans: list[Span]) -> list[Span]:
    """What a segment holds outside its inner segments is a segment too, and so is scored."""
    cuts = sorted({position for span in spans for position in span})
    pieces = (
        piece
        for start, end in _outermost(spans)
        for piece in pairwise(cuts[bisect_left(cuts, start) : bisect_right(cuts, end)])
    )
    return sorted({*spans, *pieces}, key=outer_first)


def _outermost(spans: list[Span]) -> list[Span]:
    return [span for span, parent in zip(spans, parents(spans), strict=True) if parent is None]
