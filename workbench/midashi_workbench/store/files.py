"""Safe names, and versioned JSON files that are written whole or not at all."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, ClassVar, TypeVar

import msgspec

from midashi.errors import MidashiError
from midashi_workbench.store import journal
from midashi_workbench.store.migrations import MIGRATIONS

FORMAT = 2
"""The version of every stored file. `migrations` brings earlier ones up to date."""

_NAME = re.compile(r"\w([\w .+@-]*[\w+-])?")
_RESERVED_ON_WINDOWS = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)
MAX_NAME_BYTES = 120


class StoreError(MidashiError):
    """A stored file cannot be read or written. It is left as it was."""

    hidden_folder: ClassVar[Path | None] = None
    """A shared server sets its workspace here, so that visitors learn no path outside it."""

    def __str__(self) -> str:
        message = super().__str__()
        return (
            message.replace(f"{self.hidden_folder}{os.sep}", "") if self.hidden_folder else message
        )


class Record(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    """The content of one stored file."""


class _Versioned(msgspec.Struct):
    format: Annotated[int, msgspec.Meta(ge=1)]


AnyRecord = TypeVar("AnyRecord", bound=Record)


def checked_name(name: str, what: str) -> str:
    """The name, if it is one plain file name on every platform."""
    if (
        not _NAME.fullmatch(name)
        or _RESERVED_ON_WINDOWS.fullmatch(name)
        or len(name.encode()) > MAX_NAME_BYTES
    ):
        raise MidashiError(
            f"{name!r} cannot be the name of {what}. Use a short name of letters, digits, "
            "spaces and . _ - that starts and ends with a letter or digit."
        )
    return name


@contextmanager
def reporting(action: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise StoreError(f"Could not {action}: {error.strerror or error}.") from error


def read_file(path: Path) -> bytes | None:
    """None if there is no such file."""
    with reporting(f"read {path}"):
        try:
            return path.read_bytes()
        except FileNotFoundError:
            return None


def keep_line_ends(folder: Path) -> None:
    """Snapshots and models are identified by their bytes, which git on Windows would change."""
    if not (folder / ".gitattributes").exists():
        write_atomically(folder / ".gitattributes", b"* -text\n")


def write_atomically(path: Path, data: bytes) -> None:
    with reporting(f"write {path}"):
        journal.write(path, data)


def encode_record(record: Record) -> bytes:
    """JSON with a line for each entry of a list, so that a diff shows one mark or page a line."""
    return _laid_out({"format": FORMAT, **msgspec.to_builtins(record)}, 0) + b"\n"


def _laid_out(value: object, depth: int) -> bytes:
    if isinstance(value, dict) and value:
        brackets = b"{}"
        rows = [msgspec.json.encode(k) + b": " + _laid_out(v, depth + 1) for k, v in value.items()]
    elif isinstance(value, list | tuple) and value:
        brackets = b"[]"
        rows = list(map(msgspec.json.encode, value))
    else:
        return msgspec.json.encode(value)
    margin = b"\n" + b" " * depth
    return brackets[:1] + margin + b" " + (b"," + margin + b" ").join(rows) + margin + brackets[1:]


def decode_record(data: bytes, kind: type[AnyRecord], path: Path) -> AnyRecord:
    try:
        text = data.decode("utf-8-sig")
        version = msgspec.json.decode(text, type=_Versioned).format
        if version > FORMAT:
            raise StoreError(
                f"{path} was written by a newer Midashi (format {version}). Upgrade to open it."
            )
        for old in range(version, FORMAT):
            if migrate := MIGRATIONS.get((kind.__name__, old)):
                text = msgspec.json.encode(migrate(msgspec.json.decode(text), path)).decode()
        return msgspec.json.decode(text, type=kind)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        conflicted = re.search(rb"^<{7} ", data, re.MULTILINE)
        cause = "has an unresolved merge conflict" if conflicted else f"is damaged ({error})"
        raise StoreError(f"{path} {cause}. It is left untouched.") from None


def write_record(path: Path, record: Record) -> None:
    write_atomically(path, encode_record(record))


def read_record(path: Path, kind: type[AnyRecord]) -> AnyRecord | None:
    """The file's content, or None if there is no such file."""
    data = read_file(path)
    return None if data is None else decode_record(data, kind, path)
