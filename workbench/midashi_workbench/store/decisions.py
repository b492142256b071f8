"""An adjudicator's choices so far, kept beside the marks so that closing the tab loses none."""

from collections.abc import Mapping
from pathlib import Path

from msgspec import field

from midashi.structure import Layer
from midashi_workbench.store.annotations import GOLD, annotation_path
from midashi_workbench.store.datasets import Dataset
from midashi_workbench.store.files import Record, read_record, write_record


class _Decisions(Record, frozen=True):
    chosen: dict[str, str] = field(default_factory=dict)
    """The key of the chosen version, by the key of the dispute."""


def read_decisions(dataset: Dataset, page_id: str, layer: Layer) -> dict[str, str]:
    return (read_record(_path(dataset, page_id, layer), _Decisions) or _Decisions()).chosen


def add_decisions(dataset: Dataset, page_id: str, layer: Layer, chosen: Mapping[str, str]) -> None:
    path = _path(dataset, page_id, layer)
    with dataset.workspace.lock():
        write_record(path, _Decisions({**read_decisions(dataset, page_id, layer), **chosen}))


def _path(dataset: Dataset, page_id: str, layer: Layer) -> Path:
    return annotation_path(dataset, page_id, GOLD).parent / "decisions" / f"{layer}.json"
