"""The elements that a selector matches on a page that nobody has touched yet."""

import re
from collections import defaultdict
from collections.abc import Iterable
from itertools import filterfalse

from turbohtml import Document, Element
from turbohtml.query import Matcher, escape_identifier

from midashi.page.css.values import BRACKETED, STRING

_NEVER = ":hover"
_CONTROL = "input, select, textarea"
_UNFILLED = "[required]:not([value], select, :disabled)"
_PSEUDO_CLASSES = {
    **dict.fromkeys(
        "host host-context state popover-open in-range out-of-range has-slotted "
        "target-current target-before target-after interest-source interest-target "
        "-internal-autofill-selected active-view-transition active-view-transition-type xr-overlay "
        "window-inactive horizontal vertical start end increment decrement single-button "
        "double-button no-button corner-present -webkit-autofill -webkit-drag -webkit-full-screen "
        "-webkit-full-screen-ancestor -webkit-full-page-media".split(),
        _NEVER,
    ),
    "indeterminate": ":not(:hover):where(progress:not([value]))",
    "open": "[open]",
    "defined": ":not(:hover)",  # An element that waits for its script is read too.
    "placeholder-shown": "[placeholder]:where(:not([value]), [value=''])",
    "invalid": f":not(:hover):where({_UNFILLED}, :is(form, fieldset):has({_UNFILLED}))",
    "valid": f":not(:hover):where({_CONTROL}, form, fieldset)"
    f":where(:not({_UNFILLED}, :has({_UNFILLED})))",
    "-webkit-any-link": ":any-link",
}
"""What Chromium knows and the matcher does not, in its words and with the same specificity."""
_PSEUDO_CLASS = re.compile(
    rf"{STRING}|\\.|:((?i:{'|'.join(_PSEUDO_CLASSES)}))(?![\w-])(?:\((?:[^()]++|\([^()]*+\))*+\))?"
)

_CLASS_NAME = re.compile(r"\S+", re.ASCII)
_PARTS = re.compile(
    rf"""(?:([.#](?:[\w-]++|\\[^\w\s])++)(?!\\)|([\s>+~]++)|[^\s>+~.#(\[\\]++|{BRACKETED})*""",
    re.DOTALL,
)
"""Its groups are a selector's last class or id, and its last combinator."""
_LEAVES_SUBTREE = re.compile(r"[+~&]|:scope", re.IGNORECASE)
_MOST_ROOTS = 16
"""They may lie inside one another, and then share elements to search."""


def respelt(selector: str) -> str:
    """The selector with only pseudo-classes that the matcher knows, if it is valid at all."""
    selector = selector.replace(":-webkit-any(", ":is(")
    return _PSEUDO_CLASS.sub(
        lambda found: _PSEUDO_CLASSES[found[1].lower()] if found[1] else found[0], selector
    )


def is_valid(selector: str) -> bool:
    try:
        Matcher(respelt(selector))
    except (ValueError, RecursionError):
        return False
    return True


class ElementIndex:
    """A page's elements by `.class` and `#id`, which narrows most searches."""

    def __init__(self, document: Document) -> None:
        self._document = document
        by_class: defaultdict[str, list[Element]] = defaultdict(list)
        for classes, elements in grouped(document.select("[class]"), "class"):
            for name in classes.split() if classes.isascii() else _CLASS_NAME.findall(classes):
                by_class[name] += elements
        groups = {"." + escape_identifier(name): found for name, found in by_class.items()}
        for element in document.select("[id]"):
            groups.setdefault("#" + escape_identifier(element.attr("id") or ""), []).append(element)
        self.named = dict(groups)
        """By their names as a selector spells them, in lower case."""
        self._recased: set[str] = set()
        for name in filterfalse(str.islower, groups):
            if (lower := name.lower()) != name:
                self.named.setdefault(lower, []).extend(self.named.pop(name))
                self._recased.add(lower)

    def select(self, selector: str) -> list[Element] | None:
        """None if the selector is invalid."""
        if selector in self.named and selector not in self._recased:
            return self.named[selector]
        try:
            parts = _PARTS.match(selector)
            if parts and parts[1] and parts.end() == len(selector):
                named = self.named.get(parts[1].lower(), [])
                if named and parts.end(1) > parts.end(2):
                    return Matcher(selector).filter(named)
                # Nothing outside the `.menu` of `.menu li > a` need be searched.
                if 0 < len(named) <= _MOST_ROOTS and not _LEAVES_SUBTREE.search(selector):
                    found = [element for root in named for element in root.select(selector)]
                    return found if len(named) == 1 else list(dict.fromkeys(found))
            return self._document.select(selector)
        except (ValueError, RecursionError):
            return None


def grouped(elements: list[Element], name: str) -> Iterable[tuple[str, list[Element]]]:
    """Elements by the value of an attribute."""
    groups = defaultdict(list)
    for element in elements:
        groups[element.attr(name) or ""].append(element)
    return groups.items()
