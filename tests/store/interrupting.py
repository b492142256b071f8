"""Kill a change to a workspace at each of its writes in turn."""

import os
import shutil
import sys
from itertools import count

from midashi_workbench.store.workspace import Workspace

_WRITES = {"os.rename", "os.remove", "os.rmdir", "os.mkdir", "shutil.copyfile"}


def stored_files(workspace):
    """All that the next reader finds, but for what Midashi keeps to itself."""
    workspace.settle()
    paths = [p.relative_to(workspace.root) for p in workspace.root.rglob("*")]
    return {
        path: (workspace.root / path).is_dir() or (workspace.root / path).read_bytes()
        for path in paths
        if path.parts[0] != ".midashi" and path.suffix != ".tmp"
    }


def killed_at(write, change, workspace):
    """Run the change in a process that dies just before that write. False if it ends first."""
    if child := os.fork():
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        assert status in (0, 9), "The change failed"
        return status == 9
    writes = count()

    def die(event, arguments):
        writing = event in _WRITES or (event == "open" and arguments[2] & os.O_WRONLY)
        if writing and next(writes) == write:
            os._exit(9)

    sys.addaudithook(die)
    try:
        change(workspace)
        os._exit(0)
    finally:
        os._exit(1)


def after_each_kill(workspace, change, scratch):
    """Yields a copy of the workspace for each write at which `change(copy)` can be killed."""
    for write in count():
        copy = Workspace(shutil.copytree(workspace.root, scratch / f"killed-{write}"))
        if not killed_at(write, change, copy):
            return
        yield copy
        shutil.rmtree(copy.root)
