"""One pass over the body that yields its boxes, its runs and the places where lines are cut."""

import re
from collections import deque
from collections.abc import Sequence
from io import StringIO
from sys import intern
from typing import NamedTuple

from turbohtml import Document, Element, Text

from midashi.page.css.cascade import Cascade
from midashi.page.css.computed import Computed
from midashi.page.document import TEXTLESS, body_nodes, body_of
from midashi.page.images import is_icon
from midashi.page.model import IMAGE, Box, Run

SOFT_BREAK = "\u2028"
"""Stands in a run's white space for a `<br>` that cuts no line. A second one does."""

_ENOUGH_SPACE = 1000
_SPECIAL = TEXTLESS | {"a", "br", "img", "input", "button"}
_BLANK_LINE = re.compile(r"(?<=\S)(?=[^\S\n]*+\n[^\S\n]*+\n)")
_CAPITAL_LABEL = re.compile(r"\s*+([A-Z][A-Z\s.'&-]{1,40}+:)(?=\s++[^a-z]{0,3}[A-Z]?[a-z])")


class Flow(NamedTuple):
    text: str
    boxes: list[Box]
    computed: list[Computed]
    """One for each box."""
    runs: list[Run]
    stretches: deque[list[int]]
    """Each is a block, and then its visible runs between one cut and the next."""
    labels: set[int]
    """Runs such as `NOTE:`, split from their text node because they lead a paragraph."""
    redundant: set[int]
    """The runs that are drawn but not read."""


def walk(document: Document, cascade: Cascade) -> Flow:
    element = body_of(document)
    given = cascade.given.get
    current = cascade.body()
    style = current.style
    box = Box(element.tag, -1, 0, 0, 0, 0, element.attr("class") or "", style, element)
    boxes, computed = [box], [current]
    runs: list[Run] = []
    stretches: deque[list[int]] = deque()
    written = StringIO()
    write = written.write
    stretch: list[int] = []
    labels: set[int] = set()
    redundant: set[int] = set()
    index = newest = position = 0
    link = -1
    outer_links: list[int] = []
    blocks = [0]
    space = ""  # White space that waits for the next run.
    data = ""
    cut = True
    interrupted = -1, 0, ""  # A box out of the flow inside a line, with the state that it found.

    for node in body_nodes(document):
        if type(node) is Text:
            data = node.text  # Unlike `data`, it leaves no copy in the tree.
            if cut and data.isspace():
                continue
        parent = node.parent
        while parent is not element:
            box.end = position
            box.last = newest
            if style.cuts:
                blocks.pop()
                if index == interrupted[0] and len(stretches) == interrupted[1]:
                    cut, space = False, interrupted[2]  # It showed nothing, so the line goes on.
                else:
                    cut, space = True, ""
            elif current.off_screen:
                space += "\n"
            if index == link:
                link = outer_links.pop()
            index = box.parent
            box = boxes[index]
            current = computed[index]
            element, style = box.element, box.style

        if type(node) is Text:
            piece = "".join(data.split())
            if not piece:
                if not (cut or current.undisplayed) and len(space) < _ENOUGH_SPACE:
                    space += data
                continue
            write(piece)
            if style.preformatted:
                texts: Sequence[str] = _BLANK_LINE.split(data)
            elif cut and ":" in data and link < 0 and (label := _CAPITAL_LABEL.match(data)):
                texts = label[0], data[label.end() :]
                labels.add(len(runs))
            else:
                texts = (data,)
            for text in texts:
                if text is not data:
                    piece = "".join(text.split())
                if not style.hidden:
                    if space:
                        text, space = space + text, ""
                    if not piece:
                        space = text
                    elif cut or (style.preformatted and _opens_with_blank_line(text)):
                        cut, stretch = False, [blocks[-1], len(runs)]
                        stretches.append(stretch)
                    else:
                        stretch.append(len(runs))
                elif style.redundant and piece:
                    redundant.add(len(runs))
                if piece:
                    start = position
                    position += len(piece)
                    runs.append(Run(start, position, text, index, link))
        elif type(node) is Element:
            element = node
            tag = intern(node.tag)
            key = (tag, *own) if (own := given(node)) else tag
            current = current.children.get(key) or cascade.compute(current, key)
            style = current.style
            box = Box(
                tag, index, box.depth + 1, position, 0, 0, node.attr("class") or "", style, node
            )
            index = newest = newest + 1
            boxes.append(box)
            computed.append(current)
            if style.cuts:
                if style.floated and not cut:
                    interrupted = index, len(stretches), space
                cut, space = True, ""
                blocks.append(index)
            elif current.off_screen:
                space += "\n"
            if tag not in _SPECIAL:
                continue
            if style.display == "inline-block" and not space:
                space = " "  # Controls and menu links stand apart without white space.
            if tag == "a":
                if node.attr("href") is not None:
                    outer_links.append(link)
                    link = index
            elif tag == "br":
                if current.undisplayed:
                    continue
                if (link >= 0 or current.roles.unbroken) and SOFT_BREAK not in space:
                    space += SOFT_BREAK
                else:
                    cut, space = True, ""
            elif tag == "img":
                if not style.hidden:
                    if cut or (link < 0 and not current.roles.unbroken and is_icon(box)):
                        cut, stretch = False, [blocks[-1]]
                        stretches.append(stretch)
                    stretch.append(len(runs))
                elif style.redundant:
                    redundant.add(len(runs))
                write(IMAGE)
                runs.append(Run(position, position + 1, IMAGE, index, link))
                position += 1
                space = space and " "

    while index >= 0:
        box = boxes[index]
        box.end, box.last = position, newest
        index = box.parent
    return Flow(written.getvalue(), boxes, computed, runs, stretches, labels, redundant)


def _opens_with_blank_line(text: str) -> bool:
    return text.count("\n", 0, len(text) - len(text.lstrip())) > 1
