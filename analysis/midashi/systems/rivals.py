"""Other people's converters as systems. Each is given the markup alone, and fetches nothing."""

import logging
from collections.abc import Callable
from functools import cache, partial
from importlib.metadata import version
from importlib.util import find_spec
from io import BytesIO
from typing import Any

from midashi.errors import MidashiError
from midashi.page import Page
from midashi.page.encoding import decode
from midashi.structure import Structure
from midashi.systems.base import Parameters, System
from midashi.systems.markdown import markdown_structure


def _docling(markup: str) -> str:
    from docling_core.types.io import DocumentStream

    source = DocumentStream(name="page.html", stream=BytesIO(markup.encode("utf-8-sig")))
    return str(_docling_converter().convert(source).document.export_to_markdown())


@cache
def _docling_converter() -> Any:
    from docling.datamodel.base_models import InputFormat
    from docling.document_converter import DocumentConverter

    for name in ("docling", "docling_core"):  # They warn of each odd link.
        logging.getLogger(name).setLevel(logging.ERROR)
    return DocumentConverter(allowed_formats=[InputFormat.HTML])


def _markitdown(markup: str) -> str:
    from markitdown.converters import HtmlConverter

    return str(HtmlConverter().convert_string(markup).markdown)


def _trafilatura(markup: str) -> str:
    from trafilatura import extract

    return extract(markup, output_format="markdown") or ""


CONVERTERS: dict[str, Callable[[str], str]] = {
    "docling": _docling,
    "markitdown": _markitdown,
    "trafilatura": _trafilatura,
}
"""From markup to Markdown, each with its tool's defaults."""


_DISTRIBUTIONS = {"docling": "docling-slim"}


def is_installed(name: str) -> bool:
    """A folder of that name, such as one that holds its Markdown, is no package."""
    spec = find_spec(name)
    return bool(spec and spec.origin)


def rival_version(name: str) -> str:
    return version(_DISTRIBUTIONS.get(name, name))


def rival_system(name: str) -> System:
    if not is_installed(name):
        raise MidashiError(f"{name} needs the rivals extra: pip install '.[rivals]'")
    summary = f"The headings and text of {name}'s Markdown"
    return System(name, partial(_run, name), ("headings", "content"), summary=summary)


def _run(name: str, page: Page, parameters: Parameters) -> Structure:
    markup = decode(page.source, page.document.encoding or "utf-8")
    return markdown_structure(page, CONVERTERS[name](markup))
