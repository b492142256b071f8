"""Import files, folders, archives and URLs into a dataset."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path
from time import monotonic
from typing import IO, TYPE_CHECKING

from msgspec.structs import replace as changed

from midashi.archives.zips import save_inside
from midashi.batch import FEW_PAGES
from midashi.errors import MidashiError, PageError
from midashi.page.document import parse_document
from midashi.progress import Progress, unwatched
from midashi.structure import Layer
from midashi.wording import counted
from midashi_workbench.exchange.selectors import checked_selectors
from midashi_workbench.importing.admitting import admit, admit_gold
from midashi_workbench.importing.freezing import Frames, Renderer, Staged, stage
from midashi_workbench.importing.metadata import apply_selectors, apply_sheet, load_sheet
from midashi_workbench.importing.outcomes import ImportReport
from midashi_workbench.importing.sources import Finder, Source
from midashi_workbench.store.datasets import Dataset, default_split

if TYPE_CHECKING:
    from midashi_workbench.importing.web import Web

SECONDS_A_BATCH = 3.0
"""The manifest is written this often, so an interrupted import keeps all but its last seconds."""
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
) -> ImportReport:
    """Freeze each page into the dataset, making it if it is new. A bad file stops no other.

    `uploads` are named files from a browser, which can read nothing but each other.
    """
    if options.encoding:
        parse_document(b"<p>", encoding=options.encoding)  # One message, not one for each page.
    selectors = checked_selectors(options.selectors)
    sheets = [(options.sheet.name, load_sheet(options.sheet))] if options.sheet else []
    report = ImportReport()
    with dataset.staging() as scratch, ExitStack() as resources:
        finder = Finder(scratch, report, options.labels, sheets=sheets)
        for path in paths:
            finder.add(path)
        (uploaded := scratch / "uploads").mkdir()
        for name, content in uploads:
            try:
                save_inside(uploaded, name, content)
            except PageError as error:
                report.note(name, "failed", str(error))
        finder.add_uploads(uploaded)
        finder.add_archives()
        if options.fetch_listed and not options.sheet:
            finder.add_listed()

        _Run(dataset, options, report, scratch, resources, progress).import_all(finder.sources)
        if finder.gold_only:
            report.outcomes += admit_gold(dataset, finder.gold_only, update=options.update)
        if selectors:
            page_ids = dict.fromkeys(o.entry.id for o in report.outcomes if o.entry)
            apply_selectors(dataset, dict.fromkeys(page_ids, selectors), report, options.update)
        for name, rows in finder.sheets:
            try:
                apply_sheet(dataset, name, rows, report, options.update)
            except MidashiError as error:
                report.note(name, "failed", str(error))
    return report


@dataclass
class _Run:
    dataset: Dataset
    options: Options
    report: ImportReport
    scratch: Path
    resources: ExitStack
    progress: Progress

    def __post_init__(self) -> None:
        self.folders = (self.scratch / f"page-{number}" for number in count())
        self.settled: set[str] = set()
        self.seen: set[object] = set()
        self.done = self.total = 0
        self.web: Web | None = None

    def import_all(self, sources: list[Source]) -> None:
        render = None
        if self.options.render and sources:
            from midashi_workbench.importing.render import rendering

            render = self.resources.enter_context(rendering(self.options.timeout))
        for _ in range(MAX_FRAME_DEPTH + 1):
            sources = self._import(self._unseen(sources), render)
        for source in self._unseen(sources):
            self.report.note(source.name, "failed", f"frames nest deeper than {MAX_FRAME_DEPTH}")

    def _unseen(self, sources: list[Source]) -> list[Source]:
        entries = self.dataset.entries() if self.dataset.exists and not self.options.update else []
        captured = {address: entry for entry in entries for address in (entry.url, entry.source)}
        unseen = []
        for source in sources:
            key = source.path or (
                source.url or source.name,
                source.capture and source.capture.folder,
            )
            if key in self.seen:
                continue
            self.seen.add(key)
            if not source.path and not source.url:
                self.report.note(source.name, "failed", "this frame was not saved with its page")
            elif _is_live(source) and source.name in captured:
                note = "captured before (--update captures it again)"
                self.report.note(source.name, "unchanged", note, captured[source.name])
            else:
                unseen.append(source)
        return unseen

    def _import(self, sources: list[Source], render: Renderer | None) -> list[Source]:
        """Returns the frames that these pages turned out to have."""
        self.total += len(sources)
        frames: list[Source] = []
        batch: list[Staged] = []
        written = monotonic()
        for source, result in self._staged(sources, render):
            if isinstance(result, str):
                self.report.note(source.name, "failed", result)
            elif isinstance(result, Frames):
                frames += result.sources
                note = f"a frameset: each frame is a page ({counted(len(result.sources), 'frame')})"
                self.report.note(source.name, "skipped" if result.sources else "failed", note)
            else:
                batch.append(self._with_site(result))
            if batch and monotonic() - written > SECONDS_A_BATCH:
                self._admit(batch)
                batch, written = [], monotonic()
            self.done += 1
            self.progress(self.done, self.total)
        self._admit(batch)
        return frames

    def _admit(self, batch: list[Staged]) -> None:
        if batch:
            update = self.options.update
            self.report.outcomes += admit(self.dataset, batch, update=update, settled=self.settled)

    def _with_site(self, staged: Staged) -> Staged:
        if not (site := self.options.site):
            return staged
        entry = changed(staged.entry, site=site, site_guessed=False, split=default_split(site))
        return replace(staged, entry=entry)

    def _staged(
        self, sources: Sequence[Source], render: Renderer | None
    ) -> Iterator[tuple[Source, Staged | Frames | str]]:
        encoding, jobs = self.options.encoding, self.options.jobs
        saved = [source for source in sources if not _is_live(source)]
        if render or jobs == 1 or (jobs is None and len(saved) < FEW_PAGES):
            yield from ((s, stage(s, next(self.folders), encoding, render)) for s in saved)
        elif saved:
            from joblib import Parallel, delayed

            parallel = Parallel(n_jobs=jobs or -1, return_as="generator")
            results = parallel(delayed(stage)(s, next(self.folders), encoding) for s in saved)
            yield from zip(saved, results, strict=True)
        for source in filter(_is_live, sources):
            visit = source.capture or self._web().visit(source.url)
            yield (
                source,
                stage(replace(source, capture=visit), next(self.folders), encoding, render),
            )

    def _web(self) -> "Web":
        if self.web is None:
            from midashi_workbench.importing.web import Web

            options = self.options
            web = Web(self.scratch / "web", options.public_only, options.delay, options.timeout)
            self.web = self.resources.enter_context(web)
        return self.web


def _is_live(source: Source) -> bool:
    return not source.path and (source.capture is None or source.capture.live)
