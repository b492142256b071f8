"""The links, emphasis, code and other inline markup around a box's text, by tag and by style."""

from msgspec.structs import replace

from midashi.output.pieces import DEL, EM, STRONG, Inline, Place
from midashi.page import IMAGE, Box, Line, Page, Style
from midashi.page.model import BOLD

_BOLD_TAGS = frozenset(("b", "strong"))
_LABEL_TAGS = frozenset("dt h1 h2 h3 h4 h5 h6".split())
"""Set in bold where they open no section."""
_ITALIC_TAGS = frozenset("i em cite dfn var".split())
_CODE_TAGS = frozenset("code kbd samp tt".split())
INLINE_TAGS = _BOLD_TAGS | _LABEL_TAGS | _ITALIC_TAGS | _CODE_TAGS | {"a", "q", "sup", "sub", "del"}
_STRUCK_CLASSES = frozenset(
    "line-through text-decoration-line-through strikethrough strike".split()
)
"""They tell where the stylesheet was not saved."""
_KEPT_IN_CODE = ("a", "sup", "sub", "del")

_REGULAR = 400
_FIRST_LINES = 9
_MOST_INLINES = 10


class Inlines:
    def __init__(self, page: Page) -> None:
        self._page = page
        self._labels: dict[int, int] = {}

    def inside(self, index: int, place: Place) -> Place:
        """The place inside a box, given the place around it."""
        box, inlines = self._page.boxes[index], place.inlines
        above = self._page.boxes[box.parent].style
        added = self._opened_by(index, box, above, in_table=place.grid is not None)
        if not inlines:
            return replace(place, inlines=tuple(added)) if added else place
        inlines = tuple(inline for inline in inlines if self._reaches(inline, box, above))
        if inlines and inlines[-1].tag == "code":  # Markdown has no markup inside code.
            outside = (each for each in added if each.tag in _KEPT_IN_CODE and each not in inlines)
            inlines = (*inlines[:-1], *outside, inlines[-1])
        else:
            inlines += tuple(inline for inline in added if inline not in inlines)
        inlines = inlines[-_MOST_INLINES:]
        return place if inlines == place.inlines else replace(place, inlines=inlines)

    def _opened_by(self, index: int, box: Box, above: Style, *, in_table: bool) -> list[Inline]:
        tag, style = box.tag, box.style
        by_style = tag in ("span", "font") and not style.cuts
        added = []
        if tag == "dt" and "sig" in box.classes.split():  # A signature, as Sphinx writes it.
            return [Inline("code", index)]
        if (
            (tag in _BOLD_TAGS and style.weight > _REGULAR)
            or (tag in _LABEL_TAGS and not in_table)
            or (by_style and style.weight >= BOLD > above.weight)
        ):
            added.append(STRONG)
        if style.italic and (tag in _ITALIC_TAGS or (by_style and not above.italic)):
            added.append(EM)
        if style.struck or tag == "del" or (box.classes and is_struck_by_class(box)):
            added.append(DEL)
        if tag in ("sup", "sub", "q"):  # Resets raise text by position, which styles do not tell.
            added.append(Inline(tag, index))
        elif style.vertical_align and not style.cuts:
            added.append(Inline(style.vertical_align[:3], index))
        if tag == "a":
            added.append(Inline(tag, index))
        elif tag in _CODE_TAGS and IMAGE not in self._page.text[box.start : box.end]:
            added.append(Inline("code", index))
        return added

    def _reaches(self, inline: Inline, box: Box, above: Style) -> bool:
        """A style may undo emphasis. A link around a whole card is written on one of its lines."""
        style = box.style
        if inline.tag == "a":
            is_label = not style.cuts or box.start <= self._label(inline.box) < box.end
            return is_label and box.tag != "a"
        if inline is STRONG:
            return style.weight > _REGULAR or style.weight >= above.weight
        if inline is DEL:
            return style.struck or not above.struck
        return inline is not EM or style.italic

    def _label(self, link: int) -> int:
        """Where a link's most prominent line starts."""
        if link not in self._labels:
            box = self._page.boxes[link]
            lines = [self._page.lines[n] for n in self._page.lines_in(box.span)[:_FIRST_LINES]]
            self._labels[link] = max(box.start, max(lines, key=_prominence).start if lines else 0)
        return self._labels[link]


def is_struck_by_class(box: Box) -> bool:
    classes = box.classes
    return ("strike" in classes or "line-" in classes) and not _STRUCK_CLASSES.isdisjoint(
        classes.split()
    )


def _prominence(line: Line) -> tuple[bool, bool, float, bool]:
    return not line.image, bool(line.heading_tag), line.size, line.emphasis
