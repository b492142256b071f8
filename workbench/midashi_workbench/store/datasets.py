"""Datasets: frozen pages and the manifest that lists them."""

import shutil
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from hashlib import sha256
from pathlib import Path
from tempfile import mkdtemp
from typing import Any, Literal

from filelock import FileLock
from msgspec import Struct, field
from msgspec.structs import replace

from midashi.agreement.votes import connected
from midashi.errors import MidashiError
from midashi.page import Page, read_page
from midashi_workbench.store import journal
from midashi_workbench.store.files import (
    Record,
    checked_name,
    read_file,
    read_record,
    reporting,
    write_atomically,
    write_record,
)
from midashi_workbench.store.workspace import Workspace

Split = Literal["closed", "open"]
SPLITS: tuple[Split, ...] = ("closed", "open")
CLOSED_SHARE = 0.5
SNAPSHOT_FILE = "snapshot.html"
ORIGINAL_FILE = "original.html"
_IN_USE = "in-use"


class PageEntry(Struct, frozen=True, kw_only=True, omit_defaults=True):
    id: str
    """Its folder's name, unique in the dataset."""
    title: str = ""
    site: str
    site_guessed: bool = False
    """Taken from a file's or folder's name, for want of an address."""
    split: Split
    text_sha256: str
    text_length: int
    snapshot_sha256: str
    source: str = ""
    """The name it was imported under."""
    url: str = ""
    category: str = ""
    query: str = ""
    size: int = 0
    """Of the original, in bytes."""
    missing_count: int = 0
    missing_sheets: int = 0
    """How many of the missing assets are stylesheets."""
    missing_assets: tuple[str, ...] = ()
    """The first few. `Dataset.provenance` has them all."""


class DuplicateTextError(MidashiError):
    def __init__(self, one: PageEntry, other: PageEntry) -> None:
        super().__init__(
            f"{one.id} of {one.site} and {other.id} of {other.site} have the same text, and would "
            "be in different sets. Put both sites in one set, or leave one page out."
        )


class PageOrigin(Record, frozen=True, kw_only=True):
    """How a page's original relates to its snapshot."""

    encoding: str = ""
    """What the original was decoded as."""
    portable: bool = False
    """The assets kept with the original are all that it needs, in any folder."""
    missing_assets: tuple[str, ...] = ()
    extra: dict[str, Any] = field(default_factory=dict)
    """Keys of its `gold.json` that mean nothing here, kept for export."""


class Manifest(Record, frozen=True):
    description: str = ""
    credit: str = ""
    """Who made the pages and labels, for datasheets and reports."""
    split_locked: bool = False
    former_names: tuple[str, ...] = ()
    """So that a tab which was open when the dataset was renamed still finds it."""
    pages: tuple[PageEntry, ...] = ()
    removed: tuple[PageEntry, ...] = ()
    """No longer part of the dataset. Their files and marks stay, so they can be restored."""


@dataclass(frozen=True)
class Dataset:
    workspace: Workspace
    name: str

    def __post_init__(self) -> None:
        checked_name(self.name, "a dataset")

    @property
    def folder(self) -> Path:
        return self.workspace.datasets / self.name

    @property
    def manifest(self) -> Manifest:
        return self._read()[0]

    @property
    def exists(self) -> bool:
        self.workspace.settle()
        return (self.folder / "manifest.json").is_file()

    def entries(self, split: Split | None = None) -> list[PageEntry]:
        return [entry for entry in self.manifest.pages if split in (None, entry.split)]

    def entry(self, page_id: str) -> PageEntry:
        try:
            return self._read()[1][page_id]
        except KeyError:
            raise MidashiError(f"Dataset {self.name} has no page {page_id}.") from None

    def snapshot_path(self, page_id: str) -> Path:
        return self._page_folder(page_id) / SNAPSHOT_FILE

    def page(self, page_id: str) -> Page:
        """The page as engine and annotator both see it. The last few stay in memory."""
        return _parsed(self.snapshot_path(page_id), self.entry(page_id).snapshot_sha256)

    def is_intact(self, entry: PageEntry) -> bool:
        """Whether the page's snapshot is still the one that was frozen."""
        snapshot = read_file(self.snapshot_path(entry.id)) or b""
        return sha256(snapshot).hexdigest() == entry.snapshot_sha256

    def original(self, page_id: str) -> tuple[bytes, bytes | None]:
        """The file as it was imported, and a ZIP of the assets beside it if it had any."""
        folder = self._page_folder(page_id)
        assets = folder / "assets.zip"
        with reporting(f"read the original of {page_id}"):
            original = (folder / ORIGINAL_FILE).read_bytes()
            return original, assets.read_bytes() if assets.exists() else None

    def provenance(self, page_id: str) -> PageOrigin:
        path = self._page_folder(page_id) / "provenance.json"
        return read_record(path, PageOrigin) or PageOrigin()

    @contextmanager
    def lock(self) -> Iterator[None]:
        """The workspace's lock, for writing here. Refuses if the dataset was renamed meanwhile."""
        with self.workspace.lock():
            self._read()
            yield

    @contextmanager
    def staging(self) -> Iterator[Path]:
        """A scratch folder on the workspace's disk, from which pages move in by renaming."""
        hidden = self.workspace.hidden
        with self.workspace.lock(), reporting(f"write in {hidden}"):
            abandoned = list(filter(_is_abandoned, hidden.glob("import-*")))
            folder = Path(mkdtemp(prefix="import-", dir=hidden))
            in_use = FileLock(folder / _IN_USE)
            in_use.acquire()
        try:
            for leftover in abandoned:
                shutil.rmtree(leftover, ignore_errors=True)
            yield folder
        finally:
            in_use.release()
            shutil.rmtree(folder, ignore_errors=True)

    def adopt_page(self, page_id: str, staged: Path) -> None:
        """Move in a folder made by `write_page_files`, in place of any that had the id."""
        folder = self._page_folder(page_id)
        self.workspace.prepare()
        with reporting(f"write {folder}"):
            journal.move(staged, folder)

    def stage_page(self, page_id: str, folder: Path) -> None:
        """Copy a page's files to a scratch folder, for another dataset to adopt."""
        with reporting(f"copy page {page_id}"):
            shutil.copytree(self._page_folder(page_id), folder)

    def copy_marks(self, page_id: str, target: "Dataset") -> None:
        with reporting(f"copy the marks of {page_id}"):
            if self._marks_folder(page_id).exists():
                journal.copy_folder(self._marks_folder(page_id), target._marks_folder(page_id))

    def move_page(self, page_id: str, new_id: str) -> None:
        """Give a page's files and marks another id. Listing it is left to the caller."""
        with reporting(f"move page {page_id}"):
            for folder in (self._page_folder, self._marks_folder):
                if folder(page_id).exists():
                    journal.move(folder(page_id), folder(new_id))

    def marked_page_ids(self) -> set[str]:
        """The ids under which marks are stored, whether or not the manifest lists them."""
        return {path.name for path in (self.workspace.annotations / self.name).glob("*")}

    def add_entries(self, entries: Sequence[PageEntry]) -> None:
        """List pages in the manifest, replacing those of the same id."""

        def with_entries(manifest: Manifest) -> Manifest:
            by_id = {entry.id: entry for entry in (*manifest.pages, *entries)}
            removed = tuple(entry for entry in manifest.removed if entry.id not in by_id)
            return replace(manifest, pages=tuple(by_id.values()), removed=removed)

        self.update(with_entries)

    def remove_pages(self, page_ids: Collection[str]) -> None:
        def without(manifest: Manifest) -> Manifest:
            leaving = {self.entry(page_id).id for page_id in page_ids}
            pages = tuple(entry for entry in manifest.pages if entry.id not in leaving)
            removed = (entry for entry in manifest.pages if entry.id in leaving)
            return replace(manifest, pages=pages, removed=(*manifest.removed, *removed))

        with self.lock():
            self.update(without)

    def restore_pages(self, page_ids: Collection[str]) -> None:
        """Each joins the set that its site is in now."""

        def with_restored(manifest: Manifest) -> Manifest:
            removed, splits = {entry.id: entry for entry in manifest.removed}, self.splits()
            if unknown := [page_id for page_id in page_ids if page_id not in removed]:
                raise MidashiError(f"Dataset {self.name} has no removed page {unknown[0]}.")
            back = (removed.pop(page_id) for page_id in dict.fromkeys(page_ids))
            pages = [*manifest.pages]
            pages += (replace(e, split=splits.setdefault(e.site, e.split)) for e in back)
            together = with_duplicates_together(pages, manifest.pages)
            return replace(manifest, pages=together, removed=tuple(removed.values()))

        self.update(with_restored)

    def splits(self) -> dict[str, Split]:
        """Each site's split."""
        return {entry.site: entry.split for entry in self.manifest.pages}

    def set_splits(self, split_by_site: Mapping[str, Split]) -> list[str]:
        """Returns the sites that went along, as they have a page with the same text."""

        def with_splits(manifest: Manifest) -> Manifest:
            if manifest.split_locked:
                raise MidashiError(f"The split of {self.name} is locked.")
            if unknown := split_by_site.keys() - {entry.site for entry in manifest.pages}:
                raise MidashiError(f"Dataset {self.name} has no site {min(unknown)}.")
            pages = [replace(e, split=split_by_site.get(e.site, e.split)) for e in manifest.pages]
            together = with_duplicates_together(pages, manifest.pages, split_by_site)
            return replace(manifest, pages=together)

        with self.workspace.lock():
            asked = self.splits() | dict(split_by_site)
            self.update(with_splits)
            return [site for site, split in self.splits().items() if split != asked[site]]

    def lock_split(self, *, locked: bool) -> None:
        with self.lock():
            self.update(lambda manifest: replace(manifest, split_locked=locked))

    def describe(self, description: str | None = None, credit: str | None = None) -> None:
        texts = {"description": description, "credit": credit}
        given = {name: text for name, text in texts.items() if text is not None}
        self.update(lambda manifest: replace(manifest, **given))

    def update(self, change: Callable[[Manifest], Manifest]) -> None:
        """Change the manifest, making the dataset if it is new."""
        path = self.folder / "manifest.json"
        self.workspace.prepare()
        with self.workspace.lock():
            write_record(path, change(read_record(path, Manifest) or Manifest()))

    def _page_folder(self, page_id: str) -> Path:
        return self.folder / "pages" / checked_name(page_id, "a page")

    def _marks_folder(self, page_id: str) -> Path:
        return self.workspace.annotations / self.name / checked_name(page_id, "a page")

    def _read(self) -> tuple[Manifest, dict[str, PageEntry]]:
        self.workspace.settle()
        path = self.folder / "manifest.json"
        try:
            stat = path.stat()
        except FileNotFoundError:
            names = ", ".join(dataset_names(self.workspace)) or "none"
            raise MidashiError(
                f"There is no dataset {self.name} in {self.workspace.root}. It has: {names}."
            ) from None
        return _manifest_reader(path)((stat.st_ino, stat.st_mtime_ns, stat.st_size))


def unused_dataset(workspace: Workspace, name: str) -> Dataset:
    """One under whose name there are neither pages nor marks."""
    dataset = Dataset(workspace, name)
    if dataset.exists or dataset.folder.exists() or (workspace.annotations / name).exists():
        raise MidashiError(f"There is already a dataset named {name}. Choose another name.")
    return dataset


def write_page_files(
    folder: Path,
    snapshot: bytes,
    original: bytes,
    assets: bytes | None = None,
    provenance: PageOrigin | None = None,
) -> None:
    write_atomically(folder / ORIGINAL_FILE, original)
    if assets:
        write_atomically(folder / "assets.zip", assets)
    if provenance:
        write_record(folder / "provenance.json", provenance)
    write_atomically(folder / SNAPSHOT_FILE, snapshot)


def dataset_names(workspace: Workspace) -> list[str]:
    workspace.settle()
    return sorted(path.parent.name for path in workspace.datasets.glob("*/manifest.json"))


def default_split(site: str) -> Split:
    """By the site's name alone, so that its pages stay together whenever they are imported."""
    return "closed" if sha256(site.encode()).digest()[0] < 256 * CLOSED_SHARE else "open"


def split_duplicates(pages: Sequence[PageEntry]) -> list[tuple[PageEntry, PageEntry]]:
    """Pairs of pages that have the same text and are in different sets."""
    first: dict[str, PageEntry] = {}
    pairs = ((first.setdefault(e.text_sha256, e), e) for e in pages if e.text_length)
    return [(one, other) for one, other in pairs if one.split != other.split]


def with_duplicates_together(
    pages: Sequence[PageEntry], before: Sequence[PageEntry], asked: Collection[str] = ()
) -> tuple[PageEntry, ...]:
    """Move whole sites so that no text has come to be in both sets, or say why that cannot be.

    The `asked` sites stay where they are in `pages`. Failing those, unchanged pages stay.
    """
    old = set(map(_placement, before))
    clashes = [pair for pair in split_duplicates(pages) if not old >= set(map(_placement, pair))]
    splits, first = {e.site: e.split for e in pages}, dict[str, str]()
    links = ((first.setdefault(e.text_sha256, e.site), e.site) for e in pages if e.text_length)
    linked = {site: group for group in connected(list(splits), links) for site in group}
    unchanged = {entry.site for entry in pages if _placement(entry) in old}
    for one, other in clashes:
        if splits[one.site] != splits[other.site]:
            group = linked[one.site]
            fixed = [s for s in group if s in asked] or [s for s in group if s in unchanged]
            if len({splits[site] for site in fixed}) > 1:
                raise DuplicateTextError(one, other)
            splits |= dict.fromkeys(group, splits[(fixed or group)[0]])
    return tuple(replace(e, split=splits[e.site]) for e in pages) if clashes else tuple(pages)


def _placement(entry: PageEntry) -> tuple[str, ...]:
    return entry.id, entry.text_sha256, entry.site, entry.split


def _is_abandoned(staging: Path) -> bool:
    """Its process was killed."""
    try:
        with FileLock(staging / _IN_USE, blocking=False):
            return True
    except OSError:
        return False


@lru_cache(maxsize=8)
def _manifest_reader(path: Path) -> Callable[[object], tuple[Manifest, dict[str, PageEntry]]]:
    """Keeps only a manifest's latest version: an import writes many."""

    @lru_cache(maxsize=1)
    def indexed(file_version: object) -> tuple[Manifest, dict[str, PageEntry]]:
        manifest = read_record(path, Manifest) or Manifest()
        return manifest, {entry.id: entry for entry in manifest.pages}

    return indexed


@lru_cache(maxsize=32)
def _parsed(path: Path, snapshot_sha256: str) -> Page:
    return read_page(path)
