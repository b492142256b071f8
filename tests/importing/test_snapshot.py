"""A snapshot is the same page as its original."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from midashi.errors import PageError
from midashi.page import parse_page, read_page
from midashi.systems import BUILT_IN, load_system
from midashi_workbench.importing.snapshot import freeze
from tests.importing.pages import import_files, png, run_import, text_in_browser, tree_of

AWKWARD = {
    "link in a link": "<a href=1>a<table><a href=2>b</a><tr><td>c</table>d",
    "form in a form": "<form><div></form><form><p>a</form></div>b",
    "heading in a heading": "<h1><b><h2>a</b>b</h2>c",
    "crossed": "<p><b>a<i>b<p>c</b>d</i>",
    "pre with blank lines": "<pre>\n\na&#13;b\n\nc</pre><textarea>\n\n<b></textarea>",
    "raw text": "<p>a<xmp><b>&amp;</xmp><plaintext></p><img src=x>",
    "text after the end": "<html><body><p>a</p></body></html>after<p>more",
    "tracking image": "<head><noscript><img src=t></noscript><title>T</title></head><p>a",
    "content in unsafe elements": "<form><p>a</form><object data=x><p>b</object><blink>c</blink>",
    "emoji, marks and ruby": "<p>👩‍👩‍👧 か\u3099<ruby>𠮷<rp>(<rt>よし<rp>)</ruby>e\u0301",
    "svg and maths": "<p>a<svg><title/><style>b{}</style><![CDATA[<p>]]></svg><math><mi>x</math>",
    "comments": "<p>a<!-- x -->b<?pi?>c</p><table> <!-- --> d<tr><td>e</table>",
    "xhtml": '<html xmlns="http://www.w3.org/1999/xhtml"><script src="a"/><p>a</p></html>',
    "hidden input": '&hellip;<table><input type="hidden"><tr><td>a</table>',
    "hidden inputs": '<!--あ--><table><input type="hidden"><input type=HIDDEN><tr><td>a</table>',
    "image set": """<p style='background:image-set(url(a.png) 1x, "b.png" 2x)'>a""",
    "select": "<p>a<select><option>b<img src=c><div>d</select>e",
}

STYLED = {
    "site/page.html": """<!doctype html><title>Shop</title>
        <link rel=stylesheet href=css/main.css><link rel=stylesheet media=print href=css/print.css>
        <link rel="alternate stylesheet" title=Big href=css/print.css>
        <div class=head>Teas</div><a href="https://example.org/a.pdf" target=_blank>Prices</a>
        <img id=logo src=img/logo.png><img id=lost src=img/lost.png alt=Lost>
        <details name=faq><summary>Why?</summary><p>Because.</details>
        <details name=faq><summary>How?</summary><p id=so>So.</details>
        <iframe src=ad.html></iframe><p>Steamed and rolled.<p>Grown in shade.""",
    "site/css/main.css": """@import "parts/big.css" screen; @import url(gone.css);
        a[href^="https"][target=_blank] { font-weight: bold }
        .head::after { content: "</style><b>" } .head { background: url('../img/logo.png') }""",
    "site/css/parts/big.css": '@import "../main.css"; .head { font-size: 30px; color: #c00',
    "site/css/print.css": ".head { display: none }",
    "site/img/logo.png": png(50, 30),
}


def frozen(markup):
    original = parse_page(markup)
    return original, parse_page(freeze(original).data)


@pytest.mark.parametrize("name", AWKWARD)
def test_text_and_tree_survive_and_freezing_again_changes_nothing(name):
    original, snapshot = frozen(AWKWARD[name])
    assert snapshot.text == original.text != ""
    assert tree_of(snapshot) == tree_of(original)
    assert freeze(snapshot).data == snapshot.source


def test_chromium_reads_the_same_text_with_scripts_on(tab, tmp_path):
    for name, markup in AWKWARD.items():
        original, snapshot = frozen(markup)
        (path := tmp_path / "snapshot.html").write_bytes(snapshot.source)
        tab.goto(path.as_uri())
        assert text_in_browser(tab) == original.text, name


def test_every_system_gives_the_same_result(workspace):
    dataset, _ = import_files(workspace, STYLED)
    original, snapshot = (
        read_page(workspace.root.parent / "in/site/page.html"),
        dataset.page("site"),
    )
    assert snapshot.lines == original.lines
    assert (original.lines[0].size, original.lines[1].text) == (30, "Prices Lost")
    for name in BUILT_IN:
        assert load_system(name)(snapshot) == load_system(name)(original), name


def test_styles_and_images_are_inside_and_missing_ones_are_listed(workspace, tab):
    dataset, _ = import_files(workspace, STYLED)
    assert dataset.provenance("site").missing_assets == ("gone.css", "img/lost.png")
    assert dataset.entry("site").missing_count == 2
    tab.goto(dataset.snapshot_path("site").as_uri())

    def style(selector, name):
        return tab.eval_on_selector(selector, f"e => getComputedStyle(e).{name}")

    assert (style(".head", "fontSize"), style(".head", "color")) == ("30px", "rgb(204, 0, 0)")
    assert style(".head", "backgroundImage").startswith('url("data:image/png')
    assert style("a", "fontWeight") == "700"
    assert tab.eval_on_selector("#logo", "image => image.naturalWidth") == 50
    assert [style(s, "outlineStyle") for s in ("#logo", "#lost", "iframe")] == [
        "none",
        "dashed",
        "dashed",
    ]
    assert tab.get_by_text("Because.").is_visible()
    assert tab.get_by_text("So.", exact=True).is_visible()


def test_the_doctype_keeps_its_mode_and_a_hidden_page_shows(tab, tmp_path):
    transitional = '<!DOCTYPE HTML PUBLIC "-//W3C//DTD HTML 4.01 Transitional//EN"'
    for doctype, mode in {
        "": "BackCompat",
        "<?xml version='1.0'?><!-- saved --><!DOCTYPE html>": "CSS1Compat",
        f"{transitional}>": "BackCompat",
        f'{transitional} "http://www.w3.org/TR/html4/loose.dtd">': "CSS1Compat",
    }.items():
        hidden = "<style>html{visibility:hidden}body{display:none!important}</style>"
        (path := tmp_path / "page.html").write_bytes(frozen(f"{doctype}{hidden}<p>a")[1].source)
        tab.goto(path.as_uri())
        assert tab.evaluate("document.compatMode") == mode
        assert tab.locator("p").is_visible()


def test_an_image_used_many_times_is_not_copied_each_time(workspace, tab):
    image = png(120, 120)
    uses = "<img src=a.png><p style='background:url(a.png)'>x<table background=a.png><td>y</table>"
    dataset, _ = import_files(workspace, {"many.html": uses * 200, "a.png": image})
    assert dataset.snapshot_path("many").stat().st_size < 10 * len(image)
    tab.goto(dataset.snapshot_path("many").as_uri())
    assert tab.locator("img").last.bounding_box()["width"] == 120
    for tag in ("p", "table"):
        shown = tab.locator(tag).last.evaluate("e => getComputedStyle(e).backgroundImage")
        assert len(shown) > len(image)


def test_only_the_fonts_that_the_page_needs_are_embedded(workspace):
    faces = """<style>
        @font-face { src: url(kana.woff2), url(kana.ttf); unicode-range: U+3040-30FF }
        @font-face { src: url(greek.woff2); unicode-range: U+03?? }</style><p>かな"""
    files = {"kana.woff2": b"wOF2kana", "kana.ttf": b"\0\1\0\0", "greek.woff2": b"wOF2greek"}
    dataset, _ = import_files(workspace, {"fonts.html": faces, **files})
    assert dataset.snapshot_path("fonts").read_bytes().count(b"data:font/") == 1
    assert b"d09GMmthbmE=" in dataset.snapshot_path("fonts").read_bytes()


@pytest.mark.parametrize(
    "css",
    [
        "@namespace url(http://www.w3.org/1999/xhtml); p { color: red }",
        r".bg-\[url\(\'a\'\)\] { color: red } .\32 xl\:p:not(a) { color: red\9 }",
        '@media (400px <= width < 900px) { a[title="url(x)"] { fill: url("#shade") } }',
    ],
)
def test_css_that_names_no_file_is_left_alone(css):
    assert css.encode() in frozen(f"<style>{css}</style><p>a")[1].source


def test_a_snapshot_imported_again_is_recognised(workspace):
    dataset, _ = import_files(workspace, STYLED)
    _, report = run_import(workspace, dataset.snapshot_path("site"))
    assert (report.summary, len(dataset.entries())) == ("1 unchanged", 1)


def test_a_page_that_is_merely_long_is_imported(workspace):
    rows = "".join(f"<div><b>{n}</b> {'word ' * 1000}</div>" for n in range(4500))
    dataset, report = import_files(workspace, {"long.html": rows})
    assert report.summary == "1 added"
    assert dataset.entry("long").size > 21 * 2**20


PIECES = [
    *(
        f"<{t}>"
        for t in "p b a table tr td svg math style title noscript select template xmp".split()
    ),
    *(f"</{t}>" for t in "p b a table svg style title noscript select template script".split()),
    *["<script>", "<iframe>", "<foreignObject>", "<mtext>", "<![CDATA[", "]]>", "<!--", "-->"],
    *["<img src=x onerror=run()>", "&lt;img src=x onerror=run()&gt;", '<p title="', '">', "<"],
    *["<a href=//x.invalid>", "url(//x.invalid)", "@import '", "&", "\0", "\n", " ", "text", "字"],
    *["<p o-midashi-offnclick=run()>", "<frameset>", "<body onload=run()>", "<head>"],
]


@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_any_tag_soup_keeps_its_text_and_loses_its_handlers(soup):
    original = parse_page("<html>" + soup)
    try:
        snapshot = parse_page(freeze(original).data)
    except PageError:
        assert "<xmp>" in soup  # Inside SVG or a select, it cannot become a <pre>.
        return
    assert snapshot.text == original.text
    for element in snapshot.document.iter_elements():
        assert not any(name.startswith("on") for name in element.attrs)
        assert (element.attr("href") or "#").startswith("#")
        assert (element.attr("src") or "data:").startswith("data:")
