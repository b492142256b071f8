"""One call from a page to its structure, and from there to text."""

import re
import warnings
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec

from midashi.batch import find_pages, read
from midashi.errors import MidashiError, PageError
from midashi.output.clean_copy import CleanCopy
from midashi.output.outline import to_outline
from midashi.output.predictions import prediction
from midashi.output.sections import Section, markdown, sections
from midashi.page import Page, parse_page, require_text
from midashi.page.encoding import is_garbled
from midashi.page.reading import page_without_scripts
from midashi.structure import Layer, Structure
from midashi.systems import DEFAULT_SYSTEM, Setting, System, load_system

if TYPE_CHECKING:
    from lxml.etree import _Element, _ElementTree

    from midashi.output.chunks import Chunk

CHUNK_SIZE = 2000
TEXT_LAYERS: tuple[Layer, ...] = ("headings", "content")
"""All that Markdown, sections, chunks and XML are made from."""

_TAG = re.compile(r"^\W*<|<[a-zA-Z!][^<>]*>")


@dataclass(frozen=True)
class Analysis:
    """With `main`, each of the text methods keeps only the main content."""

    page: Page
    structure: Structure
    source: str = ""
    """The page's path, or its name in an archive."""
    shell: Page | None = None
    """The page as it was given, if it is empty and `page` is what its `<noscript>` holds."""

    def markdown(self, *, main: bool = False) -> str:
        structure = self.with_content if main else self.structure
        return markdown(CleanCopy(self.page, structure, main=main))

    def sections(self, *, main: bool = False) -> list[Section]:
        """The visible text in order, each part with the path of titles above it."""
        return sections(CleanCopy(self.page, self.with_content, main=main))

    def chunks(
        self, size: int = CHUNK_SIZE, *, length: Callable[[str], int] = len, main: bool = False
    ) -> list["Chunk"]:
        """Markdown in parts of at most `size`, as `length` counts: characters, or your tokens."""
        from midashi.output.chunks import chunks

        return chunks(CleanCopy(self.page, self.with_content, main=main), size, length)

    def to_xml(self, *, main: bool = False) -> "_Element":
        """Nested sections as an lxml tree."""
        from midashi.output.xml import to_xml

        return to_xml(CleanCopy(self.page, self.with_content, main=main), self.source)

    def outline(self, *, main: bool = False) -> str:
        return to_outline(self.page, self.with_content if main else self.structure, main=main)

    def prediction(self, source: str = "") -> dict[str, Any]:
        """One record of a predictions file."""
        if not self.shell:
            return prediction(self.page, self.structure, source or self.source)
        parts = self.with_content.content or ()
        text = "\n".join(self.page.quote(part.span, alts=False) for part in parts)
        record = prediction(self.shell, Structure(), source or self.source)
        return record | {"content": [{"span": (0, 0), "text": text}]}

    @cached_property
    def with_content(self) -> Structure:
        """The structure, with the default system's main content if it has none of its own."""
        return with_default_layers(self.page, self.structure, "content")


def with_default_layers(page: Page, structure: Structure, *layers: Layer) -> Structure:
    """The default system supplies those of the layers that the structure lacks."""
    missing = [layer for layer in layers if getattr(structure, layer) is None]
    if not missing:
        return structure
    found = load_system(DEFAULT_SYSTEM)(page, missing)
    return msgspec.structs.replace(structure, **{name: getattr(found, name) for name in missing})


def analyze(
    source: "str | PathLike[str] | bytes | Page | _Element | _ElementTree[_Element]",
    system: str | System = DEFAULT_SYSTEM,
    *,
    url: str = "",
    layers: Collection[Layer] | None = None,
    **settings: Setting,
) -> Analysis:
    """Analyse a page given as a path, as markup, as an lxml tree or as a `Page`.

    `url` is its address, which makes links absolute. Naming the `layers` that you need saves time.
    """
    chosen, name = _system(system, settings), ""
    if isinstance(source, Page):
        page = source
    elif isinstance(source, bytes) or (isinstance(source, str) and _is_markup(source)):
        page = parse_page(source, url=url)
    elif isinstance(source, str | PathLike):
        name, page = _only_page(Path(source))
    else:
        page = parse_page(_serialised(source), url=url)
    if url and url != page.url:
        page = replace(page, url=url)
    if not isinstance(source, Page):
        _warn_if_garbled(page, name or "the page")
    try:
        require_text(page)
    except PageError:
        if not (shown := page_without_scripts(page)):
            raise
        return Analysis(shown, chosen(shown, layers), name, shell=page)
    return Analysis(page, chosen(page, layers), name)


def analyze_all(
    *paths: str | PathLike[str],
    system: str | System = DEFAULT_SYSTEM,
    layers: Collection[Layer] | None = None,
    **settings: Setting,
) -> Iterator[Analysis]:
    """Analyse each page in some files, folders and archives, one at a time.

    A page that cannot be read is named in a warning, and the rest go on.
    """
    chosen = _system(system, settings)
    for path in map(Path, paths):
        if not path.exists():
            raise MidashiError(f"There is no file or folder {path}.")
    with find_pages(list(map(Path, paths))) as found:
        for problem in found.problems + found.notes:
            warnings.warn(problem, stacklevel=2)
        for source, name in found.pages:
            try:
                analysis = analyze(read(source), chosen, layers=layers)
            except PageError as error:
                warnings.warn(f"{name}: {error}", stacklevel=2)
            else:
                _warn_if_garbled(analysis.page, name)
                yield replace(analysis, source=name)


def _warn_if_garbled(page: Page, name: str) -> None:
    if is_garbled(page.text):
        warnings.warn(
            f"{name} is garbled as {page.document.encoding}: name its encoding to read_page",
            stacklevel=3,
        )


def _system(system: str | System, settings: dict[str, Setting]) -> System:
    chosen = load_system(system) if isinstance(system, str) else system
    return chosen.with_settings(settings) if settings else chosen


def _is_markup(text: str) -> bool:
    if re.match("https?://", text):
        raise MidashiError("Pages are not fetched. Pass the page's markup, and its address as url.")
    return not text.strip() or bool(_TAG.search(text))


def _only_page(path: Path) -> tuple[str, Page]:
    with find_pages([path]) as found:
        if len(found.pages) > 1:
            raise MidashiError(f"{path} holds {len(found.pages)} pages: use analyze_all.")
        if not found.pages:
            raise PageError(found.problems[0])
        source, name = found.pages[0]
        return name, read(source)


def _serialised(tree: "_Element | _ElementTree[_Element]") -> str:
    from lxml import etree

    if not isinstance(tree, etree._Element | etree._ElementTree):
        kind = type(tree).__name__
        raise MidashiError(f"A page is a path, markup, an lxml tree or a Page, not a {kind}.")
    return etree.tostring(tree, method="html", encoding="unicode", with_tail=False)
