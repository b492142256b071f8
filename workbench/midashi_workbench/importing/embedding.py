"""A page's stylesheets, images and fonts as `data:` URLs, and a list of those not found."""

import re
from base64 import b64encode
from collections import Counter
from functools import cached_property
from hashlib import sha256

from midashi.errors import PageError
from midashi.page import Assets, Page
from midashi.page.assets import is_data_url, join_url, load_asset
from midashi.page.css.sheets import MAX_IMPORT_DEPTH, MAX_SHEETS, decode_stylesheet
from midashi_workbench.importing.css import NOTHING, freeze_css

MAX_EMBEDDED_BYTES = 48 * 2**20
"""Images and fonts past this are left out, and listed as missing."""
MAX_CSS_BYTES = 64 * 2**20
REPEATS_WORTH_SHARING = 32 * 2**10
"""Once copies of one image take this much, its further uses refer to a single one."""
LONGEST_CSS_VARIABLE = 2 * 2**20 - 64
"""Chromium drops longer custom properties."""

_MEDIA_TYPES = {
    "image/png": rb"\x89PNG",
    "image/jpeg": rb"\xff\xd8\xff",
    "image/gif": rb"GIF8",
    "image/webp": rb"RIFF....WEBP",
    "image/avif": rb"....ftypavi",
    "image/bmp": rb"BM....\0\0\0\0",
    "image/x-icon": rb"\0\0[\1\2]\0",
    "image/svg+xml": rb"(?:\xef\xbb\xbf)?\s*+(?:<[?!][^<]*+)*+<svg\b",
    "font/woff2": rb"wOF2",
    "font/woff": rb"wOFF",
    "font/ttf": rb"\0\1\0\0|OTTO|true\0|ttcf",
}
_SIGNATURE = re.compile(b"|".join(b"(%s)" % start for start in _MEDIA_TYPES.values()), re.DOTALL)
_CSS_RULE = re.compile(rb"\{\s*+[\w*-]++\s*+:|@import\b")
_UNREAD_FONT = re.compile(r"\.(eot|svg)\b", re.IGNORECASE)
_UNSAFE_IN_URL = re.compile(r'["\\<&\n\r\f]')


def is_asset(url: str, data: bytes) -> bool:
    """A saved page can name any file beside it, and a private one must not get into a dataset."""
    named_css = url.partition("?")[0].partition("#")[0].lower().endswith(".css")
    if named_css or _SIGNATURE.match(data):
        return True
    return not data.lstrip().startswith(b"<") and bool(_CSS_RULE.search(data))


class Embedder:
    def __init__(self, page: Page, assets: Assets | None) -> None:
        self.page = page
        self.assets = assets
        self.missing_sheets: dict[str, None] = {}
        self.missing_files: dict[str, None] = {}
        self.shared_rules: dict[tuple[str, str], str] = {}
        """The image that each selector and property stands for."""
        self._keys: dict[str, str] = {}
        self._files: dict[str, str] = {}
        self._uses: Counter[str] = Counter()
        self._importers: list[str] = []
        self._embedded_bytes = self._css_bytes = self._sheets = 0

    @cached_property
    def characters(self) -> list[int]:
        """The code points that the page may need a font for, in order."""
        return sorted(map(ord, {*self.page.text, *map(chr, range(32, 127))}))

    def sheet(self, address: str, base: str) -> str | None:
        """The frozen text of a linked or imported stylesheet."""
        url = join_url(base, address)
        self._sheets += 1
        if url in self._importers or len(self._importers) > MAX_IMPORT_DEPTH or not address.strip():
            return ""
        data = load_asset(url, self.assets)
        if data is None:
            self.missing_sheets[address[:200]] = None
            return None
        self._importers.append(url)
        css = decode_stylesheet(data, self.page.document.encoding or "utf-8")
        css = css.replace("\r\n", "\n").replace("\r", "\n").replace("\0", "\ufffd")
        css = freeze_css(css, base if is_data_url(url) else url, self)
        self._importers.pop()
        self._css_bytes += len(css)
        if self._css_bytes > MAX_CSS_BYTES + 3 * self._embedded_bytes or self._sheets > MAX_SHEETS:
            raise PageError(
                f"the page's CSS is past the limit of {MAX_CSS_BYTES >> 20} MB "
                f"or {MAX_SHEETS:,} stylesheets"
            )
        return css

    def imported_sheet(self, address: str, base: str) -> str:
        """It stays a sheet of its own, so its place in the cascade and its errors stay too."""
        return _data_url("text/css;charset=utf-8", (self.sheet(address, base) or "").encode())

    def font(self, address: str, base: str) -> str:
        if not is_data_url(address) and _UNREAD_FONT.search(address):
            return NOTHING
        return self.whole_file(address, base)

    def whole_file(self, address: str, base: str) -> str:
        """For the places where no CSS rule can stand in for a file."""
        return self._counted(self._file(address, base))

    def css_image(self, address: str, base: str) -> str:
        """What stands for a `url()`."""
        if address.startswith("#"):
            return f'url("{_quoted(address)}")'
        url = self._file(address, base)
        if len(url) < LONGEST_CSS_VARIABLE and (key := self._shared_key(address, url)):
            self.shared_rules[":root", f"--midashi-{key}"] = url
            return f"var(--midashi-{key})"
        return f'url("{self._counted(url)}")'

    def attribute_image(self, address: str, base: str, css_property: str) -> tuple[str, str]:
        """An attribute's new value, or the key of a rule that supplies the image instead."""
        url = self._file(address, base)
        if key := self._shared_key(address, url):
            self.shared_rules[f':where([data-midashi-{css_property}="{key}"])', css_property] = url
            return "", key
        return self._counted(url), ""

    def _file(self, address: str, base: str) -> str:
        """An image or font as a `data:` URL; `NOTHING` if there is none at the address."""
        address = address.strip()
        if is_data_url(address):
            return _quoted(address)
        if not address:
            return NOTHING
        url = join_url(base, address).partition("#")[0]
        if url not in self._files:
            data = load_asset(url, self.assets) or b""
            kind = _SIGNATURE.match(data)
            if kind and self._embedded_bytes + len(data) * 4 // 3 <= MAX_EMBEDDED_BYTES:
                self._files[url] = _data_url(list(_MEDIA_TYPES)[(kind.lastindex or 1) - 1], data)
            else:
                self._files[url] = NOTHING
                self.missing_files[address[:200]] = None
        return self._files[url]

    def _shared_key(self, address: str, url: str) -> str:
        if is_data_url(address) or url == NOTHING:
            return ""
        self._uses[url] += 1
        if (self._uses[url] - 1) * len(url) < REPEATS_WORTH_SHARING:
            return ""
        if url not in self._keys:
            self._keys[url] = sha256(url.encode()).hexdigest()[:12]
        return self._keys[url]

    def _counted(self, url: str) -> str:
        self._embedded_bytes += len(url)
        if self._embedded_bytes > 2 * MAX_EMBEDDED_BYTES:
            raise PageError(f"its images and fonts pass the limit of {MAX_EMBEDDED_BYTES >> 20} MB")
        return url


def _data_url(media_type: str, data: bytes) -> str:
    return f"data:{media_type};base64,{b64encode(data).decode()}"


def _quoted(url: str) -> str:
    """Fit to stand in a CSS string or an attribute."""
    return _UNSAFE_IN_URL.sub(lambda unsafe: f"%{ord(unsafe[0]):02X}", url)
