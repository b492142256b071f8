"""Label Studio's JSON, both ways."""

import json
import re
from pathlib import Path

import pytest

from midashi_workbench.exchange.corpora import export_corpus
from midashi_workbench.exchange.portable import corpus_files
from midashi_workbench.store.annotations import GOLD, authors, read_annotation
from midashi_workbench.store.datasets import Dataset
from midashi_workbench.store.gold import read_gold
from midashi_workbench.store.workspace import Workspace
from midashi_workbench.teamwork.merging import merge_dataset
from tests.importing.pages import run_import, write_files

WRITTEN_BY_LABEL_STUDIO = Path(__file__).with_name("label_studio_1_23")
HTML = "<div><p>intro</p><p>😀 𠮷野 tea<br>green <b>and</b> black</p></div><ul><li>a<li>b</ul>"


def region(start, start_offset, end, end_offset, label, key="hypertextlabels", **more):
    value = {"start": start, "end": end, "startOffset": start_offset, "endOffset": end_offset}
    return {"type": key, "value": value | {key: [label]} | more}


def imported(workspace, tmp_path, tasks, **options):
    write_files(tmp_path, {"project.json": json.dumps(tasks)})
    return run_import(workspace, tmp_path / "project.json", **options)


def test_offsets_are_utf16_and_paths_start_below_the_body(workspace, tmp_path):
    first = "/div[1]/p[2]/text()[1]"
    results = [
        region(first, 3, first, 6, "Header", text="𠮷野"),
        region(first, 3, "/div[1]/p[2]/text()[3]", 6, "Scope"),
        region("/ul[1]/li[1]/text()[1]", 0, "/ul[1]/li[1]/text()[1]", 1, "Result"),
        region("/ul[1]/li[2]", 0, "/ul[1]/li[2]", 1, "Result"),
        {"type": "choices", "value": {"choices": ["Good"]}},
    ]
    tasks = [{"id": 7, "data": {"text": HTML}, "annotations": [{"result": results}]}]
    dataset, report = imported(workspace, tmp_path, tasks, labels={"result": "block"})
    gold = read_gold(dataset, "task-7").by_layer
    (heading,) = gold["headings"].headings
    assert (report.summary, heading.text, set(gold)) == ("1 added", "𠮷野", {"headings", "repeats"})
    assert dataset.page("task-7").quote(heading.scope) == "𠮷野 tea green and black"
    assert gold["repeats"].repeats[0].texts == ("a", "b")


def test_older_files_and_regions_that_do_not_fit(workspace, tmp_path):
    intro = "/div[1]/p[1]/text()[1]"
    results = [
        region(intro, 0, intro, 5, "Title", "htmllabels"),
        region("/table[1]", 0, "/table[1]", 5, "Title", "htmllabels", text="black"),
        region(intro, 0, intro, 2, "Title", "htmllabels", text="absent"),
        region(intro, 0, intro, 2, "Price", "htmllabels"),
    ]
    tasks = [{"data": {"html": HTML}, "completions": [{"result": results}]}, {"data": {"u": "/a"}}]
    dataset, report = imported(workspace, tmp_path, tasks)
    headings = read_annotation(dataset, "task-1", GOLD).marks.headings
    assert [heading.text for heading in headings] == ["intro", "black"]
    assert read_gold(dataset, "task-1").status["headings"] == "in progress"
    causes = ["'absent' is left out", "--label 'Price=title'", "holds no HTML"]
    assert all(c in o.message for c, o in zip(causes, report.failed, strict=True))


@pytest.mark.parametrize("people", [1, 2])
@pytest.mark.parametrize(("meaning", "titles"), [("title", 2), ("ignore", 1)])
def test_a_layer_with_an_unknown_label_is_finished_once_that_is_explained(
    workspace, tmp_path, people, meaning, titles
):
    intro, item = "/div[1]/p[1]", "/ul[1]/li[1]"
    result = [region(intro, 0, intro, 5, "Title"), region(item, 0, item, 1, "Product")]
    tasks = [{"data": {"html": HTML}, "annotations": [{"result": result}] * people}]
    author = GOLD if people == 1 else "label-studio-2"
    dataset, _ = imported(workspace, tmp_path, tasks)
    assert read_annotation(dataset, "task-1", author).state("headings") == "in progress"
    assert not imported(workspace, tmp_path, tasks, labels={"Product": meaning})[1].failed
    imported(workspace, tmp_path, tasks, update=True)
    record = read_annotation(dataset, "task-1", author)
    assert (record.state("headings"), len(record.marks.headings)) == ("done", titles)


def test_several_annotations_stay_apart_until_merged(workspace, tmp_path):
    result = [region("/div[1]/p[1]", 0, "/div[1]/p[1]", 5, "Title")]
    annotations = [
        {"completed_by": n, "result": result, "was_cancelled": n == 3} for n in (1, 2, 3)
    ]
    dataset, _ = imported(
        workspace, tmp_path, [{"data": {"html": HTML}, "annotations": annotations}]
    )
    assert authors(dataset, "task-1") == ["label-studio-1", "label-studio-2"]
    assert read_gold(dataset, "task-1").unmerged == ("headings",)


def test_the_demo_goes_there_and_back(demo_workspace, tmp_path):
    def records(dataset):

        files = dict(corpus_files(dataset, dataset.entries(), pages=False))
        return {name: json.loads(data) for name, data in files.items()}

    demo = Dataset(demo_workspace, "demo")
    export_corpus(demo, demo.entries(), "label-studio", tmp_path / "tasks.json")
    copy, report = run_import(Workspace(tmp_path / "other"), tmp_path / "tasks.json")
    assert not report.failed
    assert records(copy) == records(demo)


def test_selections_made_in_label_studio_come_in_and_go_out_at_their_place(workspace, tmp_path):
    """On each page, the `nth` "Tea" was selected with the mouse, counting from 0."""
    dataset, report = run_import(workspace, WRITTEN_BY_LABEL_STUDIO / "selections.json")
    assert not report.failed
    export_corpus(dataset, dataset.entries(), "label-studio", tmp_path / "tasks.json")
    exported = json.loads((tmp_path / "tasks.json").read_bytes())
    theirs = json.loads((WRITTEN_BY_LABEL_STUDIO / "selections.json").read_bytes())
    for entry, task, ours in zip(dataset.entries(), theirs, exported, strict=True):
        spans = [found.span() for found in re.finditer("Tea", dataset.page(entry.id).text)]
        (heading,) = read_gold(dataset, entry.id).by_layer["headings"].headings
        assert heading.span == spans[task["data"]["nth"]], task["data"]["case"]
        (real,), (written,) = (t["annotations"][0]["result"] for t in (task, ours))
        assert written["value"].items() <= real["value"].items(), task["data"]["case"]


def test_an_export_that_label_studio_has_saved_again_comes_back_whole(workspace):
    dataset, report = run_import(workspace, WRITTEN_BY_LABEL_STUDIO / "round-trip.json")
    ((_, gold),) = corpus_files(dataset, dataset.entries(), pages=False)
    suggested = {"origin": "suggested", "suggested_by": "learned"}
    expected = {
        "provenance": "model-labelled; then in Label Studio",
        "headings": [{"span": [6, 9], "scope": [6, 13], **suggested}, {"span": [22, 23]}],
        "repeats": [{"blocks": [[13, 17], [17, 18], [18, 22]]}],
        "content": [{"span": [3, 22]}],
    }
    assert (report.summary, json.loads(gold).items() >= expected.items()) == ("1 added", True)


def test_our_first_releases_export_counted_in_the_pages_own_tree(workspace, tmp_path):
    second = "/div[1]/text()[2]"
    data = {"html": "<div>a<!---->b<br>c</div>", "page": "old", "midashi": {"layers": ["headings"]}}
    tasks = [{"data": data, "annotations": [{"result": [region(second, 0, second, 1, "Title")]}]}]
    dataset, _ = imported(workspace, tmp_path, tasks)
    assert read_gold(dataset, "old").by_layer["headings"].headings[0].text == "b"


def test_a_project_without_items_is_still_partial_once_merged(workspace, tmp_path):
    result = [region("/div[1]/p[1]", 0, "/div[1]/p[1]", 5.0, "Title")]
    annotations = [{"completed_by": n, "result": result} for n in (1, 2)]
    dataset, _ = imported(
        workspace, tmp_path, [{"data": {"html": HTML}, "annotations": annotations}]
    )
    merge_dataset(dataset, "majority")
    assert read_gold(dataset, "task-1").by_layer["headings"].titles_only


def test_half_a_character_is_named_and_no_crash(workspace, tmp_path):
    _, report = imported(workspace, tmp_path, [{"data": {"html": HTML}, "annotations": "\ud800"}])
    assert "surrogates" in report.failed[0].message
