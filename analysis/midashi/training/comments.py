"""Gold that is written into a page as comments. pages/README.md explains them."""

import re
from collections import defaultdict
from itertools import pairwise

from turbohtml import Comment, Document

from midashi.page.document import text_nodes
from midashi.structure import Content, Heading, Segment, Structure

_MARK = re.compile(r"\s*(/?[TEC?S])(\d?)\s*")


def commented_gold(document: Document) -> Structure:
    places: defaultdict[str, list[int]] = defaultdict(list)
    levels: list[int] = []
    scope_ends: dict[int, int] = {}
    governing: list[int] = []
    position = 0
    for node, text in text_nodes(document):
        position += len(text)
        if type(node) is Comment and (found := _MARK.fullmatch(node.data)):
            mark, level = found.groups()
            places[mark].append(position)
            while level and governing and levels[governing[-1]] >= int(level):
                scope_ends[governing.pop()] = position
            if mark == "T":
                governing.append(len(levels))
                levels.append(int(level))

    titles = enumerate(zip(places["T"], places["/T"], strict=True))
    scored = zip([0, *places["/?"]], [*places["?"], position], strict=True)
    content = zip(places["C"], places["/C"], strict=True)
    return Structure(
        headings=tuple(Heading(span, (span[0], scope_ends.get(n, position))) for n, span in titles),
        titles_only=True,
        scored=tuple((start, end) for start, end in scored if start < end),
        content=tuple(Content((start, end)) for start, end in content if start < end),
        segments=tuple(map(Segment, pairwise(sorted({0, *places["S"], position})))),
    )
