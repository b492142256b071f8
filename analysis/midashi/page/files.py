"""Which files under a folder are pages."""

import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path

_PAGE_NAME = re.compile(r".+\.(s?html?|xhtml|xht)(\.gz)?", re.IGNORECASE)
_SAVED_ASSETS = re.compile(r"(.+)[_.]files", re.IGNORECASE)

LeftOut = Callable[[Path, str], object]
"""Told of each folder that may hold pages and is not entered, with the cause."""


def is_page_name(name: str) -> bool:
    return bool(_PAGE_NAME.fullmatch(name))


def files_under(folder: Path, left_out: LeftOut) -> Iterator[Path]:
    """In name order, less hidden files and what browsers saved as parts of another page."""

    def unreadable(error: OSError) -> None:
        left_out(Path(error.filename), f"the folder cannot be read: {error.strerror}")

    for parent, folders, names in os.walk(folder, onerror=unreadable):
        stems = {name.rpartition(".")[0] for name in names if is_page_name(name)}
        folders[:] = sorted(
            name
            for name in folders
            if not name.startswith(".")
            and not ((saved := _SAVED_ASSETS.fullmatch(name)) and saved[1] in stems)
        )
        for inner in (Path(parent, name) for name in folders):
            if inner.is_symlink() and not inner.resolve().is_relative_to(folder.resolve()):
                left_out(inner, "a link to another folder is not followed: name that folder")
        yield from (Path(parent, name) for name in sorted(names) if not name.startswith("."))
