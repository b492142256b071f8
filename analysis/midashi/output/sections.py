"""A page's text under its titles: whole as Markdown, or as sections of plain text."""

from collections.abc import Iterator
from itertools import pairwise

from msgspec import Struct

from midashi.output.clean_copy import CleanCopy, Passage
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
    for passage in copy.passages():
        if part := copy.writer.html(passage.heading + passage.body):
            parts.append("<hr>" + part if parts and not passage.heading else part)
    text = to_markdown("".join(parts))
    return text and text + "\n"


def sections(copy: CleanCopy) -> list[Section]:
    found = []
    for passage in section_passages(copy):
        text = to_plain_text(copy.writer.html(passage.body))
        if text or passage.heading:
            path = tuple(title.text for title in passage.titles)
            is_main = copy.is_main(passage.heading + passage.body)
            found.append(Section(path, text, passage.span, is_main))
    return found


def section_passages(copy: CleanCopy) -> Iterator[Passage]:
    """Text that no title governs is parted where the main content starts and ends."""
    for passage in copy.passages():
        yield from [passage] if passage.titles else cut_at_content(copy, passage)


def cut_at_content(copy: CleanCopy, passage: Passage) -> list[Passage]:
    """Into passages that are wholly main content or not at all."""
    pieces = passage.heading + passage.body
    anchors = [*[pieces[0].start] * len(passage.heading), *(piece.start for piece in passage.body)]
    sides = map(copy.in_content, anchors)
    starts = [index for index, (a, b) in enumerate(pairwise(sides), 1) if a != b]
    edges = [passage.span[0], *(pieces[index].start for index in starts), passage.span[1]]
    return [
        Passage(
            passage.titles,
            span,
            [] if first else passage.heading,
            pieces[first or len(passage.heading) : after],
        )
        for span, (first, after) in zip(
            pairwise(edges), pairwise([0, *starts, len(pieces)]), strict=True
        )
    ]
