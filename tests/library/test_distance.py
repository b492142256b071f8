from statistics import fmean

import pytest
from hypothesis import given
from hypothesis import strategies as st

from midashi import analyze
from midashi.page import parse_page
from midashi.page.tag_stream import source_stream, tree_stream
from midashi.systems.distance.method import DISTANCE, DistanceParameters, Splitter


def splitter(markup, **settings):
    return Splitter(parse_page(f"<body>{markup}"), DistanceParameters(**settings))


def contents(markup, **settings):
    page = parse_page(f"<body>{markup}")
    found = Splitter(page, DistanceParameters(**settings)).contents
    return [page.text[content.start : content.end] for content in found]


def test_an_anchor_is_one_content_with_all_inside_it():
    assert contents("a<a href=x>b<b>c</b><img></a><a href=y>d</a>") == ["a", "bc\ufffc", "d"]
    assert contents("a<a name=x>b<b>c</b><img></a>d") == ["a", "bc\ufffc", "d"]


@pytest.mark.parametrize(
    ("image", "counts"),
    [
        ("<img width=100 height=100>", True),
        ("<img width=99 height=400>", False),
        ("<img width=1 height=1 alt=Logo>", True),
        ("<img alt=''>", False),
    ],
)
def test_an_image_is_content_if_large_or_described(image, counts):
    assert ("\ufffc" in contents(f"a{image}b")) is counts


def test_hidden_text_is_no_content():
    assert contents("<p>a<p hidden>b<p>c") == ["a", "c"]


@pytest.mark.parametrize(
    ("markup", "distance"),
    [
        ("a<br>b", 0),
        ("<p>a</p><p>b</p>", 2),
        ("<div><p>a</p></div><div><p>b</p></div>", 1 + 2 + 2 + 1),
        ("a<div><div><div></div></div></div>b", 0 + 1 + 2 + 2 + 1 + 0),
        ("a<div><div><div>b</div></div></div>", 3 + 2 + 1),
        ("<p><a href=x><b>a</b></a></p><p><a href=x><b>b</b></a></p>", 2),
        ("<p><img alt=a></p><p><img alt=b></p>", 2),
    ],
)
def test_distance_is_the_larger_area_for_valleys_hills_and_slopes(markup, distance):
    assert splitter(markup).distances == [distance]


def test_the_source_is_taken_unrepaired_unless_the_tree_is_asked_for():
    assert splitter("<p>a<p>b").distances == [1]
    assert splitter("<p>a<p>b", depths="tree").distances == [2]


def test_streams_agree_on_tidy_markup():
    page = parse_page("<body><p>Hi <a href=x>you</a><br><img></p><script>a<b</script></body>")
    assert source_stream(page).tags == "((2[3].i).)"
    assert tree_stream(page).startswith("((2[3].i)")


def test_text_that_the_parser_moves_does_not_shift_later_tags():
    markup = "<table><tr><td>one</td>stray<td>two</td></tr></table><p>three</p><p>four</p>"
    assert splitter(markup).distances[-1] == 2


def test_n2_needs_n3_contents_on_each_side():
    far = "<div><div><div>{}</div></div></div>".format
    lopsided = far("a") + far("b<br>c<br>d")
    even = far("a<br>b") + far("c<br>d")
    assert len(splitter(lopsided).split(9, 2).leaf_segments) == 1
    assert len(splitter(lopsided).split(3, 9).leaf_segments) == 2
    assert len(splitter(even).split(9, 2).leaf_segments) == 2


def cuts_by_the_papers_steps(distances, n1, n2, offset=0):
    if not distances or not max(distances):
        return []
    gap = distances.index(max(distances))
    ratio = round(distances[gap] / fmean(distances), 9)
    if ratio < n1 and (ratio < n2 or min(gap + 1, len(distances) - gap) < 2):
        return []
    left = cuts_by_the_papers_steps(distances[:gap], n1, n2, offset)
    right = cuts_by_the_papers_steps(distances[gap + 1 :], n1, n2, offset + gap + 1)
    return [*left, offset + gap + 1, *right]


soup = st.lists(st.sampled_from(["<div>", "</div>", "<p>", "<br>x", "<b>x</b>"]), min_size=12)


@given(soup, st.lists(st.tuples(st.integers(0, 5), st.integers(0, 4)), min_size=1, max_size=8))
def test_a_sweep_splits_as_the_papers_recursion_does(pieces, thresholds):
    page = parse_page("<body>x" + "".join(pieces))
    basis = Splitter(page, DistanceParameters())
    cells = [DistanceParameters(n1=n1, n2=n2) for n1, n2 in thresholds]
    for cell, swept in zip(cells, DISTANCE.sweep(page, cells), strict=True):
        cuts = cuts_by_the_papers_steps(basis.distances, cell.n1, cell.n2)
        starts = [0, *(basis.contents[cut].start for cut in cuts)]
        assert [segment.span[0] for segment in swept.leaf_segments] == starts
        assert swept == DISTANCE.run(page, cell)


def test_a_long_even_list_splits_without_recursion():
    markup = b"<ul>" + b"<li>item</li>" * 5000
    assert len(analyze(markup, "distance", n1=1).structure.leaf_segments) == 5000
