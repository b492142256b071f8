"""One call from a page to its structure."""

import re
from dataclasses import dataclass
from html import escape
from os import PathLike
from pathlib import Path
from typing import Any

import msgspec

from midashi.errors import MidashiError
from midashi.output.predictions import prediction
from midashi.output.sections import Section, sections, to_markdown, to_outline
from midashi.page import Page, parse_page, read_page
from midashi.structure import Structure
from midashi.systems import DEFAULT_SYSTEM, Setting, System, load_system
from midashi.systems.numbered_lines import numbered_lines

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f]")


@dataclass(frozen=True)
class Analysis:
    page: Page
    structure: Structure

    def sections(self) -> list[Section]:
        """The visible text in order, each part with the path of titles above it."""
        return sections(self.page, self.structure)

    def markdown(self) -> str:
        return to_markdown(self.page, self.structure)

    def outline(self) -> str:
        return to_outline(self.page, self.structure)

    def prediction(self, source: str = "") -> dict[str, Any]:
        """One record of a predictions file."""
        return prediction(self.page, self.structure, source)

    def render(self, form: str, source: str, *, named: bool = False) -> bytes:
        """What `midashi analyze` prints for the page; `named` heads text with its source."""
        if form == "jsonl":
            return msgspec.json.encode(self.prediction(source)) + b"\n"
        if form == "sections":
            rows = ({"source": source, **msgspec.structs.asdict(s)} for s in self.sections())
            return msgspec.json.Encoder().encode_lines(rows)
        if form == "markdown":
            text = self.markdown()
            text = f"<!-- {escape(source)} -->\n\n{text}\n" if named else text
        else:
            text = numbered_lines(self.page) if form == "lines" else self.outline()
            text = f"== {source}\n{text}\n" if named else text
        # A page must not be able to send commands to the terminal.
        return _CONTROL.sub("", text).encode()


def analyze(
    source: str | PathLike[str] | bytes | Page,
    system: str | System = DEFAULT_SYSTEM,
    **settings: Setting,
) -> Analysis:
    """Analyse a page given as a path, as the bytes of its markup, or already parsed."""
    if isinstance(source, Page):
        page = source
    elif isinstance(source, bytes):
        page = parse_page(source)
    elif isinstance(source, str) and source.lstrip().startswith("<"):
        raise MidashiError("Text is taken as a path. Pass markup as midashi.page.parse_page(text).")
    else:
        page = read_page(Path(source))
    if isinstance(system, str):
        system = load_system(system)
    return Analysis(page, (system.with_settings(settings) if settings else system)(page))
