"""Divide flowing text further: at separators between links, and after a run-in title."""

import re

from midashi.page.markers import read_markers
from midashi.page.model import BOLD, IMAGE, Box, Run, Style
from midashi.page.walk import SOFT_BREAK

_SEPARATORS = frozenset(
    [*"->,/\\|()－＞，／＼｜（）", ">>", "＞＞", *"、・·•»›–—│¦[]［］", "::", "||", ")(", "]["]
)
"""Table 1, then the marks that serve the same end today."""
_LONGEST_TITLE = 160
_ANNOTATIONS = ("sup", "sub")
_TITLE_ENDS = tuple(".:：。?？!！-–—】］]")
_PUNCTUATED = re.compile(rf"\s*[.:：\-–—]|\s*[{SOFT_BREAK}\u3000]")


def separator_positions(runs: list[Run], text: str) -> list[int]:
    """Which of a stretch's runs separate links, or enclose links so separated."""
    last = len(runs) - 1
    found = [
        position
        for position, run in enumerate(runs)
        if run.link < 0
        and run.end - run.start < 3
        and text[run.start : run.end] in _SEPARATORS
        and (position == 0 or runs[position - 1].link >= 0)
        and (position == last or runs[position + 1].link >= 0)
    ]
    return found if any(0 < position < last for position in found) else []


def run_in_length(runs: list[Run], boxes: list[Box], *, labelled: bool) -> int:
    """How many of a stretch's runs are a title that looks unlike the text it leads into.

    `labelled` says that the first run is a label in capitals, which needs no style of its own.
    """
    first = 0
    while first < len(runs) - 1 and _is_ornament(runs[first]):
        first += 1
    opener = runs[first]
    lead = boxes[opener.box].style
    if labelled and lead.weight < BOLD:
        return 1
    length = 0
    for position in range(first + 1, len(runs)):
        run = runs[position]
        length += runs[position - 1].end - runs[position - 1].start
        if length > _LONGEST_TITLE:
            break
        box = boxes[run.box]
        if box.style is lead or run.text == IMAGE or box.tag in _ANNOTATIONS:
            continue
        on_next_row = SOFT_BREAK in run.text
        if run.link >= 0 and run.link == opener.link and not on_next_row:
            continue
        if not _stands_out(lead, box.style) or not any(map(str.isalnum, run.text)):
            continue
        # Plain text before a link or an aside differs from it too, but is no title.
        marked = not opener.box < run.box <= boxes[opener.box].last
        if marked or on_next_row or lead.weight > box.style.weight:
            return position if _reads_as_title(runs[first:position], run, lead, box.style) else 0
    return 0


def _is_ornament(run: Run) -> bool:
    """An image, bullet, number or quotation mark, which may look unlike the title after it."""
    if run.end - run.start > 8:
        return False
    text = run.text.strip()
    return not any(map(str.isalnum, text)) or read_markers(text).length >= len(text) - 1 > 0


def _stands_out(lead: Style, body: Style) -> bool:
    return (
        lead.weight > body.weight
        or lead.size > body.size
        or (lead.italic and not body.italic)
        or (lead.underline and not body.underline)
        or (lead.color != body.color and lead.weight == body.weight and lead.size == body.size)
    )


def _reads_as_title(title: list[Run], after: Run, lead: Style, body: Style) -> bool:
    if title[-1].end - title[0].start < 2:
        return False
    if title[-1].text.rstrip().endswith(_TITLE_ENDS) or _PUNCTUATED.match(after.text):
        return True
    if title[0].link >= 0 and lead.weight <= body.weight and lead.size <= body.size:
        return False
    if (joint := title[-1].text[-1] + after.text[0]).isascii() and joint.isalpha():
        return False  # Small capitals change size inside a word.
    following = after.text.lstrip()[0]
    return not (following.islower() or following in ",'’、" or "ぁ" <= following <= "ん")
