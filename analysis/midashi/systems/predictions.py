"""A predictions file or a folder of Markdown, and which of its answers belongs to which page."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from hashlib import sha256
from typing import NamedTuple, Protocol

import msgspec
from msgspec import Struct
from turbohtml.detect import detect

from midashi.errors import MidashiError
from midashi.page.encoding import decode, true_encoding
from midashi.structure import LAYERS, Layer
from midashi.systems.keys import check_keys

MARKDOWN_SUFFIXES = (".md", ".markdown")
_SUFFIXES = re.compile(r"(\.(md|markdown|[sx]?html?|mht|mhtml|php|aspx?|gz))+$", re.IGNORECASE)
_FILES_IN_A_PAGES_FOLDER = ("page", "snapshot", "original")
_LAYERS_BY_KEY: dict[str, tuple[Layer, ...]] = {
    **{layer: (layer,) for layer in LAYERS},
    "content_text": ("content",),
    "markdown": ("headings", "content"),
}


class NamedPage(Protocol):
    @property
    def id(self) -> str: ...
    @property
    def source(self) -> str: ...
    @property
    def url(self) -> str: ...
    @property
    def text_sha256(self) -> str: ...


class _Names(Struct):
    source: str | int = ""
    text_sha256: str | None = None


class _Prediction(NamedTuple):
    source: str
    text_sha256: str
    line: bytes
    """Its marks are left unread until its page is scored."""


class Predictions:
    """A JSON Lines file with a prediction for each page."""

    def __init__(self, data: bytes, name: str) -> None:
        self.sha256 = sha256(data).hexdigest()
        self._all: list[_Prediction] = []
        layers: set[Layer] = set()
        for number, line in enumerate(_records(_decoded(data).encode()), start=1):
            try:
                layers.update(self._add(line) if line.strip() else ())
            except MidashiError as error:
                raise MidashiError(f"Line {number} of {name}: {error}") from None
        if not layers:
            raise MidashiError(f"{name} has no prediction with {', '.join(LAYERS)} or markdown.")
        self.layers = tuple(layer for layer in LAYERS if layer in layers)

    def _add(self, line: bytes) -> list[Layer]:
        try:
            fields = msgspec.json.decode(line, type=dict[str, object])
            names = msgspec.convert(fields, _Names)
        except (msgspec.DecodeError, RecursionError) as error:
            raise MidashiError(f"{error}. Each line must be one whole JSON object.") from None
        check_keys(fields)
        if names.source == "" and not names.text_sha256:
            raise MidashiError("It has neither source nor text_sha256.")
        self._all.append(_Prediction(str(names.source), (names.text_sha256 or "").lower(), line))
        given = (key for key in _LAYERS_BY_KEY if fields.get(key) is not None)
        return [layer for key in given for layer in _LAYERS_BY_KEY[key]]

    def for_pages(self, pages: Iterable[NamedPage]) -> "PredictionsByPage":
        """Give all of a dataset's pages, so that none takes a line that is another's."""
        return PredictionsByPage(self._all, _PageNames(pages))


def _records(data: bytes) -> list[bytes]:
    """JSON Lines or, as `json.dump` writes them, a list of objects or one indented object."""
    try:
        whole = msgspec.json.decode(data, type=list[msgspec.Raw] | dict[str, msgspec.Raw])
    except (msgspec.DecodeError, RecursionError):
        return data.splitlines()
    return list(map(bytes, whole)) if isinstance(whole, list) else [data.strip()]


class _PageNames:
    def __init__(self, pages: Iterable[NamedPage]) -> None:
        self.by_name: dict[str, set[str]] = defaultdict(set)
        self.by_path: dict[str, set[str]] = defaultdict(set)
        self.by_tail: dict[str, set[str]] = defaultdict(set)
        self.ids = set()
        for page in pages:
            self.ids.add(page.id)
            for name in {page.id, page.source, page.url} - {""}:
                self.by_name[name].add(page.id)
            for number, tail in enumerate(_tails(page.source)):
                (self.by_tail if number else self.by_path)[tail].add(page.id)

    def named_by(self, source: str) -> tuple[int, set[str]]:
        """How loosely the source names a page, from 0, and the pages that it names."""
        tails = _tails(source) or [""]
        *_, folder, stem = "", *tails[0].split("/")
        file = re.split(r"[\\/]", source)[-1]
        last = folder if stem in _FILES_IN_A_PAGES_FOLDER and folder else stem
        guesses = [
            self.by_name.get(source),
            self.ids & {tails[0], file.rpartition(".")[0]}
            if file == source and source.lower().endswith(MARKDOWN_SUFFIXES)
            else None,
            *(self.by_path.get(tail) for tail in tails if "/" in tail),
            self.ids & {folder} if last == folder else None,
            self.by_path.get(stem),
            self.by_tail.get(tails[0]),
            self.ids & {last, file, file.rpartition(".")[0]},
            self.ids & {last.lower()},
        ]
        for looseness, found in enumerate(guesses):
            if found and (len(found) == 1 or not looseness):
                return looseness, found
        return len(guesses), set()


def _tails(source: str) -> list[str]:
    """`a/b/c.html` gives `a/b/c`, `b/c` and `c`."""
    parts = [part for part in re.split(r"[\\/]", _SUFFIXES.sub("", source)) if part.strip(".")]
    return ["/".join(parts[first:]) for first in range(len(parts))]


class PredictionsByPage:
    def __init__(self, predictions: Iterable[_Prediction], names: _PageNames) -> None:
        self._by_text: dict[str, list[_Prediction]] = defaultdict(list)
        self._by_page: dict[str, list[tuple[int, _Prediction]]] = defaultdict(list)
        for prediction in predictions:
            self._by_text[prediction.text_sha256].append(prediction)
            looseness, page_ids = names.named_by(prediction.source)
            for page_id in page_ids:
                self._by_page[page_id].append((looseness, prediction))

    def line_for(self, page: NamedPage) -> bytes:
        """A page's line: by its text, else by its name, for `predicted_structure` to check."""
        named = self._by_page.get(page.id, [])

        def closest(text_sha256: str) -> list[_Prediction]:
            fitting = [pair for pair in named if pair[1].text_sha256 == text_sha256]
            least = min((looseness for looseness, _ in fitting), default=0)
            return [prediction for looseness, prediction in fitting if looseness == least]

        found = (
            closest(page.text_sha256)
            or self._by_text.get(page.text_sha256)
            or closest("")
            or [prediction for _, prediction in named[:1]]
        )
        if not found:
            raise MidashiError("The file has no prediction for this page.")
        if len(found) > 1 and len(set(map(_marks, found))) > 1:
            raise MidashiError("The file has several different predictions for this page.")
        return found[0].line


def _marks(prediction: _Prediction) -> bytes:
    fields = msgspec.json.decode(prediction.line)
    return msgspec.json.encode([fields.get(key) for key in _LAYERS_BY_KEY])


def markdown_as_predictions(files: Mapping[str, bytes]) -> bytes:
    """A predictions file made of Markdown files, which are given by their names."""
    return msgspec.json.Encoder().encode_lines(
        [{"source": name, "markdown": _decoded(data)} for name, data in sorted(files.items())]
    )


def _decoded(data: bytes) -> str:
    return decode(data, true_encoding(data, detect(data).encoding) or "utf-8")
