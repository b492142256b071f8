"""A dataset's pages while an import changes them: found by hash or origin, given ids and sets."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from itertools import chain, count

from msgspec.structs import replace

from midashi_workbench.store.datasets import (
    Dataset,
    DuplicateTextError,
    Manifest,
    PageEntry,
    with_duplicates_together,
)


class DatasetIndex:
    def __init__(self, dataset: Dataset, movable: Collection[str]) -> None:
        """`movable` pages have only just come, and may still change their set."""
        self._manifest = manifest = dataset.manifest if dataset.exists else Manifest()
        self.pages: dict[str, PageEntry] = {}
        self.removed: dict[str, PageEntry] = {}
        self._splits = {entry.site: entry.split for entry in manifest.pages}
        self._fixed = [entry for entry in manifest.pages if entry.id not in movable]
        self._fixed_sites = {entry.site for entry in self._fixed}
        self._taken = {page_id.casefold() for page_id in dataset.marked_page_ids()}
        self._numbers: defaultdict[str, Iterator[int]] = defaultdict(lambda: count(2))
        self._ids: defaultdict[tuple[str, str], dict[str, None]] = defaultdict(dict)
        for entry in manifest.pages:
            self.add(entry)
        for entry in manifest.removed:
            self.add(entry, removed=True)

    @property
    def manifest(self) -> Manifest:
        pages, removed = tuple(self.pages.values()), tuple(self.removed.values())
        return replace(self._manifest, pages=pages, removed=removed)

    def add(self, entry: PageEntry, *, removed: bool = False) -> None:
        """In place of any with its id."""
        self.removed.pop(entry.id, None)
        (self.removed if removed else self.pages)[entry.id] = entry
        self._taken.add(entry.id.casefold())
        if not removed:
            self._splits[entry.site] = entry.split
        for name in ("text_sha256", "snapshot_sha256", "url", "source"):
            self._ids[name, getattr(entry, name)][entry.id] = None

    def having(self, name: str, value: str, *, removed: bool = False) -> Iterator[PageEntry]:
        """The pages with this hash, URL or source, oldest first."""
        entries = self.removed if removed else self.pages
        found = (entries.get(page_id) for page_id in self._ids.get((name, value), ()))
        return (entry for entry in found if value and entry and getattr(entry, name) == value)

    def free_id(self, wanted: str) -> str:
        candidates = chain([wanted], (f"{wanted}-{number}" for number in self._numbers[wanted]))
        return next(name for name in candidates if name.casefold() not in self._taken)

    def placed(self, entry: PageEntry) -> list[PageEntry]:
        """The entry in its site's set, and then any movable pages whose set changes for it.

        Pages with the same text share a set, so a site that is new takes that of their first.
        """
        same_text = (e for e in self.having("text_sha256", entry.text_sha256) if e.id != entry.id)
        first = next(same_text, entry)
        entry = replace(entry, split=self._splits.get(entry.site, first.split))
        if first.id == entry.id or first.split == entry.split:
            return [entry]
        if self._fixed_sites >= {first.site, entry.site}:
            raise DuplicateTextError(first, entry)
        others = [e for e in self.pages.values() if e.id != entry.id]
        *moved, entry = with_duplicates_together([*others, entry], self._fixed, self._fixed_sites)
        return [entry, *(new for new, old in zip(moved, others, strict=True) if new != old)]
