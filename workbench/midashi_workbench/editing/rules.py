"""Which marks may stand together, and the reason when they may not."""

from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from midashi.errors import MidashiError
from midashi.page import Page
from midashi.page.marks import in_page_order
from midashi.scoring.spans import overlaps
from midashi.structure import AnyMark, Layer, Span, Structure, contains, crosses, spans_in
from midashi.wording import opening_of
from midashi_workbench.translation import N_, t


class RefusedError(MidashiError):
    """The edit would break a rule, so the marks stay as they are."""


def spans_of(marks: Structure, layer: Layer) -> list[Span]:
    """What a person points at in a layer: headings, blocks, segments or parts of the content."""
    return [span for mark in marks.marks(layer) for span in spans_in(mark)]


def with_layer(marks: Structure, layer: Layer, changed: Iterable[AnyMark]) -> Structure:
    """The marks with other ones in a layer, put in order."""
    ordered = in_page_order(replace(Structure(), **{layer: tuple(changed)}))
    return replace(marks, **{layer: ordered.marks(layer)})


def clashes(marks: Structure, layer: Layer, spans: Sequence[Span]) -> dict[int, tuple[str, Span]]:
    """For each span that cannot join the layer, by index: why not, and the mark in its way."""
    found = {}
    if layer == "headings":
        scopes = [heading.scope for heading in marks.headings or () if heading.scope]
        for new, old, _ in overlaps(spans, scopes):
            if crosses(spans[new], scopes[old]):
                found[new] = N_("That would cross the scope of “{text}”."), scopes[old]
    taken = spans_of(marks, layer)
    for new, old, _ in overlaps(spans, taken):
        span, other = spans[new], taken[old]
        if span == other or (layer == "content" and contains(other, span)):
            found[new] = N_("“{text}” is already marked."), other
        elif layer == "headings" or (layer != "content" and crosses(span, other)):
            found[new] = N_("That would cross the mark “{text}”."), other
    return found


def fitting(marks: Structure, layer: Layer, spans: Sequence[Span]) -> list[Span]:
    refused = clashes(marks, layer, spans)
    return [span for index, span in enumerate(spans) if index not in refused]


def require_fit(page: Page, marks: Structure, layer: Layer, spans: Sequence[Span]) -> None:
    for span in spans:
        require_on_page(page, span)
    for why, other in clashes(marks, layer, spans).values():
        raise RefusedError(t(why, text=opening_of(page, other, 30)))


def require_on_page(page: Page, span: Span) -> None:
    if not 0 <= span[0] < span[1] <= len(page.text):
        raise RefusedError(t("{span} is not a span of this page's text.", span=list(span)))


def is_tangled(marks: Structure, layer: Layer) -> bool:
    """Whether any of a layer's marks overlap as they may not."""
    spans = spans_of(marks, layer)
    nested = layer in ("repeats", "segments")
    scopes = [h.scope for h in marks.headings or () if h.scope] if layer == "headings" else []
    return any(
        a != b and (not nested or spans[a] == spans[b] or crosses(spans[a], spans[b]))
        for a, b, _ in overlaps(spans, spans)
    ) or any(crosses(scopes[a], scopes[b]) for a, b, _ in overlaps(scopes, scopes))
