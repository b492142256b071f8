"""What gold says of itself survives every format, and an export names what it leaves out."""

import json

import pytest

from midashi.structure import Heading, Structure
from midashi_workbench.exchange.corpora import export_corpus
from midashi_workbench.exchange.portable import corpus_files
from midashi_workbench.store.annotations import GOLD, read_annotation
from midashi_workbench.store.gold import read_gold
from midashi_workbench.store.open_set import open_uses
from midashi_workbench.store.workspace import Workspace
from midashi_workbench.teamwork.merging import merge_dataset
from tests.importing.pages import import_files, run_import
from tests.serving import midashi
from tests.team.people import store

PAGE = "<p>Menu<main><h1>Tea</h1><p>It is steamed, rolled and dried.<h2><img></h2><p>Red<p><img>"
SUGGESTED = {"origin": "suggested", "suggested_by": "learned", "confidence": 0.5}
LABELS = {
    "site": "example.org",
    "split": "open",
    "provenance": "model-labelled",
    "headings": [{"span": [4, 7], "scope": [4, 39], **SUGGESTED}, {"span": [34, 35]}],
    "repeats": [{"blocks": [[34, 35], [35, 38], [38, 39]], "origin": "proposed"}],
    "segments": [{"span": [0, 4], "origin": "drawn"}],
    "content": [{"span": [4, 39], **SUGGESTED}],
    "visible": [[0, 39]],
}


def import_gold(workspace, **gold):
    return import_files(workspace, {"tea/page.html": PAGE, "tea/gold.json": json.dumps(gold)})


def exported(dataset, *, pages=True):
    return json.loads(list(corpus_files(dataset, dataset.entries(), pages=pages))[-1][1])


@pytest.mark.parametrize("form", ["portable", "gold-only", "label-studio"])
def test_origins_credit_description_and_lock_travel(workspace, tmp_path, form):
    dataset, _ = import_gold(workspace, **LABELS)
    dataset.describe("Teas", "CC BY 4.0")
    dataset.lock_split(locked=True)
    target = tmp_path / ("out.json" if form == "label-studio" else "out.zip")
    export_corpus(dataset, dataset.entries(), form, target)
    other = Workspace(tmp_path / "other")
    if form == "gold-only":
        (tmp_path / "tea.html").write_text(PAGE)
        run_import(other, tmp_path / "tea.html")
    copy, report = run_import(other, target)
    assert len(report.outcomes) == 1
    assert exported(copy).items() >= LABELS.items()
    about = copy.manifest.description, copy.manifest.credit, copy.manifest.split_locked
    assert about == ("Teas", "CC BY 4.0", True)
    copy.describe("Mine", "Own pages")
    run_import(other, target)
    assert (copy.manifest.description, copy.manifest.credit) == ("Mine", "Own pages; CC BY 4.0")


def test_content_as_text_comes_out_as_text_but_is_not_quoted_without_the_pages(workspace):
    text = "Tea\nIt is steamed, rolled and dried."
    dataset, _ = import_gold(workspace, content_text=text)
    assert (exported(dataset)["content_text"], "content" in exported(dataset)) == (text, False)
    published = exported(dataset, pages=False)
    assert "steamed" not in json.dumps(published)
    assert published["content"][0]["span"][0] == 4


@pytest.mark.parametrize("absent", [[], [{"text": "Black coffee", "level": 2}]])
def test_headings_given_as_text_are_placed_and_finished_only_if_all_are(workspace, absent):
    dataset, report = import_gold(workspace, headings=[{"text": "Tea", "level": 1}, *absent])
    (heading,) = read_annotation(dataset, "tea", GOLD).marks.headings
    assert (heading.span, heading.scope) == ((4, 7), (4, 39))
    assert bool(read_gold(dataset, "tea").by_layer) != bool(absent)
    assert ("Black coffee" in report.outcomes[0].message) == bool(absent)


def test_an_export_names_the_pages_that_it_leaves_without_gold(workspace, tmp_path):
    pages = {f"{name}.html": f"<h1>{name}</h1>" for name in ("stale", "unmerged", "blank", "good")}
    dataset, _ = import_files(workspace, pages)
    marks = Structure(headings=(Heading((0, 4)),))
    for page, name in [("stale", "one"), ("stale", "two"), ("good", "one")]:
        store(dataset, name, marks, page, layers=["headings"])
    merge_dataset(dataset, "majority")
    for page, name in [("stale", "two"), ("unmerged", "one"), ("unmerged", "two")]:
        store(dataset, name, Structure(headings=()), page, layers=["headings"])
    dataset.set_splits({"good": "open"})
    run = midashi("export", tmp_path / "out", "--dataset", "pages", "--workspace", workspace.root)
    for told in (run.stderr, (tmp_path / "out/DATASHEET.md").read_text("utf-8")):
        lines = {line.rpartition(" ")[2]: line for line in told.splitlines() if "No gold" in line}
        assert lines.keys() == {"stale.", "unmerged.", "blank."}
        assert "out of date" in lines["stale."]
        assert "not merged" in lines["unmerged."]
    labelled = [
        p for p in (tmp_path / "out").glob("*/gold.json") if b'"headings":' in p.read_bytes()
    ]
    assert [path.parent.name for path in labelled] == ["good"]
    assert [use.what for use in open_uses(dataset)] == ["export"]
