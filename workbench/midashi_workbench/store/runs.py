"""Records of evaluations, and the log of each use of an open set."""

from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

import msgspec

from midashi.errors import MidashiError
from midashi.scoring import Matching, Scores
from midashi.scoring.metrics import Average
from midashi.structure import Layer
from midashi_workbench.store.datasets import Dataset, Split
from midashi_workbench.store.files import (
    FORMAT,
    Record,
    checked_name,
    decode_record,
    read_file,
    read_record,
    write_atomically,
    write_record,
)
from midashi_workbench.store.workspace import Workspace

Grouping = Literal["split", "category", "site", "all"]
SetName = Literal["closed", "open", "both"]


class RunRecord(Record, frozen=True, kw_only=True):
    """All that is needed to repeat an evaluation and to tell whether it came out the same."""

    time: str
    who: str
    dataset: str
    systems: tuple[str, ...]
    split: Split | None
    matching: Matching
    by: Grouping
    average: Average
    statistics: bool
    seed: int
    signature: dict[str, str]
    totals: dict[str, Scores]
    """By system."""
    layers: dict[Layer, list[str]]
    """The systems that were judged on each."""
    notes: tuple[str, ...] = ()


class OpenUse(Record, frozen=True, kw_only=True):
    time: str
    who: str
    what: str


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


def log_open_use(dataset: Dataset, who: str, what: str) -> None:
    path = _log_path(dataset)
    use = {"format": FORMAT, "time": now(), "who": who, "what": what}
    attributes = path.with_name(".gitattributes")
    with dataset.workspace.lock():
        if not attributes.exists():
            write_atomically(attributes, f"{path.name} merge=union\n".encode())
        write_atomically(path, b"\n".join([*_log_lines(path), msgspec.json.encode(use), b""]))


def open_uses(dataset: Dataset) -> list[OpenUse]:
    """Latest first."""
    path = _log_path(dataset)
    uses = [decode_record(line, OpenUse, path) for line in _log_lines(path)]
    return sorted(uses, key=lambda use: use.time)[::-1]


def _log_lines(path: Path) -> list[bytes]:
    return [line for line in (read_file(path) or b"").splitlines() if line.strip()]


def _log_path(dataset: Dataset) -> Path:
    """With the dataset, so that it follows a change of name."""
    return dataset.folder / "open-set.jsonl"


def _run_path(workspace: Workspace, run_id: str) -> Path:
    return _folder(workspace) / f"{checked_name(run_id, 'a run')}.json"


def _folder(workspace: Workspace) -> Path:
    return workspace.root / "runs"
