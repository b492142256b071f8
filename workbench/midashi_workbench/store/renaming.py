"""Give a dataset another name, in every folder that knows it by the old one."""

from contextlib import suppress

from msgspec.structs import replace

from midashi_workbench.store import journal
from midashi_workbench.store.datasets import Dataset, dataset_names, unused_dataset
from midashi_workbench.store.files import StoreError, reporting
from midashi_workbench.store.runs import move_runs
from midashi_workbench.store.workspace import Workspace


def rename_dataset(dataset: Dataset, name: str) -> Dataset:
    workspace = dataset.workspace
    with workspace.transaction(), reporting(f"rename {dataset.name}"):
        names = (*dataset.manifest.former_names, dataset.name)
        renamed = unused_dataset(workspace, name)
        for root in (workspace.annotations, workspace.datasets):
            if (root / dataset.name).exists():
                journal.move(root / dataset.name, root / name)
        renamed.update(lambda manifest: replace(manifest, former_names=names))
        move_runs(workspace, dataset.name, name)
    return renamed


def find_dataset(workspace: Workspace, name: str) -> Dataset:
    """The dataset of this name or, if there is none, the one that was renamed from it."""
    named = Dataset(workspace, name)
    if not named.exists:
        for other in (Dataset(workspace, other) for other in dataset_names(workspace)):
            with suppress(StoreError):
                if name in other.manifest.former_names:
                    return other
    return named
