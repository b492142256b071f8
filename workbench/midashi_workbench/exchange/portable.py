"""The portable corpus: one folder a page, with `page.html`, its assets and `gold.json`."""

import json
import zipfile
from collections.abc import Iterator, Sequence
from io import BytesIO
from pathlib import Path
from typing import Any, Self, TypeVar

import msgspec
from msgspec import Struct
from msgspec.structs import asdict, replace

from midashi.errors import MidashiError
from midashi.page import Page
from midashi.page.document import parse_document, read_markup
from midashi.page.marks import completed
from midashi.structure import LAYERS, Layer, Segment, Span, Structure
from midashi.systems.aligner import place_content
from midashi.systems.foreign import checked_structure
from midashi_workbench.exchange.marks import check_spans, joined, store_gold, write_marks
from midashi_workbench.store.annotations import GOLD, authors, read_annotation
from midashi_workbench.store.datasets import Dataset, Manifest, PageEntry, Split
from midashi_workbench.store.files import checked_name
from midashi_workbench.store.gold import Gold, read_gold
from midashi_workbench.store.provenance import in_words

PAGE_FILE = "page.html"
GOLD_FILE = "gold.json"
ABOUT_FILE = "dataset.json"
DATASHEET_FILE = "DATASHEET.md"
PAGE_FACTS = ("site", "split", "url", "category", "query")
MAX_JSON_BYTES = 2**30

_UNSTATED_SOURCE = "Portable corpus"

Decoded = TypeVar("Decoded")


class About(Struct, frozen=True, omit_defaults=True):
    """What a corpus says of itself."""

    description: str = ""
    credit: str = ""
    split_locked: bool = False

    @classmethod
    def of(cls, dataset: Dataset) -> Self:
        return msgspec.convert(dataset.manifest, cls, from_attributes=True)

    def onto(self, manifest: Manifest) -> Manifest:
        """A dataset keeps its description, and gains the credit and lock of each corpus."""
        credits = [manifest.credit] + [self.credit] * (self.credit not in manifest.credit)
        return replace(
            manifest,
            description=manifest.description or self.description,
            credit="; ".join(filter(None, credits)),
            split_locked=manifest.split_locked or self.split_locked,
        )


class _PortableMarks(Structure, frozen=True):
    """The marks of a `gold.json`, or of one of its annotators."""

    unfinished: tuple[Layer, ...] = ()
    """The layers that lack marks."""

    @property
    def structure(self) -> Structure:
        return Structure(**{name: getattr(self, name) for name in Structure.__struct_fields__})


class PortableGold(Struct, frozen=True, kw_only=True):
    """A `gold.json`."""

    text_sha256: str = ""
    text_length: int | None = None
    site: str = ""
    url: str = ""
    category: str = ""
    query: str = ""
    split: Split | None = None
    annotators: dict[str, _PortableMarks] = {}
    """The marks of several people, which nobody has merged."""
    labels: _PortableMarks = _PortableMarks()
    headings_as_text: list[Any] = []
    extra: dict[str, Any] = {}
    """The keys that mean nothing here."""
    notes: tuple[str, ...] = ()

    def completed(self, page: Page) -> "PortableGold":
        """With spans, ids and quotes, once it is sure to belong to the page."""
        other_length = self.text_length not in (None, len(page.text))
        if other_length or self.text_sha256.lower() not in ("", page.text_sha256):
            raise MidashiError(
                f"{GOLD_FILE} was made on another text than this page has"
                + f" ({self.text_length} characters there, {len(page.text)} here)" * other_length
            )
        gold = self._placed(page) if self.headings_as_text else self
        people = {name: _completed(labels, page) for name, labels in gold.annotators.items()}
        return replace(gold, labels=_completed(gold.labels, page), annotators=people)

    def _placed(self, page: Page) -> "PortableGold":
        found = checked_structure(page, {"headings": self.headings_as_text})
        labels = replace(self.labels, headings=found.headings)
        if not found.unplaced:
            return replace(self, labels=labels)
        lost = f"not on the page: {', '.join(map(repr, found.unplaced[:20]))}"
        labels = replace(labels, unfinished=(*labels.unfinished, "headings"))
        return replace(self, labels=labels, notes=(lost,))

    def store(self, dataset: Dataset, page_id: str, *, overwrite: bool) -> tuple[bool, list[str]]:
        """Whether anything was written, and what to tell."""
        source = str(self.extra.get("provenance", _UNSTATED_SOURCE))
        marks, unfinished = self.labels.structure, self.labels.unfinished
        with dataset.workspace.transaction():
            written, notes = store_gold(
                dataset, page_id, marks, source, overwrite=overwrite, unfinished=unfinished
            )
            for name, labels in self.annotators.items():
                if _replaces_record(dataset, page_id, name, labels, overwrite):
                    write_marks(dataset, page_id, name, labels.structure, source, labels.unfinished)
                    written, notes = True, [*notes, f"marks of {name}"]
        return written, [*notes, *self.notes]


def _completed(labels: _PortableMarks, page: Page) -> _PortableMarks:
    check_spans(labels, len(page.text))
    marks = completed(replace(labels.structure, unplaced=()), page)
    return replace(labels, **asdict(marks))


def _replaces_record(
    dataset: Dataset, page_id: str, name: str, labels: _PortableMarks, overwrite: bool
) -> bool:
    """What a person has marked here is never replaced, and what was imported only by better."""
    if name.casefold() not in map(str.casefold, (GOLD, *authors(dataset, page_id))):
        return True
    record = read_annotation(dataset, page_id, name)
    if name == GOLD or record.tab or not record.provenance or labels.unfinished:
        return False
    lacking = any(status.state != "done" for status in record.status.values())
    return lacking or (overwrite and record.marks != labels.structure)


def read_json(path: Path) -> Any:
    try:
        if not path.is_file() or path.stat().st_size > MAX_JSON_BYTES:
            raise MidashiError(
                f"{path.name} is no file within the limit of {MAX_JSON_BYTES >> 30} GB"
            )
        return json.loads(path.read_bytes())
    except OSError as error:
        raise MidashiError(f"{path.name} cannot be read: {error.strerror}") from None
    except (ValueError, RecursionError) as error:
        raise MidashiError(f"{path.name} is not valid JSON ({error})") from None


def read_about(path: Path) -> About:
    return _converted(read_json(path), About, ABOUT_FILE)


def read_portable_gold(path: Path) -> PortableGold:
    record = _converted(read_json(path), dict[str, Any], GOLD_FILE)
    headings = record.get("headings")
    as_text = isinstance(headings, list) and any(
        isinstance(heading, dict) and "span" not in heading for heading in headings
    )
    labels = _converted(
        record | {"headings": None} if as_text else record, _PortableMarks, GOLD_FILE
    )
    tree = _converted(record.get("segment_tree", []), list[Span], "segment_tree")
    leaves = {segment.span for segment in labels.segments or ()}
    if inner := [Segment(span) for span in tree if span not in leaves]:
        labels = replace(labels, segments=(*inner, *(labels.segments or ())))
    own = {*PAGE_FACTS, "text_sha256", "text_length", "annotators"}
    gold = _converted({key: record[key] for key in own & record.keys()}, PortableGold, GOLD_FILE)
    for name in gold.annotators:
        checked_name(name, "an annotator")
    known = {*own, *_PortableMarks.__struct_fields__, "segment_tree"}
    extra = {key: value for key, value in record.items() if key not in known}
    texts = record["headings"] if as_text else []
    return replace(gold, labels=labels, headings_as_text=texts, extra=extra)


def _converted(value: object, kind: type[Decoded], name: str) -> Decoded:
    try:
        msgspec.json.encode(value)
        return msgspec.convert(value, kind, strict=False)
    except (msgspec.ValidationError, UnicodeEncodeError) as error:
        raise MidashiError(f"{name} is not in the portable format ({error})") from None


def corpus_files(
    dataset: Dataset, entries: Sequence[PageEntry], *, pages: bool
) -> Iterator[tuple[str, bytes]]:
    """Each page's files, by their path. Without `pages`, none holds any text of a page."""
    for entry in entries:
        if pages:
            yield from ((f"{entry.id}/{name}", data) for name, data in _page_files(dataset, entry))
        marks, keys = exported_gold(dataset, entry)
        if not pages and marks.content is None and marks.content_text is not None:
            marks = replace(
                marks, content=place_content(dataset.page(entry.id), marks.content_text)
            )
            sources = keys.get("provenance"), "content placed by its text"
            keys["provenance"] = "; ".join(str(source) for source in sources if source)
        if not pages:
            marks = replace(marks, content_text=None)
        yield f"{entry.id}/{GOLD_FILE}", msgspec.json.encode(keys | _record(entry, marks)) + b"\n"


def exported_gold(dataset: Dataset, entry: PageEntry) -> tuple[Structure, dict[str, Any]]:
    """A page's current gold; and its provenance, with the other keys that it was imported with."""
    gold, keys = read_gold(dataset, entry.id), dict(dataset.provenance(entry.id).extra)
    source = provenance_of(dataset, entry.id, gold)
    if source in ("", _UNSTATED_SOURCE):
        keys.pop("provenance", None)
    elif source != str(keys.get("provenance")):
        keys["provenance"] = source
    return joined(gold.by_layer), keys


def provenance_of(dataset: Dataset, page_id: str, gold: Gold) -> str:
    """Where the layers that have gold come from, in words."""
    made = read_annotation(dataset, page_id, GOLD).provenance
    recorded = [layer for layer, author in gold.author.items() if author == GOLD]
    sources = [in_words({layer: made[layer] for layer in recorded if layer in made})]
    if alone := [layer for layer in gold.author if layer not in recorded]:
        sources.append(f"{', '.join(alone)} by one annotator")
    return "; ".join(filter(None, sources))


def _page_files(dataset: Dataset, entry: PageEntry) -> Iterator[tuple[str, bytes]]:
    origin = dataset.provenance(entry.id)
    original, assets = dataset.original(entry.id) if origin.portable else (b"", None)
    # An earlier release may have read the original in another encoding than this one would.
    if not original or origin.encoding not in ("", parse_document(original).encoding):
        yield PAGE_FILE, read_markup(dataset.snapshot_path(entry.id))
        return
    if assets:
        with zipfile.ZipFile(BytesIO(assets)) as archive:
            for name in archive.namelist():
                if ".." not in name.replace("\\", "/").split("/"):
                    yield name, archive.read(name)
    yield PAGE_FILE, original


def _record(entry: PageEntry, marks: Structure) -> dict[str, Any]:
    record = {name: getattr(entry, name) for name in PAGE_FACTS if getattr(entry, name)}
    record |= {"text_length": entry.text_length, "text_sha256": entry.text_sha256}
    record |= msgspec.to_builtins(marks)
    if marks.segments and len(marks.leaf_segments) < len(marks.segments):
        record["segments"] = msgspec.to_builtins(marks.leaf_segments)
        record["segment_tree"] = [segment.span for segment in marks.segments]
    for mark in (mark for layer in LAYERS for mark in record.get(layer, ())):
        for own_key in ("id", "text", "texts", "reason"):
            mark.pop(own_key, None)
    return record
