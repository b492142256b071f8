"""Which pages may be compared with their gold, and the log of each use of the open set.

Whatever scores, tunes, trains or shows a system beside gold takes its pages from `select_pages`,
and their gold from that selection, which logs the use as it gives the gold out.
"""

from collections.abc import Hashable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from hashlib import sha256
from pathlib import Path
from typing import Literal

import msgspec

from midashi.errors import MidashiError
from midashi.structure import LAYERS, Layer, Structure
from midashi.wording import counted
from midashi_workbench.store.datasets import Dataset, PageEntry, Split
from midashi_workbench.store.files import (
    FORMAT,
    Record,
    StoreError,
    decode_record,
    read_file,
    write_atomically,
)
from midashi_workbench.store.gold import Gold, pages_with_gold, read_gold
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
    _logged: set[Hashable] = field(default_factory=set, compare=False)

    @property
    def notes(self) -> list[str]:
        """On what is left out."""
        notes = []
        if self.split and not self.asked and self.dataset.entries("open"):
            notes.append("The open set is locked, and is left out until you ask for it.")
        if self.blind:
            notes.append(f"Left out: {counted(self.blind, 'page')} that you are to mark blind.")
        return notes

    def gold(self, page_id: str, what: str, version: Hashable = None) -> Gold:
        """A selected page's gold. `what` it is for is logged once for each `version`."""
        if page_id not in self._sets:
            raise MidashiError(f"{page_id} is not among the chosen pages.")
        gold = read_gold(self.dataset, page_id)
        if gold.by_layer and self._sets[page_id] == "open":
            self._log(what, version)
        return gold

    def version(self, layer: Layer) -> str:
        """Changes with the pages, their sets and their gold for this layer, and is no use of it."""
        marked = pages_with_gold(self.dataset, self.entries, layer)
        golds = [(entry.id, read_gold(self.dataset, entry.id).by_layer[layer]) for entry in marked]
        return sha256(msgspec.msgpack.encode([self.entries, golds])).hexdigest()

    def take(self, what: str) -> list[PageEntry]:
        """The entries, for what gives out their gold or its scores all at once, as an export."""
        open_set = (entry for entry in self.entries if entry.split == "open")
        if any(pages_with_gold(self.dataset, open_set)):
            self._log(what, None)
        return self.entries

    @cached_property
    def _sets(self) -> dict[str, Split]:
        return {entry.id: entry.split for entry in self.entries}

    def _log(self, what: str, version: Hashable) -> None:
        dataset, key = self.dataset, (self.dataset.name, what, version)
        logged = self._logged if self.user.logged is None else self.user.logged
        if key in logged:
            return
        path = _log_path(dataset)
        use = {"format": FORMAT, "time": now(), "who": self.user.name, "what": what}
        attributes = path.with_name(".gitattributes")
        with dataset.workspace.lock():
            if not attributes.exists():
                write_atomically(attributes, f"{path.name} merge=union\n".encode())
            write_atomically(path, b"\n".join([*_log_lines(path), msgspec.json.encode(use), b""]))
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


def layers_with_gold(dataset: Dataset) -> set[Layer]:
    """In either set: that a layer has gold gives nothing away."""
    layers: set[Layer] = set()
    for entry in dataset.entries():
        with suppress(StoreError):
            layers.update(read_gold(dataset, entry.id).by_layer)
        if len(layers) == len(LAYERS):
            break
    return layers


def fit_to_suggest(dataset: Dataset, page_id: str, answer: Structure) -> Structure:
    """Less the layers in which it would show a system's errors on the locked open set."""
    if not (dataset.manifest.split_locked and dataset.entry(page_id).split == "open"):
        return answer
    return msgspec.structs.replace(answer, **dict.fromkeys(read_gold(dataset, page_id).by_layer))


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
