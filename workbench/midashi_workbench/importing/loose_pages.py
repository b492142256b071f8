"""Pages to look at without keeping: frozen like any others, in a dataset that is thrown away."""

import secrets
import shutil
import weakref
from collections.abc import Sequence
from pathlib import Path
from tempfile import mkdtemp
from typing import IO

from midashi.errors import MidashiError
from midashi_workbench.store.datasets import Dataset
from midashi_workbench.store.workspace import Workspace

_held: "weakref.WeakValueDictionary[str, LoosePages]" = weakref.WeakValueDictionary()


class LoosePages:
    """Its files last as long as someone holds on to it."""

    def __init__(
        self, paths: Sequence[Path] = (), uploads: Sequence[tuple[str, IO[bytes]]] = ()
    ) -> None:
        from midashi_workbench.importing import import_paths
        from midashi_workbench.importing.sheets import SHEET_SUFFIXES

        for name in [*map(str, paths), *(name for name, _ in uploads)]:
            # An import would fetch the addresses in these.
            if Path(name).suffix.lower() in (".txt", *SHEET_SUFFIXES):
                raise MidashiError(f"{name} is not a saved web page.")
        folder = mkdtemp(prefix="midashi-")
        weakref.finalize(self, shutil.rmtree, folder, ignore_errors=True)
        self.dataset = Dataset(Workspace(folder), "loose")
        report = import_paths(self.dataset, paths, uploads=uploads)
        self.problems = [f"{failed.source}: {failed.message}" for failed in report.failed]
        if not report.added:
            raise MidashiError("; ".join(self.problems) or "There is no web page among the files.")
        self.name = f"~{secrets.token_hex(16)}"
        """Stands for the dataset's name in addresses. No real one starts with a tilde."""
        _held[self.name] = self


def loose_dataset(name: str) -> Dataset:
    if pages := _held.get(name):
        return pages.dataset
    raise MidashiError("The uploaded page is gone. Upload it again.")
