"""The Datasets screen, in Chromium."""

import zipfile
from threading import Event

from playwright.sync_api import expect

from midashi_workbench.store.datasets import Dataset
from midashi_workbench.store.gold import read_gold
from midashi_workbench.store.people import invite
from tests.importing.mocks import Listener, Site
from tests.importing.pages import png, write_files
from tests.serving import Server


def submit(tab, name):
    tab.get_by_label("Into dataset", exact=True).fill(name)
    tab.get_by_role("button", name="Import pages").click()


def choose(tab, name):
    tab.get_by_role("radio", name=name, exact=True).click()


def test_from_upload_to_export(server, tab, tmp_path):
    files = {
        "shop/index.html": "<h2>Tea</h2><img src=img/a.png><img src=gone.png>",
        "shop/img/a.png": png(),
    }
    write_files(tmp_path, files | {"*empty*.html": "", "news.html": "<p>News"})
    dataset = Dataset(server.workspace, "uploaded")
    tab.goto(f"{server.url}/datasets?part=import")
    tab.locator("input[type=file]").set_input_files(
        [tmp_path / "news.html", tmp_path / "*empty*.html"]
    )
    expect(tab.get_by_role("button", name="Remove news.html")).to_be_visible()
    submit(tab, "uploaded")
    expect(tab.get_by_text("uploaded: 1 added, 1 failed.")).to_be_visible()
    expect(tab.get_by_role("row", name="*empty*.html")).to_contain_text("the file is empty")

    choose(tab, "Folder")
    tab.locator("input[webkitdirectory]").set_input_files(tmp_path / "shop")
    expect(tab.get_by_role("button", name="Remove shop/")).to_have_count(2)
    submit(tab, "uploaded")
    expect(tab.get_by_text("uploaded: 1 added.")).to_be_visible()

    choose(tab, "URLs")
    with Site({"/live": "<p>Live"}) as site:
        tab.get_by_label("Addresses, one a line").fill(f"{site.url}/live")
        submit(tab, "uploaded")
        expect(tab.get_by_role("row", name="/live")).to_contain_text("added")

    dataset.set_splits({"shop": "closed"})
    choose(tab, "Splits")
    tab.get_by_role("combobox", name="Sites to move to open").click()
    tab.get_by_role("option", name="shop").click()
    tab.keyboard.press("Escape")
    tab.get_by_role("button", name="Move to open").click()
    expect(tab.get_by_text("Moved 1 site to the open set.")).to_be_visible()
    assert dataset.entry("shop").split == "open"

    choose(tab, "Pages")
    tab.get_by_role("link", name="shop", exact=True).click()
    expect(tab.locator("code")).to_have_text("gone.png")
    tab.get_by_role("button", name="Remove", exact=True).click()
    expect(tab.get_by_text("2 pages from 2 sites")).to_be_visible()

    tab.get_by_role("button", name="Export").click()
    with tab.expect_download() as download:
        tab.get_by_role("button", name="Pages and gold").click()
    assert zipfile.ZipFile(download.value.path()).read("uploaded/news/page.html") == b"<p>News"


def test_a_shared_server_reads_no_path_and_no_private_address(workspace, tab):
    secret = invite(workspace, "lead", "curator")
    with Server(workspace, "--sign-in") as server, Listener() as private:
        tab.request.post(f"{server.url}/join", headers={"X-Midashi-Secret": secret})
        tab.goto(f"{server.url}/datasets")
        expect(tab.get_by_text("Import your first pages")).to_be_visible()
        choose(tab, "URLs")
        expect(tab.get_by_role("radio", name="Path")).to_have_count(0)
        tab.get_by_label("Addresses, one a line").fill(private.url)
        submit(tab, "mine")
        expect(tab.get_by_text("is not a public address")).to_be_visible()
        assert private.accepted == 0


def test_an_import_outlives_its_screen_and_leaves_no_option_behind(server, tab):
    dataset, arrived, may_answer = Dataset(server.workspace, "slow"), Event(), Event()

    def slow():
        arrived.set()
        may_answer.wait(120)
        return "<h2>Slow</h2>"

    def start(*paths):
        choose(tab, "URLs")
        tab.get_by_label("Addresses, one a line").fill("\n".join(site.url + path for path in paths))
        submit(tab, "slow")

    routes = {"/slow": slow, "/later": slow, "/never": "<p>Never", "/shell": "<div></div>"}
    with Site(routes) as site:
        tab.goto(f"{server.url}/datasets?part=import")
        tab.get_by_text("Options").click()
        tab.get_by_label("Titles").fill("h2")
        start("/slow", "/shell")
        assert arrived.wait(60)
        choose(tab, "Splits")
        expect(tab.get_by_text("Lock the split")).to_be_visible()
        expect(tab.get_by_text("Importing into slow")).to_be_visible()
        may_answer.set()
        expect(tab.get_by_text("slow: 1 added, 1 failed.")).to_be_visible()
        tab.get_by_role("button", name="See the report").click()
        expect(tab.get_by_role("row", name="/shell")).to_contain_text("the option “Run the pages")
        expect(tab.get_by_label("Titles")).to_have_value("")
        assert read_gold(dataset, dataset.entries()[0].id).by_layer

        may_answer.clear()
        start("/later", "/never")
        tab.get_by_role("button", name="Cancel").click()
        expect(tab.get_by_role("button", name="Cancel")).to_be_disabled()
        may_answer.set()
        expect(tab.get_by_text("Stopped early.")).to_be_visible()
        tab.reload()
        expect(tab.get_by_text("Stopped early.")).to_be_visible()
    assert "/never" not in site.paths
