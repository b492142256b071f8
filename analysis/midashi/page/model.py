"""A page as every system sees it: its text, elements, text runs and lines."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from itertools import count
from operator import attrgetter

from msgspec import Struct
from turbohtml import Document, Element, Node

from midashi.structure import Span

IMAGE = "\ufffc"
"""What an `<img>` gives to the page text."""

SCREEN_WIDTH = 1366
SCREEN_HEIGHT = 768
"""In px. Styles are resolved, and snapshots laid out, for this screen."""

BOLD = 600
"""The least `Style.weight` that is bold."""

_CHARACTER = re.compile(r"\s*+\S|\s++")


class Style(Struct, frozen=True, gc=False):
    """How an element looks on the screen. Lengths are in px, colours 0xRRGGBB."""

    display: str = "inline"
    hidden: bool = False
    """By `display` or `visibility`, its own or an ancestor's, or because it is `redundant`."""
    size: float = 16.0
    weight: int = 400
    italic: bool = False
    underline: bool = False
    uppercase: bool = False
    family: str = ""
    color: int = 0x000000
    background: int = 0xFFFFFF
    """The nearest painted background, its own or an ancestor's."""
    background_image: bool = False
    align: str = "left"
    floated: bool = False
    """Floated, or positioned out of the flow."""
    indent: float = 0.0
    """Left margins and paddings, summed from the root."""
    space_above: float = 0.0
    space_below: float = 0.0
    border_above: bool = False
    border_below: bool = False
    width: float | None = None
    """Of an image, if CSS sets it. `image_size` also reads the attributes."""
    height: float | None = None
    struck: bool = False
    preformatted: bool = False
    """Its line breaks are kept, by `white-space`."""
    vertical_align: str = ""
    """`super` or `sub`, on the raised or lowered element itself."""
    list_style: str = ""
    """The `list-style-type` keyword that the page sets, such as `none`, or empty."""
    content_url: str = ""
    """Of an image, the picture that CSS `content` puts in its place."""
    cuts: bool = False
    """Lines are cut before and after it."""
    redundant: bool = False
    """Drawn but not read: a ruby reading, an edit link, a permalink sign, a formula's copy."""
    folded: str = ""
    """How the page keeps this very element from view: by `display`, by `visibility`, or by
    `clipping`, which hides nothing from the model. `opened` if it is collapsed content."""


class Box(Struct, gc=False):
    """One element of the body. `Page.boxes` holds them in document order."""

    tag: str
    parent: int
    """Index in `Page.boxes`; -1 for the body."""
    depth: int
    start: int
    end: int
    last: int
    """Index of its last descendant, or its own if it has none."""
    classes: str
    style: Style
    element: Element

    @property
    def span(self) -> Span:
        return self.start, self.end

    @property
    def alt(self) -> str:
        """An image's alternative text, with white space collapsed."""
        return " ".join((self.element.attr("alt") or "").split())


class Run(Struct, frozen=True, gc=False):
    """A text node that is not all white space, or an image. Runs tile the page text.

    A text node is several runs where a line may end inside it: at blank lines in `pre`, and after
    a leading label in capitals.
    """

    start: int
    end: int
    text: str
    """With its white space, including that of blank nodes before it; `IMAGE` for an image."""
    box: int
    """The parent element of a text, or the image itself."""
    link: int
    """The `<a href>` box around it, or -1."""


class Line(Struct, frozen=True, gc=False):
    """A line (§5.2) with the 14 attributes of Table 3. Hidden text makes no line."""

    start: int
    end: int
    text: str
    """Readable: white space collapsed, images as their `alt`."""
    first_run: int
    last_run: int
    """Inclusive."""
    block: int
    """The innermost box around it that cuts lines."""
    box: int
    """The innermost box around all of it."""

    heading_tag: str
    """`h1` to `h6`, by tag or by `role=heading`, or empty."""
    list_tag: str
    """`ul` or `ol` for a line in a list item, or empty."""
    definition_tag: str
    """`dt`, `dd`, or empty."""
    size: float
    emphasis: bool
    """Wholly bold or italic."""
    link: bool
    """Wholly a link."""
    classes: str
    color: int
    background: int
    symbol: str
    """The leading symbol (■, ※, ・), or empty."""
    number: str
    """The pattern of the leading number, equal for `1.` and `2.`, or empty."""
    brackets: str
    """The pair of brackets it opens with (【】), or empty."""
    underline: bool
    indent: float

    style: Style = Style()
    """Of its longest run of text."""
    length: int = 0
    """How many characters of the page text it shows: its span less what is hidden inside."""
    ordinal: int = 0
    """The value of the last part of the leading number."""
    table: int = -1
    """The data table box around it (§5.1), or -1."""
    image: bool = False
    """Images and no text."""
    separator: bool = False
    """A separator between links (Table 1)."""
    run_in: bool = False
    """A styled lead split from its paragraph, which is the next line."""
    continues: bool = False
    """It flows on from the line before: a separator, what follows one, or a run-in's paragraph."""

    @property
    def span(self) -> Span:
        return self.start, self.end


@dataclass(frozen=True, eq=False, repr=False)
class Page:
    """Treat all of it as read-only: systems share one `Page`."""

    text: str
    """The page text, in which every span is counted."""
    title: str
    boxes: list[Box]
    runs: list[Run]
    lines: list[Line]
    document: Document
    source: bytes
    """The markup as it was read; `document.encoding` decodes it."""
    url: str = ""
    """The address that it was read with."""
    reading_seconds: float = 0.0
    """What it took to build from its markup, which counts towards a system's time."""

    @cached_property
    def text_sha256(self) -> str:
        return sha256(self.text.encode()).hexdigest()

    @cached_property
    def line_starts(self) -> list[int]:
        return [line.start for line in self.lines]

    @cached_property
    def box_of(self) -> dict[Node, int]:
        """The index in `boxes` of each element that has a box."""
        return {box.element: index for index, box in enumerate(self.boxes)}

    @cached_property
    def collapsed(self) -> list[int]:
        """The boxes that the page hides until a click or a script, and that are read as shown."""
        return [index for index, box in enumerate(self.boxes) if box.style.folded == "opened"]

    @cached_property
    def fonts(self) -> list[int]:
        """A number for each line, equal for lines set in the same type."""
        return numbered(
            (n.size, (s := n.style).weight, s.italic, s.uppercase, s.family, n.emphasis, n.image)
            for n in self.lines
        )

    @cached_property
    def looks(self) -> list[int]:
        """A number for each line, equal for lines that look alike: in type, colours, alignment."""
        return numbered(
            (font, n.color, n.background, n.underline, n.link, n.style.align)
            for font, n in zip(self.fonts, self.lines, strict=True)
        )

    def span_of(self, lines: range) -> Span:
        """From the first to the last of some lines, of which there is at least one."""
        return self.lines[lines[0]].start, self.lines[lines[-1]].end

    def runs_in(self, span: Span) -> range:
        """Indexes of the runs, hidden ones too, that share text with a span."""
        first = bisect_right(self.runs, span[0], key=attrgetter("end"))
        after = bisect_left(self.runs, span[1], key=attrgetter("start"))
        return range(first, after if span[0] < span[1] else first)

    def lines_in(self, span: Span) -> range:
        """Indexes of the lines that share text with a span."""
        first = bisect_right(self.line_starts, span[0]) - 1
        if first < 0 or self.lines[first].end <= span[0]:
            first += 1
        return range(first, bisect_left(self.line_starts, span[1]))

    def quote(self, span: Span, *, alts: bool = True) -> str:
        """The readable text of a span. Hidden text is left out, unless there is no other.

        Without `alts`, images give no words and hidden text never stands in.
        """
        pieces: list[str] = []
        for line in map(self.lines.__getitem__, self.lines_in(span)):
            part = max(span[0], line.start), min(span[1], line.end)
            is_whole = part == line.span and (alts or self.text.find(IMAGE, *part) < 0)
            if text := line.text if is_whole else self._read(part, hidden=False, alts=alts):
                if pieces and not (line.continues and self._joins(pieces[-1], text, line)):
                    pieces.append(" ")
                pieces.append(text)
        return "".join(pieces) if pieces or not alts else self._read(span, hidden=True, alts=True)

    def _joins(self, before: str, text: str, line: Line) -> bool:
        """Whether a line goes on from the text before it with no space, as Japanese does."""
        joint = self.runs[line.first_run - 1].text[-1] + self.runs[line.first_run].text[0]
        return is_wide(before[-1]) and is_wide(text[0]) and joint == joint.strip()

    def _read(self, span: Span, *, hidden: bool, alts: bool) -> str:
        start, end = span
        pieces = []
        for run in map(self.runs.__getitem__, self.runs_in(span)):
            box = self.boxes[run.box]
            if box.style.hidden != hidden:
                continue
            if box.tag == "img":
                pieces.append(f" {box.alt} " if alts else " ")
            elif start <= run.start and run.end <= end:
                pieces.append(run.text)
            else:
                characters = _CHARACTER.findall(run.text)
                pieces += characters[max(0, start - run.start) : end - run.start]
        return " ".join("".join(pieces).split())


def is_wide(character: str) -> bool:
    """Whether it is of Japanese or Chinese, which are written without spaces."""
    return (
        "\u3001" <= character <= "\u9fff"
        or "\uf900" <= character <= "\ufaff"
        or "\uff01" <= character <= "\uff9f"
        or "\U00020000" <= character <= "\U0003ffff"
    )


def numbered(keys: Iterable[Hashable]) -> list[int]:
    """Numbers from 0, equal where the keys are."""
    numbers: defaultdict[Hashable, int] = defaultdict(count().__next__)
    return list(map(numbers.__getitem__, keys))
