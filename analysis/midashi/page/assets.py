"""Find the files that a saved page refers to. Nothing here opens a connection."""

import binascii
import os
import re
from collections.abc import Callable, Iterator
from functools import cached_property, lru_cache
from pathlib import Path
from urllib.parse import unquote, unquote_to_bytes, urljoin, urlsplit

from turbohtml import Document, Element

from midashi.errors import PageError

Assets = Callable[[str], bytes | None]
"""Gives the file at a URL, already joined to that of its page or sheet, or None."""

MAX_ASSET_BYTES = 64 * 2**20

_ASSET_SUFFIXES = frozenset(
    ".css .png .apng .jpg .jpeg .gif .webp .avif .svg .bmp .ico .woff .woff2 .ttf .otf .eot".split()
)
_PLAIN_ADDRESS = re.compile(
    r"https?://\w[\w.-]*+(?:/[\w%@+,=~-][\w%@+,=~.-]*+)*+(?:\?[\w%&=.-]++)?", re.ASCII
)
"""Joining, which is slow, would leave such a one as it is."""
_SAVED_FOLDER_ENDINGS = ("_files", ".files")


def join_url(base: str, reference: str) -> str:
    """Resolve a reference as a browser does; empty if it is no URL."""
    reference = reference.strip()
    if is_data_url(reference) or _PLAIN_ADDRESS.fullmatch(reference):
        return reference
    try:
        return urljoin(base, reference.replace("\\", "/"))
    except ValueError:
        return ""


def base_url(document: Document, url: str) -> str:
    """What the page's references are joined to: its `<base>`, else its own URL."""
    base = next(iter(document.select("base[href]")), None)
    return (join_url(url, base.attr("href") or "") or url) if base else url


def authored_address(element: Element, name: str) -> str:
    """An element's `href` or `src` as the page wrote it. A snapshot keeps that aside."""
    return element.attr(f"data-midashi-{name}") or element.attr(name) or ""


def is_url(text: str) -> bool:
    """Whether it is an address on the web."""
    return text[:8].lower().startswith(("http://", "https://"))


def is_data_url(url: str) -> bool:
    return url[:5].lower() == "data:"


def load_asset(url: str, assets: Assets | None) -> bytes | None:
    """The contents of a `data:` URL, or what `assets` has at any other."""
    if not is_data_url(url):
        return assets(url) if assets and url else None
    header, _, payload = url.partition(",")
    data = unquote_to_bytes(payload)
    if not header.rstrip().lower().endswith("base64"):
        return data
    try:
        return binascii.a2b_base64(data + b"==")
    except binascii.Error:
        return None


class FolderAssets:
    """The `Assets` of a page on disk, as a browser or wget saved them. Its URL is `url`.

    `root` defaults to the page's folder. A strict lookup, for uploads and archives, never leaves
    it. Otherwise stylesheets, images and fonts are found above it too.
    """

    def __init__(self, page: Path, *, root: Path | None = None, strict: bool = False) -> None:
        self.page = Path(os.path.abspath(page))  # noqa: PTH100  Links stay unresolved.
        self.root = root or page.parent
        self.strict = strict
        self.url = self.page.as_uri()
        self._folders_named: dict[str, list[Path]] = {}

    def __call__(self, url: str) -> bytes | None:
        path = self.find(url)
        if path is None:
            return None
        try:
            if path.stat().st_size > MAX_ASSET_BYTES:
                raise PageError(
                    f"{path.name} is larger than the limit of {MAX_ASSET_BYTES >> 20} MB"
                )
            return path.read_bytes()
        except OSError:
            return None

    def find(self, url: str) -> Path | None:
        """The file that a URL names, if there is one and it may be read."""
        try:
            for folder, names in self._places(url):
                found = _find_in_any_case(folder, names)
                if found and self._allows(real := found.resolve()):
                    return real
        except (OSError, ValueError, RuntimeError):  # A name no file can have, or a loop of links.
            pass
        return None

    @cached_property
    def _folders(self) -> list[Path]:
        return list(self.page.parents)

    @cached_property
    def _real_root(self) -> Path:
        return self.root.resolve()

    def _allows(self, path: Path) -> bool:
        if path.is_relative_to(self._real_root):
            return True
        suffixes = {path.suffix.lower(), Path(path.name.partition("?")[0]).suffix.lower()}
        return not self.strict and not suffixes.isdisjoint(_ASSET_SUFFIXES)

    def _places(self, url: str) -> Iterator[tuple[Path, list[str]]]:
        """Each folder to look in, with the relative paths that the file may have there."""
        scheme, host, path, query, _ = urlsplit(url)
        if scheme not in ("file", "http", "https", ""):
            return
        folders = self._folders
        if not host:
            depth = 0
            own_steps, steps = urlsplit(self.url).path.split("/")[:-1], path.split("/")
            while depth < min(len(own_steps), len(steps)) and own_steps[depth] == steps[depth]:
                depth += 1
            if (steps_up := len(own_steps) - depth) < len(folders):
                yield folders[steps_up], _spellings("/".join(steps[depth:]), query)
        # A mirror keeps a site's files in a folder named after it, somewhere above the page.
        top, _, rest = (host.lower() + path).lstrip("/").partition("/")
        if not rest and not host:
            yield from ((above, _spellings(top, query)) for above in folders)
        else:
            yield from ((found, _spellings(rest, query)) for found in self._named(unquote(top)))
        for saved in self._saved_folders:
            yield saved, _spellings(path.rpartition("/")[2], query)

    def _named(self, name: str) -> list[Path]:
        if name not in self._folders_named:
            self._folders_named[name] = [
                above / name for above in self._folders if os.access(f"{above}/{name}", os.F_OK)
            ]
        return self._folders_named[name]

    @cached_property
    def _saved_folders(self) -> list[Path]:
        folders = (self._folders[0] / (self.page.stem + end) for end in _SAVED_FOLDER_ENDINGS)
        return [folder for folder in folders if folder.is_dir()]


def _spellings(path: str, query: str) -> list[str]:
    """wget keeps the query in a file's name, after `@` on Windows, and may add `.css`."""
    stems = [f"{path}{mark}{query}" for mark in "?@" if query] + [path]
    names = (
        spelling + ending
        for stem in stems
        for spelling in (unquote(stem, errors="surrogateescape"), stem)
        for ending in ("", ".css")
    )
    return list(dict.fromkeys(names)) if path else []


def _find_in_any_case(folder: Path, spellings: list[str]) -> Path | None:
    for spelling in spellings:
        path = os.fspath(folder)
        for name in spelling.split("/"):
            if not os.access(f"{path}/{name}", os.F_OK):
                name = _names_in(path).get(name.lower(), "")
                if not name:
                    break
            path = f"{path}/{name}"
        else:
            if Path(path).is_file():
                return Path(path)
    return None


def _names_in(folder: str) -> dict[str, str]:
    try:
        return _listing(folder, os.stat(folder).st_mtime_ns)  # noqa: PTH116
    except OSError:
        return {}


@lru_cache(maxsize=16)
def _listing(folder: str, modified: int) -> dict[str, str]:
    """Kept, or each missing file would list a folder of thousands of pages again."""
    return {name.lower(): name for name in sorted(os.listdir(folder))}  # noqa: PTH208
