"""Which pages may be compared with their gold, and the log of each use of the open set.

Whatever scores, tunes, trains or shows a system beside gold takes its pages from `select_pages`.
"""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import msgspec

from midashi.wording import counted
from midashi_workbench.store.datasets import Dataset, PageEntry, Split
from midashi_workbench.store.files import FORMAT, Record, decode_record, read_file, write_atomically
from midashi_workbench.store.gold import pages_with_gold
from midashi_workbench.store.runs import SetName, now
from midashi_workbench.store.sightings import show_all_but_blind_pages


@dataclass(frozen=True)
class User:
    """Who asks for pages, as the log and blind tasks know them."""

    name: str
    logged: set[Hashable] | None = None
    """Screens are drawn again and again, so they keep here what one visit has logged."""


FROM_PYTHON = User("Python")
FROM_COMMAND_LINE = User("command line")


class OpenUse(Record, frozen=True, kw_only=True):
    time: str
    who: str
    what: str


@dataclass(frozen=True)
class PageSelection:
    dataset: Dataset
    user: User
    asked: SetName | None
    """The set that the user named, if any."""
    split: Split | None
    """The set that they get. None is both."""
    entries: list[PageEntry]
    blind: int
    """The pages of that set which are left out, as the user is still to mark them blind."""

    @property
    def notes(self) -> list[str]:
        """On what is left out."""
        notes = []
        if self.split and not self.asked and self.dataset.entries("open"):
            notes.append("The open set is locked, and is left out until you ask for it.")
        if self.blind:
            notes.append(f"Left out: {counted(self.blind, 'page')} that you are to mark blind.")
        return notes

    def log_use(
        self, what: str, used: Iterable[PageEntry] | None = None, version: Hashable = None
    ) -> None:
        """Log `what` if an open page with gold is among those used, by default all the entries.

        Call it before the results exist. A screen's use is logged once for each `version`.
        """
        dataset, logged = self.dataset, self.user.logged
        key = dataset.name, what, version
        entries = (e for e in (self.entries if used is None else used) if e.split == "open")
        if key in (logged or ()) or not any(pages_with_gold(dataset, entries)):
            return
        path = _log_path(dataset)
        use = {"format": FORMAT, "time": now(), "who": self.user.name, "what": what}
        attributes = path.with_name(".gitattributes")
        with dataset.workspace.lock():
            if not attributes.exists():
                write_atomically(attributes, f"{path.name} merge=union\n".encode())
            write_atomically(path, b"\n".join([*_log_lines(path), msgspec.json.encode(use), b""]))
        if logged is not None:
            logged.add(key)


def select_pages(
    dataset: Dataset, asked: SetName | None = None, user: User = FROM_PYTHON
) -> PageSelection:
    """The pages of the set that is asked for, less those that the user is to mark blind."""
    wanted = asked or default_set(dataset)
    split = None if wanted == "both" else wanted
    entries, blind = dataset.entries(split), show_all_but_blind_pages(dataset, user.name)
    allowed = [entry for entry in entries if entry.id not in blind]
    return PageSelection(dataset, user, asked, split, allowed, len(entries) - len(allowed))


def default_set(dataset: Dataset) -> Literal["closed", "both"]:
    """A locked open set is used only when it is asked for by name."""
    return "closed" if dataset.manifest.split_locked else "both"


def open_uses(dataset: Dataset) -> list[OpenUse]:
    """Latest first."""
    path = _log_path(dataset)
    uses = [decode_record(line, OpenUse, path) for line in _log_lines(path)]
    return sorted(uses, key=lambda use: use.time)[::-1]


def _log_lines(path: Path) -> list[bytes]:
    return [line for line in (read_file(path) or b"").splitlines() if line.strip()]


def _log_path(dataset: Dataset) -> Path:
    """With the dataset, so that it follows a change of name."""
    return dataset.folder / "open-set.jsonl"
