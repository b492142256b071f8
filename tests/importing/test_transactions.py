"""Imports and changes to a dataset, killed at every write and with people editing throughout."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest
from msgspec.structs import replace

from midashi.errors import MidashiError
from midashi.structure import Heading, Structure
from midashi_workbench.importing import import_paths, importer
from midashi_workbench.importing.alignment import CaptureAlignment
from midashi_workbench.importing.sampling import copy_into
from midashi_workbench.store.annotations import Status, read_annotation, update_annotation
from midashi_workbench.store.datasets import Dataset
from midashi_workbench.store.renaming import rename_dataset
from midashi_workbench.store.workspace import Workspace
from tests.importing.pages import import_files, run_import, write_files
from tests.store.interrupting import after_each_kill, stored_files

pytestmark = pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")

PAGES = {"a.html": "<h2>Tea</h2><p>Sencha", "b.html": "<h2>Cups</h2><p>Red", "c.html": "<p>Gone"}
CHANGED = {"a.html": "<p>New<h2>Tea</h2><p>Sencha"}
CORPUS = {
    "dataset.json": json.dumps({"credit": "CC BY 4.0", "split_locked": True}),
    "d/page.html": "<h2>Pots</h2>",
    "d/gold.json": json.dumps({"headings": [{"span": [0, 4]}]}),
}


@pytest.fixture
def dataset(workspace):
    dataset, _ = import_files(workspace, PAGES, selectors={"headings": "h2"})
    marks, done = Structure(headings=(Heading((0, 3)),)), {"headings": Status("done")}
    update_annotation(dataset, "a", "ann", lambda old: replace(old, marks=marks, status=done))
    dataset.remove_pages(["c"])
    return dataset


def sample(workspace, folder=None):
    dataset = Dataset(workspace, "pages")
    copy_into(dataset, dataset.entries(), "few")


CHANGES = {
    "import": lambda workspace, folder: run_import(workspace, folder / "corpus"),
    "update": lambda workspace, folder: run_import(workspace, folder / "in/a.html", update=True),
    "sample": sample,
    "remove": lambda workspace, _: Dataset(workspace, "pages").remove_pages(["a", "b"]),
    "restore": lambda workspace, _: Dataset(workspace, "pages").restore_pages(["c"]),
}


@pytest.mark.parametrize("name", CHANGES)
def test_a_killed_change_happens_whole_or_not_at_all(dataset, workspace, tmp_path, name):
    def change(workspace):
        CHANGES[name](workspace, tmp_path)

    write_files(tmp_path / "in", CHANGED)
    write_files(tmp_path / "corpus", CORPUS)
    before = stored_files(workspace)
    whole = Workspace(shutil.copytree(workspace.root, tmp_path / "whole"))
    change(whole)
    after, undone = stored_files(whole), 0
    assert after != before
    for copy in after_each_kill(workspace, change, tmp_path):
        if stored_files(copy) == before:
            undone += 1
            change(copy)
            assert not list(copy.hidden.glob("import-*"))
        assert stored_files(copy) == after
    assert undone


def test_no_edit_is_lost_while_a_page_is_captured_again_and_sampled(dataset, workspace, tmp_path):
    def edit():
        count = 0
        while not finished.is_set():
            update_annotation(
                dataset, "a", "ann", lambda old: replace(old, seconds=old.seconds + 1)
            )
            count += 1
            edited.set()
            finished.wait(0.002)
        return count

    finished, edited = Event(), Event()
    with ThreadPoolExecutor() as threads:
        edits = threads.submit(edit)
        try:
            for number in range(5):
                edited.clear()
                assert edited.wait(60)
                page = {"a.html": f"<p>{'New' * number}!" + PAGES["a.html"]}
                assert import_files(workspace, page, update=True)[1].outcomes[0].result == "updated"
                copy_into(dataset, dataset.entries(), f"few-{number}")
                dataset.remove_pages(["b"])
                dataset.restore_pages(["b"])
        finally:
            finished.set()
    record = read_annotation(dataset, "a", "ann")
    assert record.seconds == edits.result()
    assert dataset.page("a").quote(record.marks.headings[0].span) == "Tea"


def test_a_mark_made_while_captures_are_compared_does_not_wait_and_moves_too(
    dataset, workspace, monkeypatch
):
    def add_mark(old):
        return replace(old, marks=Structure(headings=(*old.marks.headings, Heading((3, 9)))))

    def move(self, marks, real=CaptureAlignment.move):
        monkeypatch.undo()
        threads.submit(update_annotation, dataset, "a", "ann", add_mark).result(timeout=60)
        return real(self, marks)

    monkeypatch.setattr(CaptureAlignment, "move", move)
    with ThreadPoolExecutor() as threads:
        import_files(workspace, CHANGED, update=True)
    headings = read_annotation(dataset, "a", "ann").marks.headings
    assert [dataset.page("a").quote(heading.span) for heading in headings] == ["Tea", "Sencha"]


def test_a_long_import_is_written_a_few_pages_at_a_time(workspace, tmp_path):
    folder = write_files(tmp_path / "in", {f"{n}.html": f"<p>{n}" for n in range(50)})
    dataset, sizes = Dataset(workspace, "pages"), set()

    def watch(done, total):
        sizes.add(done - (len(dataset.entries()) if dataset.exists else 0))

    importer.import_paths(dataset, [folder], progress=watch)
    assert (len(dataset.entries()), max(sizes) < importer.PAGES_A_BATCH) == (50, True)


def test_nothing_brings_back_the_name_of_a_renamed_dataset(tmp_path):
    write_files(tmp_path / "in", {f"{n}.html": f"<p>Page {n}" for n in range(30)})
    dataset = Dataset(Workspace(tmp_path / "w"), "tea")

    def rename(done, total):
        if dataset.exists:
            rename_dataset(dataset, "coffee")

    with pytest.raises(MidashiError, match="tea was renamed"):
        import_paths(dataset, [tmp_path / "in"], progress=rename)
    with pytest.raises(MidashiError, match="no dataset tea"):
        dataset.lock_split(locked=True)
    assert not dataset.folder.exists()
