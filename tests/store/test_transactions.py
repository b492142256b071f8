import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Event

import pytest

from midashi.errors import MidashiError
from midashi_workbench.store import journal
from midashi_workbench.store.datasets import Dataset, dataset_names
from midashi_workbench.store.renaming import find_dataset, rename_dataset
from midashi_workbench.store.workspace import Workspace
from tests.store.interrupting import after_each_kill, killed_at, stored_files

pytestmark = pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")


@pytest.fixture
def stored(tmp_path):
    """A workspace with one of every kind of file."""
    source = Path(__file__).parents[1] / "formats" / "format-1"
    return Workspace(shutil.copytree(source, tmp_path / "stored"))


def rename(workspace):
    rename_dataset(Dataset(workspace, "tea"), "coffee")


def set_aside(workspace, name="tea"):
    dataset = Dataset(workspace, name)
    with workspace.transaction():
        dataset.move_page("shop", "earlier")
        dataset.remove_pages(["shop"])


@pytest.mark.parametrize("change", [rename, set_aside])
def test_a_killed_change_happens_whole_or_not_at_all(stored, tmp_path, change):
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


def test_undoing_can_itself_be_killed(stored, tmp_path):
    def unfinished(workspace):
        with workspace.transaction():
            rename(workspace)
            set_aside(workspace, "coffee")
            for number in range(100):
                Dataset(workspace, "coffee").describe(f"Version {number}")

    before = stored_files(stored)
    assert killed_at(120, unfinished, stored)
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


def test_a_journal_from_elsewhere_cannot_reach_outside_the_workspace(stored, tmp_path):
    (tmp_path / "thesis.tex").write_text("Mine")
    step = b'{"workspace": "/elsewhere", "path": "../thesis.tex", "back": null}'
    journal.write(stored.hidden / "journal" / "0.step", step)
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
