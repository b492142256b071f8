"""A curator's unsaved next version of a guideline, kept on disk so that a reload loses nothing."""

from collections.abc import Callable, Collection
from contextlib import suppress
from hashlib import sha256
from io import BytesIO
from pathlib import Path

from lxml import etree
from msgspec.structs import replace

from midashi.errors import MidashiError
from midashi_workbench.store import guideline, journal
from midashi_workbench.store.datasets import Dataset
from midashi_workbench.store.files import (
    Record,
    checked_name,
    read_record,
    reporting,
    write_atomically,
    write_record,
)
from midashi_workbench.store.guideline import Guideline, guideline_version, read_guideline
from midashi_workbench.translation import t

PICTURE_TYPES = {
    ".svg": "image/svg+xml",
    ".png": "image/png",
    ".jpg": "image/jpeg",
    ".jpeg": "image/jpeg",
    ".gif": "image/gif",
    ".webp": "image/webp",
}
MAX_PICTURE_MB = 10


class _StoredDraft(Record, frozen=True):
    guideline: Guideline
    """Its version is the one that was in force when it was begun."""


class GuidelineDraft:
    def __init__(self, dataset: Dataset, author: str) -> None:
        self.dataset, self.author = dataset, author
        self._folder = guideline.guideline_folder(dataset) / "drafts"
        self._path = self._folder / f"{checked_name(author, 'a person')}.json"

    def read(self) -> Guideline | None:
        stored = read_record(self._path, _StoredDraft)
        return stored.guideline if stored else None

    def begin(self, version: str) -> None:
        """From any version: saving an old one goes back to it."""
        start = read_guideline(self.dataset, version)
        base = guideline_version(self.dataset)
        draft = Guideline(version=base, pictures=start.pictures, lines=start.lines)
        with self.dataset.lock():
            write_record(self._path, _StoredDraft(draft))

    def set_text(self, language: str, text: str) -> None:
        self._update(lambda draft: replace(draft, lines=draft.lines | {language: text.split("\n")}))

    def set_summary(self, summary: str) -> None:
        self._update(lambda draft: replace(draft, summary=summary))

    def add_picture(self, name: str, data: bytes) -> None:
        """Named by its content, so that another of the same name leaves old versions whole."""
        _check_picture(name, data)
        file = sha256(data).hexdigest()[:16] + Path(name).suffix.lower()
        with self.dataset.lock(), self.dataset.workspace.transaction():
            write_atomically(guideline.picture_path(self.dataset, file), data)
            self._update(lambda draft: replace(draft, pictures=draft.pictures | {name: file}))

    def save(self, confirmed: Collection[str] = ()) -> None:
        """If refused because someone has changed the same text, saving again replaces theirs."""
        try:
            with self.dataset.lock(), self.dataset.workspace.transaction():
                if draft := self.read():
                    guideline.save_guideline(
                        self.dataset,
                        draft.version,
                        {code: draft.text(code) for code in draft.lines},
                        draft.pictures,
                        author=self.author,
                        summary=draft.summary,
                        confirmed=confirmed,
                    )
                    self.discard()
        except MidashiError:
            self._update(self._rebased)
            raise

    def discard(self) -> None:
        """With the pictures that no version and no other draft has."""
        dataset = self.dataset
        with dataset.workspace.transaction(), reporting("discard the draft"):
            draft = self.read()
            journal.remove(self._path)
            others = [read_guideline(dataset, v) for v in guideline.guideline_versions(dataset)]
            drafts = (GuidelineDraft(dataset, path.stem) for path in self._folder.glob("*.json"))
            others += filter(None, (other.read() for other in drafts))
            used = {file for other in others for file in other.pictures.values()}
            for file in set(draft.pictures.values() if draft else ()) - used:
                journal.remove(guideline.picture_path(dataset, file))

    def _rebased(self, draft: Guideline) -> Guideline:
        """The version in force, with what the draft has changed."""
        began = read_guideline(self.dataset, draft.version)
        latest = read_guideline(self.dataset, guideline_version(self.dataset))
        lines = {c: own for c, own in draft.lines.items() if draft.text(c).strip() != began.text(c)}
        return replace(
            draft,
            version=latest.version,
            lines=latest.lines | lines,
            pictures=latest.pictures | dict(draft.pictures.items() - began.pictures.items()),
        )

    def _update(self, change: Callable[[Guideline], Guideline]) -> None:
        with self.dataset.lock():
            if draft := self.read():
                write_record(self._path, _StoredDraft(change(draft)))


def picture_type(name: str) -> str:
    return PICTURE_TYPES.get(Path(name).suffix.lower(), "")


def _check_picture(name: str, data: bytes) -> None:
    from PIL import Image

    if len(data) > MAX_PICTURE_MB * 2**20:
        raise MidashiError(t("{name} is larger than {size} MB.", name=name, size=MAX_PICTURE_MB))
    with suppress(OSError, SyntaxError, ValueError, Image.DecompressionBombError):
        if picture_type(name) == PICTURE_TYPES[".svg"]:
            if etree.fromstring(data).tag == "{http://www.w3.org/2000/svg}svg":
                return
        elif picture_type(name):
            Image.open(BytesIO(data), formats=["PNG", "JPEG", "GIF", "WEBP"]).verify()
            return
    raise MidashiError(t("{name} is not a PNG, JPEG, GIF, WebP or SVG picture.", name=name))
