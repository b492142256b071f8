"""Answers made elsewhere: checked against the page, with their XPaths turned into spans."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import cached_property
from hashlib import sha256
from pathlib import PurePosixPath

import msgspec
from msgspec import Raw, Struct

from midashi.errors import MidashiError
from midashi.page import Page
from midashi.page.marks import in_page_order
from midashi.structure import LAYERS, Content, Heading, Kind, Repeat, Segment, Span, Structure

Place = Span | str
"""A span, or an XPath."""


class _Mark(Struct, kw_only=True):
    confidence: float | None = None
    reason: str | None = None


class _Segment(_Mark):
    span: Place | None = None
    xpath: str | None = None


class _Heading(_Segment):
    scope: Place | None = None
    kind: Kind = "title"


class _Repeat(_Mark):
    blocks: list[Place] | str


class _Answer(Struct):
    text_sha256: str | None = None
    headings: list[_Heading] | None = None
    repeats: list[_Repeat] | None = None
    segments: list[_Segment] | None = None
    content: list[_Segment] | None = None


def checked_structure(page: Page, answer: object) -> Structure:
    """From what a user's function returned: a `Structure`, or a prediction as a dict."""
    try:
        given = msgspec.convert(msgspec.to_builtins(answer, enc_hook=_plain_number), _Answer)
    except (msgspec.ValidationError, TypeError) as error:
        raise MidashiError(f"The answer is no Structure or prediction: {error}.") from None
    return _Locator(page, has_offsets=True).structure(given)


def predicted_structure(line: bytes, page: Page) -> Structure:
    """From one line of a predictions file."""
    try:
        given = msgspec.json.decode(line, type=_Answer, strict=False)
    except msgspec.ValidationError as error:
        raise MidashiError(f"The prediction is malformed: {error}.") from None
    return _Locator(page, has_offsets=bool(given.text_sha256)).structure(given)


def _plain_number(value: object) -> object:
    """NumPy's numbers are no ints or floats."""
    if not hasattr(value, "tolist"):
        raise TypeError(f"it holds a {type(value).__name__}")
    return value.tolist()


class _Locator:
    def __init__(self, page: Page, has_offsets: bool) -> None:
        self.page = page
        self.has_offsets = has_offsets

    def structure(self, given: _Answer) -> Structure:
        if given.text_sha256 and given.text_sha256.lower() != self.page.text_sha256:
            raise MidashiError("The prediction was made on a different page text.")
        headings = map(self._heading, given.headings or ())
        repeats = [repeat for repeat in map(self._repeat, given.repeats or ()) if repeat.blocks]
        segments = map(self._segment, given.segments or ())
        content = map(self._content, given.content or ())
        found = Structure(
            headings=None if given.headings is None else tuple(headings),
            repeats=None if given.repeats is None else tuple(repeats),
            segments=None if given.segments is None else tuple(segments),
            content=None if given.content is None else tuple(content),
        )
        return in_page_order(found)

    def _heading(self, mark: _Heading) -> Heading:
        span = self._extent(mark.span or mark.xpath)
        scope = (span[0], max(span[1], self._extent(mark.scope)[1])) if mark.scope else None
        return Heading(span, scope, mark.kind, confidence=mark.confidence, reason=mark.reason)

    def _repeat(self, mark: _Repeat) -> Repeat:
        given = mark.blocks
        blocks = self._selected(given) if isinstance(given, str) else map(self._extent, given)
        return Repeat(tuple(blocks), confidence=mark.confidence, reason=mark.reason)

    def _segment(self, mark: _Segment) -> Segment:
        span = self._extent(mark.span or mark.xpath)
        return Segment(span, confidence=mark.confidence, reason=mark.reason)

    def _content(self, mark: _Segment) -> Content:
        span = self._extent(mark.span or mark.xpath)
        return Content(span, confidence=mark.confidence, reason=mark.reason)

    def _extent(self, place: Place | None) -> Span:
        if place is None:
            raise MidashiError("A mark has no span.")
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
        try:
            nodes = self.page.document.xpath(xpath)
        except (ValueError, TypeError) as error:
            raise MidashiError(f"{xpath} is no XPath: {error}.") from None
        nodes = nodes if isinstance(nodes, list) else []
        spans = [self._span_of[node] for node in nodes if node in self._span_of]
        if not spans:
            raise MidashiError(f"The XPath {xpath} selects no element of the page's body.")
        return spans

    @cached_property
    def _span_of(self) -> dict[object, Span]:
        return {box.element: (box.start, box.end) for box in self.page.boxes}


class _Line(Struct):
    """A prediction with its marks left unread until its page is scored."""

    source: str = ""
    text_sha256: str | None = None
    headings: Raw = Raw(b"null")
    repeats: Raw = Raw(b"null")
    segments: Raw = Raw(b"null")
    content: Raw = Raw(b"null")

    @property
    def names(self) -> set[str]:
        """What its page may be called in a dataset."""
        path = PurePosixPath(self.source.replace("\\", "/"))
        in_own_folder = path.stem in ("page", "snapshot", "original")
        return {self.source, *([path.parent.name] if in_own_folder else [path.name, path.stem])}


class Predictions:
    """A JSON Lines file with a prediction for each page."""

    def __init__(self, data: bytes, name: str) -> None:
        self.sha256 = sha256(data).hexdigest()
        self._by_text: dict[str, list[_Line]] = defaultdict(list)
        self._by_name: dict[str, list[_Line]] = defaultdict(list)
        layers = set()
        for line in _lines(data, name):
            self._by_text[(line.text_sha256 or "").lower()].append(line)
            for page_name in line.names - {""}:
                self._by_name[page_name].append(line)
            layers |= {layer for layer in LAYERS if bytes(getattr(line, layer)) != b"null"}
        if not layers:
            raise MidashiError(f"{name} has no prediction with {', '.join(LAYERS)}.")
        self.layers = tuple(layer for layer in LAYERS if layer in layers)

    def line_for(self, text_sha256: str, names: Collection[str]) -> bytes:
        """A page's line: by its text, else by its name, for `predicted_structure` to check."""
        same_text = self._by_text.get(text_sha256, [])
        named = [line for name in names for line in self._by_name.get(name, ())]
        lines = (
            [line for line in same_text if not line.names.isdisjoint(names)]
            or same_text
            or [line for line in named if not line.text_sha256]
            or named[:1]
        )
        if not lines:
            raise MidashiError("The file has no prediction for this page.")
        if len({tuple(bytes(getattr(line, layer)) for layer in LAYERS) for line in lines}) > 1:
            raise MidashiError("The file has several different predictions for this page.")
        return msgspec.json.encode(lines[0])


def _lines(data: bytes, name: str) -> Iterator[_Line]:
    try:
        data = data.decode(json.detect_encoding(data)).encode()
    except UnicodeError:
        raise MidashiError(f"{name} is not in UTF-8 or UTF-16. Save it as UTF-8.") from None
    for number, text in enumerate(data.splitlines(), start=1):
        if not text.strip():
            continue
        try:
            line = msgspec.json.decode(text, type=_Line)
        except (msgspec.DecodeError, RecursionError) as error:
            raise MidashiError(
                f"Line {number} of {name} is no prediction ({error}). "
                "Each line must be one whole JSON object."
            ) from None
        if not line.source and not line.text_sha256:
            raise MidashiError(f"Line {number} of {name} has neither source nor text_sha256.")
        yield line
