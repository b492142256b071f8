"""Find the pages in what a user points at: files, folders, archives, URLs and lists of them."""

import os
import re
import unicodedata
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from io import BytesIO
from itertools import count, groupby
from pathlib import Path, PurePosixPath

from midashi.archives import is_archive_name, read_archives
from midashi.archives.capture import Capture, is_url
from midashi.archives.contents import ZIP_IN_ZIP, is_zip_name
from midashi.archives.zips import save_inside, unpack_zip
from midashi.errors import MidashiError, PageError
from midashi.page.files import files_under, is_page_name
from midashi_workbench.exchange.label_studio import read_tasks
from midashi_workbench.exchange.portable import GOLD_FILE, PAGE_FILE
from midashi_workbench.importing.outcomes import ImportReport
from midashi_workbench.importing.sheets import SHEET_SUFFIXES, SheetRow, read_sheet, read_text
from midashi_workbench.importing.sites import mirrored_site, without_password

_ASSET_NAME = re.compile(
    r"\.(css|js|png|jpe?g|gif|svg|webp|avif|ico|woff2?|[ot]tf|eot)$", re.IGNORECASE
)
_NO_PAGE_NAME = re.compile(rf"{_ASSET_NAME.pattern}|\.(md|txt|orig|bak)$", re.IGNORECASE)
_PAGE_OPENING = re.compile(
    rb"(?:\xef\xbb\xbf)?\s*+(?:<[?!][^<]*+)*+<(?:html|head)\b", re.IGNORECASE
)
_DOCUMENT_NAME = re.compile(r"\.(pdf|docx?|webarchive|tar|tgz|tar\.gz|7z|rar|lzh)$", re.IGNORECASE)


@dataclass(frozen=True)
class Source:
    """One page to freeze. It has a `path`, or a `url` in a `capture`, or a `url` on the web."""

    name: str
    path: Path | None = None
    root: Path | None = None
    confined: bool = False
    """It came in an archive or upload, and may read nothing outside `root`."""
    url: str = ""
    capture: Capture | None = None
    site: str = ""
    """Known from a mirror's folders."""
    guessed_site: str = ""
    gold: Path | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "name", without_password(self.name))


@dataclass
class Finder:
    scratch: Path
    report: ImportReport
    labels: Mapping[str, str]
    sources: list[Source] = field(default_factory=list)
    gold_only: list[tuple[str, Path]] = field(default_factory=list)
    sheets: list[tuple[str, list[SheetRow]]] = field(default_factory=list)
    archives: list[tuple[str, Path]] = field(default_factory=list)
    _numbers: "count[int]" = field(default_factory=count)

    def add(self, given: str | Path) -> None:
        """Whatever the user named."""
        if isinstance(given, str) and is_url(given):
            self.sources.append(Source(given, url=given))
            return
        path = Path(os.path.abspath(given))  # noqa: PTH100  Links stay unresolved.
        if os.path.isdir(path):  # noqa: PTH112  Unlike `is_dir`, it never raises.
            self._folder(path, PurePosixPath(path.name), path, confined=False)
        elif os.path.exists(path):  # noqa: PTH110
            self._named_file(path, PurePosixPath(path.parent.name, path.name), path.parent, False)
        else:
            hint = " (an address starts with https://)" * str(given).startswith("www.")
            self.report.note(_printable(given), "failed", f"there is no such file or folder{hint}")

    def add_uploads(self, folder: Path) -> None:
        """What lies at the top of this folder was chosen file by file."""
        files = list(self._files(folder, PurePosixPath()))
        for path in files:
            if path.parent == folder and (
                is_page_name(path.name) or not _ASSET_NAME.search(path.name)
            ):
                self._named_file(path, PurePosixPath(path.name), folder, confined=True)
        for top in sorted({folder / f.relative_to(folder).parts[0] for f in files} - set(files)):
            self._folder(top, PurePosixPath(top.name), folder, confined=True)

    def add_archives(self) -> None:
        contents = read_archives(self.archives, self.scratch)
        for page in contents.pages:
            assert isinstance(page.assets, Capture)
            guess = "" if is_url(page.name) else stem_of(page.name)
            self.sources.append(
                Source(page.name, url=page.url, capture=page.assets, guessed_site=guess)
            )
        for name, cause in contents.failed:
            self.report.note(name, "failed", cause)
        for name, cause in contents.skipped:
            self.report.note(name, "skipped" if self.sources else "failed", cause)

    def add_listed(self) -> None:
        """A sheet that comes without pages lists those to fetch."""
        if not self.sources:
            rows = (row for _, rows in self.sheets for row in rows)
            self.sources += [
                Source(row.url, url=row.url) for row in rows if row.url and not row.page
            ]

    def _named_file(self, path: Path, name: PurePosixPath, root: Path, confined: bool) -> None:
        suffix = path.suffix.lower()
        try:
            if suffix in SHEET_SUFFIXES:
                self.sheets.append((_printable(name), read_sheet(path)))
            elif suffix == ".txt" and not _opens_as_page(path):
                self._url_list(path, name)
            elif path.name == GOLD_FILE:
                self._portable(path.parent, name.parent, root, confined)
            elif suffix == ".json":
                self._label_studio(path, name)
            elif is_archive_name(path.name):
                self._archive(path, name)
            elif path.name == PAGE_FILE and path.with_name(GOLD_FILE).is_file():
                self._portable(path.parent, name.parent, root, confined)
            else:
                guess = name.parent.name if is_generic(path.name.partition(".")[0]) else ""
                self._page(path, name, root, confined, guess)
        except MidashiError as error:
            self.report.note(_printable(name), "failed", str(error))

    def _label_studio(self, path: Path, name: PurePosixPath) -> None:
        """Its tasks become a portable corpus, which is then imported like any other."""
        for task in read_tasks(path, self.labels):
            shown = name / task.name
            for problem in task.problems:
                self.report.note(_printable(shown), "failed", problem)
            if task.files:
                folder = self.scratch / "archives" / str(next(self._numbers))
                for file, data in task.files.items():
                    save_inside(folder, file, BytesIO(data))
                self._portable(folder, shown, folder, confined=True)

    def _url_list(self, path: Path, name: PurePosixPath) -> None:
        lines = [line.strip() for line in read_text(path).splitlines()]
        if not any(map(is_url, lines)):
            raise PageError("not a web page, nor a list with one http(s) address a line")
        for number, line in enumerate(lines, 1):
            if is_url(line):
                self.add(line.split()[0])
            elif line and not line.startswith("#"):
                self.report.note(f"{name}, line {number}", "skipped", "not an http(s) address")

    def _folder(self, top: Path, name: PurePosixPath, root: Path, *, confined: bool) -> None:
        before = self._found()
        homes: dict[Path, str] = {}
        portable: Path | None = None
        for folder, paths in groupby(self._files(top, name), lambda path: path.parent):
            files = [path.name for path in paths]
            here = name / folder.relative_to(top)
            if "__MACOSX" in here.parts or (
                portable and folder.is_relative_to(portable / "assets")
            ):
                continue
            if GOLD_FILE in files and (PAGE_FILE in files or not any(map(is_page_name, files))):
                self._portable(portable := folder, here, root, confined)
                continue
            # The outermost folder with a home page is a site; otherwise a page's own folder is.
            if any(file.lower().startswith("index.") for file in files):
                homes[folder] = here.name
            home = next(filter(None, map(homes.get, [*reversed(folder.parents), folder])), "")
            guess = home or (here.name if folder != top else "")
            for file in files:
                self._found_file(folder / file, here / file, root, confined, guess)
        if self._found() == before:
            self.report.note(_printable(name), "failed", "there is no web page in it")

    def _files(self, top: Path, name: PurePosixPath) -> Iterator[Path]:
        def left_out(folder: Path, cause: str) -> None:
            self.report.note(_printable(name / folder.relative_to(top)), "failed", cause)

        return files_under(top, left_out)

    def _found(self) -> int:
        return (
            len(self.sources) + len(self.gold_only) + len(self.archives) + len(self.report.outcomes)
        )

    def _found_file(
        self, path: Path, name: PurePosixPath, root: Path, confined: bool, guess: str
    ) -> None:
        if is_archive_name(path.name):
            self._archive(path, name)
        elif _DOCUMENT_NAME.search(path.name):
            self.report.note(_printable(name), "skipped", "not a web page")
        elif is_page_name(path.name) or (
            not _NO_PAGE_NAME.search(path.name) and _opens_as_page(path)
        ):
            self._page(path, name, root, confined, guess)

    def _page(
        self, path: Path, name: PurePosixPath, root: Path, confined: bool, guess: str
    ) -> None:
        shown = _printable(name)
        # Above what was named, a folder such as `j.smith` is less likely to be a host.
        above = [] if confined else [f.name for f in path.parents if f.name.startswith("www.")]
        site = mirrored_site([*name.parts[:-1], *above])
        guess = _printable(guess) or stem_of(shown)
        self.sources.append(Source(shown, path, root, confined, site=site, guessed_site=guess))

    def _portable(self, folder: Path, name: PurePosixPath, root: Path, confined: bool) -> None:
        page, gold = folder / PAGE_FILE, folder / GOLD_FILE
        if page.exists():
            shown, guess = _printable(name / PAGE_FILE), _printable(name.name) or "page"
            self.sources.append(Source(shown, page, root, confined, guessed_site=guess, gold=gold))
        else:
            self.gold_only.append((_printable(name / GOLD_FILE), gold))

    def _archive(self, path: Path, name: PurePosixPath) -> None:
        folder = self.scratch / "archives" / str(next(self._numbers))
        shown = _printable(name)
        try:
            if not is_zip_name(path.name):
                self.archives.append((shown, path))
            elif path.is_relative_to(self.scratch / "archives"):
                raise PageError(ZIP_IN_ZIP)
            else:
                folder.mkdir(parents=True)
                for member, reason in unpack_zip(path, folder):
                    self.report.note(_printable(f"{name}/{member}"), "failed", reason)
                self._folder(folder, name, folder, confined=True)
        except PageError as error:
            self.report.note(shown, "failed", str(error))


def stem_of(name: str) -> str:
    """A file's name less the endings of pages and archives."""
    name = PurePosixPath(name).name
    if is_page_name(name) or is_archive_name(name):
        return re.sub(r"(?i)\.\w+(\.gz)?$", "", name)
    return name


def is_generic(name: str) -> bool:
    """Many sites have a file of this name, so its folder says more."""
    return stem_of(name).lower() in ("index", "page", "default", "snapshot", "original", "")


def _printable(name: object) -> str:
    return unicodedata.normalize("NFC", str(name).encode(errors="replace").decode())


def _opens_as_page(path: Path) -> bool:
    """wget names pages after their address: `about`, `list.php?id=3`."""
    try:
        if not path.is_file():
            return False
        with path.open("rb") as file:
            return bool(_PAGE_OPENING.match(file.read(2048)))
    except OSError:
        return False
