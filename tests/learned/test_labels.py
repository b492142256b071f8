"""The labels that the project keeps are well formed, and hold no page's text."""

from itertools import combinations, pairwise
from pathlib import Path

import pytest

from midashi.page import parse_page
from midashi.structure import LAYERS, crosses
from midashi.training.comments import commented_gold
from midashi.training.corpora import LABELS, labelled_pages

PAGES = list(labelled_pages(Path("no-corpora")))


def in_order(spans):
    return all(a[0] < a[1] <= b[0] < b[1] for a, b in pairwise(spans))


@pytest.mark.parametrize("corpus", ["written", *(file.stem for file in LABELS.glob("*.jsonl"))])
def test_marks_are_in_order_and_no_scopes_or_blocks_cross(corpus):
    golds = [page.gold for page in PAGES if page.corpus == corpus]
    assert len(golds) > 20
    for gold in golds:
        assert in_order([heading.span for heading in gold.headings])
        assert in_order([segment.span for segment in gold.segments or ()])
        assert all(h.scope[0] == h.span[0] and h.scope[1] >= h.span[1] for h in gold.headings)
        assert all(in_order(repeat.blocks) for repeat in gold.repeats or ())
        assert not any(crosses(a.scope, b.scope) for a, b in combinations(gold.headings, 2))
        assert not any(getattr(m, "text", "") for layer in LAYERS for m in gold.marks(layer))


def test_comments_in_a_page_give_its_gold():
    page = parse_page(
        "<body><!--?--><h1>Site</h1><!--/?--><!--S-->"
        "<!--C--><!--T1--><p>NEWS<h2>Fares</h2><!--/T-->"
        "<!--T2--><p>Bus<!--/T--><p>Two<!--E2--><p>Note<!-- other --><!--/C--><!--E1-->"
        "<!--S--><p>End"
    )
    gold = commented_gold(page.document)

    def texts(spans):
        return [page.quote(span) for span in spans]

    assert texts(title.span for title in gold.headings) == ["NEWS Fares", "Bus"]
    assert texts(title.scope for title in gold.headings) == ["NEWS Fares Bus Two Note", "Bus Two"]
    assert texts(mark.span for mark in gold.content) == ["NEWS Fares Bus Two Note"]
    assert texts(mark.span for mark in gold.segments) == ["Site", "NEWS Fares Bus Two Note", "End"]
    assert texts(gold.scored) == ["NEWS Fares Bus Two Note End"]
