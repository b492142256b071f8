import errno
import os
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from pathlib import Path
from threading import Event

import pytest

from midashi.errors import MidashiError
from midashi_workbench.store import journal
from midashi_workbench.store.datasets import Dataset, dataset_names
from midashi_workbench.store.decisions import add_decisions
from midashi_workbench.store.guideline import save_guideline
from midashi_workbench.store.guideline_drafts import GuidelineDraft
from midashi_workbench.store.renaming import find_dataset, rename_dataset
from midashi_workbench.store.tasks import update_task
from midashi_workbench.store.workspace import Workspace
from tests.formats.released import released_dataset
from tests.store.interrupting import after_each_kill, killed_at, stored_files

pytestmark = pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")


@pytest.fixture
def stored(tmp_path):
    """A workspace with one of every kind of file."""
    return released_dataset(tmp_path).workspace


def rename(workspace):
    rename_dataset(Dataset(workspace, "tea"), "coffee")


def set_aside(workspace, name="tea"):
    dataset = Dataset(workspace, name)
    with workspace.transaction():
        dataset.move_page("shop", "earlier")
        dataset.remove_pages(["shop"])


def replace_page(workspace):
    dataset = Dataset(workspace, "tea")
    with workspace.transaction():
        journal.write(workspace.hidden / "new" / "snapshot.html", b"<p>New")
        dataset.adopt_page("shop", workspace.hidden / "new")
        dataset.describe("Replaced")


@pytest.fixture
def two_disks(monkeypatch):
    """As when `datasets` is a link to another disk: nothing can be renamed into or out of it."""
    replace = Path.replace

    def within_a_disk(source, target):
        if ("datasets" in source.parts) != ("datasets" in target.parts):
            raise OSError(errno.EXDEV, "Invalid cross-device link")
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", within_a_disk)


@pytest.fixture(autouse=True)
def no_waiting_for_the_disk(monkeypatch):
    monkeypatch.setattr(os, "fsync", lambda descriptor: None)


@pytest.mark.parametrize("change", [rename, set_aside, replace_page])
def test_a_killed_change_happens_whole_or_not_at_all(stored, tmp_path, two_disks, change):
    before = stored_files(stored)
    whole = Workspace(shutil.copytree(stored.root, tmp_path / "whole"))
    change(whole)
    after, undone = stored_files(whole), 0
    for copy in after_each_kill(stored, change, tmp_path):
        if stored_files(copy) == before:
            undone += 1
            change(copy)
        assert stored_files(copy) == after
    assert undone > 10


def test_ctrl_c_at_any_line_leaves_all_or_nothing_and_a_workspace_that_works(stored):
    def interrupted_at(line):
        lines = count()

        def trace(frame, event, argument):
            if event == "line" and next(lines) == line:
                raise KeyboardInterrupt
            return trace if frame.f_code.co_filename == journal.__file__ else None

        earlier = sys.gettrace()
        sys.settrace(trace)
        try:
            with stored.transaction():
                journal.write(stored.root / "one", str(line).encode())
                with stored.transaction():
                    journal.write(stored.root / "other", str(line).encode())
        except KeyboardInterrupt:
            return True
        finally:
            sys.settrace(earlier)
        return False

    files = stored.root / "one", stored.root / "other"
    for line in count():
        for file in files:
            journal.write(file, b"old")
        if not interrupted_at(line):
            break
        assert not (stored.hidden / "journal").exists()
        assert {file.read_text() for file in files} in ({"old"}, {str(line)})
    assert line > 50


def test_a_disk_that_fills_up_leaves_the_workspace_as_it_was(stored, monkeypatch):
    def write_to_disk(descriptor):
        if next(writes) >= room:
            raise OSError(errno.ENOSPC, "No space left on device")

    before = stored_files(stored)
    monkeypatch.setattr(os, "fsync", write_to_disk)
    for room in range(1, 7):
        writes = count()
        with pytest.raises(MidashiError, match="No space left"):
            rename(stored)
        assert stored_files(stored) == before, room


def test_a_link_to_a_disk_that_is_not_mounted_stays(tmp_path):
    workspace = Workspace(tmp_path)
    workspace.datasets.symlink_to(tmp_path / "not-mounted")
    with pytest.raises(MidashiError, match="Could not write"):
        workspace.start_with_demo()
    assert workspace.datasets.is_symlink()


def test_undoing_can_itself_be_killed(stored, tmp_path, two_disks):
    def unfinished(workspace):
        with workspace.transaction():
            replace_page(workspace)
            rename(workspace)
            os._exit(9)

    before = stored_files(stored)
    assert killed_at(None, unfinished, stored)
    copies = after_each_kill(stored, Workspace.settle, tmp_path)
    assert {stored_files(copy) == before for copy in copies} == {True}


def test_an_inner_failure_undoes_only_its_own_writes(stored):
    tea = Dataset(stored, "tea")
    with stored.transaction():
        tea.describe("Kept")
        with pytest.raises(KeyboardInterrupt), stored.transaction():
            tea.describe("Undone")
            rename(stored)
            raise KeyboardInterrupt
    assert (dataset_names(stored), tea.manifest.description) == (["tea"], "Kept")
    assert not (stored.root / ".midashi" / "journal").exists()


def test_a_reader_never_sees_half_a_change(stored):
    tea, begun = Dataset(stored, "tea"), Event()

    def read():
        begun.set()
        return tea.manifest.description

    with ThreadPoolExecutor() as pool:
        with stored.transaction():
            tea.describe("Half")
            seen = pool.submit(read)
            begun.wait()
            with pytest.raises(TimeoutError):
                seen.result(0.1)
            tea.describe("Whole")
        assert seen.result() == "Whole"


def test_a_renamed_dataset_is_found_by_its_old_name_until_that_is_taken(stored):
    rename(stored)
    assert find_dataset(stored, "tea").name == "coffee"
    Dataset(stored, "tea").describe("A new one")
    assert find_dataset(stored, "tea").name == "tea"


@pytest.mark.parametrize(
    "write",
    [
        lambda tea: update_task(tea, lambda task: task),
        lambda tea: add_decisions(tea, "shop", "headings", [], {}),
        lambda tea: save_guideline(tea, "default-1", {"en": "New"}, {}, author="lead"),
        lambda tea: GuidelineDraft(tea, "lead").begin("default-1"),
        lambda tea: GuidelineDraft(tea, "lead").set_text("en", "New"),
    ],
)
def test_a_write_that_comes_after_a_rename_is_refused_and_not_lost_in_silence(stored, write):
    tea = Dataset(stored, "tea")
    rename(stored)
    before = stored_files(stored)
    with pytest.raises(MidashiError, match="no dataset tea"):
        write(tea)
    assert stored_files(stored) == before


def test_a_journal_from_elsewhere_cannot_reach_outside_the_workspace(stored, tmp_path):
    (tmp_path / "thesis.tex").write_text("Mine")
    step = b'{"path": "../thesis.tex", "back": null, "journal_inode": 0}'
    journal.write(stored.hidden / "journal" / "1.step", step)
    with pytest.raises(MidashiError, match="outside the workspace"):
        dataset_names(stored)
    assert (tmp_path / "thesis.tex").read_text() == "Mine"


def test_a_replace_that_is_refused_while_a_reader_has_the_file_is_tried_again(stored, monkeypatch):
    replace, refusals = Path.replace, [PermissionError(13, "Access is denied")] * 3

    def as_on_windows(source, target):
        if refusals:
            raise refusals.pop()
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", as_on_windows)
    Dataset(stored, "tea").describe("Written")
    assert (Dataset(stored, "tea").manifest.description, refusals) == ("Written", [])
