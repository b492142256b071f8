"""The order of a page's tags and text, which is all that content distance needs of it.

A stream is written with `(` and `)` for start and end tags, `[` and `]` for those of anchors,
`.` for a void element, `i` for an image, and a number for so many characters of page text:
`<p>Hi <a href=x>you</a><br></p>` is `(2[3].)`.
"""

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cached_property, lru_cache
from typing import NamedTuple

from turbohtml import Token, TokenType, tokenize

from midashi.page.document import TEXTLESS
from midashi.page.encoding import decode
from midashi.page.model import IMAGE, Page

TAG_STREAM_META = "midashi-tag-stream"
"""A snapshot is repaired markup, so it carries its source's stream in a `<meta>` of this name."""

VOID = frozenset(
    "area base basefont bgsound br col embed frame hr input keygen link meta param source track "
    "wbr".split()
)
_ENCODED = re.compile(r"(\d{1,12}) ((?:\d{0,9}[()\[\].i])*+)", re.ASCII)


class TagStream(NamedTuple):
    tags: str
    source_size: int
    """In bytes."""


@lru_cache(maxsize=1)
def source_stream(page: Page) -> TagStream:
    """The tags as the author wrote them, with nothing closed or moved."""
    meta = page.document.select_one(f'head > meta[name="{TAG_STREAM_META}"]')
    if meta and (carried := _ENCODED.fullmatch(meta.attr("content") or "")):
        return TagStream(carried[2], int(carried[1]))
    return TagStream("".join(_symbols(source_tokens(page), _TextCursor(page))), len(page.source))


def source_tokens(page: Page) -> list[Token]:
    markup = decode(page.source, page.document.encoding or "utf-8")
    return list(tokenize(markup, capture_attributes=False))


def encode_tag_stream(page: Page) -> str:
    tags, source_size = source_stream(page)
    return f"{source_size} {tags}"


def tree_stream(page: Page) -> str:
    """The tags of the parsed tree, where every element is closed."""
    symbols = []
    position = 0
    unclosed: list[int] = []

    def emit(symbol: str, offset: int) -> None:
        nonlocal position
        symbols.append(f"{offset - position}{symbol}" if offset > position else symbol)
        position = offset + (symbol == "i")

    def close_until(parent: int) -> None:
        while unclosed and unclosed[-1] != parent:
            box = page.boxes[unclosed.pop()]
            emit("]" if box.tag == "a" else ")", box.end)

    for index, box in enumerate(page.boxes):
        close_until(box.parent)
        if box.tag == "img":
            emit("i", box.start)
        elif box.tag in VOID:
            emit(".", box.start)
        else:
            emit("[" if box.tag == "a" else "(", box.start)
            unclosed.append(index)
    close_until(-1)
    return "".join(symbols)


def _symbols(tokens: list[Token], cursor: "_TextCursor") -> Iterator[str]:
    start_tag, end_tag, text = TokenType.START_TAG, TokenType.END_TAG, TokenType.TEXT
    ends_to_come = Counter(token.tag for token in tokens if token.type is end_tag)
    skipping = None
    unwritten = 0
    for token in tokens:
        kind, tag = token.type, token.tag
        if kind is end_tag:
            ends_to_come[tag] -= 1
        if skipping:
            if kind is end_tag and tag == skipping:
                skipping = None
        elif kind is text:
            unwritten += cursor.pass_over("".join((token.data or "").split()))
        elif kind is start_tag or kind is end_tag:
            if kind is end_tag:
                symbol = "." if tag in VOID else "]" if tag == "a" else ")"
            elif tag == "img" and (passed := cursor.pass_over(IMAGE)):
                unwritten += passed - 1
                symbol = "i"
            elif tag in TEXTLESS and ends_to_come[tag] and not token.self_closing:
                skipping, symbol = tag, "."
            elif tag in VOID or tag == "img" or token.self_closing:
                symbol = "."
            else:
                symbol = "[" if tag == "a" else "("
            yield f"{unwritten}{symbol}" if unwritten else symbol
            unwritten = 0


class _TextCursor:
    """Follows the source's text through the page text, where the parser may have moved some."""

    def __init__(self, page: Page) -> None:
        self.page = page
        self.position = 0
        self.furthest = 0

    def pass_over(self, piece: str) -> int:
        """How many characters further into the page text this piece of the source leads."""
        if not self.page.text.startswith(piece, self.position):
            starts = self.run_starts.get(piece)
            if not starts:
                return 0
            after = bisect_left(starts, self.position)
            nearby = starts[max(0, after - 1) : after + 1]
            self.position = min(nearby, key=lambda start: abs(start - self.position))
        self.position += len(piece)
        gained = max(0, self.position - self.furthest)
        self.furthest += gained
        return gained

    @cached_property
    def run_starts(self) -> dict[str, list[int]]:
        starts = defaultdict(list)
        for run in self.page.runs:
            starts[self.page.text[run.start : run.end]].append(run.start)
        return starts
