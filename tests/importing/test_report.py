"""An import accounts for every file, and takes no page for another."""

from io import BytesIO

import pytest

from midashi_workbench.importing import Options, import_paths
from midashi_workbench.store.datasets import Dataset
from tests.importing.pages import import_files, png, run_import, texts, write_files


def upload(workspace, files, **options):
    dataset = Dataset(workspace, "pages")
    uploads = [(n, BytesIO(d.encode() if isinstance(d, str) else d)) for n, d in files.items()]
    return dataset, import_paths(dataset, [], Options(**options), uploads=uploads)


def results(report):
    return {outcome.source: outcome.result for outcome in report.outcomes}


def test_every_file_of_a_folder_has_a_line_or_is_part_of_a_page(workspace):
    files = {
        "a.html": "<p>a<img src=img/used.png>",
        "img/used.png": png(),
        "img/photo.JPG": b"\xff\xd8\xff",
        "news.php": "<div>News</div>",
        "config.php": "<?php $a = 1;",
        "slides.pptx": b"PK\x03\x04",
        "pages.csv": "file,category\na.html,shop",
        "prices.csv": "tea,price\nsencha,3",
        "links.csv": "url,visits\nhttps://absent.invalid/,3",
    }
    icons = {f"icons/{number}.png": png() for number in range(11)}
    dataset, report = import_files(workspace, files | icons)
    assert results(report) == {
        **dict.fromkeys(("in/a.html", "in/news.php"), "added"),
        "in/pages.csv": "updated",
        **dict.fromkeys(("in/img/photo.JPG", "in/config.php", "in/slides.pptx"), "skipped"),
        **dict.fromkeys(("in/prices.csv", "in/links.csv", "in/icons"), "skipped"),
    }
    assert dataset.entry("a").category == "shop"


def test_an_upload_names_its_unused_photo_and_calls_its_home_page_index(workspace):
    files = {"index.html": "<p>a<img src=used.png>", "used.png": png(), "photo.png": png()}
    dataset, report = upload(workspace, files)
    assert results(report) == {"index.html": "added", "photo.png": "skipped"}
    assert list(texts(dataset)) == ["index"]
    assert upload(workspace, {"photo.png": png()})[1].summary == "1 skipped"


MENU = "<a href=/>Home</a> <a href=/shop>Our shop</a> <a href=/us>About the family</a>"
TEA = f"<title>Tea</title>{MENU}<h1>Green tea</h1><p>Sencha is steamed and rolled."


@pytest.mark.parametrize("name", ["index.html", "saved/index.php", "about.htm"])
@pytest.mark.parametrize(
    ("other", "result"),
    [
        (
            "<title>Tea</title><a href=/>Home</a><h1>Used cars</h1><p>Low mileage, one owner.",
            "added",
        ),
        (f"<title>Cups</title>{MENU}<h1>Red cups</h1><p>They are glazed and fired twice.", "added"),
        (TEA.replace("Sencha is steamed and rolled", "Matcha is ground"), "updated"),
        (TEA.replace("Tea", "Teas") + "<p>New", "updated"),
    ],
)
def test_a_page_replaces_only_a_namesake_that_reads_much_the_same(workspace, name, other, result):
    upload(workspace, {name: TEA})
    dataset, report = upload(workspace, {name: other}, update=True)
    assert (report.outcomes[0].result, len(dataset.entries())) == (result, 1 + (result == "added"))
    assert ("too unlike" in report.outcomes[0].message) == (result == "added")


def test_home_pages_that_share_only_a_title_and_a_menu_are_not_one(workspace):
    menu = "<title>Home</title><a href=/>Home</a> <a href=c>Contact us</a>"
    upload(workspace, {"index.html": menu + "<p>We sell tea"})
    _, report = upload(workspace, {"index.html": menu + "<p>We mend bikes"}, update=True)
    assert report.summary == "1 added"


def test_a_page_of_another_folder_replaces_no_namesake(workspace, tmp_path):
    write_files(tmp_path, {"tea/about.html": TEA, "cars/about.html": "<p>Used cars"})
    run_import(workspace, tmp_path / "tea")
    assert run_import(workspace, tmp_path / "cars", update=True)[1].summary == "1 added"


def test_of_several_home_pages_the_right_one_is_replaced(workspace):
    upload(workspace, {"index.html": TEA})
    upload(workspace, {"index.html": "<p>Used cars"})
    dataset, _ = upload(workspace, {"index.html": TEA + "<p>New"}, update=True)
    assert (texts(dataset)["index"][-3:], texts(dataset)["index-2"]) == ("New", "Usedcars")


def test_a_garbled_home_page_is_replaced_in_its_right_encoding(workspace):
    page = {"index.html": "<p>緑茶".encode("euc-jp")}
    upload(workspace, page, encoding="windows-1252")
    assert texts(upload(workspace, page, encoding="euc-jp", update=True)[0]) == {"index": "緑茶"}
