"""What an import tells about each file and address it was given."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Literal

from midashi_workbench.store.datasets import PageEntry

FileResult = Literal["added", "updated", "unchanged", "skipped", "failed"]


@dataclass(frozen=True)
class FileOutcome:
    source: str
    result: FileResult
    message: str = ""
    entry: PageEntry | None = None


@dataclass
class ImportReport:
    outcomes: list[FileOutcome] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    """On the dataset as a whole."""
    _lines: dict[str, int] = field(default_factory=dict, repr=False)
    _indexed: int = field(default=0, repr=False)

    def note(
        self, source: str, result: FileResult, message: str = "", entry: PageEntry | None = None
    ) -> None:
        self.outcomes.append(FileOutcome(source, result, message, entry))

    def amend(self, entry: PageEntry, message: str, *, changed: bool) -> None:
        """Add to what is told about a page, so that it keeps one line."""
        for index in range(self._indexed, len(self.outcomes)):
            if listed := self.outcomes[index].entry:
                self._lines.setdefault(listed.id, index)
        self._indexed = len(self.outcomes)
        if entry.id not in self._lines:
            self.note(
                entry.source or entry.id, "updated" if changed else "unchanged", message, entry
            )
            return
        old = self.outcomes[self._lines[entry.id]]
        result = "updated" if changed and old.result == "unchanged" else old.result
        message = joined_notes(message, old.message)
        self.outcomes[self._lines[entry.id]] = FileOutcome(old.source, result, message, entry)

    @property
    def added(self) -> list[PageEntry]:
        return [o.entry for o in self.outcomes if o.entry and o.result == "added"]

    @property
    def failed(self) -> list[FileOutcome]:
        return [outcome for outcome in self.outcomes if outcome.result == "failed"]

    @property
    def summary(self) -> str:
        counts = Counter(outcome.result for outcome in self.outcomes)
        order: tuple[FileResult, ...] = ("added", "updated", "unchanged", "skipped", "failed")
        return ", ".join(f"{counts[r]:,} {r}" for r in order if counts[r]) or "nothing to import"


def joined_notes(*notes: str) -> str:
    return "; ".join(filter(None, notes))
