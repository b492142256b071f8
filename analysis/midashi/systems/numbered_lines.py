"""A page as numbered lines, for a person or a language model to label by number."""

from collections.abc import Iterator

from midashi.errors import MidashiError
from midashi.page import Page
from midashi.structure import Span

LEGEND = (
    "Each row: line number | font size in px, then b (bold or italic), l (link), i (an image; the "
    "text is its alternative), t (in a data table) | its tag, after any landmarks that open there "
    "| how many elements hold both it and the line before (few: a larger part starts here) | its "
    "text, cut short at …"
)
LONGEST_TEXT = 100
_LANDMARKS = frozenset("header nav main article aside footer section".split())


def numbered_lines(page: Page) -> str:
    """What `midashi analyze --format lines` prints."""
    facts = f"title: {page.title}\nline_count: {len(page.lines)}\n{LEGEND}\n"
    return facts + "".join(f"{row}\n" for row in rows(page))


def rows(page: Page) -> Iterator[str]:
    """One for each of `page.lines`, numbered from 0. Long text is cut short."""
    boxes, before = page.boxes, -1
    for number, line in enumerate(page.lines):
        opened, box = [], line.block
        while box >= 0 and not box <= before <= boxes[box].last:
            opened.append(boxes[box].tag)
            box = boxes[box].parent
        before = line.block
        tags = [tag for tag in reversed(opened[1:]) if tag in _LANDMARKS]
        tags.append(line.heading_tag or boxes[line.block].tag)
        flags = "b" * line.emphasis + "l" * line.link + "i" * line.image + "t" * (line.table >= 0)
        shared = boxes[box].depth + 1 if box >= 0 else 0
        text = line.text[:LONGEST_TEXT] + "…" * (len(line.text) > LONGEST_TEXT)
        yield f"{number} | {line.size:.0f}{flags} | {' '.join(tags)} | {shared} | {text}"


def span_of_lines(page: Page, first: int, last: int) -> Span:
    """Both are included."""
    if not 0 <= first <= last < len(page.lines):
        given = f"no line {first}" if first == last else f"no lines {first} to {last}"
        raise MidashiError(f"The page has {given}: its lines are 0 to {len(page.lines) - 1}.")
    return page.span_of(range(first, last + 1))
