"""A dataset's guideline. A saved version never changes, so marks can name the one they followed."""

from collections.abc import Mapping
from datetime import UTC, datetime
from hashlib import sha256
from pathlib import Path

from msgspec import field

from midashi.errors import MidashiError
from midashi_workbench.store.datasets import Dataset
from midashi_workbench.store.files import (
    Record,
    checked_name,
    read_file,
    read_record,
    reporting,
    write_atomically,
    write_record,
)
from midashi_workbench.store.journal import copy_folder

DEFAULT_VERSION = "default-1"
"""The guideline that comes with Midashi. A change to its rules needs a new number."""
LANGUAGES = {"en": "English", "ja": "日本語"}
PICTURE_TYPES = {
    ".svg": "image/svg+xml",
    ".png": "image/png",
    ".jpg": "image/jpeg",
    ".jpeg": "image/jpeg",
    ".gif": "image/gif",
    ".webp": "image/webp",
}
MAX_PICTURE_MB = 10

_DEFAULT = Path(__file__).with_name("default_guideline")


class Guideline(Record, frozen=True, kw_only=True):
    version: str
    author: str = ""
    date: str = ""
    summary: str = ""
    """What changed."""
    pictures: dict[str, str] = field(default_factory=dict)
    """The file of each added picture, by the name that the text uses."""
    lines: dict[str, list[str]]
    """Markdown, by language."""

    def text(self, language: str) -> str:
        return "\n".join(self.lines.get(language, ()))


def guideline_version(dataset: Dataset) -> str:
    """The version in force."""
    return guideline_versions(dataset)[-1]


def guideline_versions(dataset: Dataset) -> list[str]:
    """Oldest first."""
    saved = [path.stem for path in _folder(dataset).glob("*.json") if path.stem.isdecimal()]
    return [DEFAULT_VERSION, *sorted(saved, key=int)]


def read_guideline(dataset: Dataset, version: str) -> Guideline:
    if version == DEFAULT_VERSION:
        texts = {code: (_DEFAULT / f"{code}.md").read_text("utf-8") for code in LANGUAGES}
        return Guideline(version=version, lines=_lines(texts))
    path = _folder(dataset) / f"{checked_name(version, 'a version')}.json"
    if guideline := read_record(path, Guideline):
        return guideline
    raise MidashiError(f"The guideline of {dataset.name} has no version {version}.")


def save_guideline(
    dataset: Dataset,
    base: str,
    texts: Mapping[str, str],
    pictures: Mapping[str, bytes],
    author: str,
    summary: str,
) -> Guideline:
    """Store the next version, unless someone else has saved one since `base`."""
    folder = _folder(dataset)
    with dataset.workspace.transaction():
        old = read_guideline(dataset, guideline_version(dataset))
        if old.version != base:
            raise MidashiError(
                f"{old.author} saved version {old.version} while you were editing. "
                "Your text is still here: read theirs, then save again to replace it."
            )
        files = {name: _picture_file(name, data) for name, data in pictures.items()}
        new = Guideline(
            version="1" if base == DEFAULT_VERSION else str(int(base) + 1),
            author=author,
            date=datetime.now(UTC).date().isoformat(),
            summary=summary.strip(),
            pictures=old.pictures | files,
            lines=old.lines | _lines(texts),
        )
        if (new.lines, new.pictures) == (old.lines, old.pictures):
            raise MidashiError("Nothing has changed, so no new version was made.")
        for name, file in files.items():
            write_atomically(folder / "pictures" / file, pictures[name])
        write_record(folder / f"{new.version}.json", new)
    return new


def copy_guideline(dataset: Dataset, target: Dataset) -> None:
    if _folder(dataset).exists():
        with reporting("copy the guideline"):
            copy_folder(_folder(dataset), _folder(target))


def read_picture(dataset: Dataset, guideline: Guideline, name: str) -> bytes | None:
    """One that was added to the guideline, or one of the default guideline."""
    if file := guideline.pictures.get(name):
        return read_file(_folder(dataset) / "pictures" / checked_name(file, "a picture"))
    return next((path.read_bytes() for path in _DEFAULT.glob("*.svg") if path.name == name), None)


def picture_type(name: str) -> str:
    try:
        return PICTURE_TYPES[Path(name).suffix.lower()]
    except KeyError:
        raise MidashiError(f"{name} is no picture. Use {', '.join(PICTURE_TYPES)}.") from None


def _picture_file(name: str, data: bytes) -> str:
    """Named by its content, so that a new picture of the same name leaves old versions whole."""
    picture_type(name)
    if len(data) > MAX_PICTURE_MB * 2**20:
        raise MidashiError(f"{name} is larger than {MAX_PICTURE_MB} MB.")
    return sha256(data).hexdigest()[:16] + Path(name).suffix.lower()


def _lines(texts: Mapping[str, str]) -> dict[str, list[str]]:
    return {language: text.strip().splitlines() for language, text in texts.items()}


def _folder(dataset: Dataset) -> Path:
    return dataset.folder / "guideline"
