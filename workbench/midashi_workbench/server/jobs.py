"""Long work runs in the server's background, so that it outlives a change or reload of screen."""

from collections.abc import Callable, Hashable
from threading import Event, Lock, Thread
from typing import Any, Generic, TypeVar

from midashi.errors import failure_message
from midashi.progress import Progress

KEPT_JOBS = 16

JobResult = TypeVar("JobResult")


class Cancelled(BaseException):
    """Raised into the work by its progress function. Like Ctrl-C, it is no page's failure."""


class Job(Thread, Generic[JobResult]):
    def __init__(self, work: Callable[[Progress], JobResult], version: Hashable) -> None:
        super().__init__(daemon=True)
        self._work = work
        self.version = version
        """Of what it works on, to tell when its result is out of date."""
        self.done = self.total = 0
        self.result: JobResult | None = None
        self.error = ""
        self.cancelled = Event()

    def run(self) -> None:
        try:
            self.result = self._work(self._report)
        except Cancelled:
            pass
        except Exception as error:  # A thread has nobody to raise to; the screen shows it.
            self.error = failure_message(error)

    def _report(self, done: int, total: int) -> None:
        self.done, self.total = done, total
        if self.cancelled.is_set():
            raise Cancelled


_jobs: dict[Hashable, Job[Any]] = {}
_lock = Lock()


def find_job(key: Hashable) -> Job[Any] | None:
    return _jobs.get(key)


def start_job(
    key: Hashable, work: Callable[[Progress], JobResult], version: Hashable = None
) -> Job[JobResult]:
    """Start the work, unless a job of this key is running already."""
    with _lock:
        job = _jobs.pop(key, None)
        if job is None or not job.is_alive():
            job = Job(work, version)
            job.start()
        _jobs[key] = job
        for old in [key for key, job in _jobs.items() if not job.is_alive()][:-KEPT_JOBS]:
            del _jobs[old]
    return job
