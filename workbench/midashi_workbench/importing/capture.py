"""Responses by URL, as an archive or the web gave them. They wait on disk, not in memory."""

from dataclasses import dataclass
from email.message import Message
from hashlib import sha256
from pathlib import Path
from typing import ClassVar
from urllib.parse import unquote_to_bytes

import msgspec

from midashi.errors import PageError
from midashi.page.assets import join_url
from midashi.page.document import decode

MAX_REDIRECTS = 10


class Response(msgspec.Struct, frozen=True):
    url: str
    body: bytes = b""
    content_type: str = ""
    location: str = ""
    """Where it redirects to."""

    @property
    def media_type(self) -> str:
        return self.content_type.partition(";")[0].strip().lower()

    @property
    def is_page(self) -> bool:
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

    def request(self, url: str) -> Response:
        """One response, which may be a redirect."""
        if response := self.stored(url):
            return response
        if self.behind:
            return self.behind.request(url)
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
        if response.media_type == "text/css" and response.charset:
            return decode(response.body, response.charset).encode("utf-8-sig")
        return None if response.is_page else response.body

    def _path(self, url: str) -> Path:
        address = url.partition("#")[0].encode(errors="replace")
        return self.folder / sha256(unquote_to_bytes(address)).hexdigest()
