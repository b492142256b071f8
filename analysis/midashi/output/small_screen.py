"""A page rebuilt as small linked pages (the content-distance paper, §3.1).

Its segment tree becomes menus of objects, each opening on its contents. The pages are written
from the cleaned copy, so nothing of its markup or code comes along.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from html import escape
from itertools import pairwise
from typing import NamedTuple

from midashi.output.clean_copy import CleanCopy
from midashi.output.markup import Writer
from midashi.output.pieces import Inline, Piece, within
from midashi.page import Box, Line, Page, image_size
from midashi.page.assets import is_url
from midashi.page.images import image_source
from midashi.structure import Segment, Span, Structure, outer_first, overlap, parents

MENU_SIZE = 9
"""Nested splits are opened up until a menu has as many entries as a keypad has digits."""

_EMBEDDED_IMAGE = re.compile(r'data:image/[\w.+-]+[;,][^"\\<\n\r\f]++\Z', re.IGNORECASE)
"""And fit to stand in a CSS string."""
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
h1, h2, h3, h4, h5, h6 { margin: .8em 0 .4em; font-size: 1.05em; line-height: 1.3; }
h1, h2 { font-size: 1.15em; }
p { margin: .55em 0; }
pre { font-size: 13px; white-space: pre-wrap; }
blockquote { margin: .55em 0; padding-left: .8em; border-left: 3px solid #8886; }
ol, ul { margin: .4em 0; padding-left: 1.5em; }
.menu li { border-top: 1px solid #8884; }
.menu a { display: block; padding: 8px 0; text-decoration: none; }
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
    page: Page, structure: Structure, *, links: bool = False, url: str = ""
) -> list[SmallPage]:
    """The pages, `index.html` first, then the main content.

    Only with `links` do they keep links to the web. Images come along if the page holds them, as
    a snapshot does.
    """
    copy = CleanCopy(replace(page, url=url) if url else page, structure, labels=True)
    pieces = [piece for each in copy.passages() for piece in each.heading + each.body]
    objects = list(_menus(_tree(page, structure.segments or ()), copy.content))
    for number, each in enumerate(objects[1:], 1):
        each.file = f"{number}.html"
    leaves = [each for each in objects if not each.parts]
    before = {after: leaf for leaf, after in pairwise(leaves)}
    after = dict(pairwise(leaves))
    writer = _PhoneWriter(page, copy.pieces, copy.writer.addresses, links)
    small_pages = []
    for each in objects:
        title = (not each.menu and page.title) or _title(page, each.span)
        ways = {"‹ Previous": before.get(each), "Menu": each.menu, "Next ›": after.get(each)}
        navigation = "".join(
            f'<a href="{to.file}">{label}</a>' if to else f"<span>{label}</span>"
            for label, to in ways.items()
        )
        if each.parts:
            body = _menu(page, title, each)
        else:
            body = writer.contents(within(pieces, each.span))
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


def _menus(root: _Object, content: Sequence[Span]) -> Iterator[_Object]:
    """The objects that get a page, in reading order: in each menu, the main content leads."""
    all_main = sum(end - start for start, end in content)

    def is_main(part: _Object) -> bool:
        shared = sum(overlap(part.span, span) for span in content)
        return 2 * shared > min(part.span[1] - part.span[0], all_main)

    pending = [root]
    while pending:
        menu = pending.pop()
        while fitting := [p for p in menu.parts if 0 < len(p.parts) <= _room(menu)]:
            largest = max(fitting, key=lambda part: part.span[1] - part.span[0])
            index = menu.parts.index(largest)
            menu.parts[index : index + 1] = largest.parts
        if len(menu.parts) == 1:
            menu.parts = menu.parts[0].parts
        menu.parts.sort(key=is_main, reverse=True)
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
    return f"<h1>{escape(title)}</h1><ol class=menu>{''.join(entries)}</ol>"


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


@dataclass
class _PhoneWriter(Writer):
    """It keeps only the images that the page holds, and links only if asked to."""

    links: bool
    shown: set[str] = field(default_factory=set)
    shared: dict[str, int] = field(default_factory=dict)
    """A number for each image that this small page shows more than once."""

    def contents(self, pieces: Sequence[Piece]) -> str:
        self.shown, self.shared = set(), {}
        markup = self.html(pieces)
        rules = "".join(f'.i{n}{{content:url("{url}")}}' for url, n in self.shared.items())
        return f"<style>{rules}</style>{markup}" if rules else markup

    def tags(self, inline: Inline) -> tuple[str, str]:
        if inline.tag != "a":
            return super().tags(inline)
        address = self.addresses.of_link(self.page.boxes[inline.box]) if self.links else ""
        return super().tags(inline) if is_url(address) else ("<u>", "</u>")

    def image(self, box: Box, alt: str) -> str:
        """Further uses of an image refer to one rule, or they would each hold a copy."""
        source = image_source(box)
        if source in self.shown:
            picture = f"class=i{self.shared.setdefault(source, len(self.shared))}"
        elif _EMBEDDED_IMAGE.match(source):
            self.shown.add(source)
            picture = f'src="{escape(source)}"'
        else:
            return alt
        width, _ = image_size(box)
        return f'<img {picture} alt="{alt}"' + (f" width={round(width)}>" if width else ">")
