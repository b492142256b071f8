"""Unpack the responses of WARC files."""

import gzip
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from msgspec.structs import replace

from midashi.archives.bodies import zstd
from midashi.archives.capture import Capture, Response, url_key
from midashi.archives.zips import check_expansion
from midashi.errors import PageError
from midashi.page.assets import MAX_ASSET_BYTES, is_url
from midashi.wording import counted

Causes = list[tuple[str, str]]
"""Names, each with why it gives no page."""

_UNPACKERS: dict[bytes, Callable[[Any], Any]] = {b"\x1f\x8b": gzip.open, b"\x28\xb5": zstd.open}
_INTERIM = ("100", "102", "103")
"""Statuses that the real response follows."""
_WHOLE_RANGE = re.compile(r"bytes 0-\d+/(\d+)", re.IGNORECASE)


class Crawl:
    """The WARC files that are read together. A page gets its own file's assets first."""

    def __init__(self, folder: Path) -> None:
        self._folders = (folder / str(number) for number in count())
        self._first = Capture(next(self._folders))
        """Has the first response for each URL."""
        self._originals: dict[str, tuple[Capture, str]] = {}
        """Where each response is, by its record's id and by its payload's digest."""
        self._revisits: list[tuple[Capture, Response, list[str]]] = []

    def unpack(
        self, name: str, archive: Path, failed: Causes, skipped: Causes
    ) -> Iterator[tuple[Response, Capture]]:
        """Yields each page with the capture that has it. A second visit has one of its own."""
        own = Capture(next(self._folders), behind=self._first)
        seen: set[bytes] = set()
        unpacked = errors = 0
        with _records(archive) as records:
            for record in records:
                header = record.rec_headers.get_header
                url = (header("WARC-Target-URI") or "").strip("<>")
                if record.rec_type not in ("response", "resource", "revisit") or not is_url(url):
                    continue
                response = _headers(record, url)
                if not _succeeded(record) and not response.location:
                    errors += response.is_page and record.rec_type != "revisit"
                    continue
                if record.rec_type == "revisit" and not response.location:
                    names = "WARC-Refers-To", "WARC-Payload-Digest", "WARC-Refers-To-Target-URI"
                    self._revisits.append(
                        (own, response, [(header(n) or "").strip("<>") for n in names])
                    )
                    continue
                try:
                    response = _with_body(record, response)
                except PageError as error:
                    failed += [(url, str(error))] * response.is_page
                    continue
                unpacked += len(response.body)
                check_expansion(archive, unpacked)
                holder, is_new = self._add(response, own, again=url_key(url) in seen)
                if not response.location:
                    seen.add(url_key(url))
                    for key in ("WARC-Record-ID", "WARC-Payload-Digest"):
                        self._originals.setdefault((header(key) or "-").strip("<>"), (holder, url))
                if response.is_page and is_new:
                    yield response, holder
        if errors:
            skipped.append((name, f"{counted(errors, 'page')} that the server gave as errors"))

    def resolve_revisits(self) -> Causes:
        """Give each revisit record the body that it refers to. Returns the pages among them."""
        skipped = []
        for own, revisit, (record_id, digest, url) in self._revisits:
            found = self._originals.get(record_id) or self._originals.get(digest)
            holder, url = found or (own, url or revisit.url)
            original = holder.find(url)
            if original and not original.location and not own.stored(revisit.url):
                self._add(replace(original, url=revisit.url), own, again=False)
            if revisit.is_page and not original:
                skipped.append((revisit.url, "it repeats a page of a WARC file that is not here"))
            elif revisit.is_page and url_key(url) != url_key(revisit.url):
                skipped.append((revisit.url, f"it repeats {url}"))
        return skipped

    def _add(self, response: Response, own: Capture, *, again: bool) -> tuple[Capture, bool]:
        """The capture that gives the response, and whether none did before."""
        earlier = own.stored(response.url) or self._first.stored(response.url)
        if earlier is None or (earlier.location and not response.location):
            self._first.add(response)
        elif response.location or response.body == earlier.body:
            return own, False
        elif again and response.is_page:
            own = Capture(next(self._folders), behind=own)
            own.add(response)
        elif not again or earlier.warning:
            own.add(response)
        return own, True


@contextmanager
def _records(archive: Path) -> Iterator[Iterator[Any]]:
    from warcio.archiveiterator import WARCIterator

    try:
        with archive.open("rb") as file:
            # warcio refuses a file that was gzipped as a whole, and not record by record.
            stream = _UNPACKERS.get(file.peek(2)[:2], lambda plain: plain)(file)

            def read(size: int) -> bytes:
                check_expansion(archive, stream.tell())
                try:
                    return bytes(stream.read1(size))
                except EOFError:
                    raise PageError("the WARC file is cut short") from None

            yield _whole(WARCIterator(SimpleNamespace(read=read, tell=stream.tell)))
    except PageError:
        raise
    except Exception as error:  # warcio lets through whatever its parsers raise on damaged input.
        raise PageError(f"the WARC file is damaged ({str(error).strip()[:80]!r})") from None


def _whole(records: Any) -> Iterator[Any]:
    from warcio.statusandheaders import StatusAndHeadersParser

    for record in records:
        while record.http_headers and record.http_headers.get_statuscode() in _INTERIM:
            record.http_headers = StatusAndHeadersParser([], verify=False).parse(record.raw_stream)
        yield record
        records.read_to_end()
        if record.length is None or record.raw_stream.limit > 0:
            raise PageError("the WARC file is cut short")


def _succeeded(record: Any) -> bool:
    status = record.http_headers.get_statuscode() if record.http_headers else "200"
    return status in ("200", "203", "206") or (status == "304" and record.rec_type == "revisit")


def _headers(record: Any, url: str) -> Response:
    if not (http := record.http_headers):
        return Response(url, content_type=record.content_type or "")
    if http.get_statuscode().startswith("3") and (location := http.get_header("Location")):
        return Response(url, location=location)
    return Response(url, content_type=http.get_header("Content-Type") or "")


def _with_body(record: Any, response: Response) -> Response:
    if response.location:
        return response

    def header(name: str) -> str:
        headers = record.http_headers.headers if record.http_headers else ()
        return ",".join(value.strip() for key, value in headers if key.lower() == name)

    data = record.raw_stream.read(MAX_ASSET_BYTES + 1)
    if len(data) <= MAX_ASSET_BYTES and getattr(record.raw_stream, "limit", 0) > 0:
        raise PageError("the WARC file is cut short in it")
    codings = header("content-encoding") + "," + header("transfer-encoding")
    marked = any(map(record.rec_headers.get_header, ("WARC-Truncated", "WARC-Segment-Number")))
    length = "" if codings.strip(",") else header("content-length")
    if part := header("content-range"):
        whole = _WHOLE_RANGE.fullmatch(part)
        marked, length = marked or not whole, whole[1] if whole else ""
    short = length.isdecimal() and len(data) < int(length)
    return response.with_body(data, codings, cut=marked or short)
