"""Undo the chunking and compression of an HTTP body, never past the size limit."""

import re
import sys
import zlib
from collections.abc import Callable
from functools import partial
from typing import Any

import brotli

from midashi.errors import PageError
from midashi.page.assets import MAX_ASSET_BYTES

if sys.version_info >= (3, 14):
    from compression import zstd as zstd
else:
    from backports import zstd as zstd

_CHUNK = re.compile(rb"(?:\r?\n)?([0-9a-fA-F]{1,8})[ \t]*(?:;[^\n]*)?\r?\n")
_BINARY = re.compile(rb"[\x00-\x08\x0e-\x1a\x1c-\x1f]")
_MOST_CODINGS = 4

DecodedBody = tuple[bytes, bool]
"""The bytes, and whether they are whole."""


def decoded_body(data: bytes, codings: str, *, is_text: bool) -> DecodedBody:
    """`codings` are those of the Content-Encoding header, then those of Transfer-Encoding.

    Crawlers often store a body decoded and keep its headers, so a coding may not apply.
    """
    whole = True
    names = [name for name in re.findall(r"[\w-]+", codings.lower()) if name in _DECODERS]
    if len(names) > _MOST_CODINGS:
        raise PageError("it is compressed too many times over")
    check_size(len(data))
    for name in reversed(names):
        decoded, ended = _attempt(_DECODERS[name], data)
        check_size(len(decoded))
        is_plain = not _BINARY.search(data, 0, 1024)
        if ended or (decoded and (name == "chunked" or not is_plain)):
            data, whole = decoded, whole and ended
        elif is_text and not is_plain and name != "chunked":
            raise PageError(f"its {name} compression is damaged")
    return data, whole


def check_size(size: int) -> None:
    if size > MAX_ASSET_BYTES:
        raise PageError(f"it is larger than the limit of {MAX_ASSET_BYTES >> 20} MB")


def _attempt(decode: Callable[[bytes], DecodedBody], data: bytes) -> DecodedBody:
    try:
        return decode(data)
    except (zlib.error, brotli.error, zstd.ZstdError):
        return b"", False


def _chunks(data: bytes) -> DecodedBody:
    pieces, position = [], 0
    while chunk := _CHUNK.match(data, position):
        if not (size := int(chunk[1], 16)):
            break
        position = chunk.end() + size
        pieces.append(data[chunk.end() : position])
    return b"".join(pieces), bool(chunk)


def _frames(start: Callable[[], Any], data: bytes) -> DecodedBody:
    """gzip and zstd allow several frames in a row. Padding may follow the last."""
    decoded, signature, position = bytearray(), data[:2], 0
    while True:
        frame = start()
        while not frame.eof and position < len(data) and len(decoded) <= MAX_ASSET_BYTES:
            piece = data[position : position + 2**14]
            decoded += frame.decompress(piece, MAX_ASSET_BYTES + 1)
            position += len(piece) - len(frame.unused_data)
        if not (frame.eof and data.startswith(signature, position)):
            return bytes(decoded), frame.eof


def _zlib(data: bytes) -> DecodedBody:
    """Servers give `deflate` with its header or without, and mix it up with gzip."""
    wrapped = partial(_frames, partial(zlib.decompressobj, 32 + zlib.MAX_WBITS))
    decoded, ended = _attempt(wrapped, data)
    if decoded or ended:
        return decoded, ended
    bare = zlib.decompressobj(-zlib.MAX_WBITS)
    return bare.decompress(data, MAX_ASSET_BYTES + 1), bare.eof and not bare.unused_data


def _brotli(data: bytes) -> DecodedBody:
    stream = brotli.Decompressor()
    return stream.process(data, output_buffer_limit=MAX_ASSET_BYTES + 1), stream.is_finished()


_DECODERS: dict[str, Callable[[bytes], DecodedBody]] = {
    "chunked": _chunks,
    **dict.fromkeys(("gzip", "x-gzip", "deflate"), _zlib),
    "br": _brotli,
    "zstd": partial(_frames, zstd.ZstdDecompressor),
}
