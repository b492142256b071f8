"""Stored files of earlier formats, brought up to date as they are read.

A migration takes a file's JSON and gives that of the next format. The file itself changes only
when it is next written. A field that is added with a default needs no migration.
"""

import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from midashi.structure import Layer, Structure, statement
from midashi_workbench.store.provenance import layer_digest

Json = dict[str, Any]

_FIRST_LAYERS: tuple[Layer, ...] = ("headings", "repeats", "segments")
_CREDIT = re.compile(
    r"edited by (?P<editor>.+)|(?P<layer>headings|repeats|segments) "
    r"(by (?P<annotator>.+)|of .+, (merged by \w+|adjudicated by (?P<adjudicator>.+)))"
)


class _Merge1(Struct):
    rule: str
    revisions: dict[str, int]
    inputs: str
    result: str


class _Revised(Struct):
    revision: int = 0
    marks: Structure = Structure()


class _Annotation1(_Revised):
    status: dict[Layer, Any] = {}
    provenance: str = ""
    merges: dict[Layer, _Merge1] = {}


def _annotation_2(record: Json, path: Path) -> Json:
    """Format 1 told provenance in one sentence for all layers, and digested Python's `repr`."""
    old = msgspec.convert(record, _Annotation1)
    source, editors, credits = [], [], {}
    for part in filter(None, old.provenance.split("; ")):
        if not (credit := _CREDIT.fullmatch(part)):
            source.append(part)
        elif credit["editor"]:
            editors.append(credit["editor"])
        else:
            credits[credit["layer"]] = credit.groupdict("")
    provenance = {}
    for layer in _FIRST_LAYERS:
        credit_given = credits.get(layer, {})
        if merge := old.merges.get(layer):
            made = _merge_2(merge, layer, old.marks, path)
            made["adjudicator"] = credit_given.get("adjudicator", "")
        elif annotator := credit_given.get("annotator"):
            made = {"annotator": annotator}
        else:
            made = {"source": "; ".join(source)}
        if layer in old.status and (editors or any(made.values())):
            provenance[layer] = made | {"editors": editors}
    return record | {"provenance": provenance, "layers": _FIRST_LAYERS}


def _merge_2(merge: _Merge1, layer: Layer, gold: Structure, path: Path) -> Json:
    """A new digest is given only to marks that the old one shows to be unchanged."""
    folder = path.parents[1] if path.suffix == ".jsonl" else path.parent
    people = {}
    for name in merge.revisions:
        with suppress(FileNotFoundError):
            text = (folder / f"{Path(name).name}.json").read_text("utf-8-sig")
            people[name] = msgspec.json.decode(text, type=_Revised)
    inputs = "\n".join(name + _layer_digest_1(r.marks, layer) for name, r in people.items())
    digests = {
        name: layer_digest(record.marks, layer)
        for name, record in people.items()
        if _digest_1(inputs) == merge.inputs or record.revision == merge.revisions[name]
    }
    unedited = _layer_digest_1(gold, layer) == merge.result
    return {
        "rule": merge.rule,
        "inputs": {
            name: {"revision": revision, "digest": digests.get(name, "")}
            for name, revision in merge.revisions.items()
        },
        "digest": layer_digest(gold, layer) if unedited else "",
    }


def _layer_digest_1(marks: Structure, layer: Layer) -> str:
    return _digest_1("\n".join(repr(statement(mark)) for mark in marks.marks(layer)))


def _digest_1(text: str) -> str:
    return sha256(text.encode()).hexdigest()[:16]


MIGRATIONS: Mapping[tuple[str, int], Callable[[Json, Path], Json]] = {
    ("Annotation", 1): _annotation_2,
}
"""By the name of the record's class and the format that it is read in."""
