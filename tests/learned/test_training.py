import json

import pytest
from msgspec.structs import replace
from playwright.sync_api import expect

from midashi.errors import MidashiError
from midashi.page import parse_page
from midashi.structure import Content, Heading, Segment, Structure
from midashi.systems.learned import LEARNED
from midashi.systems.learned.model import SHIPPED, Model, decode_model, encode_model, shipped_model
from midashi_workbench.evaluation.training import train
from midashi_workbench.store.datasets import Dataset
from midashi_workbench.store.systems import find_system
from tests.datasets import add_page, write_gold
from tests.serving import midashi

PROSE = "Some words that run on for long enough to be taken for a paragraph of the page. " * 2


def house_style(number):
    """A page whose gold has a convention of its own: the small dated lines are the titles."""
    entry = "<p><small>posted on {} May, at 10:15.</small></p><p>{}</p>"
    markup = f"<p>Diary {number}. {PROSE}</p>" + "".join(entry.format(n, PROSE) for n in range(6))
    page = parse_page(markup.encode())
    titles = tuple(Heading(line.span) for line in page.lines[1::2])
    return markup, page, Structure(headings=titles, titles_only=True)


def diaries(workspace, name="diaries", closed=3):
    dataset = Dataset(workspace, name)
    for number in range(closed + 1):
        markup, _, gold = house_style(number)
        add_page(dataset, f"p{number}", markup, "closed" if number < closed else "open", gold)
    return dataset


def titles(system, page):
    return [heading.span for heading in system(page).headings if heading.kind == "title"]


def test_a_few_pages_teach_a_convention_and_leave_the_other_layers_alone():
    model = LEARNED.fit(house_style(number)[1:] for number in range(3))
    _, page, gold = house_style(9)
    assert titles(LEARNED, page) == []
    assert titles(LEARNED.with_model(model), page) == [title.span for title in gold.headings]
    shipped = shipped_model().networks
    changed = {
        name
        for name, each in decode_model(model).networks.items()
        if encode_model(Model({name: each}, {})) != encode_model(Model({name: shipped[name]}, {}))
    }
    assert "title" in changed
    assert changed <= {"title", "join"}


def test_text_outside_the_labelled_ranges_teaches_nothing():
    examples = [house_style(number)[1:] for number in range(3)]
    partial = [(page, replace(gold, scored=(page.lines[0].span,))) for page, gold in examples]
    assert titles(LEARNED.with_model(LEARNED.fit(partial)), house_style(9)[1]) == []


@pytest.mark.parametrize("pages", [1, 2, 6])
@pytest.mark.parametrize("marked", [0, 1, 4])
def test_half_marked_pages_do_not_spoil_the_titles(pages, marked):
    def book(number):
        parts = "".join(f"<h2>Part {n}</h2><p>{PROSE}</p>" for n in range(8))
        return parse_page(f"<h1>Book {number}</h1><p>{PROSE}</p>{parts}")

    def half_marked(page):
        return page, Structure(headings=tuple(Heading(t.span) for t in page.lines[::2][:marked]))

    model = LEARNED.fit(half_marked(book(number)) for number in range(pages))
    assert len(titles(LEARNED.with_model(model), book(9))) == 9


def test_a_lesson_that_no_other_page_bears_out_changes_nothing():
    examples = [house_style(number)[1:] for number in range(6)]
    examples[1:] = [(page, replace(gold, headings=())) for page, gold in examples[1:]]
    assert titles(LEARNED.with_model(LEARNED.fit(examples)), house_style(9)[1]) == []


@pytest.mark.parametrize("as_text", [False, True])
def test_the_main_content_is_taught_by_spans_or_by_text(as_text):
    def blog(number):
        page = parse_page(
            f"<main><h1>Day {number}</h1><p>{PROSE}<p>{PROSE * 2}"
            f"<p class=note>Written in the year {number} on board of the ferry, with thanks to all"
            " who sailed along, and to the harbour office.</p></main>"
        )
        span = page.span_of(range(3))
        gold = (
            Structure(content_text=page.quote(span))
            if as_text
            else Structure(content=(Content(span),))
        )
        return page, gold, span

    model = LEARNED.fit(blog(number)[:2] for number in range(4))
    page, _, span = blog(9)
    assert [mark.span for mark in LEARNED(page).content] != [span]
    assert [mark.span for mark in LEARNED.with_model(model)(page).content] == [span]


@pytest.mark.parametrize(
    "markup", ["<p hidden>None</p>", "<p>One line</p>", f"<h1>Title</h1><p>{PROSE}</p>"]
)
def test_empty_gold_on_a_tiny_page_still_gives_a_model(markup):
    page = parse_page(markup.encode())
    model = LEARNED.fit([(page, Structure(headings=(), repeats=(), segments=(), content=()))])
    assert LEARNED.with_model(model)(page).headings is not None


def test_the_command_cross_validates_and_saves(workspace):
    dataset = diaries(workspace)
    options = "--dataset", "diaries", "--workspace", workspace.root
    done = midashi("train", *options, "--save", "mine", "--format", "json")
    assert done.returncode == 0, done.stderr
    row = json.loads(done.stdout)["tables"][0]["rows"][0]
    assert (row["Pages"], row["Shipped"]) == (3, 0)
    assert row["Trained, cross-validated"] > 0.9
    mine = find_system(workspace, "mine")
    assert [mine.has_seen(e.text_sha256) for e in dataset.entries()] == [True, True, True, False]
    assert mine.trained_on > LEARNED.trained_on
    assert "already a system named mine" in midashi("train", *options, "--save", "mine").stderr


@pytest.mark.parametrize(("sites", "verdict"), [(3, "within noise"), (7, "better")])
def test_the_table_says_whether_a_gain_is_more_than_noise(workspace, sites, verdict):
    row = train(diaries(workspace, closed=sites), folds=3).table().records()[0]
    assert row["Change"] > 0.5
    assert row["Verdict"] == verdict


def test_one_note_speaks_of_pages_that_the_shipped_model_has_seen(workspace, monkeypatch):
    dataset = diaries(workspace, closed=2)
    seen = LEARNED.with_model(SHIPPED.read_bytes(), [dataset.entry("p0").text_sha256])
    monkeypatch.setattr("midashi.systems.learned.LEARNED", seen)
    [note] = [note for note in train(dataset).table().notes if "no test of it" in note]
    assert note.startswith("The shipped model was itself trained on 1 of these pages")


def test_one_page_trains_without_scores(workspace):
    table = train(diaries(workspace, closed=1)).table()
    assert table.records()[0]["Trained, cross-validated"] is None
    assert "One page cannot be cross-validated" in table.notes[0]


def test_what_cannot_be_trained_says_why(workspace):
    dataset = diaries(workspace, closed=0)
    with pytest.raises(MidashiError, match="No closed page of diaries has a finished layer"):
        train(dataset)
    with pytest.raises(MidashiError, match="Choose learned or distance-auto"):
        train(dataset, "tags")


def test_distance_auto_is_trained_the_same_way(workspace):
    dataset = Dataset(workspace, "parts")
    for number in range(5):
        markup = f"<div><div><p>Page {number}<p>a</div></div>" * 2
        page = parse_page(markup.encode())
        gold = Structure(segments=(Segment((0, 6)), Segment((6, len(page.text)))))
        add_page(dataset, f"p{number}", markup, gold=gold)
    training = train(dataset, "distance-auto")
    assert len(training.held_out) == 5
    assert training.table().records()[0]["Trained, cross-validated"] > 0.5


def test_training_on_screen(server, tab):
    dataset = diaries(server.workspace, "trained-on-screen")
    tab.goto(f"{server.url}/train?dataset=trained-on-screen")
    tab.get_by_role("button", name="Train", exact=True).click()
    expect(tab.get_by_role("figure")).to_contain_text("3 folds by site")
    tab.get_by_label("Save as a system").fill("from-the-screen")
    tab.get_by_role("button", name="Save").click()
    expect(tab.get_by_text("Saved from-the-screen.")).to_be_visible()
    assert find_system(server.workspace, "from-the-screen").model

    write_gold(dataset, "p0", Structure(headings=()), "test")
    tab.get_by_role("button", name="Save").click()
    expect(tab.get_by_text("changed after this training")).to_be_visible()
