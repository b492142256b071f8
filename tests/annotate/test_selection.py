"""In Chromium: a command changes the mark that it names, or says why it cannot."""

import re

import pytest
from playwright.sync_api import expect

from midashi.structure import Segment, Structure, spans_in
from tests.annotate.random_user import PAGE as RESULTS
from tests.annotate.screen import SHOP, Screen, dataset_of, numbered_lines
from tests.datasets import write_gold

HIDING = """<!doctype html><h1>Top</h1>
<div style="height: 60px; overflow: auto"><p>Near</p><p style="margin-top: 90px">Scrolled</p></div>
<div style="width: 300px; overflow: hidden">
<div style="display: flex; width: 900px; margin-left: -300px">
<p style="width: 300px">Slide one<p style="width: 300px">Slide two
<p style="width: 300px">Slide three</div></div>
<div style="position: relative; height: 60px"><p style="position: absolute">Behind</p>
<p style="position: absolute; width: 300px; background: white">In front</p></div>
<p style="opacity: 0">Faded</p><p style="text-align: right">Far right</p>
<p style="position: absolute; width: 1px; height: 1px; overflow: hidden">For screen readers</p>
<link rel="stylesheet" href="gone.css">"""

TEXT_UNDER_SELECTION = """(body) => {
    const { documentElement: root } = body.ownerDocument;
    const box = root.querySelector("midashi-marks").shadowRoot.querySelector("#selection .current");
    const { left, top, height } = box.getBoundingClientRect();
    const stack = body.ownerDocument.elementsFromPoint(left + 12, top + height / 2);
    return stack.find((element) => element.checkVisibility({ opacityProperty: true })).textContent;
}"""

# A dialog keeps the focus for a moment after it has closed.
CLOSE_AND_PRESS = """(dialog, key) => {
    dialog.close();
    dialog.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true, composed: true }));
}"""


@pytest.fixture(scope="module")
def pages(tmp_path_factory):
    return tmp_path_factory.mktemp("pages")


@pytest.fixture
def opened(tab, server, pages):
    def open_page(html, **query):
        dataset = dataset_of(server.workspace, pages, only=html)
        return Screen(tab, server, dataset, "only", **query).ready()

    return open_page


def quoted(screen, layer):
    page = screen.dataset.page("only")
    return [[*map(page.quote, spans_in(mark))] for mark in screen.saved().marks.marks(layer)]


def test_with_nothing_selected_commands_say_why_and_hold_up_nothing(opened, tab):
    screen = opened(SHOP)
    for key in "1234":
        screen.press(key, "m", "a", "Enter")
        expect(screen.alert).to_have_text("Select a line on the page first.")
    expect(screen.button("Add")).to_be_disabled()
    screen.press("n")
    expect(screen.alert).to_have_text("This is the last page.")
    assert screen.saved().revision == 0

    screen.mark("tea house", "a")
    assert quoted(screen, "content")[0][0].endswith("All rights kept.")
    screen.mark("All rights", "x")
    assert quoted(screen, "content")[0][0].endswith("Within three days.")

    tab.evaluate("() => { performance.now = null; }")
    screen.press("ArrowUp")
    expect(tab.locator(".fault")).to_contain_text("This screen has a fault")


def test_the_selected_heading_stays_selected_and_undo_says_where_it_acts(opened, tab):
    screen = opened(SHOP)
    screen.mark("Green teas", "a")
    screen.press("i")
    assert [h.kind for h in screen.saved().marks.headings] == ["item", "title", "title"]
    screen.press("Control+z")
    screen.mark("tea house")
    before = screen.saved().marks.headings

    screen.click("tea house")
    screen.press("ArrowDown", "ArrowDown", "Delete")
    expect(screen.alert).to_contain_text("Press Enter to select “Green teas”")
    screen.press(*["ArrowDown"] * 10)
    named = re.compile("End the scope of “𠮷野 tea house” after “Within three days.”")
    expect(screen.button("End scope")).to_have_attribute("title", named)
    screen.press("e")
    after = screen.saved().marks.headings
    assert after[0].scope[1] == screen.dataset.page("only").lines[-2].end
    assert after[1:3] == before[1:3]

    screen.press("3", "Control+z")
    expect(tab.get_by_role("log").filter(has_text="Undone in Headings")).to_be_visible()
    assert screen.saved().marks.headings == before
    expect(screen.outline).to_have_count(4)


def test_a_repeat_is_marked_and_kept_inside_a_block(opened):
    screen = opened(RESULTS, layer="repeats")
    screen.drag("Result 1", "Save 1")
    screen.press("a")
    screen.mark("Map 1", "r")
    screen.mark("Save 1", "m")
    screen.press("d")
    assert quoted(screen, "repeats")[1] == ["Map 1", "Save 1"]
    screen.drag("Nearby", "Save 1")
    screen.press("f")
    outer, inner = quoted(screen, "repeats")
    assert (outer[0], inner) == ("Nearby Result 1 Map 1 | Save 1", ["Map 1", "Save 1"])
    assert screen.stored().state("repeats") == "done"


def test_suggestions_are_checked_with_a_key_each_and_uncovered_text_is_shown(opened, tab):
    screen = opened(RESULTS)
    tab.get_by_label("Suggestions").select_option("tags")
    expect(screen.outline).to_have_count(6)
    expect(tab.get_by_label("Selected mark")).to_contain_text("Search")
    screen.press("y", "y", "u", "i", "d")
    expect(tab.get_by_role("dialog")).to_be_visible()
    tab.get_by_role("dialog").evaluate(CLOSE_AND_PRESS, "d")
    expect(tab.get_by_role("dialog")).to_contain_text("2 suggestions are unchecked")
    screen.press("Enter")
    expect(screen.button("✓ Done")).to_be_visible()
    headings = screen.saved().marks.headings
    assert [h.text for h in headings] == ["Search", "Nearby", "Result 2", "Further", "Result 3"]
    assert headings[2].kind == "item"

    screen.press("3")
    screen.drag("Search", "Save 3")
    screen.press("m")
    expect(screen.page.locator("#veils .red")).to_have_count(3)
    screen.button("3 lines are in no segment").click()
    screen.press("x", "w", "x")
    assert len(quoted(screen, "segments")) == 3
    expect(screen.page.locator("#veils .red")).to_have_count(0)
    screen.mark("Nearby", "a")
    starts = [texts[0].split()[0] for texts in quoted(screen, "segments")]
    assert starts == ["Home", "Search", "Nearby", "Further", "All"]


def test_marks_are_painted_only_where_their_text_is_seen(opened, tab):
    screen = opened(HIDING)
    expect(tab.get_by_text("1 stylesheet was not saved")).to_be_visible()
    lines = [line.text for line in screen.dataset.page("only").lines]
    screen.press(*["ArrowDown", "m"] * len(lines), "Escape", "j")
    screen.saved()
    screen.page.get_by_text("Near").evaluate("p => p.parentElement.scrollTo(0, 0)")
    screen.page.get_by_text("Slide two").evaluate("p => p.parentNode.parentNode.scrollTo(0, 0)")
    seen = ["Top", "Near", "Slide two", "In front", "Faded", "Far right"]
    expect(screen.page.locator("#marks .fill")).to_have_count(len(seen))

    screen.press("z")
    for text in lines[1 : lines.index("Far right") + 1]:
        screen.press("j")
        expect(tab.get_by_label("Selected mark")).to_contain_text(text)
        assert screen.page.locator("body").evaluate(TEXT_UNDER_SELECTION).strip() == text
    assert tab.locator(".frame").evaluate("frame => frame.scrollLeft") > 0
    screen.press("j")
    expect(screen.page.locator(".card")).to_have_attribute("data-label", re.compile("For screen"))


def test_keys_work_under_an_input_method_and_done_fits_a_narrow_window(opened, tab):
    screen = opened(SHOP)
    screen.click("Brewing")
    for key, code in (("Process", "KeyM"), ("３", "Digit3"), ("も", "KeyM")):
        tab.locator("body").dispatch_event("keydown", {"key": key, "code": code})
    assert quoted(screen, "headings") == quoted(screen, "segments") == [["Brewing"]]
    tab.set_viewport_size({"width": 960, "height": 700})
    for name in ("Skip", "Done", "Help", "Quick"):
        expect(screen.button(name)).to_be_in_viewport(ratio=1)


def test_uncovered_lines_are_counted_within_partial_gold_and_fit_in_japanese(
    browser, server, tmp_path
):
    dataset = dataset_of(server.workspace, tmp_path, five=numbered_lines(5))
    lines = dataset.page("five").lines
    marks = Structure(segments=(Segment(span=(0, lines[0].end)),), scored=((0, lines[2].end),))
    write_gold(dataset, "five", marks, "Imported")
    with browser.new_context(viewport={"width": 960, "height": 700}, locale="ja") as context:
        screen = Screen(context.new_page(), server, dataset, "five", layer="segments").ready()
        notice = screen.tab.locator("button.notice")
        expect(notice).to_contain_text("2 行")
        assert notice.evaluate("button => button.scrollWidth <= button.clientWidth")
