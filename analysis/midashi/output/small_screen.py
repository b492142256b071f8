"""A page rebuilt as small linked pages (the content-distance paper, §3.1).

Its segment tree becomes menus of objects, each opening on its contents. The pages are written
afresh from the page's text, so nothing of its markup or code comes along.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from html import escape
from itertools import groupby, pairwise
from operator import attrgetter
from typing import NamedTuple

from midashi.page import Box, Line, Page, image_size
from midashi.page.assets import join_url
from midashi.page.images import is_icon
from midashi.structure import Segment, Span, outer_first, parents

MENU_SIZE = 9
"""Nested splits are opened up until a menu has as many entries as a keypad has digits."""

_EMBEDDED_IMAGE = re.compile(r"data:image/[\w.+-]+[;,].", re.IGNORECASE)
# A snapshot holds an image that it uses often once, in a rule that its uses name by a key.
_SHARED_IMAGE = re.compile(
    rb'\[data-midashi-content="(\w+)"\]\)\{content:url\("(data:image/[\w.+-]+;base64,[\w+/=]+)"'
)
_HEAD = """<!doctype html>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; \
style-src 'unsafe-inline'">
<meta http-equiv="X-DNS-Prefetch-Control" content="off">
<meta name="referrer" content="no-referrer">
<meta name="viewport" content="width=device-width">
<style>
:root { color-scheme: light dark; --link: light-dark(#1f5fbf, #8ab4f8); }
body { margin: 0; background: Canvas;
  font: 16px/1.5 system-ui, sans-serif; overflow-wrap: anywhere; }
a { color: var(--link); text-decoration: none; }
main { padding: 4px 14px 24px; }
main a, u { text-decoration: underline dotted #888; }
nav { position: sticky; top: 0; display: flex; background: Canvas; border-bottom: 1px solid #8885; }
nav > * { flex: 1; padding: 10px; text-align: center; }
nav span { opacity: .35; }
h1, h2 { margin: .8em 0 .4em; font-size: 1.15em; line-height: 1.3; }
p { margin: .55em 0; }
pre { font-size: 13px; white-space: pre-wrap; }
.item { display: list-item; margin-left: 1.2em; }
ol { margin: 0; padding-left: 1.5em; }
li { border-top: 1px solid #8884; }
li a { display: block; padding: 8px 0; text-decoration: none; }
small { display: block; overflow: hidden; color: CanvasText; opacity: .7; white-space: nowrap;
  text-overflow: ellipsis; }
img { max-width: 100%; height: auto; vertical-align: middle; }
table { display: block; overflow: auto; border-collapse: collapse; overflow-wrap: normal; }
td, th { min-width: 4em; padding: 3px 7px; border: 1px solid #8886; }
</style>
"""


class SmallPage(NamedTuple):
    file: str
    span: Span
    """What it shows or lists."""
    menu: str | None
    """The file that lists it."""
    html: str


@dataclass(eq=False)
class _Object:
    span: Span
    parts: list["_Object"] = field(default_factory=list)
    file: str = "index.html"
    menu: "_Object | None" = None


def rebuild(
    page: Page, segments: Sequence[Segment], *, links: bool = False, url: str = ""
) -> list[SmallPage]:
    """The pages, `index.html` first. Only with `links` do they keep links to the web.

    Images come along if the page holds them, as a snapshot does.
    """
    objects = list(_menus(_tree(page, segments)))
    for number, each in enumerate(objects[1:], 1):
        each.file = f"{number}.html"
    leaves = [each for each in objects if not each.parts]
    before = {after: leaf for leaf, after in pairwise(leaves)}
    after = dict(pairwise(leaves))
    writer = _Writer(page, links, url)
    small_pages = []
    for each in objects:
        title = (not each.menu and page.title) or _title(page, each.span)
        ways = {"‹ Previous": before.get(each), "Menu": each.menu, "Next ›": after.get(each)}
        navigation = "".join(
            f'<a href="{to.file}">{label}</a>' if to else f"<span>{label}</span>"
            for label, to in ways.items()
        )
        body = _menu(page, title, each) if each.parts else writer.contents(each.span)
        bar = f"<nav>{navigation}</nav>" if each.menu else ""
        html = f"{_HEAD}<title>{escape(title)}</title>\n{bar}\n<main>{body}</main>\n"
        menu = each.menu.file if each.menu else None
        small_pages.append(SmallPage(each.file, each.span, menu, html))
    return small_pages


def _tree(page: Page, segments: Sequence[Segment]) -> _Object:
    """Text between two segments joins the one before it, so that none is lost."""
    whole = 0, len(page.text)
    visible = {segment.span for segment in segments if page.lines_in(segment.span)}
    objects = list(map(_Object, sorted({whole, *visible}, key=outer_first)))
    for each, parent in zip(objects, parents([each.span for each in objects]), strict=True):
        if parent is not None:
            objects[parent].parts.append(each)
    for each in objects:
        edges = [each.span[0], *(part.span[0] for part in each.parts[1:]), each.span[1]]
        for part, span in zip(each.parts, pairwise(edges), strict=False):
            part.span = span
    return objects[0]


def _menus(root: _Object) -> Iterator[_Object]:
    """The objects that get a page, in reading order."""
    pending = [root]
    while pending:
        menu = pending.pop()
        while fitting := [p for p in menu.parts if 0 < len(p.parts) <= _room(menu)]:
            largest = max(fitting, key=lambda part: part.span[1] - part.span[0])
            index = menu.parts.index(largest)
            menu.parts[index : index + 1] = largest.parts
        if len(menu.parts) == 1:
            menu.parts = menu.parts[0].parts
        for part in menu.parts:
            part.menu = menu
        pending += reversed(menu.parts)
        yield menu


def _room(menu: _Object) -> int:
    """For the parts of an entry that is opened up."""
    return MENU_SIZE + 1 - len(menu.parts)


def _menu(page: Page, title: str, menu: _Object) -> str:
    entries = []
    for number, part in enumerate(menu.parts, 1):
        name = _title(page, part.span)
        rest = " ".join(text for _, text in _opening(page, part.span) if text[:60] != name)
        key = f' accesskey="{number}"' * (number <= MENU_SIZE)
        entries.append(
            f'<li><a href="{part.file}"{key}>{escape(name)}{" ›" * bool(part.parts)}'
            f"<small>{escape(rest[:100])}</small></a>"
        )
    return f"<h1>{escape(title)}</h1><ol>{''.join(entries)}</ol>"


def _title(page: Page, span: Span) -> str:
    """The largest of its first lines."""
    opening = _opening(page, span)[:3]
    return max(opening, key=lambda pair: pair[0].size)[1][:60] if opening else "(No text)"


def _opening(page: Page, span: Span) -> list[tuple[Line, str]]:
    lines = [page.lines[index] for index in page.lines_in(span)[:12]]
    parts = [_shared(line.span, span) for line in lines]
    texts = zip(lines, [page.quote((a, min(b, a + 100))) for a, b in parts], strict=True)
    return [(line, text) for line, text in texts if text and not line.separator]


def _shared(a: Span, b: Span) -> Span:
    return max(a[0], b[0]), min(a[1], b[1])


@dataclass(frozen=True)
class _Writer:
    page: Page
    links: bool
    url: str

    def contents(self, span: Span) -> str:
        lines = [self.page.lines[index] for index in self.page.lines_in(span)]
        markup = "\n".join(
            self._paragraphs(list(group), span) if table < 0 else self._table(list(group), span)
            for table, group in groupby(lines, lambda line: line.table)
        )
        keys = set(re.findall(r' data-image="(\w+)"', markup)) & self._shared_images.keys()
        rules = [f'[data-image="{k}"]{{content:url("{self._shared_images[k]}")}}' for k in keys]
        return f"<style>{''.join(sorted(rules))}</style>{markup}" if rules else markup

    @cached_property
    def _shared_images(self) -> dict[str, str]:
        return {key.decode(): url.decode() for key, url in _SHARED_IMAGE.findall(self.page.source)}

    def _paragraphs(self, lines: list[Line], span: Span) -> str:
        paragraphs: list[list[Line]] = []
        for line in lines:
            if not (line.continues and paragraphs):
                paragraphs.append([])
            paragraphs[-1].append(line)
        written = []
        for paragraph in paragraphs:
            first = paragraph[0]
            tag = "h2" if first.heading_tag else "pre" if self._is_code(first) else "p"
            look = ' class="item"' * bool(first.list_tag and not first.heading_tag)
            text = " ".join(self._line(line, span) for line in paragraph).strip("\n")
            if text.strip():
                written.append(f"<{tag}{look}>{text}</{tag}>")
        return "\n".join(written)

    def _table(self, lines: list[Line], span: Span) -> str:
        boxes = self.page.boxes

        def cell_of(line: Line) -> int:
            box = line.box
            while box > line.table and boxes[box].tag not in ("td", "th", "caption"):
                box = boxes[box].parent
            return box

        texts: dict[int, list[str]] = {}
        for line in lines:
            texts.setdefault(cell_of(line), []).append(self._line(line, span))
        # From the start of the first row, and with the empty cells, to keep the columns.
        first = min(texts)
        first = boxes[first].parent if boxes[first].tag in ("td", "th") else first
        written = []
        for index in range(first, max(texts) + 1):
            box = boxes[index]
            if index in texts or box.tag in ("tr", "td", "th"):
                tag = box.tag if box.tag in ("tr", "th", "caption") else "td"
                spans = _attributes({name: box.element.attr(name) for name in _SPANS})
                written.append(f"<{tag}{spans}>{'<br>'.join(texts.get(index, ()))}")
        return f"<table>{''.join(written)}</table>"

    def _line(self, line: Line, span: Span) -> str:
        page, pieces = self.page, []
        start, end = _shared(line.span, span)
        first = bisect_right(page.runs, start, key=attrgetter("end"))
        for run in page.runs[first : bisect_left(page.runs, end, key=attrgetter("start"))]:
            box = page.boxes[run.box]
            if box.style.hidden:
                continue
            if box.tag == "img":
                text = _image(box)
            elif self._is_code(line) and start <= run.start and run.end <= end:
                pieces.append(escape(run.text))
                continue
            else:
                text = escape(page.quote(_shared((start, end), (run.start, run.end))))
                text = f"<b>{text}</b>" if box.style.weight >= 600 else text
            if text and run.link >= 0:
                text = self._link(page.boxes[run.link], text)
            pieces.append(" " * run.text[0].isspace() + text + " " * run.text[-1].isspace())
        return "".join(pieces)

    def _is_code(self, line: Line) -> bool:
        return self.page.boxes[line.block].tag == "pre"

    def _link(self, anchor: Box, text: str) -> str:
        written = anchor.element.attr("data-midashi-href") or anchor.element.attr("href") or ""
        address = join_url(self.url, written) if self.links else ""
        if address.lower().startswith(("http://", "https://")):
            return f'<a href="{escape(address)}">{text}</a>'
        return f"<u>{text}</u>"


_SPANS = ("colspan", "rowspan")


def _image(box: Box) -> str:
    source = box.element.attr("src") or ""
    if not _EMBEDDED_IMAGE.match(source) or (is_icon(box) and not box.alt):
        return escape(box.alt)
    width, _ = image_size(box)
    key = box.element.attr("data-midashi-content")
    attributes = {"src": source, "data-image": key, "alt": box.alt, "width": width and round(width)}
    return f"<img{_attributes(attributes)}>"


def _attributes(values: Mapping[str, object]) -> str:
    return "".join(f' {name}="{escape(str(value))}"' for name, value in values.items() if value)
