"""Headings and scopes from each line's own look: §3.1 of the heading-hierarchy paper."""

from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

from midashi.page.model import IMAGE, Line, Page
from midashi.structure import Heading, Structure
from midashi.systems.base import Parameters, System
from midashi.systems.scopes import ranked_scopes


class PageFacts:
    """What the rules need beyond a line. Default colours are those of most text, links aside."""

    def __init__(self, page: Page) -> None:
        self.page = page
        colors: Counter[int] = Counter()
        backgrounds: Counter[int] = Counter()
        for line in page.lines:
            backgrounds[line.background] += line.end - line.start
            if not line.link:
                colors[line.color] += line.end - line.start
        self.text = max(colors, key=colors.__getitem__, default=0)
        self.background = max(backgrounds, key=backgrounds.__getitem__, default=0)
        self.in_list: set[int] = set()
        self.titled: set[int] = set()
        for index, box in enumerate(page.boxes):
            if box.tag in ("ul", "ol", "dl") and index not in self.in_list:
                self.in_list.update(range(index, box.last + 1))
            if _names_a_title(box.classes):
                self.titled.add(index)

    def has_title_class(self, line: Line) -> bool:
        """On its text, on its block or within it, or on an element that holds this line alone."""
        boxes, box = self.page.boxes, line.box
        while self.titled and box >= 0:
            if box < line.block and len(self.page.lines_in(boxes[box].span)) > 1:
                break
            if box in self.titled:
                return True
            box = boxes[box].parent
        return _names_a_title(line.classes)

    def wholly_differ(self, line: Line) -> bool:
        """A line's own colour is only that of its longest run."""
        if line.color == self.text or line.link:
            return False
        runs = self.page.runs[line.first_run : line.last_run + 1]
        styles = [self.page.boxes[run.box].style for run in runs if run.text != IMAGE]
        return bool(styles) and all(style.color != self.text or style.hidden for style in styles)


def _names_a_title(classes: str) -> bool:
    return "midashi" in (lower := classes.lower()) or "title" in lower


class LineHeading(NamedTuple):
    """A heading, counted in lines."""

    line: int
    scope_end: int
    rules: tuple[str, ...]
    corrections: tuple[str, ...] = ()


RULES: dict[str, Callable[[Line, PageFacts], object]] = {
    "heading tag": lambda line, _: line.heading_tag,
    "list tag": lambda line, facts: (
        line.list_tag or (line.block in facts.in_list and not line.definition_tag)
    ),
    "definition tag": lambda line, _: line.definition_tag,
    "leading number": lambda line, _: line.number or line.text[:1].isdigit(),
    "leading symbol": lambda line, _: line.symbol,
    "wholly emphasised": lambda line, _: line.emphasis,
    "wholly coloured": lambda line, facts: facts.wholly_differ(line),
    "wholly a link": lambda line, _: line.link,
    "ends in a colon": lambda line, _: line.text.endswith((":", "：")),
    "class midashi or title": lambda line, facts: facts.has_title_class(line),
}
"""§3.1.2: any one of these makes a line a heading."""

BULLETS = frozenset("・･·•‣⁃※*＊-－–—+＋>＞»›→")
"""Symbols that mark an item below a plain heading. The others (■, ◆, ★) mark a title above one."""


def local_headings(page: Page, parameters: Parameters) -> Structure:
    return Structure(headings=tuple(as_mark(page, found) for found in find_headings(page)))


def find_headings(page: Page) -> list[LineHeading]:
    lines, facts = page.lines, PageFacts(page)
    fired = {
        index: rules
        for index, line in enumerate(lines)
        if line.table < 0
        and not line.separator
        and (rules := tuple([name for name, rule in RULES.items() if rule(line, facts)]))
    }
    ranks = [rank(lines[index], facts) for index in fired]
    scopes = ranked_scopes([(index, index + 1) for index in fired], len(lines), ranks)
    return [LineHeading(index, end, fired[index]) for index, end in scopes]


def rank(line: Line, facts: PageFacts) -> tuple[float, ...]:
    """§3.1.3: the first of six clues on which two headings differ says which is the parent."""
    return (
        -line.size,
        line.background == facts.background,
        not line.emphasis,
        not line.underline or line.link,
        line.indent,
        0 if not line.symbol else 1 if line.symbol[0] in BULLETS else -1,
    )


def as_mark(page: Page, heading: LineHeading) -> Heading:
    line = page.lines[heading.line]
    governs = heading.scope_end > heading.line + 1
    listed = line.list_tag or line.definition_tag == "dd"
    return Heading(
        span=line.span,
        scope=(line.start, page.lines[heading.scope_end - 1].end),
        kind="title" if line.heading_tag or (governs and not listed) else "item",
        confidence=round(1 - 0.6 ** max(1, len(heading.rules)), 2),
        reason="; ".join(heading.rules + heading.corrections),
    )


LOCAL = System(
    "local", local_headings, ("headings",), summary="Headings and scopes by each line's own look"
)
