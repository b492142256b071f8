"""The portable corpus, and gold from selectors."""

import json
from hashlib import sha256

import pytest
from markdown_it import MarkdownIt

from midashi.errors import MidashiError
from midashi_workbench.exchange.corpora import export_corpus
from midashi_workbench.store.gold import read_gold
from midashi_workbench.store.workspace import Workspace
from tests.importing.pages import failures, import_files, png, run_import, texts, write_files
from tests.serving import midashi

TEXT = "緑茶Sencha\ufffcMatcha"
GOLD = {
    "site": "example.org",
    "split": "open",
    "language": "ja",
    "text_length": len(TEXT),
    "text_sha256": sha256(TEXT.encode()).hexdigest(),
    "scored": [[0, 15]],
    "titles_only": True,
    "headings": [{"span": [0, 2], "scope": [0, 15]}, {"span": [2, 8], "kind": "item"}],
    "repeats": [],
    "segments": [{"span": [0, 2]}, {"span": [2, 15], "origin": "suggested", "suggested_by": "x"}],
    "segment_tree": [[0, 15], [0, 2], [2, 15]],
    "content": [{"span": [2, 15]}],
    "visible": [[0, 15]],
}
PAGE = """<meta charset=shift_jis><link rel=stylesheet href=assets/0.css>
<h2>緑茶</h2><p>Sencha<img src=assets/a.png>Matcha"""


def corpus(folder="tea", **changes):
    return {
        f"{folder}/page.html": PAGE.encode("cp932"),
        f"{folder}/assets/0.css": b"h2 { color: red }\r\n",
        f"{folder}/assets/a.png": png(),
        f"{folder}/assets/unused.css": b"p {}",
        f"{folder}/gold.json": json.dumps(GOLD | changes).encode(),
    }


def read_folder(folder):
    files = {
        p.relative_to(folder).as_posix(): p.read_bytes() for p in folder.rglob("*") if p.is_file()
    }
    return {
        name: json.loads(data) if name.endswith(".json") else data for name, data in files.items()
    }


def test_a_corpus_comes_out_as_it_went_in(workspace, tmp_path):
    dataset, report = import_files(workspace, corpus() | corpus("twin", headings=[]))
    assert report.summary == "2 added"
    assert read_gold(dataset, "tea").by_layer["headings"].headings[0].text == "緑茶"
    run = midashi("export", tmp_path / "out", "--dataset", "pages", "--workspace", workspace.root)
    assert run.returncode == 0, run.stderr
    exported = read_folder(tmp_path / "out")
    assert b"| headings | 2 | 2 |" in b" ".join(exported.pop("DATASHEET.md").split())
    assert exported == read_folder(tmp_path / "in")
    assert run_import(workspace, tmp_path / "out")[1].summary == "2 unchanged"
    with pytest.raises(MidashiError, match="already exists"):
        export_corpus(dataset, [], "portable", tmp_path / "in")


def test_a_page_that_needs_more_than_its_folder_leaves_as_its_snapshot(workspace, tmp_path):
    files = {"docs/a.html": "<link rel=stylesheet href=../a.css><p>a", "a.css": "p{font-size:30px}"}
    dataset, _ = import_files(workspace, files)
    export_corpus(dataset, dataset.entries(), "portable", tmp_path / "out.zip")
    copy, _ = run_import(Workspace(tmp_path / "other"), tmp_path / "out.zip")
    assert copy.page("a").lines[0].size == 30
    assert copy.entry("a").snapshot_sha256 == dataset.entry("a").snapshot_sha256


def test_gold_without_pages_quotes_nothing_and_finds_its_pages_again(workspace, tmp_path):
    dataset, _ = import_files(workspace, corpus())
    export_corpus(dataset, dataset.entries(), "gold-only", tmp_path / "out")
    published = read_folder(tmp_path / "out")
    assert set(published) == {"DATASHEET.md", "tea/gold.json"}
    assert published["tea/gold.json"] == GOLD

    other = Workspace(tmp_path / "other")
    assert "Import the page first" in run_import(other, tmp_path / "out")[1].failed[0].message
    run_import(other, write_files(tmp_path, {"mine.html": PAGE.encode("cp932")}) / "mine.html")
    copy, report = run_import(other, tmp_path / "out")
    assert report.summary == "1 updated"
    assert read_gold(copy, "mine") == read_gold(dataset, "tea")
    assert copy.splits() == {"example.org": "open"}


def test_published_gold_says_when_a_lock_keeps_its_split_out(workspace, tmp_path):
    dataset, _ = import_files(workspace, {"mine.html": PAGE.encode("cp932")})
    dataset.set_splits({"mine": "closed"})
    dataset.lock_split(locked=True)
    published = write_files(tmp_path / "out", {"tea/gold.json": json.dumps(GOLD)})
    assert "stays closed" in run_import(workspace, published)[1].outcomes[0].message
    assert dataset.splits() == {"mine": "closed"}


def test_other_gold_is_replaced_only_when_asked(workspace):
    def headings():
        return len(read_gold(dataset, "tea").by_layer["headings"].headings)

    dataset, _ = import_files(workspace, corpus())
    _, report = import_files(workspace, corpus(headings=[]))
    assert ("kept its own" in report.outcomes[0].message, headings()) == (True, 2)
    import_files(workspace, corpus(headings=[]), update=True)
    assert headings() == 0


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"text_sha256": "0"}, "made on another text"),
        ({"headings": [{"span": [0, 99]}]}, "[0, 99] is outside the page text"),
        ({"headings": [{"span": [1, 2], "scope": [0, 9]}]}, "does not start with its heading"),
        ({"repeats": [{"blocks": []}]}, "has no blocks"),
        ({"segments": "all"}, "$.segments"),
        ({"annotators": {"../x": {}}}, "cannot be the name"),
    ],
)
def test_gold_that_does_not_fit_is_refused(workspace, change, cause):
    dataset, report = import_files(workspace, corpus(**change) | {"ok.html": "<p>a"})
    assert cause in failures(report)["in/tea/page.html"]
    assert texts(dataset) == {"ok": "a"}


def quotes(dataset, page_id, layer):
    marks = read_gold(dataset, page_id).by_layer[layer].marks(layer)
    return [getattr(mark, "texts", None) or mark.text for mark in marks]


def test_nested_blocks_become_a_tree_and_unmarked_text_is_not_scored(workspace):
    page = "<p>menu<div data-block=1><p data-block=2>a<p>b</div><p data-block=1>c"
    dataset, _ = import_files(workspace, {"a.html": page}, selectors={"segments": "[data-block]"})
    assert quotes(dataset, "a", "segments") == ["a b", "a", "b", "c"]
    assert read_gold(dataset, "a").by_layer["segments"].scored == ((4, 5), (5, 6), (6, 7))


def test_each_page_may_have_its_own_xpath_and_it_sees_the_original(workspace, tmp_path):
    files = {
        "a.html": "<table><tr><th>Hits<tr><td onclick=go()>1<tr><td onclick=go()>2</table>",
        "b.html": "<a href=/about>us</a><p><a href=/hit/1>x</a><p><a href=/hit/2>y</a>",
        "c.html": "<p>none",
    }
    sheet = "file\txpath\na.html\t//tbody/tr[td/@onclick]\nb.html\t//a[contains(@href,'hit')]/.."
    sheet += "\nc\t//li"
    dataset, report = import_files(
        workspace, files, sheet=write_files(tmp_path, {"s.tsv": sheet}) / "s.tsv"
    )
    assert [quotes(dataset, name, "repeats") for name in "ab"] == [[("1", "2")], [("x", "y")]]
    assert read_gold(dataset, "a").by_layer["repeats"].main_repeat_only
    assert read_gold(dataset, "c").by_layer == {}
    assert "nothing matches //li" in report.outcomes[2].message


@pytest.mark.parametrize(
    ("selector", "scopes"),
    [
        ("h1,h2,h3", ["A B C c D d", "B C c", "C c", "D d"]),
        ("h3, main > h2, H1", ["A B C c D d", "B C c", "C c", "D d"]),
        ("[title='a, b'], :is(h2, h3)", ["A B C c D d", "B C c", "C c", "D d"]),
        (":is(h1, h3)", [None, None]),
        ("//h1 | //h3", [None, None]),
        ("p, h1", [None, None]),
        ("h2", [None, None]),
    ],
)
def test_a_list_of_heading_selectors_gives_scopes_by_rank(workspace, selector, scopes):
    page = "<p>menu<main><h1 title='a, b'>A</h1><h2>B</h2><h3>C</h3>c<h2>D</h2>d"
    selectors = {"headings": selector, "content": "main"}
    dataset, _ = import_files(workspace, {"a.html": page}, selectors=selectors)
    headings = read_gold(dataset, "a").by_layer["headings"].headings
    assert [h.scope and dataset.page("a").quote(h.scope) for h in headings] == scopes
    assert quotes(dataset, "a", "content") == ["A B C c D d"]


@pytest.mark.parametrize("selector", ["p[", "//p[", "//p/text()"])
def test_a_wrong_selector_is_explained(workspace, selector):
    try:
        message = (
            import_files(workspace, {"a.html": "<p>a"}, selectors={"headings": selector})[1]
            .failed[0]
            .message
        )
    except MidashiError as error:
        message = str(error)
    assert repr(selector) in message


def test_a_datasheet_keeps_users_text_as_text(workspace, tmp_path):
    dataset, _ = import_files(workspace, corpus())
    dataset.describe("<img src=x> costs $5 or *less*", "![a](b.png)")
    export_corpus(dataset, dataset.entries(), "gold-only", tmp_path / "out")
    shown = MarkdownIt().render((tmp_path / "out/DATASHEET.md").read_text("utf-8"))
    assert "&lt;img src=x&gt; costs $5 or *less*" in shown
    assert "![a](b.png)" in shown
