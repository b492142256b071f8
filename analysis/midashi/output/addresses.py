"""Where a page's links and images lead."""

import re

from midashi.page import Box, Page
from midashi.page.assets import authored_address, base_url, is_url, join_url

_ROOT = re.compile(r"https?://[^/?#\\]+")
_SCHEME = re.compile(r"([a-z][a-z\d+.-]*+):", re.IGNORECASE)
_SAFE_SCHEMES = ("http", "https", "mailto", "tel", "ftp")
_IGNORED = re.compile("[\x00-\x1f\x7f]")
_SAVED_BESIDE = re.compile(r"(?:\./)?[^/]+[_.]files/")
_DECLARATIONS = ("canonical", "og:url")
_SOURCES = ("data-src", "data-lazy-src", "data-original", "data-srcset", "src", "srcset")


def page_address(page: Page) -> str:
    """The address that it was read with, else the one that it declares; never a local file's."""
    if page.url and not page.url.startswith("file:"):
        return page.url
    for element in page.document.iter_elements(("link", "meta")):
        if (element.attr("rel") or element.attr("property") or "").lower() in _DECLARATIONS:
            address = (authored_address(element, "href") or element.attr("content") or "").strip()
            if is_url(address):
                return address
    return ""


class Addresses:
    """They are absolute if the page's address is known, and empty if they lead to no document."""

    def __init__(self, page: Page) -> None:
        self._base = base_url(page.document, page_address(page))
        root = _ROOT.match(self._base)
        self._root = root[0] if root else ""

    def of_link(self, link: Box) -> str:
        return self._resolved(authored_address(link.element, "href"))

    def of_image(self, image: Box) -> str:
        """Until a script loads it, an image's `src` is only a stand-in."""
        element = image.element
        for name in _SOURCES:
            written = authored_address(element, name) if name == "src" else element.attr(name)
            if written and name.endswith("set"):
                written = "".join(written.split(maxsplit=1)[:1]).rstrip(",")
            if written and (address := self._resolved(written)):
                return address
        return ""

    def _resolved(self, written: str) -> str:
        if written[:5] == "data:":
            return ""
        address = (written if written.isprintable() else _IGNORED.sub("", written)).strip()
        if address in ("", "#", "#!"):
            return ""
        if address.startswith(("https://", "http://")):
            return address
        if self._root and address[0] == "/" and address[1:2] != "/" and "/." not in address:
            return self._root + address  # Most are such, and joining is slow.
        if self._base and not _SAVED_BESIDE.match(address):
            address = join_url(self._base, address)
        scheme = _SCHEME.match(address)
        return "" if scheme and scheme[1].lower() not in _SAFE_SCHEMES else address
