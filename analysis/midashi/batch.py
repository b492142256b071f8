"""Work on many pages: in this process, on all cores, or on a Dask cluster."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from midashi.errors import MidashiError, failure_message
from midashi.page import FolderAssets, Page, parse_page, read_page
from midashi.page.css.sheets import stylesheets
from midashi.page.document import parse_document, read_markup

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


def map_pages(
    work: Callable[[Page, Argument], Result],
    tasks: Sequence[tuple[Path, Argument]],
    workers: Workers = ALL_CORES,
    *,
    encoding: str | None = None,
) -> Iterator[Result | Failure]:
    """Yield `work(page, argument)` for each task, in order, holding few pages at a time."""
    reader = _packed if workers.scheduler else _on_disk
    calls = (partial(_attempt, work, reader(path, encoding), argument) for path, argument in tasks)
    if workers.scheduler and tasks:
        return _on_cluster(calls, workers.scheduler)
    if workers.jobs == 1 or len(tasks) < (2 if workers.jobs else FEW_PAGES):
        return (call() for call in calls)
    return _in_parallel(calls, workers.jobs or -1)


def _attempt(
    work: Callable[[Page, Any], Result], read: Callable[[], Page] | Failure, argument: object
) -> Result | Failure:
    try:
        return read if isinstance(read, Failure) else work(read(), argument)
    except Exception as error:  # Users' own systems may raise anything; the other pages go on.
        return Failure(failure_message(error))


def _on_disk(path: Path, encoding: str | None) -> Callable[[], Page]:
    return partial(read_page, path, encoding=encoding)


def _packed(path: Path, encoding: str | None) -> Callable[[], Page] | Failure:
    """A reader that carries the page's markup and stylesheets with it."""
    folder = FolderAssets(path)
    sheets: dict[str, bytes | None] = {}
    try:
        markup = read_markup(path)
        document = parse_document(markup, encoding=encoding)
        stylesheets(document, folder.url, lambda url: sheets.setdefault(url, folder(url)))
    except MidashiError as error:
        return Failure(str(error))
    return partial(parse_page, markup, url=folder.url, assets=sheets.get, encoding=encoding)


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
