"""What people and systems say about a page: headings, repeats, segments and main content."""

from collections.abc import Hashable, Sequence
from typing import Literal

from msgspec import Struct

Span = tuple[int, int]
"""Half-open range of code points in the page text."""

Layer = Literal["headings", "repeats", "segments", "content"]
LAYERS: tuple[Layer, ...] = ("headings", "repeats", "segments", "content")

LAYER_FIELDS: dict[Layer, tuple[str, ...]] = {
    "headings": ("headings", "titles_only", "unplaced"),
    "repeats": ("repeats", "main_repeat_only"),
    "segments": ("segments",),
    "content": ("content", "content_text", "visible"),
}
"""The fields of a `Structure` that belong to each layer."""

Kind = Literal["title", "item"]
Origin = Literal["drawn", "proposed", "suggested"]


class Mark(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """What every mark may carry beside its position."""

    id: str = ""
    """Stable within one person's marks on a page; systems leave it empty."""
    origin: Origin | None = None
    """How a person made it: by hand, proposed from their own marks, or from a system."""
    suggested_by: str | None = None
    confidence: float | None = None
    reason: str | None = None


class Heading(Mark, frozen=True):
    span: Span
    scope: Span | None = None
    """Starts with the heading. None means not labelled."""
    kind: Kind = "title"
    text: str = ""


class Repeat(Mark, frozen=True):
    blocks: tuple[Span, ...]
    """In page order. They need not touch, and each may hold other repeats."""
    texts: tuple[str, ...] = ()

    @property
    def span(self) -> Span:
        return self.blocks[0][0], self.blocks[-1][1]


class Segment(Mark, frozen=True):
    span: Span
    text: str = ""


class Content(Mark, frozen=True):
    """A stretch of the main content: what the page exists to show."""

    span: Span
    text: str = ""


AnyMark = Heading | Repeat | Segment | Content


class Structure(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """A layer that is None was not labelled; an empty one was, and has nothing."""

    headings: tuple[Heading, ...] | None = None
    """In page order."""
    repeats: tuple[Repeat, ...] | None = None
    """Main list first."""
    segments: tuple[Segment, ...] | None = None
    """A tree by containment, parents before their children. The leaves are scored."""
    content: tuple[Content, ...] | None = None
    """In page order. They do not overlap."""
    content_text: str | None = None
    """The main content as plain text, as public benchmarks and extractors give it."""
    unplaced: tuple[str, ...] = ()
    """Headings that a system gave as text, and that are not on the page. They are false alarms."""

    scored: tuple[Span, ...] | None = None
    """Partial gold: only these ranges were labelled."""
    visible: tuple[Span, ...] | None = None
    """Partial gold: whoever labelled the main content saw only these ranges."""
    titles_only: bool = False
    """Partial gold: items were not labelled."""
    main_repeat_only: bool = False
    """Partial gold: only the page's main list was labelled."""

    def marks(self, layer: Layer) -> tuple[AnyMark, ...]:
        return getattr(self, layer) or ()

    @property
    def layers(self) -> tuple[Layer, ...]:
        """Those that are labelled."""
        return tuple(layer for layer in LAYERS if self.has(layer))

    def has(self, layer: Layer) -> bool:
        as_text = layer == "content" and self.content_text is not None
        return as_text or getattr(self, layer) is not None

    def only(self, layer: Layer) -> "Structure":
        """This layer alone, as labelled, with its limits of partial gold."""
        fields = {name: getattr(self, name) for name in LAYER_FIELDS[layer]}
        if not self.has(layer):
            fields[layer] = ()
        return Structure(scored=self.scored, **fields)

    @property
    def leaf_segments(self) -> tuple[Segment, ...]:
        segments = self.segments or ()
        inner = set(parents([segment.span for segment in segments]))
        return tuple(segment for index, segment in enumerate(segments) if index not in inner)


def spans_in(mark: AnyMark) -> tuple[Span, ...]:
    """A repeat's blocks, or another mark's one span."""
    return mark.blocks if isinstance(mark, Repeat) else (mark.span,)


def statement(mark: AnyMark) -> Hashable:
    """What a mark says about the page, apart from how it was made."""
    if isinstance(mark, Heading):
        return mark.span, mark.scope, mark.kind
    return mark.blocks if isinstance(mark, Repeat) else mark.span


def overlap(a: Span, b: Span) -> int:
    return max(0, min(a[1], b[1]) - max(a[0], b[0]))


def contains(outer: Span, inner: Span) -> bool:
    return outer[0] <= inner[0] and inner[1] <= outer[1]


def crosses(a: Span, b: Span) -> bool:
    """They overlap, and neither holds the other."""
    return a[0] < b[0] < a[1] < b[1] or b[0] < a[0] < b[1] < a[1]


def outer_first(span: Span) -> tuple[int, int]:
    """Sort key for page order with each span before those it holds."""
    return span[0], -span[1]


def parents(spans: Sequence[Span]) -> list[int | None]:
    """For each span, the index of the smallest other one that holds it."""
    result: list[int | None] = [None] * len(spans)
    around: list[int] = []
    for index in sorted(range(len(spans)), key=lambda index: outer_first(spans[index])):
        while around and spans[around[-1]][1] < spans[index][1]:
            around.pop()
        if around:
            result[index] = around[-1]
        around.append(index)
    return result


def heading_parents(headings: Sequence[Heading]) -> list[int | None]:
    """For each heading, the index of the nearest one in whose scope it starts."""
    result: list[int | None] = [None] * len(headings)
    ends = [max(heading.span[1], (heading.scope or heading.span)[1]) for heading in headings]
    governing: list[int] = []
    for index in sorted(range(len(headings)), key=lambda index: headings[index].span):
        while governing and ends[governing[-1]] <= headings[index].span[0]:
            governing.pop()
        if governing:
            result[index] = governing[-1]
        governing.append(index)
    return result


def heading_levels(headings: Sequence[Heading]) -> list[int]:
    """Depth of each heading, from 1: one more than the scopes it stands in."""
    above, levels = heading_parents(headings), [1] * len(headings)
    for index in sorted(range(len(headings)), key=lambda index: headings[index].span):
        if (parent := above[index]) is not None:
            levels[index] = levels[parent] + 1
    return levels
