"""A copy of the workspace that the first release wrote, for a test to open and change."""

import shutil
from pathlib import Path

from midashi_workbench.store.datasets import Dataset
from midashi_workbench.store.workspace import Workspace

STORED = Path(__file__).with_name("format-1")


def released_dataset(folder):
    root = shutil.copytree(STORED, folder / "stored")
    (root / "hidden").rename(root / ".midashi")
    return Dataset(Workspace(root), "tea")
