"""Fingerprints of what a result depends on."""

import secrets
from functools import lru_cache
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path

import msgspec

import midashi

THIS_PROCESS = secrets.token_hex(8)
"""In a cache key, it keeps a result from outliving the process."""

_LIBRARIES = ("turbohtml", "numpy", "scikit-learn")
_FOLDERS = (Path(midashi.__file__).parent, Path(__file__).parent)


def digest(*parts: object) -> str:
    return sha256(msgspec.msgpack.encode(parts)).hexdigest()[:32]


@lru_cache(maxsize=1)
def code_digest() -> str:
    """Of the engine, its shipped models and the scorer, whatever the platform's line ends."""
    return digest([sha256(p.read_bytes().replace(b"\r\n", b"\n")).digest() for p in _code_files()])


def code_key() -> str:
    """For caches. Once the code is edited or upgraded, the files no longer say what is running."""
    edited = any(path.stat().st_ctime >= midashi.IMPORTED_AT for path in _code_files())
    return THIS_PROCESS if edited else digest(code_digest(), _library_versions())


@lru_cache(maxsize=1)
def _library_versions() -> list[str]:
    return [version(library) for library in _LIBRARIES]


def _code_files() -> list[Path]:
    return [
        path
        for folder in _FOLDERS
        for path in sorted(folder.rglob("*"), key=Path.as_posix)
        if path.is_file() and path.parent.name != "__pycache__" and not path.name.startswith(".")
    ]
