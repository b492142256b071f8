"""Blocks of code: their lines as written, their language, and no line numbers."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from turbohtml import Element, Text

from midashi.output.elements import is_undisplayed
from midashi.page import Box, Page
from midashi.page.document import TEXTLESS

_MONOSPACE = re.compile("mono|courier|consol|menlo|monaco", re.IGNORECASE)
_GUTTER = re.compile(
    r"gutter|line-?n(?:o|um)|blob-num|ln-n|crayon-num|\b(?:ln|lnt|gl)\b|select(?:: ?|-)none",
    re.IGNORECASE,
)
_DIGITS = re.compile("[0-9]+")
_CODE_CELL = re.compile(r"code(?!\w)")
_LANGUAGE = re.compile(
    r"(?:\b(?:language|lang|highlight-source|highlight-text|highlight|hljs)-|\bbrush: ?"
    r"|\b(?:sourceCode|hljs|highlight) )"
    r"(?!(?:default|none|plain|plaintext|nohighlight|auto|undefined|wrap\w*|notranslate|highlight|ln)\b)"
    r"((?:objective-|shell-)?[\w+#]+)(?![\w-])"
)
_NAMED_ALONE = frozenset(
    "bash c cpp csharp css diff go haskell html java javascript js json kotlin perl php python r "
    "ruby rust scala sh shell sql swift toml ts typescript xml yaml".split()
)
"""Languages that stand as a class with no prefix."""
_NO_CODE = TEXTLESS | {"button"}
_EDGE = "\0"
"""Ends a line, if one has begun. The parser lets no such character through."""
_WRAPPERS = 5
"""How many elements around a block may name its language."""


class CodeBlock(NamedTuple):
    box: int
    language: str


class CodeLine(NamedTuple):
    start: int
    end: int
    text: str


def is_code(page: Page, index: int) -> bool:
    box = page.boxes[index]
    if box.tag == "table":
        return _is_listing(page, box)
    if box.tag in ("pre", "xmp", "listing", "plaintext"):
        return True
    if box.tag == "code":
        is_listing = box.style.preformatted or "language-" in box.classes
        breaks = is_listing and "\n" in box.element.text.strip()
        return breaks or (box.last > index and bool(box.element.select_one("br, div")))
    # Only as a whole: lines of an editor that are blocks of their own inherit the same style.
    return box.style.preformatted and box.style.cuts and bool(_MONOSPACE.search(box.style.family))


def gutters_beside_code(page: Page) -> Iterator[int]:
    """The boxes that stand next to a block of code, or to its wrapper, and number its lines."""
    for code in page.document.iter_elements("pre"):
        for near in (code, code.parent):
            for siblings in (near.previous_siblings, near.next_siblings) if near else ():
                element = next((each for each in siblings if isinstance(each, Element)), None)
                index = page.box_of.get(element) if element else None
                if index and is_gutter(page, page.boxes[index]):
                    yield index


def is_gutter(page: Page, box: Box) -> bool:
    """It holds only the numbers of lines of code."""
    if not _DIGITS.fullmatch(page.text, box.start, box.end):
        return False
    names = box.classes + " " + (box.element.attr("style") or "")
    return bool(_GUTTER.search(names)) or (box.tag in ("td", "div") and _counts_lines(box.element))


def _counts_lines(element: Element) -> bool:
    numbers = " ".join(element.strings).split()
    return len(numbers) > 1 and numbers == [str(n) for n in range(1, len(numbers) + 1)]


def _is_listing(page: Page, table: Box) -> bool:
    """Highlighters set code in two columns, with the numbers of its lines in the first."""
    first = table.element.select_one("tr")
    cells = [cell for cell in first or () if isinstance(cell, Element)]
    if len(cells) != 2:
        return False
    numbers, code = (page.boxes[page.box_of[cell]] for cell in cells)
    drawn_by_css = numbers.start == numbers.end and _GUTTER.search(numbers.classes)
    return bool(
        (drawn_by_css or is_gutter(page, numbers))
        and (_CODE_CELL.search(code.classes) or code.element.select_one("pre, code, .crayon-pre"))
    )


def language_of(page: Page, index: int) -> str:
    element = page.boxes[index].element
    inner = islice(element.iter_elements(("pre", "code")), 4)
    for each in [*reversed(list(inner)), element, *islice(element.ancestors, _WRAPPERS)]:
        if not isinstance(each, Element) or each.tag == "body":
            break
        named = each.attr("data-language") or each.attr("data-lang")
        if each.tag == "pre":
            named = named or each.attr("lang")
        if found := _LANGUAGE.search(f"language-{named}" if named else each.attr("class") or ""):
            return found[1].lower()
        if each.tag in ("pre", "code"):
            for name in _NAMED_ALONE.intersection((each.attr("class") or "").lower().split()[:1]):
                return name
    return ""


def code_lines(page: Page, index: int) -> Iterator[CodeLine]:
    """Read from the tree, as runs lack the white space that follows a line's end."""
    start = end = page.boxes[index].start
    line = ""
    for position, text in [*_fragments(page, index), (0, _EDGE)]:
        for number, part in enumerate(("\n" * bool(line) if text == _EDGE else text).split("\n")):
            if number:
                yield CodeLine(start, end, line.replace("\xa0", " ").rstrip())
                start, line = end, ""
            if length := len("".join(part.split())):
                start = start if start < end else position
                end = position = position + length
            line += part


def _fragments(page: Page, index: int) -> Iterator[tuple[int, str]]:
    """The shown text in order, each bit with its position, and `_EDGE` around each block."""
    box = page.boxes[index]
    position, inner = box.start, index + 1
    is_row = "flex" in box.style.display and box.tag not in ("pre", "code")
    for node in box.element:
        if type(node) is Text:
            text = node.data
            if not box.style.hidden and not (text.isspace() and _only_lays_out(box, text)):
                yield position, text
            position += len("".join(text.split()))
        elif type(node) is Element:
            child = page.boxes[inner]
            is_line = child.style.cuts and not (is_row or child.tag == "td" or child.style.floated)
            if is_undisplayed(child) or child.tag in _NO_CODE or is_gutter(page, child):
                pass
            elif child.tag == "br":
                yield position, "\n"
            elif not is_line:
                yield position, "^" * (child.tag == "sup")
                yield from _fragments(page, inner)
            else:
                yield position, _EDGE
                is_blank = ("line" in child.classes and not len(node)) or (
                    child.tag == "tr" and child.start == child.end
                )
                yield from [(position, "\n")] if is_blank else _fragments(page, inner)
                yield position, _EDGE
            position, inner = child.end, child.last + 1


def _only_lays_out(box: Box, space: str) -> bool:
    """White space between blocks, which a browser does not draw."""
    if box.style.display in ("grid", "flex") or box.tag in ("table", "tbody", "tr"):
        return True
    return "\n" in space and box.style.cuts and not box.style.preformatted
