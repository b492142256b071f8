"""The whole job in a browser, as a user does it."""

import csv
import re

from playwright.sync_api import expect

from midashi_workbench.store.datasets import Dataset
from tests.annotate.screen import SHOP, Screen

IDLE = "[data-test-script-state=notRunning]"


def go_to(tab, screen):
    tab.get_by_role("link", name=screen, exact=True).click()
    tab.wait_for_url(re.compile(f"/{screen.lower()}"))


def download(tab, label):
    tab.locator(IDLE).wait_for()
    tab.get_by_role("button", name="Download", exact=True).click()
    with tab.expect_download() as file:
        tab.get_by_role("button", name=label).click()
    return file.value.path().read_text("utf-8-sig")


def test_import_mark_reload_evaluate_diff_tune_and_download(server, tab):
    tab.goto(f"{server.url}/datasets?part=import")
    page = {"name": "shop.html", "mimeType": "text/html", "buffer": SHOP.encode()}
    with tab.expect_response(re.compile("upload_file")):
        tab.locator("input[type=file]").first.set_input_files(page)
    tab.get_by_role("textbox", name="Into dataset").fill("tea")
    tab.get_by_role("button", name="Import pages").click()
    expect(tab.get_by_text("tea: 1 added.")).to_be_visible()
    dataset = Dataset(server.workspace, "tea")
    dataset.set_splits({dataset.entry("shop").site: "closed"})

    screen = Screen(tab, server, dataset, "shop").ready()
    screen.click("Green teas")
    screen.press("a")
    expect(screen.outline).to_have_count(3)
    screen.press("d", "2")
    screen.drag("Sencha", "Steamed and rolled.")
    screen.press("a")
    screen.saved()
    screen.press("d", "3")
    screen.drag("Green teas", "Ground to powder.")
    screen.press("m")
    screen.drag("Brewing", "All rights kept.")
    screen.press("m", "d")
    marks = screen.saved().marks
    assert [heading.text for heading in marks.headings] == ["Green teas", "Brewing", "Delivery"]
    assert [len(repeat.blocks) for repeat in marks.repeats] == [3]
    assert len(marks.segments) == 2

    tab.reload()
    screen.ready().press("1")
    expect(screen.outline).to_have_text([re.compile(h.text) for h in marks.headings])

    go_to(tab, "Evaluate")
    tags = tab.get_by_role("figure", name=re.compile("^Headings")).get_by_role("row", name="tags")
    tags.get_by_role("link", name="3").click()
    tab.get_by_role("dialog").get_by_role("link", name="Brewing").click()
    expect(tab.locator(".detail")).to_contain_text(re.compile("2 of 3: missed.*Brewing"))
    gold_pane = tab.frame_locator(".pane:last-child iframe")
    expect(gold_pane.locator(".mark.current[data-label]")).to_have_attribute("data-label", "○ Miss")
    mark = gold_pane.locator(".mark.current[data-label]").bounding_box()
    line = gold_pane.get_by_text("Brewing").bounding_box()
    assert mark["y"] < line["y"] + line["height"] / 2 < mark["y"] + mark["height"]
    tab.keyboard.press("j")
    expect(tab.locator(".detail")).to_contain_text(re.compile("3 of 3: missed.*Delivery"))

    go_to(tab, "Tune")
    tab.get_by_role("button", name="Search", exact=True).click()
    tab.get_by_label("distance(n1=3, n2=2)", exact=True).first.click(force=True)
    expect(tab.get_by_role("strong").filter(has_text="distance(n1=3, n2=2)")).to_be_visible()
    tab.reload()
    tab.get_by_label("Save as a system").fill("tea-cuts")
    tab.get_by_role("button", name="Save", exact=True).click()
    expect(tab.get_by_text("Saved tea-cuts.")).to_be_visible()

    tab.goto(f"{server.url}/evaluate?dataset=tea&systems=tea-cuts&systems=distance(n1=3, n2=2)")
    rows = list(csv.reader(download(tab, "CSV").splitlines()))
    saved = next(row for row in rows if any(cell.startswith("tea-cuts") for cell in row[:3]))
    assert "closed" in saved
    assert "tea-cuts(n1=3.0, n2=2.0" in str(rows)


def test_the_diffs_panes_scroll_together_and_gold_is_fixed_from_there(server, tab):
    tab.set_viewport_size({"width": 1366, "height": 600})
    tab.goto(f"{server.url}/diff?dataset=demo&page=ja-town-office&system=local&layer=headings")
    panes = [tab.frame_locator(f".pane:nth-child({n}) iframe") for n in (1, 2)]
    for pane in panes:
        pane.locator(".mark").first.wait_for()
    panes[0].locator("html").evaluate("(root) => root.scrollTo(0, 150)")
    expect(panes[1].locator("html")).to_have_js_property("scrollTop", 150)

    tab.keyboard.press("n")
    expect(tab.get_by_role("combobox", name="Page")).to_have_value(re.compile("ja-university-lab"))
    tab.locator(IDLE).wait_for()
    tab.keyboard.press("f")
    tab.locator(".canvas[data-page='ja-university-lab']").wait_for()
    assert "author=gold" in tab.url
