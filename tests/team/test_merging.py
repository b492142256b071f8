"""Merging and disputes on one page."""

from collections import Counter
from itertools import combinations, pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from midashi.agreement.disputes import find_disputes
from midashi.agreement.merging import as_layer, by_majority, by_unanimity
from midashi.agreement.votes import LayerVotes
from midashi.page import parse_page
from midashi.structure import (
    LAYERS,
    Content,
    Heading,
    Repeat,
    Segment,
    Structure,
    crosses,
    overlap,
    statement,
)

# Ten lines of one character; the character at 4 is hidden.
PAGE = parse_page(b"<p>a<p>b<p>c<p>d<p hidden>x<p>e<p>f<p>g<p>h<p>i<p>j")
END = len(PAGE.text)


def votes_on(layer, *answers):
    by_name = {f"p{n}": Structure(**{layer: tuple(marks)}) for n, marks in enumerate(answers)}
    return LayerVotes(PAGE, by_name, layer)


def heading(start, end, **fields):
    return Heading((start, start + 1), (start, end), **fields)


def repeat(*cuts):
    return Repeat(tuple(pairwise(cuts)))


def segments(*cuts):
    return list(map(Segment, pairwise(cuts)))


def test_majority_takes_the_scope_that_most_reach_and_the_commonest_kind():
    answers = (
        [heading(0, 11, kind="item"), heading(2, 3)],
        [heading(0, 7), heading(5, 7)],
        [heading(0, 3), heading(5, 7)],
    )
    merged = by_majority(votes_on("headings", *answers)).headings
    assert [(h.scope, h.kind) for h in merged] == [((0, 7), "title"), ((5, 7), "title")]


def test_half_is_no_majority():
    assert by_majority(votes_on("headings", [heading(0, 3)], [])).headings == ()


def test_majority_votes_on_blocks_and_on_what_joins_them():
    lengths = [repeat(5, 6, 7)], [repeat(5, 6, 7, 8)], [repeat(5, 6, 7, 8, 9)]
    assert [r.blocks for r in by_majority(votes_on("repeats", *lengths)).repeats] == [
        repeat(5, 6, 7, 8).blocks
    ]
    two = [repeat(7, 8, 9), repeat(5, 6, 7)]
    merged = by_majority(votes_on("repeats", [repeat(5, 6, 7, 8, 9)], two, two)).repeats
    assert [r.blocks for r in merged] == [r.blocks for r in two]  # The main list stays first.


def test_unanimity_keeps_the_repeats_of_all_and_no_page_with_a_disputed_scope():
    both = [repeat(0, 1, 2), repeat(5, 6, 7)]
    assert [r.span for r in by_unanimity(votes_on("repeats", both, both, both[1:])).repeats] == [
        (5, 7)
    ]
    assert by_unanimity(votes_on("headings", [heading(0, 3)], [heading(0, 2)])) is None


def test_hidden_text_at_an_edge_is_no_disagreement():
    same = votes_on("headings", [heading(0, 4)], [heading(0, 5)])
    assert len(by_unanimity(same).headings) == 1
    assert find_disputes(same)[1] == []


def test_a_merged_mark_counts_as_suggested_if_any_of_its_votes_was():
    drawn = heading(0, 3, origin="drawn")
    suggested = replace(drawn, origin="suggested", suggested_by="learned")
    for merge in (by_majority, by_unanimity):
        (merged,) = merge(votes_on("headings", [drawn], [suggested], [drawn])).headings
        assert (merged.origin, merged.suggested_by) == ("suggested", "learned")
    assert by_majority(votes_on("headings", [drawn], [drawn])).headings[0].origin == "drawn"


def test_a_split_segment_is_one_dispute_and_a_nested_list_is_its_own():
    whole, split = segments(0, 2, 11), segments(0, 2, 7, 11)
    agreed, (dispute,) = find_disputes(votes_on("segments", whole, split, split))
    assert [mark.span for mark in agreed] == [(0, 2)]
    assert [(v.people, len(v.marks)) for v in dispute.versions] == [
        (("p1", "p2"), 2),
        (("p0",), 1),
        ((), 0),
    ]
    _, disputes = find_disputes(votes_on("repeats", [repeat(0, 3, 11), repeat(5, 8, 11)], []))
    assert len(disputes) == 2


def content(*spans):
    return list(map(Content, spans))


def test_content_is_voted_on_by_its_text_however_people_cut_it():
    whole, cut, short = content((1, 9)), content((1, 4), (5, 7), (7, 9)), content((2, 6), (10, 11))
    assert find_disputes(votes_on("content", whole, cut))[1] == []
    votes = votes_on("content", whole, cut, short)
    assert [(m.span, m.text) for m in by_majority(votes).content] == [((1, 9), "b c d e f g h")]
    assert [mark.span for mark in by_unanimity(votes).content] == [(2, 6)]
    assert [(d.span, d.majority.people) for d in find_disputes(votes)[1]] == [
        ((1, 2), ("p0", "p1")),
        ((6, 9), ("p0", "p1")),
        ((10, 11), ("p0", "p1")),
    ]


def test_a_tie_has_no_majority():
    (dispute,) = find_disputes(votes_on("content", content((0, 2)), []))[1]
    assert dispute.majority is None


SPANS = st.tuples(st.integers(0, END - 1), st.integers(1, END)).map(
    lambda drawn: (drawn[0], min(END, sum(drawn)))
)
MARKS = {
    "headings": st.builds(
        lambda scope, length: Heading((scope[0], min(scope[1], scope[0] + length)), scope),
        SPANS,
        st.integers(1, 2),
    ),
    "repeats": st.sets(st.integers(0, END), min_size=3, max_size=5).map(
        lambda cuts: repeat(*sorted(cuts))
    ),
    "segments": SPANS.map(Segment),
    "content": SPANS.filter(lambda span: span != (4, 5)).map(Content),
}


def assert_valid(marks):
    headings, repeats = marks.headings or (), marks.repeats or ()
    spans = [h.scope for h in headings] + [h.span for h in headings]
    spans += [block for r in repeats for block in r.blocks] + [s.span for s in marks.segments or ()]
    assert not any(crosses(a, b) for a, b in combinations(spans, 2))
    assert not any(overlap(a.span, b.span) for a, b in combinations(headings, 2))
    assert all(h.scope[0] == h.span[0] and h.span[1] <= h.scope[1] for h in headings)
    assert all(a.span[1] <= b.span[0] for a, b in pairwise(marks.content or ()))
    assert all(len(r.blocks) > 1 for r in repeats)
    assert all(a[1] <= b[0] for r in repeats for a, b in pairwise(r.blocks))


@pytest.mark.parametrize("layer", LAYERS)
@given(data=st.data())
def test_no_result_has_crossing_marks_whatever_goes_in(layer, data):
    pool = data.draw(st.lists(MARKS[layer], min_size=1, max_size=8))
    own = st.lists(st.sampled_from(pool), unique=True)
    votes = votes_on(layer, *data.draw(st.lists(own, min_size=2, max_size=5)))
    assert_valid(by_majority(votes))
    assert_valid(by_unanimity(votes) or Structure())
    agreed, disputes = find_disputes(votes)
    chosen = [m for d in disputes for m in data.draw(st.sampled_from(d.versions)).marks]
    assert_valid(as_layer(votes, agreed + chosen))


@pytest.mark.parametrize("layer", LAYERS)
@given(data=st.data())
def test_siding_with_one_person_gives_their_marks(layer, data):
    def valid_marks():
        empty = votes_on(layer)
        drawn = data.draw(st.lists(MARKS[layer], max_size=6))
        return as_layer(empty, list(map(empty.trimmed_mark, drawn))).marks(layer)

    own, other = valid_marks(), valid_marks()
    votes = votes_on(layer, own, other)
    agreed, disputes = find_disputes(votes)
    chosen = [m for d in disputes for v in d.versions if "p0" in v.people for m in v.marks]
    sided = as_layer(votes, agreed + chosen).marks(layer)
    assert Counter(map(votes.bare, sided)) == Counter(map(votes.bare, own))
    outvoted = by_majority(votes_on(layer, own, own, other)).marks(layer)
    assert sorted(map(statement, outvoted)) == sorted(map(statement, own))
