"""What an import tells about each file and address it was given."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Literal, get_args

from midashi_workbench.store.datasets import PageEntry

FileResult = Literal["added", "updated", "unchanged", "skipped", "failed"]


@dataclass(frozen=True)
class FileOutcome:
    source: str
    result: FileResult
    message: str = ""
    entry: PageEntry | None = None

    def with_gold(self, written: bool, note: str) -> "FileOutcome":
        """A page keeps one line, which tells of its gold too."""
        result = "updated" if written and self.result == "unchanged" else self.result
        return FileOutcome(self.source, result, joined_notes(note, self.message), self.entry)


@dataclass
class ImportReport:
    outcomes: list[FileOutcome] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    """On the dataset as a whole."""

    def note(
        self, source: str, result: FileResult, message: str = "", entry: PageEntry | None = None
    ) -> None:
        self.outcomes.append(FileOutcome(source, result, message, entry))

    @property
    def added(self) -> list[PageEntry]:
        return [o.entry for o in self.outcomes if o.entry and o.result == "added"]

    @property
    def failed(self) -> list[FileOutcome]:
        return [outcome for outcome in self.outcomes if outcome.result == "failed"]

    @property
    def summary(self) -> str:
        counts = Counter(outcome.result for outcome in self.outcomes)
        order = get_args(FileResult)
        return ", ".join(f"{counts[r]:,} {r}" for r in order if counts[r]) or "nothing to import"


def joined_notes(*notes: str) -> str:
    return "; ".join(filter(None, notes))
