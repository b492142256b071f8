"""What some archives hold: their pages, and what could not be read."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import mkdtemp

from midashi.archives.capture import Capture
from midashi.archives.mhtml import unpack_mhtml
from midashi.archives.warc import Crawl
from midashi.archives.zips import unpack_zip
from midashi.errors import PageError
from midashi.page import FolderAssets
from midashi.page.document import gunzip, read_markup
from midashi.page.files import files_under, is_page_name
from midashi.progress import Progress, unwatched

_ARCHIVE_NAME = re.compile(r"\.(zip|wacz|mht|mhtml|warc)(\.gz|\.zst)?$", re.IGNORECASE)
_ZIP_KINDS = ("zip", "wacz")
ZIP_IN_ZIP = "a ZIP archive inside another is not opened: unpack the outer one first"


@dataclass(frozen=True)
class ArchivedPage:
    """It can be sent to another process, and read for as long as the scratch folder lasts."""

    name: str
    """Its URL in a WARC, the file's name for MHTML, and `a.zip/b.html` in a ZIP."""
    url: str
    """What its references are joined to. It is no web address for a page in a ZIP."""
    assets: Capture | FolderAssets
    declared: str | None = None
    """The encoding in its HTTP or MIME header."""
    warning: str = ""

    def read(self) -> bytes:
        if isinstance(self.assets, FolderAssets):
            return read_markup(self.assets.page)
        return gunzip(self.assets.get(self.url).body)


@dataclass
class Contents:
    pages: list[ArchivedPage] = field(default_factory=list)
    failed: list[tuple[str, str]] = field(default_factory=list)
    """The name of each archive, member or page that cannot be read, with the cause."""
    skipped: list[tuple[str, str]] = field(default_factory=list)
    """Likewise for what is sound but no page, such as a WARC of screenshots."""


def is_archive_name(name: str) -> bool:
    return bool(_ARCHIVE_NAME.search(name))


def read_archives(
    archives: Iterable[tuple[str, Path]], scratch: Path, progress: Progress = unwatched
) -> Contents:
    """Unpack named archives into a scratch folder. WARC files supply each other's assets."""
    contents, crawl = Contents(), Crawl(Path(mkdtemp(dir=scratch)))
    for name, path in archives:
        for page in _pages(name, path, scratch, crawl, contents):
            contents.pages.append(page)
            progress(0, len(contents.pages))
    contents.skipped += crawl.resolve_revisits()
    return contents


def _pages(
    name: str, path: Path, scratch: Path, crawl: Crawl, contents: Contents
) -> Iterator[ArchivedPage]:
    before = len(contents.pages), len(contents.failed), len(contents.skipped)
    try:
        if _kind(path.name) == "warc":
            for page, capture in crawl.unpack(name, path, contents.failed, contents.skipped):
                yield ArchivedPage(page.url, page.url, capture, page.charset, page.warning)
        elif _kind(path.name) not in _ZIP_KINDS:
            capture = Capture(Path(mkdtemp(dir=scratch)))
            page = unpack_mhtml(path, capture)
            yield ArchivedPage(name, page.url, capture, page.charset, page.warning)
        else:
            folder = Path(mkdtemp(dir=scratch))
            contents.failed += [(f"{name}/{m}", cause) for m, cause in unpack_zip(path, folder)]
            for member, file in _members(name, folder):
                if _kind(member) in _ZIP_KINDS:
                    contents.failed.append((member, ZIP_IN_ZIP))
                elif is_archive_name(member):
                    yield from _pages(member, file, scratch, crawl, contents)
                elif is_page_name(file.name):
                    assets = FolderAssets(file, root=folder, strict=True)
                    yield ArchivedPage(member, assets.url, assets)
    except PageError as error:
        contents.failed.append((name, str(error)))
    if before == (len(contents.pages), len(contents.failed), len(contents.skipped)):
        contents.skipped.append((name, "there is no web page in it"))


def _members(name: str, folder: Path) -> Iterator[tuple[str, Path]]:
    for file in files_under(folder, lambda *_: None):  # What we unpacked has no links or locks.
        if "__MACOSX" not in (inner := file.relative_to(folder)).parts:
            yield f"{name}/{inner.as_posix()}", file


def _kind(name: str) -> str:
    found = _ARCHIVE_NAME.search(name)
    return found[1].lower() if found else ""
