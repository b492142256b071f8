"""What parts one piece of text from the next, where the markup does not say it outright."""

import re

from midashi.output.pieces import LINE, NO_GAP, PARAGRAPH, SPACE, Place
from midashi.page import Box, Page
from midashi.page.assets import authored_address

_PHRASING = frozenset("a b code del em i ins label s small span strong sub sup time".split())
_FIELDS = frozenset("a button del ins label s strike time".split())
"""No number goes on across the edge of one."""
_NUMBER = re.compile(r"[\d$£¥€￥]")
_NEW_WORD = re.compile(r"[A-Za-z\d%)][A-Z\d$£¥€]|[.!?][A-Z$£¥€]")
_GOES_ON = re.compile(r"[$£¥€￥]\d|\d%|\w[.,、。]")
_LONGEST_LABEL = 60


def gap_between_blocks(page: Page, first: int, before: Place, second: int, place: Place) -> int:
    """Blocks side by side make a line; a term and its definition, or an item, a paragraph."""
    is_apart = place.containers is not before.containers or place.cell is not before.cell
    if is_apart or place.code or before.code:
        return PARAGRAPH
    if place.cell and place.cell.has_sign:
        return NO_GAP
    left, right = page.boxes[first], page.boxes[second]
    if first != second and _are_side_by_side(page, first, second, in_cell=bool(place.cell)):
        return SPACE
    if left.tag == "dt" and right.tag == "dd":
        return LINE
    in_item = bool(place.containers) and place.containers[-1].item >= 0
    return LINE if in_item and left.tag != "p" and right.tag != "p" else PARAGRAPH


def _are_side_by_side(page: Page, first: int, second: int, *, in_cell: bool) -> bool:
    """In a flexible row, or in a row of a layout table after a label."""
    left, right = page.boxes[first], page.boxes[second]
    if left.tag in _PHRASING or right.tag in _PHRASING:
        return _row(page, first) == _row(page, second)
    if not in_cell and left.end - left.start > _LONGEST_LABEL:
        return False
    cell = _cell(page, left)
    other = _cell(page, right) if cell else None
    if not cell or not other or cell.parent != other.parent:
        return False
    return in_cell or len(page.lines_in(cell.span)) == 1


def _row(page: Page, index: int) -> int:
    """The block that sets this one beside others, or else itself."""
    box = page.boxes[index]
    if box.tag not in _PHRASING or "flex" not in page.boxes[box.parent].style.display:
        return index
    index = box.parent
    while index > 0 and not page.boxes[index].style.cuts:  # An `inline-flex` is in a sentence.
        index = page.boxes[index].parent
    return index


def _cell(page: Page, box: Box) -> Box | None:
    """The cell that the block is, or fills."""
    while box.style.display != "table-cell":
        around = page.boxes[box.parent]
        if box.parent < 0 or around.start != box.start or around.end != box.end:
            return None
        box = around
    return box


def are_one_value(before: str, text: str) -> bool:
    """Blocks side by side are parts of one price, or a word and its full stop."""
    return bool(_GOES_ON.fullmatch(before[-1:] + text[:1]))


def are_two_fields(page: Page, first: int, before: str, second: int, text: str) -> bool:
    """Texts in two boxes touch, and only a margin, which the page may not have been saved with,
    would keep them apart: a rating and its count, a date and its category, two links.
    """
    if text[0] in ".,;:)]、。" or before[-1] in "([":
        return False
    closed, opened = _edges(page, first, second)
    for side, words, other in (closed, before, text[0]), (opened, text, before[-1]):
        if side and side[0].tag == "img" and len(words) > 1 and other.isalnum():
            return True
    links = [box for box in (*closed, *opened) if box.tag == "a"]
    if len({authored_address(link.element, "href") for link in links}) > 1:
        return True
    is_resized = page.boxes[first].style.size != page.boxes[second].style.size
    if is_resized and before[-1].isdigit() and text[0].isdigit():  # Raised by its position.
        return True
    if len(before) == 1 and not (before.isdigit() and _are_unlike(closed, opened)):
        return False  # An initial, or a word or number that is set sign by sign.
    if before[-1].isdigit() and _NUMBER.match(text):
        return any(
            box.classes or box.tag in _FIELDS or box.style.display != "inline"
            for box in closed + opened
        )
    if closed and opened and closed[-1].tag == "time":
        return True
    is_apart = (closed and opened) or (" " in before and " " in text)  # Unlike Git<b>Hub</b>.
    return bool(is_apart and _NEW_WORD.match(before[-1] + text[0]))


def _are_unlike(closed: list[Box], opened: list[Box]) -> bool:
    ending, starting = ({box.classes for box in side if box.classes} for side in (closed, opened))
    return ending != starting or any(box.tag in _FIELDS for box in closed + opened)


def _edges(page: Page, first: int, second: int) -> tuple[list[Box], list[Box]]:
    """The boxes that end, and those that start, between text in one box and text in another."""
    closed, opened = [], []
    while first != second:
        if first > second:
            closed.append(page.boxes[first])
            first = closed[-1].parent
        else:
            opened.append(page.boxes[second])
            second = opened[-1].parent
    return closed, opened
