"""What users' own code depends on. Its stored answers hold only while all of that stays the same.

An input is a file that the code imports or opens, or a file, folder or environment variable that
it names in quotes. The names cover what Python cannot see being read, as by C or another program.
When in doubt a thing counts, since asking again is better than a stale answer.
"""

import ast
import os
import re
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import cache
from hashlib import sha256
from importlib.util import source_from_cache
from pathlib import Path
from typing import Any

_SYSTEM_FILES = ("/proc/", "/sys/", "/dev/")
_INSTALLED = re.compile(r"[\\/]((site|dist)-packages|(analysis|workbench)[\\/]midashi\w*)[\\/]")
"""Libraries and Midashi itself: their files count, but not the names that they quote."""
_FILE_NAME = re.compile(r"[\w./\\~-]*\w\.[a-z]\w{0,10}")
_VARIABLE = re.compile(r"[A-Z][A-Z0-9_]+")
_running: "ContextVar[CodeInputs | None]" = ContextVar("running", default=None)
_by_code: "dict[tuple[Path, str], CodeInputs]" = {}


def input_version(name: str) -> str:
    """Of a path, or of `$VARIABLE`, whose value may be a secret."""
    if name.startswith("$"):
        return sha256(repr(os.environ.get(name[1:])).encode()).hexdigest()[:16]
    try:
        stat = Path(name).stat()
    except OSError:
        return "missing"
    return f"{stat.st_size} {stat.st_mtime_ns}"


def inputs_of(folder: Path, place: str) -> "CodeInputs":
    """The functions of one file or module share what it has loaded, so they share its inputs."""
    return _by_code.setdefault((folder, place), CodeInputs())


class CodeInputs:
    """Those seen so far in this process."""

    def __init__(self) -> None:
        self._read: dict[str, str] = {}
        self._written: set[str] = set()
        self._modules: set[str] = set()
        """The files of the user's own modules."""
        self.reloads = 0

    @contextmanager
    def watching(self) -> Iterator[None]:
        _listen()
        token = _running.set(self)
        try:
            yield
        finally:
            _running.reset(token)

    def versions(self) -> dict[str, str]:
        """Each as it was first seen. The code's own outputs, such as a log, don't count."""
        read = {name: seen for each in self._sharing() for name, seen in [*each._read.items()]}
        written = {path for each in self._sharing() for path in [*each._written]}
        return {name: seen for name, seen in read.items() if name not in written}

    def unload_if_changed(self) -> None:
        """Forget the user's modules if an input has changed, so that they are imported afresh."""
        if all(input_version(name) == seen for name, seen in self.versions().items()):
            return
        for each in self._sharing():
            for name, module in [*sys.modules.items()]:
                if name != "__main__" and _file_of(module) in each._modules:
                    del sys.modules[name]
            each._read, each._modules = {}, set()
            each.reloads += 1

    def _sharing(self) -> list["CodeInputs"]:
        """A module reads its data once, for whichever code first uses it."""
        return [e for e in [*_by_code.values()] if e is self or e._modules & self._modules]

    def note_source(self, source: bytes, folder: Path) -> None:
        """What it names in quotes, and the modules that it imports and that are already loaded."""
        for node in ast.walk(ast.parse(source)):
            if isinstance(node, ast.Constant) and isinstance(node.value, str):
                self.note_text(node.value, folder)
            elif isinstance(node, ast.Import | ast.ImportFrom):
                package = getattr(node, "module", None) or ""
                for name in (package, *(f"{package}.{alias.name}" for alias in node.names)):
                    if path := _file_of(sys.modules.get(name.lstrip("."))):
                        self.note_file(path)

    def note_text(self, text: str, folder: Path) -> None:
        """It may be a variable's name, a path, or a command with paths in it."""
        if text in os.environ or _VARIABLE.fullmatch(text):
            self._read.setdefault(f"${text}", input_version(f"${text}"))
            text = os.environ.get(text, text)
        for word in filter(re.compile(r"\w").search, {text, *text.split()}):
            with suppress(OSError, ValueError, RuntimeError):  # No path at all.
                for path in {base / Path(word).expanduser() for base in (Path.cwd(), folder)}:
                    if path.exists() or _FILE_NAME.fullmatch(word):
                        for each in (path, *path.glob("[!._]*")):
                            self._note(str(each))

    def note_file(self, path: str) -> None:
        self._note(path)
        is_installed = _INSTALLED.search(path) or path.startswith(sysconfig.get_path("stdlib"))
        if path.endswith(".py") and not is_installed and path not in self._modules:
            self._modules.add(path)
            with suppress(OSError, SyntaxError, ValueError):
                self.note_source(Path(path).read_bytes(), Path(path).parent)

    def note_output(self, path: str) -> None:
        self._written |= {path, str(Path(path).parent)}

    def _note(self, path: str) -> None:
        if path not in self._read and not path.startswith(_SYSTEM_FILES):
            self._read[path] = input_version(path)


def _file_of(module: object) -> str | None:
    return getattr(module, "__dict__", {}).get("__file__")


@cache
def _listen() -> None:
    sys.addaudithook(_on_event)


def _on_event(event: str, arguments: tuple[Any, ...]) -> None:
    if event != "open" or (inputs := _running.get()) is None:
        return
    with suppress(TypeError, ValueError):  # A descriptor, or a .pyc file without a source.
        path = str(Path(os.fsdecode(arguments[0])).absolute())
        if arguments[2] & (os.O_WRONLY | os.O_RDWR):
            inputs.note_output(path)
        else:
            inputs.note_file(source_from_cache(path) if path.endswith(".pyc") else path)
