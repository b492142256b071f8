"""Find many pages and work on them: in this process, on all cores, or on a Dask cluster."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias, TypeVar

from midashi.errors import MidashiError, failure_message
from midashi.page import Assets, FolderAssets, Page, parse_page, read_page
from midashi.page.css.sheets import stylesheets
from midashi.page.document import parse_document, read_markup
from midashi.page.files import files_under, is_page_name

if TYPE_CHECKING:
    from midashi.archives import ArchivedPage

Argument = TypeVar("Argument")
Result = TypeVar("Result")

FEW_PAGES = 100
"""Starting worker processes takes about as long as analysing this many usual pages."""
CONNECT_SECONDS = 10
_PAGES_PER_THREAD = 8


@dataclass(frozen=True)
class Workers:
    jobs: int | None = None
    """Processes to use; None for all cores, once there is enough work to pay for them."""
    scheduler: str | None = None
    """The address of a Dask scheduler, whose workers need no access to the pages' files."""


ALL_CORES = Workers()


@dataclass(frozen=True)
class Failure:
    """Stands in for the result of a page that could not be read or worked on."""

    message: str


@dataclass(frozen=True)
class HeldPage:
    """A page in memory, with any stylesheets that travel with it."""

    markup: bytes
    url: str = ""
    assets: Assets | None = None
    declared: str | None = None

    def read(self) -> bytes:
        return self.markup


PageSource: TypeAlias = "Path | HeldPage | ArchivedPage"


class Found(NamedTuple):
    pages: list[tuple[PageSource, str]]
    """Each with its name."""
    problems: list[str]
    notes: list[str]
    """Of what was passed over or is incomplete, and is no failure."""


@contextmanager
def find_pages(paths: Sequence[Path]) -> Iterator[Found]:
    """Those in files and folders, and then those in archives, which stay unpacked meanwhile."""
    found, archives = Found([], [], []), []
    for path in paths:
        files = [path]
        if path.is_dir():
            inside = files_under(path, lambda at, why: found.problems.append(f"{at}: {why}"))
            files = [f for f in inside if is_page_name(f.name) or _is_archive(f)]
        if not files:
            found.problems.append(f"{path}: the folder holds no HTML files")
        for file in files:
            name = file.as_posix().encode(errors="replace").decode()
            if _is_archive(file):
                archives.append((name, file))
            else:
                found.pages.append((file, name))
    if not archives:
        yield found
        return
    from midashi.archives import read_archives

    with TemporaryDirectory(prefix="midashi-") as scratch:
        contents = read_archives(archives, Path(scratch))
        found.pages.extend((page, page.name) for page in contents.pages)
        found.problems.extend(f"{name}: {cause}" for name, cause in contents.failed)
        skipped = found.notes if found.pages else found.problems
        unnamed = {name for name, file in archives if found.pages and file not in paths}
        skipped.extend(f"{name}: {why}" for name, why in contents.skipped if name not in unnamed)
        found.notes.extend(
            f"{page.name}: {page.warning}" for page in contents.pages if page.warning
        )
        yield found


def _is_archive(file: Path) -> bool:
    if is_page_name(file.name):  # Spares the common case from loading the readers.
        return False
    from midashi.archives import is_archive_name

    return is_archive_name(file.name)


def read(source: PageSource, encoding: str | None = None) -> Page:
    if isinstance(source, Path):
        return read_page(source, encoding=encoding)
    markup, url, declared = source.read(), source.url, source.declared
    return parse_page(markup, url=url, assets=source.assets, encoding=encoding, declared=declared)


def map_pages(
    work: Callable[[Page, Argument], Result],
    tasks: Sequence[tuple[PageSource, Argument]],
    workers: Workers = ALL_CORES,
    *,
    encoding: str | None = None,
) -> Iterator[Result | Failure]:
    """Yield `work(page, argument)` for each task, in order, holding few pages at a time."""
    calls = (
        partial(_attempt, work, _packed(at, encoding) if workers.scheduler else at, encoding, value)
        for at, value in tasks
    )
    if workers.scheduler and tasks:
        return _on_cluster(calls, workers.scheduler)
    if workers.jobs == 1 or len(tasks) < (2 if workers.jobs else FEW_PAGES):
        return (call() for call in calls)
    return _in_parallel(calls, workers.jobs or -1)


def _attempt(
    work: Callable[[Page, Any], Result],
    source: "PageSource | Failure",
    encoding: str | None,
    argument: object,
) -> Result | Failure:
    try:
        return source if isinstance(source, Failure) else work(read(source, encoding), argument)
    except Exception as error:  # Users' own systems may raise anything; the other pages go on.
        return Failure(failure_message(error))


def _packed(source: PageSource, encoding: str | None) -> HeldPage | Failure:
    """The page with its stylesheets, for a machine that cannot open its files."""
    sheets: dict[str, bytes | None] = {}
    try:
        if isinstance(source, Path):
            folder = FolderAssets(source)
            source = HeldPage(read_markup(source), folder.url, folder)
        markup, assets = source.read(), source.assets or sheets.get
        document = parse_document(markup, encoding=encoding, declared=source.declared)
        stylesheets(document, source.url, lambda url: sheets.setdefault(url, assets(url)))
    except MidashiError as error:
        return Failure(str(error))
    return HeldPage(markup, source.url, sheets.get, source.declared)


def _in_parallel(calls: Iterable[Callable[[], Result]], jobs: int) -> Iterator[Result]:
    from joblib import Parallel, delayed

    yield from Parallel(n_jobs=jobs, return_as="generator")(delayed(call)() for call in calls)


def _on_cluster(calls: Iterable[Callable[[], Result]], scheduler: str) -> Iterator[Result]:
    """Not through joblib, which works locally if the cluster has a single thread."""
    try:
        from distributed import Client, Future
    except ImportError:
        raise MidashiError("A cluster needs the dask extra: pip install '.[dask]'") from None
    try:
        client = Client(scheduler, timeout=CONNECT_SECONDS)
    except (OSError, ValueError) as error:
        raise MidashiError(f"No Dask scheduler answers at {scheduler}: {error}") from None
    with client:
        try:
            client.wait_for_workers(1, timeout=CONNECT_SECONDS)
        except TimeoutError:
            raise MidashiError(f"The Dask scheduler at {scheduler} has no workers.") from None
        most_pending = _PAGES_PER_THREAD * sum(client.nthreads().values())
        pending: deque[Future[Result]] = deque()
        for call in calls:
            pending.append(client.submit(call, pure=False))
            if len(pending) > most_pending:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
