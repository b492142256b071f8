"""A page's text under its titles: whole as Markdown, or as sections of plain text."""

from collections.abc import Iterator
from itertools import pairwise

from msgspec import Struct

from midashi.output.clean_copy import CleanCopy, Stretch
from midashi.output.text import to_markdown, to_plain_text
from midashi.structure import Span

END_OF_SECTION = "---"
"""Markdown cannot close a section. A rule shows that text is no part of the last one."""


class Section(Struct, frozen=True):
    path: tuple[str, ...]
    """The titles above it, outermost first. Empty for text that no title governs."""
    text: str
    """Its own plain text, without its title or its subsections."""
    span: Span
    main: bool
    """Most of it is main content."""


def markdown(copy: CleanCopy) -> str:
    parts: list[str] = []
    for stretch in copy.stretches():
        if part := copy.writer.html(stretch.heading + stretch.body):
            parts.append("<hr>" + part if parts and not stretch.heading else part)
    text = to_markdown("".join(parts))
    return text and text + "\n"


def sections(copy: CleanCopy) -> list[Section]:
    found = []
    for stretch in section_stretches(copy):
        text = to_plain_text(copy.writer.html(stretch.body))
        if text or stretch.heading:
            path = tuple(title.text for title in stretch.titles)
            is_main = copy.is_main(stretch.heading + stretch.body)
            found.append(Section(path, text, stretch.span, is_main))
    return found


def section_stretches(copy: CleanCopy) -> Iterator[Stretch]:
    """Text that no title governs is parted where the main content starts and ends."""
    for stretch in copy.stretches():
        yield from [stretch] if stretch.titles else cut_at_content(copy, stretch)


def cut_at_content(copy: CleanCopy, stretch: Stretch) -> list[Stretch]:
    """Into stretches that are wholly main content or not at all."""
    pieces = stretch.heading + stretch.body
    anchors = [*[pieces[0].start] * len(stretch.heading), *(piece.start for piece in stretch.body)]
    sides = map(copy.in_content, anchors)
    starts = [index for index, (a, b) in enumerate(pairwise(sides), 1) if a != b]
    edges = [stretch.span[0], *(pieces[index].start for index in starts), stretch.span[1]]
    return [
        Stretch(
            stretch.titles,
            span,
            [] if first else stretch.heading,
            pieces[first or len(stretch.heading) : after],
        )
        for span, (first, after) in zip(
            pairwise(edges), pairwise([0, *starts, len(pieces)]), strict=True
        )
    ]
