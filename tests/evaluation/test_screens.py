import json
import re
from urllib.parse import parse_qsl, urlsplit

from playwright.sync_api import expect

from midashi.output.predictions import prediction
from midashi_workbench.store.open_set import open_uses
from tests.evaluation.datasets import GOLD, small_dataset

HEADINGS = re.compile("^Headings")


def test_from_a_miss_count_to_its_place_in_the_diff(server, tab):
    dataset = small_dataset(server.workspace, "evaluated")
    tab.goto(f"{server.url}/evaluate?dataset=evaluated&systems=tags&statistics=true")
    tab.get_by_role("figure", name=HEADINGS).get_by_role("link", name="1").click()
    dialog = tab.get_by_role("dialog")
    expect(dialog).to_contain_text("Missed (1)")
    assert len(open_uses(dataset)) == 1

    tab.reload()
    dialog.get_by_role("link", name="Part").click()
    tab.wait_for_url(re.compile("/diff"))
    query = dict(parse_qsl(urlsplit(tab.url).query))
    assert query.items() >= {"page": "b", "system": "tags", "layer": "headings", "at": "9"}.items()
    marked = tab.frame_locator("iframe").last.locator(".mark.current[data-label]")
    expect(marked).to_have_attribute("data-label", re.compile("Miss"))


def test_uploaded_predictions_join_a_downloaded_table_and_a_repeatable_run(server, tab):
    dataset = small_dataset(server.workspace, "predicted")
    lines = [json.dumps(prediction(dataset.page(name), GOLD, name)) for name in "abc"]
    file = {"name": "rival.jsonl", "mimeType": "text/plain", "buffer": "\n".join(lines).encode()}
    tab.goto(f"{server.url}/evaluate?dataset=predicted&systems=tags")
    table = tab.get_by_role("figure", name=HEADINGS)
    expect(table).to_be_visible()
    tab.get_by_role("button", name="Options").click()
    tab.get_by_text("Add a predictions file").click()
    with tab.expect_response(re.compile("upload_file")):
        tab.locator("input[type=file]").set_input_files(file)
    tab.get_by_role("button", name="Add", exact=True).click()
    expect(table).to_contain_text("rival")
    expect(tab.locator("[data-test-script-state=notRunning]")).to_be_attached()

    tab.keyboard.press("Escape")
    tab.get_by_role("button", name="Download").click()
    with tab.expect_download() as download:
        tab.get_by_role("button", name="LaTeX").click()
    assert "closed & rival & 2 & 4 & 0 & 0 & 1.000" in download.value.path().read_text()

    tab.goto(f"{server.url}/runs?dataset=predicted")
    tab.get_by_role("button", name="Repeat").click()
    expect(tab.get_by_text("The figures are those on record.")).to_be_visible()


def test_a_diff_on_the_open_set_is_logged(server, tab):
    dataset = small_dataset(server.workspace, "peeked")
    for page_id, uses in (("a", []), ("c", ["diff tags"])):
        tab.goto(f"{server.url}/diff?dataset=peeked&page={page_id}&system=tags&against=gold")
        expect(tab.frame_locator("iframe").first.get_by_text(f"about {page_id}")).to_be_visible()
        assert [use.what for use in open_uses(dataset)] == uses
