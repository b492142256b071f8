"""Only marks made without sight of others' count in agreement."""

import pytest

from midashi.structure import Structure
from midashi_workbench.importing import Options, import_paths
from midashi_workbench.server import access
from midashi_workbench.server.context import Viewer
from midashi_workbench.store.datasets import Dataset
from midashi_workbench.store.sightings import show_all_but_blind_pages
from midashi_workbench.teamwork.agreement import measure_dataset
from tests.team.people import PAGE, demo_marks, set_task, store, unlabelled

LEAD = Viewer("lead", "curator")


@pytest.fixture
def trial(demo_workspace):
    """The other annotator has finished."""
    dataset = unlabelled(demo_workspace, pages=[PAGE])
    set_task(dataset, "lead", "one", per_page=2)
    store(dataset, "one", demo_marks(dataset))
    return dataset


def read_others(dataset, page=PAGE):
    access.require_marks(LEAD, dataset, page, "one", write=False)


def headings_f(dataset):
    rows = measure_dataset(dataset).pairs(["headings"]).records()
    return {row["People"]: row["F"] for row in rows if row["Layer"] == "Headings"}


@pytest.mark.parametrize(
    "look", [read_others, lambda trial: show_all_but_blind_pages(trial, LEAD.name)]
)
def test_marks_count_as_they_stood_when_others_were_first_seen(trial, look):
    store(trial, "lead", Structure())
    look(trial)
    store(trial, "lead", Structure(), state="in progress")
    store(trial, "lead", demo_marks(trial))
    look(trial)
    assert headings_f(trial) == {"lead and one": 0}
    assert measure_dataset(trial).left_out == [
        "Not counted: what lead marked or changed after seeing others' marks, on 1 page."
    ]


def test_a_correction_made_without_looking_counts(trial):
    show_all_but_blind_pages(trial, LEAD.name)
    store(trial, "lead", Structure())
    store(trial, "lead", demo_marks(trial))
    read_others(trial)
    store(trial, "lead", demo_marks(trial), note="Only a note is new.")
    assert (headings_f(trial), measure_dataset(trial).left_out) == ({"lead and one": 1}, [])


def test_a_look_while_the_task_was_not_blind_leaves_the_page_out(trial):
    set_task(trial, "lead", "one", blind=False)
    read_others(trial)
    set_task(trial, "lead", "one", blind=True)
    store(trial, "lead", demo_marks(trial))
    assert headings_f(trial) == {}


def test_someone_who_was_never_assigned_does_not_count(trial):
    set_task(trial, "one", "two")
    for name in ("two", "lead"):
        store(trial, name, demo_marks(trial))
    assert headings_f(trial) == {"one and two": 1}
    assert "lead marked without being assigned" in measure_dataset(trial).left_out[0]


def test_the_restored_old_capture_of_a_blind_page_is_blind_too(workspace, tmp_path):
    dataset, file = Dataset(workspace, "shops"), tmp_path / "shop.html"
    file.write_text("<h1>Tea</h1><p>Green")
    import_paths(dataset, [file])
    set_task(dataset, "lead", "one", per_page=2)
    store(dataset, "one", Structure(), "shop")
    file.write_text("<h1>Tea</h1><p>Green<p>Black")
    import_paths(dataset, [file], Options(update=True))
    (old,) = (entry.id for entry in dataset.manifest.removed)
    dataset.restore_pages([old])

    assert show_all_but_blind_pages(dataset, LEAD.name) == {"shop", old}
    assert not access.may_see_suggestions(LEAD, dataset, old)
    with pytest.raises(access.ForbiddenError):
        read_others(dataset, old)
    store(dataset, "lead", Structure(), "shop")
    read_others(dataset, old)
    store(dataset, "lead", Structure(), "shop", state="in progress")
    assert show_all_but_blind_pages(dataset, LEAD.name) == {"shop", old}
