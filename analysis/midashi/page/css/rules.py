"""Stylesheet text to the rules that could match a page. Most of a site's rules cannot."""

import re
from collections.abc import Collection

from msgspec import Struct

from midashi.errors import PageError
from midashi.page.css.conditions import media_matches, supports
from midashi.page.css.properties import strip_comments
from midashi.page.css.values import STRING, split_list
from midashi.page.css.variables import Property

MAX_NESTING = 64
MAX_NESTED_CHARACTERS = 8 * 2**20
"""Of all nested selectors, once their parents are written into them."""

_NAME = r"[^\x00-,./:-@\[-^`{-\x7f]++"
_OPAQUE = rf"""{STRING}|/\*.*?(?:\*/|\Z)|/|\\.?|[^\x00-\xff]++"""
# Any Latin-1 but `{}"'/\`, and in a prelude `;(`: a set is scanned sooner than its negation.
_IN_PRELUDE = r"[\x00-!#-&)-.0-:<-\[\]-z|~-\xff]*+"
_IN_BLOCK = r"[\x00-!#-&(-.0-\[\]-z|~-\xff]*+"
_PIECE = re.compile(
    rf"""\s*+(?:(?=[/<-])(?:/\*.*?\*/|<!--|-->)\s*+)*+
    # A selector, at-rule or declaration, and in it the class or id that it opens with.
    ((?:[a-z]*+([.\#]{_NAME})(?!\\)|)
    {_IN_PRELUDE}(?:(?=[^{{}};])(?:\([^(){{}}"']*+\)|\(|{_OPAQUE}){_IN_PRELUDE})*+)
    # A block with no block in it, or else one mark.
    (?:\{{({_IN_BLOCK}(?:(?=[^{{}}])(?:{_OPAQUE}){_IN_BLOCK})*+)\}}|([{{}};]|\Z))
    """,
    re.ASCII | re.DOTALL | re.VERBOSE,
)
_AT_RULE = re.compile(r"@([\w-]*+)(.*)", re.DOTALL)
_FIRST_NAMES = re.compile(rf",[ \n]*+[a-z]*+([.#]{_NAME}(?!\\)|)")
_NEEDS = re.compile(
    rf"""
    # A class or id, or else a pseudo-class or pseudo-element that no text of a still page has.
    ([.\#](?:{_NAME}|\\[^\w\s-])++(?!\\)|:(?::|before|after|first-l|hover|focus|active|visited))
    # Names in brackets may not be needed.
    |\[[^\]]*+\]?|\\.*|\((?:[^()]*+\)|.*)
    """,
    re.DOTALL | re.VERBOSE,
)
_FIRST_CHOICE = re.compile(r"[^(\[\\]*?:(?:is|where)\(([^()\[\\]*+)\)")
"""WordPress writes hundreds of rules as `:root :where(.a, .b)`."""
_FOREIGN_PSEUDO = re.compile(r":-(?:moz|ms|o)-")

CascadeLayer = tuple[float, ...]
"""Sorts in cascade order. It ends in infinity, as a layer's own rules beat its sublayers'."""
_OWN = (float("inf"),)


class StyleRule(Struct, gc=False):
    selectors: list[str]
    declarations: str
    layer: CascadeLayer


class _Context(Struct, frozen=True, gc=False):
    active: bool = True
    selector: str = ""
    """Of the style rule around, if rules are nested."""
    layer: tuple[str, ...] = ()


class RuleCollector:
    """Gathers rules in source order. `names` are the page's `.class` and `#id`, in lower case."""

    def __init__(self, names: Collection[str]) -> None:
        self.names = {"", *names}
        self.rules: list[StyleRule] = []
        self.properties: dict[str, Property] = {}
        self._layers: dict[tuple[str, ...], CascadeLayer] = {(): _OWN}
        self._media: dict[str, bool] = {}
        self._nested_characters = 0

    def read(self, text: str) -> None:
        names = self.names
        outer: list[_Context] = []
        context = _Context()
        spoilt = False  # Stray text makes the next rule invalid.
        # The end of a sheet closes a block left open.
        for prelude, needed, block, mark in _PIECE.findall(text + "}"):
            if not mark:
                if spoilt:
                    spoilt = False
                elif not context.active or (needed.lower() not in names and "," not in prelude):
                    continue
                elif prelude.startswith("@property"):
                    self._register(prelude[9:].strip(), block)
                elif context.selector or prelude.startswith("@") or "/*" in prelude:
                    inner = self._enter(prelude, context)
                    self._add(inner.selector, block, inner.layer)
                elif "," not in prelude or not names.isdisjoint(
                    _FIRST_NAMES.findall("," + prelude.lower())
                ):
                    self._add(prelude, block, context.layer)
            elif mark == "{":
                if len(outer) >= MAX_NESTING:
                    context = _Context(active=False)
                outer.append(context)
                context = _Context(active=False) if spoilt else self._enter(prelude, context)
                spoilt = False
            else:
                if context.selector:
                    self._add(context.selector, prelude, context.layer)
                elif prelude[:6].lower() == "@layer" and context.active:
                    for name in prelude[6:].split(","):
                        self._declare_layer(name, context.layer)
                elif not prelude.startswith("@"):
                    spoilt = mark == ";" or not outer
                if mark == "}" and outer:
                    context = outer.pop()
                    spoilt = False

    def _enter(self, prelude: str, context: _Context) -> _Context:
        """The context inside the block that a selector or at-rule opens."""
        if not context.active:
            return context
        prelude = strip_comments(prelude)
        at_rule = _AT_RULE.match(prelude)
        if not at_rule:
            selector = self._nest(prelude, context.selector) if context.selector else prelude
            return _Context(True, selector, context.layer)
        keyword, condition = at_rule[1].lower(), at_rule[2]
        if keyword == "layer":
            return _Context(True, context.selector, self._declare_layer(condition, context.layer))
        if keyword == "scope":  # Its lower limit, `to (...)`, is not kept.
            root = "".join(split_list(condition, " ")[:1])
            if context.selector and root.startswith("("):
                root = f"({self._nest(root[1:-1], context.selector)})"
            return _Context(root.startswith("("), f":where{root}", context.layer)
        if keyword == "media":
            if condition not in self._media:
                self._media[condition] = media_matches(condition)
            active = self._media[condition]
        else:
            active = keyword == "supports" and supports(condition)
        return context if active else _Context(active=False)

    def _register(self, name: str, block: str) -> None:
        pairs = (each.partition(":") for each in strip_comments(block).split(";"))
        descriptors = {key.strip().lower(): value.strip() for key, _, value in pairs}
        self.properties[name] = Property(
            descriptors.get("initial-value", "initial"), descriptors.get("inherits") == "true"
        )

    def _declare_layer(self, name: str, layer: tuple[str, ...]) -> tuple[str, ...]:
        for part in (name.strip() or f" {len(self._layers)}").split(".")[:MAX_NESTING]:
            order = (*self._layers[layer][:-1], len(self._layers), *_OWN)
            layer = (*layer, part)
            self._layers.setdefault(layer, order)
        return layer

    def _add(self, selectors: str, declarations: str, layer: tuple[str, ...]) -> None:
        if not selectors or not declarations:
            return
        names = self.names
        possible = []
        for selector in split_list(selectors, ",") if "," in selectors else (selectors,):
            selector = selector.strip()
            lower = selector.lower()
            if lower in names or lower.isalnum() or self._could_match(lower):
                possible.append(selector)
        if possible and not (":-" in selectors and _FOREIGN_PSEUDO.search(selectors)):
            self.rules.append(StyleRule(possible, declarations, self._layers[layer]))

    def _could_match(self, selector: str) -> bool:
        if not self.names.issuperset(_NEEDS.findall(selector)):
            return False
        choice = _FIRST_CHOICE.match(selector)
        return not choice or any(
            self.names.issuperset(_NEEDS.findall(each)) for each in split_list(choice[1], ",")
        )

    def _nest(self, selectors: str, parent: str) -> str:
        selectors = selectors.replace(":scope", "&:not(:hover)")  # As specific as a class.
        parts = split_list(selectors, ",")
        self._nested_characters += (len(parts) + selectors.count("&")) * len(parent)
        if self._nested_characters > MAX_NESTED_CHARACTERS:
            limit = MAX_NESTED_CHARACTERS >> 20
            raise PageError(f"nested CSS rules expand past the limit of {limit} MB")
        return ",".join(
            (part if "&" in part else f"& {part}").replace("&", f":is({parent})") for part in parts
        )
