"""Records of evaluations."""

from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

import msgspec

from midashi.errors import MidashiError
from midashi.reporting.table import Cell, Column
from midashi.scoring import Matching, Scores
from midashi.scoring.metrics import Average
from midashi.structure import Layer
from midashi_workbench.store.files import (
    Record,
    checked_name,
    read_record,
    write_record,
)
from midashi_workbench.store.workspace import Workspace

Grouping = Literal["split", "category", "site", "page", "all"]
SetName = Literal["closed", "open", "both"]


class StoredTable(msgspec.Struct, frozen=True, omit_defaults=True):
    title: str
    columns: list[Column]
    rows: list[list[Cell]]
    notes: tuple[str, ...] = ()
    bold: tuple[str, ...] = ()


class RunRecord(Record, frozen=True, kw_only=True):
    """All that is needed to repeat an evaluation and to tell whether it came out the same."""

    time: str
    who: str
    dataset: str
    systems: tuple[str, ...]
    split: SetName | None
    """None is both sets, when neither was locked or asked for."""
    matching: Matching
    by: Grouping
    average: Average
    statistics: bool
    seed: int
    summary: bool = False
    signature: dict[str, str]
    totals: dict[str, Scores]
    """By system."""
    layers: dict[Layer, list[str]]
    """The systems that were judged on each."""
    labels: dict[str, str] = msgspec.field(default_factory=dict)
    """What the tables call each system."""
    notes: tuple[str, ...] = ()
    tables: tuple[StoredTable, ...] = ()
    """As they were shown. Runs of format 1 have only their totals and notes."""


def now() -> str:
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def save_run(workspace: Workspace, run_id: str, run: RunRecord) -> None:
    """A run that is already on record keeps its first time and author."""
    path = _run_path(workspace, run_id)
    if not path.exists():
        write_record(path, run)


def read_run(workspace: Workspace, run_id: str) -> RunRecord:
    run = read_record(_run_path(workspace, run_id), RunRecord)
    if run is None:
        raise MidashiError(f"There is no run {run_id} in {workspace.root}.")
    return run


def list_runs(workspace: Workspace) -> tuple[dict[str, RunRecord], list[str]]:
    """The runs by id, latest first, and a message for each file that cannot be read."""
    runs, problems = {}, []
    for path in _folder(workspace).glob("*.json"):
        try:
            runs[path.stem] = read_run(workspace, path.stem)
        except MidashiError as error:
            problems.append(str(error))
    return dict(sorted(runs.items(), key=lambda item: item[1].time, reverse=True)), problems


def move_runs(workspace: Workspace, old_dataset: str, new_dataset: str) -> None:
    for run_id, run in list_runs(workspace)[0].items():
        if run.dataset == old_dataset:
            moved = msgspec.structs.replace(run, dataset=new_dataset)
            write_record(_run_path(workspace, run_id), moved)


def _run_path(workspace: Workspace, run_id: str) -> Path:
    return _folder(workspace) / f"{checked_name(run_id, 'a run')}.json"


def _folder(workspace: Workspace) -> Path:
    return workspace.root / "runs"
