"""The files that users' own code reads. Its stored answers hold only while these stay the same."""

import os
import sys
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import cache
from importlib.util import source_from_cache
from pathlib import Path
from typing import Any

_SYSTEM_FILES = ("/proc/", "/sys/", "/dev/")
_running: ContextVar[tuple[Path, str] | None] = ContextVar("running", default=None)
_modules: dict[Path, dict[str, str]] = defaultdict(dict)
"""By the systems' folder: a module that they share is read only by the first to import it."""
_data: dict[tuple[Path, str], dict[str, str]] = defaultdict(dict)
_written: set[str] = set()


def file_version(path: str) -> str:
    try:
        stat = Path(path).stat()
    except OSError:
        return "missing"
    return f"{stat.st_size} {stat.st_mtime_ns}"


@contextmanager
def watching(folder: Path, name: str) -> Iterator[None]:
    _listen()
    token = _running.set((folder, name))
    try:
        yield
    finally:
        _running.reset(token)


def files_read(folder: Path, name: str) -> dict[str, str]:
    """So far in this process, each with the version that was read. Its own outputs don't count."""
    read = _modules[folder] | _data[folder, name]
    return {path: version for path, version in read.items() if path not in _written}


@cache
def _listen() -> None:
    sys.addaudithook(_note)


def _note(event: str, arguments: tuple[Any, ...]) -> None:
    if event not in ("open", "subprocess.Popen") or (system := _running.get()) is None:
        return
    with suppress(TypeError, ValueError, OSError):  # A descriptor, or no file's name.
        if event == "subprocess.Popen":
            for word in arguments[1]:
                if Path(word).is_file():
                    _note_file(system, word, os.O_RDONLY)
        else:
            _note_file(system, arguments[0], arguments[2])


def _note_file(system: tuple[Path, str], name: str | bytes, flags: int) -> None:
    path = str(Path(os.fsdecode(name)).absolute())
    if flags & (os.O_WRONLY | os.O_RDWR):
        _written.add(path)
    elif path.endswith((".py", ".pyc")):
        path = source_from_cache(path) if path.endswith(".pyc") else path
        _modules[system[0]][path] = file_version(path)
    elif not path.startswith(_SYSTEM_FILES):
        _data[system][path] = file_version(path)
