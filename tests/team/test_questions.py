"""The questions that commands ask in a terminal."""

import os
import subprocess
import sys

import pytest

from midashi_workbench.store.people import invitations, invite

pty = pytest.importorskip("pty")


@pytest.mark.parametrize(("typed", "status"), [(b"n\n", 1), (b"\x04", 1), (b"y\n", 0)])
def test_a_link_is_voided_only_on_yes(workspace, typed, status):
    invite(workspace, "lead", "curator")
    before = invitations(workspace)
    keyboard, terminal = pty.openpty()
    os.write(keyboard, typed)
    command = [sys.executable, "-m", "midashi_workbench", "invite", "lead"]
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), terminal)
    ended = subprocess.run(command, cwd=workspace.root, check=False, timeout=120, **streams)
    shown = os.read(keyboard, 10_000)
    os.close(keyboard)
    os.close(terminal)
    assert (ended.returncode, invitations(workspace) == before) == (status, bool(status))
    assert (b"Nothing was changed" in shown) == bool(status)
