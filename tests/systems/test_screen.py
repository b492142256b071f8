"""Adding, naming and removing a system on Evaluate, in Chromium."""

from playwright.sync_api import expect

from midashi_workbench.store.systems import display_names, predictions_names
from tests.datasets import small_dataset


def test_markdown_files_become_a_system_that_can_be_named_and_removed(server, tab):
    small_dataset(server.workspace, "managed")
    tab.goto(f"{server.url}/evaluate?dataset=managed&systems=tags")
    tab.get_by_role("button", name="Options").click()
    tab.get_by_text("Add, rename or remove systems").click()
    markdown = b"# Title\n\ntext\n\n## Part"
    files = [{"name": f"{page}.md", "mimeType": "text/plain", "buffer": markdown} for page in "abc"]
    tab.locator("input[type=file]").set_input_files(files)
    expect(tab.get_by_text("c.md")).to_be_visible()
    tab.get_by_role("button", name="Add", exact=True).click()
    expect(tab.get_by_text("Give these files a name")).to_be_visible()
    tab.get_by_role("textbox", name="Name", exact=True).fill("converted")
    tab.get_by_role("button", name="Add", exact=True).click()
    expect(tab.get_by_role("row").filter(has_text="converted").first).to_contain_text("1.000")

    tab.get_by_role("tab", name="Name or remove one").click()
    tab.get_by_label("Display name").fill("My *tool*")
    tab.get_by_role("button", name="Save the name").click()
    expect(tab.get_by_role("row").filter(has_text="My *tool*").first).to_be_visible()
    tab.get_by_role("button", name="Remove the system").click()
    expect(tab.get_by_role("row").filter(has_text="My *tool*")).to_have_count(0)
    assert "converted" not in [
        *predictions_names(server.workspace),
        *display_names(server.workspace),
    ]
