"""Whatever the page, the layers are well formed and cross neither themselves nor each other."""

from itertools import combinations, pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from midashi.page import parse_page, read_page
from midashi.structure import contains, crosses
from midashi.systems.learned import LEARNED
from tests.learned.test_outlines import PAGES

PROSE = "Words that go on for long enough to be taken for the body of some section. " * 2
PIECES = st.sampled_from(
    [
        *(f"<h{rank}>Heading {rank}</h{rank}>" for rank in range(1, 5)),
        f"<p>{PROSE}</p>",
        f"<p><b>Lead.</b> {PROSE}</p>",
        "<b>Bold line</b><br>",
        "<p>1. Step</p>",
        "■見出し<br>",
        "<li><a href=a>Link</a></li>",
        "<a href=a>One</a> | <a href=b>Two</a> | <a href=c>Three</a>",
        "<img src=a width=300 height=30>",
        "<span hidden>unseen</span>",
        "<hr>",
    ]
)
MARKUP = st.recursive(
    PIECES,
    lambda inner: st.builds(
        lambda tag, parts, times: f"<{tag}>{''.join(parts)}</{tag}>" * times,
        st.sampled_from(["div", "section", "ul", "nav", "span"]),
        st.lists(inner, min_size=1, max_size=5),
        st.integers(1, 3),
    ),
    max_leaves=14,
)


def assert_agreement(page):
    found = LEARNED(page)
    spans = {span for heading in found.headings for span in (heading.span, heading.scope)}
    spans |= {block for repeat in found.repeats for block in repeat.blocks}
    spans |= {segment.span for segment in found.segments}
    assert all(0 <= start < end <= len(page.text) for start, end in spans)
    assert [pair for pair in combinations(spans, 2) if crosses(*pair)] == []
    assert all(a.span[1] <= b.span[0] for a, b in pairwise(found.headings))
    assert all(h.scope[0] == h.span[0] and contains(h.scope, h.span) for h in found.headings)
    for mark in (*found.headings, *found.repeats, *found.segments):
        assert 0 <= mark.confidence <= 1
        assert mark.reason


@given(st.lists(MARKUP, min_size=1, max_size=6).map("".join))
def test_generated_pages(markup):
    assert_agreement(parse_page(markup.encode()))


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.stem)
def test_fixtures(path):
    assert_agreement(read_page(path))


def test_the_demo(demo_workspace):
    snapshots = list(demo_workspace.datasets.glob("demo/pages/*/snapshot.html"))
    assert snapshots
    for path in snapshots:
        assert_agreement(read_page(path))


def test_a_page_that_is_merely_long():
    chapter = "<h2>Chapter {0}</h2>" + f"<h3>Part</h3><p>{PROSE}</p><p>{PROSE}</p>" * 3
    page = parse_page(("<h1>Book</h1>" + "".join(map(chapter.format, range(1500)))).encode())
    book, *others = LEARNED(page).headings
    assert book.scope == (0, len(page.text))
    assert len(others) == 1500 * 4
    assert contains(others[-4].scope, others[-1].scope)
