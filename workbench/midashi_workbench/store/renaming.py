"""Give a dataset another name, in every folder that knows it by the old one."""

from midashi_workbench.store.datasets import Dataset, unused_dataset
from midashi_workbench.store.files import reporting
from midashi_workbench.store.runs import move_runs


def rename_dataset(dataset: Dataset, name: str) -> Dataset:
    workspace = dataset.workspace
    dataset.entries()  # Raises if there is no such dataset.
    renamed = unused_dataset(workspace, name)
    with dataset.lock_pages(), reporting(f"rename {dataset.name}"):
        for root in (workspace.annotations, workspace.datasets):
            if (root / dataset.name).exists():
                (root / dataset.name).rename(root / name)
    move_runs(workspace, dataset.name, name)
    return renamed
