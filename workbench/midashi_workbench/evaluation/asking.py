"""Ask a costly or changeable system about each page once, and give that answer from then on."""

import time
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from midashi.batch import Failure, Workers, map_pages
from midashi.errors import MidashiError, failure_message
from midashi.page import Page
from midashi.progress import Progress
from midashi.structure import Structure
from midashi.systems import System
from midashi.systems.llm.client import UnavailableError
from midashi.systems.own import OwnCode
from midashi_workbench.store.answers import AnswerStore, StoredAnswer
from midashi_workbench.store.datasets import Dataset, PageEntry
from midashi_workbench.store.files import StoreError


class _Call(NamedTuple):
    system: System
    code: OwnCode | None
    text_sha256: str


_Result = tuple[StoredAnswer, dict[str, str]] | UnavailableError | Failure


class AskedOnce:
    """Without a store, answers last as long as this object does. So do failures, always."""

    def __init__(
        self,
        dataset: Dataset,
        system: System,
        store: AnswerStore | None = None,
        code: OwnCode | None = None,
    ) -> None:
        self._dataset, self._system, self._store, self._code = dataset, system, store, code
        self._unstored: dict[str, StoredAnswer | Failure] = {}

    def known(self, entry: PageEntry) -> StoredAnswer | Failure | None:
        snapshot = entry.snapshot_sha256
        return self._unstored.get(snapshot) or (self._store.get(snapshot) if self._store else None)

    def fetch(self, entries: Sequence[PageEntry], workers: Workers, progress: Progress) -> int:
        """Ask about the pages that have no answer yet. Returns how many had one."""
        missing = [entry for entry in entries if self.known(entry) is None]
        tasks = [(self._dataset.snapshot_path(entry.id), self._call(entry)) for entry in missing]
        for done, (entry, result) in enumerate(
            zip(missing, map_pages(_ask, tasks, workers), strict=True), start=1
        ):
            self._keep(entry, result)
            progress(done, len(missing))
        return len(entries) - len(missing)

    def ask(self, entry: PageEntry, page: Page) -> Structure:
        found = self.known(entry) or self._keep(entry, _ask(page, self._call(entry)))
        if isinstance(found, Failure):
            raise MidashiError(found.message)
        return found.marks

    def _call(self, entry: PageEntry) -> _Call:
        return _Call(self._system, self._code, entry.text_sha256)

    def _keep(self, entry: PageEntry, result: _Result) -> StoredAnswer | Failure:
        if isinstance(result, UnavailableError):
            raise result
        if isinstance(result, Failure):
            return self._unstored.setdefault(entry.snapshot_sha256, result)
        if self._store:
            with suppress(StoreError):  # A full disk must not lose what was just paid for.
                if self._store.put(entry.snapshot_sha256, *result):
                    return result[0]
        return self._unstored.setdefault(entry.snapshot_sha256, result[0])


def _ask(page: Page, call: _Call) -> _Result:
    if page.text_sha256 != call.text_sha256:
        return Failure("Its snapshot no longer has the text that was marked.")
    start = time.perf_counter()
    try:
        marks = call.system(page)
    except UnavailableError as error:
        return error
    except Exception as error:  # Users' own systems may raise anything.
        return Failure(failure_message(error))
    answer = StoredAnswer(marks=marks, seconds=time.perf_counter() - start)
    return answer, call.code.inputs.versions() if call.code else {}
