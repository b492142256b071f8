"""Which encoding a page is really in, and its text."""

import re
from codecs import BOM_UTF8

from turbohtml.detect import detect_all

_PAST_DECLARATIONS = b" " * 1024
"""The detector believes a `<meta>` in this many bytes, and else judges by the text."""
_JAPANESE = ("Shift_JIS", "EUC-JP", "ISO-2022-JP")
_KANA = re.compile("[ぁ-ヶ]")
_CHINESE_AND_KOREAN = ("GBK", "Big5", "EUC-KR")
_UNDETECTED = ("UTF-16LE", "UTF-16BE", "replacement")
_LEAST_CONFIDENCE = 0.1
_MOST_BAD_CHARACTERS = 0.5
"""As a share of those outside ASCII."""


def decode(data: bytes, encoding: str) -> str:
    """Decode as the parser does. `encoding` is a label of the WHATWG Encoding Standard."""
    return data.decode(f"whatwg-{encoding}").removeprefix("\ufeff")


def true_encoding(data: bytes, declared: str | None) -> str | None:
    """The declared encoding, unless the bytes speak against it."""
    if not declared or declared in _UNDETECTED or data.startswith(BOM_UTF8):
        return declared
    matches = detect_all(_PAST_DECLARATIONS + data)
    likely = [match.encoding for match in matches if match.confidence >= _LEAST_CONFIDENCE]
    best = matches[0].encoding
    if best is None or declared in likely:
        return declared
    if best == "UTF-8" or (best in _JAPANESE and _KANA.search(decode(data, best))):
        return best
    if best in _CHINESE_AND_KOREAN and declared == "windows-1252":
        return best
    # One stray byte rules the right encoding out for the detector, and it confuses those of Europe.
    text = decode(data, declared)
    outside_ascii = len(text) - len(text.encode("ascii", "ignore"))
    return best if text.count("\ufffd") > _MOST_BAD_CHARACTERS * outside_ascii else declared
