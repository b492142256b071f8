"""`@media` and `@supports`, answered for desktop Chromium with a light screen."""

import operator
import re
from collections.abc import Callable

from midashi.page.css.properties import expand
from midashi.page.css.selectors import is_valid
from midashi.page.css.values import parse_length, resolve, split_list
from midashi.page.model import SCREEN_HEIGHT, SCREEN_WIDTH

_NUMERIC_FEATURES = {
    "width": SCREEN_WIDTH,
    "height": SCREEN_HEIGHT,
    "device-width": SCREEN_WIDTH,
    "device-height": SCREEN_HEIGHT,
    "aspect-ratio": SCREEN_WIDTH / SCREEN_HEIGHT,
    "device-aspect-ratio": SCREEN_WIDTH / SCREEN_HEIGHT,
    "device-pixel-ratio": 1,
    "resolution": 1,
    "color": 8,
    "monochrome": 0,
    "grid": 0,
    "transform-3d": 1,
}
_KEYWORD_FEATURES = {
    "orientation": "landscape",
    "hover": "hover",
    "any-hover": "hover",
    "pointer": "fine",
    "any-pointer": "fine",
    "prefers-color-scheme": "light",
    "prefers-reduced-motion": "no-preference",
    "prefers-contrast": "no-preference",
    "prefers-reduced-transparency": "no-preference",
    "color-gamut": "srgb",
    "dynamic-range": "standard",
    "update": "fast",
    "overflow-block": "scroll",
    "overflow-inline": "scroll",
    "forced-colors": "none",
    "scripting": "none",
    "display-mode": "browser",
}
_COMPARISONS = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "=": operator.eq,
}
_DOTS_PER_PIXEL = {"": 1, "x": 1, "dppx": 1, "dpi": 96, "dpcm": 96 / 2.54}
_RATIO = re.compile(r"(\d*\.?\d++)(dppx|dpi|dpcm|x|)(?:\s*/\s*([1-9]\d*+))?", re.ASCII)
_COMPARISON = re.compile(r"([<>]=?|=)")
_FOREIGN = re.compile(
    r"-(?:moz|ms|o|apple|khtml)-|hanging-punctuation|margin-trim|font-smooth\b"
    r"|masonry|constant\(|-webkit-"
    r"(?:touch-callout|overflow-scrolling|hyphens|backdrop-filter|named-image|sticky|nbsp-mode"
    r"|marquee|initial-letter|line-align|text-zoom|text-decoration\s*:)"
)
"""What pages test for to tell other browsers from Chromium."""
_TIGHT_WORD = re.compile(r"\)(?=and\b|or\b)")
_MAX_LENGTH = 2000
_MAX_DEPTH = 16


def media_matches(queries: str) -> bool:
    queries = queries.strip().lower()
    if queries in ("", "all", "screen"):
        return True
    return any(_holds(query, _media_feature) for query in split_list(queries, ","))


def supports(condition: str) -> bool:
    return bool(_holds(condition.lower(), _is_supported))


def _is_supported(test: str) -> bool:
    """All is but what belongs to other browsers, and selectors and displays that do not exist."""
    name, _, value = test.partition(":")
    if _FOREIGN.search(test):
        return False
    if name.strip() == "display":
        return bool(expand("display", value.strip()))
    return not test.startswith("selector(") or "::" in test or is_valid(test[9:-1])


def _holds(condition: str, test: Callable[[str], bool | None], depth: int = 0) -> bool | None:
    """None if the condition is not understood, which `not` leaves untrue."""
    words = split_list(_TIGHT_WORD.sub(") ", condition), " ")
    if words[:1] == ["only"]:
        del words[0]
    negated = words[:1] == ["not"]
    terms, joins = words[negated::2], set(words[negated + 1 :: 2])
    if len(words[negated:]) % 2 == 0 or joins - {"and", "or"}:
        return None
    if depth > _MAX_DEPTH or len(condition) > _MAX_LENGTH:
        return None
    results = [_term_holds(term, test, depth) for term in terms]
    if "or" in joins and any(results):
        return not negated
    return None if None in results else all(results) != negated


def _term_holds(term: str, test: Callable[[str], bool | None], depth: int) -> bool | None:
    if term.startswith("("):
        inner = term[1:-1].strip()
        return _holds(inner, test, depth + 1) if inner.startswith(("(", "not ")) else test(inner)
    if "(" in term:
        return test(term)
    return term in ("all", "screen") if term.isalpha() else None


def _media_feature(test: str) -> bool | None:
    name, colon, value = (part.strip() for part in test.partition(":"))
    name = name.removeprefix("-webkit-")
    if keyword := _KEYWORD_FEATURES.get(name):
        return value == keyword if colon else keyword not in ("none", "no-preference")
    if not colon:
        parts = _COMPARISON.split(name)
    elif name.startswith(("min-", "max-")):
        parts = [name[4:], ">=" if name.startswith("min-") else "<=", value]
    else:
        parts = [name, "=", value]
    read = [_NUMERIC_FEATURES.get(part, _amount(part)) for part in map(str.strip, parts[::2])]
    amounts = [amount for amount in read if amount is not None]
    if len(amounts) < len(read):
        return None
    if len(amounts) == 1:
        return amounts[0] != 0
    steps = zip(amounts, parts[1::2], amounts[1:], strict=False)
    return all(_COMPARISONS[sign](left, right) for left, sign, right in steps)


def _amount(text: str) -> float | None:
    if len(text) < 20 and (ratio := _RATIO.fullmatch(text)):
        return float(ratio[1]) / _DOTS_PER_PIXEL[ratio[2]] / float(ratio[3] or 1)
    length = parse_length(text)
    return None if length is None else resolve(length, 16, 16, 0)
