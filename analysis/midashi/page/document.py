"""Bytes to a parsed tree, and what can be read from the tree without styles."""

import gzip
import os
import re
import zlib
from collections.abc import Iterator
from io import BytesIO
from itertools import filterfalse
from pathlib import Path
from typing import cast

import turbohtml
from turbohtml import Doctype, Document, Element, Node, Text

from midashi.errors import PageError
from midashi.page.encoding import decode, true_encoding
from midashi.page.model import IMAGE

MAX_PAGE_BYTES = 64 * 2**20
MAX_ELEMENTS = 1_000_000

TEXTLESS = frozenset(
    "script style noscript template iframe noembed noframes title select textarea svg".split()
)
"""Elements whose contents are no part of the page text."""

_GZIP = b"\x1f\x8b"
_OTHER_FORMATS = {
    b"%PDF-": "a PDF",
    b"\x89PNG": "a PNG image",
    b"\xff\xd8\xff": "a JPEG image",
    b"GIF87a": "a GIF image",
    b"GIF89a": "a GIF image",
    b"PK\x03\x04": "a ZIP archive or an Office document",
    b"\xd0\xcf\x11\xe0": "an Office document",
    b"{\\rtf": "an RTF document",
    b"WARC/": "a WARC archive, which is read from a file named .warc",
    **dict.fromkeys(
        (b"From: <Saved by", b"MIME-Version:", b"Content-Type: multipart/related"),
        "an MHTML archive, which is read from a file named .mhtml",
    ),
    b"bplist": "a Safari web archive",
    _GZIP: "a gzip archive",
}
_XHTML = b"http://www.w3.org/1999/xhtml"
_SELF_CLOSED = re.compile(rb"<(?!br\b)([a-z][a-z0-9]*+)((?:\s[^<>]*?)?)/>")
_CONTROL = re.compile("[\x00-\x08\x0e-\x1a\x1c-\x1f]")
_JSON = re.compile(r'\s*+(?:\[\s*+)*+(?:\{\s*+"[^"]*+"\s*+:|(?<=[\[\s])"[^"]*+"\s*+[,\]])')
_FIRST_TAG = re.compile(r"\s*+(?:<\?.*?>\s*+|<!.*?>\s*+)*+<([\w:]+)", re.DOTALL)
_OTHER_ROOTS = {"svg": "an SVG image", "rss": "a feed", "feed": "a feed", "rdf:rdf": "a feed"}
_MARKUP = re.compile(
    r"<(?:!doctype\s+html|html|head|body|title|meta|link|style|script|frameset|div|span|p|br|hr|a"
    r"|img|h[1-6]|[uod]l|li|table|t[dr]|font|center|pre|[biu]|em|strong|section|article|main|nav"
    r"|header|footer|form|blockquote|details|figure|ruby|iframe)[\s/>]",
    re.IGNORECASE,
)


def read_markup(path: Path) -> bytes:
    """The bytes of a file, unzipped if it is gzipped."""
    try:
        with path.open("rb") as file:
            _check_size(size := os.fstat(file.fileno()).st_size)
            data = file.read(size or MAX_PAGE_BYTES + 1)
    except OSError as error:
        raise PageError(f"the file cannot be read: {error.strerror}") from error
    return gunzip(data)


def gunzip(data: bytes) -> bytes:
    """Unzip a page if it is gzipped, never to more than the size limit."""
    if not data.startswith(_GZIP):
        return data
    try:
        data = gzip.GzipFile(fileobj=BytesIO(data)).read(MAX_PAGE_BYTES + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise PageError(f"the gzip file is damaged: {error}") from error
    _check_size(len(data))
    return data


def parse_document(
    data: bytes, *, encoding: str | None = None, declared: str | None = None
) -> Document:
    """Parse by the HTML standard, or say why this is no web page. See `parse_page`."""
    return parse_markup(data, encoding, declared)[0]


def parse_markup(data: bytes, encoding: str | None, declared: str | None) -> tuple[Document, bytes]:
    """The tree, and the markup it was built from: XHTML may need its self-closed tags spelt out."""
    _check_size(len(data))
    if len(data) > 3 * MAX_ELEMENTS:
        _check_elements(data.count(b"<") - data.count(b"</"))
    for signature, name in _OTHER_FORMATS.items():
        if data.startswith(signature):
            raise PageError(f"not a web page: it is {name}")
    document = _parse(data, encoding or declared)
    if not encoding and (found := true_encoding(data, document.encoding)) != document.encoding:
        document = _parse(data, found)
    _check_is_markup(data, document.encoding or "utf-8")
    if len(data) > 2**18:  # The parser makes more, as it reopens unclosed tags in each paragraph.
        _check_elements(count_elements(document))
    if _XHTML in data[:2048] and _loses_its_end(document):
        data = _SELF_CLOSED.sub(rb"<\1\2></\1>", data)
        document = _parse(data, document.encoding)
    return document, data


def _parse(data: bytes, encoding: str | None) -> Document:
    try:
        return turbohtml.parse(
            data,
            encoding=encoding,
            detect_encoding=True,
            positions=False,
            allow_declarative_shadow_roots=False,
        )
    except LookupError as error:
        raise PageError(f"unknown encoding {encoding!r}: try utf-8, shift_jis or euc-jp") from error


def _loses_its_end(document: Document) -> bool:
    """Read as HTML, XHTML's `<script/>` or `<title/>` stays open and takes in all that follows."""
    elements = list(document.iter_elements(("script", "style", "title", "textarea", "iframe")))
    return bool(elements) and elements[-1].text.rstrip().endswith("</html>")


def body_of(document: Document) -> Element:
    """The body, or the frameset that stands in its place."""
    body = document.select_one(":root > body") or document.select_one(":root > frameset")
    assert body is not None, "the HTML parser always makes one"
    return body


def body_nodes(document: Document) -> Iterator[Node]:
    """The nodes in the body, in order, less all that is inside a textless element."""
    body = body_of(document)
    skipped: set[Node] = set()
    for element in body.iter_elements(TEXTLESS):
        if element not in skipped:
            skipped.update(element.descendants)
    return filterfalse(skipped.__contains__, body.descendants) if skipped else body.descendants


def text_nodes(document: Document) -> Iterator[tuple[Node, str]]:
    """Each of the `body_nodes` with what it gives to the page text: often nothing."""
    for node in body_nodes(document):
        if type(node) is Text:
            yield node, "".join(node.text.split())
        else:
            yield node, IMAGE if type(node) is Element and node.tag == "img" else ""


def page_text(document: Document) -> str:
    """The text in which spans are counted. It does not depend on styles."""
    return "".join([piece for _, piece in text_nodes(document)])


def count_elements(document: Document) -> int:
    return int(cast(float, document.xpath("count(/descendant::*)")))


def page_title(document: Document) -> str:
    titles = (title for title in document.select("title") if not title.closest("svg"))
    title = next(titles, None)
    return " ".join(title.text.split()) if title else ""


def in_quirks_mode(document: Document) -> bool:
    doctype = next((node for node in document if isinstance(node, Doctype)), None)
    if doctype is None:
        return True
    ids = f'PUBLIC "{doctype.public_id or ""}"'
    if doctype.system_id:
        ids += f' "{doctype.system_id}"'
    # The parser does not tell its mode, but only in quirks mode does it put a table in a paragraph.
    probe = turbohtml.parse(f"<!DOCTYPE {doctype.name} {ids}><p><table>")
    return probe.select_one("p > table") is not None


def _check_size(size: int) -> None:
    if size > MAX_PAGE_BYTES:
        raise PageError(f"the page is larger than the limit of {MAX_PAGE_BYTES >> 20} MB")


def _check_elements(count: int) -> None:
    if count > MAX_ELEMENTS:
        raise PageError(f"the page has more than the limit of {MAX_ELEMENTS:,} elements")


def _check_is_markup(data: bytes, encoding: str) -> None:
    if encoding == "replacement":
        raise PageError("its encoding, such as ISO-2022-KR, is one that browsers no longer read")
    opening = decode(data[:1024], encoding)
    first_tag = _FIRST_TAG.match(opening)
    if first_tag and (name := _OTHER_ROOTS.get(first_tag[1].lower())):
        raise PageError(f"not a web page: it is {name}")
    if not first_tag and len(_CONTROL.findall(opening)) > max(2, len(opening) // 50):
        raise PageError(
            "not a web page: it is binary data (or UTF-16 with no byte-order mark, which needs its "
            "encoding named)"
        )
    if _JSON.match(opening) and opening.lstrip()[0] in "[{":
        raise PageError("not a web page: it is JSON")
    if _MARKUP.search(opening):
        return
    whole = decode(data, encoding)
    if not whole.strip():
        raise PageError("the file is empty")
    if not _MARKUP.search(whole):
        raise PageError("not a web page: it has no HTML markup")
