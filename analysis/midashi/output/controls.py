"""The words on buttons, menus and icons, which are no part of the page text."""

import re

from midashi.output.tables import TableCell
from midashi.page import Box

CONTROL_TAGS = frozenset(("input", "select", "button", "svg"))

_MOST_OPTIONS = 20
_SIGNS = {
    "✓": re.compile(r"(?:^|[\s_-])(?:check|checkmark|tick)(?![a-z])"),
    "✗": re.compile(r"(?:^|[\s_-])(?:times|xmark|cross)(?![a-z])|\b(?:bi|lucide|icon)-x\b"),
}
"""By the classes that icon sets give them."""


def label_of(box: Box, cell: TableCell | None, *, spoken: bool) -> str:
    """What a control shows. `spoken` adds what a screen reader would: a menu's other choices, and
    the names of links and buttons that show only an icon. Alone in a cell, an icon is a value.
    """
    element, label = box.element, None
    is_value = cell is not None and not cell.length and not cell.filled
    if box.tag == "select":
        chosen = element.select_one("option[selected]") or element.select_one("option")
        options = element.select("option")[:_MOST_OPTIONS] if spoken else [chosen]
        label = " / ".join(each.attr("label") or each.text for each in options if each)
    elif box.tag == "input":
        kind = (element.attr("type") or "text").lower()
        if kind in ("submit", "button", "reset", "image") or (cell and kind in ("text", "number")):
            label = element.attr("alt" if kind == "image" else "value")
        elif kind == "checkbox" and (element.attr("disabled") is not None or is_value):
            label = "☑" if element.checked else "☐"
    elif box.start == box.end and (spoken if box.tag in ("a", "button") else is_value):
        title = element.select_one("title")
        label = element.attr("aria-label") or (title.text if title else element.attr("title"))
        label = label or next((sign for sign in _SIGNS if _SIGNS[sign].search(box.classes)), "")
    return "" if box.style.hidden or not label else " ".join(label.split())
