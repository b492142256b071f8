"""The main content, and asking for only some layers."""

from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from midashi.page import parse_page
from midashi.structure import Structure
from midashi.systems.learned import LEARNED
from midashi.systems.learned.content.decode import smoothed

TEXTS = {
    "en": (
        "Cable ferries",
        "The ferry leaves the north pier twice a day, and takes forty minutes in calm weather. "
        * 3,
        ("Home", "Timetable", "Fares", "Contact"),
    ),
    "ja": (
        "渡し船の歴史",
        "渡し船は北の桟橋から一日に二回出ています。波が静かな日には四十分ほどで対岸に着きます。"
        * 3,
        ("ホーム", "時刻表", "運賃", "お問い合わせ"),
    ),
}


def article(language="en"):
    title, prose, menu = TEXTS[language]
    links = (
        "<ul>" + "".join(f"<li><a href=/{n}>{name}</a>" for n, name in enumerate(menu)) + "</ul>"
    )
    return parse_page(
        f"<title>{title}</title><div id=menu>{links}</div><div id=body><h1>{title}</h1>"
        f"<p>{prose}<h2>1900</h2><p>{prose}<p>{prose}</div>"
        f"<div id=side><h3>{menu[1]}</h3>{links}</div><div id=footer>© 2020 Ferry</div>"
    )


@pytest.mark.parametrize("language", TEXTS)
def test_the_article_and_its_title_are_the_main_content(language):
    page = article(language)
    (content,) = LEARNED(page).content
    assert content.span == page.span_of(range(4, 9))
    assert content.confidence > 0.8


@pytest.mark.parametrize("markup", ["<p>one line", "<img src=a>", "<nav><a href=a>Home</a></nav>"])
def test_the_smallest_pages_have_content(markup):
    assert LEARNED(parse_page(markup)).content


def test_layers_that_are_not_asked_for_are_left_out_and_the_others_stay_the_same():
    page = article()
    everything = LEARNED(page)
    assert LEARNED(page, ["content"]) == Structure(content=everything.content)
    titles = tuple(heading for heading in everything.headings if heading.kind == "title")
    expected = Structure(headings=titles, content=everything.content, titles_only=True)
    assert LEARNED(page, ["headings", "content"]) == expected


def test_nav_and_footer_beside_main_are_no_content_on_a_small_page():
    page = parse_page(
        "<nav><a href=/>Home</a></nav><main><h1>Ferry</h1><p>It leaves the north pier every hour."
        "</main><footer>© Co</footer>"
    )
    assert [mark.span for mark in LEARNED(page).content] == [page.span_of(range(1, 3))]


def test_the_middle_of_a_very_long_run_of_paragraphs_is_content_too():
    page = parse_page("<h1>Log</h1>" + "<p>The ferry has left the north pier again." * 21_000)
    found = LEARNED(page)
    assert [mark.span for mark in found.content] == [(0, len(page.text))]
    assert [title.scope for title in found.headings] == [(0, len(page.text))]


@given(st.lists(st.integers(-9, 9), min_size=1, max_size=7))
def test_smoothing_finds_the_best_choice_of_lines(gains):
    def worth(chosen):
        return np.dot(gains, chosen) - 3 * np.count_nonzero(np.diff(chosen))

    best = max(map(worth, product([False, True], repeat=len(gains))))
    assert worth(smoothed(np.array(gains, float), 3)) == best
