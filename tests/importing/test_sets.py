"""No text is in both sets, however it gets there."""

import json

import pytest

from midashi.errors import MidashiError
from midashi_workbench.importing.sampling import copy_into
from midashi_workbench.store.datasets import default_split, split_duplicates
from tests.importing.pages import import_files, run_import, write_files

CLOSED, OPEN = (
    next(site for n in range(99) if default_split(site := f"site{n}.org") == split)
    for split in ("closed", "open")
)
ONE, COPY = {f"{CLOSED}/one.html": "<p>Same"}, {f"{OPEN}/the-copy.html": "<div>Same"}
OWN = {f"{OPEN}/own.html": "<p>Other"}


def splits(dataset):
    assert not split_duplicates(dataset.entries())
    return {entry.id: entry.split for entry in dataset.entries()}


@pytest.mark.parametrize("together", [True, False])
def test_a_new_site_joins_the_set_of_the_page_that_it_copies(workspace, together):
    if not together:
        import_files(workspace, ONE)
    found = splits(import_files(workspace, ONE | OWN | COPY)[0])
    assert len(found) == 3
    assert len(set(found.values())) == 1
    assert together or found["one"] == "closed"


def test_a_copy_on_a_site_of_the_other_set_is_refused(workspace):
    dataset, _ = import_files(workspace, ONE | OWN)
    for files in (COPY, {f"{OPEN}/own.html": "<b>Same"}):
        _, report = import_files(workspace, files, update=True)
        assert "would be in different sets" in report.failed[-1].message
    assert splits(dataset) == {"one": "closed", "own": "open"}
    assert dataset.page("own").text == "Other"


def test_a_published_split_cannot_part_copies(workspace):
    files = {}
    for name, split in (("a", "closed"), ("b", "open")):
        gold = json.dumps({"site": name, "split": split})
        files |= {f"{name}/page.html": "<p>Same", f"{name}/gold.json": gold}
    assert splits(import_files(workspace, files)[0]) == {"a": "closed", "b": "closed"}


def test_a_site_takes_its_copies_along(workspace, tmp_path):
    dataset, _ = import_files(workspace, ONE | COPY)
    dataset.set_splits({CLOSED: "closed", OPEN: "closed"})
    assert dataset.set_splits({OPEN: "open"}) == [CLOSED]
    with pytest.raises(MidashiError, match="same text"):
        dataset.set_splits({CLOSED: "closed", OPEN: "open"})
    run_import(workspace, write_files(tmp_path, {"a.csv": "page,split\none,closed"}) / "a.csv")
    assert splits(dataset) == {"one": "closed", "the-copy": "closed"}


def test_a_restored_page_follows_its_copy(workspace):
    dataset, _ = import_files(workspace, ONE)
    dataset.remove_pages(["one"])
    run_import(workspace, write_files(workspace.root.parent / "later", COPY))
    dataset.restore_pages(["one"])
    assert splits(dataset) == {"one": "open", "the-copy": "open"}


def test_a_sample_keeps_the_sets_and_the_lock(workspace):
    dataset, _ = import_files(workspace, ONE | OWN)
    dataset.lock_split(locked=True)
    few = copy_into(dataset, dataset.entries(), "few")
    assert (splits(few), few.manifest.split_locked) == (splits(dataset), True)
