"""Which declarations reach which element, and in what order."""

from collections import defaultdict
from collections.abc import Iterable
from operator import itemgetter
from typing import Any

from turbohtml import Document, Element
from turbohtml.convert import css_specificity
from turbohtml.query import Matcher

from midashi.errors import PageError
from midashi.page.assets import Assets
from midashi.page.css.colors import parse_legacy_color
from midashi.page.css.computed import Computed, Declared, Resolver
from midashi.page.css.defaults import DEFAULTS, HINTED, HINTS, LINK, QUIRKS_TABLE
from midashi.page.css.properties import (
    INHERIT,
    REVERT,
    REVERT_LAYER,
    Block,
    Keyword,
    Longhands,
    Pending,
    parse_block,
)
from midashi.page.css.rules import CascadeLayer, RuleCollector, StyleRule
from midashi.page.css.selectors import ElementIndex, grouped, respelt
from midashi.page.css.sheets import stylesheets
from midashi.page.css.variables import Property
from midashi.page.document import body_of, count_elements, in_quirks_mode

MAX_MATCHES = 5_000_000
"""Of a rule with an element."""
MAX_TRIALS = 10**9
"""Selectors times elements, after those that cannot match are dropped."""

Key = str | tuple[Any, ...]
"""A tag, then any blocks that not all elements with that tag get. Equal keys style alike."""
RankedBlock = tuple[CascadeLayer, tuple[int, int, int], int, Block]
"""By its layer, its selector's specificity and its place in the source."""

_UNRESOLVED = frozenset((Keyword, Pending))
_HINT_LAYER: CascadeLayer = (-1,)
_INLINE_LAYER: CascadeLayer = (float("inf"), 0)
_TOP_LAYER: CascadeLayer = (float("inf"), 1)


class Cascade:
    """The styles of one document. Elements that match the same rules share all the work."""

    def __init__(self, document: Document, url: str, assets: Assets | None) -> None:
        self._document = document
        self._quirks = in_quirks_mode(document)
        self._blocks: list[RankedBlock] = []
        self._by_tag: defaultdict[str, list[int]] = defaultdict(list)
        self._declared: dict[Key, Declared] = {}
        self.given: defaultdict[Element, list[int]] = defaultdict(list)
        """The blocks of an element, other than those of its tag."""
        self._overrides: dict[tuple[Any, ...], int] = {}
        self._matches = 0
        properties: dict[str, Property] = {}

        self._match_attributes()
        if sheets := stylesheets(document, url, assets):
            elements = ElementIndex(document)
            collector = RuleCollector(elements.named)
            for sheet in sheets:
                collector.read(sheet)
            self._match_rules(collector.rules, elements)
            properties = collector.properties
        self._resolver = Resolver(self._quirks, properties)

    def override(self, elements: Iterable[Element], longhands: Longhands) -> None:
        """Give elements styles that nothing in the page can beat."""
        known = self._overrides.get(key := tuple(longhands.items()))
        index = self._overrides[key] = known or self._register(Block({}, longhands, {}), _TOP_LAYER)
        self._give(index, list(elements))

    def body(self) -> Computed:
        html, body = self._document.root, body_of(self._document)
        assert html is not None
        root = self._resolver.root(self._declare(("html", *self.given.get(html, ()))))
        return self.compute(root, (body.tag, *self.given.get(body, ())))

    def compute(self, parent: Computed, key: Key) -> Computed:
        declared = self._declared.get(key) or self._declare(key)
        computed = parent.children[key] = self._resolver.compute(parent, declared)
        return computed

    def _declare(self, key: Key) -> Declared:
        tag, *own = (key,) if isinstance(key, str) else key
        defaults = DEFAULTS.get(tag, {})
        longhands = defaults | QUIRKS_TABLE if tag == "table" and self._quirks else dict(defaults)
        indexes = (*self._by_tag["*"], *self._by_tag[tag], *own)
        self._count_matches(len(indexes) - len(own))
        blocks = sorted([self._blocks[index] for index in indexes])
        custom: dict[str, str] = {}
        important = []
        for layer, _, _, block in blocks:
            longhands.update(block.normal)
            if block.custom:
                custom.update(block.custom)
            if block.important:
                important.append((_important_order(layer), block.important))
        for _, declarations in sorted(important, key=itemgetter(0)) if important else ():
            for name, value in declarations.items():
                (custom if name.startswith("--") else longhands)[name] = value
        pending = {}
        if not _UNRESOLVED.isdisjoint(map(type, longhands.values())):
            for name, value in list(longhands.items()):
                if type(value) in _UNRESOLVED:
                    if value is REVERT_LAYER:
                        value = _reverted(name, blocks)
                    if value is REVERT:
                        value = defaults.get(name)
                    del longhands[name]  # The parent's value then shows through.
                    if type(value) is Pending:
                        pending[name] = value
                    elif value is not None and (value is not INHERIT or name == "display"):
                        longhands[name] = value
        declared = self._declared[key] = Declared(tag, longhands, custom, pending)
        return declared

    def _register(
        self, block: Block, layer: CascadeLayer, specificity: tuple[int, int, int] = (0, 0, 0)
    ) -> int:
        index = len(self._blocks)
        self._blocks.append((layer, specificity, index, block))
        return index

    def _give(self, index: int, elements: list[Element]) -> None:
        self._count_matches(len(elements))
        given = self.given
        for element in elements:
            given[element].append(index)

    def _count_matches(self, count: int) -> None:
        self._matches += count
        if self._matches > MAX_MATCHES:
            raise PageError(f"the page's CSS matches more than the limit of {MAX_MATCHES:,} times")

    def _match_attributes(self) -> None:
        link: Longhands = LINK
        if color := parse_legacy_color(body_of(self._document).attr("link") or ""):
            link = LINK | {"color": color}
        self._give(
            self._register(Block(link, {}, {}), _HINT_LAYER), self._document.select("a[href]")
        )
        hinted = self._document.select(HINTED)
        for selector, attribute, read in HINTS:
            if selector[0] == "[":
                found = Matcher(selector).filter(hinted) if hinted else []
            else:
                found = self._document.select(selector)
            for value, elements in grouped(found, attribute):
                self._give(self._register(Block(read(value), {}, {}), _HINT_LAYER), elements)
        for value, elements in grouped(self._document.select("[style]"), "style"):
            self._give(self._register(parse_block(value, self._quirks), _INLINE_LAYER), elements)

    def _match_rules(self, rules: list[StyleRule], page: ElementIndex) -> None:
        trials = sum([len(rule.selectors) for rule in rules])
        if trials > 1000 and trials * count_elements(self._document) > MAX_TRIALS:
            raise PageError(
                f"the page's CSS selectors times its elements are past the limit of {MAX_TRIALS:,}"
            )
        found: dict[str, list[Element] | None] = {"*": [body_of(self._document)]}  # Not searched.
        for rule in rules:
            tags, matches = [], []
            for selector in rule.selectors:
                if selector[:1].isalpha() and selector.isalnum():
                    tags.append(selector.lower())
                    continue
                if ":" in selector:
                    selector = respelt(selector)
                if selector not in found:
                    found[selector] = page.select(selector)
                if (elements := found[selector]) is None:
                    break  # One invalid selector voids the rule.
                if elements:
                    matches.append((selector, elements))
            else:
                if not (tags or matches):
                    continue
                block = parse_block(rule.declarations, self._quirks)
                if not (block.normal or block.important or block.custom):
                    continue
                if tags:
                    index = self._register(block, rule.layer, (0, 0, 1))
                    for tag in tags:
                        self._by_tag[tag].append(index)
                for selector, elements in matches:
                    index = self._register(block, rule.layer, css_specificity(selector)[0])
                    if selector == "*":
                        self._by_tag["*"].append(index)
                    else:
                        self._give(index, elements)


def _important_order(layer: CascadeLayer) -> tuple[int, list[float]]:
    """`!important` reverses the order of layers, but the `style` attribute still wins."""
    return (layer is _INLINE_LAYER) + 2 * (layer is _TOP_LAYER), [-step for step in layer]


def _reverted(name: str, blocks: list[RankedBlock]) -> Any:
    """The value from the highest layer that does not say `revert-layer`."""
    values = {layer: block.normal[name] for layer, _, _, block in blocks if name in block.normal}
    return next((value for value in reversed(values.values()) if value is not REVERT_LAYER), REVERT)
