"""Unpack the parts of an MHTML file."""

import email
import re
from email.errors import CloseBoundaryNotFoundDefect
from email.header import decode_header, make_header
from email.message import Message
from pathlib import Path

from msgspec.structs import replace

from midashi.archives.capture import Capture, Response
from midashi.errors import PageError
from midashi.page.assets import join_url
from midashi.page.document import read_markup

_FOLD = re.compile(r"\r?\n[ \t]")
_NO_ADDRESS = "file:///"


def unpack_mhtml(archive: Path, capture: Capture) -> Response:
    """Returns its page."""
    try:
        data = read_markup(archive).removeprefix(b"\xef\xbb\xbf").lstrip()
        message = email.message_from_bytes(data)
        parts = [part for part in message.walk() if not part.is_multipart()]
    except RecursionError:
        raise PageError("the MHTML file is nested too deeply") from None
    start = "cid:" + str(message.get_param("start", "")).strip("<> ")
    pages = [part for part in parts if _response(part).is_page]
    if not pages:
        raise PageError("not a web page: the MHTML file has no HTML part")
    root = next((part for part in pages if start in _addresses(part, "")), pages[0])
    base = _header(root, "content-base") or _header(message, "content-base") or _NO_ADDRESS
    url = join_url(base, _header(root, "content-location")) or _NO_ADDRESS
    page = replace(_response(root), url=url)
    if any(isinstance(defect, CloseBoundaryNotFoundDefect) for defect in message.defects):
        page = page.cut_short() if root is parts[-1] else page
        parts.pop()
    capture.add(page)
    for part in parts:
        for address in _addresses(part, url):
            if not capture.stored(address):
                capture.add(replace(_response(part), url=address))
    return page


def _response(part: Message) -> Response:
    body = part.get_payload(decode=True)
    return Response("", body if isinstance(body, bytes) else b"", _header(part, "content-type"))


def _addresses(part: Message, base: str) -> list[str]:
    """A long address is folded at any place, and that may be at a space of its own."""
    locations = {_header(part, "content-location", fold) for fold in ("", " ")} - {""}
    content_id = _header(part, "content-id").strip("<>")
    base = _header(part, "content-base") or base
    return [join_url(base, place) for place in locations] + [f"cid:{content_id}"] * bool(content_id)


def _header(part: Message, name: str, fold: str = "") -> str:
    value = next((value for key, value in part.raw_items() if key.lower() == name), "")
    text = _FOLD.sub(fold, value).encode(errors="surrogateescape").decode(errors="replace").strip()
    try:
        return str(make_header(decode_header(text))) if text.startswith("=?") else text
    except (LookupError, ValueError, email.errors.HeaderParseError):
        return text
