"""From an element's winning declarations and its parent's style to its own."""

from typing import Any

from msgspec import Struct

from midashi.page.css.colors import paint_over
from midashi.page.css.properties import (
    BODY_COLOR,
    CURRENT_COLOR,
    FONT_SIZES,
    INHERIT,
    INITIAL,
    Keyword,
    Longhands,
    Pending,
    expand,
)
from midashi.page.css.values import parse_length, resolve
from midashi.page.css.variables import Property, Variables
from midashi.page.model import Style

_KEYWORD_SIZES = dict(zip(FONT_SIZES, (9.0, 10.0, 13.0, 16.0, 18.0, 24.0, 32.0, 48.0), strict=True))
_MONOSPACE_SIZES = dict(
    zip(FONT_SIZES, (9.0, 10.0, 12.0, 13.0, 16.0, 20.0, 26.0, 39.0), strict=True)
)
_QUIRKS_MONOSPACE_SIZES = _MONOSPACE_SIZES | {"x-small": 9.0, "small": 10.0, "xxx-large": 40.0}
_CONTAINER_WIDTH = 800.0
"""Stands for the width that a percentage margin refers to, which only layout would tell."""

_HEADING_TAGS = frozenset(("h1", "h2", "h3", "h4", "h5", "h6"))
_UNBROKEN_TAGS = _HEADING_TAGS | {"li", "math"}
_LIST_TAGS = {"ul": "ul", "ol": "ol", "menu": "ul", "dir": "ul"}
_ROLE_TAGS = frozenset((*_UNBROKEN_TAGS, *_LIST_TAGS, "dt", "dd"))
_CUTTING_TAGS = _HEADING_TAGS | frozenset(
    "body table tr th td dl dt dd ul ol li address blockquote center caption div hr p pre".split()
)
"""Table 2. They cut even when displayed inline, as the items of a horizontal menu are."""
_INLINE = frozenset(
    "inline inline-block inline-flex inline-grid inline-table contents ruby none".split()
)
_HOLDS_FALLBACK = ("audio", "video", "meter", "progress")
_NIL = frozenset(("0", "0px", "0rem", "0em"))
_CLIPPING = frozenset(("opacity", "height", "max-height", "grid-template-rows"))
_SPECK = _NIL | {"1px", ".0625rem", "0.0625rem"}
_PHRASE_TAGS = frozenset("span a b i em strong small label abbr time sup".split())
_LAYS_OUT_ITEMS = frozenset(("flex", "inline-flex", "grid", "inline-grid"))


class Roles(Struct, frozen=True, gc=False):
    """What the tags around an element make of its text."""

    heading_tag: str = ""
    list_tag: str = ""
    definition_tag: str = ""
    enclosing_list: str = "ul"
    unbroken: bool = False
    """In `li` or a heading, where, as in a link, `br` and images cut no line (§5.2)."""

    def inside(self, tag: str) -> "Roles":
        return Roles(
            tag if tag in _HEADING_TAGS else self.heading_tag,
            self.enclosing_list if tag == "li" else self.list_tag,
            tag if tag in ("dt", "dd") else self.definition_tag,
            _LIST_TAGS.get(tag, self.enclosing_list),
            self.unbroken or tag in _UNBROKEN_TAGS,
        )


class Computed(Struct, eq=False):
    """A `Style`, with what else the element's lines and children depend on."""

    style: Style
    roles: Roles
    undisplayed: bool
    """By `display`, or as it is redundant."""
    invisible: bool
    off_screen: bool
    """Taken out of a line for only screen readers to read."""
    size_basis: str | float | None
    """A size keyword, or a multiple of the default size; None once a size is absolute."""
    variables: Variables
    children: dict[Any, "Computed"]
    """The styles of the kinds of child met so far."""


class Declared(Struct, eq=False):
    """The winning declarations of an element."""

    tag: str
    longhands: Longhands
    """With `role`, `redundant` and `folded`, which only the model itself sets."""
    custom: dict[str, str]
    pending: dict[str, Pending]


_SPACING = frozenset(name for name in INITIAL if name.startswith(("margin", "padding", "border")))
_NO_SPACING = 0.0, 0.0, 0.0, False, False
_SIDES = [
    (f"{box}-{side}", index)
    for box in ("margin", "padding")
    for index, side in enumerate(("left", "top", "bottom"))
]


class Resolver:
    """Computes the styles of one page. Equal ones are one object, so they share their children."""

    def __init__(self, quirks: bool, properties: dict[str, Property]) -> None:
        self._quirks = quirks
        self._variables = Variables.root(properties)
        self._monospace_sizes = _QUIRKS_MONOSPACE_SIZES if quirks else _MONOSPACE_SIZES
        self._rem = 16.0
        self._body_color = 0
        self._known: dict[tuple[Any, ...], Computed] = {}
        self._expanded: dict[tuple[str, str], Longhands] = {}

    def root(self, declared: Declared) -> Computed:
        canvas = Computed(Style(), Roles(), False, False, False, "medium", self._variables, {})
        root = self.compute(canvas, declared)
        self._rem = root.style.size
        return root

    def compute(self, parent: Computed, declared: Declared) -> Computed:
        tag, longhands, above = declared.tag, declared.longhands, parent.style
        variables = parent.variables.passed_on
        if declared.custom:
            variables = variables.extended(declared.custom)
        if declared.pending:
            longhands = longhands | self._substituted(declared.pending, variables)
        get = longhands.get

        family, size, size_basis = get("font-family", above.family), above.size, parent.size_basis
        if "font-size" in longhands or family != above.family:
            size, size_basis = self._font_size(get("font-size"), family, parent)

        weight = get("font-weight", above.weight)
        if weight == "bolder":
            weight = 400 if above.weight < 350 else 700 if above.weight < 550 else 900
        elif weight == "lighter":
            weight = 100 if above.weight < 550 else 400 if above.weight < 750 else 700

        color = get("color", CURRENT_COLOR)
        if type(color) is tuple:
            color = color[0]
        else:
            color = self._body_color if color is BODY_COLOR else above.color
        if tag == "body":
            self._body_color = color
        background = above.background
        if paint := get("background-color"):
            background = color if paint == CURRENT_COLOR else paint_over(paint, background)

        display = get("display", "inline")
        if display is INHERIT:
            display = above.display
        floated = get("float", False) or get("position", False)
        off_screen = floated and display != "none" and _is_off_screen(tag, longhands)
        if off_screen or (tag in ("ruby", "rb") and display != "none"):
            display = "inline"
        elif (floated or above.display in _LAYS_OUT_ITEMS) and display.startswith("inline"):
            display = display[7:] or "block"
        redundant = above.redundant or get("redundant", False)
        undisplayed = parent.undisplayed or redundant or display == "none" or tag in _HOLDS_FALLBACK
        invisible = get("visibility") == "hidden" if "visibility" in longhands else parent.invisible
        folded = get("folded", "")
        if display == "none":
            folded = "display"
        elif invisible and "visibility" in longhands:
            folded = "visibility"
        elif not folded and not _CLIPPING.isdisjoint(longhands) and _is_clipped(longhands):
            folded = "clipping"
        if tag in ("html", "body"):  # A page that hides itself whole waits for a script to show it.
            display = "block" if undisplayed else display
            undisplayed, invisible, folded = False, False, ""

        spacing = _NO_SPACING if _SPACING.isdisjoint(longhands) else self._spacing(longhands, size)
        left, space_above, space_below, border_above, border_below = spacing
        underline, struck = get("text-decoration-line", (False, False))
        style = Style(
            display,
            undisplayed or invisible,
            size,
            weight,
            get("font-style", above.italic),
            above.underline or underline,
            get("text-transform", above.uppercase),
            family,
            color,
            background,
            get("background-image", False),
            get("text-align", above.align),
            floated,
            above.indent + left,
            space_above,
            space_below,
            border_above,
            border_below,
            self._dimension(get("width"), size) if tag == "img" else None,
            self._dimension(get("height"), size) if tag == "img" else None,
            above.struck or struck,
            get("white-space", above.preformatted),
            get("vertical-align", ""),
            get("list-style-type", "" if tag in _LIST_TAGS else above.list_style),
            get("content", "") if tag == "img" else "",
            not undisplayed and (display not in _INLINE or tag in _CUTTING_TAGS),
            redundant,
            folded,
        )
        role = get("role", tag)
        state = (
            style,
            parent.roles.inside(role) if role in _ROLE_TAGS else parent.roles,
            undisplayed,
            invisible,
            off_screen and not undisplayed,
            size_basis,
            variables,
        )
        return self._known.setdefault(state, Computed(*state, {}))

    def _substituted(self, pending: dict[str, Pending], variables: Variables) -> Longhands:
        longhands = {}
        for longhand, (name, text) in pending.items():
            declaration = name, variables.substitute(text) or ""
            if declaration not in self._expanded:
                self._expanded[declaration] = expand(*declaration, self._quirks)
            value = self._expanded[declaration].get(longhand, INHERIT)
            if type(value) is not Keyword:
                longhands[longhand] = value
        return longhands

    def _font_size(
        self, value: Any, family: str, parent: Computed
    ) -> tuple[float, str | float | None]:
        """Keywords, and sizes relative to them, are smaller in the default monospace font."""
        sizes = self._monospace_sizes if family == "monospace" else _KEYWORD_SIZES
        above, basis = parent.style, parent.size_basis
        if value is None and isinstance(basis, str):
            value = basis
        if isinstance(value, str):
            return sizes[value], value
        size = above.size if value is None else resolve(value, above.size, self._rem, above.size)
        if basis is None or (value is not None and resolve(value, 0, self._rem, 0)):
            return max(0.0, round(size, 3)), None
        if (family == "monospace") != (above.family == "monospace"):
            size *= 13 / 16 if family == "monospace" else 16 / 13
        return max(0.0, round(size, 3)), 1.0

    def _spacing(self, longhands: Longhands, em: float) -> tuple[float, float, float, bool, bool]:
        get = longhands.get
        spaces = [0.0, 0.0, 0.0]
        for name, side in _SIDES:
            if length := get(name):
                spaces[side] += (
                    length
                    if type(length) is float
                    else resolve(length, em, self._rem, _CONTAINER_WIDTH)
                )
        above = get("border-top-style", False) and get("border-top-width", True)
        below = get("border-bottom-style", False) and get("border-bottom-width", True)
        return spaces[0], spaces[1], spaces[2], above, below

    def _dimension(self, text: str | None, em: float) -> float | None:
        length = parse_length(text, self._quirks) if text and "%" not in text else None
        return None if length is None else resolve(length, em, self._rem, 0)


def _is_off_screen(tag: str, longhands: Longhands) -> bool:
    get = longhands.get
    clipped = get("clip") or get("clip-path") or get("left") or get("width") in _SPECK
    return bool(clipped and get("position") and tag in _PHRASE_TAGS)


def _is_clipped(longhands: Longhands) -> bool:
    get = longhands.get
    return (
        not get("opacity", True)
        or get("height") in _NIL
        or get("grid-template-rows") == "0fr"
        or get("max-height", "none") not in ("none", "100%")
    )
