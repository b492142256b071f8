"""Tell collapsed content, which a click or a script would show, from what is hidden for good.

A snapshot must open the same parts, so no rule reads what it drops, such as `onclick`.
"""

import re
from bisect import bisect_left
from collections import Counter
from functools import cached_property
from operator import attrgetter

from turbohtml import Document

from midashi.page.assets import authored_address
from midashi.page.model import IMAGE, Box, Page, Run

# Menus, dialogs, tooltips, messages of forms, and copies for narrow screens.
_WIDGET_TAGS = frozenset("nav menu dialog footer button a label audio video object".split())
_WIDGET_ROLES = frozenset(
    "menu menubar navigation banner contentinfo search dialog alertdialog tooltip listbox alert "
    "status".split()
)
_WIDGET = "[popover], [aria-modal=true], [uk-modal], [data-modal], .reveal[data-reveal]"
_WIDGET_WORDS = re.compile(
    r"modal|dialog|pop ?(?:up|over)|tool ?tip|overlay|lightbox|drawer|off ?canvas|flyout|cookie"
    r"|consent|gdpr|onetrust|toast|\b(?:mobi(?:le)?|(?:smart)?phone|sp|mfp|form (?:done|fail)"
    r"|no (?:js|script|results?)|browser|(?:hid(?:e|den)|no) (?:on )?(?:pc|desktop)"
    r"|(?:pc|desktop) (?:none|hid(?:e|den)))\b"
)
_WIDGET_OR_SUBJECT_WORDS = re.compile(
    r"menu|nav(?!y)|drop ?down|\b(?:cart|share|log ?in|sign ?(?:in|up)|search|filters?|facets?"
    r"|errors?|invalid|validation|success|thanks?|alert|flash|warning|hint|empty|loading|template"
    r"|print)\b"
)
"""An answer may be named so too, after its subject or the way that it opens."""
_NARROW_SCREEN_CLASS = re.compile(
    r"\b(?:(?:sm|md|lg|xl):hidden|d-(?:sm|md|lg|xl)-none|hidden-(?:md|lg|desktop)|visible-(?:xs|sm)"
    r"|hide-for-(?:medium|large)|show-for-small)"
)

_TAB_WORDS = re.compile(r"\btab(?:s?content|page|panel?|body|item|box|s)?\b")
_PANEL_WORDS = re.compile(
    rf"{_TAB_WORDS.pattern}|accordi[oa]n|collaps|expand|toggle|spoiler|faq|answer|disclosure"
    r"|\b(?:panel?|acc?d?|qa|fold(?:ed)?|(?:read)?more|full (?:text|description|content|review))\b"
)
_ANSWER_WORDS = re.compile(r"faq|answer|accordi[oa]n (?:body|content|panel|collapse)")
_PANEL_BY_ATTRIBUTE = (
    ":is(button, [x-data] > :first-child) + [x-show], [x-collapse], [itemprop=acceptedAnswer],"
    " [role=region][aria-labelledby], [data-accordion-content], [data-tab-content]"
)
_DECLARED_CONTENT = (
    "[role=tabpanel], details > *,"
    # What React streams, what Vue has yet to mount, and what a script fades in.
    " body > [hidden][id^='S:'], [v-cloak]:has(h1, h2), .wow, .elementor-invisible, [data-aos]"
)
_CONTROLS = (
    ":is([aria-controls], [data-tab], [data-toggle], [data-bs-toggle], [role=tab], [aria-expanded])"
    ":not([aria-haspopup]:not([aria-haspopup=false]), [data-toggle=modal], [data-bs-toggle=modal],"
    " [data-toggle=dropdown], [data-bs-toggle=dropdown], [role=combobox], input)"
)
_TARGETS = ("aria-controls", "data-target", "data-bs-target", "data-tab", "href")
_OPENS_A_DIALOG = (
    "[class*=modal], [class*=popup], [class*=box], [rel], [data-toggle=modal],"
    " [data-bs-toggle=modal]"
)
_TOGGLE = "[aria-expanded]:not([aria-haspopup])"
_FIELD = "input:not([type=hidden], [type=checkbox], [type=radio]), textarea, select"
_NOT_FOR_THIS_READER = "[lang], [itemprop], [aria-live], form button + *"
"""A translation, data for search engines, or a message."""
_TITLE_TAGS = frozenset("h2 h3 h4 h5 h6 dt button".split())
_READ_MORE = re.compile(
    r"\W{0,3}(?:(?:read|show|see|view)(?:more|all|less)|continuereading|expand(?-i:(?![a-z]))"
    "|続きを|もっと|さらに|全文|詳しく見る)",
    re.IGNORECASE,
)
_QUESTION = re.compile(r"Q\d*[.．:：].+|.+(?:[?？]|か。)[^\w.。]{0,2}")
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+")

_LEAST_PROSE_SHARE = 0.4
# In characters of page text.
_SENTENCE = 25
_PARAGRAPH = 80
_LONGEST_TITLE = 200
_MOST_SIBLINGS = 50
_MOST_SEARCHED = 10**9


def find_collapsed(document: Document, text: str, boxes: list[Box], runs: list[Run]) -> list[Box]:
    """The hidden boxes that hold content, in page order."""
    folded = _FoldedBoxes(document, text, boxes, runs)
    found = []
    after = awaited_until = 0
    for index in folded.hidden:
        if index < after:
            continue
        box = boxes[index]
        # The rule that keeps a part invisible for a script often names its inner parts too.
        is_invisible = box.style.folded == "visibility"
        is_awaited = is_invisible and index <= awaited_until and not folded.is_widget(box)
        if is_awaited or folded.is_content(index):
            found.append(box)
            awaited_until = max(awaited_until, box.last * is_invisible)
        else:
            after = box.last + 1
    return found


def boxes_to_open(page: Page) -> list[Box]:
    """What a browser must open to show the page's lines: also content that is only clipped."""
    folded = _FoldedBoxes(page.document, page.text, page.boxes, page.runs)
    return [
        box
        for index, box in enumerate(page.boxes)
        if box.style.folded == "opened"
        or (box.style.folded and not box.style.hidden and folded.is_clipped_content(index))
    ]


class _FoldedBoxes:
    def __init__(self, document: Document, text: str, boxes: list[Box], runs: list[Run]) -> None:
        self._document = document
        self._text = text
        self._boxes = boxes
        self._runs = runs
        self._searched = 0
        self.hidden = [
            index
            for index, box in enumerate(boxes)
            if box.style.folded in ("display", "visibility") and box.start < box.end
        ]

    def is_content(self, index: int) -> bool:
        box = self._boxes[index]
        if box.style.redundant or not (runs := self._text_runs(box)):
            return False
        prose = _prose(runs)
        element = box.element
        if prose >= _PARAGRAPH and (box.tag in ("main", "article") or element.select_one("main")):
            wanted = prose > self._shown_prose / 2
        elif self.is_widget(box, is_answer=self._is_answer(index, runs)):
            return False
        elif element.matches(_DECLARED_CONTENT) or self._is_article(box, prose):
            wanted = True
        elif element.attr("id") in self._controlled:
            wanted = _is_prose(runs) or _is_tab(box) or bool(element.closest("main, article"))
        elif _is_prose(runs):
            wanted = self._looks_like_panel(index, prose)
        else:
            wanted = prose > 0 and (_is_tab(box) or self._is_answer(index, runs))
        return wanted and not self._is_copy(runs)

    def is_clipped_content(self, index: int) -> bool:
        box = self._boxes[index]
        runs = self._text_runs(box)
        if not runs or self.is_widget(box):
            return False
        return _is_prose(runs) or bool(box.element.closest("main, article"))

    def is_widget(self, box: Box, *, is_answer: bool = False) -> bool:
        is_tab = _is_tab(box)
        if (box.style.floated and not is_tab) or box.element.matches(_WIDGET):
            return True
        # A tab is named after its subject, which may be a restaurant's menu.
        names = _words(box.classes) if is_tab else _names(box)
        parent = self._boxes[box.parent]
        if not is_tab and parent.tag not in ("body", "main", "article"):
            names += f" {_names(parent)}"
        if _WIDGET_WORDS.search(names) or _NARROW_SCREEN_CLASS.search(box.classes):
            return True
        if is_answer:
            box = parent  # Webflow's accordions keep their text in a `nav`.
        elif _WIDGET_OR_SUBJECT_WORDS.search(names):
            return True
        while box.parent >= 0:
            if box.tag in _WIDGET_TAGS or box.element.attr("role") in _WIDGET_ROLES:
                return True
            if box.tag == "header" and not box.element.closest("main, article, section"):
                return True
            box = self._boxes[box.parent]
        return False

    def _is_answer(self, index: int, runs: list[Run]) -> bool:
        """It follows a question or is named as an answer, and is more than links."""
        box, before = self._boxes[index], self._previous(index)
        if before is None or box.element.select_one(_FIELD):
            return False
        signs = self._is_question(before) + bool(_ANSWER_WORDS.search(_names(box)))
        return signs > (not _is_prose(runs)) and _prose(runs) > (signs < 2) * _SENTENCE

    def _is_question(self, box: Box) -> bool:
        return bool(
            _QUESTION.fullmatch(self._text, max(box.start, box.end - _LONGEST_TITLE), box.end)
        )

    def _is_article(self, box: Box, prose: int) -> bool:
        """It has most of what the page says."""
        if prose <= _SENTENCE:
            return False
        if box.element.select_one("article, h1"):
            return prose > self._shown_prose / 2 + _SENTENCE
        return prose > 2 * (self._shown_prose + _SENTENCE)

    def _looks_like_panel(self, index: int, prose: int) -> bool:
        box, before = self._boxes[index], self._previous(index)
        element = box.element
        if element.select_one(_FIELD):
            return False
        is_named = bool(_PANEL_WORDS.search(_names(box))) or element.matches(_PANEL_BY_ATTRIBUTE)
        is_titled = before is not None and self._is_title_of(before, box)
        if before and box.tag != "span":
            is_toggle = before.element.matches(_TOGGLE) or before.element.select_one(_TOGGLE)
            if self._is_question(before) or is_toggle or (is_named and is_titled):
                return True
        if prose < _SENTENCE:
            return _is_tab(box) or (before is not None and (before.tag, box.tag) == ("dt", "dd"))
        if is_named or _READ_MORE.match(self._text, self._end_of_hidden(box)):
            return True
        if before and _READ_MORE.match(self._text, before.start):
            return True
        if box.tag == "span":
            return False
        if _PANEL_WORDS.search(f"{_names(self._boxes[box.parent])} {before and _names(before)}"):
            return True
        if element.matches(":is([type=checkbox], [type=radio]) + label + *"):
            return True
        if element.attr("id") in self._pointed_at:
            return True
        if before is None or before.style.hidden or element.matches(_NOT_FOR_THIS_READER):
            return False
        if self._text[box.start] in "{[":  # Data for a script.
            return False
        # A title over a hidden text, or one of several such pairs.
        is_repeated = prose >= _PARAGRAPH and self._kinds[box.tag, box.classes] > 1
        return is_titled or (is_repeated and before.end - before.start < _LONGEST_TITLE)

    def _is_title_of(self, before: Box, box: Box) -> bool:
        """It is a heading or a button. One in a wrapper counts if the two stand by themselves."""
        if before.tag in _TITLE_TAGS:
            return True
        if self._boxes[box.parent].span != (before.start, box.end):
            return False
        title = before.element.select_one(",".join(_TITLE_TAGS))
        return title is not None and title.text.split() == before.element.text.split()

    def _end_of_hidden(self, box: Box) -> int:
        """Where the text goes on after a box and the hidden siblings that follow it."""
        for _ in range(_MOST_SIBLINGS):
            after = self._boxes[min(box.last + 1, len(self._boxes) - 1)]
            if (after.parent, after.start, after.classes) != (box.parent, box.end, box.classes):
                break
            if not after.style.hidden:
                break
            box = after
        return box.end

    def _previous(self, index: int) -> Box | None:
        """The sibling with text that a box directly follows, past an icon or two."""
        box = self._boxes[index]
        at = index - 1
        while at > box.parent:
            before = self._boxes[at]
            if before.parent != box.parent:
                at = before.parent
            elif before.end < box.start or index - before.last > 8:
                break
            elif before.start < before.end:
                return before
            else:
                at -= 1
        return None

    def _is_copy(self, runs: list[Run]) -> bool:
        """Whether the text is shown elsewhere, as when a page has a layout for each screen."""
        text = self._joined(runs)
        if len(text) < _SENTENCE or self._searched > _MOST_SEARCHED:
            return False
        self._searched += len(self._text)
        starts = 0, (len(text) - _SENTENCE) // 2, len(text) - _SENTENCE
        return all(text[start : start + _SENTENCE] in self._shown_text for start in starts)

    def _text_runs(self, box: Box) -> list[Run]:
        first, after = (bisect_left(self._runs, at, key=attrgetter("start")) for at in box.span)
        return [run for run in self._runs[first:after] if run.text != IMAGE]

    def _joined(self, runs: list[Run]) -> str:
        return "".join([self._text[run.start : run.end] for run in runs])

    @cached_property
    def _shown(self) -> list[Run]:
        boxes = self._boxes
        return [run for run in self._runs if not boxes[run.box].style.hidden and run.text != IMAGE]

    @cached_property
    def _shown_text(self) -> str:
        return self._joined(self._shown)

    @cached_property
    def _shown_prose(self) -> int:
        return _prose(self._shown)

    @cached_property
    def _kinds(self) -> Counter[tuple[str, str]]:
        hidden = map(self._boxes.__getitem__, self.hidden)
        return Counter((box.tag, box.classes) for box in hidden)

    @cached_property
    def _controlled(self) -> set[str]:
        """The ids of what the page's tabs and toggles open."""
        return {
            target
            for control in self._document.select(_CONTROLS)
            for name in _TARGETS
            for target in authored_address(control, name).rpartition("#")[2].split()
        }

    @cached_property
    def _pointed_at(self) -> set[str]:
        """The ids that links within the page name, as plain tabs do."""
        links = self._document.select(f"a[href^='#']:not({_OPENS_A_DIALOG})")
        addresses = (authored_address(link, "href") for link in links)
        return {address[1:] for address in addresses if address.startswith("#")}


def _prose(runs: list[Run]) -> int:
    """How many characters stand outside links."""
    return sum([run.end - run.start for run in runs if run.link < 0])


def _is_prose(runs: list[Run]) -> bool:
    return _prose(runs) >= _LEAST_PROSE_SHARE * sum([run.end - run.start for run in runs])


def _is_tab(box: Box) -> bool:
    return box.element.attr("role") == "tabpanel" or bool(_TAB_WORDS.search(_words(box.classes)))


def _names(box: Box) -> str:
    return _words(f"{box.classes} {box.element.attr('id') or ''}")


def _words(names: str) -> str:
    """`faqItem faq__body` gives `faq item faq body`."""
    return " ".join(_WORD.findall(names)).lower()
