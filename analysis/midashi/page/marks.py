"""Marks made elsewhere or by hand, put in order and given what a stored mark carries."""

from collections.abc import Callable, Iterable
from typing import Any

from msgspec.structs import replace

from midashi.page.model import Page
from midashi.structure import LAYERS, AnyMark, Content, Repeat, Span, Structure, outer_first

LONGEST_QUOTE = 120


def in_page_order(marks: Structure) -> Structure:
    """Repeats stay main list first, and stretches of content that overlap become one."""
    headings, repeats, segments = marks.headings, marks.repeats, marks.segments
    return replace(
        marks,
        headings=headings and tuple(sorted(headings, key=lambda mark: mark.span)),
        repeats=repeats and tuple(map(_blocks_in_order, repeats)),
        segments=segments and tuple(sorted(segments, key=lambda mark: outer_first(mark.span))),
        content=marks.content and _disjoint(marks.content),
    )


def completed(marks: Structure, page: Page, new_id: Callable[[], str] | None = None) -> Structure:
    """In page order, each mark with the opening of its text, and an id if it has none.

    Ids are numbered by layer (`h1`, `h2`), unless `new_id` makes them.
    """

    def quote(span: Span) -> str:
        return page.quote((span[0], min(span[1], span[0] + LONGEST_QUOTE)))

    def complete(mark: AnyMark, numbered: str) -> AnyMark:
        mark_id = mark.id or (new_id() if new_id else numbered)
        if isinstance(mark, Repeat):
            return replace(mark, id=mark_id, texts=tuple(map(quote, mark.blocks)))
        return replace(mark, id=mark_id, text=quote(mark.span))

    marks = in_page_order(marks)
    layers: dict[str, Any] = {
        layer: tuple(complete(m, f"{layer[0]}{n}") for n, m in enumerate(marks.marks(layer), 1))
        for layer in LAYERS
        if marks.marks(layer)
    }
    return replace(marks, **layers)


def _blocks_in_order(repeat: Repeat) -> Repeat:
    blocks = tuple(sorted(repeat.blocks))
    return repeat if blocks == repeat.blocks else replace(repeat, blocks=blocks, texts=())


def _disjoint(parts: Iterable[Content]) -> tuple[Content, ...]:
    found: list[Content] = []
    for part in sorted(parts, key=lambda mark: outer_first(mark.span)):
        if not found or found[-1].span[1] <= part.span[0]:
            found.append(part)
        elif found[-1].span[1] < part.span[1]:
            found[-1] = replace(found[-1], span=(found[-1].span[0], part.span[1]))
    return tuple(found)
