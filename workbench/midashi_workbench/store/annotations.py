"""One person's marks on one page, or the page's gold: a small JSON file each."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

from msgspec import Struct, field
from msgspec.structs import replace

from midashi.structure import LAYERS, Layer, Span, Structure
from midashi_workbench.store import revisions
from midashi_workbench.store.datasets import Dataset
from midashi_workbench.store.files import (
    Record,
    StoreError,
    checked_name,
    decode_record,
    encode_record,
    read_record,
    write_atomically,
)
from midashi_workbench.store.provenance import Provenance, in_words
from midashi_workbench.store.revisions import Revision

GOLD = "gold"
"""The author name of a page's imported, merged or adjudicated record. No person may have it."""

State = Literal["not started", "in progress", "done", "skipped"]


class Status(Struct, frozen=True, omit_defaults=True):
    state: State = "not started"
    reason: str = ""
    """Why the layer was skipped."""


class LayerChoices(Struct, frozen=True, omit_defaults=True):
    """What a person decided on a layer that its marks do not show."""

    rejected: tuple[Span, ...] = ()
    """What they removed, corrected or turned down. It is not suggested to them again."""
    fixed_scopes: tuple[Span, ...] = ()
    """Scopes whose end they set by hand."""
    fixed_main: bool = False
    """They chose the main list."""
    system: str = ""
    suggested_scopes: tuple[Span, ...] = ()
    """Of that system's unchecked headings, as the edits so far have left them."""


class Annotation(Record, frozen=True, kw_only=True):
    text_sha256: str
    revision: int = 0
    tab: str = ""
    """The browser tab that made this revision, so that an edit it sends twice is applied once."""
    status: dict[Layer, Status] = field(default_factory=dict)
    layers: tuple[Layer, ...] = LAYERS
    """Those that there were to mark when it was begun. A later one does not reopen the page."""
    provenance: dict[Layer, Provenance] = field(default_factory=dict)
    """For gold: how each layer came about."""
    note: str = ""
    seconds: float = 0.0
    """Time spent marking the page."""
    guideline: str = ""
    """The version of the guideline in force at the last edit."""
    marks: Structure = Structure()
    choices: dict[Layer, LayerChoices] = field(default_factory=dict)

    def state(self, layer: Layer) -> State:
        return self.status.get(layer, Status()).state


def annotation_path(dataset: Dataset, page_id: str, author: str) -> Path:
    return _page_folder(dataset, page_id) / f"{checked_name(author, 'an annotator')}.json"


def authors(dataset: Dataset, page_id: str) -> list[str]:
    """Everyone with a file for the page, `GOLD` included."""
    return sorted(path.stem for path in _page_folder(dataset, page_id).glob("*.json"))


def read_annotation(dataset: Dataset, page_id: str, author: str) -> Annotation:
    """The stored marks, or an empty record at revision 0."""
    path = annotation_path(dataset, page_id, author)
    text_sha256 = dataset.entry(page_id).text_sha256
    annotation = read_record(path, Annotation) or Annotation(text_sha256=text_sha256)
    if annotation.text_sha256 != text_sha256:
        raise StoreError(f"{path} was made on another text than the page has now.")
    return annotation


def update_annotation(
    dataset: Dataset,
    page_id: str,
    author: str,
    change: Callable[[Annotation], Annotation],
    summary: str = "",
) -> Annotation:
    """Apply a change under a lock and store it as the next revision."""
    with revising(dataset, page_id, author) as draft:
        draft.advance(change(draft.current), summary)
    return draft.current


class Draft:
    """The stored record of one author and page, and the revisions about to follow it."""

    def __init__(self, path: Path, stored: Annotation) -> None:
        self.current = self._stored = stored
        self._path = path
        self._log = path.parent / "revisions" / f"{path.stem}.jsonl"
        self._steps: list[tuple[Annotation, str, dict[str, str]]] = []

    def advance(self, annotation: Annotation, summary: str, tab: str = "", **values: str) -> None:
        self.current = replace(annotation, revision=self.current.revision + 1, tab=tab)
        self._steps.append((self.current, summary, values))

    def revision(self, number: int) -> Annotation | None:
        for annotation in (self._stored, *(step[0] for step in self._steps)):
            if annotation.revision == number:
                return annotation
        if content := revisions.content_of(self._log, number):
            return decode_record(content, Annotation, self._log)
        return Annotation(text_sha256=self._stored.text_sha256) if number == 0 else None

    def history(self) -> list[Revision]:
        """The stored revisions, oldest first."""
        listed = revisions.listed(self._log)
        if self._path.exists() and not revisions.has_reached(self._log, self._path.read_bytes()):
            listed = [r for r in listed if r.number != self._stored.revision] + [self._unlogged()]
        return listed

    def _store(self) -> None:
        base = self._path.read_bytes() if self._path.exists() else b""
        if base and not revisions.has_reached(self._log, base):
            revisions.append(self._log, b"", [(self._unlogged(), base)])
        now = _timestamp(datetime.now(UTC))
        versions = [
            (Revision(annotation.revision, now, summary, values), encode_record(annotation))
            for annotation, summary, values in self._steps
        ]
        write_atomically(self._path, versions[-1][1])
        # An imported record gets no second copy until it changes. The marks are safe by now, so
        # a failure here is no failure to save: the next write logs them.
        if base or self.current.tab:
            with suppress(StoreError):
                revisions.append(self._log, base, versions)

    def _unlogged(self) -> Revision:
        written = datetime.fromtimestamp(self._path.stat().st_mtime, UTC)
        return Revision(
            self._stored.revision, _timestamp(written), in_words(self._stored.provenance)
        )


@contextmanager
def revising(dataset: Dataset, page_id: str, author: str) -> Iterator[Draft]:
    """Lock a record. Whatever the draft advances by is on disk when the block ends."""
    path = annotation_path(dataset, page_id, author)
    with dataset.workspace.lock():
        stored = read_annotation(dataset, page_id, author)
        draft = Draft(path, stored)
        yield draft
        if draft.current is not stored:
            draft._store()


def _timestamp(moment: datetime) -> str:
    return moment.isoformat(timespec="seconds")


def _page_folder(dataset: Dataset, page_id: str) -> Path:
    return dataset.workspace.annotations / dataset.name / checked_name(page_id, "a page")
