"""The words on buttons, menus and icons, which are no part of the page text."""

from midashi.page import Box

CONTROL_TAGS = frozenset(("input", "select", "button", "svg"))

_MOST_OPTIONS = 20


def label_of(box: Box, *, in_cell: bool, spoken: bool) -> str:
    """What a control shows. `spoken` adds what a screen reader would: a menu's other choices, and
    the names of links and buttons that show only an icon. In a table, an icon is a value.
    """
    element, label = box.element, None
    if box.tag == "select":
        chosen = element.select_one("option[selected]") or element.select_one("option")
        options = element.select("option")[:_MOST_OPTIONS] if spoken else [chosen]
        label = " / ".join(each.attr("label") or each.text for each in options if each)
    elif box.tag == "input":
        kind = (element.attr("type") or "").lower()
        if kind in ("submit", "button", "reset", "image"):
            label = element.attr("alt" if kind == "image" else "value")
        elif kind == "checkbox" and element.attr("disabled") is not None:  # A list of tasks.
            label = "☑" if element.checked else "☐"
    elif box.start == box.end and (in_cell if box.tag == "svg" else spoken):
        title = element.select_one("title")
        label = element.attr("aria-label") or (title.text if title else element.attr("title"))
    return "" if box.style.hidden or not label else " ".join(label.split())
