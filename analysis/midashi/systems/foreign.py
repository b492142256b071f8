"""Answers made elsewhere, checked against the page. XPaths, line numbers and text become spans."""

from collections.abc import Iterator, Sequence
from itertools import compress
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from midashi.errors import MidashiError
from midashi.page import Page
from midashi.page.marks import in_page_order
from midashi.structure import Content, Heading, Kind, Repeat, Segment, Span, Structure
from midashi.systems.aligner import TextBlock, align, place_content
from midashi.systems.keys import check_keys
from midashi.systems.markdown import markdown_structure, plain_text
from midashi.systems.numbered_lines import span_of_lines
from midashi.systems.scopes import with_scopes

SpanOrXPath = Span | str


class _GivenMark(Struct, kw_only=True):
    confidence: float | None = None
    reason: str | None = None


class _GivenPart(_GivenMark):
    """The first of these that is given says where it is."""

    span: SpanOrXPath | None = None
    xpath: str | None = None
    line: int | None = None
    lines: tuple[int, int] | None = None
    text: str | None = None

    @property
    def has_place(self) -> bool:
        return bool(self.span or self.xpath or self.lines) or self.line is not None


class _GivenHeading(_GivenPart):
    scope: SpanOrXPath | None = None
    scope_to_line: int | None = None
    level: float | str | None = None
    kind: Kind = "title"


class _GivenRepeat(_GivenMark):
    blocks: list[SpanOrXPath] | str | None = None
    lines: list[tuple[int, int]] | None = None


class _GivenAnswer(Struct):
    text_sha256: str | None = None
    line_count: int | None = None
    headings: list[_GivenHeading] | None = None
    repeats: list[_GivenRepeat] | None = None
    segments: list[_GivenPart] | None = None
    content: list[_GivenPart] | str | None = None
    content_text: str | None = None
    markdown: str | None = None
    unplaced: tuple[str, ...] = ()


def checked_structure(page: Page, answer: object) -> Structure:
    """From what a user's function returned: a `Structure`, a prediction as a dict, or Markdown."""
    if isinstance(answer, str):
        return markdown_structure(page, answer)
    try:
        fields = msgspec.to_builtins(answer, enc_hook=_plain_number)
        given = msgspec.convert(fields, _GivenAnswer)
    except (msgspec.ValidationError, TypeError) as error:
        raise MidashiError(f"The answer is no Structure or prediction: {error}.") from None
    check_keys({"source": "", **fields})
    return _Locator(page, has_offsets=True).structure(given)


def predicted_structure(line: bytes, page: Page) -> Structure:
    """From one line of a predictions file."""
    try:
        given = msgspec.json.decode(line, type=_GivenAnswer, strict=False)
    except msgspec.ValidationError as error:
        raise MidashiError(f"The prediction is malformed: {error}.") from None
    return _Locator(page, has_offsets=bool(given.text_sha256)).structure(given)


def _plain_number(value: object) -> object:
    """NumPy's numbers are no ints or floats."""
    if not hasattr(value, "tolist"):
        raise TypeError(f"it holds a {type(value).__name__}")
    return value.tolist()


def _level(mark: _GivenHeading) -> float:
    """`2`, `"2"`, `"h2"` or `"##"`."""
    level = str(mark.level).strip().lower()
    try:
        return len(level) if set(level) == {"#"} else float(level.removeprefix("h"))
    except ValueError:
        raise MidashiError(f"A level is a number such as 2, and not {mark.level!r}.") from None


class _Locator:
    def __init__(self, page: Page, has_offsets: bool) -> None:
        self.page = page
        self.has_offsets = has_offsets

    def structure(self, given: _GivenAnswer) -> Structure:
        page = self.page
        if given.text_sha256 and given.text_sha256.lower() != page.text_sha256:
            raise MidashiError("The prediction was made on a different page text.")
        if given.line_count not in (None, len(page.lines)):
            raise MidashiError(
                f"The prediction numbers {given.line_count} lines, and the page has "
                f"{len(page.lines)}. Number the lines of the dataset's own snapshot."
            )
        layers: dict[str, Any] = {}
        if given.headings is not None:
            placed = list(zip(given.headings, self._heading_spans(given.headings), strict=True))
            unplaced = [mark.text or "" for mark, span in placed if span is None]
            layers |= {"headings": self._headings(placed), "unplaced": (*given.unplaced, *unplaced)}
        if given.repeats is not None:
            layers["repeats"] = tuple(r for r in map(self._repeat, given.repeats) if r.blocks)
        if given.segments is not None:
            layers["segments"] = tuple(
                Segment(self._span(mark), **_remarks(mark)) for mark in given.segments
            )
        if given.content is not None or given.content_text is not None:
            layers |= self._content(given.content, given.content_text)
        converted = (
            Structure() if given.markdown is None else markdown_structure(page, given.markdown)
        )
        return in_page_order(replace(converted, **layers))

    def _heading_spans(self, marks: Sequence[_GivenHeading]) -> Iterator[Span | None]:
        as_text = [not mark.has_place and mark.text is not None for mark in marks]
        texts = [mark.text or "" for mark in compress(marks, as_text)]
        places = iter(self._placed(texts) if texts else ())
        for mark, yes in zip(marks, as_text, strict=True):
            yield next(places) if yes else self._span(mark)

    def _placed(self, texts: Sequence[str]) -> list[Span | None]:
        """What is not on the page as it stands may have been copied from Markdown."""
        spans = align(self.page, [TextBlock(text, True) for text in texts]).headings
        plain = [t if span else plain_text(t) for t, span in zip(texts, spans, strict=True)]
        return (
            spans
            if plain == texts
            else align(self.page, [TextBlock(t, True) for t in plain]).headings
        )

    def _headings(self, placed: Sequence[tuple[_GivenHeading, Span | None]]) -> tuple[Heading, ...]:
        headings = [(mark, span and self._heading(mark, span)) for mark, span in placed]
        ranked = [(heading, _level(mark)) for mark, heading in headings if mark.level is not None]
        others = [heading for mark, heading in headings if heading and mark.level is None]
        return (*with_scopes(ranked, len(self.page.text)), *others)

    def _heading(self, mark: _GivenHeading, span: Span) -> Heading:
        end = None
        if mark.scope:
            end = self._extent(mark.scope)[1]
        elif mark.scope_to_line is not None:
            end = span_of_lines(self.page, mark.scope_to_line, mark.scope_to_line)[1]
        scope = None if end is None else (span[0], max(span[1], end))
        return Heading(span, scope, mark.kind, **_remarks(mark))

    def _repeat(self, mark: _GivenRepeat) -> Repeat:
        if isinstance(mark.blocks, str):
            blocks = self._selected(mark.blocks)
        elif mark.blocks is not None:
            blocks = list(map(self._extent, mark.blocks))
        elif mark.lines is not None:
            blocks = [span_of_lines(self.page, *lines) for lines in mark.lines]
        else:
            raise MidashiError("A repeat has no blocks.")
        return Repeat(tuple(blocks), **_remarks(mark))

    def _content(self, marks: list[_GivenPart] | str | None, text: str | None) -> dict[str, Any]:
        if isinstance(marks, str):
            marks, text = None, marks
        elif marks and not any(mark.has_place or mark.text is None for mark in marks):
            text = "\n".join(mark.text or "" for mark in marks)
            marks = None
        if marks is None:
            content = place_content(self.page, text or "")
        else:
            content = tuple(Content(self._span(mark), **_remarks(mark)) for mark in marks)
        return {"content": content, "content_text": text}

    def _span(self, mark: _GivenPart) -> Span:
        if place := mark.span or mark.xpath:
            return self._extent(place)
        if mark.line is not None:
            return span_of_lines(self.page, mark.line, mark.line)
        if mark.lines:
            return span_of_lines(self.page, *mark.lines)
        raise MidashiError("A mark has no span, XPath, line number or text.")

    def _extent(self, place: SpanOrXPath) -> Span:
        if isinstance(place, str):
            starts, ends = zip(*self._selected(place), strict=True)
            return min(starts), max(ends)
        if not self.has_offsets:
            raise MidashiError("The prediction has spans but no text_sha256 to check them by.")
        if not 0 <= place[0] <= place[1] <= len(self.page.text):
            raise MidashiError(
                f"{list(place)} is no span of the page text, which has "
                f"{len(self.page.text)} characters."
            )
        return place

    def _selected(self, xpath: str) -> list[Span]:
        page = self.page
        try:
            found = page.document.xpath(xpath)
        except (ValueError, TypeError) as error:
            raise MidashiError(f"{xpath} is no XPath: {error}.") from None
        nodes = [n for n in found if not isinstance(n, str)] if isinstance(found, list) else []
        spans = [page.boxes[page.box_of[node]].span for node in nodes if node in page.box_of]
        if not spans:
            raise MidashiError(f"The XPath {xpath} selects no element of the page's body.")
        return spans


def _remarks(mark: _GivenMark) -> dict[str, Any]:
    return {"confidence": mark.confidence, "reason": mark.reason}
