"""Japanese and Chinese put no space between words, so a line break in their source is none."""

import re
from bisect import bisect_left
from operator import attrgetter

from msgspec.structs import replace

from midashi.page.model import Box, Run, is_wide

_BREAK = re.compile(r"(?<=([^\0-\x7f]))[ \t]*+\n[ \t\n]*+(?=(.))")
_BLANKS = " \t\n"
_IN_A_SENTENCE = frozenset(
    "a abbr b big cite code del dfn em font i ins kbd mark q rb ruby s small span strong sub sup u "
    "wbr".split()
)


def close_up(stretch: list[int], runs: list[Run], boxes: list[Box]) -> None:
    """Take such breaks out of a stretch's runs, in place."""
    before = -1
    for index in stretch:
        run = runs[index]
        if run.text.isascii() or boxes[run.box].style.preformatted:
            before = -1
            continue
        if "\n" in run.text and (text := _BREAK.sub(_unless_wide, run.text)) != run.text:
            run = runs[index] = replace(run, text=text)
        if before >= 0 and _is_false_gap(runs[before], run, boxes):
            runs[before] = replace(runs[before], text=runs[before].text.rstrip(_BLANKS))
            runs[index] = replace(run, text=run.text.lstrip(_BLANKS))
        before = index


def _unless_wide(found: re.Match[str]) -> str:
    return "" if is_wide(found[1]) and is_wide(found[2]) else found[0]


def _is_false_gap(left: Run, right: Run, boxes: list[Box]) -> bool:
    if left.text[-1] not in _BLANKS and right.text[0] not in _BLANKS:
        return False
    head, tail = left.text.rstrip(_BLANKS), right.text.lstrip(_BLANKS)
    if not (is_wide(head[-1]) and is_wide(tail[0])):
        return False
    gap = left.text[len(head) :] + right.text[: -len(tail)]
    if "\n" not in gap:
        rubies = {boxes[run.box].element.closest("ruby") for run in (left, right)}
        return len(rubies) == 1 and None not in rubies
    # Between two links, tags or fields, the break is all that keeps them apart.
    if boxes[left.box].style.size != boxes[right.box].style.size:
        return False
    closed, index = [], left.box
    while boxes[index].end < right.end:
        closed.append(boxes[index])
        index = boxes[index].parent
    first, after = (bisect_left(boxes, at, key=attrgetter("start")) for at in (left.end, right.end))
    opened = [box for box in boxes[first:after] if not box.style.hidden]
    edges = closed + opened
    if any(b.tag not in _IN_A_SENTENCE or b.style.display.startswith("inline-") for b in edges):
        return False
    two_links = left.link >= 0 and right.link >= 0 and left.link != right.link
    return not (two_links or (closed and opened and any(box.classes for box in edges)))
