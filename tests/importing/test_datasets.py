"""Looking after a dataset: renaming, removing, splitting, sampling and capturing again."""

from unittest.mock import Mock

import pytest
from msgspec.structs import replace

from midashi.errors import MidashiError
from midashi.structure import Content, Heading, Repeat, Segment, Structure
from midashi_workbench.importing.alignment import CaptureAlignment
from midashi_workbench.importing.sampling import copy_into, sample
from midashi_workbench.store.annotations import (
    Status,
    annotation_path,
    read_annotation,
    update_annotation,
)
from midashi_workbench.store.datasets import Dataset, PageEntry, dataset_names
from midashi_workbench.store.gold import read_gold
from midashi_workbench.store.renaming import rename_dataset
from tests.importing.pages import import_files
from tests.serving import midashi

PAGES = {"a.html": "<h2>A</h2><p>one", "b.html": "<h2>B</h2><p>two"}


@pytest.fixture
def dataset(workspace):
    return import_files(workspace, PAGES, selectors={"headings": "h2"})[0]


def titles(dataset, page_id):
    return [mark.text for mark in read_gold(dataset, page_id).by_layer["headings"].headings]


def test_marks_follow_a_rename(dataset, workspace):
    assert titles(rename_dataset(dataset, "論文"), "a") == ["A"]
    assert dataset_names(workspace) == ["論文"]
    with pytest.raises(MidashiError, match="already a dataset"):
        rename_dataset(import_files(workspace, PAGES)[0], "論文")


@pytest.mark.parametrize("name", ["../out", "/tmp", "a/b", "a\\b", "..", ".hidden", "", "nul"])
def test_no_name_leaves_the_workspace(dataset, name):
    for attempt in (
        lambda n: rename_dataset(dataset, n),
        dataset.snapshot_path,
        lambda n: annotation_path(dataset, "a", n),
    ):
        with pytest.raises(MidashiError, match="cannot be the name"):
            attempt(name)


def test_a_removed_page_keeps_its_marks_and_its_id(dataset, workspace):
    dataset.remove_pages(["a", "b"])
    assert dataset.entries() == []
    import_files(workspace, {"a.html": "<p>another page"})
    assert [entry.id for entry in dataset.entries()] == ["a-2", "b"]
    dataset.restore_pages(["a"])
    assert (titles(dataset, "a"), titles(dataset, "b")) == (["A"], ["B"])
    assert dataset.manifest.removed == ()


def test_splits_by_command(dataset, workspace):
    def split(*arguments):
        return midashi(
            "dataset", "split", "--dataset", "pages", "--workspace", workspace.root, *arguments
        )

    assert split("--open", "a", "--closed", "b", "--lock").stdout == "open\ta\nclosed\tb\n"
    assert "is locked" in split("--closed", "a").stderr
    assert "has no site c" in split("--unlock", "--closed", "c").stderr
    assert dataset.splits() == {"a": "open", "b": "closed"}


def test_sampling_takes_the_middle_and_refills_within_its_quotas():
    def entry(size, **facts):
        fixed = {"split": "open", "text_sha256": "", "snapshot_sha256": "", "text_length": 1}
        return PageEntry(id=f"{size:02}", size=size, **{"site": str(size), **fixed, **facts})

    entries = [entry(size) for size in range(11)] + [entry(99, text_length=0)]
    assert [e.size for e in sample(entries, 3)] == [4, 5, 6]
    one_site = [replace(e, site="x") if e.size in (4, 5, 6) else e for e in entries]
    assert [e.size for e in sample(one_site, 3)] == [3, 5, 7]
    one_query = [replace(e, query="tea") if 3 <= e.size <= 7 else e for e in entries]
    assert [e.size for e in sample(one_query, 5)] == [2, 4, 5, 6, 8]
    assert len(sample(entries)) == 11


def test_a_sample_has_its_pages_marks(dataset, workspace):
    copy_into(dataset, [dataset.entry("b")], "few")
    assert titles(Dataset(workspace, "few"), "b") == ["B"]


OLD = """<h2>Tea</h2><p>Sencha<p>More<h2>Sale</h2><p>Ends in May<h2>Cups</h2><p>More
    <ul><li>Red<li>Blue<li>Green</ul><p>Updated 1 May"""


def span(page, first, last=None):
    last = last or first
    return page.text.index(first), page.text.rindex(last) + len(last)


def captured_again(workspace, markup):
    dataset, _ = import_files(workspace, {"shop.html": OLD})
    page = dataset.page("shop")
    more = span(page, "MoreRed")[0]
    marks = Structure(
        headings=(
            Heading(span(page, "Tea"), span(page, "Tea", "SenchaMore")),
            Heading(span(page, "Sale"), span(page, "Sale", "EndsinMay")),
            Heading(span(page, "Cups"), span(page, "Cups", "Green")),
            Heading((more, more + 4), kind="item", id="kept"),
        ),
        repeats=(Repeat(tuple(span(page, colour) for colour in ("Red", "Blue", "Green"))),),
        segments=(Segment(span(page, "Cups", "1May")),),
        content=(Content(span(page, "Tea", "Green")),),
    )
    done = dict.fromkeys(marks.layers, Status("done"))
    update_annotation(dataset, "shop", "ann", lambda old: replace(old, marks=marks, status=done))
    _, report = import_files(workspace, {"shop.html": markup}, update=True)
    assert (report.summary, len(dataset.entries())) == ("1 updated", 1)
    return dataset, read_annotation(dataset, "shop", "ann"), report.outcomes[0].message


def test_marks_move_to_a_new_capture_and_lost_ones_are_listed(workspace):
    changed = "<p>New 🍵" + OLD.replace("<h2>Sale</h2><p>Ends in May", "").replace("<li>Blue", "")
    dataset, record, message = captured_again(workspace, changed)
    page, marks = dataset.page("shop"), record.marks
    assert [(h.text, h.scope and page.quote(h.scope)) for h in marks.headings] == [
        ("Tea", "Tea Sencha More"),
        ("Cups", "Cups More Red Green"),
        ("More", None),
    ]
    assert (marks.headings[2].id, marks.headings[2].span[0]) == ("kept", span(page, "MoreRed")[0])
    assert marks.repeats[0].texts == ("Red", "Green")
    assert marks.content[0].text == "Tea Sencha More Cups More Red Green"
    for told in (message, record.note):
        assert "headings: “Sale”" in told
        assert "repeats: “Blue”" in told
    assert record.state("headings") == "in progress"
    dataset.restore_pages(["shop.old"])
    assert len(read_annotation(dataset, "shop.old", "ann").marks.headings) == 4


def test_a_changed_date_leaves_layers_done(workspace):
    dataset, record, _ = captured_again(workspace, OLD.replace("1 May", "22 June"))
    assert record.marks.segments[0].span == span(dataset.page("shop"), "Cups", "22June")
    assert {record.state(layer) for layer in record.status} == {"done"}


def test_a_section_that_moved_is_found_by_its_text(workspace):
    sale = "<h2>Sale</h2><p>Ends in May"
    dataset, record, _ = captured_again(workspace, OLD.replace(sale, "") + sale)
    assert dataset.page("shop").quote(record.marks.headings[-1].scope) == "Sale Ends in May"


def test_a_long_list_of_equal_links_keeps_its_marks_after_new_text(workspace):
    links = "<li>More" * 300
    dataset, _ = import_files(workspace, {"a.html": links}, selectors={"repeats": "li"})
    import_files(workspace, {"a.html": "<p>New</p>" + links}, update=True)
    (repeat,) = read_annotation(dataset, "a", "gold").marks.repeats
    assert repeat.texts == ("More",) * 300


def test_a_lost_heading_does_not_move_into_another_word(workspace):
    changed = OLD.replace("<h2>Sale</h2>", "") + "<p>Ask our Salesman"
    _, record, message = captured_again(workspace, changed)
    assert [heading.text for heading in record.marks.headings] == ["Tea", "Cups", "More"]
    assert "headings: “Sale”" in message


def test_importing_again_mends_a_lost_or_changed_snapshot(dataset, workspace):
    dataset.snapshot_path("a").unlink()
    dataset.snapshot_path("b").write_text("<p>edited")
    assert import_files(workspace, PAGES)[1].summary == "2 updated"
    assert all(map(dataset.is_intact, dataset.entries()))
    assert (titles(dataset, "a"), titles(dataset, "b")) == (["A"], ["B"])


def test_a_capture_that_is_interrupted_while_matching_changes_nothing(
    dataset, workspace, monkeypatch
):
    monkeypatch.setattr(CaptureAlignment, "move", Mock(side_effect=KeyboardInterrupt))
    with pytest.raises(KeyboardInterrupt):
        import_files(workspace, {"a.html": "<h2>A</h2><p>new"}, update=True)
    assert (titles(dataset, "a"), dataset.manifest.removed) == (["A"], ())


def test_the_same_file_frozen_otherwise_is_not_added_twice(workspace):
    import_files(workspace, {"a.html": "<link rel=stylesheet href=a.css><p>Tea"})
    dataset, report = import_files(workspace, {"a.css": "p { font-size: 30px }"})
    assert report.summary == "1 unchanged"
    assert "--update" in report.outcomes[0].message
    assert import_files(workspace, {}, update=True)[1].summary == "1 updated"
    assert dataset.page("a").lines[0].size == 30
