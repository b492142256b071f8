"""What a release has stored must open in every later one.

format-1/ is a workspace that Midashi 0.1.0 wrote, with one of every kind of file. Never change it:
a new format gets a folder of its own. Its `hidden` folder is `.midashi`, which git would ignore.
"""

import re
from fnmatch import fnmatch
from hashlib import sha256
from pathlib import Path

import pytest
from msgspec.structs import replace

from midashi.errors import MidashiError
from midashi.structure import LAYERS
from midashi_workbench.evaluation import evaluate
from midashi_workbench.evaluation.runs import repeat_run, verdict_on
from midashi_workbench.exchange.portable import corpus_files
from midashi_workbench.store.annotations import read_annotation, revising, update_annotation
from midashi_workbench.store.gold import read_gold
from midashi_workbench.store.gold_status import page_layers
from midashi_workbench.store.guideline import read_guideline, read_picture
from midashi_workbench.store.open_set import open_uses
from midashi_workbench.store.people import invitations
from midashi_workbench.store.provenance import in_words
from midashi_workbench.store.runs import list_runs
from midashi_workbench.store.systems import find_system, save_system, system_names
from midashi_workbench.store.tasks import read_task
from midashi_workbench.store.workspace import Workspace
from midashi_workbench.teamwork.adjudicating import Adjudication
from tests.formats.released import released_dataset
from tests.importing.pages import import_files, png

MANUAL = Path(__file__).parents[2] / "docs" / "formats.md"


@pytest.fixture
def dataset(tmp_path):
    return released_dataset(tmp_path)


def test_pages(dataset):
    (entry,) = dataset.entries()
    assert (entry.title, entry.site, entry.split) == ("茶屋", "tea.example", "open")
    assert (dataset.manifest.split_locked, dataset.manifest.credit) == (True, "Marked by a script.")
    page = dataset.page("shop")
    assert page.text_sha256 == entry.text_sha256
    assert [line.size for line in page.lines if line.text == "Teas"] == [22]
    assert sha256(dataset.snapshot_path("shop").read_bytes()).hexdigest() == entry.snapshot_sha256
    assert set(dataset.provenance("shop").missing_assets) == {"lost.png", "logo.png"}
    exported = dict(corpus_files(dataset, [entry], pages=True))
    assert "お茶".encode("cp932") in exported["shop/page.html"]
    assert b"22px" in exported["shop/shop.css"]
    dataset.restore_pages(["old"])
    assert dataset.page("old").lines[0].text == "Closed for the winter."


def test_gold_and_how_it_was_made(dataset):
    gold = read_gold(dataset, "shop").by_layer
    assert [(h.span, h.scope, h.kind, h.suggested_by) for h in gold["headings"].headings] == [
        ((0, 2), (0, 36), "title", None),
        ((13, 17), (13, 36), "title", "tags"),
        ((17, 23), (17, 23), "item", None),
    ]
    assert [r.blocks for r in gold["repeats"].repeats] == [((17, 23), (23, 29), (29, 36))]
    assert [segment.span for segment in gold["segments"].segments] == [(0, 13), (13, 36)]
    states = [layer.status for layer in page_layers(dataset, "shop").values()]
    assert states == ["adjudicated", "majority", "adjudicated", "none"]
    assert in_words(read_annotation(dataset, "shop", "gold").provenance) == (
        "headings of one, two, adjudicated by lead; repeats of one, two, merged by majority; "
        "segments of one, adjudicated by lead"
    )
    case = Adjudication(dataset, "shop", "headings")
    assert (len(case.chosen), case.is_saved()) == (1, True)


@pytest.mark.parametrize("rewritten", [False, True])
def test_merged_gold_goes_out_of_date_with_its_own_layer_alone(dataset, rewritten):
    if rewritten:
        update_annotation(dataset, "shop", "gold", lambda gold: gold)
    update_annotation(dataset, "shop", "one", lambda own: replace(own, note="No change of mind"))
    update_annotation(
        dataset, "shop", "two", lambda own: replace(own, marks=replace(own.marks, repeats=()))
    )
    status = read_gold(dataset, "shop").status
    assert list(status.values()) == ["adjudicated", "out of date", "adjudicated", "none"]


def test_merged_gold_that_was_edited_is_still_known_as_such(dataset):
    path = dataset.workspace.annotations / "tea" / "shop" / "gold.json"
    text = path.read_text("utf-8").replace("[29,36]]", "[29,35]]")
    path.write_text(text.replace('by lead",', 'by lead; edited by two",'), "utf-8")
    assert read_gold(dataset, "shop").status["repeats"] == "edited"
    assert read_annotation(dataset, "shop", "gold").provenance["repeats"].editors == ("two",)


def test_marks_and_their_revisions(dataset):
    record = read_annotation(dataset, "shop", "two")
    assert (record.note, record.seconds, record.guideline) == ("Is Sencha an item?", 2.5, "1")
    assert record.status["segments"].reason == "Too short"
    with revising(dataset, "shop", "two") as draft:
        history = [draft.revision(revision.number) for revision in draft.history()]
    assert [len(old.marks.headings) for old in history] == [1, 2, 2, 2, 3, 3, 3, 3, 3]


def test_task_guideline_and_invitations(dataset):
    task = read_task(dataset)
    assert (task.pages_of("two"), task.blind, task.layers) == (["shop"], True, LAYERS[:3])
    guideline = read_guideline(dataset, "1")
    assert guideline.text("ja") == "お茶に印を付ける。"
    assert read_picture(dataset, guideline, "dot.png")[:24] == png(1, 1)[:24]
    assert [(i.name, i.role) for i in invitations(dataset.workspace)] == [("one", "annotator")]


def test_systems(dataset):
    workspace = dataset.workspace
    assert find_system(workspace, "tuned").settings["n1"] == 3
    evaluation = evaluate(dataset, ["tuned", "refitted", "trained", "predicted"], "open")
    assert evaluation.failures == []
    assert evaluation.systems_on("segments") == ["tuned", "refitted", "trained"]
    assert evaluation.scores("trained", "headings")[0].headings.hit >= 2
    allowed = workspace.hidden / "own-systems.json"
    here = workspace.root.as_posix()
    allowed.write_text(allowed.read_text().replace("/project/workspace", here))
    assert "mine.py:nothing" in system_names(workspace)


def test_runs(dataset):
    runs, problems = list_runs(dataset.workspace)
    (run,) = runs.values()
    assert (problems, run.totals["predicted"].headings.hit) == ([], 2)
    assert [use.what for use in open_uses(dataset)] == ["evaluate predicted, @one"]
    assert verdict_on(run, repeat_run(dataset.workspace, run, split="both"))[0]


def test_a_newer_format_is_refused(dataset):
    path = dataset.folder / "manifest.json"
    path.write_bytes(path.read_bytes().replace(b'"format": 1', b'"format": 1000'))
    with pytest.raises(MidashiError, match="newer Midashi"):
        dataset.entries()


def test_the_manual_lists_each_kind_of_file(dataset):
    section = MANUAL.read_text("utf-8").partition("## Stored files")[2]
    paths = re.findall(r"(?m)^\| `(.+?)` \|", section)
    patterns = [re.sub(r"[A-Z]+|…", "*", path) for path in paths if not path.endswith("/")]
    root = dataset.workspace.root
    files = [p.relative_to(root).as_posix() for p in root.rglob("[!.]*") if p.is_file()]
    assert [file for file in files if not any(fnmatch(file, p) for p in patterns)] == []


def test_git_is_told_to_keep_the_bytes_of_pages_and_models(dataset, tmp_path):
    new = Workspace(tmp_path / "new")
    import_files(new, {"a.html": "<p>a\r\n"})
    save_system(new, "copy", find_system(dataset.workspace, "refitted"), "")
    for folder in ("datasets", "annotations", "systems"):
        assert (new.root / folder / ".gitattributes").read_text() == "* -text\n"
