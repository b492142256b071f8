"""What a browser makes of elements and their legacy attributes before any stylesheet."""

import re
from collections.abc import Callable

from midashi.page.css.colors import parse_legacy_color
from midashi.page.css.properties import BODY_COLOR, FONT_SIZES, Longhands, expand, parse_block
from midashi.page.model import Box

_HEADINGS = "h1 h2 h3 h4 h5 h6"
_SHEET = {
    "html body address article aside blockquote center dd details dialog dir div dl dt fieldset "
    f"figcaption figure footer form frameset {_HEADINGS} header hgroup hr legend listing main menu "
    "nav ol p plaintext pre search section summary ul xmp": "display: block",
    "area base datalist head link meta noembed noframes param script style template title": (
        "display: none"
    ),
    "li": "display: list-item",
    "table": "display: table; text-align: left",
    "caption": "display: table-caption; text-align: center",
    "thead tbody tfoot": "display: table-row-group",
    "tr": "display: table-row",
    "td th": "display: table-cell",
    "th": "text-align: center",
    "center": "text-align: center",
    "marquee": "display: inline-block",
    "button input select textarea": "display: inline-block; font: 13.3333px arial; color: black",
    "body": "margin: 8px",
    "p dl pre listing xmp": "margin: 1em 0",
    "blockquote figure": "margin: 1em 40px",
    "ul ol menu dir": "margin: 1em 0; padding-left: 40px",
    "dd": "margin-left: 40px",
    "hr": "margin: .5em 0; border: 1px inset",
    "fieldset": "border: 2px groove; padding: .35em .75em .625em",
    "h1": "font-size: 2em; margin: .67em 0",
    "h2": "font-size: 1.5em; margin: .83em 0",
    "h3": "font-size: 1.17em; margin: 1em 0",
    "h4": "margin: 1.33em 0",
    "h5": "font-size: .83em; margin: 1.67em 0",
    "h6": "font-size: .67em; margin: 2.33em 0",
    f"{_HEADINGS} th": "font-weight: bold",
    "b strong": "font-weight: bolder",
    "i em cite dfn var address": "font-style: italic",
    "u ins": "text-decoration: underline",
    "s strike del": "text-decoration: line-through",
    "sup": "vertical-align: super",
    "sub": "vertical-align: sub",
    "big": "font-size: larger",
    "small sub sup": "font-size: smaller",
    "rt": "font-size: 50%",
    "tt code kbd samp pre listing plaintext xmp": "font-family: monospace",
    "pre listing plaintext xmp": "white-space: pre",
    "dialog": "color: black",
    "mark": "background: yellow; color: black",
}

REDUNDANT: Longhands = {"redundant": True}
IN_LINE = parse_block("display: inline; position: static; visibility: inherit").normal
IN_LINE["role"] = "math"


def _by_tag() -> dict[str, Longhands]:
    defaults: dict[str, Longhands] = {}
    for tags, declarations in _SHEET.items():
        longhands = parse_block(declarations).normal
        for tag in tags.split():
            defaults.setdefault(tag, {}).update(longhands)
    for tag in ("rt", "rtc", "rp", "annotation", "annotation-xml"):
        defaults.setdefault(tag, {}).update(REDUNDANT)
    return defaults


DEFAULTS = _by_tag()
LINK = parse_block("color: #00e; text-decoration: underline").normal
QUIRKS_TABLE = parse_block(
    "font-size: medium; font-weight: normal; font-style: normal; white-space: normal"
).normal | {"color": BODY_COLOR}

_OPEN = (
    "visibility:inherit;opacity:1;height:auto;max-height:none;grid-template-rows:none;"
    "position:relative;inset:auto;transform:none"
)

_FONT_SIZE = re.compile(r"\s*+([+-]?)0*(\d{1,9})", re.ASCII)


def _font_size(value: str) -> Longhands:
    size = _FONT_SIZE.match(value)
    if not size:
        return {}
    step = 3 + int(size[1] + size[2]) if size[1] else int(size[2])
    return {"font-size": FONT_SIZES[max(1, min(step, 7))]}


def _color_of(longhand: str) -> Callable[[str], Longhands]:
    return lambda value: {longhand: color} if (color := parse_legacy_color(value)) else {}


def _alignment(value: str) -> Longhands:
    return expand("text-align", value.strip().lower().replace("middle", "center"))


def _heading_role(level: str) -> Longhands:
    return {"role": f"h{level}" if level in ("1", "3", "4", "5", "6") else "h2"}


_CLOSED = parse_block("display: none; color: black").normal
_PAINTED = ":is(body, table, thead, tbody, tfoot, tr, td, th, marquee)"
HINTS: list[tuple[str, str, Callable[[str], Longhands]]] = [
    ("font[size]", "size", _font_size),
    ("font[color]", "color", _color_of("color")),
    ("font[face]", "face", lambda value: expand("font-family", value.strip(", "))),
    ("body[text]", "text", _color_of("color")),
    (f"[bgcolor]{_PAINTED}", "bgcolor", _color_of("background-color")),
    (f"[background]{_PAINTED}", "background", lambda value: {"background-image": bool(value)}),
    ("[align]:not(table, img)", "align", _alignment),
    ("[align]:is(table, img)", "align", lambda value: expand("float", value.strip())),
    ("[hidden]:not([hidden=until-found i])", "hidden", lambda value: {"display": "none"}),
    ("[role=heading]:not(h1, h2, h3, h4, h5, h6)", "aria-level", _heading_role),
    ("dialog:not([open])", "open", lambda value: _CLOSED),
    ("[popover]:not(dialog)", "open", lambda value: _CLOSED),
    ("button[disabled]", "disabled", lambda value: expand("color", "#1010104d")),
    ("math[display=block i]", "display", lambda value: {"display": "block"}),
]
"""A selector, the attribute to read on what it matches, and the styles that its value gives."""
HINTED = ",".join({each[: each.index("]") + 1] for each, _, _ in HINTS if each[0] == "["})
"""All that those without a tag could match. Only such selectors search the whole page."""


def opening_css(box: Box) -> str:
    """The declarations that show a collapsed element, to the model and to a browser alike."""
    display = DEFAULTS.get(box.tag, {}).get("display", "inline")
    return (f"display:{display};" if box.style.folded != "clipping" else "") + _OPEN


def opened(box: Box) -> Longhands:
    return parse_block(opening_css(box)).normal | {"folded": "opened"}
