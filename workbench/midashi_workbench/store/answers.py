"""Answers of language models and of users' own code, which may cost money and differ each time.

They are kept on this machine, so that every table, diff and report shows the same ones.
"""

from collections.abc import Mapping
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from midashi.structure import Structure
from midashi.systems import LLM
from midashi.systems.inputs import input_version
from midashi_workbench.store import journal
from midashi_workbench.store.files import Record, StoreError, read_record, reporting, write_record
from midashi_workbench.store.workspace import Workspace


class StoredAnswer(Record, frozen=True, kw_only=True):
    marks: Structure
    seconds: float


class _Inputs(Record, frozen=True, kw_only=True):
    versions: dict[str, str]
    """Of the files and environment variables that the system depends on."""


class AnswerStore:
    """One system's answers, by snapshot. `key` stands for its code, parameters and prompt."""

    def __init__(self, workspace: Workspace, system: str, key: str) -> None:
        self._folder = _folder(workspace, system) / key
        self._inputs: dict[str, str] = {}
        with suppress(StoreError):
            inputs = read_record(self._folder / "inputs.json", _Inputs)
            if inputs and all(input_version(path) == v for path, v in inputs.versions.items()):
                self._inputs = inputs.versions
                return
        with reporting(f"remove {self._folder}"):
            journal.remove(self._folder)

    def get(self, snapshot_sha256: str) -> StoredAnswer | None:
        with suppress(StoreError):
            return read_record(self._path(snapshot_sha256), StoredAnswer)
        return None

    def put(self, snapshot_sha256: str, answer: StoredAnswer, inputs: Mapping[str, str]) -> bool:
        """Refuses an answer made from other versions of the files than the others were."""
        if any(self._inputs.get(path, version) != version for path, version in inputs.items()):
            return False
        path = self._folder / "inputs.json"
        if not inputs.keys() <= self._inputs.keys() or not path.exists():
            self._inputs |= inputs
            write_record(path, _Inputs(versions=self._inputs))
        write_record(self._path(snapshot_sha256), answer)
        return True

    def _path(self, snapshot_sha256: str) -> Path:
        return self._folder / f"{_file_name(snapshot_sha256)}.json"


class _StoredReply(Record, frozen=True, kw_only=True):
    text: str


class ReplyStore:
    """A model's usable replies, by request: no part of a page, or cell of Tune, is paid twice."""

    def __init__(self, workspace: Workspace) -> None:
        self._folder = _folder(workspace, LLM) / "replies"

    def get(self, request: str) -> str | None:
        with suppress(StoreError):
            stored = read_record(self._folder / _file_name(request), _StoredReply)
            return stored.text if stored else None
        return None

    def __setitem__(self, request: str, text: str) -> None:
        with suppress(StoreError):
            write_record(self._folder / _file_name(request), _StoredReply(text=text))


def forget_answers(workspace: Workspace, system: str) -> int:
    """With whatever parameters they were given. Returns how many there were."""
    folder = _folder(workspace, system)
    count = sum(path.name != "inputs.json" for path in folder.glob("*/*.json"))
    with reporting(f"remove {folder}"):
        journal.remove(folder)
    return count


def _folder(workspace: Workspace, system: str) -> Path:
    return workspace.hidden / "answers" / _file_name(system)


def _file_name(text: str) -> str:
    return sha256(text.encode()).hexdigest()[:24]
