"""Collapsed content is read and shown. What is hidden for good stays hidden."""

import pytest

from midashi import analyze
from midashi.errors import PageError
from midashi.page import parse_page, require_text
from midashi_workbench.importing import Options, import_paths
from midashi_workbench.store.datasets import Dataset

TEXT = "Dogs on a lead may travel on the open deck at no charge, on every crossing of the year, and so may cats in a basket."  # noqa: E501
OTHER = "A small kiosk on the lower deck sells tea, coffee and sandwiches from the first of May until the last of September."  # noqa: E501
START = """<!doctype html><meta charset=utf-8><style>.off, .collapse:not(.show) {display: none}
.tab-pane:not(.active) {display: none; opacity: 0} .unseen {visibility: hidden; position: absolute}
.clipped {max-height: 0; overflow: hidden} details:not([open]) > p {display: none}</style>
<h1>Ferry</h1><p>The ferry leaves twice a day.</p>"""

CONTENT = {
    "aria": f"<button aria-expanded=false aria-controls=a>Dogs</button><br>:<p id=a hidden>{TEXT}",
    "aria with no id": f"<div><span aria-expanded=false>Dogs</span></div><p hidden>{TEXT}",
    "bootstrap": f"<a data-bs-toggle=collapse href=#a>Dogs</a><p id=a class=collapse>{TEXT}",
    "whole address": f"<a data-toggle=tab href=/faq#a>Dogs</a>:<p id=a hidden>{TEXT}",
    "bootstrap tab": f"<div class=tab-content><p class=tab-pane id=menu1>{TEXT}</div>",
    "stacked tab": f"<div role=tabpanel class=unseen>{TEXT}</div>",
    "question": f"<div>犬は乗れますか？</div><div class=off>{TEXT}</div>",
    "title": f"<h3>Dogs</h3><div style='display:none'>{TEXT}</div>",
    "definition": f"<dl><dt>Dogs<dd class=off>{TEXT}</dl>",
    "class": f"<div class=faqItem><b>Dogs</b><div class=off>{TEXT}</div></div>",
    "pairs": f"<div><b>Tea</b><p class=off>{OTHER}</div><div><b>Dogs</b><p class=off>{TEXT}</div>",
    "checkbox": f"<input type=checkbox id=c><label for=c>Dogs</label><p class=off>{TEXT}",
    "read more": f"<p>Pets: <span class=off>{TEXT}</span> <button>Read more</button>",
    "続きを読む": f"<div><p class=off>{TEXT}</p><a href=#>続きを読む</a></div>",
    "nested": f"<div role=tabpanel hidden><h3>Pets</h3><p class=collapse>{TEXT}</div>",
    "row": f"<table><tr><td>Dogs<tr class=collapse><td>{TEXT}</table>",
    "details": f"<details><summary>Dogs</summary><p>{TEXT}</details>",
    "clipped": f"<h3>Dogs</h3><div class=clipped>{TEXT}</div>",
    "until found": f"<div hidden=until-found>{TEXT}</div>",
    "waiting article": f"<div id=app class=off><h2>Pets</h2><p>{TEXT}<p>{OTHER}</div>",
    "waiting main": f"<div class='loading unseen'><main>{TEXT} {OTHER}</main></div>",
    "waiting parts": "<style>section{visibility:hidden}</style>"
    f"<section>{OTHER} {OTHER}<section>{TEXT}</section></section>",
    "important": f"<h3>Dogs</h3><div style='color:red; display: none !important'>{TEXT}</div>",
    "alpine": f"<div x-data><p @click=flip>Dogs<p x-show=open class=off>{TEXT}</div>",
    "plain tabs": f"<a href=#a>Fares</a><a href=#b>Dogs</a><p id=a>Five<p id=b class=off>{TEXT}",
    "question and icon": f"<div>May dogs come? <i>+</i></div><div class=off>{TEXT}</div>",
    "Q": f"<p>Q1. 犬の同伴について<p class=off>{TEXT}",
    "wrapped title": f"<div><div><h3>Dogs</h3></div><div class=off>{TEXT}</div></div>",
    "named by its subject": f"<b>Logging in</b><div id=faq-login class=off>{TEXT}</div>",
    "webflow": f"<div>May dogs come?</div><nav class='w-dropdown-list off'>{TEXT}</nav>",
    "several more": f"<p>Pets<p class=off>{TEXT}<p class=off>{OTHER}</p><button>Show more</button>",
    "animated": f"<div class=wow style=visibility:hidden>{TEXT}</div>",
    "streamed": f"<div hidden id=S:0>{TEXT}</div>",
}
TOGGLE = "<button aria-expanded=false aria-controls=a>Open</button>"
NOT_CONTENT = {
    "menu": f"{TOGGLE}<ul id=a hidden><li><a href=x>{TEXT}</a></ul>",
    "navigation": f"<nav>{TOGGLE}<p id=a class=collapse>{TEXT}</nav>",
    "navbar": f"{TOGGLE}<p id=a class='collapse navbar-collapse'>{TEXT}",
    "header": f"<header>{TOGGLE}<p id=a hidden>{TEXT}</header>",
    "dialog": f"{TOGGLE}<div id=a role=dialog hidden><h1>Note</h1>{TEXT}</div>",
    "modal": f"<h2>Note</h2><div class='modal off'><div class=collapse>{TEXT}</div></div>",
    "cookies": f"<div id=cookieSettings hidden>{TEXT} {OTHER} {OTHER}</div>",
    "tooltip": f"<button>?</button><div role=tooltip hidden>{TEXT}</div>",
    "hover card": f"<h3>Dogs</h3><div class=unseen>{TEXT}</div>",
    "popover": f"{TOGGLE}<div id=a popover>{TEXT}</div>",
    "form message": f"<button>Send</button><div class='form-error off'>{TEXT}</div>",
    "for phones": f"<h2>Dogs</h2><div class='sp-only off'>{TEXT}</div>",
    "for narrow screens": f"<h2>Dogs</h2><div class='off md:hidden'>{TEXT}</div>",
    "not for desktops": f"<h2>Dogs</h2><div class='off u-hidden-pc'>{TEXT}</div>",
    "reply to a form": f"<form><button>Send</button><div class=off>{TEXT}</div></form>",
    "status": f"<button>Send</button><div aria-live=polite hidden>{TEXT}</div>",
    "translation": f"<h2>犬</h2><p lang=en hidden>{TEXT}",
    "data": f'<h2>Dogs</h2><div hidden>{{"text": "{TEXT}"}}</div>',
    "aria modal": f"{TOGGLE}<div id=a aria-modal=true hidden>{TEXT}</div>",
    "lightbox": f"<a href=#a class=fancybox>Dogs</a>:<div id=a hidden>{TEXT}</div>",
    "question over a menu": f"<p>Need help?<ul class='dropdown off'><li><a href=x>{TEXT}</a></ul>",
    "important stray": f"<div style='display:none!important'>{TEXT}</div>"
    f"<h3>Tea</h3><p style='display:none!important'>{OTHER}",
    "stray": f"<div class=off>{TEXT}</div>",
}


def times_read(markup):
    return sum(line.text.count(TEXT) for line in parse_page(START + markup).lines)


@pytest.mark.parametrize("name", CONTENT)
def test_collapsed_content_is_read(name):
    assert times_read(CONTENT[name]) == 1


@pytest.mark.parametrize("name", NOT_CONTENT)
def test_other_hidden_text_is_not(name):
    assert times_read(NOT_CONTENT[name]) == 0


def test_a_second_layout_of_the_same_text_is_not():
    assert times_read(f"<p>{TEXT}</p><h3>Dogs</h3><div class=collapse>{TEXT}</div>") == 1


def test_a_short_answer_is_read():
    page = parse_page(f"{START}<h3>Are dogs allowed?</h3><p class=off>Yes.")
    assert page.lines[-1].text == "Yes."


IS_DRAWN = """text => {
  const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  while (walker.nextNode() && !walker.currentNode.data.includes(text));
  const element = walker.currentNode.parentElement;
  return element.offsetHeight > 0
    && element.checkVisibility({opacityProperty: true, visibilityProperty: true});
}"""


def test_annotators_see_what_is_read(server, tab, tmp_path):
    shadow = f"<div><template shadowrootmode=open>Shadow</template><p>{TEXT}</div>"
    pages = [*CONTENT.values(), shadow, *NOT_CONTENT.values()]
    for number, markup in enumerate(pages):
        (tmp_path / f"{number}.html").write_text(f"{START}{markup}<p>{number}", "utf-8")
    dataset = Dataset(server.workspace, "collapsed")
    import_paths(dataset, [tmp_path], Options())
    stored = dataset.snapshot_path(str(len(CONTENT)))  # As format 1 stored it.
    stored.write_bytes(
        stored.read_bytes().replace(b"<template", b'<template shadowrootmode="open"')
    )
    tab.goto(server.url + "/")
    for number, markup in enumerate(pages):
        tab.goto(f"{server.url}/snapshot/collapsed/{number}")
        assert tab.evaluate(IS_DRAWN, TEXT) == (number <= len(CONTENT)), markup


@pytest.mark.parametrize(
    "body",
    [
        "<noscript>You need to enable JavaScript to run this app.</noscript><div id=root></div>",
        "<div id=app><img src=spinner.gif><p>Loading…</div>",
        "<div id=app>読み込み中...</div>",
        "<p>Please enable JavaScript to continue.",
    ],
)
def test_a_shell_for_scripts_is_refused(body):
    with pytest.raises(PageError, match=r"no text or images.*--render"):
        require_text(parse_page(f"{body}<script src=app.js></script>"))


def test_what_a_shell_says_without_scripts_is_analysed():
    markup = f"<script></script>Loading<noscript><h1>Pets</h1><p>{TEXT}<p>{OTHER}</p></noscript>"
    analysis = analyze(markup, "tags")
    assert f"# Pets\n\n{TEXT}\n\n{OTHER}" in analysis.markdown()
    record = analysis.prediction()
    [content] = record.pop("content")
    assert content["span"] == (0, 0)
    assert TEXT in content["text"]
    sha256 = parse_page(markup).text_sha256
    assert record == {"source": "", "title": "", "text_length": 7, "text_sha256": sha256}
    with pytest.raises(PageError, match="no text or images"):
        analyze("<script></script><body><noscript>Sorry, this needs a modern browser.</noscript>")


@pytest.mark.parametrize("body", ["<p>Closed today.", "<img src=poster.png>", "<h1>Loading docks"])
def test_a_short_page_is_no_shell(body):
    require_text(parse_page(f"{body}<script src=app.js></script>"))
