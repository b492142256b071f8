"""The numbers that a browser gives to the items of a list."""

from collections.abc import Sequence

from midashi.output.elements import integer, outermost
from midashi.page import Box

LIST_TAGS = frozenset(("ul", "ol", "menu", "dir"))

_TYPES = {
    "lower-alpha": "a",
    "lower-latin": "a",
    "upper-alpha": "A",
    "upper-latin": "A",
    "lower-roman": "i",
    "upper-roman": "I",
    "decimal": "1",
    "decimal-leading-zero": "1",
}
_ROMAN = (
    ("", "x", "xx", "xxx", "xl", "l", "lx", "lxx", "lxxx", "xc"),
    ("", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix"),
)


def item_numbers(boxes: Sequence[Box], index: int) -> dict[int, int]:
    """The number of each item's box; nothing if the list has bullets."""
    box = boxes[index]
    if box.tag != "ol" and box.style.list_style not in _TYPES:
        return {}
    parts = outermost(boxes, index, lambda part: part.tag == "li" or part.tag in LIST_TAGS)
    items = [part for part in parts if boxes[part].tag == "li"]
    step = 1 if box.element.attr("reversed") is None else -1
    number = integer(box, "start", 1 if step > 0 else len(items)) - step
    numbers = {}
    for item in items:
        numbers[item] = number = integer(boxes[item], "value", number + step)
    return numbers


def item_label(outer: Box, item: Box, number: int) -> str:
    """The number as it is shown: `4`, `d` or `IV`."""
    kind = _TYPES.get(item.style.list_style) or outer.element.attr("type") or "1"
    if kind in ("a", "A") and 0 < number <= 26:
        return chr(ord(kind) + number - 1)
    if kind in ("i", "I") and 0 < number < 100:
        label = _ROMAN[0][number // 10] + _ROMAN[1][number % 10]
        return label if kind == "i" else label.upper()
    return str(number)
