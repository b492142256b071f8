"""The undo journal behind `Workspace.transaction`, and the file operations that write to it.

Before a file is touched, a step that would undo it goes to disk. Whoever finds a journal while
holding the workspace's lock knows that its writer has died, and takes the steps.
"""

import errno
import os
import secrets
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from os.path import lexists
from pathlib import Path

import msgspec

REPLACE_PAUSES = (0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1.0)
"""Seconds between tries: Windows refuses to replace a file while any program is reading it."""

_recording: ContextVar["Journal | None"] = ContextVar("journal", default=None)


class _UndoStep(msgspec.Struct):
    """Move `path` to `back`, or delete it if there is no way back. Taking it twice does no harm."""

    path: str
    back: str | None
    journal_inode: int
    """Tells a journal that was written here from one that came with a copy of the workspace."""


class Journal:
    """A folder of numbered undo steps, and of the old files that they bring back."""

    def __init__(self, root: Path, folder: Path) -> None:
        self._root, self._folder = root, folder
        self._steps = 0

    def is_pending(self) -> bool:
        """Whether another writer, alive or dead, has made part of a change."""
        return self._folder.exists() and self._active() is self

    def recover(self) -> None:
        """Undo what a dead writer left. The caller holds the workspace's lock."""
        if self.is_pending():
            self._roll_back(0)
            self._close()

    @contextmanager
    def recording(self) -> Iterator[None]:
        """Undo what the block wrote if it raises. An inner block undoes only its own writes."""
        journal = self._active()
        start, outer = journal._steps, _recording.get()
        try:
            _recording.set(journal)
            yield
            _recording.set(outer)
            if journal is self:
                self._close()
        except BaseException:
            _recording.set(outer)
            journal._roll_back(start)
            if journal is self:
                self._close()
            raise

    def will_create(self, path: Path) -> None:
        """Undoing it also removes the folders that are made for it."""
        if missing := [place for place in (path, *path.parents) if not lexists(place)]:
            self.will_move(None, missing[-1])

    def will_move(self, source: Path | None, target: Path) -> None:
        back = source.relative_to(self._root).as_posix() if source else None
        self._folder.mkdir(exist_ok=True)
        step = _UndoStep(target.relative_to(self._root).as_posix(), back, self._inode())
        self._steps += 1
        _write(self._folder / f"{self._steps}.step", msgspec.json.encode(step))

    def spare_path(self) -> Path:
        return self._folder / secrets.token_hex(8)

    def _active(self) -> "Journal":
        """The journal that this thread is already keeping in the folder, or else this one."""
        outer = _recording.get()
        return outer if outer and outer._folder == self._folder else self

    def _roll_back(self, to_step: int) -> None:
        """Goes by the steps on disk: an interruption can fall between one and its count."""
        numbers = (int(file.stem) for file in self._folder.glob("*.step"))
        for number in sorted((number for number in numbers if number > to_step), reverse=True):
            file = self._folder / f"{number}.step"
            step = msgspec.json.decode(file.read_bytes(), type=_UndoStep)
            path = self._located(step.path, step)
            if step.back is None:
                _delete(path)
            else:
                back = self._located(step.back, step)
                _delete(_in_transit(path))
                _delete(_in_transit(back))
                if lexists(path):
                    _move(path, back)
            file.unlink()

    def _close(self) -> None:
        """Keep the files as they are now. The one rename is the moment of commitment."""
        if self._folder.exists():
            closed = self._folder.with_suffix(".closed")
            _delete(closed)
            _move(self._folder, closed)
            shutil.rmtree(closed, ignore_errors=True)

    def _located(self, name: str, step: _UndoStep) -> Path:
        """A journal that came with someone else's workspace may not reach outside it."""
        path = self._root / name
        if step.journal_inode != self._inode() and self._root not in path.resolve().parents:
            raise OSError(errno.EPERM, f"{self._folder} names a file outside the workspace")
        return path

    def _inode(self) -> int:
        return self._folder.stat().st_ino


def write(path: Path, data: bytes) -> None:
    """After a crash or a full disk, the file holds either its old content or all of the new."""
    _keep_old(path)
    _write(path, data)


def append(path: Path, data: bytes) -> None:
    _keep_old(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("ab") as file:
        file.write(data)


def move(source: Path, target: Path) -> None:
    """Move a file or folder within the workspace, in place of whatever is there."""
    remove(target)
    if journal := _journal_of(target):
        journal.will_create(target.parent)
        journal.will_move(source, target)
    _move(source, target)


def copy_folder(source: Path, target: Path) -> None:
    """In place of whatever is there."""
    remove(target)
    _keep_old(target)
    shutil.copytree(source, target)


def remove(path: Path) -> None:
    """A file or folder, if it is there."""
    if lexists(path) and (journal := _journal_of(path)):
        spare = journal.spare_path()
        journal.will_move(path, spare)
        _move(path, spare)
    else:
        _delete(path)


def _journal_of(path: Path) -> Journal | None:
    journal = _recording.get()
    return journal if journal and path.is_relative_to(journal._root) else None


def _keep_old(path: Path) -> None:
    journal = _journal_of(path)
    if journal and path.exists():
        spare = journal.spare_path()
        _write(spare, path.read_bytes())
        journal.will_move(path, spare)
    elif journal:
        journal.will_create(path)


def _write(path: Path, data: bytes) -> None:
    temporary = path.with_name(f".{secrets.token_hex(8)}.tmp")
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with temporary.open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        _move(temporary, path)
    except BaseException:
        temporary.unlink(missing_ok=True)
        raise


def _move(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    try:
        _rename(source, target)
    except OSError as error:
        if error.errno != errno.EXDEV:
            raise
        _move_between_disks(source, target)


def _move_between_disks(source: Path, target: Path) -> None:
    """Undoing trusts whatever it finds at `target`, so that is whole as long as it is needed."""
    arriving, leaving = _in_transit(target), _in_transit(source)
    if source.is_dir():
        shutil.copytree(source, arriving, symlinks=True)
        _delete(target)
    else:
        shutil.copy2(source, arriving)
    _rename(arriving, target)
    _rename(source, leaving)
    _delete(leaving)


def _in_transit(path: Path) -> Path:
    return path.with_name(f".{path.name}.moving")


def _rename(source: Path, target: Path) -> None:
    for pause in REPLACE_PAUSES:
        with suppress(PermissionError):
            source.replace(target)
            return
        time.sleep(pause)
    source.replace(target)


def _delete(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)
