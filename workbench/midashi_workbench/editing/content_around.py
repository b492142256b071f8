"""From the first line of the main content, where that content may end."""

import re
from collections.abc import Iterator
from itertools import accumulate

from midashi.structure import Span
from midashi_workbench.editing.page_index import PageIndex, names_of

SURROUNDING_TAGS = frozenset(["aside", "footer", "nav", "form", "address"])
SURROUNDING_NAMES = re.compile(
    r"foot|side|widget|nav|menu|bread|pankuzu|share|social|sns|relate|recommend|comment|banner"
    r"|pagetop|page-top|copyright|cookie|ranking"
)
"""In a class or id."""
LONG = 60
"""Characters. A longer line weighs no more."""
SURROUNDING = -1.0
LINK = -0.1
DEEP = 0.5


def content_around(index: PageIndex, example: Span) -> Iterator[list[Span]]:
    """Stretches that hold the example and end with an element, the likeliest first.

    Text counts for a stretch, and links and the site's own parts count against it.
    """
    first, after = index.lines_of(example)
    if first >= after:
        return
    page, around = index.page, index.boxes_around(example)
    surrounding: list[bool] = []
    for number, box in enumerate(page.boxes):
        is_part = box.tag in SURROUNDING_TAGS or SURROUNDING_NAMES.search(names_of(box))
        surrounding.append(number not in around and bool(is_part or surrounding[box.parent]))
    weights = (
        min(line.length, LONG)
        * (SURROUNDING if surrounding[line.block] else LINK if line.link else 1)
        for line in page.lines
    )
    sums = [0, *accumulate(weights)]
    whole = {index.box_lines[box] for box in around if index.box_lines[box][1] >= after}
    ends = {end for _, end in whole}
    for number in around[:-1]:
        ends.update(index.box_lines[sibling][1] for sibling in index.siblings(number))
    closing = {end for _, end in whole}
    ranked = sorted((end for end in ends if end >= after), key=lambda end: (-sums[end], end))
    best = ranked[0] if ranked else after
    yield [index.span_of((first, best))]
    for end in sorted(closing, key=lambda end: -sums[end]):
        yield [index.span_of((first, end))]
