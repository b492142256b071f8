"""What a new user meets: an empty folder, few finished pages, and the browser's own buttons."""

import re

import pytest
from playwright.sync_api import expect

from midashi.errors import MidashiError
from midashi.structure import Segment, Structure
from midashi_workbench.evaluation.tuning.search import Search, tune
from midashi_workbench.importing import Options, import_paths
from midashi_workbench.store.annotations import authors
from midashi_workbench.store.datasets import Dataset
from tests.annotate.screen import SHOP, Screen, dataset_of, numbered_lines
from tests.datasets import write_gold
from tests.journeys.test_main_job import IDLE, go_to
from tests.serving import midashi


def partly_marked(workspace, folder):
    """Four pages, of which b and d have gold segments."""
    dataset = dataset_of(workspace, folder, **{name: numbered_lines(3, name) for name in "abcd"})
    for page_id in "bd":
        write_gold(dataset, page_id, Structure(segments=(Segment((0, 6)),)), "A test")
    return dataset


def test_a_command_finds_the_demo_in_an_empty_folder(tmp_path):
    assert midashi("dataset", "list", "--dataset", "mine", cwd=tmp_path).returncode == 1
    assert not any(tmp_path.iterdir())
    assert "ja-recipe" in midashi("dataset", "list", "--dataset", "demo", cwd=tmp_path).stdout


def test_a_page_read_in_the_wrong_encoding_is_reported_and_can_be_mended(workspace, tmp_path):
    markup = "<meta charset=shift_jis><title>お知らせ</title><p>本日は晴天なり。明日は休業します。"
    for name, encoding in (("wrong", "utf-8"), ("right", "shift_jis")):
        (tmp_path / f"{name}.html").write_bytes(f"{markup}<p>{name}".encode(encoding))
    dataset, wrong = Dataset(workspace, "notices"), tmp_path / "wrong.html"

    report = import_paths(dataset, [wrong, tmp_path / "right.html"], Options(encoding="shift_jis"))
    notes = {outcome.entry.id: outcome.message for outcome in report.outcomes}
    assert "garbled as Shift_JIS" in notes["wrong"]
    assert not notes["right"]

    import_paths(dataset, [wrong], Options(update=True))
    assert dataset.entry("wrong").title == "お知らせ"


def test_tuning_says_when_all_the_gold_is_in_the_open_set(workspace, tmp_path):
    dataset = partly_marked(workspace, tmp_path)
    dataset.set_splits(dict.fromkeys(dataset.splits(), "open"))
    with pytest.raises(MidashiError, match="The open set has 2 such pages"):
        tune(Search(dataset, "distance", {"n1": "1:2"}))
    with pytest.raises(MidashiError, match="Mark repeats on the Annotate screen"):
        tune(Search(dataset, "repeats", {"threshold": "-1:0"}))


def test_the_diff_keeps_to_pages_with_gold(server, tab, tmp_path):
    dataset = partly_marked(server.workspace, tmp_path)
    diff = f"{server.url}/diff?dataset={dataset.name}&system=distance"
    page = tab.get_by_role("combobox", name="Page")
    tab.goto(diff)
    expect(page).to_have_value("b · b")
    tab.get_by_role("button", name="Previous page").click()
    expect(page).to_have_value("d · d")

    tab.goto(f"{diff}&page=c")
    tab.get_by_role("button", name="Next page with gold").click()
    expect(page).to_have_value("d · d")


def test_fixing_ones_own_gold_keeps_unfinished_layers_in_view(server, tab, tmp_path):
    dataset = dataset_of(server.workspace, tmp_path, shop=SHOP)
    screen = Screen(tab, server, dataset, "shop").ready()
    screen.click("Brewing")
    screen.press("m", "3", "m", "1", "d")
    screen.saved()
    go_to(tab, "Diff")
    tab.get_by_role("button", name="Fix the gold").click()
    screen.ready().press("3")
    expect(screen.outline).to_have_text([re.compile("Brewing")])
    assert authors(dataset, "shop") == ["me"]


def test_back_returns_to_each_screen_as_it_was_left(server, tab):
    tab.goto(f"{server.url}/tune?dataset=demo")
    tab.get_by_role("textbox", name="n1").fill("2:3")
    tab.keyboard.press("Enter")
    plan = tab.get_by_text("Search tries 24 settings")
    expect(plan).to_be_visible()
    go_to(tab, "Diff")
    next_error = tab.get_by_role("button", name="Next error")
    next_error.wait_for()
    tab.locator(IDLE).wait_for()
    tab.keyboard.press("f")
    tab.locator(".canvas[data-page]").wait_for()

    tab.go_back()
    expect(next_error).to_be_visible()
    tab.go_back()
    expect(plan).to_be_visible()
    expect(tab).to_have_title("Tune · Midashi")
    tab.go_forward()
    expect(next_error).to_be_visible()

    go_to(tab, "Tune")
    expect(plan).to_be_visible()
    expect(tab).to_have_url(re.compile("grid=n1%3D2%3A3"))
