"""A page that is to be imported, and the id that it gets from its name."""

import re
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from urllib.parse import unquote, urlsplit

from midashi.archives import is_archive_name
from midashi.archives.capture import Capture
from midashi.errors import MidashiError
from midashi.page import FolderAssets
from midashi.page.assets import is_url
from midashi.page.files import is_page_name
from midashi_workbench.importing.sites import without_password
from midashi_workbench.store.files import checked_name

LONGEST_ID_BYTES = 90


@dataclass(frozen=True)
class Source:
    name: str
    url: str
    assets: FolderAssets | Capture | None = None
    """Where the page and its assets are. None for the web."""
    site: str = ""
    """Known from a mirror's folders."""
    guessed_site: str = ""
    gold: Path | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "name", without_password(self.name))

    @property
    def is_live(self) -> bool:
        return self.assets is None or (isinstance(self.assets, Capture) and self.assets.live)


def stem_of(name: str) -> str:
    """A file's name less the endings of pages and archives."""
    name = PurePosixPath(name).name
    if is_page_name(name) or is_archive_name(name):
        return re.sub(r"(?i)\.\w+(\.gz|\.zst)?$", "", name)
    return name


def is_generic(name: str) -> bool:
    """Many sites have a file of this name, so its folder says more."""
    return stem_of(name).lower() in ("index", "page", "default", "snapshot", "original", "")


def wanted_id(source_name: str) -> str:
    """The id that a page gets unless another has it."""
    if is_url(source_name):
        _, host, path, query, _ = urlsplit(source_name)
        stem = "" if is_generic(path) else stem_of(path)
        folder = PurePosixPath(path + "x" * path.endswith("/")).parent.name
        words = f"{host.removeprefix('www.')} {stem or folder} {query}"
        name = unquote(words).replace(" ", "-")
    else:
        folder = PurePosixPath(source_name).parent.name
        name = folder if is_generic(source_name) and folder else stem_of(source_name)
    name = re.sub(r"[^\w.+@-]+", "-", name).encode()[:LONGEST_ID_BYTES].decode(errors="ignore")
    name = re.sub(r"^\W+|\W+$", "", name) or "page"
    try:
        return checked_name(name, "a page")
    except MidashiError:  # Reserved on Windows.
        return f"page-{name}"
