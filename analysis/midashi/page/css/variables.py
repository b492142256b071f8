"""Custom properties and `var()`."""

import re
from functools import cached_property
from typing import NamedTuple

from midashi.errors import PageError

MAX_EXPANSION = 32 * 2**20
"""In characters, over all of a page's `var()`."""
_MAX_DEPTH = 64

_REFERENCE = re.compile(r"var\(\s*+(--[^\s,()]*+)\s*+(,?)")
_BRACKET = re.compile(r"[()]")


class Property(NamedTuple):
    """A custom property as `@property` registers it."""

    initial: str
    inherits: bool


class Variables:
    """The custom properties that an element declares, over those that it inherits."""

    def __init__(self, declared: dict[str, str], inherited: "Variables | None") -> None:
        self._declared = declared
        self._inherited = inherited
        self._values: dict[str, str | None] = {}
        self._root: Variables = inherited._root if inherited else self
        self._uninherited: set[str] = inherited._uninherited if inherited else set()
        self._expansion = 0

    @classmethod
    def root(cls, properties: dict[str, Property]) -> "Variables":
        root = cls({name: each.initial for name, each in properties.items()}, None)
        root._uninherited.update(name for name, each in properties.items() if not each.inherits)
        return root

    @cached_property
    def passed_on(self) -> "Variables":
        """What the element's children start with."""
        own = self._uninherited.intersection(self._declared) if self._inherited else ()
        reset = {name: "initial" for name in own if self._declared[name] != "initial"}
        return Variables(reset, self) if reset else self

    def extended(self, declared: dict[str, str]) -> "Variables":
        # Frameworks declare the same properties on `*`.
        return self if declared == self._declared else Variables(declared, self)

    def substitute(self, text: str, depth: int = 0) -> str | None:
        """The text with each `var()` replaced; None if one has no value."""
        if depth > _MAX_DEPTH:
            return None
        pieces: list[str] = []
        position = 0
        while reference := _REFERENCE.search(text, position):
            end = _closing_bracket(text, reference.end())
            value = self._value(reference[1], depth)
            if value is None and reference[2]:
                value = self.substitute(text[reference.end() : end], depth + 1)
            if value is None:
                return None
            self._root._expansion += len(value)
            if self._root._expansion > MAX_EXPANSION:
                limit = MAX_EXPANSION >> 20
                raise PageError(f"the page's CSS variables expand past the limit of {limit} MB")
            pieces += text[position : reference.start()], value
            position = end + 1
        return "".join([*pieces, text[position:]]).strip()

    def _value(self, name: str, depth: int) -> str | None:
        scope: Variables | None = self
        while scope and scope._declared.get(name, "inherit") in ("inherit", "unset"):
            scope = scope._inherited
        if scope and scope._declared[name] == "initial":
            scope = self._root
        if scope is None or scope._declared.get(name, "initial") == "initial":
            return None
        if name not in scope._values:
            scope._values[name] = None  # What a cycle finds.
            scope._values[name] = scope.substitute(scope._declared[name], depth + 1)
        return scope._values[name]


def _closing_bracket(text: str, start: int) -> int:
    depth = 1
    for bracket in _BRACKET.finditer(text, start):
        depth += 1 if bracket[0] == "(" else -1
        if not depth:
            return bracket.start()
    return len(text)
