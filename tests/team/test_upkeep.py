"""Gold, tasks and runs while a dataset is renamed, pruned, sampled and imported into again."""

import json

import pytest

from midashi.structure import Heading, Structure
from midashi_workbench.evaluation import Layout, evaluate
from midashi_workbench.evaluation.runs import record_run, repeat_run, verdict_on
from midashi_workbench.exchange.corpora import export_corpus
from midashi_workbench.importing.sampling import copy_into
from midashi_workbench.store.annotations import GOLD, annotation_path, authors, read_annotation
from midashi_workbench.store.datasets import Dataset
from midashi_workbench.store.gold import read_gold
from midashi_workbench.store.gold_status import page_layers
from midashi_workbench.store.guideline import DEFAULT_VERSION, guideline_version, save_guideline
from midashi_workbench.store.renaming import rename_dataset
from midashi_workbench.store.runs import read_run
from midashi_workbench.store.tasks import blind_pages
from midashi_workbench.teamwork.merging import merge_dataset
from tests.datasets import write_gold
from tests.importing.pages import failures, import_files, run_import
from tests.team.people import set_task, store

PAGE = "<p>1 May<h2>Tea</h2><p>Sencha<h3>Cups</h3><p>Red"
TEA = Structure(headings=(Heading((4, 7)),))


@pytest.fixture
def dataset(workspace):
    return import_files(workspace, {"shop.html": PAGE})[0]


def finish(dataset, *names):
    for name in names:
        store(dataset, name, TEA, "shop", layers=["headings"])


def gold_titles(dataset):
    marks = read_gold(dataset, "shop").by_layer["headings"].headings
    return [dataset.page("shop").quote(mark.span) for mark in marks]


def import_gold(dataset, **gold):
    files = {"shop/page.html": PAGE, "shop/gold.json": json.dumps(gold)}
    return import_files(dataset.workspace, files)[1]


def test_runs_follow_a_rename(dataset, workspace):
    finish(dataset, "one")
    run_id = record_run(evaluate(dataset, ["tags"]), Layout(), "one")
    rename_dataset(dataset, "study")
    run = read_run(workspace, run_id)
    assert run.dataset == "study"
    assert verdict_on(run, repeat_run(workspace, run)).is_same


def test_an_import_hides_a_sole_annotators_gold_only_when_asked(dataset, workspace):
    finish(dataset, "one")
    _, report = import_files(workspace, {}, selectors={"headings": "h3"})
    assert gold_titles(dataset) == ["Tea"]
    assert "kept its own" in report.outcomes[0].message
    import_files(workspace, {}, selectors={"headings": "h3"}, update=True)
    assert gold_titles(dataset) == ["Cups"]


def test_importing_ones_own_export_leaves_later_marks_counting(dataset, workspace, tmp_path):
    finish(dataset, "one")
    export_corpus(dataset, dataset.entries(), "portable", tmp_path / "out")
    assert run_import(workspace, tmp_path / "out")[1].summary == "1 unchanged"
    assert authors(dataset, "shop") == ["one"]


def test_partial_gold_never_joins_a_record_as_whole(dataset):
    write_gold(dataset, "shop", Structure(repeats=()), "test")
    report = import_gold(dataset, headings=[{"span": [4, 7]}], scored=[[0, 13]])
    assert "other parts of the page" in report.failed[0].message
    assert list(read_gold(dataset, "shop").by_layer) == ["repeats"]


def test_the_limits_of_imported_segments_do_not_bind_later_headings(dataset):
    import_gold(dataset, segments=[{"span": [0, 4]}], scored=[[0, 4]])
    finish(dataset, "one", "two")
    merge_dataset(dataset, "majority")
    counts = evaluate(dataset, ["tags"]).scores("tags", "headings")[0].headings
    assert (counts.hit, counts.fa) == (1, 1)


def test_an_export_tells_where_its_gold_comes_from_now(workspace, tmp_path):
    dataset = Dataset(workspace, "pages")
    import_gold(dataset, headings=[], provenance="An earlier study")
    finish(dataset, "one", "two")
    merge_dataset(dataset, "majority", replace_any=True)
    export_corpus(dataset, dataset.entries(), "gold-only", tmp_path / "out")
    exported = json.loads((tmp_path / "out/shop/gold.json").read_bytes())
    assert exported["provenance"] == "headings of one, two, merged by majority"


def test_a_restored_page_still_waits_for_its_whole_team(dataset):
    set_task(dataset, "one", "two", per_page=2)
    finish(dataset, "one")
    dataset.remove_pages(["shop"])
    set_task(dataset, "one", "two", "three")
    dataset.restore_pages(["shop"])
    assert read_gold(dataset, "shop").unmerged == ("headings",)


def test_a_sample_keeps_its_pages_unmerged_and_blind(dataset):
    set_task(dataset, "one", "lead", per_page=2)
    save_guideline(dataset, DEFAULT_VERSION, {"en": "Mark the tea."}, {}, author="lead")
    finish(dataset, "one")
    few = copy_into(dataset, dataset.entries(), "few")
    assert read_gold(few, "shop").unmerged == ("headings",)
    assert blind_pages(few, "lead") == {"shop"}
    assert guideline_version(few) == "1"


@pytest.mark.parametrize("state", ["majority", "out of date"])
def test_a_new_capture_leaves_merged_gold_as_current_as_it_was(dataset, workspace, state):
    finish(dataset, "one", "two")
    merge_dataset(dataset, "majority")
    if state != "majority":
        store(dataset, "two", Structure(headings=()), "shop", layers=["headings"])
    import_files(workspace, {"shop.html": PAGE.replace("1 May", "22 June")}, update=True)
    (heading,) = read_annotation(dataset, "shop", "gold").marks.headings
    assert dataset.page("shop").quote(heading.span) == "Tea"
    assert page_layers(dataset, "shop")["headings"].status == state


def test_damaged_marks_stop_only_their_own_pages_capture(dataset, workspace):
    write_gold(dataset, "shop", TEA, "test")
    before = dataset.entry("shop")
    annotation_path(dataset, "shop", GOLD).write_text("{")
    files = {"about.html": "<p>About", "shop.html": PAGE + "<p>New"}
    _, report = import_files(workspace, files, update=True)
    assert "is damaged" in failures(report)["in/shop.html"]
    assert (dataset.entry("shop"), [entry.id for entry in report.added]) == (before, ["about"])


def test_a_merge_is_scored_only_where_everyone_labelled(dataset):
    def marks(*scored):
        return {"headings": [{"span": [4, 7]}], "scored": scored}

    import_gold(dataset, annotators={"one": marks([0, 13]), "two": marks([2, 8], [10, 20])})
    merge_dataset(dataset, "majority")
    assert read_gold(dataset, "shop").by_layer["headings"].scored == ((2, 8), (10, 13))
