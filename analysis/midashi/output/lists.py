"""The numbers that a browser gives to the items of a list."""

from collections.abc import Sequence
from string import ascii_lowercase, ascii_uppercase

from midashi.output.elements import integer, outermost
from midashi.page import Box

LIST_TAGS = frozenset(("ul", "ol", "menu", "dir"))

_ALPHABETS = {
    "lower-alpha": ascii_lowercase,
    "lower-latin": ascii_lowercase,
    "upper-alpha": ascii_uppercase,
    "upper-latin": ascii_uppercase,
    "lower-greek": "αβγδεζηθικλμνξοπρστυφχψω",
    "hiragana": "あいうえおかきくけこさしすせそたちつてと",
    "katakana": "アイウエオカキクケコサシスセソタチツテト",
    "hiragana-iroha": "いろはにほへとちりぬるをわかよたれそつね",
    "katakana-iroha": "イロハニホヘトチリヌルヲワカヨタレソツネ",
    "cjk-ideographic": "一二三四五六七八九十",
}
_NUMBERED = {*_ALPHABETS, "lower-roman", "upper-roman", "decimal", "decimal-leading-zero"}
_TYPES = {"a": "lower-alpha", "A": "upper-alpha", "i": "lower-roman", "I": "upper-roman"}
_ROMAN = (
    ("", "x", "xx", "xxx", "xl", "l", "lx", "lxx", "lxxx", "xc"),
    ("", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix"),
)


def item_numbers(boxes: Sequence[Box], index: int) -> dict[int, int]:
    """The number of each item's box; nothing if the list has bullets."""
    box = boxes[index]
    if box.tag != "ol" and box.style.list_style not in _NUMBERED:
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
    kind = item.style.list_style
    if kind not in _NUMBERED:
        kind = _TYPES.get(item.element.attr("type") or outer.element.attr("type") or "", "")
    if 0 < number <= len(_ALPHABETS.get(kind, "")):
        return _ALPHABETS[kind][number - 1]
    if kind.endswith("roman") and 0 < number < 100:
        label = _ROMAN[0][number // 10] + _ROMAN[1][number % 10]
        return label if kind == "lower-roman" else label.upper()
    return str(number)
