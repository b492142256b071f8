"""Declarations to parsed longhands. Properties that say nothing of structure are dropped."""

import re
from collections.abc import Callable
from enum import Enum
from typing import Any, NamedTuple

from msgspec import Struct

from midashi.page.css.colors import TRANSPARENT, parse_color
from midashi.page.css.values import STRING, Length, parse_length, resolve, split_list

Longhands = dict[str, Any]
"""Property names to parsed values, a `Keyword` or a `Pending`."""


class Keyword(Enum):
    """A value that any property may have, and that only the cascade can resolve."""

    INHERIT = "inherit"
    REVERT = "revert"
    REVERT_LAYER = "revert-layer"


INHERIT, REVERT, REVERT_LAYER = Keyword
CURRENT_COLOR = "currentcolor"
BODY_COLOR = "body"
"""What tables take in quirks mode, whatever lies between."""

FONT_SIZES = "xx-small x-small small medium large x-large xx-large xxx-large".split()
INITIAL: Longhands = {
    "font-size": "medium",
    "font-weight": 400,
    "font-style": False,
    "font-family": "",
    "color": (0, 1.0),
    "visibility": "visible",
    "text-align": "left",
    "text-transform": False,
    "white-space": False,
    "display": "inline",
    "float": False,
    "position": False,
    "clip": False,
    "clip-path": False,
    "left": False,
    "opacity": True,
    "max-height": "none",
    "grid-template-rows": "none",
    "text-decoration-line": (False, False),
    "vertical-align": "",
    "list-style-type": "",
    "content": "",
    "background-color": TRANSPARENT,
    "background-image": False,
    "width": "auto",
    "height": "auto",
    **{f"{box}-{side}": 0.0 for box in ("margin", "padding") for side in ("top", "bottom", "left")},
    **{f"border-{side}-style": False for side in ("top", "bottom")},
    **{f"border-{side}-width": True for side in ("top", "bottom")},
}
INHERITED = frozenset(
    "font-size font-weight font-style font-family color visibility text-align text-transform "
    "white-space list-style-type".split()
)


class Pending(NamedTuple):
    """A declaration with `var()`, which can be read only once the element is known."""

    name: str
    value: str


class Block(Struct, gc=False):
    normal: Longhands
    important: Longhands
    custom: dict[str, str]
    """The custom properties that are not important."""


_NORMAL, _IMPORTANT, _CUSTOM = range(3)
_MOST_REMEMBERED = 50_000
_LONGEST_REMEMBERED = 200
_DECLARATION = re.compile(
    rf"""(?:[^;"'(\\]++|\((?:[^()"']++|{STRING})*+\)|{STRING}|\\.|\()++""",
    re.DOTALL,
)
_COMMENT = re.compile(rf"({STRING})|/\*.*?(?:\*/|\Z)", re.DOTALL)


def strip_comments(text: str) -> str:
    return _COMMENT.sub(lambda found: found[1] or "", text) if "/*" in text else text


def parse_block(text: str, quirks: bool = False) -> Block:
    parts: tuple[Longhands, ...] = {}, {}, {}
    text = strip_comments(text)
    plain = '"' not in text and "'" not in text and "url(" not in text and "URL(" not in text
    declarations = text.split(";") if plain else _DECLARATION.findall(text)
    for longhands, part in filter(None, map(_DECLARATIONS[quirks].__getitem__, declarations)):
        parts[part].update(longhands)
    return Block(*parts)


class _Declarations(dict[str, tuple[Longhands, int] | None]):
    """Each declaration's longhands and its part of a `Block`. Most recur from site to site."""

    def __init__(self, quirks: bool) -> None:
        self._quirks = quirks

    def __missing__(self, declaration: str) -> tuple[Longhands, int] | None:
        read = self._read(declaration)
        if len(self) > _MOST_REMEMBERED:
            self.clear()
        if len(declaration) < _LONGEST_REMEMBERED:
            self[declaration] = read
        return read

    def _read(self, declaration: str) -> tuple[Longhands, int] | None:
        name, _, value = declaration.partition(":")
        name = name.strip()
        custom = name.startswith("--")
        name = name if custom else name.lower()
        if not custom and name not in _PROPERTIES:
            return None
        part = _CUSTOM if custom else _NORMAL
        before, bang, flag = value.rpartition("!")
        if bang and flag.strip().lower() == "important":
            value, part = before, _IMPORTANT
        value = value.strip()
        if custom:
            return {name: value}, part
        if "var(" in value:
            return dict.fromkeys(_PROPERTIES[name][0], Pending(name, value)), part
        return expand(name, value, self._quirks), part


_DECLARATIONS = _Declarations(quirks=False), _Declarations(quirks=True)


def expand(name: str, value: str, quirks: bool = False) -> Longhands:
    """The longhands that a declaration sets: none if it is invalid."""
    names, parse = _PROPERTIES[name]
    if name != "content":
        value = value.lower()
    if value in _WIDE_KEYWORDS:
        return {longhand: _wide_value(longhand, value) for longhand in names}
    parsed = parse(value, quirks) if value else None
    if parsed is None:
        return {}
    return {names[0]: parsed} if len(names) == 1 else dict(zip(names, parsed, strict=True))


_WIDE_KEYWORDS = frozenset(("inherit", "initial", "unset", "revert", "revert-layer"))


def _wide_value(longhand: str, keyword: str) -> Any:
    if keyword == "initial" or (keyword == "unset" and longhand not in INHERITED):
        return INITIAL[longhand]
    return INHERIT if keyword == "unset" else Keyword(keyword)


Parser = Callable[[str, bool], Any]
"""From a value and whether the page is in quirks mode; None if the value is invalid."""


def _keywords(meanings: dict[str, Any]) -> Parser:
    return lambda value, quirks: meanings.get(value)


def _flags(true: str, false: str) -> dict[str, bool]:
    return dict.fromkeys(true.split(), True) | dict.fromkeys(false.split(), False)


_DISPLAYS = {
    **{
        name: name
        for name in "none inline block inline-block list-item flex inline-flex grid inline-grid "
        "flow-root contents table inline-table table-row table-cell table-caption table-row-group "
        "table-header-group table-footer-group table-column table-column-group ruby".split()
    },
    **{"-webkit-box": "flex", "-webkit-flex": "flex", "flow": "block", "math": "inline"},
    **{"ruby-text": "inline", "inline list-item": "inline", "block list-item": "list-item"},
    **{"flow list-item": "list-item", "block flow list-item": "list-item"},
    **{"block flow": "block", "inline flow": "inline", "inline flow-root": "inline-block"},
    **{
        "block math": "block",
        "inline math": "inline",
        "block ruby": "block",
        "inline ruby": "ruby",
    },
    **{f"block {inner}": inner for inner in ("flex", "grid", "table", "flow-root")},
    **{f"inline {inner}": f"inline-{inner}" for inner in ("flex", "grid", "table")},
    **{"-webkit-inline-box": "inline-flex", "-webkit-inline-flex": "inline-flex"},
}
_ALIGNMENTS = {
    **{name: name for name in ("left", "right", "center", "justify")},
    **{"start": "left", "end": "right", "-webkit-center": "center", "-webkit-right": "right"},
}
_WEIGHTS = {"normal": 400, "bold": 700, "bolder": "bolder", "lighter": "lighter"}
_SLANTS = _flags("italic oblique", "normal")
_BORDER_STYLES = _flags("solid dotted dashed double groove ridge inset outset", "none hidden")
_RELATIVE_SIZES = {"larger": parse_length("1.2em"), "smaller": parse_length(f"{1 / 1.2}em")}
_SYSTEM_FONTS = frozenset("caption icon menu message-box small-caption status-bar".split())
_FONT_PREFIX = re.compile(r"small-caps|-?\d+deg|(?:\w+-)?(?:condensed|expanded)")
_FAMILY = re.compile(r"""\s*+(?:"[^"]*+"?|'[^']*+'?|(?!\d)[\w-]++(?:\s++(?!\d)[\w-]++)*+)\s*+""")
_UNIT = re.compile(r"\d[a-z]")
_FAR_LEFT = re.compile(r"-\d{3}")
_PICTURE = re.compile(r"(?:url|gradient|image-set)\(")
_BACKGROUND_WORD = re.compile(
    r"[-+.\d/]|none|(?:no-)?repeat|scroll|fixed|local|top|bottom|left|right|center|cover|contain"
    r"|auto|space|round|text|\w+-box|calc\("
)


def _display(value: str, quirks: bool) -> str | None:
    """Its keywords may come in any order."""
    words = sorted(value.split(), key=lambda word: (word not in ("block", "inline"), word))
    return _DISPLAYS.get(" ".join(words))


def _color(value: str, quirks: bool) -> Any:
    return value if value == CURRENT_COLOR else parse_color(value, quirks)


def _font_size(value: str, quirks: bool) -> Any:
    if value in FONT_SIZES:
        return value
    return None if value[:1] == "-" else _RELATIVE_SIZES.get(value) or parse_length(value, quirks)


def _font_weight(value: str, quirks: bool) -> Any:
    if value in _WEIGHTS or "%" in value or _UNIT.search(value):
        return _WEIGHTS.get(value)
    number = parse_length(value, unitless=True)
    weight = 0 if number is None else resolve(number, 0, 0, 0)
    return int(weight) if 1 <= weight <= 1000 else None


def _font_family(value: str, quirks: bool) -> str | None:
    """The first family. Only a lone `monospace` has a smaller default size, so a list says so."""
    families = split_list(value, ",")
    if not all(map(_FAMILY.fullmatch, families)):
        return None
    first = families[0].strip().strip("\"'")
    return "monospace, monospace" if first == "monospace" and len(families) > 1 else first


def _font(value: str, quirks: bool) -> tuple[Any, ...] | None:
    if value in _SYSTEM_FONTS:
        return False, 400, 16.0, "system-ui"
    words = split_list(value.replace("/", " / "), " ")
    italic, weight = False, 400
    for index, word in enumerate(words):
        if word in _SLANTS:
            italic |= _SLANTS[word]
        elif named_weight := _font_weight(word, quirks):
            weight = named_weight
        elif not _FONT_PREFIX.fullmatch(word):
            rest = words[index + 1 :]
            size = _font_size(word, False)
            family = _font_family(" ".join(rest[2:] if rest[:1] == ["/"] else rest), quirks)
            return None if size is None or family is None else (italic, weight, size, family)
    return None


def _background(value: str, quirks: bool) -> tuple[Any, bool] | None:
    color, picture = TRANSPARENT, False
    for layer in split_list(value, ","):
        for word in split_list(layer, " "):
            if found := _color(word, False):
                color = found
            elif _PICTURE.search(word) and not word.startswith(("-moz-", "-o-", "-ms-")):
                picture = True
            elif not _BACKGROUND_WORD.match(word):
                return None
    return color, picture


def _space(value: str, quirks: bool) -> Length | None:
    return 0.0 if value in ("0", "auto") else parse_length(value, quirks)


def _border_width(value: str, quirks: bool) -> bool | None:
    """Whether it has any."""
    if value in ("thin", "medium", "thick"):
        return True
    width = parse_length(value, quirks)
    return None if width is None else width != 0


def _border(value: str, quirks: bool) -> tuple[bool, bool]:
    words = split_list(value, " ")
    drawn = any(map(_BORDER_STYLES.get, words)) and "transparent" not in words
    return drawn, drawn and all(_border_width(word, quirks) is not False for word in words)


def _sides(parse: Parser, *wanted: int) -> Parser:
    """A shorthand of one to four values, of which 0 is the top, 2 the bottom and 3 the left."""

    def parse_sides(value: str, quirks: bool) -> list[Any] | None:
        sides = [parse(word, quirks) for word in split_list(value, " ")]
        if not 1 <= len(sides) <= 4 or None in sides:
            return None
        sides = [*sides, sides[1]] if len(sides) == 3 else sides * 4
        return [sides[side] for side in wanted]

    return parse_sides


def _list_style(value: str, quirks: bool) -> str:
    words = [word for word in split_list(value, " ") if "(" not in word and "side" not in word]
    return min(words, key="none".__eq__, default="")


def _decoration(value: str, quirks: bool) -> tuple[bool, bool]:
    return "underline" in value, "line-through" in value


_LONGHANDS: dict[str, Parser] = {
    "font-size": _font_size,
    "font-weight": _font_weight,
    "font-style": lambda value, quirks: _SLANTS.get(value.partition(" ")[0]),
    "font-family": _font_family,
    "color": _color,
    "visibility": _keywords({"visible": "visible", "hidden": "hidden", "collapse": "hidden"}),
    "text-align": _keywords(_ALIGNMENTS),
    "text-transform": _keywords(_flags("uppercase", "none lowercase capitalize")),
    "white-space": _keywords(_flags("pre pre-wrap pre-line break-spaces", "normal nowrap")),
    "display": _display,
    "float": _keywords(_flags("left right inline-start inline-end", "none")),
    "position": _keywords(_flags("absolute fixed", "static relative sticky")),
    "clip": lambda value, quirks: value.startswith("rect("),
    "clip-path": lambda value, quirks: value in ("inset(50%)", "inset(100%)"),
    "left": lambda value, quirks: bool(_FAR_LEFT.match(value)),
    "opacity": lambda value, quirks: bool(value.strip("0.%")),
    "text-decoration-line": _decoration,
    "vertical-align": lambda value, quirks: value if value in ("super", "sub") else "",
    "list-style-type": lambda value, quirks: value,
    "content": lambda value, quirks: value[4:-1].strip(" \"'") if value[:4] == "url(" else "",
    "background-color": _color,
    "background-image": lambda value, quirks: bool(_PICTURE.search(value)),
    # Few elements need these, so they are parsed there.
    "grid-template-rows": lambda value, quirks: value,
    "max-height": lambda value, quirks: value,
    "width": lambda value, quirks: value,
    "height": lambda value, quirks: value,
    **{name: _space for name in INITIAL if name.startswith(("margin", "padding"))},
    **{f"border-{side}-style": _keywords(_BORDER_STYLES) for side in ("top", "bottom")},
    **{f"border-{side}-width": _border_width for side in ("top", "bottom")},
}
_TOP_BORDER = ("border-top-style", "border-top-width")
_BOTTOM_BORDER = ("border-bottom-style", "border-bottom-width")
_PROPERTIES: dict[str, tuple[tuple[str, ...], Parser]] = {
    **{name: ((name,), parse) for name, parse in _LONGHANDS.items()},
    "all": (tuple(INITIAL), _keywords({})),
    "font": (("font-style", "font-weight", "font-size", "font-family"), _font),
    "background": (("background-color", "background-image"), _background),
    "text-decoration": (("text-decoration-line",), _decoration),
    "list-style": (("list-style-type",), _list_style),
    "border": (_TOP_BORDER + _BOTTOM_BORDER, lambda value, quirks: _border(value, quirks) * 2),
    "border-top": (_TOP_BORDER, _border),
    "border-bottom": (_BOTTOM_BORDER, _border),
    "border-style": ((_TOP_BORDER[0], _BOTTOM_BORDER[0]), _sides(_keywords(_BORDER_STYLES), 0, 2)),
    "border-width": ((_TOP_BORDER[1], _BOTTOM_BORDER[1]), _sides(_border_width, 0, 2)),
}
for _box in ("margin", "padding"):
    _top, _bottom, _left = f"{_box}-top", f"{_box}-bottom", f"{_box}-left"
    _PROPERTIES |= {
        _box: ((_top, _bottom, _left), _sides(_space, 0, 2, 3)),
        f"{_box}-block": ((_top, _bottom), _sides(_space, 0, 1)),
        f"{_box}-block-start": ((_top,), _space),
        f"{_box}-block-end": ((_bottom,), _space),
        f"{_box}-inline": ((_left,), lambda value, quirks: _space(value.partition(" ")[0], quirks)),
        f"{_box}-inline-start": ((_left,), _space),
    }
