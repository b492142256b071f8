"""From the first line of the main content, where that content may end."""

import re
from collections.abc import Iterator
from itertools import accumulate

from midashi.structure import Span
from midashi_workbench.editing.page_index import PageIndex, names_of

SITE_TAGS = frozenset(["aside", "footer", "nav"])
SITE_NAMES = re.compile(
    r"foot|side|widget|nav|menu|bread|pankuzu|share|social|sns|relate|recommend|comment|banner"
    r"|pagetop|page-top|copyright|cookie|ranking"
)
"""In a class or id."""

LONG = 20
"""Characters. A longer line weighs no more."""
SITE_WEIGHT = -1.0
LINK_WEIGHT = 0.02


def content_around(index: PageIndex, example: Span) -> Iterator[list[Span]]:
    """Stretches that hold the example and end with an element, the likeliest first.

    Text counts for a stretch, links hardly, and the site's menus and boxes count against it.
    """
    first, after = index.lines_of(example)
    if first >= after:
        return
    page, around = index.page, index.boxes_around(example)
    is_site: list[bool] = []
    for number, box in enumerate(page.boxes):
        is_part = box.tag in SITE_TAGS or bool(SITE_NAMES.search(names_of(box)))
        is_site.append(number not in around and (is_part or is_site[box.parent]))
    weights = (
        min(line.length, LONG)
        * (SITE_WEIGHT if is_site[line.block] else LINK_WEIGHT if line.link else 1)
        for line in page.lines[first:]
    )
    worth = dict(enumerate(accumulate(weights), first + 1))

    ends = {index.box_lines[box][1] for outer in around for box in index.siblings(outer)}
    best, *others = sorted(
        {after, *(end for end in ends if end > after)}, key=lambda end: (-worth[end], end)
    )
    yield [index.span_of((first, best))]
    # For whoever clicked in the middle: from the start of the element that reaches as far.
    start = next(lines[0] for box in around if (lines := index.box_lines[box])[1] >= best)
    yield [index.span_of((min(start, first), best))]
    for end in others:
        yield [index.span_of((first, end))]
