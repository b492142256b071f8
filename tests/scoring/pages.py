"""Small pages on which line n is the span [10n, 10n + 10]."""

from midashi.page import parse_page
from midashi.structure import Content, Heading, Repeat, Segment, Structure


def page_of(lines):
    return parse_page("".join(f"<p>line{number:06}</p>" for number in range(lines)))


def span(first, after):
    return 10 * first, 10 * after


def headings(*marks, **limits):
    """Each is a line, or a line and the line before which its scope ends."""
    marks = [mark if isinstance(mark, tuple) else (mark, None) for mark in marks]
    found = [Heading(span(at, at + 1), end and span(at, end)) for at, end in marks]
    return Structure(headings=tuple(found), **limits)


def repeats(*cuts, **limits):
    """Each is the lines at which its blocks start, then the line after the last."""
    found = [Repeat(tuple(map(span, lines, lines[1:]))) for lines in cuts]
    return Structure(repeats=tuple(found), **limits)


def segments(*cuts):
    return Structure(segments=tuple(map(Segment, map(span, cuts, cuts[1:]))))


def content(*ranges, **more):
    return Structure(content=tuple(Content(span(*lines)) for lines in ranges), **more)
