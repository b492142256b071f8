"""A page's stylesheets, decoded and in cascade order."""

import re
from collections.abc import Callable, Iterator

from turbohtml import Document, Element

from midashi.errors import PageError
from midashi.page.assets import Assets, base_url, is_data_url, join_url, load_asset
from midashi.page.css.conditions import media_matches, supports
from midashi.page.css.values import STRING
from midashi.page.encoding import decode

MAX_CSS_CHARACTERS = 64 * 2**20
MAX_IMPORT_DEPTH = 16
MAX_SHEETS = 10_000

_BOMS = {b"\xef\xbb\xbf": "utf-8", b"\xff\xfe": "utf-16le", b"\xfe\xff": "utf-16be"}
_CHARSET = re.compile(rb'@charset "(?!utf-16)([\w.:-]{1,40})";', re.IGNORECASE)
_OPENING_STATEMENT = re.compile(
    rf"""(?:\s++|<!--|-->|/\*.*?\*/)*+
    @(import|charset|layer)((?:[^;{{"'(]++|{STRING}|\((?:[^)"']++|{STRING})*+\))*+)(?:;|\Z)""",
    re.DOTALL | re.IGNORECASE | re.VERBOSE,
)
_IMPORT = re.compile(
    r"""\s*+(?:url\(\s*+)?(?:"(?P<double>[^"]*+)"|'(?P<single>[^']*+)'|(?P<bare>[^)\s]++))\s*+\)?
    \s*+(?P<layered>layer(?:\((?P<layer>[^)]*+)\))?)?
    \s*+(?:supports(?P<supports>\((?:[^()]++|\([^()]*+\))*+\)))?(?P<media>.*)""",
    re.DOTALL | re.IGNORECASE | re.VERBOSE,
)


def stylesheets(document: Document, url: str = "", assets: Assets | None = None) -> list[str]:
    """The sheets that apply on the screen, in cascade order, imported ones included."""
    base = base_url(document, url)
    loader = _Loader(assets, document.encoding or "utf-8")
    sheets: list[str] = []
    for owner in _owners(document):
        if owner.tag == "style":
            sheets += loader.expand(owner.text, base, ())
        else:
            sheets += loader.load(owner.attr("href") or "", base, ())
    return sheets


def decode_stylesheet(data: bytes, page_encoding: str = "utf-8") -> str:
    """Decode by the BOM, else `@charset`, else the encoding of the page."""
    label = next((label for bom, label in _BOMS.items() if data.startswith(bom)), None)
    if not label and (charset := _CHARSET.match(data)):
        label = charset[1].decode()
    fallback = "utf-8" if page_encoding.lower().startswith("utf-16") else page_encoding
    try:
        return decode(data, label or fallback)
    except LookupError:
        return decode(data, fallback)


def is_stylesheet(tag: str, attribute: Callable[[str], str | None]) -> bool:
    """Whether a `<style>` or `<link>` gives CSS that is on by default, for some medium."""
    if (attribute("type") or "text/css").partition(";")[0].strip().lower() != "text/css":
        return False
    relations = (attribute("rel") or "").lower().split()
    return tag == "style" or (
        "stylesheet" in relations
        and "alternate" not in relations
        and attribute("href") is not None
        and attribute("disabled") is None
    )


def _owners(document: Document) -> Iterator[Element]:
    preferred_title = None
    for element in document.iter_elements(("style", "link")):
        if not is_stylesheet(element.tag, element.attr) or element.closest("template"):
            continue
        if title := element.attr("title"):
            preferred_title = preferred_title or title
            if title != preferred_title:
                continue
        if media_matches(element.attr("media") or ""):
            yield element


class _Loader:
    def __init__(self, assets: Assets | None, encoding: str) -> None:
        self.assets = assets
        self.encoding = encoding
        self.characters = 0
        self.sheets = 0

    def load(self, href: str, base: str, importers: tuple[str, ...]) -> Iterator[str]:
        url = join_url(base, href)
        if not href.strip() or url in importers:
            return
        if len(importers) > MAX_IMPORT_DEPTH:
            raise PageError(f"@import is nested deeper than the limit of {MAX_IMPORT_DEPTH}")
        self.sheets += 1
        if self.sheets > MAX_SHEETS:
            raise PageError(f"the page links more than the limit of {MAX_SHEETS:,} stylesheets")
        if data := load_asset(url, self.assets):
            text = decode_stylesheet(data, self.encoding)
            yield from self.expand(text, base if is_data_url(url) else url, (*importers, url))

    def expand(self, text: str, url: str, importers: tuple[str, ...]) -> Iterator[str]:
        self.characters += len(text)
        if self.characters > MAX_CSS_CHARACTERS:
            limit = MAX_CSS_CHARACTERS >> 20
            raise PageError(f"the page's CSS is larger than the limit of {limit} MB")
        position = 0
        while statement := _OPENING_STATEMENT.match(text, position):
            position = statement.end()
            keyword = statement[1].lower()
            if keyword == "layer":
                yield f"@layer{statement[2]};"
            elif keyword == "import" and (rule := _IMPORT.match(statement[2])):
                yield from self._imported(rule, url, importers)
        yield text[position:]

    def _imported(
        self, rule: re.Match[str], base: str, importers: tuple[str, ...]
    ) -> Iterator[str]:
        if not media_matches(rule["media"]) or (
            rule["supports"] and not supports(rule["supports"])
        ):
            return
        href = rule["double"] or rule["single"] or rule["bare"] or ""
        for text in self.load(href, base, importers):
            yield f"@layer {rule['layer'] or ''}{{{text}}}" if rule["layered"] else text
