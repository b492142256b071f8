"""Spans to and from ranges as browser tools store them: XPaths from the body, UTF-16 offsets."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable
from itertools import accumulate, count
from typing import NamedTuple

from turbohtml import Document, Element, Node, Text

from midashi.errors import MidashiError
from midashi.page.document import body_of, page_text, parse_document, text_nodes
from midashi.structure import Span

_STEP = re.compile(r"([^/\[\]]+)(?:\[(\d{1,9})\])?")
_TEXT_START = re.compile(r"(?:^|>)\s*+(?:&#?\w+;\s*+)*+(?=[^<])")
_NUMBER = re.compile("\ufdd0(\\d+)\ufdd1")
"""Between two noncharacters."""
_VISIBLE = re.compile(r"\S")


class Point(NamedTuple):
    path: str
    offset: int


class DomRanges:
    """Between a page's spans and ranges in the tree that a tool `show`s, which may lack text."""

    def __init__(self, markup: str, show: Callable[[str], Document]) -> None:
        self.text, shown = page_text(own_document(markup)), show(markup)
        self._body, nodes = body_of(shown), list(text_nodes(shown))
        starts = [0, *accumulate(len(piece) for _, piece in nodes)]
        if self.text != page_text(shown):
            starts = _traced_starts(markup, show)
        self._starts = {
            node: start
            for (node, piece), start in zip(nodes, starts, strict=False)
            if start >= 0 and self.text.startswith(piece, start)
        }
        self._texts = [
            node for node in self._starts if isinstance(node, Text) and node.data.strip()
        ]
        self._texts.sort(key=self._starts.__getitem__)
        self._text_spans = [
            (self._starts[n], self._starts[n] + _length(n.data)) for n in self._texts
        ]
        self._children: dict[Node, dict[str, list[Node]]] = {}
        self._steps: dict[Node, str] = {}

    def points(self, span: Span) -> tuple[Point, Point] | None:
        """Around the span's text, less images at its ends. None if it has no text to show."""
        first = bisect_right(self._text_spans, span[0], key=lambda text: text[1])
        last = bisect_left(self._text_spans, span[1], key=lambda text: text[0]) - 1
        if span[0] == span[1] or first > last:
            return None
        return self._point(first, span[0], 0), self._point(last, span[1] - 1, 1)

    def span(self, start: Point, end: Point) -> Span:
        return self._position(start, is_end=False), self._position(end, is_end=True)

    def _point(self, index: int, position: int, after: int) -> Point:
        node, (start, end) = self._texts[index], self._text_spans[index]
        visible = [match.start() for match in _VISIBLE.finditer(node.data)]
        cut = visible[min(max(position, start), end - 1) - start] + after
        return Point(self._path(node), len(node.data[:cut].encode("utf-16-le")) // 2)

    def _position(self, point: Point, *, is_end: bool) -> int:
        """In an element, the offset counts through all its text."""
        container = self._find(point.path)
        if isinstance(container, Element) and container.tag == "img" and container in self._starts:
            return self._starts[container] + is_end
        left = 2 * point.offset
        nodes = [node for node in (container, *container.descendants) if isinstance(node, Text)]
        for node in nodes:
            units = node.data.encode("utf-16-le")
            if 0 <= left < len(units) + (is_end or node is nodes[-1]):
                if node not in self._starts:
                    raise MidashiError(f"{point.path} is not part of the page text")
                return self._starts[node] + _length(units[:left].decode("utf-16-le", "ignore"))
            left -= len(units)
        raise MidashiError(f"the text at {point.path} has no offset {point.offset}")

    def _find(self, path: str) -> Node:
        node: Node = self._body
        for name, number in _STEP.findall(re.sub(r"^/html(\[1\])?/body(\[1\])?", "", path.lower())):
            siblings = self._named_children(node).get(name, [])
            if not 0 < int(number or 1) <= len(siblings):
                raise MidashiError(f"the page has nothing at {path}")
            node = siblings[int(number or 1) - 1]
        return node

    def _path(self, node: Node) -> str:
        steps = []
        while node != self._body and node.parent is not None:
            self._named_children(node.parent)
            steps.append(self._steps[node])
            node = node.parent
        return "".join(reversed(steps))

    def _named_children(self, parent: Node) -> dict[str, list[Node]]:
        if parent not in self._children:
            named = self._children[parent] = defaultdict(list)
            for child in parent.children:
                if isinstance(child, Element | Text):
                    name = child.tag.lower() if isinstance(child, Element) else "text()"
                    named[name].append(child)
                    self._steps[child] = f"/{name}[{len(named[name])}]"
        return self._children[parent]


def _traced_starts(markup: str, show: Callable[[str], Document]) -> list[int]:
    """Number each run of text in the markup, and see where its number ends up in either tree."""
    numbers = count()
    numbered = _TEXT_START.sub(lambda found: f"{found[0]}\ufdd0{next(numbers)}\ufdd1", markup)
    before, *runs = _NUMBER.split(page_text(own_document(numbered)))
    places = dict(zip(runs[::2], accumulate(map(len, [before, *runs[1::2]])), strict=False))
    starts, position = [], 0
    for _, piece in text_nodes(show(numbered)):
        before, *runs = _NUMBER.split(piece)
        if runs:
            position = places.get(runs[0], -1) - len(before)
        starts.append(position)
        position += len(before) + sum(map(len, runs[1::2]))
    return starts


def own_document(markup: str) -> Document:
    return parse_document(markup.encode("utf-8-sig", "replace"))


def _length(text: str) -> int:
    return sum(map(len, text.split()))
