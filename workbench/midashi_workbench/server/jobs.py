"""Searches that run in the server's background, so that they outlive a reload of the screen."""

from threading import Event, Lock, Thread

from midashi.errors import MidashiError, failure_message
from midashi_workbench.evaluation.tuning.search import Search, Tuning, tune

KEPT_JOBS = 8


class _CancelledError(MidashiError):
    pass


class Job(Thread):
    def __init__(self, search: Search, who: str) -> None:
        super().__init__(daemon=True)
        self.search, self.who = search, who
        self.version = search.version()
        self.done = self.pages = 0
        self.result: Tuning | None = None
        self.error = ""
        self.cancelled = Event()

    def run(self) -> None:
        try:
            self.result = tune(self.search, progress=self._report, who=self.who)
        except _CancelledError:
            pass
        except Exception as error:  # A thread has nobody to raise to; the screen shows it.
            self.error = failure_message(error)

    def _report(self, done: int, pages: int) -> None:
        self.done, self.pages = done, pages
        if self.cancelled.is_set():
            raise _CancelledError


_jobs: dict[str, Job] = {}
_lock = Lock()


def find_job(search: Search) -> Job | None:
    return _jobs.get(search.key)


def start_job(search: Search, who: str) -> Job:
    """Start the search, unless it is running already."""
    with _lock:
        job = _jobs.pop(search.key, None)
        if job is None or not job.is_alive():
            job = Job(search, who)
            job.start()
        _jobs[search.key] = job
        for key in [key for key, old in _jobs.items() if not old.is_alive()][:-KEPT_JOBS]:
            del _jobs[key]
    return job
