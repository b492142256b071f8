"""Stored files of earlier formats, brought up to date as they are read.

A migration takes a file's JSON and gives that of the next format. The file itself changes only
when it is next written. A field that is added with a default needs no migration.
"""

import re
from collections.abc import Callable, Mapping
from hashlib import sha256
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from midashi.structure import Layer, Structure, statement
from midashi_workbench.store.provenance import MergeInput, layer_digest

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


class _Marks1(Struct):
    """What migrating needs of a person's record, which may be of either format by now."""

    revision: int = 0
    status: dict[Layer, dict[str, str]] = {}
    marks: Structure = Structure()


class _Annotation1(_Marks1):
    provenance: str = ""
    merges: dict[Layer, _Merge1] = {}


def _annotation_2(record: Json, path: Path) -> Json:
    """Format 1 told provenance in one sentence for all layers, and digested Python's `repr`."""
    old = msgspec.convert(record, _Annotation1)
    folder = path.parents[1] if path.suffix == ".jsonl" else path.parent
    source, editors, annotators, adjudicators = [], [], {}, {}
    for part in filter(None, old.provenance.split("; ")):
        credit = match.groupdict("") if (match := _CREDIT.fullmatch(part)) else {}
        if editor := credit.get("editor"):
            editors.append(editor)
        elif (name := credit.get("annotator")) and _record_of(name, folder):
            annotators[credit["layer"]] = name
        elif credit.get("layer") in old.merges:
            adjudicators[credit["layer"]] = credit["adjudicator"]
        else:  # An imported sentence may read like one of ours.
            source.append(part)
    provenance = {}
    for layer in _FIRST_LAYERS:
        if merge := old.merges.get(layer):
            is_unedited = _layer_digest_1(old.marks, layer) == merge.result
            made: Json = {
                "rule": merge.rule,
                "adjudicator": adjudicators.get(layer, ""),
                "inputs": _inputs_2(merge, layer, folder),
                "digest": layer_digest(old.marks, layer) if is_unedited else "",
            }
        elif layer in annotators:
            made = {"annotator": annotators[layer]}
        else:
            made = {"source": "; ".join(source)}
        if layer in old.status and (editors or any(made.values())):
            provenance[layer] = made | {"editors": editors}
    return record | {"provenance": provenance, "layers": _FIRST_LAYERS}


def _inputs_2(merge: _Merge1, layer: Layer, folder: Path) -> dict[str, MergeInput]:
    """One old digest covers everyone's marks. If it no longer fits, revisions tell who changed."""
    revisions = merge.revisions
    done = {
        name: record
        for name in revisions
        if (record := _record_of(name, folder)) and record.status.get(layer) == {"state": "done"}
    }
    inputs = "\n".join(name + _layer_digest_1(r.marks, layer) for name, r in done.items())
    if _digest_1(inputs) == merge.inputs:
        # After a page was captured again, `revisions` also named those who had skipped it.
        revisions = {name: revisions[name] for name in done}
    else:
        done = {name: r for name, r in done.items() if r.revision == revisions[name]}
        if len(done) == len(revisions):  # The change was made by hand, or in another clone.
            done = {}
    return {
        name: MergeInput(revision, layer_digest(done[name].marks, layer) if name in done else "")
        for name, revision in revisions.items()
    }


def _record_of(name: str, folder: Path) -> _Marks1 | None:
    try:
        text = (folder / f"{Path(name).name}.json").read_text("utf-8-sig")
    except (OSError, ValueError):
        return None
    return msgspec.json.decode(text, type=_Marks1)


def _layer_digest_1(marks: Structure, layer: Layer) -> str:
    return _digest_1("\n".join(repr(statement(mark)) for mark in marks.marks(layer)))


def _digest_1(text: str) -> str:
    return sha256(text.encode()).hexdigest()[:16]


MIGRATIONS: Mapping[tuple[str, int], Callable[[Json, Path], Json]] = {
    ("Annotation", 1): _annotation_2,
}
"""By the name of the record's class and the format that it is read in."""
