"""Import files, folders, archives and URLs into a dataset."""

import warnings
from collections.abc import Generator, Iterable, Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import count
from pathlib import Path
from time import monotonic
from typing import IO, TYPE_CHECKING

from msgspec.structs import replace as changed

from midashi.archives.capture import Capture
from midashi.batch import FEW_PAGES, Failure
from midashi.errors import MidashiError
from midashi.page import FolderAssets
from midashi.page.document import parse_document
from midashi.progress import Progress, unwatched
from midashi.structure import Layer
from midashi.wording import counted
from midashi_workbench.exchange.selectors import checked_selectors
from midashi_workbench.importing.admitting import Admitter
from midashi_workbench.importing.finding import SourceFinder
from midashi_workbench.importing.freezing import Frameset, FrozenPage, Renderer, freeze_source
from midashi_workbench.importing.metadata import apply_selectors, apply_sheet, load_sheet
from midashi_workbench.importing.outcomes import ImportReport
from midashi_workbench.importing.sources import Source
from midashi_workbench.store.datasets import Dataset, default_split

if TYPE_CHECKING:
    from midashi_workbench.importing.web import Web

SECONDS_A_BATCH = 3.0
"""The manifest is written this often, so an interrupted import keeps all but its last seconds."""
PAGES_A_BATCH = 20
"""Edits wait while a batch is written. It grows with the manifest, which each batch rewrites."""
MAX_FRAME_DEPTH = 4


@dataclass(frozen=True)
class Options:
    encoding: str | None = None
    """Overrides what the pages declare."""
    site: str = ""
    """For all pages, in place of what is derived."""
    update: bool = False
    """A new capture of a page replaces the old, and imported gold replaces the page's own."""
    render: bool = False
    public_only: bool = False
    """Refuse addresses that are not on the public internet."""
    delay: float = 1.0
    """Seconds between two pages from one host."""
    timeout: float = 20.0
    jobs: int | None = None
    sheet: Path | None = None
    """Facts about the pages. Unlike a sheet among the paths, its URLs are not fetched."""
    fetch_listed: bool = True
    selectors: Mapping[Layer, str] = field(default_factory=dict)
    """For each layer, what selects its gold on every page."""
    labels: Mapping[str, str] = field(default_factory=dict)
    """What the labels of a Label Studio project mean, where their names do not say."""


DEFAULTS = Options()


def import_paths(
    dataset: Dataset,
    paths: Iterable[str | Path],
    options: Options = DEFAULTS,
    progress: Progress = unwatched,
    *,
    uploads: Iterable[tuple[str, IO[bytes]]] = (),
    report: ImportReport | None = None,
) -> ImportReport:
    """Freeze each page into the dataset, making it if it is new. A bad file stops no other.

    `uploads` are named files from a browser, which can read nothing but each other. A `report`
    that is given fills as the import goes, and so tells what an interrupted one has done.
    """
    if options.encoding:
        parse_document(b"<p>", encoding=options.encoding)  # One message, not one for each page.
    selectors = checked_selectors(options.selectors)
    sheets = {options.sheet.absolute(): load_sheet(options.sheet)} if options.sheet else {}
    report = report or ImportReport()
    with dataset.staging() as scratch, ExitStack() as resources:
        found = SourceFinder(scratch, report, options.labels)
        for path in paths:
            found.add(path)
        found.add_uploads(uploads)
        found.unpack_archives(progress)
        if options.fetch_listed and not options.sheet:
            found.add_listed()
        names = {source.name for source in found.sources}
        admitter = Admitter(dataset, options.update, found.corpora, names)
        importer = _Importer(admitter, options, report, scratch, resources, progress)
        importer.import_pages(found.sources)
        importer.import_gold(found.gold_only)
        if dataset.exists and dataset.manifest.split_locked and not admitter.was_locked:
            report.notes.append("The split is now locked, as it was in what you imported.")
        if selectors:
            pages = dict.fromkeys((o.entry.id for o in report.outcomes if o.entry), selectors)
            apply_selectors(dataset, pages, report, options.update, progress)
        others = [sheet for path, sheet in found.sheets.items() if path not in sheets]
        for sheet in (*others, *sheets.values()):
            try:
                apply_sheet(dataset, sheet, report, options.update, progress)
            except MidashiError as error:
                report.note(sheet.name, "failed", str(error))
        found.report_unused(importer.files_used)
    return report


@dataclass
class _Importer:
    admitter: Admitter
    options: Options
    report: ImportReport
    scratch: Path
    resources: ExitStack
    progress: Progress

    def __post_init__(self) -> None:
        self.dataset = self.admitter.dataset
        self.folders = (self.scratch / f"page-{number}" for number in count())
        self.seen: set[object] = set()
        self.files_used: set[Path] = set()
        self.done = self.total = 0

    def import_pages(self, sources: list[Source]) -> None:
        render = None
        if self.options.render and sources:
            from midashi_workbench.importing.render import rendering

            render = self.resources.enter_context(rendering(self.options.timeout))
        for _ in range(MAX_FRAME_DEPTH + 1):
            sources = self._import(self._unseen(sources), render)
        for source in self._unseen(sources):
            self.report.note(source.name, "failed", f"frames nest deeper than {MAX_FRAME_DEPTH}")

    def import_gold(self, files: Sequence[tuple[str, Path]]) -> None:
        size = self._batch_size()
        for first in range(0, len(files), size):
            self.progress(first, len(files))
            self.report.outcomes += self.admitter.admit_gold(files[first : first + size])

    def _unseen(self, sources: list[Source]) -> list[Source]:
        entries = self.dataset.entries() if self.dataset.exists and not self.options.update else []
        captured = {address: entry for entry in entries for address in (entry.url, entry.source)}
        unseen = []
        for source in sources:
            archived = isinstance(source.assets, Capture) and not source.is_live
            key = source.url, archived and source.assets
            if key in self.seen:
                continue
            self.seen.add(key)
            if source.is_live and source.name in captured:
                note = "captured before (--update captures it again)"
                self.report.note(source.name, "unchanged", note, captured[source.name])
            else:
                unseen.append(source)
        return unseen

    def _import(self, sources: list[Source], render: Renderer | None) -> list[Source]:
        """Returns the frames that these pages turned out to have."""
        self.total += len(sources)
        self.progress(self.done, self.total)
        frames: list[Source] = []
        batch: list[FrozenPage] = []
        written, size = monotonic(), self._batch_size()
        with closing(self._frozen(sources, render)) as results:
            for source, result in results:
                if isinstance(result, Failure):
                    self.report.note(source.name, "failed", result.message)
                elif isinstance(result, Frameset):
                    frames += self._frames(source, result)
                else:
                    batch.append(self._with_site(result))
                    self.files_used |= result.files_used
                self.done += 1
                late = monotonic() - written > SECONDS_A_BATCH
                if batch and (late or len(batch) >= size or self.done == self.total):
                    self.report.outcomes += self.admitter.admit(batch)
                    batch, written, size = [], monotonic(), self._batch_size()
                self.progress(self.done, self.total)
        return frames

    def _batch_size(self) -> int:
        return (
            PAGES_A_BATCH + (len(self.dataset.manifest.pages) if self.dataset.exists else 0) // 100
        )

    def _frames(self, source: Source, frameset: Frameset) -> list[Source]:
        number = len(frameset.frames) + len(frameset.unsaved)
        note = f"a frameset: each frame is a page ({counted(number, 'frame')})"
        self.report.note(source.name, "skipped" if number else "failed", note)
        for name in frameset.unsaved:
            self.report.note(name, "failed", "this frame was not saved with its page")
        saved = (frame.assets for frame in frameset.frames)
        self.files_used |= {assets.page for assets in saved if isinstance(assets, FolderAssets)}
        return frameset.frames

    def _with_site(self, page: FrozenPage) -> FrozenPage:
        if not (site := self.options.site):
            return page
        entry = changed(page.entry, site=site, site_guessed=False, split=default_split(site))
        return replace(page, entry=entry)

    def _frozen(
        self, sources: Sequence[Source], render: Renderer | None
    ) -> Generator[tuple[Source, FrozenPage | Frameset | Failure], None, None]:
        encoding, jobs, folders = self.options.encoding, self.options.jobs, self.folders
        saved = [source for source in sources if not source.is_live]
        if render or jobs == 1 or (jobs is None and len(saved) < FEW_PAGES):
            yield from ((s, freeze_source(s, next(folders), encoding, render)) for s in saved)
        elif saved:
            from joblib import Parallel, delayed

            calls = (delayed(freeze_source)(s, next(folders), encoding) for s in saved)
            results = Parallel(n_jobs=jobs or -1, return_as="generator")(calls)
            try:
                yield from zip(saved, results, strict=True)
            finally:
                with warnings.catch_warnings(action="ignore"):  # That work was cancelled.
                    results.close()
        for source in (source for source in sources if source.is_live):
            live = replace(source, assets=source.assets or self._web.visit(source.url))
            yield source, freeze_source(live, next(folders), encoding, render)

    @cached_property
    def _web(self) -> "Web":
        from midashi_workbench.importing.web import Web

        rules = self.options.public_only, self.options.delay, self.options.timeout
        return Web(self.scratch / "web", self.resources, *rules)
