"""The tree that Label Studio 1.23 shows of some markup, and in which it counts its XPaths.

It passes the markup through sanitize-html, which drops comments, scripts and frames and closes
open elements by rules of its own, and then through the browser with scripts on.
"""

import re
from collections import Counter
from html import escape

from turbohtml import Document, Token, TokenType, parse, tokenize

_VOID = frozenset(
    "area base basefont br col command embed frame hr img input isindex keygen link meta param "
    "source track wbr".split()
)
_BLOCKS = (
    "p h1 h2 h3 h4 h5 h6 address article aside blockquote details div dl fieldset figcaption "
    "figure footer form header hr main nav ol pre section table ul"
)
_CONTROLS = "input select button datalist textarea"
_CLOSES = {
    opening: frozenset(closed.split())
    for openings, closed in {
        _BLOCKS: "p",
        f"{_CONTROLS} output": f"{_CONTROLS} option optgroup",
        "tr": "tr th td",
        "th": "th",
        "td": "thead th td",
        "tbody tfoot": "thead tbody",
        "body": "head",
        "li": "li",
        "dd dt": "dd dt",
        "rt rp": "rt rp",
        "option": "option",
        "optgroup": "optgroup option",
    }.items()
    for opening in openings.split()
}
"""A start tag closes the innermost open element for as long as that is one of these."""
_KEPT_FRAME = re.compile(r"https://((www\.)?youtube(-nocookie)?\.com|youtu\.be)([/?#]|$)")


def shown_document(markup: str) -> Document:
    sanitizer = _Sanitizer()
    for token in tokenize(markup, capture_source=True):
        if token.type is TokenType.START_TAG:
            sanitizer.open(token)
        elif token.type is TokenType.END_TAG:
            sanitizer.close(token.tag or "")
        elif token.type is TokenType.TEXT:
            sanitizer.write(escape(token.data or "", quote=False).replace("\r", "&#13;"))
    cleaned = "".join(sanitizer.pieces)  # With no doctype, so Chromium parses it in quirks mode.
    return parse(cleaned, scripting=True, positions=False, allow_declarative_shadow_roots=False)


class _Sanitizer:
    def __init__(self) -> None:
        self.pieces: list[str] = []
        self._open: list[str] = []
        self._counts: Counter[str] = Counter()
        self._dropped_at: int | None = None
        """The depth of the script or frame that is being left out."""

    def write(self, piece: str) -> None:
        if self._dropped_at is None:
            self.pieces.append(piece)

    def open(self, token: Token) -> None:
        tag = token.tag or ""
        while self._open and self._open[-1] in _CLOSES.get(tag, ()):
            self._close_innermost()
        address = dict(token.attrs or ()).get("src", "") if tag == "iframe" else ""
        dropped = tag in ("script", "iframe") and not _KEPT_FRAME.match(address)
        if dropped and self._dropped_at is None:
            self._dropped_at = len(self._open)
        self.write(re.sub(r"/>$", " >", token.source or ""))
        if tag not in _VOID:
            self._open.append(tag)
            self._counts[tag] += 1
            if token.self_closing and (self._counts["svg"] or self._counts["math"]):
                self._close_innermost()

    def close(self, tag: str) -> None:
        if self._counts[tag]:
            while self._close_innermost() != tag:
                pass
        elif tag in ("p", "br"):
            self.write("<p></p>" if tag == "p" else "<br>")

    def _close_innermost(self) -> str:
        tag = self._open.pop()
        self._counts[tag] -= 1
        self.write(f"</{tag}>")
        if self._dropped_at == len(self._open):
            self._dropped_at = None
        return tag
