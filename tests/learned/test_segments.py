"""Segments of the learned system."""

from itertools import pairwise

import pytest

from midashi.page import parse_page
from midashi.structure import Segment, Structure, contains
from midashi.systems.learned import LEARNED

PROSE = "The river rises in the hills and runs through farmland for forty miles to the sea. "


def links(*names):
    return "<ul>" + "".join(f"<li><a href=/{name}>{name}</a>" for name in names) + "</ul>"


def portal(topic="River"):
    stories = "".join(
        f"<div class=story><h3><a href=/{n}>{topic} report {n}</a></h3><p>{PROSE}</p></div>"
        for n in range(5)
    )
    boxes = "".join(
        f"<div class=box id={name}><h2>{name}</h2>{links('May', 'June', 'July', 'August')}</div>"
        for name in ("Archive", "Events")
    )
    return parse_page(
        f"""<div id=logo><img src=a alt=Gazette width=400 height=80></div>
        <nav id=menu><span hidden>Skip</span>{links("Home", "News", "Sport", "Weather")}</nav>
        <div id=page><div id=news><h2>Latest</h2>{stories}</div><div id=side>{boxes}</div></div>
        <div id=footer><p>© The Gazette</p></div>""".encode()
    )


def openings(page, system=LEARNED):
    return [page.quote(leaf.span).split()[0] for leaf in system(page).leaf_segments]


def test_a_portal_is_cut_into_its_boxes_and_no_menu_is_divided():
    found = openings(portal())
    assert {"Gazette", "Latest", "Archive", "Events", "©"} <= set(found)
    assert not {"News", "Sport", "June", "July"} & set(found)


def test_leaves_tile_the_page_and_an_element_groups_its_boxes():
    page = portal()
    found = LEARNED(page)
    spans = [leaf.span for leaf in found.leaf_segments]
    assert (spans[0][0], spans[-1][1]) == (0, len(page.text))
    assert all(a[1] == b[0] for a, b in pairwise(spans))
    side = page.text.index("Archive"), page.text.index("©")
    assert side in [segment.span for segment in found.segments]
    assert sum(contains(side, span) for span in spans) >= 2


def test_hidden_text_stays_with_its_element():
    page = portal()
    assert page.text.index("Skip") in [leaf.span[0] for leaf in LEARNED(page).leaf_segments]


@pytest.mark.parametrize("paragraphs", [2, 12])
def test_an_article_is_cut_at_its_sections_only(paragraphs):
    names = ["Source", "Course", "Mouth", "Floods"]
    body = "".join(f"<h2>{name}</h2>" + f"<p>{PROSE * 3}</p>" * paragraphs for name in names)
    page = parse_page(f"<h1>Rivers</h1><p>{PROSE}</p>{body}".encode())
    assert openings(page) == ["Rivers", *names]


@pytest.mark.parametrize("markup", ["<p>one line", "<img src=a>", "<p>one<p>two"])
def test_the_smallest_pages_are_covered(markup):
    page = parse_page(markup.encode())
    assert sum(end - start for start, end in (s.span for s in LEARNED(page).leaf_segments)) == len(
        page.text
    )


def test_three_partly_labelled_pages_teach_a_convention():
    def one_segment_for_the_sidebar(page):
        span = page.text.index("Archive"), page.text.index("©")
        return page, Structure(segments=(Segment(span),), scored=(span,))

    model = LEARNED.fit(one_segment_for_the_sidebar(portal(topic)) for topic in ("A", "B", "C"))
    found = openings(portal(), LEARNED.with_model(model))
    assert "Events" not in found
    assert {"Gazette", "Latest", "Archive", "©"} <= set(found)
