"""The small linked pages: nothing is lost, all can be reached, and nothing runs or connects."""

import base64
import random
import re
import socket
from zipfile import ZipFile

import pytest
from hypothesis import given
from hypothesis import strategies as st
from playwright.sync_api import expect

from midashi.output.small_screen import MENU_SIZE, rebuild
from midashi.page import parse_page
from midashi.structure import Content, Segment, Structure
from midashi.systems import load_system
from midashi_workbench.importing import import_paths
from midashi_workbench.importing.snapshot import freeze
from midashi_workbench.store.datasets import Dataset
from tests.importing.mocks import Listener
from tests.serving import midashi

GIF = base64.b64decode("R0lGODlhAQABAIAAAAAAAAAAACH5BAEAAAAALAAAAAABAAEAAAICRAEAOw==")


def main_of(small):
    return parse_page(small.html).document.select_one("main")


def text_of(small):
    return "".join(main_of(small).text.split())


def whole(markup, **options):
    (small,) = rebuild(parse_page(markup), Structure(), **options)
    return small


def leaves(pages):
    menus = {small.menu for small in pages}
    return [small for small in pages if small.file not in menus]


def test_a_segment_tree_becomes_short_menus_that_reach_every_page():
    page = parse_page(
        "".join(f"{'<div>' * (n % 7)}<p>第{n}節</p>{'</div>' * (n % 7)}" for n in range(60))
    )
    segments = load_system("distance").with_settings({"n1": 0})(page).segments
    pages = rebuild(page, Structure(segments=tuple(segments)))
    listed = {small.file: [a.attr("href") for a in main_of(small).select("a")] for small in pages}
    assert pages[0].file == "index.html"
    assert sorted(file for files in listed.values() for file in files) == sorted(list(listed)[1:])
    assert max(map(len, listed.values())) == MENU_SIZE
    assert [text_of(small) for small in leaves(pages)] == [f"第{n}節" for n in range(60)]


@given(st.lists(st.integers(0, 24), max_size=12))
def test_all_text_is_kept_once_wherever_segments_start_and_end(edges):
    page = parse_page(
        "<h1>Two words</h1><p>a <b>bc</b> def<a href=x>gh ij</a></p><p>日本語の文章</p>"
    )
    edges = sorted({min(edge, len(page.text)) for edge in edges})
    segments = [Segment(span=span) for span in zip(edges[::2], edges[1::2], strict=False)]
    assert (
        "".join(map(text_of, leaves(rebuild(page, Structure(segments=tuple(segments))))))
        == page.text
    )


def test_spaces_hidden_text_and_markup_in_text():
    small = whole("<p>one <b>two</b> th<i>ree</i><span hidden>secret</span> &lt;script&gt;</p>")
    assert main_of(small).text.split() == ["one", "two", "three", "<script>"]


def test_the_main_content_leads():
    page = parse_page("<p>Menu<p>First<p>Second<p>Footer")
    segments = tuple(Segment(span=line.span) for line in page.lines)
    pages = rebuild(page, Structure(segments=segments, content=(Content(span=(4, 15)),)))
    order = ["First", "Second", "Menu", "Footer"]
    assert [text_of(small) for small in leaves(pages)] == order
    assert [link.text for link in main_of(pages[0]).select("a")] == order


def test_buttons_and_menus_keep_their_labels():
    small = whole(
        "<p>Size <select><option>Small<option>Large</select><input type=submit value=Order>"
        "<a href=/cart aria-label=Cart><svg></svg></a><input type=hidden value=secret>"
    )
    assert main_of(small).text == "Size Small / Large Order Cart"


def test_code_keeps_its_lines():
    code = "if a < b:\n    go()"
    assert main_of(whole(f"<pre>{code.replace('<', '&lt;')}</pre>")).select_one("pre").text == code


def test_a_data_table_keeps_its_columns():
    rows = [["", "Mon", "Tue"], ["Rain", "", "4"], ["Sun", "7", "2"]]
    head = "".join(f"<th>{cell}" for cell in rows[0])
    body = "".join("<tr>" + "".join(f"<td>{cell}" for cell in row) for row in rows[1:])
    table = main_of(whole(f"<table border=1><tr>{head}{body}</table>"))
    assert [[cell.text for cell in row.select("td, th")] for row in table.select("tr")] == rows


def test_links_to_the_web_are_kept_only_when_asked_for():
    markup = "<p><a href='/a?b=1&c'>one</a> and <a href='javascript:go()'>two</a></p>"
    assert not main_of(whole(markup, url="https://example.org/")).select("a")
    kept = main_of(whole(markup, url="https://example.org/", links=True)).select("a")
    assert [link.attr("href") for link in kept] == ["https://example.org/a?b=1&c"]


def test_images_come_along_even_when_the_snapshot_shares_them():
    image = GIF + random.Random(0).randbytes(40_000)
    original = parse_page("<p>Text</p>" + "<p><img src=a.gif alt=A></p>" * 3)
    small = whole(freeze(original, "http://example.org/", lambda url: image).data)
    assert len(main_of(small).select("img")) == 3
    assert small.html.count(base64.b64encode(image).decode()) == 2
    assert main_of(whole("<p><img src=http://example.org/a.gif alt=Gone></p>")).text == "Gone"


def test_the_command_writes_a_zip_and_overwrites_nothing(demo_workspace, tmp_path):
    archive = tmp_path / "small.zip"
    arguments = "phone", "ja-recipe", "--dataset", "demo", "--workspace", demo_workspace.root
    assert midashi(*arguments, "--system", "gold", "-o", archive).returncode == 0
    assert ZipFile(archive).namelist()[:2] == ["index.html", "1.html"]
    for taken in (archive, tmp_path):
        assert "is there already" in midashi(*arguments, "-o", taken).stderr
    assert "gives no segments" in midashi(*arguments, "--system", "tags", "-o", "x").stderr


@pytest.fixture
def hostile(tmp_path):
    """A page full of ways to run code and reach a server, and the count of its connections."""
    with Listener() as mock:
        url = f"{mock.url}/"
        path = tmp_path / "hostile.html"
        path.write_text(
            f"""<title>&lt;img src={url}&gt;</title><link rel=preconnect href={url}>
            <link rel=stylesheet href={url}><meta http-equiv=refresh content="0;url={url}">
            <div><div><div><div><h1>First &lt;img src={url}&gt;</h1><script>top.ran = 1</script>
            <p style="background:url({url})"><a href={url} ping={url}>Outside</a> text
            <img src={url} onerror="top.ran = 1" alt='"><img src={url}>'><iframe src={url}></iframe>
            </div></div></div></div><footer><h2>Last</h2>{"<p>more</p>" * 40}</footer>"""
        )
        socket.create_connection(mock.socket.getsockname()).close()
        assert mock.accepted == 1
        yield path, lambda: mock.accepted - 1


def browse(screen):
    screen.get_by_role("link", name=re.compile("First")).click()
    screen.get_by_text("Outside").click()
    screen.get_by_role("link", name="Next").click()
    expect(screen.get_by_text("more").first).to_be_visible()
    screen.get_by_role("link", name="Menu").click()
    expect(screen.get_by_role("listitem").first).to_contain_text("First <img")


def test_the_export_runs_nothing_and_opens_no_connection(hostile, tab, tmp_path):
    path, connections = hostile
    assert midashi("phone", path, "-o", tmp_path / "out", cwd=tmp_path).returncode == 0
    tab.goto((tmp_path / "out" / "index.html").as_uri())
    browse(tab)
    assert not any("<script" in file.read_text("utf-8") for file in (tmp_path / "out").iterdir())
    assert connections() == 0

    addresses = tmp_path / "addresses.txt"
    addresses.write_text(re.search(r"http://[\d.:]+/", path.read_text())[0])
    assert "not a saved web page" in midashi("phone", addresses, "-o", tmp_path / "x").stderr
    assert connections() == 0


def test_the_preview_runs_nothing_and_opens_no_connection(hostile, server, tab):
    path, connections = hostile
    import_paths(Dataset(server.workspace, "small-screen"), [path])
    tab.goto(f"{server.url}/phone?dataset=small-screen")
    browse(tab.frame_locator(".phone iframe"))
    assert tab.locator(".phone iframe").bounding_box()["width"] == 360
    tab.get_by_role("button", name="Export").click()
    with tab.expect_download() as download:
        tab.get_by_role("button", name="Linked pages").click()
    assert "index.html" in ZipFile(download.value.path()).namelist()
    assert tab.evaluate("window.ran") is None
    assert connections() == 0
