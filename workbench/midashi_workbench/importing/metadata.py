"""Give pages their URL, site, category, query and split, from the rows of a sheet."""

import unicodedata
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from msgspec.structs import replace

from midashi.errors import MidashiError
from midashi.progress import Progress, unwatched
from midashi.structure import LAYERS, Layer
from midashi.wording import counted
from midashi_workbench.exchange.selectors import gold_from_selectors
from midashi_workbench.importing.outcomes import FileOutcome, ImportReport, joined_notes
from midashi_workbench.importing.sheets import Sheet, SheetRow, read_sheet
from midashi_workbench.importing.sites import site_of, without_password
from midashi_workbench.store.datasets import (
    Dataset,
    Manifest,
    PageEntry,
    Split,
    default_split,
    with_duplicates_together,
)

_SPLITS: dict[str, Split] = {
    **dict.fromkeys(("closed", "train", "dev", "クローズド", "クローズ"), "closed"),
    **dict.fromkeys(("open", "test", "オープン"), "open"),
}


def load_sheet(path: Path) -> Sheet:
    try:
        return read_sheet(path, path.name)
    except MidashiError as error:
        raise MidashiError(f"{path}: {error}.") from None


def apply_sheet(
    dataset: Dataset, sheet: Sheet, report: ImportReport, overwrite: bool, progress: Progress
) -> None:
    """An empty cell changes nothing. A sheet that contradicts itself changes nothing at all."""
    matched, unmatched = _matched_rows(sheet, dataset.entries() if dataset.exists else [])
    if not matched and not sheet.named:
        report.note(sheet.name, "skipped", "none of its rows is about a page here")
        return
    report.outcomes += unmatched
    new = {entry.id for entry in report.added}
    if matched:
        dataset.update(lambda manifest: described(manifest, matched, new, new))
    note = joined_notes(f"describes {counted(len(matched), 'page')}", sheet.note)
    report.note(sheet.name, "updated" if matched else "failed", note)
    selectors = {
        page_id: {layer: getattr(row, layer) for layer in LAYERS if getattr(row, layer)}
        for page_id, row in matched.items()
    }
    apply_selectors(dataset, selectors, report, overwrite, progress)


def _matched_rows(
    sheet: Sheet, entries: Sequence[PageEntry]
) -> tuple[dict[str, SheetRow], list[FileOutcome]]:
    """Each page's row, and what to tell of the rows that have no page."""
    pages = _pages_by_name(entries)
    matched: dict[str, SheetRow] = {}
    unmatched = []
    for row in sheet.rows:
        key, name = row.page or without_password(row.url), f"{sheet.name}, row {row.number}"
        found = pages.get(_plain(key), [])
        if len(found) == 1:
            earlier = matched.setdefault(found[0], row)
            if earlier[1:] != row[1:]:
                raise MidashiError(f"rows {earlier.number} and {row.number} differ about {key}")
        elif found:
            note = f"{key} fits several pages ({', '.join(found[:3])}). Use a page's id"
            unmatched.append(FileOutcome(name, "failed", note))
        elif " " not in key or row != SheetRow(row.number, key):  # Else it is a caption.
            unmatched.append(FileOutcome(name, "skipped", f"there is no page {key}".strip()))
    return matched, unmatched


def apply_selectors(
    dataset: Dataset,
    by_page: Mapping[str, Mapping[Layer, str]],
    report: ImportReport,
    overwrite: bool,
    progress: Progress = unwatched,
) -> None:
    given = {page_id: selectors for page_id, selectors in by_page.items() if selectors}
    lines = {o.entry.id: n for n, o in reversed(list(enumerate(report.outcomes))) if o.entry}
    for done, (page_id, selectors) in enumerate(given.items()):
        progress(done, len(given))
        try:
            written, note = gold_from_selectors(dataset, page_id, selectors, overwrite=overwrite)
        except MidashiError as error:
            report.note(page_id, "failed", str(error))
            continue
        if page_id not in lines:
            entry, lines[page_id] = dataset.entry(page_id), len(report.outcomes)
            report.note(entry.source or page_id, "unchanged", entry=entry)
        report.outcomes[lines[page_id]] = report.outcomes[lines[page_id]].with_gold(written, note)


def described(
    manifest: Manifest, rows: dict[str, SheetRow], new: Collection[str], movable: Collection[str]
) -> Manifest:
    """The manifest with each page's row applied. A locked split binds all but the `movable`."""
    pages = [
        _with_row(entry, rows[entry.id]) if entry.id in rows else entry for entry in manifest.pages
    ]
    splits: dict[str, Split] = {}
    deciding: dict[str, SheetRow] = {}
    for entry in pages:
        if (row := rows.get(entry.id)) and row.split:
            if splits.setdefault(entry.site, _split(row)) != _split(row):
                first, second = sorted((deciding[entry.site].number, row.number))
                raise MidashiError(
                    f"rows {first} and {second} put pages of one site, "
                    f"{entry.site}, in different splits"
                )
            deciding.setdefault(entry.site, row)
    for entry in manifest.pages:
        splits.setdefault(entry.site, entry.split)
    for entry in pages:  # A page that is in use takes its split along to a new site.
        if entry.id not in new:
            splits.setdefault(entry.site, entry.split)
    pages = [replace(e, split=splits.get(e.site) or default_split(e.site)) for e in pages]
    together = with_duplicates_together(pages, manifest.pages, deciding)
    for before, after in zip(manifest.pages, together, strict=True):
        if manifest.split_locked and before.split != after.split and before.id not in movable:
            raise MidashiError(
                f"the split is locked, and this would move {before.id} to {after.split}"
            )
    return replace(manifest, pages=together)


def _with_row(entry: PageEntry, row: SheetRow) -> PageEntry:
    site = row.site or (site_of(row.url) if entry.site_guessed else "")
    return replace(
        entry,
        url=without_password(row.url) or entry.url,
        category=row.category or entry.category,
        query=row.query or entry.query,
        site=site or entry.site,
        site_guessed=entry.site_guessed and not site,
    )


def _split(row: SheetRow) -> Split:
    if split := _SPLITS.get(_plain(row.split)):
        return split
    raise MidashiError(f"row {row.number} has the split {row.split!r}. Write closed or open")


def _pages_by_name(entries: Sequence[PageEntry]) -> dict[str, list[str]]:
    """A row may name a page by its id, its URL, or the end of the path it was imported under."""
    pages: defaultdict[str, list[str]] = defaultdict(list)
    for entry in entries:
        parts = _plain(entry.source).split("/")
        endings = {"/".join(parts[first:]) for first in range(len(parts))}
        for name in {_plain(entry.url), *endings} - {""}:
            pages[name].append(entry.id)
    return pages | {_plain(entry.id): [entry.id] for entry in entries}


def _plain(name: str) -> str:
    name = unicodedata.normalize("NFKC", name).casefold().replace("\\", "/")
    return name.strip().removeprefix("./").rstrip("/")
