"""A page's text under its headings: sections for search and RAG, and Markdown."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from msgspec import Struct

from midashi.page import Line, Page
from midashi.structure import Heading, Span, Structure, heading_levels


class Section(Struct, frozen=True):
    path: tuple[str, ...]
    """The titles above it, outermost first. Empty for text that no title governs."""
    text: str
    """Its own text, a paragraph a line, without its title or its subsections."""
    span: Span


class _Stretch(NamedTuple):
    titles: tuple[Heading, ...]
    span: Span
    opens: bool
    """It starts with the last of its titles; otherwise that one resumes after a subsection."""

    @property
    def body(self) -> Span:
        return (self.titles[-1].span[1], self.span[1]) if self.opens else self.span


def sections(page: Page, structure: Structure) -> list[Section]:
    """All the visible text, in order. Text that follows a subsection returns to its parent."""
    found = []
    for stretch in _stretches(page, structure):
        text = "\n".join(paragraph.text for paragraph in _paragraphs(page, stretch.body))
        if text or stretch.opens:
            path = tuple(page.quote(title.span) for title in stretch.titles)
            found.append(Section(path, text, stretch.span))
    return found


def to_markdown(page: Page, structure: Structure) -> str:
    items = {h.span[0] for h in structure.headings or () if h.kind == "item"}
    blocks: list[str] = []
    for stretch in _stretches(page, structure):
        body = list(_markdown_blocks(page, stretch.body, items))
        if stretch.opens:
            title = _escaped(page.quote(stretch.titles[-1].span)) or "(image)"
            blocks.append(f"{'#' * min(len(stretch.titles), 6)} {title}")
        elif body and blocks:
            # Markdown cannot close a section; a rule shows that the last one has ended.
            blocks.append("---")
        blocks += body
    return "".join(f"{block}\n\n" for block in blocks)[:-1]


def to_outline(page: Page, structure: Structure, width: int = 100) -> str:
    """Each layer as an indented list, for reading."""

    def short(span: Span) -> str:
        text = page.quote((span[0], min(span[1], span[0] + width))) or "(image)"
        return text if len(text) < width else text[: width - 1] + "…"

    rows = []
    if (headings := structure.headings) is not None:
        rows.append(f"Headings ({len(headings)})")
        for heading, level in zip(headings, heading_levels(headings), strict=True):
            rows.append("  " * level + "- " * (heading.kind == "item") + short(heading.span))
    if structure.repeats is not None:
        rows.append(f"Repeats ({len(structure.repeats)})")
        rows += [f"  {len(r.blocks)} × {short(r.blocks[0])}" for r in structure.repeats]
    if structure.segments is not None:
        leaves = structure.leaf_segments
        rows.append(f"Segments ({len(leaves)})")
        rows += [f"  {short(segment.span)}" for segment in leaves]
    if structure.content is not None:
        rows.append(f"Main content ({len(structure.content)})")
        rows += [f"  {short(part.span)}" for part in structure.content]
    return "".join(f"{row}\n" for row in rows)


def _stretches(page: Page, structure: Structure) -> Iterator[_Stretch]:
    titles = [heading for heading in structure.headings or () if heading.kind == "title"]
    governing: list[Heading] = []
    position, opens = 0, False
    for title in [*titles, None]:
        start = title.span[0] if title else len(page.text)
        while governing and (end := _scope_end(governing[-1], start)) <= start:
            yield _Stretch(tuple(governing), (position, max(position, end)), opens)
            position, opens = max(position, end), False
            governing.pop()
        yield _Stretch(tuple(governing), (position, start), opens)
        if title:
            governing.append(title)
            position, opens = start, True


def _scope_end(title: Heading, next_title: int) -> int:
    return title.scope[1] if title.scope else next_title


class _Paragraph(NamedTuple):
    line: Line
    text: str


def _paragraphs(page: Page, span: Span) -> Iterator[_Paragraph]:
    """Lines that flow on from one another, joined and cut to the span."""
    flows: list[list[Line]] = []
    for index in page.lines_in(span) if span[0] < span[1] else ():
        line = page.lines[index]
        if flows and line.continues:
            flows[-1].append(line)
        else:
            flows.append([line])
    for flow in flows:
        if text := page.quote((max(flow[0].start, span[0]), min(flow[-1].end, span[1]))):
            yield _Paragraph(flow[0], text)


def _markdown_blocks(page: Page, span: Span, items: set[int]) -> Iterator[str]:
    def form(paragraph: _Paragraph) -> tuple[str, int]:
        line = paragraph.line
        if line.table >= 0:
            return "table", line.table
        if page.boxes[line.block].tag == "pre":
            return "code", line.block
        return ("list", 0) if line.start in items or line.list_tag else ("text", line.start)

    for (kind, _), group in groupby(_paragraphs(page, span), form):
        paragraphs = list(group)
        if kind == "table":
            yield _table(page, paragraphs)
        elif kind == "code":
            yield _code(page, paragraphs)
        else:
            yield "\n".join("- " * (kind == "list") + _as_paragraph(p.text) for p in paragraphs)


def _table(page: Page, paragraphs: Sequence[_Paragraph]) -> str:
    table = paragraphs[0].line.table
    captions, rows = [], dict[int, dict[int, list[str]]]()
    for line, text in paragraphs:
        cell, box = -1, line.block
        while box > table:
            cell = box if page.boxes[box].tag in ("td", "th") else cell
            box = page.boxes[box].parent
        if cell < 0:
            captions.append(_as_paragraph(text) + "\n\n")
        else:
            rows.setdefault(page.boxes[cell].parent, {}).setdefault(cell, []).append(_escaped(text))
    grid = [list(_cells(page, row, texts)) for row, texts in rows.items()]
    width = max(map(len, grid), default=0)
    if grid:
        grid[:1] = [grid[0] + [""] * (width - len(grid[0])), ["---"] * width]
    return ("".join(captions) + "\n".join(f"| {' | '.join(cells)} |" for cells in grid)).strip()


def _cells(page: Page, row: int, texts: dict[int, list[str]]) -> Iterator[str]:
    """Empty and spanning cells keep their columns."""
    cell = row + 1
    while cell <= page.boxes[row].last:
        box = page.boxes[cell]
        if box.tag in ("td", "th") and not box.style.hidden:
            yield " ".join(texts.get(cell, ()))
            columns = re.match(r"\s*([0-9]{1,2})", box.element.attr("colspan") or "")
            yield from [""] * (int(columns[1]) - 1 if columns else 0)
        cell = box.last + 1


def _code(page: Page, paragraphs: Sequence[_Paragraph]) -> str:
    box = page.boxes[paragraphs[0].line.block]
    code = "\n".join(paragraph.text for paragraph in paragraphs)
    if "".join(code.split()) == "".join(box.element.text.split()) and not box.element.find("br"):
        code = box.element.text.strip("\n")
    fence = "`" * max([3, *(len(ticks) + 1 for ticks in re.findall("`+", code))])
    return f"{fence}\n{code}\n{fence}"


_INLINE_MARKUP = re.compile(r"[\\`*\[\]<|~$#]|(?<!\w)_|_(?!\w)|&(?=#?\w+;)")
_BLOCK_MARKUP = re.compile(r"^(\d+(?=[.)](?:\s|$))|(?=[-+=>]))")


def _escaped(text: str) -> str:
    return _INLINE_MARKUP.sub(r"\\\g<0>", text)


def _as_paragraph(text: str) -> str:
    """Text that starts a line could also open a list or a quotation."""
    return _BLOCK_MARKUP.sub(r"\1\\", _escaped(text))
