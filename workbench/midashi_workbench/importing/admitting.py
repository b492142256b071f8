"""Let frozen pages into a dataset, with their gold. Each batch enters whole or not at all."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from midashi.errors import MidashiError
from midashi.wording import counted
from midashi_workbench.exchange.portable import About, PortableGold, read_portable_gold
from midashi_workbench.importing.dataset_index import DatasetIndex
from midashi_workbench.importing.freezing import FrozenPage
from midashi_workbench.importing.metadata import described
from midashi_workbench.importing.outcomes import FileOutcome, FileResult, joined_notes
from midashi_workbench.importing.recapture import Recapture, earlier_capture, namesakes
from midashi_workbench.importing.sheets import SheetRow
from midashi_workbench.importing.sources import LONGEST_ID_BYTES, wanted_id
from midashi_workbench.store.datasets import ORIGINAL_FILE, Dataset, Manifest, PageEntry


class _Admission(NamedTuple):
    id: str
    result: FileResult
    note: str = ""
    recapture: Recapture | None = None


@dataclass
class Admitter:
    dataset: Dataset
    update: bool
    corpora: Sequence[About]
    names: Collection[str]
    """Of all that is being imported."""
    met: set[str] = field(default_factory=set)
    """The pages that this import has come to, which it must not then replace."""
    added: set[str] = field(default_factory=set)

    def __post_init__(self) -> None:
        self.existed = self.dataset.exists
        self.was_locked = self.existed and self.dataset.manifest.split_locked

    def admit(self, batch: Sequence[FrozenPage]) -> list[FileOutcome]:
        dataset = self.dataset
        recaptures = self._recaptures(batch) if self.update else {}
        with dataset.workspace.transaction():
            if (self.existed or self.added) and not dataset.exists:
                raise MidashiError(f"{dataset.name} was renamed. Import again into its new name.")
            index = DatasetIndex(dataset, self.added)
            places = [self._attempt(index, page, recaptures.get(page.folder)) for page in batch]
            if index.pages:
                self._write(index.manifest)
            return [self._finish(*pair) for pair in zip(batch, places, strict=True)]

    def admit_gold(self, files: Iterable[tuple[str, Path]]) -> list[FileOutcome]:
        """Gold published without its pages finds them by the hash of their text."""
        index, outcomes, found = DatasetIndex(self.dataset, self.added), [], []
        for name, path in files:
            try:
                found.append((name, *self._page_of_gold(index, path)))
            except MidashiError as error:
                outcomes.append(FileOutcome(name, "failed", str(error)))
        facts: dict[str, SheetRow] = {}
        with self.dataset.workspace.transaction():
            for number, (name, entry, gold) in enumerate(found, 1):
                bound = self.was_locked and entry.id not in self.added
                stays = bound and gold.split not in (None, entry.split)
                note = f"stays {entry.split}, as the split is locked" * stays
                outcomes.append(
                    self._give_gold(FileOutcome(name, "unchanged", note, entry), entry, gold)
                )
                if outcomes[-1].result == "updated":
                    # Results are comparable only on the published split.
                    site, split = ("", "") if bound else (gold.site, gold.split or "")
                    facts[entry.id] = SheetRow(
                        number, "", gold.url, site, gold.category, gold.query, split
                    )
            try:
                if found:
                    movable = self.added if self.was_locked else index.pages
                    self._write(described(self.dataset.manifest, facts, self.added, movable))
            except MidashiError as error:
                outcomes.append(FileOutcome("the gold's sites and splits", "failed", str(error)))
        return outcomes

    def _write(self, manifest: Manifest) -> None:
        for about in self.corpora:
            manifest = about.onto(manifest)
        if not self.dataset.exists or manifest != self.dataset.manifest:
            self.dataset.update(lambda _: manifest)

    def _recaptures(self, batch: Sequence[FrozenPage]) -> dict[Path, Recapture | MidashiError]:
        """Comparing captures is slow, so it is done before anyone has to wait for the import."""
        index, met = DatasetIndex(self.dataset, self.added), set(self.met)
        found: dict[Path, Recapture | MidashiError] = {}
        for page in batch:
            try:
                if equal := self._equal(index, page):
                    met.add(equal.id)
                elif earlier := earlier_capture(self.dataset, index, page, met, self.names):
                    met.add(earlier.id)
                    found[page.folder] = Recapture(self.dataset, earlier, page)
            except MidashiError as error:
                found[page.folder] = error
        return found

    def _attempt(
        self, index: DatasetIndex, page: FrozenPage, recapture: Recapture | MidashiError | None
    ) -> _Admission:
        try:
            if isinstance(recapture, MidashiError):
                raise recapture
            with self.dataset.workspace.transaction():
                placed = self._place(index, page, recapture)
        except MidashiError as error:
            return _Admission("", "failed", str(error))
        self.met.add(placed.id)
        if placed.result == "added":
            self.added.add(placed.id)
        return placed

    def _place(
        self, index: DatasetIndex, page: FrozenPage, recapture: Recapture | None
    ) -> _Admission:
        """Move the page's files in, and only then enter it in the index."""
        dataset, new = self.dataset, page.entry
        if known := self._equal(index, page):
            if known.snapshot_sha256 == new.snapshot_sha256 and not dataset.is_intact(known):
                dataset.adopt_page(known.id, page.folder)
                note = "its snapshot was missing or changed, and is restored"
                return _Admission(known.id, "updated", note)
            note = f"equal to {known.id}" * (known.source != new.source)
            if known.snapshot_sha256 != new.snapshot_sha256:
                note = "it was frozen with other assets or rules (--update freezes it again)"
            return _Admission(known.id, "unchanged", note)
        if recapture:
            return self._replace(index, recapture)
        if removed := self._equal(index, page, removed=True):
            for entry in index.placed(removed):
                index.add(entry)
            return _Admission(
                removed.id, "added", "restored with its marks, as it had been removed"
            )

        notes = []
        if same_text := next(index.having("text_sha256", new.text_sha256), None):
            notes.append(f"has the same text as {same_text.id}")
            new = replace(new, site=same_text.site) if new.site_guessed else new
        if self.update and (other := next(namesakes(index, new, self.met, self.names), None)):
            notes.append(f"it is too unlike {other.id} to replace it")
        if new.missing_count:
            notes.append(f"{counted(new.missing_count, 'asset')} missing")
        entries = index.placed(replace(new, id=index.free_id(wanted_id(new.source))))
        dataset.adopt_page(entries[0].id, page.folder)
        for entry in entries:
            index.add(entry)
        return _Admission(entries[0].id, "added", joined_notes(*notes))

    def _replace(self, index: DatasetIndex, recapture: Recapture) -> _Admission:
        """The earlier capture stays as a removed page, with all its marks, if the text differs."""
        earlier, new = index.pages.get(recapture.earlier.id), recapture.page.entry
        if earlier is None or earlier.snapshot_sha256 != recapture.earlier.snapshot_sha256:
            raise MidashiError(f"{recapture.earlier.id} has changed meanwhile. Import it again")
        facts = ("id", "site", "site_guessed", "split", "category", "query")
        new = replace(new, url=new.url or earlier.url, **{f: getattr(earlier, f) for f in facts})
        if new.text_sha256 == earlier.text_sha256:
            self.dataset.adopt_page(new.id, recapture.page.folder)
            index.add(new)
            return _Admission(new.id, "updated", "its text is the same, so all marks stay")
        entries = index.placed(new)
        copy_id = index.free_id(f"{earlier.id[:LONGEST_ID_BYTES]}.old")
        recapture.swap_files(copy_id)
        index.add(replace(earlier, id=copy_id), removed=True)
        for entry in entries:
            index.add(entry)
        note = f"the earlier capture is kept as the removed page {copy_id}"
        return _Admission(new.id, "updated", note, recapture)

    def _equal(
        self, index: DatasetIndex, page: FrozenPage, *, removed: bool = False
    ) -> PageEntry | None:
        new, wanted = page.entry, wanted_id(page.entry.source)
        equal = index.having("snapshot_sha256", new.snapshot_sha256, removed=removed)
        if not page.gold:
            return next(equal, None) or self._frozen_otherwise(index, page, removed=removed)
        # A corpus may label one page twice, under two names.
        entries = list(equal)
        exact = [entry for entry in entries if entry.id == wanted or entry.source == new.source]
        named = [e for e in entries if re.fullmatch(rf"{re.escape(wanted)}(-\d+)?", e.id)]
        found = exact or [entry for entry in named or entries if entry.id not in self.met]
        namesake = (index.removed if removed else index.pages).get(wanted)
        if found or self.update or not namesake or wanted in self.met:
            return next(iter(found), None)
        # It was frozen by another release, or with other assets.
        return namesake if namesake.text_sha256 == new.text_sha256 else None

    def _frozen_otherwise(
        self, index: DatasetIndex, page: FrozenPage, *, removed: bool
    ) -> PageEntry | None:
        """The same file as another release froze it, or with other assets."""
        new, original = page.entry, page.folder / ORIGINAL_FILE
        for entry in () if self.update else index.having("source", new.source, removed=removed):
            is_candidate = entry.text_sha256 == new.text_sha256 and entry.id not in self.met
            if is_candidate and self.dataset.original(entry.id)[0] == original.read_bytes():
                return entry
        return None

    def _finish(self, page: FrozenPage, placed: _Admission) -> FileOutcome:
        """Marks are written once the manifest lists their page."""
        if placed.result == "failed":
            return FileOutcome(page.entry.source, "failed", placed.note)
        about_marks = placed.recapture.write_marks() if placed.recapture else []
        note, entry = (
            joined_notes(page.warning, placed.note, *about_marks),
            self.dataset.entry(placed.id),
        )
        outcome = FileOutcome(page.entry.source, placed.result, note, entry)
        return self._give_gold(outcome, entry, page.gold) if page.gold else outcome

    def _page_of_gold(self, index: DatasetIndex, path: Path) -> tuple[PageEntry, PortableGold]:
        gold = read_portable_gold(path)
        same_text = list(index.having("text_sha256", gold.text_sha256.lower()))
        if not same_text:
            where = f" from {gold.url}" if gold.url else ""
            raise MidashiError(f"no page here has its text. Import the page{where} first")
        entry = next((e for e in same_text if e.id == path.parent.name), same_text[0])
        return entry, gold.completed(self.dataset.page(entry.id))

    def _give_gold(self, outcome: FileOutcome, entry: PageEntry, gold: PortableGold) -> FileOutcome:
        try:
            if self.dataset.entry(entry.id).text_sha256 != entry.text_sha256:
                raise MidashiError(f"{entry.id} has changed meanwhile. Import it again")
            written, notes = gold.store(self.dataset, entry.id, overwrite=self.update)
        except MidashiError as error:
            return FileOutcome(
                outcome.source, "failed", joined_notes(str(error), outcome.message), entry
            )
        return outcome.with_gold(written, joined_notes(*notes))
