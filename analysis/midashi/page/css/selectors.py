"""The elements that a selector matches on a page that nobody has touched yet."""

import re
from collections import defaultdict
from collections.abc import Iterable

from turbohtml import Document, Element
from turbohtml.query import Matcher

from midashi.page.css.values import STRING

_NEVER = ":hover"
_CONTROL = "input, select, textarea"
_UNFILLED = "[required]:not([value], select, :disabled)"
_PSEUDO_CLASSES = {
    **dict.fromkeys(
        "host host-context state popover-open indeterminate in-range out-of-range has-slotted "
        "target-current active-view-transition active-view-transition-type xr-overlay "
        "window-inactive horizontal vertical start end increment decrement single-button "
        "double-button no-button corner-present -webkit-autofill -webkit-drag -webkit-full-screen "
        "-webkit-full-screen-ancestor -webkit-full-page-media".split(),
        _NEVER,
    ),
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

_SUBJECT_NAME = re.compile(r"[^\\]*([.#][\w-]++)[\w:-]*+")
_ANCESTOR_NAME = re.compile(
    r"(?!.*(?i::scope))[^\\&]*([.#][\w-]++)[\w:-]*+(?:[ >]++[\w*:-]++)++", re.DOTALL
)
"""The `.menu` of `.menu li > a`, outside which nothing need be searched."""
_MOST_ROOTS = 16
"""They may lie inside one another, and then share elements to search."""


def respelt(selector: str) -> str:
    """The selector with only pseudo-classes that the matcher knows, if it is valid at all."""
    if ":" not in selector:
        return selector
    return _PSEUDO_CLASS.sub(
        lambda found: _PSEUDO_CLASSES[found[1].lower()] if found[1] else found[0], selector
    )


class ElementIndex:
    """A page's elements by `.class` and `#id` in lower case, which narrows most searches."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self.named: dict[str, list[Element]] = {}
        for classes, elements in grouped(document, "[class]", "class"):
            for name in classes.lower().split():
                self.named.setdefault("." + name, []).extend(elements)
        for name, elements in grouped(document, "[id]", "id"):
            self.named.setdefault("#" + name.lower(), []).extend(elements)

    def select(self, selector: str) -> list[Element] | None:
        """None if the selector is invalid."""
        try:
            if selector.endswith(("]", ")")):  # Common, and the patterns are slow to fail on it.
                return self._document.select(selector)
            if subject := _SUBJECT_NAME.fullmatch(selector):
                return Matcher(selector).filter(self.named.get(subject[1].lower(), ()))
            if ancestor := _ANCESTOR_NAME.fullmatch(selector):
                roots = self.named.get(ancestor[1].lower(), ())
                if 0 < len(roots) <= _MOST_ROOTS:
                    return list({found: 0 for root in roots for found in root.select(selector)})
            return self._document.select(selector)
        except (ValueError, RecursionError):
            return None


def grouped(document: Document, selector: str, name: str) -> Iterable[tuple[str, list[Element]]]:
    """What a selector matches, grouped by the value of an attribute."""
    groups = defaultdict(list)
    for element in document.select(selector):
        groups[element.attr(name) or ""].append(element)
    return groups.items()
