"""Markdown as an answer: its headings, and its text as the main content."""

import re
from collections.abc import Iterator
from itertools import pairwise

from markdown_it import MarkdownIt
from markdown_it.token import Token

from midashi.page import Page, parse_page
from midashi.structure import Heading, Structure
from midashi.systems.aligner import TextBlock, align
from midashi.systems.scopes import with_scopes

_PARSER = MarkdownIt("commonmark", {"maxNesting": 100}).enable(["table", "strikethrough"])
_PARSER.validateLink = lambda url: True  # type: ignore[method-assign]  # Targets are dropped.
_FRONT_MATTER = re.compile(
    r"""\A\s*(---|\+\+\+) *\n(#.*\n|\n)*["']?[\w-]+["']? *[:=](.*\n)+?(\1|\.\.\.) *\n"""
)
_FENCED = re.compile(r"\A\s*(`{3,})(?:markdown|md)\n(.*)\n\1\s*\Z", re.DOTALL)
"""A language model puts a fence around its whole answer."""
_WIDE_SPACE = re.compile(r"^(#+)\u3000", re.MULTILINE)
_AFTER_A_HEADING = re.compile(r"\{[#.][^{}]*\}$|\]\(.*")
"""Pandoc's attributes, or the end of a link that was opened in an earlier block."""


def markdown_structure(page: Page, markdown: str) -> Structure:
    blocks = [(text, level) for text, level in _blocks(markdown) if text.strip()]
    alignment = align(page, [TextBlock(text, level > 0) for text, level in blocks])
    given = [(text, level) for text, level in blocks if level]
    places = list(zip(alignment.headings, given, strict=True))
    ranked = [
        (span and Heading(span, reason=f"level {n} in Markdown"), n) for span, (_, n) in places
    ]
    return Structure(
        headings=with_scopes(ranked, len(page.text)),
        content=alignment.content,
        content_text="\n".join(text for text, _ in blocks),
        unplaced=tuple(text for span, (text, _) in places if span is None),
    )


def plain_text(markdown: str) -> str:
    """One line without its links, tags and escapes."""
    return "".join(_plain(token, images=True) for token in _PARSER.parseInline(markdown))


def _blocks(markdown: str) -> Iterator[tuple[str, int]]:
    """Each line of plain text, with its level if it is a heading, else 0."""
    markdown = _FENCED.sub(r"\2", re.sub(r"\r\n?", "\n", markdown))
    tokens = _PARSER.parse(_WIDE_SPACE.sub(r"\1 ", _FRONT_MATTER.sub("", markdown)))
    for before, token in pairwise([*tokens[-1:], *tokens]):
        if before.type == "heading_open":
            text = _AFTER_A_HEADING.sub("", _plain(token, images=True))
            yield " ".join(text.split()), int(before.tag[1])
        elif token.type == "html_block":
            for line in parse_page(f"<div>{token.content}").lines:
                yield line.text, int(line.heading_tag[1:] or 0)
        else:
            text = _plain(token, images=False) if token.type == "inline" else token.content
            yield from ((line, 0) for line in text.splitlines())


def _plain(token: Token, images: bool) -> str:
    pieces = []
    for child in token.children or ():
        if child.type in ("softbreak", "hardbreak") or child.content.startswith("<br"):
            pieces.append("\n")
        elif child.type in ("text", "code_inline") or (images and child.type == "image"):
            pieces.append(child.content)
    return "".join(pieces)
