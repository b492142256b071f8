"""The steps from a file to a `Page`."""

import re
from os import PathLike
from pathlib import Path
from time import perf_counter

from midashi.errors import PageError
from midashi.page.assets import Assets, FolderAssets
from midashi.page.collapsed import find_collapsed
from midashi.page.collection import collection_paused
from midashi.page.css.cascade import Cascade
from midashi.page.css.defaults import IN_LINE, REDUNDANT, opened
from midashi.page.document import page_title, parse_document, parse_markup, read_markup
from midashi.page.lines import make_lines
from midashi.page.model import Page
from midashi.page.redundant import formula_copies, heading_tools
from midashi.page.walk import walk

_PLACEHOLDER = re.compile(
    r"\W*(?:(?:now )?loading|please wait|読み?込み?中(?:です)?)\W*"
    r"|.{0,80}(?:(?:enable|turn on|requires?|without) javascript|javascript ?を有効).{0,80}",
    re.IGNORECASE,
)
"""All that a shell says until its scripts have run."""
_LONGEST_APOLOGY = 180


@collection_paused()
def parse_page(
    data: bytes | str,
    *,
    url: str = "",
    assets: Assets | None = None,
    encoding: str | None = None,
    declared: str | None = None,
) -> Page:
    """Build a page from its markup. `assets` supplies the stylesheets that it links to.

    `encoding` is obeyed. `declared` is a header's charset, which, like the page's own declaration,
    gives way if the bytes are plainly in another encoding.
    """
    started = perf_counter()
    if isinstance(data, str):
        data, encoding = data.encode(errors="replace"), "utf-8"
    document, data = parse_markup(data, encoding, declared)
    for details in document.select("details"):
        details.attrs["open"] = ""
    cascade = Cascade(document, url, assets)
    cascade.override(heading_tools(document), REDUNDANT)
    for read, copy in formula_copies(document):
        cascade.override([read], IN_LINE)
        cascade.override([copy], REDUNDANT)
    flow = walk(document, cascade)
    if collapsed := find_collapsed(document, flow.text, flow.boxes, flow.runs):
        for box in collapsed:
            cascade.override([box.element], opened(box))
        del flow
        flow = walk(document, cascade)
    lines = make_lines(flow)
    title, seconds = page_title(document), perf_counter() - started
    return Page(flow.text, title, flow.boxes, flow.runs, lines, document, data, url, seconds)


def read_page(path: str | PathLike[str], *, encoding: str | None = None) -> Page:
    """Read a saved page, gzipped or not, with the stylesheets saved beside it."""
    file = Path(path)
    assets = FolderAssets(file)
    return parse_page(read_markup(file), url=assets.url, assets=assets, encoding=encoding)


def page_without_scripts(page: Page) -> Page | None:
    """The page with its `<noscript>` parts read, if it then says more than an apology."""
    document = parse_document(page.source, encoding=page.document.encoding)
    for noscript in document.select("noscript"):
        noscript.unwrap()
    shown = parse_page(document.serialize(), url=page.url)
    return shown if sum([line.length for line in shown.lines]) > _LONGEST_APOLOGY else None


def require_text(page: Page, *, rendered: bool = False) -> None:
    """Refuse a page that is only a shell for scripts to fill. `rendered` says that they ran."""
    hint = "" if rendered else ". If scripts build it, import it with --render"
    if not page.text:
        raise PageError(f"the page has no text or images{hint}")
    if len(page.lines) < 5 and not rendered and page.document.select_one("script"):
        texts = [line.text for line in page.lines if not line.image]
        if (texts or not page.lines) and all(map(_PLACEHOLDER.fullmatch, texts)):
            raise PageError(f"the page has no text or images of its own{hint}")
