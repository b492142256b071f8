"""Small questions about a page's boxes that tables, lists and code share."""

import re
from collections.abc import Callable, Iterator, Sequence

from midashi.page import Box

_INTEGER = re.compile(r"\s*+([-+]?[0-9]{1,9})")


def outermost(boxes: Sequence[Box], index: int, test: Callable[[Box], object]) -> Iterator[int]:
    """The displayed boxes inside one that pass a test, and stand in no other that does."""
    index, last = index + 1, boxes[index].last
    while index <= last:
        box = boxes[index]
        if is_undisplayed(box):
            index = box.last
        elif test(box):
            yield index
            index = box.last
        index += 1


def is_undisplayed(box: Box) -> bool:
    """Hidden with all that it holds, which `visibility` alone does not ensure."""
    return box.style.hidden and box.style.display == "none"


def integer(box: Box, attribute: str, default: int) -> int:
    written = box.element.attr(attribute)
    number = _INTEGER.match(written) if written else None
    return int(number[1]) if number else default
