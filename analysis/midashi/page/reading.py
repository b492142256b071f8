"""The steps from a file to a `Page`."""

from os import PathLike
from pathlib import Path

from midashi.page.assets import Assets, FolderAssets
from midashi.page.collection import collection_paused
from midashi.page.css.cascade import Cascade
from midashi.page.document import page_title, parse_markup, read_markup
from midashi.page.lines import make_lines
from midashi.page.model import Page
from midashi.page.walk import walk


@collection_paused()
def parse_page(
    data: bytes | str, *, url: str = "", assets: Assets | None = None, encoding: str | None = None
) -> Page:
    """Build a page from its markup. `assets` supplies the stylesheets that it links to."""
    if isinstance(data, str):
        data, encoding = data.encode(errors="replace"), "utf-8"
    document, data = parse_markup(data, encoding)
    flow = walk(document, Cascade(document, url, assets))
    lines = make_lines(flow)
    return Page(flow.text, page_title(document), flow.boxes, flow.runs, lines, document, data)


def read_page(path: str | PathLike[str], *, encoding: str | None = None) -> Page:
    """Read a saved page, gzipped or not, with the stylesheets saved beside it."""
    file = Path(path)
    assets = FolderAssets(file)
    return parse_page(read_markup(file), url=assets.url, assets=assets, encoding=encoding)
