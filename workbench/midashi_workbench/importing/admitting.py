"""Let staged pages into a dataset: know equal ones, choose ids and splits, store their gold."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, count
from pathlib import Path, PurePosixPath
from urllib.parse import unquote, urlsplit

from msgspec.structs import replace

from midashi.archives.capture import is_url
from midashi.errors import MidashiError
from midashi.wording import counted
from midashi_workbench.exchange.portable import PortableGold, read_portable_gold
from midashi_workbench.importing.freezing import Staged
from midashi_workbench.importing.metadata import described
from midashi_workbench.importing.outcomes import FileOutcome, FileResult
from midashi_workbench.importing.recapture import replace_page
from midashi_workbench.importing.sheets import SheetRow
from midashi_workbench.importing.sources import is_generic, stem_of
from midashi_workbench.store.datasets import Dataset, Manifest, PageEntry
from midashi_workbench.store.files import checked_name

LONGEST_ID_BYTES = 90


def admit(
    dataset: Dataset, batch: Sequence[Staged], *, update: bool, settled: set[str]
) -> list[FileOutcome]:
    """`settled` gathers the pages that this import has met, which it must not then replace."""
    outcomes = []
    with dataset.workspace.transaction():
        index = _Index(dataset)
        decided: list[tuple[Staged, PageEntry, FileResult, str]] = []
        for staged in batch:
            try:
                entry, result, note = _place(dataset, index, staged, update, settled)
            except MidashiError as error:
                outcomes.append(FileOutcome(staged.entry.source, "failed", str(error)))
                continue
            settled.add(entry.id)
            decided.append((staged, entry, result, note))
        if added := [entry for _, entry, result, _ in decided if result == "added"]:
            dataset.add_entries(added)
    for staged, entry, result, note in decided:
        if staged.gold:
            result, about_gold = _give_gold(dataset, entry, staged.gold, result, update)
            note = "; ".join(filter(None, (about_gold, note)))
        note = "; ".join(filter(None, (staged.warning, note)))
        outcomes.append(FileOutcome(staged.entry.source, result, note, entry))
    return outcomes


def admit_gold(
    dataset: Dataset, files: Iterable[tuple[str, Path]], *, update: bool
) -> list[FileOutcome]:
    """Gold published without its pages finds them by the hash of their text."""
    index = _Index(dataset)
    outcomes = []
    facts: dict[str, SheetRow] = {}
    for name, path in files:
        try:
            gold = read_portable_gold(path)
            same_text = [e for e in index.by_text[gold.text_sha256] if e.id not in index.removed]
            if not same_text:
                where = f" from {gold.url}" if gold.url else ""
                raise MidashiError(f"no page here has its text. Import the page{where} first")
            entry = next((e for e in same_text if e.id == path.parent.name), same_text[0])
            gold = gold.completed(dataset.page(entry.id))
        except MidashiError as error:
            outcomes.append(FileOutcome(name, "failed", str(error)))
        else:
            result, note = _give_gold(dataset, entry, gold, "unchanged", update)
            outcomes.append(FileOutcome(name, result, note, entry))
            if result == "updated":  # Results are comparable only on the published split.
                split = "" if index.split_locked else gold.split or ""
                site = "" if index.split_locked else gold.site
                facts[entry.id] = SheetRow(
                    len(outcomes), "", gold.url, site, gold.category, gold.query, split
                )
    try:
        if facts:
            dataset.update(lambda manifest: described(manifest, facts))
    except MidashiError as error:
        outcomes.append(FileOutcome("the gold's sites and splits", "failed", str(error)))
    return outcomes


class _Index:
    def __init__(self, dataset: Dataset) -> None:
        manifest = dataset.manifest if dataset.exists else Manifest()
        self.splits = {entry.site: entry.split for entry in manifest.pages}
        self.split_locked = manifest.split_locked
        self.removed = {entry.id for entry in manifest.removed}
        self.ids = {page_id.casefold() for page_id in dataset.marked_page_ids()}
        self.by_text: defaultdict[str, list[PageEntry]] = defaultdict(list)
        self._by_origin: defaultdict[tuple[str, str], list[PageEntry]] = defaultdict(list)
        self._numbers: defaultdict[str, Iterator[int]] = defaultdict(lambda: count(2))
        for entry in (*manifest.pages, *manifest.removed):
            self.add(entry)

    def add(self, entry: PageEntry) -> None:
        self.ids.add(entry.id.casefold())
        self.by_text[entry.text_sha256].append(entry)
        for origin in (("url", entry.url), ("source", entry.source), ("id", entry.id)):
            self._by_origin[origin].append(entry)

    def free_id(self, wanted: str) -> str:
        candidates = chain([wanted], (f"{wanted}-{number}" for number in self._numbers[wanted]))
        page_id = next(name for name in candidates if name.casefold() not in self.ids)
        self.ids.add(page_id.casefold())
        return page_id

    def earlier_capture(self, new: PageEntry, settled: set[str]) -> PageEntry | None:
        """By address, else by path, else by a name that says more than `index` does."""
        name = _wanted_id(new.source)
        by_name = "" if is_url(new.source) or is_generic(name) else name
        for kind, value in (("url", new.url), ("source", new.source), ("id", by_name)):
            for entry in reversed(self._by_origin[kind, value] if value else ()):
                other_address = kind != "url" and entry.url and new.url and not is_url(new.source)
                if not (other_address or entry.id in settled or entry.id in self.removed):
                    return entry
        return None


def _place(
    dataset: Dataset, index: _Index, staged: Staged, update: bool, settled: set[str]
) -> tuple[PageEntry, FileResult, str]:
    new = staged.entry
    wanted = _wanted_id(new.source)
    same_text = list(index.by_text[new.text_sha256])
    equal = [entry for entry in same_text if entry.snapshot_sha256 == new.snapshot_sha256]
    if staged.gold:  # A corpus may label one page twice, under two names.
        named = [entry for entry in equal if re.fullmatch(rf"{re.escape(wanted)}(-\d+)?", entry.id)]
        exact = [entry for entry in equal if entry.id == wanted or entry.source == new.source]
        equal = exact or [entry for entry in named or equal if entry.id not in settled]
        if not equal and not update:  # Frozen by another release, or with other assets.
            equal = [e for e in same_text if e.id == wanted and e.id not in settled]
    if present := [entry for entry in equal if entry.id not in index.removed]:
        known = present[0]
        if known.snapshot_sha256 == new.snapshot_sha256 and not dataset.is_intact(known):
            dataset.adopt_page(known.id, staged.folder)
            return known, "updated", "its snapshot was missing or changed, and is restored"
        return known, "unchanged", "" if known.source == new.source else f"equal to {known.id}"

    if update and (earlier := index.earlier_capture(new, settled)):
        entry, note = replace_page(
            dataset, earlier, staged, index.free_id(f"{earlier.id[:90]}.old")
        )
        index.by_text[earlier.text_sha256].remove(earlier)
        index.add(entry)
        return entry, "updated", note
    if equal:
        entry = replace(equal[0], split=index.splits.setdefault(equal[0].site, equal[0].split))
        index.removed.discard(entry.id)
        return entry, "added", "restored with its marks, as it had been removed"

    notes = []
    if same_text:
        notes.append(f"has the same text as {same_text[0].id}")
        if new.site_guessed:  # Keeps the two in one split.
            new = replace(new, site=same_text[0].site)
    if new.missing_count:
        notes.append(f"{counted(new.missing_count, 'asset')} missing")
    split = index.splits.setdefault(new.site, new.split)
    entry = replace(new, id=index.free_id(wanted), split=split)
    dataset.adopt_page(entry.id, staged.folder)
    index.add(entry)
    return entry, "added", "; ".join(notes)


def _give_gold(
    dataset: Dataset, entry: PageEntry, gold: PortableGold, result: FileResult, update: bool
) -> tuple[FileResult, str]:
    try:
        written, notes = gold.store(dataset, entry.id, overwrite=update)
    except MidashiError as error:
        return "failed", str(error)
    return "updated" if written and result == "unchanged" else result, "; ".join(notes)


def _wanted_id(source: str) -> str:
    if is_url(source):
        _, host, path, query, _ = urlsplit(source)
        stem = "" if is_generic(path) else stem_of(path)
        folder = PurePosixPath(path + "x" * path.endswith("/")).parent.name
        words = f"{host.removeprefix('www.')} {stem or folder} {query}"
        name = unquote(words).replace(" ", "-")
    else:
        folder = stem_of(PurePosixPath(source).parent.name + ".html")
        name = folder if is_generic(source) and folder else stem_of(source)
    name = re.sub(r"[^\w.+@-]+", "-", name).encode()[:LONGEST_ID_BYTES].decode(errors="ignore")
    name = re.sub(r"^\W+|\W+$", "", name) or "page"
    try:
        return checked_name(name, "a page")
    except MidashiError:  # Reserved on Windows.
        return f"page-{name}"
