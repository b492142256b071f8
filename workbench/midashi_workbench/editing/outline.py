"""Marks as the screen lists and paints them: a row for each heading, block, segment or part."""

from collections.abc import Sequence

from msgspec import Struct

from midashi.page import Page
from midashi.structure import Heading, Layer, Repeat, Span, Structure, outer_first, parents
from midashi.wording import opening_of
from midashi_workbench.editing.context import UNCHECKED


class OutlineRow(Struct, omit_defaults=True, gc=False):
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
    """From 1, within its repeat or its layer."""
    suggested: bool = False
    """It is a suggestion that is yet to be checked."""
    confidence: float | None = None
    system: str | None = None


def outline(page: Page, marks: Structure, layer: Layer) -> list[OutlineRow]:
    """In page order, each before those it holds."""
    rows = []
    for number, mark in enumerate(marks.marks(layer), 1):
        if isinstance(mark, Repeat):
            texts = mark.texts if len(mark.texts) == len(mark.blocks) else [""] * len(mark.blocks)
            blocks = enumerate(zip(mark.blocks, texts, strict=True), 1)
            own = [OutlineRow(span, text, repeat=number, block=n) for n, (span, text) in blocks]
        elif isinstance(mark, Heading):
            own = [OutlineRow(mark.span, mark.text, scope=mark.scope, item=mark.kind == "item")]
        else:
            own = [OutlineRow(mark.span, mark.text, block=number)]
        for row in own:
            row.text = row.text or opening_of(page, row.span)
            row.system = mark.suggested_by
            if mark.id == UNCHECKED:
                row.suggested, row.confidence = True, mark.confidence
        rows += own
    rows.sort(key=lambda row: outer_first(row.span))
    _nest(rows)
    return rows


def _nest(rows: Sequence[OutlineRow]) -> None:
    above = parents([row.scope or row.span for row in rows])
    for row, parent in zip(rows, above, strict=True):
        row.level = 1 if parent is None else rows[parent].level + 1
    for row, parent in zip(reversed(rows), reversed(above), strict=True):
        if parent is not None:
            rows[parent].depth = max(rows[parent].depth, row.depth + 1)
