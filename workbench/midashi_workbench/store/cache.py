"""Results by page, kept so that only what changed is worked out again. It may be deleted."""

from contextlib import suppress
from hashlib import sha256
from typing import Generic, TypeVar

import msgspec

from midashi_workbench.store.datasets import Dataset
from midashi_workbench.store.files import StoreError, write_atomically

Cached = TypeVar("Cached")


class PageCache(Generic[Cached]):
    """One value a page, served only under the key it was stored with. Call `save` to keep it."""

    def __init__(self, dataset: Dataset, subject: str, kind: type[Cached]) -> None:
        name = sha256(f"{dataset.name}/{subject}".encode()).hexdigest()[:24]
        self._path = dataset.workspace.hidden / "cache" / f"{name}.msgpack"
        self._decoder = msgspec.msgpack.Decoder(kind)
        self._entries: dict[str, tuple[str, bytes]] = {}
        self._changed = False
        with suppress(OSError, msgspec.DecodeError):
            data = self._path.read_bytes()
            if sha256(data[32:]).digest() == data[:32]:
                self._entries = msgspec.msgpack.decode(data[32:], type=dict[str, tuple[str, bytes]])

    def get(self, page_id: str, key: str) -> Cached | None:
        stored_key, data = self._entries.get(page_id, (None, b""))
        return self._decoder.decode(data) if stored_key == key else None

    def put(self, page_id: str, key: str, value: Cached) -> None:
        self._entries[page_id] = key, msgspec.msgpack.encode(value)
        self._changed = True

    def save(self) -> None:
        """A full or read-only disk costs time, not the result."""
        if self._changed:
            data = msgspec.msgpack.encode(self._entries)
            with suppress(StoreError):
                write_atomically(self._path, sha256(data).digest() + data)
            self._changed = False


def snapshot_version(dataset: Dataset, page_id: str) -> str:
    """Changes when the page does, even behind the manifest's back."""
    try:
        stat = dataset.snapshot_path(page_id).stat()
    except OSError:
        return "missing"
    return f"{stat.st_size} {stat.st_mtime_ns} {stat.st_ctime_ns}"
