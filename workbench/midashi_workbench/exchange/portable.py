"""The portable corpus: one folder a page, with `page.html`, its assets and `gold.json`."""

import json
import zipfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from io import BytesIO
from pathlib import Path
from typing import Any

import msgspec

from midashi.errors import MidashiError
from midashi.page import Page
from midashi.page.document import read_markup
from midashi.page.marks import completed
from midashi.structure import LAYERS, Segment, Span, Structure
from midashi_workbench.exchange.marks import check_spans, joined, store_gold
from midashi_workbench.store.annotations import (
    GOLD,
    Status,
    authors,
    read_annotation,
    update_annotation,
)
from midashi_workbench.store.datasets import Dataset, PageEntry, Split
from midashi_workbench.store.files import checked_name
from midashi_workbench.store.gold import Gold, read_gold
from midashi_workbench.store.provenance import in_words

PAGE_FILE = "page.html"
GOLD_FILE = "gold.json"
MAX_JSON_BYTES = 2**30


class _Facts(msgspec.Struct):
    text_sha256: str = ""
    text_length: int | None = None
    site: str = ""
    url: str = ""
    category: str = ""
    query: str = ""
    split: Split | None = None
    segment_tree: list[Span] = []
    annotators: dict[str, Structure] = {}


_KNOWN_KEYS = {*_Facts.__struct_fields__, *Structure.__struct_fields__}


@dataclass(frozen=True)
class PortableGold:
    marks: Structure
    text_sha256: str
    text_length: int | None
    site: str
    url: str
    category: str
    query: str
    split: Split | None
    annotators: dict[str, Structure]
    """The marks of several people, which nobody has merged."""
    extra: dict[str, Any]

    def _check_text(self, text_sha256: str, text_length: int) -> None:
        if self.text_sha256 not in ("", text_sha256) or self.text_length not in (None, text_length):
            lengths = f" ({self.text_length} characters there, {text_length} here)"
            raise MidashiError(
                f"{GOLD_FILE} was made on another text than this page has"
                + lengths * (self.text_length not in (None, text_length))
            )
        for marks in (self.marks, *self.annotators.values()):
            check_spans(marks, text_length)

    def completed(self, page: Page) -> "PortableGold":
        """With ids and quotes, once it is sure to belong to the page."""
        self._check_text(page.text_sha256, len(page.text))
        people = {name: completed(marks, page) for name, marks in self.annotators.items()}
        return replace(self, marks=completed(self.marks, page), annotators=people)

    def store(self, dataset: Dataset, page_id: str, *, overwrite: bool) -> tuple[bool, list[str]]:
        """Whether anything was written, and what to tell."""
        provenance = str(self.extra.get("provenance", "Portable corpus"))
        written, notes = store_gold(dataset, page_id, self.marks, provenance, overwrite=overwrite)
        for name, marks in self.annotators.items():
            if name.casefold() not in map(str.casefold, (GOLD, *authors(dataset, page_id))):
                done = dict.fromkeys(marks.layers, Status("done"))
                change = partial(msgspec.structs.replace, marks=marks, status=done)
                update_annotation(dataset, page_id, name, change, provenance)
                written, notes = True, [*notes, f"marks of {name}"]
        return written, notes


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


def read_portable_gold(path: Path) -> PortableGold:
    record = read_json(path)
    try:
        facts = msgspec.structs.asdict(msgspec.convert(record, _Facts, strict=False))
        marks = msgspec.convert(record, Structure, strict=False)
        msgspec.json.encode(record)
    except (msgspec.ValidationError, UnicodeEncodeError) as error:
        raise MidashiError(f"{GOLD_FILE} is not in the portable format ({error})") from None
    for name in facts["annotators"]:
        checked_name(name, "an annotator")
    leaves = {segment.span for segment in marks.segments or ()}
    if inner := [Segment(span) for span in facts.pop("segment_tree") if span not in leaves]:
        marks = msgspec.structs.replace(marks, segments=(*inner, *(marks.segments or ())))
    extra = {key: value for key, value in record.items() if key not in _KNOWN_KEYS}
    return PortableGold(marks=marks, extra=extra, **facts)


def corpus_files(
    dataset: Dataset, entries: Sequence[PageEntry], *, pages: bool
) -> Iterator[tuple[str, bytes]]:
    """Each file of the corpus, by its path. Without `pages`, none holds any text of a page."""
    for entry in entries:
        provenance = dataset.provenance(entry.id)
        if pages and provenance.portable:
            original, assets = dataset.original(entry.id)
            if assets:
                with zipfile.ZipFile(BytesIO(assets)) as archive:
                    for name in archive.namelist():
                        if ".." not in name.replace("\\", "/").split("/"):
                            yield f"{entry.id}/{name}", archive.read(name)
            yield f"{entry.id}/{PAGE_FILE}", original
        elif pages:
            yield f"{entry.id}/{PAGE_FILE}", read_markup(dataset.snapshot_path(entry.id))
        record = provenance.extra | _record(entry, read_gold(dataset, entry.id))
        if not pages:
            record.pop("content_text", None)
        if "provenance" in record:  # The gold may have been edited or replaced since it came.
            stored = in_words(read_annotation(dataset, entry.id, GOLD).provenance)
            if stored and stored != str(record["provenance"]):
                record["provenance"] = stored
        yield f"{entry.id}/{GOLD_FILE}", msgspec.json.encode(record) + b"\n"


def _record(entry: PageEntry, gold: Gold) -> dict[str, Any]:
    marks = joined(gold.by_layer)
    facts = {name: getattr(entry, name) for name in ("site", "split", "url", "category", "query")}
    record = {name: value for name, value in facts.items() if value}
    record |= {"text_length": entry.text_length, "text_sha256": entry.text_sha256}
    record |= msgspec.to_builtins(marks)
    if marks.segments and len(marks.leaf_segments) < len(marks.segments):
        record["segments"] = msgspec.to_builtins(marks.leaf_segments)
        record["segment_tree"] = [segment.span for segment in marks.segments]
    for mark in (mark for layer in LAYERS for mark in record.get(layer, ())):
        for own_key in ("id", "text", "texts", "reason"):
            mark.pop(own_key, None)
    return record
