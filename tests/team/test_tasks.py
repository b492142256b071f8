"""Assignments and names."""

from collections import Counter

import pytest
from msgspec.structs import replace

from midashi.errors import MidashiError
from midashi.structure import LAYERS, Structure
from midashi_workbench.server import access
from midashi_workbench.server.context import Viewer
from midashi_workbench.store.annotations import update_annotation
from midashi_workbench.store.datasets import Dataset, PageEntry
from midashi_workbench.store.people import invite, known_names, person_name
from midashi_workbench.store.tasks import assignees, read_task
from midashi_workbench.teamwork.progress import progress_of
from tests.datasets import write_gold
from tests.serving import midashi
from tests.team.people import set_task, store


@pytest.fixture
def pages(workspace):
    dataset = Dataset(workspace, "pages")
    facts = {"site": "s", "text_sha256": "", "text_length": 0, "snapshot_sha256": ""}
    splits = ["closed", "open"] * 30
    dataset.add_entries([PageEntry(id=f"p{n}", split=s, **facts) for n, s in enumerate(splits)])
    return dataset


def loads(task):
    return Counter(name for row in task.assignments for name in row.people)


def test_loads_are_even_and_every_pair_meets(pages):
    task = set_task(pages, *"abcd", per_page=2)
    assert loads(task) == dict.fromkeys("abcd", 30)
    pairs = Counter(row.people for row in task.assignments)
    assert (len(pairs), set(pairs.values())) == (6, {10})
    assert set_task(pages, *"abcd") == task


def test_a_newcomer_takes_only_pages_that_nobody_has_begun(pages):
    begun = set_task(pages, "a", "b").pages_of("a")[-5:]
    for page in begun:
        store(pages, "a", Structure(), page, "in progress")
    task = set_task(pages, "a", "b", "c")
    assert loads(task) == dict.fromkeys("abc", 20)
    assert set(begun) <= set(task.pages_of("a"))


def test_a_leaver_keeps_finished_pages_and_hands_on_the_rest(pages):
    done, begun, *_ = set_task(pages, *"abc", per_page=2).pages_of("c")
    store(pages, "c", Structure(), done)
    store(pages, "c", Structure(), begun, "in progress")
    task = set_task(pages, "a", "b")
    assert task.pages_of("c") == [done]
    assert {len(row.people) for row in task.assignments} == {2}


def test_finishing_takes_no_page_from_another(pages):
    set_task(pages, "a", "b", per_page=2)
    store(pages, "a", Structure(), "p0")
    assert access.queue(Viewer("b", "annotator"), pages) == pages.entries()


def test_the_command_changes_only_what_it_is_given(pages):
    def assign(*arguments):
        return midashi("assign", "--dataset", "pages", *arguments, cwd=pages.workspace.root)

    assign("Aki,ben", "--per-page", 2, "--layer", "Headings", "--split", "open", "--no-proposals")
    assign("aki", "さくら", "--first", 3)
    task = read_task(pages)
    assert [row.page for row in task.assignments] == ["p1", "p3", "p5"]
    assert loads(task) == {"Aki": 2, "ben": 2, "さくら": 2}
    assert (task.layers, task.blind, task.proposals) == (("headings",), True, False)
    assert "cannot have 4 annotators" in assign("--per-page", 4).stderr
    assert read_task(pages) == task


def test_names(pages):
    set_task(pages, "Zoë")
    invite(pages.workspace, "Ben", "curator")
    known = known_names(pages.workspace)
    assert [person_name(name, known) for name in ("zoe\u0308", " ＢＥＮ ")] == ["Zoë", "Ben"]
    for wrong in ("Gold", "../up", ""):
        with pytest.raises(MidashiError):
            person_name(wrong)


def test_an_open_task_shows_gold_and_suggestions_but_never_another_persons_marks(pages):
    set_task(pages, "a", "b", per_page=2, blind=False, proposals=False, first_pages=1)
    write_gold(pages, "p0", Structure(headings=()), "imported")
    place = Viewer("a", "annotator"), pages, "p0"
    assert (access.may_see_suggestions(*place), access.may_use_proposals(*place)) == (True, False)
    access.require_marks(*place, "gold", write=False)
    for author, write in (("gold", True), ("b", False), ("b", True)):
        with pytest.raises(access.ForbiddenError):
            access.require_marks(*place, author, write=write)


def test_a_damaged_task_lets_nobody_in_and_stays_as_it_is(pages):
    set_task(pages, "a")
    path = pages.folder / "task.json"
    path.write_text("{")
    for attempt in (lambda: assignees(pages, "p0"), lambda: set_task(pages, "b")):
        with pytest.raises(MidashiError, match=r"task\.json is damaged"):
            attempt()
    assert access.visible_datasets(Viewer("a", "annotator"), pages.workspace) == []
    assert path.read_text() == "{"


def test_the_main_content_reopens_no_finished_page_unless_a_task_asks_for_it(pages):
    old = LAYERS[:3]
    store(pages, "a", Structure(), "p0", layers=old)
    update_annotation(pages, "p0", "a", lambda record: replace(record, layers=old))

    def next_layer():
        return progress_of(pages, "a", [pages.entry("p0")])[0].next_layer

    assert next_layer() is None
    set_task(pages, "a", layers=old)
    assert next_layer() is None
    set_task(pages, "a", layers=LAYERS)
    assert next_layer() == "content"
