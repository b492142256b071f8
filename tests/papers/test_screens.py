"""Inspect and Experiments, in Chromium."""

import gc
import io

import pytest
from playwright.sync_api import expect

from midashi.errors import MidashiError
from midashi_workbench.importing import import_paths
from midashi_workbench.importing.loose_pages import LoosePages, loose_dataset
from midashi_workbench.store.datasets import Dataset, dataset_names

RECORD = "<div><p><b>{}</b></p><p>{}の説明です。</p>{}<p><small>今日</small></p></div>"
PAGE = "<meta charset=shift_jis><title>果物</title>" + "".join(
    RECORD.format(name, name, "<p><a href=x>写真</a></p>" * (name == "ぶどう"))
    for name in ("りんご", "みかん", "ぶどう")
)


def painted(tab):
    return tab.frame_locator(".pane iframe").locator("#marks .mark")


def test_inspect_shows_each_step_and_follows_the_sliders(server, tab, tmp_path):
    (tmp_path / "fruit.html").write_text(PAGE, "shift_jis")
    import_paths(Dataset(server.workspace, "inspected"), [tmp_path / "fruit.html"])
    tab.goto(f"{server.url}/inspect?dataset=inspected&system=repeats")
    blocks = tab.locator(".string .block")
    expect(blocks).to_have_text(["012", "012", "0132"])
    expect(painted(tab)).to_have_count(3)

    tab.get_by_title("Line 4: みかん").click()
    expect(tab.locator("output")).to_have_text("Score -3.75: alike")
    expect(tab.locator(".column.differs")).to_have_text("–3-15gap")
    expect(tab.locator(".why")).to_be_hidden()
    for field, line in ("A from", "1"), ("A to", "2"), ("B from", "4"), ("B to", "5"):
        tab.get_by_label(f"{field} line").fill(line)
    expect(tab.locator(".why")).to_contain_text("line 3 stands between them")
    tab.get_by_title("Line 4: みかん").click()
    tab.get_by_label("threshold slider").fill("-3")
    expect(tab.locator("output")).to_have_text("Score -3.75: not alike")
    expect(painted(tab)).to_have_count(2)
    tab.get_by_label("B to line").fill("99")
    expect(tab.locator(".columns")).to_contain_text("1 to 10")
    tab.get_by_role("spinbutton", name="gap").fill("3")
    expect(tab.get_by_role("alert")).to_contain_text("Bad parameter")
    tab.get_by_role("spinbutton", name="gap").fill("-5")

    tab.get_by_role("tab", name="Headings").click()
    row = tab.get_by_role("row").filter(has_text="ぶどう")
    expect(row).to_contain_text("wholly emphasised")

    tab.get_by_role("tab", name="Lines").click()
    expect(tab.get_by_role("columnheader")).to_have_count(3 + 14)
    tab.frame_locator(".pane iframe").get_by_text("写真").click()
    expect(tab.locator(".row[aria-current]")).to_contain_text("写真")

    tab.get_by_role("tab", name="Distance").click()
    expect(painted(tab)).to_have_count(1)
    tab.get_by_label("N1 slider").fill("1.5")
    expect(painted(tab)).to_have_count(3)
    expect(tab.get_by_role("img", name="Tag depth")).to_be_visible()


def test_inspect_opens_on_learned_and_explains_a_line(server, tab, tmp_path):
    text = "<p>The ferry sails all year, and leaves the harbour on every hour of the day.</p>"
    (tmp_path / "ferry.html").write_text(f"<h1>Ferry</h1>{text}<h2>Fares</h2>{text}")
    import_paths(Dataset(server.workspace, "explained"), [tmp_path / "ferry.html"])
    tab.goto(f"{server.url}/inspect?dataset=explained")
    answered = tab.get_by_role("row").filter(has_text="Yes")
    expect(answered).to_contain_text(["Ferry", "Fares"])
    tab.frame_locator(".pane iframe").get_by_text("Fares").click()
    expect(tab.locator(".row[aria-current]")).to_contain_text("Fares")
    expect(tab.locator(".weight.green").first).to_be_visible()
    tab.get_by_label("question").select_option("content")
    expect(answered).to_have_count(4)
    tab.get_by_label("question").select_option("repeat")
    expect(answered).not_to_have_count(4)
    tab.frame_locator(".pane iframe").get_by_text("Ferry", exact=True).click()
    expect(tab.locator(".reasons")).to_contain_text("no candidate")


def test_inspect_takes_a_page_that_is_in_no_dataset(server, tab):
    tab.goto(f"{server.url}/inspect?dataset=demo&system=repeats")
    tab.get_by_role("button", name="Upload").click()
    before = dataset_names(server.workspace)
    file = {"name": "果物.html", "mimeType": "text/html", "buffer": PAGE.encode("shift_jis")}
    tab.locator("input[type=file]").set_input_files(file)
    expect(tab.frame_locator(".pane iframe").get_by_text("みかんの説明です。")).to_be_visible()
    expect(tab.locator(".string .block")).to_have_text(["012", "012", "0132"])
    assert dataset_names(server.workspace) == before


def test_an_upload_is_deleted_once_nobody_holds_it():
    loose = LoosePages(uploads=[("a.html", io.BytesIO(b"<p>Text"))])
    name, folder = loose.name, loose_dataset(loose.name).folder
    assert folder.exists()
    del loose
    gc.collect()
    assert not folder.exists()
    with pytest.raises(MidashiError, match="Upload it again"):
        loose_dataset(name)
    with pytest.raises(MidashiError, match=r"empty\.html"):
        LoosePages(uploads=[("empty.html", io.BytesIO())])


def test_experiments_run_and_download(server, tab):
    tab.goto(f"{server.url}/experiments?dataset=demo&set=closed")
    tab.get_by_role("button", name="Run", exact=True).click()
    expect(tab.get_by_text("Pages by their best N1")).to_be_visible()
    tab.get_by_label("Ties", exact=False).first.click()
    tab.get_by_role("option", name="counts in full").click()
    expect(tab.get_by_text("follow the rule all")).to_be_visible()
    tab.get_by_test_id("stPopoverButton").click()
    with tab.expect_download() as download:
        tab.get_by_role("button", name="LaTeX").click()
    assert "Pages whose best cell" in download.value.path().read_text("utf-8")

    tab.goto(f"{server.url}/experiments?dataset=demo&experiment=census")
    tab.get_by_role("button", name="Run", exact=True).click()
    expect(tab.get_by_role("row").filter(has_text="All pages")).to_contain_text("12")
