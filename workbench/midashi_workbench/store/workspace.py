"""A workspace: the folder that holds a project's pages, marks, systems and runs."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from midashi_workbench.store.files import keep_line_ends, reporting, write_atomically
from midashi_workbench.store.journal import Journal, copy_folder

_PACKAGE = Path(__file__).parents[1]
# A wheel carries the demo inside the package; a checkout has it at its top level.
_DEMO = _PACKAGE / "demo" if (_PACKAGE / "demo").is_dir() else _PACKAGE.parents[1]


@dataclass(frozen=True)
class Workspace:
    root: Path

    def __init__(self, root: Path | str) -> None:
        object.__setattr__(self, "root", Path(root).resolve())

    @property
    def datasets(self) -> Path:
        return self.root / "datasets"

    @property
    def annotations(self) -> Path:
        return self.root / "annotations"

    @property
    def hidden(self) -> Path:
        """For secrets, locks and caches. It tells git to ignore it."""
        folder = self.root / ".midashi"
        if not (folder / ".gitignore").exists():
            write_atomically(folder / ".gitignore", b"*\n")
        return folder

    @contextmanager
    def lock(self) -> Iterator[None]:
        """Hold this while reading, changing and writing a file, against threads and processes."""
        with reporting(f"write in {self.root}"):
            held = FileLock(self.hidden / "lock", is_singleton=True).acquire(poll_interval=0.005)
        with held:
            with reporting("undo an interrupted change"):
                self._journal().recover()
            yield

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """What this thread stores in the block happens whole or, even if it is killed, not at all.

        Other readers and writers wait meanwhile, so do slow work before it. Blocks may nest.
        """
        with self.lock(), self._journal().recording():
            yield

    def settle(self) -> None:
        """Before reading: wait for a change that is under way, or undo one whose writer died."""
        if self._journal().is_pending():
            with self.lock():
                pass

    def _journal(self) -> Journal:
        return Journal(self.root, self.root / ".midashi" / "journal")

    def prepare(self) -> None:
        """Make the folder a workspace, if it is not one yet."""
        for folder in (self.datasets, self.annotations):
            if not folder.exists():
                keep_line_ends(folder)

    def start_with_demo(self) -> None:
        """Copy the demo into a new workspace. One that is in use is left alone."""
        self.settle()
        if self.datasets.exists():
            return
        with self.transaction():
            self.prepare()
            for folder in (self.annotations, self.datasets):
                if not (folder / "demo").exists():
                    copy_folder(_DEMO / folder.name / "demo", folder / "demo")
