"""Which encoding a page is really in, and its text."""

from turbohtml.detect import Detection, detect

from midashi.page.model import IMAGE

_PAST_DECLARATIONS = b" " * 1024
"""The detector believes a `<meta>` in this many bytes, and else judges by the text."""
_PROVABLE = frozenset(("UTF-8", "Shift_JIS", "EUC-JP", "ISO-2022-JP"))
"""Any bytes pass for a single-byte encoding, so one stray byte would hand such a one the page."""
_LEAST_CONFIDENCE = 0.3
_MOST_UNREADABLE = 0.02


def decode(data: bytes, encoding: str) -> str:
    """Decode as the parser does. `encoding` is a label of the WHATWG Encoding Standard."""
    return data.decode(f"whatwg-{encoding}").removeprefix("\ufeff")


def true_encoding(data: bytes, declared: str | None) -> str | None:
    """The declared encoding, unless the bytes prove another."""
    options = Detection(allowed=_PROVABLE | {declared or "UTF-8"}, threshold=_LEAST_CONFIDENCE)
    return detect(_PAST_DECLARATIONS + data, options).encoding or declared


def is_garbled(text: str) -> bool:
    """Whether much of a page text, or of what is not ASCII in it, could not be decoded."""
    unreadable = text.count("\N{REPLACEMENT CHARACTER}")
    if unreadable < 2:  # A stray byte is common, and no sign of a wrong declaration.
        return False
    outside_ascii = len(text) - len(text.encode("ascii", "ignore")) - text.count(IMAGE)
    return unreadable > min(_MOST_UNREADABLE * len(text), outside_ascii / 2)
