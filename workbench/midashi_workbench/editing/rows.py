"""Marks as the screen lists and paints them: one row for each heading, block or segment."""

from collections.abc import Sequence

from msgspec import Struct

from midashi.page import Page
from midashi.structure import (
    Heading,
    Layer,
    Repeat,
    Span,
    Structure,
    outer_first,
    parents,
)
from midashi.wording import opening_of


class Row(Struct, omit_defaults=True, gc=False):
    span: Span
    text: str
    level: int = 0
    """From 1, outermost."""
    depth: int = 0
    """How many levels lie inside it."""
    scope: Span | None = None
    item: bool = False
    repeat: int = 0
    """From 1, the main list."""
    block: int = 0
    """From 1, within its repeat or among the segments."""
    origin: str = ""


def rows(page: Page, marks: Structure, layer: Layer) -> list[Row]:
    """In page order, each before those it holds."""
    found = []
    for number, mark in enumerate(marks.marks(layer), 1):
        origin = f"suggested by {mark.suggested_by}" if mark.suggested_by else mark.origin or ""
        if isinstance(mark, Repeat):
            texts = mark.texts if len(mark.texts) == len(mark.blocks) else [""] * len(mark.blocks)
            for block, (span, text) in enumerate(zip(mark.blocks, texts, strict=True), 1):
                found.append(Row(span, text, repeat=number, block=block, origin=origin))
        elif isinstance(mark, Heading):
            item = mark.kind == "item"
            found.append(Row(mark.span, mark.text, scope=mark.scope, item=item, origin=origin))
        else:
            found.append(Row(mark.span, mark.text, block=number, origin=origin))
    for row in found:
        row.text = row.text or opening_of(page, row.span)
    found.sort(key=lambda row: outer_first(row.span))
    _nest(found)
    return found


def _nest(rows: Sequence[Row]) -> None:
    above = parents([row.scope or row.span for row in rows])
    for row, parent in zip(rows, above, strict=True):
        row.level = 1 if parent is None else rows[parent].level + 1
    for row, parent in zip(reversed(rows), reversed(above), strict=True):
        if parent is not None:
            rows[parent].depth = max(rows[parent].depth, row.depth + 1)
