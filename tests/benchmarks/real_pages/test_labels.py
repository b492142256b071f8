from itertools import combinations, pairwise
from pathlib import Path

import pytest

from midashi.structure import crosses
from tests.benchmarks.real_pages import labelled_pages

PAGES = list(labelled_pages(Path("corpora")))


def in_order(spans):
    return all(a[0] < a[1] <= b[0] < b[1] for a, b in pairwise(spans))


def test_both_languages_have_enough_distinct_pages():
    assert len({page.path for page in PAGES if page.language == "ja"}) >= 12
    assert len({page.path for page in PAGES if page.language == "en"}) >= 10


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.site)
def test_every_layer_is_labelled_and_nothing_crosses(page):
    headings, repeats, segments = page.gold.headings, page.gold.repeats, page.gold.segments
    assert headings and repeats and segments
    assert in_order([heading.span for heading in headings])
    assert in_order([segment.span for segment in segments])
    assert all(h.scope[0] == h.span[0] and h.scope[1] >= h.span[1] for h in headings)
    assert all(len(repeat.blocks) >= 2 and in_order(repeat.blocks) for repeat in repeats)
    nesting = [heading.scope for heading in headings]
    nesting += [span for repeat in repeats for span in (repeat.span, *repeat.blocks)]
    assert not any(crosses(a, b) for a, b in combinations(nesting, 2))
