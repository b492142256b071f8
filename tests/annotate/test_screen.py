"""Journeys through the Annotate screen in Chromium."""

import re
from functools import partial

import pytest
from msgspec.structs import replace
from playwright.sync_api import expect

from midashi.structure import Heading, Structure, heading_levels
from midashi_workbench.store.annotations import GOLD, Status, update_annotation
from midashi_workbench.store.gold import read_gold
from midashi_workbench.store.guideline import guideline_version
from midashi_workbench.store.provenance import in_words
from tests.annotate.screen import SHOP, Screen, dataset_of, numbered_lines
from tests.datasets import write_gold

LAYOUT = "body => [body.innerHTML, body.scrollHeight, body.ownerDocument.defaultView.scrollY]"


@pytest.fixture
def dataset(server, tmp_path):
    return dataset_of(server.workspace, tmp_path, shop=SHOP, tall=numbered_lines(300))


def outline(record):
    headings = record.marks.headings
    return [(level, h.text) for level, h in zip(heading_levels(headings), headings, strict=True)]


def test_every_layer_is_marked_by_mouse_and_found_after_a_reload(tab, server, dataset):
    screen = Screen(tab, server, dataset, "shop").ready()
    page = dataset.page("shop")
    before = screen.page.locator("body").evaluate(LAYOUT), tab.locator(".frame").bounding_box()

    screen.click("Green teas")
    screen.button("All alike").click()
    screen.click("tea house", position={"x": 900, "y": 25})
    screen.button("Title").click()
    screen.page.get_by_alt_text("Logo").click()
    screen.button("Item").click()
    caution = screen.page.get_by_text("Caution").bounding_box()
    scale = tab.locator(".sheet").bounding_box()["width"] / 1366
    word = screen.page.get_by_text("Caution").evaluate(
        """p => { const range = new Range(); range.setEnd(p.firstChild, 8);
        range.setStart(p.firstChild, 0); return range.getBoundingClientRect().width }"""
    )
    x, y = caution["x"], caution["y"] + 6
    screen.drag((x + 2, y), (x + (word - 2) * scale, y))
    screen.button("Title").click()
    assert outline(screen.saved()) == [
        (1, "Logo"),
        (1, "𠮷野 tea house"),
        (2, "Green teas"),
        (2, "Brewing"),
        (3, "Caution:"),
        (2, "Delivery"),
    ]

    screen.click("tea house")
    screen.page.locator(".handle").wait_for(state="attached")
    screen.drag_handle("Within three")
    screen.button("Done").click()
    record = screen.saved()
    footer = page.lines[-1].start
    assert record.marks.headings[1].scope[1] == record.marks.headings[-1].scope[1] == footer
    assert [h.origin for h in record.marks.headings[2:4]] == ["drawn", "proposed"]

    tab.get_by_role("button", name="Repeats").click()
    screen.drag("Sencha", "Steamed and rolled")
    screen.button("Whole repeat").click()
    tab.get_by_role("button", name="Segments").click()
    screen.drag("Green teas", "Grown in shade")
    screen.button("Segment").click()
    screen.drag("Gyokuro", "Brewing")
    expect(screen.button("Segment")).to_be_disabled()
    screen.press("m")
    expect(screen.alert).to_contain_text("would cross the mark “Green teas")
    tab.get_by_label("Note").press_sequentially("Check <b>this</b>!")
    screen.press("Backspace")
    record = screen.saved()
    assert [text[:6] for text in record.marks.repeats[0].texts] == ["Sencha", "Gyokur", "Matcha"]
    assert len(record.marks.segments) == 1
    assert record.seconds > 0
    assert record.guideline == guideline_version(dataset)
    assert [record.state("headings"), record.state("repeats")] == ["done", "in progress"]
    after = screen.page.locator("body").evaluate(LAYOUT), tab.locator(".frame").bounding_box()
    assert after == before

    tab.reload()
    screen.ready()
    expect(screen.outline).to_have_count(1)
    expect(tab.get_by_label("Note")).to_have_value("Check <b>this</b>")
    screen.press("1")
    expect(screen.page.locator("#marks [data-label]")).to_have_count(5)
    expect(tab.get_by_text("Counted: evaluation uses these marks")).to_be_visible()


def test_a_sitting_by_keyboard_with_undo_history_and_the_next_page(tab, server, dataset):
    screen = Screen(tab, server, dataset, "shop").ready()
    screen.press("ArrowDown", "ArrowDown", "m", "ArrowDown", "ArrowDown", "a", "Shift+ArrowLeft")
    assert [level for level, _ in outline(screen.saved())] == [1, 1, 1, 1]
    screen.press("Control+z", "Control+z")
    assert outline(screen.saved()) == [(1, "𠮷野 tea house")]
    screen.press("Control+Shift+z")
    assert [level for level, _ in outline(screen.saved())] == [1, 2, 2, 2]

    screen.press("2", "ArrowDown", "g", "m", "d")
    expect(screen.alert).to_contain_text("has one block")
    screen.press("ArrowDown", "g", "m")
    expect(screen.outline).to_have_count(2)  # M waits for Grow, which asks the server.
    assert [len(repeat.blocks) for repeat in screen.saved().marks.repeats] == [2]
    screen.press("Shift+S")
    tab.keyboard.type("no real list")
    screen.press("Enter")
    expect(tab.locator("dialog")).to_have_count(0)
    screen.press("3", "d")
    record = screen.saved()
    assert record.status["repeats"].reason == "no real list"
    assert record.marks.segments == ()

    screen.press("h")
    screen.button("Restore revision 1").click()
    assert outline(screen.saved()) == [(1, "𠮷野 tea house")]
    screen.press("?")
    expect(tab.get_by_role("dialog")).to_contain_text("Mark every line that looks like this")
    screen.press("Escape")
    expect(tab.locator("dialog")).to_have_count(0)
    screen.press("1", "Shift+D")
    assert screen.ready("tall").stored().revision == 0
    assert set(read_gold(dataset, "shop").by_layer) == {"headings"}
    expect(tab).to_have_url(re.compile("page=tall"))

    screen.press("q")
    screen.page.get_by_text("Line 2", exact=True).click()
    assert len(screen.saved().marks.headings) == 300
    screen.click("Line 250", button="right")  # The middle of the paragraph is in the margin.
    assert len(screen.saved().marks.headings) == 300
    screen.click("Line 250", button="right", position={"x": 9, "y": 6})
    assert len(screen.saved().marks.headings) == 299
    expect(screen.outline.filter(has_text="Line 251")).to_be_in_viewport()
    assert screen.page.locator("#marks .mark").count() < 150

    screen.press("o")
    tab.keyboard.type("tea")
    screen.press("Enter")
    screen.ready("shop")


def test_gold_opens_first_keeps_its_limits_and_records_suggestions(tab, server, tmp_path):
    html = "<h1>One</h1><p>first</p><h2>Two</h2><p>second</p><h2>Three</h2><h2>Four</h2><p>end</p>"
    dataset = dataset_of(server.workspace, tmp_path, four=html)
    partial = Structure(headings=(Heading(span=(0, 3)),), scored=((0, 26),), titles_only=True)
    write_gold(dataset, "four", partial, "Imported")
    screen = Screen(tab, server, dataset, "four", at=8).ready()
    expect(tab.get_by_label("Whose marks")).to_have_value(GOLD)
    expect(tab.get_by_text("Partial gold: titles only")).to_be_visible()

    tab.get_by_label("Suggestions").select_option("tags")
    expect(screen.outline).to_have_count(4)
    screen.press("y")
    assert [h.suggested_by for h in screen.saved(GOLD).marks.headings] == [None, "tags"]
    screen.click("Three")
    screen.press("m")
    screen.button("Accept all").click()
    gold = screen.saved(GOLD)
    assert [h.origin for h in gold.marks.headings] == [None, *["suggested"] * 3]
    assert (gold.marks.scored, gold.marks.titles_only) == (partial.scored, True)
    assert (gold.state("headings"), in_words(gold.provenance)) == ("done", "Imported; edited by me")

    tab.get_by_label("Whose marks").select_option("me")
    expect(tab.get_by_text("Not counted: evaluation uses the gold record")).to_be_visible()
    assert screen.stored().revision == 0


def test_the_browser_counts_the_same_text_as_python(tab, server, tmp_path):
    html = (
        "<meta charset=utf-8><table>loose<tr><td>a\u3000b\x85c\ufeffd\x1c𠮷</table>"
        "<svg><text>no</text></svg><textarea>no</textarea>"
        "<noscript><p>no</p></noscript><pre>x\n\ny</pre><img alt=i>z"
    )
    dataset = dataset_of(server.workspace, tmp_path, odd=html)
    tab.goto(f"{server.url}/canvas/page-text.js")
    characters = tab.evaluate(
        """async (dataset) => {
            const { Frame } = await import("/canvas/frame.js");
            const frame = new Frame();
            document.body.append(frame.element);
            await frame.open(dataset, "odd");
            const at = (_, offset) => frame.text.range([offset, offset + 1]).toString();
            return Array.from({ length: frame.text.length }, at);
        }""",
        dataset.name,
    )
    assert [character or "\ufffc" for character in characters] == list(dataset.page("odd").text)


def test_a_snapshot_runs_nothing_even_if_its_file_was_tampered_with(tab, server, dataset):
    hostile = b"<script>document.title = 'ran'</script><img src=/api/token onerror=alert(1)>"
    path = dataset.snapshot_path("shop")
    path.write_bytes(b"<title>still</title>" + hostile)
    answered = []
    tab.on("response", lambda response: answered.append(response.url))
    tab.goto(f"{server.url}/snapshot/{dataset.name}/shop")
    assert tab.title() == "still"
    assert not [url for url in answered if "/api/" in url]


def test_a_page_finished_before_there_was_a_content_layer_stays_finished(server, dataset):
    old = dict.fromkeys(("headings", "repeats", "segments"), Status("done"))
    update_annotation(dataset, "shop", "me", partial(replace, layers=tuple(old), status=old))
    with server.client() as client:
        shop, tall = client.get(f"/api/annotate/{dataset.name}").json()["pages"]
    assert shop["status"] == {layer: {"state": "done"} for layer in old}
    assert "content" in tall["status"]
