"""Any input gives a sound page or a `PageError`."""

from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from midashi.errors import PageError
from midashi.page import IMAGE, parse_page
from midashi.page.document import MAX_ELEMENTS, MAX_PAGE_BYTES, page_text
from tests.page.test_styles import BODY, SHEETS

HTML_PIECES = [
    *"<p> </p> <b> </b> <li> <br> <pre> </pre> <table> <tr> <td> </table> <h1> <svg>".split(),
    *"<template> <select> <math> <frameset> </html> <!-- </a> <ruby> <rt> <div>".split(),
    *"| > 1. ① ⒛ 第 十 ( ) IV ■ 【 】 </svg> </div> <img> NOTE: Word 語 & &#0; 😀".split(),
    *(
        "<a href=x>",
        "<img width=9 alt=a>",
        "<i hidden>",
        "<font size=-9 color=x>",
        " ",
        "\n\n",
        IMAGE,
    ),
]
CSS_PIECES = [
    *"{ } ( ) [ ] ; : , \" ' \\ /* */ & * / - + % # . ! @media @layer @import @supports".split(),
    *"var(--c) var( calc( min( clamp( rgb( hsl( oklch( url( not and 0 1e999 -1px 9em ² ٣".split(),
    *"inherit initial unset revert !important font: all: display: margin: color: width:".split(),
]


@st.composite
def mangled(draw, originals, pieces):
    text = draw(st.sampled_from(originals))
    for _ in range(draw(st.integers(0, 8))):
        start = draw(st.integers(0, len(text)))
        inserted = "".join(draw(st.lists(st.sampled_from(pieces), max_size=6)))
        text = text[:start] + inserted + text[start + draw(st.integers(0, 6)) :]
    return text


def check(data):
    try:
        page = parse_page(data)
    except PageError:
        return
    assert page.text == page_text(page.document)
    assert "".join("".join(run.text.split()) for run in page.runs) == page.text
    assert all(left.end == right.start for left, right in pairwise(page.runs))
    assert all(left.end <= right.start for left, right in pairwise(page.lines))
    for index, box in enumerate(page.boxes[1:], 1):
        parent = page.boxes[box.parent]
        assert parent.start <= box.start <= box.end <= parent.end
        assert box.parent < index <= box.last <= parent.last
    for line in page.lines:
        for box in (page.boxes[line.block], page.boxes[line.box]):
            assert box.start <= line.start < line.end <= box.end
        assert line.text in ("", page.quote(line.span))
    in_lines = {index for line in page.lines for index in range(line.first_run, line.last_run + 1)}
    for index, run in enumerate(page.runs):
        assert index in in_lines or page.boxes[run.box].style.hidden


@settings(max_examples=120)
@given(mangled([BODY, "<p>"], HTML_PIECES), mangled([*SHEETS.values()], CSS_PIECES))
def test_mangled_markup_and_styles(body, sheet):
    check(f"<style>{sheet}</style>{body}")


@given(st.sampled_from([b"", b"<p>", b"\xff\xfe", b"<meta charset=iso-2022-jp>"]), st.binary())
def test_any_bytes(opening, rest):
    check(opening + rest)


@pytest.mark.parametrize(
    ("markup", "lines"),
    [
        ("<ul>" + "<li><a href=x>item</a>" * 20_000, 20_000),
        ("<font size=2>text<br>" * 2_000, 2_000),
        ("<div>text" * 5_000, 5_000),
        ("<style>" + "@media all{" * 5_000 + "p{color:" + "calc(" * 5_000 + "</style><p>text", 1),
    ],
    ids=["long", "unclosed", "deep", "deep-css"],
)
def test_long_and_deep_pages_are_read_whole(markup, lines):
    assert len(parse_page(markup).lines) == lines


DOUBLING = "".join(f"--v{n + 1}:var(--v{n}) var(--v{n});" for n in range(50))
PAST_A_LIMIT = {
    "larger than the limit": lambda: b"<p>".ljust(MAX_PAGE_BYTES + 1),
    "elements": lambda: b"<p>" * (MAX_ELEMENTS + 1),
    "variables expand": lambda: f"<p style='--v0:x;{DOUBLING}color:var(--v50)'>",
    "nested CSS": lambda: "<style>p{" + "&,&,&{" * 50 + "</style>",
    "CSS matches": lambda: "<style>" + ".a{color:red}" * 3000 + "</style>" + "<p class=a>" * 3000,
}


@pytest.mark.parametrize("cause", PAST_A_LIMIT)
def test_input_past_a_limit_is_refused(cause):
    with pytest.raises(PageError, match=cause):
        parse_page(PAST_A_LIMIT[cause]())


@pytest.mark.parametrize(
    ("sheet", "cause"),
    [
        (b"@import 'deeper/a.css';", "@import is nested deeper"),
        (b"@import 'b.css';" * 20_000, "CSS is larger"),
    ],
    ids=["deep", "wide"],
)
def test_endless_imports_are_refused(sheet, cause):
    markup = "<link rel=stylesheet href=a.css>"
    padded = sheet + b" " * 2**20

    def assets(url):
        return padded if url.endswith("a.css") else b" " * 2**20

    with pytest.raises(PageError, match=cause):
        parse_page(markup, url="http://a.test/", assets=assets)
