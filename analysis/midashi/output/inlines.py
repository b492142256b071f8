"""The links, emphasis, code and other inline markup around a box's text, by tag and by style."""

from msgspec.structs import replace

from midashi.output.pieces import DEL, EM, STRONG, Inline, Place
from midashi.page import IMAGE, Box, Line, Page
from midashi.page.model import BOLD

_BOLD_TAGS = frozenset(("b", "strong"))
_LABEL_TAGS = frozenset("dt h1 h2 h3 h4 h5 h6".split())
"""Set in bold where they open no section."""
_ITALIC_TAGS = frozenset("i em cite dfn var".split())
_CODE_TAGS = frozenset("code kbd samp tt".split())
INLINE_TAGS = _BOLD_TAGS | _LABEL_TAGS | _ITALIC_TAGS | _CODE_TAGS | {"a", "q"}

_REGULAR = 400
_FIRST_LINES = 9


class Inlines:
    def __init__(self, page: Page) -> None:
        self._page = page
        self._labels: dict[int, int] = {}

    def inside(self, index: int, place: Place) -> Place:
        """The place inside a box, given the place around it."""
        box = self._page.boxes[index]
        tag, style, inlines = box.tag, box.style, place.inlines
        if inlines and inlines[-1].tag == "code":  # Markdown has no markup inside code.
            if tag == "a":
                inlines = (*_unlinked(inlines[:-1]), Inline(tag, index), inlines[-1])
            return replace(place, inlines=inlines)
        if inlines:
            inlines = tuple(inline for inline in inlines if self._reaches(inline, box))
        above = self._page.boxes[box.parent].style
        by_style = tag in ("span", "font") and not style.cuts
        added = []
        if (
            (tag in _BOLD_TAGS and style.weight > _REGULAR)
            or (tag in _LABEL_TAGS and not place.grid)
            or (by_style and style.weight >= BOLD > above.weight)
        ):
            added.append(STRONG)
        if style.italic and (tag in _ITALIC_TAGS or (by_style and not above.italic)):
            added.append(EM)
        if style.struck:
            added.append(DEL)
        if style.vertical_align and not style.cuts:
            added.append(Inline(style.vertical_align[:3]))
        if tag == "a":
            inlines = _unlinked(inlines)
            added.append(Inline(tag, index))
        elif tag == "q":
            added.append(Inline(tag))
        elif tag in _CODE_TAGS and IMAGE not in self._page.text[box.start : box.end]:
            added.append(Inline("code", index))
        inlines += tuple(inline for inline in added if inline not in inlines)
        return place if inlines == place.inlines else replace(place, inlines=inlines)

    def _reaches(self, inline: Inline, box: Box) -> bool:
        """A style may undo emphasis. A link around a whole card is written on one of its lines."""
        style = box.style
        if inline.tag == "a" and style.cuts:
            return box.start <= self._label(inline.box) < box.end
        if inline is STRONG:
            return (
                style.weight > _REGULAR or style.weight >= self._page.boxes[box.parent].style.weight
            )
        return style.italic if inline is EM else style.struck if inline is DEL else True

    def _label(self, link: int) -> int:
        """Where a link's most prominent line starts."""
        if link not in self._labels:
            box = self._page.boxes[link]
            lines = [self._page.lines[n] for n in self._page.lines_in(box.span)[:_FIRST_LINES]]
            self._labels[link] = max(box.start, max(lines, key=_prominence).start if lines else 0)
        return self._labels[link]


def _prominence(line: Line) -> tuple[bool, bool, float, bool]:
    return not line.image, bool(line.heading_tag), line.size, line.emphasis


def _unlinked(inlines: tuple[Inline, ...]) -> tuple[Inline, ...]:
    return tuple(inline for inline in inlines if inline.tag != "a")
