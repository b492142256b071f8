"""Phrases that messages share."""

from midashi.page import Page
from midashi.structure import Span

QUOTED_LENGTH = 60


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def opening_of(page: Page, span: Span, length: int = QUOTED_LENGTH) -> str:
    """The first words of a span."""
    lines = page.lines_in(span)
    start = max(span[0], page.lines[lines[0]].start) if lines else span[0]
    end = min(span[1], start + length)
    return page.quote((start, end)) + ("…" if end < span[1] else "")
