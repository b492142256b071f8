"""Which marks may stand together, and the reason when they may not."""

from collections.abc import Sequence

from midashi.errors import MidashiError
from midashi.page import Page
from midashi.scoring.spans import overlaps
from midashi.structure import Layer, Span, Structure, crosses, spans_in
from midashi.wording import opening_of

NOUNS: dict[Layer, str] = {"headings": "heading", "repeats": "block", "segments": "segment"}


class RefusedError(MidashiError):
    """The edit would break a rule, so the marks stay as they are."""


def spans_of(marks: Structure, layer: Layer) -> list[Span]:
    """What a person points at in a layer: headings, blocks or segments."""
    return [span for mark in marks.marks(layer) for span in spans_in(mark)]


def clashes(marks: Structure, layer: Layer, spans: Sequence[Span]) -> dict[int, tuple[str, Span]]:
    """For each span that cannot join the layer, by index: why not, and the mark in its way."""
    found = {}
    if layer == "headings":
        scopes = [heading.scope for heading in marks.headings or () if heading.scope]
        for new, old, _ in overlaps(spans, scopes):
            if crosses(spans[new], scopes[old]):
                found[new] = ("would cross the end of the scope of", scopes[old])
    taken = spans_of(marks, layer)
    for new, old, _ in overlaps(spans, taken):
        if spans[new] == taken[old]:
            found[new] = (f"is already the {NOUNS[layer]}", taken[old])
        elif layer == "headings" or crosses(spans[new], taken[old]):
            found[new] = (f"would cross the {NOUNS[layer]}", taken[old])
    return found


def fitting(marks: Structure, layer: Layer, spans: Sequence[Span]) -> list[Span]:
    refused = clashes(marks, layer, spans)
    return [span for index, span in enumerate(spans) if index not in refused]


def require_fit(page: Page, marks: Structure, layer: Layer, spans: Sequence[Span]) -> None:
    for span in spans:
        require_on_page(page, span)
    for why, other in clashes(marks, layer, spans).values():
        raise RefusedError(f"That {why} “{opening_of(page, other, 30)}”.")


def require_on_page(page: Page, span: Span) -> None:
    if not 0 <= span[0] < span[1] <= len(page.text):
        raise RefusedError(f"{list(span)} is not a span of this page's text.")
