"""An adjudicator's choices so far, kept beside the marks so that closing the tab loses none."""

from collections.abc import Iterable, Mapping, Sequence
from hashlib import sha256
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct, field

from midashi.agreement.disputes import Dispute
from midashi.structure import AnyMark, Layer, Structure, statement
from midashi_workbench.store.annotations import GOLD, annotation_path
from midashi_workbench.store.datasets import Dataset
from midashi_workbench.store.files import Record, read_record, write_record

Chosen = dict[frozenset[AnyMark], frozenset[AnyMark]]
"""The bare marks of the chosen version, by those of its dispute."""


class _Decision(Struct, frozen=True):
    disputed: Structure
    taken: Structure


class _Decisions(Record, frozen=True):
    decisions: tuple[_Decision, ...] = ()
    chosen: dict[str, str] = field(default_factory=dict)
    """From format 1: hashes, which can be read only while their dispute is at hand."""


def read_decisions(
    dataset: Dataset, page_id: str, layer: Layer, disputes: Sequence[Dispute]
) -> Chosen:
    """Those on these disputes. The others stay stored, in case their marks come back."""
    chosen, _ = _read(_path(dataset, page_id, layer), layer, disputes)
    return {
        dispute.bare: version.bare
        for dispute in disputes
        for version in dispute.versions
        if chosen.get(dispute.bare) == version.bare
    }


def add_decisions(
    dataset: Dataset, page_id: str, layer: Layer, disputes: Sequence[Dispute], new: Chosen
) -> None:
    path = _path(dataset, page_id, layer)
    with dataset.lock():
        chosen, hashes = _read(path, layer, disputes)
        decisions = tuple(
            _Decision(_structure(layer, disputed), _structure(layer, taken))
            for disputed, taken in (chosen | new).items()
        )
        write_record(path, _Decisions(decisions, hashes))


def _read(path: Path, layer: Layer, disputes: Sequence[Dispute]) -> tuple[Chosen, dict[str, str]]:
    stored = read_record(path, _Decisions) or _Decisions()
    chosen, hashes = _from_format_1(stored.chosen, disputes)
    for decision in stored.decisions:
        chosen[frozenset(decision.disputed.marks(layer))] = frozenset(decision.taken.marks(layer))
    return chosen, hashes


def _from_format_1(
    hashes: Mapping[str, str], disputes: Sequence[Dispute]
) -> tuple[Chosen, dict[str, str]]:
    """The decisions that the hashes stand for, and the hashes that fit none of these disputes."""

    def hashed(marks: Iterable[AnyMark]) -> str:
        text = "".join(sorted(repr(statement(mark)) for mark in marks))
        return sha256(text.encode()).hexdigest()[:12]

    chosen, left = {}, dict(hashes)
    for dispute in disputes if hashes else ():
        for version in dispute.versions:
            if left.get(hashed(dispute.bare)) == hashed(version.bare):
                chosen[dispute.bare] = version.bare
                del left[hashed(dispute.bare)]
    return chosen, left


def _structure(layer: Layer, marks: Iterable[AnyMark]) -> Structure:
    ordered = sorted(marks, key=lambda mark: (mark.span, msgspec.json.encode(mark)))
    layers: dict[str, Any] = {layer: tuple(ordered)}
    return Structure(**layers)


def _path(dataset: Dataset, page_id: str, layer: Layer) -> Path:
    return annotation_path(dataset, page_id, GOLD).parent / "decisions" / f"{layer}.json"
