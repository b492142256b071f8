"""A workspace: the folder that holds a project's pages, marks, systems and runs."""

import shutil
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

from filelock import BaseFileLock, FileLock

from midashi_workbench.store.files import keep_line_ends, write_atomically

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

    def lock(self, path: Path) -> BaseFileLock:
        """Hold this while reading, changing and writing a file, against threads and processes."""
        key = sha256(path.relative_to(self.root).as_posix().encode()).hexdigest()[:24]
        return FileLock(self.hidden / "locks" / key)

    def prepare(self) -> None:
        """Make the folder a workspace, if it is not one yet."""
        for folder in (self.datasets, self.annotations):
            if not folder.exists():
                keep_line_ends(folder)

    def start_with_demo(self) -> None:
        """Copy the demo into a new workspace. One that is in use is left alone."""
        if self.datasets.exists():
            return
        self.prepare()
        for folder in (self.annotations, self.datasets):
            shutil.copytree(_DEMO / folder.name / "demo", folder / "demo", dirs_exist_ok=True)
