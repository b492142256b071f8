"""Every earlier content of a file, as an append-only log of differences, one a line.

An entry names the content it builds on by hash. So a torn write, a merge or an edit by hand
costs at most the entries it touches: the next write starts again from a full copy.
"""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

import msgspec

from midashi_workbench.store import journal
from midashi_workbench.store.files import FORMAT, reporting

LONG_LINE = 400


class Revision(msgspec.Struct, frozen=True, omit_defaults=True):
    number: int
    time: str
    summary: str
    """In English. With `values`, a message of the catalogue that has placeholders for them."""
    values: dict[str, str] = {}


class _Entry(Revision, frozen=True, kw_only=True):
    format: int
    base: str
    pieces: list[str | tuple[int, int]]
    """New text, and ranges of the base's pieces."""
    hash: str
    """Last, so that the end of the log tells what it has reached."""


def has_reached(path: Path, content: bytes) -> bool:
    try:
        with path.open("rb") as log:
            log.seek(max(0, log.seek(0, os.SEEK_END) - 40))
            return log.read().endswith(f'"{_hash(content)}"}}\n'.encode())
    except OSError:
        return False


def append(path: Path, base: bytes, versions: Sequence[tuple[Revision, bytes]]) -> None:
    """Log versions that follow `base`, which is empty or what the log has reached."""
    lines = [] if base or not path.exists() else [b"\n"]  # Ends a line that a crash has torn.
    base_hash, old = _hash(base) if base else "", _pieces(base)
    for revision, content in versions:
        new, new_hash = _pieces(content), _hash(content)
        about, pieces = msgspec.structs.astuple(revision), _difference(old, new)
        entry = _Entry(*about, format=FORMAT, base=base_hash, pieces=pieces, hash=new_hash)
        lines.append(msgspec.json.encode(entry) + b"\n")
        base_hash, old = new_hash, new
    with reporting(f"write {path}"):
        journal.append(path, b"".join(lines))


def listed(path: Path) -> list[Revision]:
    """Oldest first."""
    by_number = {entry.number: entry for entry in _entries(path)}
    return [Revision(e.number, e.time, e.summary, e.values) for _, e in sorted(by_number.items())]


def content_of(path: Path, number: int) -> bytes | None:
    pieces: list[str] = []
    found = None
    for entry in _entries(path):
        old, pieces = pieces, []
        for piece in entry.pieces:
            pieces += [piece] if isinstance(piece, str) else old[piece[0] : piece[1]]
        if entry.number == number:
            found = pieces
    return None if found is None else "".join(found).encode()


def _entries(path: Path) -> Iterator[_Entry]:
    """Those that can be rebuilt."""
    reached = ""
    with suppress(FileNotFoundError), path.open("rb") as log:
        for line in log:
            try:
                entry = msgspec.json.decode(line, type=_Entry)
            except (msgspec.DecodeError, UnicodeDecodeError):
                continue
            if entry.format <= FORMAT and entry.base in ("", reached):
                reached = entry.hash
                yield entry


def _hash(content: bytes) -> str:
    return sha256(content).hexdigest()[:16]


def _pieces(content: bytes) -> list[str]:
    """Lines, with long ones cut at commas: a repeat of a thousand blocks is one line."""
    pieces = []
    for line in content.decode().splitlines(keepends=True):
        if len(line) > LONG_LINE:
            *parts, line = line.split(",")
            pieces += [f"{part}," for part in parts]
        pieces.append(line)
    return pieces


def _difference(old: list[str], new: list[str]) -> list[str | tuple[int, int]]:
    position = {old[index]: index for index in reversed(range(len(old)))}
    result: list[str | tuple[int, int]] = []
    at = 0
    while at < len(new):
        first = position.get(new[at])
        if first is None:
            result.append(new[at])
            at += 1
            continue
        end = first
        while at < len(new) and end < len(old) and old[end] == new[at]:
            at, end = at + 1, end + 1
        result.append((first, end))
    return result
