"""A dataset's guideline. A saved version never changes, so marks can name the one they followed."""

from collections.abc import Collection, Mapping
from datetime import UTC, datetime
from pathlib import Path

from msgspec import field

from midashi.errors import MidashiError
from midashi_workbench.store import journal
from midashi_workbench.store.datasets import Dataset
from midashi_workbench.store.files import (
    Record,
    checked_name,
    read_file,
    read_record,
    reporting,
    write_record,
)
from midashi_workbench.translation import LANGUAGES, t

DEFAULT_VERSIONS = ("default-1", "default-2")
"""The guidelines that have come with Midashi. A change to its rules needs a new one."""
DEFAULT_VERSION = DEFAULT_VERSIONS[-1]

_DEFAULT = Path(__file__).with_name("default_guideline")


class Guideline(Record, frozen=True, kw_only=True):
    version: str
    author: str = ""
    date: str = ""
    summary: str = ""
    """What changed."""
    pictures: dict[str, str] = field(default_factory=dict)
    """The file of each added picture, by the name that the text uses."""
    confirmed: tuple[str, ...] = ()
    """The languages whose text its author left as it was, and found to need no change."""
    lines: dict[str, list[str]]
    """Markdown, by language."""

    def text(self, language: str) -> str:
        return "\n".join(self.lines.get(language, ()))


def guideline_version(dataset: Dataset) -> str:
    """The version in force."""
    return guideline_versions(dataset)[-1]


def guideline_versions(dataset: Dataset) -> list[str]:
    """Oldest first."""
    saved = [path.stem for path in guideline_folder(dataset).glob("*.json")]
    return [*DEFAULT_VERSIONS, *sorted(filter(str.isdecimal, saved), key=int)]


def default_guideline(version: str = DEFAULT_VERSION) -> Guideline:
    texts = {code: (_DEFAULT / version / f"{code}.md").read_text("utf-8") for code in LANGUAGES}
    return Guideline(version=version, lines=_lines(texts))


def read_guideline(dataset: Dataset, version: str) -> Guideline:
    if version in DEFAULT_VERSIONS:
        return default_guideline(version)
    path = guideline_folder(dataset) / f"{checked_name(version, 'a version')}.json"
    if guideline := read_record(path, Guideline):
        return guideline
    raise MidashiError(f"The guideline of {dataset.name} has no version {version}.")


def outdated_languages(dataset: Dataset, version: str) -> dict[str, str]:
    """The languages that have not followed a change in another, each with its last version."""
    versions = guideline_versions(dataset)
    earlier = [read_guideline(dataset, default) for default in DEFAULT_VERSIONS]
    outdated: dict[str, str] = {}
    for number in versions[len(earlier) : versions.index(version) + 1]:
        saved = read_guideline(dataset, number)
        kept = {
            code: old.version
            for old in earlier
            for code in LANGUAGES
            if old.text(code) == saved.text(code)
        }
        behind = set(left_behind(kept, outdated)).difference(saved.confirmed)
        outdated = {code: outdated.get(code, kept[code]) for code in behind}
        earlier = [saved]
    return outdated


def left_behind(kept: Collection[str], outdated: Collection[str]) -> list[str]:
    """Which of the languages that a new version keeps as they were are then out of date.

    A version that changes only languages which were out of date is taken to translate.
    """
    has_news = any(code not in kept and code not in outdated for code in LANGUAGES)
    return [code for code in kept if has_news or code in outdated]


def save_guideline(
    dataset: Dataset,
    base: str,
    texts: Mapping[str, str],
    pictures: Mapping[str, str],
    *,
    author: str,
    summary: str = "",
    confirmed: Collection[str] = (),
) -> Guideline:
    """Store what differs from version `base` as the next version.

    What others have saved since stays, and if that is in the same language, nothing is stored.
    """
    with dataset.lock():
        began, old = (read_guideline(dataset, v) for v in (base, guideline_version(dataset)))
        lines = {code: new for code, new in _lines(texts).items() if new != began.lines.get(code)}
        if any(old.lines.get(code) != began.lines.get(code) for code in lines):
            raise MidashiError(
                t(
                    "{name} changed the same text in version {version} while you were editing. "
                    "Yours is still here: read theirs, then save again to replace it.",
                    name=old.author or "Midashi",
                    version=old.version,
                )
            )
        new = Guideline(
            version=str(int(old.version) + 1) if old.version.isdecimal() else "1",
            author=author,
            date=datetime.now(UTC).date().isoformat(),
            summary=summary.strip(),
            pictures=old.pictures | dict(pictures.items() - began.pictures.items()),
            confirmed=tuple(code for code in confirmed if code not in lines),
            lines=old.lines | lines,
        )
        is_same = (new.lines, new.pictures) == (old.lines, old.pictures)
        if is_same and outdated_languages(dataset, old.version).keys().isdisjoint(confirmed):
            raise MidashiError(t("Nothing has changed, so no new version was made."))
        write_record(guideline_folder(dataset) / f"{new.version}.json", new)
    return new


def copy_guideline(dataset: Dataset, target: Dataset) -> None:
    if guideline_folder(dataset).exists():
        with reporting("copy the guideline"):
            journal.copy_folder(guideline_folder(dataset), guideline_folder(target))


def read_picture(dataset: Dataset, guideline: Guideline, name: str) -> bytes | None:
    """One that was added to the guideline, or one of the default guideline."""
    if file := guideline.pictures.get(name):
        return read_file(picture_path(dataset, file))
    return next((path.read_bytes() for path in _DEFAULT.glob("*.svg") if path.name == name), None)


def picture_path(dataset: Dataset, file: str) -> Path:
    return guideline_folder(dataset) / "pictures" / checked_name(file, "a picture")


def guideline_folder(dataset: Dataset) -> Path:
    return dataset.folder / "guideline"


def _lines(texts: Mapping[str, str]) -> dict[str, list[str]]:
    return {language: text.strip().splitlines() for language, text in texts.items()}
