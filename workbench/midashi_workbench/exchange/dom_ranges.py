"""Spans to and from ranges as browser tools store them: XPaths from the body, UTF-16 offsets."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from typing import NamedTuple

from turbohtml import Document, Element, Node, Text

from midashi.errors import MidashiError
from midashi.page.document import TEXTLESS, body_of, skip_contents
from midashi.structure import Span

_STEP = re.compile(r"([^/\[\]]+)(?:\[(\d{1,9})\])?")
_VISIBLE = re.compile(r"\S")


class Point(NamedTuple):
    path: str
    offset: int


class DomRanges:
    def __init__(self, document: Document) -> None:
        self._body = body_of(document)
        self._starts: dict[Node, int] = {self._body: 0}
        self._images: dict[int, Node] = {}
        self._texts: list[Text] = []
        self._text_spans: list[Span] = []
        self._children: dict[Node, dict[str, list[Node]]] = {}
        self._steps: dict[Node, str] = {}
        position = 0
        nodes = self._body.descendants
        for node in nodes:
            self._starts[node] = position
            if isinstance(node, Text) and (length := _length(node.data)):
                self._texts.append(node)
                self._text_spans.append((position, position + length))
                position += length
            elif isinstance(node, Element) and node.tag == "img":
                self._images[position] = node
                position += 1
            elif isinstance(node, Element) and node.tag in TEXTLESS:
                skip_contents(node, nodes)

    def points(self, span: Span) -> tuple[Point, Point]:
        """Around the span's text. Images at its ends are left out, unless it has nothing else."""
        first = bisect_right(self._text_spans, span[0], key=lambda text: text[1])
        last = bisect_left(self._text_spans, span[1], key=lambda text: text[0]) - 1
        if span[0] == span[1]:
            return Point("", 0), Point("", 0)
        if first > last:
            start, end = self._images[span[0]], self._images[span[1] - 1]
            return Point(self._path(start), 0), Point(self._path(end), 0)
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


def _length(text: str) -> int:
    return sum(map(len, text.split()))
