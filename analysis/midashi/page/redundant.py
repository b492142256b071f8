"""What is drawn but not read: edit links, permalink signs, a formula's copy."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import chain

from turbohtml import Document, Element, Node, Text

_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_MARKED_BY_CLASS = (
    "span.mw-editsection",
    "span.editsection",
    "a:is(.headerlink, .hash-link, .sl-anchor-link)",
)
"""Apart, as a selector with one tag is searched far more quickly."""
_SIGN = re.compile(r"[¶#§†🔗⚓\ue000-\uf8ff\u200b\ufe0e\ufe0f]{1,3}")
_LABEL = re.compile(
    r"\W*(?:edit(?: source| section)?|(?:ソースを)?編集|permalink|(?:copy )?link to (?:this )?"
    r"(?:heading|section)|anchor(?: link)?|パーマリンク)\W*",
    re.IGNORECASE,
)
_OPENERS, _CLOSERS = tuple("[(［（|"), tuple("])］）")
_AROUND_A_LINK = "".join((*_OPENERS, *_CLOSERS, " \t\n\xa0"))
_MOST_LINKS = 8
_MOST_WRAPPERS = 3


def heading_tools(document: Document) -> Iterator[Element]:
    """The edit links and permalink signs in and beside headings. None is a whole heading."""
    words = cache(lambda element: element.text.strip() if element else None)
    for tool in chain.from_iterable(map(document.select, _MARKED_BY_CLASS)):
        if words(tool) != words(tool.closest(",".join(_HEADINGS))):
            yield tool
    for heading in chain.from_iterable(map(document.select, _HEADINGS)):
        links = list(heading.iter_elements("a"))
        after = _adjacent(heading.next_siblings)
        if after and after.tag in ("a", "span"):
            links += after.iter_elements("a", include_self=True)
        for link in links if len(links) <= _MOST_LINKS else ():
            text = link.text.strip()
            if (_SIGN.fullmatch(text) or _LABEL.fullmatch(text)) and text != words(heading):
                yield _with_brackets(link)


def formula_copies(document: Document) -> Iterator[tuple[Element, Element]]:
    """Each formula that stands twice: the copy to read, and the other.

    KaTeX, MathJax and MediaWiki put MathML beside a drawing that is `aria-hidden`. The MathML says
    more than drawn text does, but an image's `alt` is the formula's source.
    """
    for wrapper, math in {math.parent: math for math in document.select("math")}.items():
        if type(wrapper) is not Element or wrapper.text.strip() != math.text.strip():
            continue
        for drawing in map(_adjacent, (wrapper.next_siblings, wrapper.previous_siblings)):
            if not drawing or drawing.attr("aria-hidden") != "true":
                continue
            if drawing.tag == "img" and drawing.attr("alt"):
                yield drawing, wrapper
            elif wrapper.tag in ("span", "mjx-assistive-mml"):
                yield wrapper, drawing
            break


def _adjacent(siblings: Iterator[Node]) -> Element | None:
    """The first element, if no text comes before it."""
    for node in siblings:
        if type(node) is Element:
            return node
        if type(node) is Text and node.text.strip():
            break
    return None


def _with_brackets(link: Element) -> Element:
    words = link.text.strip(_AROUND_A_LINK)
    for _ in range(_MOST_WRAPPERS):
        around = link.parent
        if type(around) is not Element or around.tag not in ("span", "small", "sup"):
            break
        if around.text.strip(_AROUND_A_LINK) != words:
            break
        link = around
    _take_in_bare_brackets(link)
    return link


def _take_in_bare_brackets(link: Element) -> None:
    """Only an element can go unread, so they move into the link. The page text stays the same."""
    before, after = link.previous_sibling, link.next_sibling
    if type(before) is not Text or type(after) is not Text:
        return
    head, tail = before.text.rstrip(), after.text.lstrip()
    if head.endswith(_OPENERS) and tail.startswith((*_CLOSERS, "|")):
        closer = tail[0] if tail[0] != "|" else ""
        link.insert(0, Text(head[-1]))
        link.append(Text(closer))
        before.data, after.data = head[:-1], tail.removeprefix(closer)
