"""Find the pages in what a user points at, and account for every other file there."""

import os
import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from io import BytesIO
from itertools import groupby
from pathlib import Path, PurePosixPath
from tempfile import mkdtemp
from typing import IO, NamedTuple

from midashi.archives import is_archive_name, read_archives
from midashi.archives.capture import opens_as_page
from midashi.archives.contents import ZIP_IN_ZIP
from midashi.archives.zips import save_inside, unpack_zip
from midashi.errors import MidashiError, PageError
from midashi.page import FolderAssets
from midashi.page.assets import is_url
from midashi.page.files import files_under, is_page_name
from midashi.progress import Progress
from midashi.wording import counted
from midashi_workbench.exchange.label_studio import read_tasks
from midashi_workbench.exchange.portable import (
    ABOUT_FILE,
    DATASHEET_FILE,
    GOLD_FILE,
    PAGE_FILE,
    About,
    read_about,
)
from midashi_workbench.importing.outcomes import ImportReport
from midashi_workbench.importing.sheets import (
    NO_HEADER,
    OTHER_SHEET,
    OTHER_SHEET_SUFFIXES,
    SHEET_SUFFIXES,
    NoHeaderError,
    Sheet,
    read_sheet,
    read_text,
)
from midashi_workbench.importing.sites import mirrored_site
from midashi_workbench.importing.sources import Source, is_generic, stem_of

MOST_UNUSED_LINES = 10
"""A folder with more unused assets than this gets one line for them all."""

_ASSET_NAME = re.compile(
    r"\.(css|m?js|png|jpe?g|gif|svg|webp|avif|bmp|ico|woff2?|[ot]tf|eot)([?@].*)?$", re.IGNORECASE
)
_TEXT_NAME = re.compile(r"\.(md|txt|orig|bak)$", re.IGNORECASE)
_SERVED_NAME = re.compile(r"\.(php\d?|phtml|aspx?|jsp|cfm|cgi|do)([?@].*)?$", re.IGNORECASE)
_OPENING_TAG = re.compile(rb"<[a-z!]", re.IGNORECASE)
_LISTED_URL = re.compile(r"""https?://(?:(?![,;]https?://)[^\s"<>])+""", re.IGNORECASE)


class _File(NamedTuple):
    """Or a folder."""

    path: Path
    name: PurePosixPath
    """As the report shows it."""
    root: Path
    confined: bool = False
    """It came in an archive or upload, and may read nothing outside `root`."""

    @property
    def shown(self) -> str:
        return _printable(self.name)

    @property
    def parent(self) -> "_File":
        return self._replace(path=self.path.parent, name=self.name.parent)

    def inner(self, relative: str | Path) -> "_File":
        return self._replace(path=self.path / relative, name=self.name / Path(relative).as_posix())

    def source(self, site: str = "", guess: str = "", gold: Path | None = None) -> Source:
        assets = FolderAssets(self.path, root=self.root, strict=self.confined)
        return Source(self.shown, assets.url, assets, site, _printable(guess), gold)


@dataclass
class SourceFinder:
    scratch: Path
    report: ImportReport
    labels: Mapping[str, str]
    sources: list[Source] = field(default_factory=list)
    gold_only: list[tuple[str, Path]] = field(default_factory=list)
    sheets: dict[Path, Sheet] = field(default_factory=dict)
    corpora: list[About] = field(default_factory=list)
    _archives: list[tuple[str, Path]] = field(default_factory=list)
    _failed: set[Path] = field(default_factory=set)
    _others: list[_File] = field(default_factory=list)
    """Files that are no pages, though a page may use them."""

    def add(self, given: str | Path) -> None:
        """Whatever the user named."""
        if isinstance(given, str) and is_url(given):
            self.sources.append(Source(given, given))
            return
        path = Path(os.path.abspath(given))  # noqa: PTH100  Links stay unresolved.
        if os.path.isdir(path):  # noqa: PTH112  Unlike `is_dir`, it never raises.
            self._folder(_File(path, PurePosixPath(path.name), path))
        elif os.path.exists(path):  # noqa: PTH110
            self._named_file(_File(path, PurePosixPath(path.parent.name, path.name), path.parent))
        else:
            hint = " (an address starts with https://)" * str(given).startswith("www.")
            self.report.note(_printable(given), "failed", f"there is no such file or folder{hint}")

    def add_uploads(self, files: Iterable[tuple[str, IO[bytes]]]) -> None:
        """Those whose names have no folder were chosen one by one."""
        (folder := self.scratch / "uploads").mkdir()
        for name, content in files:
            try:
                save_inside(folder, name, content)
            except PageError as error:
                self.report.note(name, "failed", str(error))
        uploads = _File(folder, PurePosixPath(), folder, confined=True)
        inner = {path.relative_to(folder).parts[0] for path in self._files(uploads)}
        for file in map(uploads.inner, sorted(inner)):
            if file.path.is_dir():
                self._folder(file)
            elif _ASSET_NAME.search(file.path.name) and not is_page_name(file.path.name):
                self._others.append(file)
            else:
                self._named_file(file)

    def unpack_archives(self, progress: Progress) -> None:
        """All at once, since the WARC files of a crawl hold each other's assets."""
        contents = read_archives(self._archives, self.scratch, progress)
        for page in contents.pages:
            guess = "" if is_url(page.name) else stem_of(page.name)
            self.sources.append(Source(page.name, page.url, page.assets, guessed_site=guess))
        for name, cause in contents.failed:
            self.report.note(name, "failed", cause)
        for name, cause in contents.skipped:
            self.report.note(name, "skipped" if self.sources else "failed", cause)

    def add_listed(self) -> None:
        """A sheet that is named without pages lists those to fetch."""
        if not self.sources:
            rows = (row for sheet in self.sheets.values() if sheet.named for row in sheet.rows)
            self.sources += [Source(row.url, row.url) for row in rows if row.url and not row.page]

    def report_unused(self, used: Collection[Path]) -> None:
        unused = (file for file in self._others if Path(os.path.realpath(file.path)) not in used)
        for folder, files in groupby(unused, lambda file: file.parent):
            assets = []
            for file in files:
                if _ASSET_NAME.search(file.path.name):
                    assets.append(file)
                else:
                    self.report.note(file.shown, "skipped", _no_page(file.path))
            if len(assets) > MOST_UNUSED_LINES:
                names = ", ".join(_printable(file.path.name) for file in assets)
                note = f"no imported page uses {counted(len(assets), 'file')} in it: {names}"
                self.report.note(folder.shown, "skipped", note)
                continue
            for file in assets:
                self.report.note(
                    file.shown, "skipped", "not a web page, and no imported page uses it"
                )

    def _named_file(self, file: _File) -> None:
        path, suffix = file.path, file.path.suffix.lower()
        try:
            if suffix in SHEET_SUFFIXES + OTHER_SHEET_SUFFIXES:
                self._sheet(file, named=True)
            elif suffix == ".txt" and not opens_as_page(_opening(path)):
                self._url_list(file)
            elif path.name in (GOLD_FILE, PAGE_FILE) and path.with_name(GOLD_FILE).is_file():
                self._portable(file.parent)
            elif path.name in (ABOUT_FILE, DATASHEET_FILE) and _is_corpus(path.parent):
                self._about(file)
            elif suffix == ".json":
                self._label_studio(file)
            elif is_archive_name(path.name):
                self._archive(file)
            else:
                generic = is_generic(path.name.partition(".")[0])
                self._page(file, file.name.parent.name if generic else "")
        except MidashiError as error:
            self._fail(file, error)

    def _found_file(self, file: _File, guess: str) -> None:
        path = file.path
        try:
            if path.name.startswith("~$"):  # Office's lock on a file that is open.
                self._others.append(file)
            elif is_archive_name(path.name):
                self._archive(file)
            elif _is_page(path):
                self._page(file, guess)
            elif path.suffix.lower() in SHEET_SUFFIXES and path.is_file():
                self._sheet(file, named=False)
            elif path.name in (ABOUT_FILE, DATASHEET_FILE) and _is_corpus(path.parent):
                self._about(file)
            else:
                self._others.append(file)
        except NoHeaderError:
            self._others.append(file)
        except MidashiError as error:
            self._fail(file, error)

    def _fail(self, file: _File, error: MidashiError) -> None:
        if file.path not in self._failed:  # It may be named, and found in a folder too.
            self._failed.add(file.path)
            self.report.note(file.shown, "failed", str(error))

    def _folder(self, top: _File) -> None:
        before = self._found()
        homes: dict[Path, str] = {}
        portable: Path | None = None
        for path, paths in groupby(self._files(top), lambda path: path.parent):
            names, folder = [file.name for file in paths], top.inner(path.relative_to(top.path))
            if "__MACOSX" in folder.name.parts or (
                portable and path.is_relative_to(portable / "assets")
            ):
                continue
            if GOLD_FILE in names and (PAGE_FILE in names or not any(map(is_page_name, names))):
                portable = path
                self._portable(folder)
                self._others += [folder.inner(n) for n in names if n not in (GOLD_FILE, PAGE_FILE)]
                continue
            # The outermost folder with a home page is a site; otherwise a page's own folder is.
            if any(name.lower().startswith("index.") for name in names):
                homes[path] = folder.name.name
            home = next(filter(None, map(homes.get, [*reversed(path.parents), path])), "")
            for name in names:
                self._found_file(folder.inner(name), home or folder.name.name * (path != top.path))
        if self._found() == before:
            self.report.note(top.shown, "failed", "there is no web page in it")

    def _files(self, top: _File) -> Iterator[Path]:
        def left_out(folder: Path, cause: str) -> None:
            self.report.note(top.inner(folder.relative_to(top.path)).shown, "failed", cause)

        return files_under(top.path, left_out)

    def _found(self) -> int:
        pages = len(self.sources) + len(self.gold_only) + len(self._archives)
        return pages + len(self.sheets) + len(self.report.outcomes)

    def _page(self, file: _File, guess: str) -> None:
        # Above what was named, a folder such as `j.smith` is less likely to be a host.
        above = [f.name for f in file.path.parents if f.name.startswith("www.")]
        site = mirrored_site([*file.name.parts[:-1], *above * (not file.confined)])
        self.sources.append(file.source(site, guess or stem_of(file.shown)))

    def _portable(self, folder: _File) -> None:
        page, gold = folder.inner(PAGE_FILE), folder.inner(GOLD_FILE)
        if page.path.exists():
            self.sources.append(page.source(guess=folder.name.name or "page", gold=gold.path))
        else:
            self.gold_only.append((gold.shown, gold.path))

    def _about(self, file: _File) -> None:
        if file.path.name == ABOUT_FILE:
            self.corpora.append(read_about(file.path))

    def _sheet(self, file: _File, *, named: bool) -> None:
        if named or file.path not in self.sheets:
            self.sheets[file.path] = read_sheet(file.path, file.shown, named=named)

    def _label_studio(self, file: _File) -> None:
        """Its tasks become a portable corpus, which is then imported like any other."""
        for task in read_tasks(file.path, self.labels):
            folder = self._scratch_folder(file.name / task.name)
            for problem in task.problems:
                self.report.note(folder.shown, "failed", problem)
            for name, data in task.files.items():
                save_inside(folder.path, name, BytesIO(data))
            if task.files:
                self._portable(folder)
                self.corpora += [task.about] * (task.about not in self.corpora)

    def _url_list(self, file: _File) -> None:
        lines = [line.strip() for line in read_text(file.path).splitlines()]
        listed = {n: line for n, line in enumerate(lines, 1) if line and not line.startswith("#")}
        if "\t" in (first := next(iter(listed.values()), "")) and not _LISTED_URL.search(first):
            self._sheet(file, named=True)  # As Excel saves "Unicode text".
            return
        if not any(map(_LISTED_URL.search, listed.values())):
            raise PageError("not a web page, nor a list with one http(s) address a line")
        for number, line in listed.items():
            for url in (urls := urls_in(line)):
                self.add(url)
            if not urls:
                self.report.note(f"{file.shown}, line {number}", "skipped", "no http(s) address")

    def _archive(self, file: _File) -> None:
        """A ZIP may hold whatever a folder does."""
        suffix = file.path.suffix.lower()
        if suffix in (".zip", ".wacz") and file.root.is_relative_to(self.scratch / "unpacked"):
            raise PageError(ZIP_IN_ZIP)
        if suffix != ".zip":
            self._archives.append((file.shown, file.path))
            return
        folder = self._scratch_folder(file.name)
        for member, reason in unpack_zip(file.path, folder.path):
            self.report.note(_printable(f"{file.name}/{member}"), "failed", reason)
        self._folder(folder)

    def _scratch_folder(self, name: PurePosixPath) -> _File:
        (self.scratch / "unpacked").mkdir(exist_ok=True)
        path = Path(mkdtemp(dir=self.scratch / "unpacked"))
        return _File(path, name, path, confined=True)


def urls_in(line: str) -> list[str]:
    """Without the quotes, brackets and commas that a list puts around them."""
    urls = []
    for found in _LISTED_URL.finditer(line.partition(" #")[0]):
        closing = {"'": "'", "(": ")", "[": "]"}.get(line[: found.start()][-1:], "")
        urls.append(found[0].rstrip(",;").removesuffix(closing))
    return urls


def _is_corpus(folder: Path) -> bool:
    return any(folder.glob(f"*/{GOLD_FILE}"))


def _is_page(path: Path) -> bool:
    """wget names pages after their address: `about`, `list.php?id=3`."""
    if is_page_name(path.name):
        return True
    if _SERVED_NAME.search(path.name):
        opening = _opening(path).removeprefix(b"\xef\xbb\xbf").lstrip()
        return opens_as_page(opening) or bool(_OPENING_TAG.match(opening))
    is_named_otherwise = _ASSET_NAME.search(path.name) or _TEXT_NAME.search(path.name)
    return not is_named_otherwise and opens_as_page(_opening(path))


def _no_page(path: Path) -> str:
    if path.suffix.lower() in (".txt", ".json"):
        return "not a web page. A list of addresses or a Label Studio export is imported by itself"
    if path.suffix.lower() in SHEET_SUFFIXES and not path.name.startswith("~$"):
        return NO_HEADER
    if path.suffix.lower() in OTHER_SHEET_SUFFIXES:
        return OTHER_SHEET
    if _SERVED_NAME.search(path.name) and re.search(rb"<\?php|<%", _opening(path)):
        return "a server's program, not the page that it makes"
    return (
        f"only {PAGE_FILE} is read beside a {GOLD_FILE}"
        if is_page_name(path.name)
        else "not a web page"
    )


def _opening(path: Path) -> bytes:
    try:
        if not path.is_file():
            return b""
        with path.open("rb") as file:
            return file.read(2048)
    except OSError:
        return b""


def _printable(name: object) -> str:
    return unicodedata.normalize("NFC", str(name).encode(errors="replace").decode())
