"""Responses by URL, as an archive or the web gave them. They wait on disk, not in memory."""

import re
from codecs import getincrementaldecoder
from contextlib import suppress
from dataclasses import dataclass
from email.message import Message
from hashlib import sha256
from pathlib import Path
from typing import ClassVar
from urllib.parse import quote, unquote_to_bytes, urlsplit

import msgspec

from midashi.archives.bodies import decoded_body
from midashi.errors import PageError
from midashi.page.assets import is_url, join_url
from midashi.page.encoding import decode

MAX_REDIRECTS = 10
CUT_SHORT = "it was saved cut short, so its end is missing"

_OTHER_SCHEME = {"http": "https", "https": "http"}
_DEFAULT_PORTS = {"http": 80, "https": 443}
_PAGE_OPENING = re.compile(
    rb"(?:\xef\xbb\xbf)?\s*+(?:<[?!][^<]*+)*+<(?:html|head)\b|\W{0,20}<!doctype html", re.IGNORECASE
)


def url_key(url: str) -> bytes:
    """The same for all spellings of an address."""
    address = url.partition("#")[0]
    with suppress(ValueError):
        parts = urlsplit(address)
        if is_url(address) and parts.hostname:
            host = parts.hostname.rstrip(".").encode("idna").decode()
            port = "" if parts.port in (None, _DEFAULT_PORTS[parts.scheme]) else f":{parts.port}"
            address = f"{parts.scheme}://{host}{port}{parts.path or '/'}?{parts.query}"
    return unquote_to_bytes(address.encode(errors="replace"))


def opens_as_page(data: bytes) -> bool:
    """For files and responses that have no name or type to tell by."""
    return bool(_PAGE_OPENING.match(data, 0, 2048))


class Response(msgspec.Struct, frozen=True):
    url: str
    body: bytes = b""
    content_type: str = ""
    location: str = ""
    """Where it redirects to."""
    warning: str = ""

    def with_body(self, data: bytes, codings: str, *, cut: bool = False) -> "Response":
        """`data` is the body as it was sent."""
        is_text = self.is_page or self.media_type == "text/css"
        body, whole = decoded_body(data, codings, is_text=is_text)
        response = Response(self.url, body, self.content_type)
        return response.cut_short() if cut or not whole else response

    def cut_short(self) -> "Response":
        """Less half a character at its end, which would rule its encoding out."""
        body = self.body
        for encoding in ("utf-8", "euc_jp", "cp932"):
            with suppress(UnicodeDecodeError):
                (decoder := getincrementaldecoder(encoding)()).decode(body)
                body = body.removesuffix(decoder.getstate()[0])
                break
        return Response(self.url, body, self.content_type, warning=CUT_SHORT)

    @property
    def media_type(self) -> str:
        return re.split("[;,]", self.content_type)[0].strip().lower()

    @property
    def is_page(self) -> bool:
        if self.media_type in ("", "application/octet-stream"):
            return opens_as_page(self.body)
        return self.media_type in ("text/html", "application/xhtml+xml")

    @property
    def charset(self) -> str | None:
        """The encoding in the header, unless it is one that a browser would ignore."""
        header = Message()
        header["content-type"] = self.content_type
        label = header.get_content_charset()
        try:
            return label if label and decode(b"  ", label) else None
        except (LookupError, ValueError):
            return None


@dataclass(frozen=True)
class Capture:
    """The `Assets` of the pages in it."""

    folder: Path
    behind: "Capture | None" = None
    """Asked for what this one does not have."""
    live: ClassVar[bool] = False

    def add(self, response: Response) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        self._path(response.url).write_bytes(msgspec.msgpack.encode(response))

    def stored(self, url: str) -> Response | None:
        path = self._path(url)
        return msgspec.msgpack.decode(path.read_bytes(), type=Response) if path.exists() else None

    def find(self, url: str) -> Response | None:
        return self.stored(url) or (self.behind.find(url) if self.behind else None)

    def request(self, url: str) -> Response:
        """One response, which may be a redirect. Browsers ask for `http` files by `https`."""
        scheme, _, rest = url.partition(":")
        if response := self.find(url) or self.find(f"{_OTHER_SCHEME.get(scheme.lower())}:{rest}"):
            return response
        raise PageError("it is not in the archive")

    def page(self, url: str) -> Response:
        return self.get(url)

    def get(self, url: str) -> Response:
        for _ in range(MAX_REDIRECTS + 1):
            response = self.request(url)
            if not response.location:
                return response
            url = join_url(url, response.location)
        raise PageError(f"it redirects more than {MAX_REDIRECTS} times")

    def __call__(self, url: str) -> bytes | None:
        try:
            response = self.get(url)
        except PageError:
            return None
        if response.is_page or response.warning:
            return None
        if response.media_type != "text/css":
            return response.body
        if url_key(join_url(url, "-")) != url_key(join_url(response.url, "-")) and is_url(url):
            # A sheet's references are joined to the address that it was asked by.
            return b'@import "%s";' % quote(response.url, safe="%/:?&=@[]+,;").encode()
        if response.charset:
            return decode(response.body, response.charset).encode("utf-8-sig")
        return response.body

    def _path(self, url: str) -> Path:
        return self.folder / sha256(url_key(url)).hexdigest()
