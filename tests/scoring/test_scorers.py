import pickle

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from midashi.page import parse_page
from midashi.scoring import MATCHINGS, METRICS, Counts, Scores, scorer, total
from midashi.structure import Heading, Repeat, Segment, Structure
from tests.scoring.pages import headings, page_of, repeats, segments, span

PAGE = page_of(20)


def score(answer, gold, layer, matching="exact", page=PAGE):
    return scorer(page, gold, layer, matching).score(answer)


def story(answer, gold, layer):
    outcomes = scorer(PAGE, gold, layer).outcomes(answer)
    return [(outcome.mark.span[0] // 10, outcome.verdict, outcome.error) for outcome in outcomes]


@pytest.mark.parametrize(
    ("counts", "f"),
    [
        ((98, 119, 186), 0.391),
        ((199, 296, 462), 0.344),
        ((114, 152, 140), 0.438),
        ((252, 354, 334), 0.423),
        ((1381, 531, 537), 0.721),
        ((2659, 1226, 1207), 0.686),
        ((1567, 441, 265), 0.816),
        ((3411, 1001, 928), 0.780),
        ((2598, 1088, 1513), 0.666),
        ((3876, 2331, 3131), 0.587),
        ((2709, 1102, 1409), 0.683),
        ((5519, 3180, 3626), 0.619),
    ],
)
def test_the_papers_counts_give_its_f(counts, f):
    assert Counts(*counts).f == approx(f, abs=0.0005)


def test_an_undefined_figure_is_none_and_a_bad_one_zero():
    assert [metric.value(Scores()) for metric in METRICS.values()] == [None] * len(METRICS)
    counts = score(headings(), headings(1), "headings").headings
    assert (counts.precision, counts.recall, counts.f) == (None, 0, 0)


def test_micro_sums_counts_and_macro_averages_the_defined_pages():
    pages = [Scores(headings=Counts(9, 0, 0)), Scores(headings=Counts(0, 1, 1)), Scores()]
    assert pickle.loads(pickle.dumps(total(pages))) == pages[0] + pages[1]
    assert METRICS["headings"].over(pages) == 0.9
    assert METRICS["headings"].over(pages, "macro") == 0.5


def test_exact_matching_ignores_hidden_text_and_nothing_else():
    page = parse_page("<p hidden>abc</p><h1>Title</h1><p>text</p>")
    gold = Structure(headings=(Heading((3, 8)),))

    def hits(found, matching):
        answer = Structure(headings=(Heading(found),))
        return score(answer, gold, "headings", matching, page).headings.hit

    assert [hits(found, "exact") for found in [(0, 8), (4, 8), (3, 9)]] == [1, 0, 0]
    assert [hits(found, "lenient") for found in [(4, 8), (2, 12), (1, 12)]] == [1, 1, 0]


def test_output_outside_partial_gold_is_no_false_alarm():
    gold = headings(2, scored=(span(2, 6),), titles_only=True)
    item = Heading(span(3, 4), kind="item")
    answer = Structure(headings=(*headings(0, 2).headings, item, *headings(4).headings))
    assert score(answer, gold, "headings") == Scores(headings=Counts(1, 1, 0))
    assert [verdict for _, verdict, _ in story(answer, gold, "headings")] == [
        *("not scored", "Hit", "Hit", "not scored", "Fa")
    ]


def test_a_missed_heading_costs_pairs_but_not_scopes():
    gold = headings((0, 10), (1, 5), (2, 5), (5, 10))
    scores = score(headings((1, 5), (2, 5), (5, 10)), gold, "headings")
    assert (scores.pairs, scores.scopes) == (Counts(1, 0, 3), Counts(1, 0, 0))


def test_a_heading_under_another_parent_is_a_hit_with_an_error():
    errors = story(headings((0, 10), (5, 10)), headings((0, 5), (5, 10)), "headings")
    assert errors == [(0, "Hit", None)] * 2 + [(5, "Hit", "wrong parent")] * 2


def test_a_scope_that_gold_leaves_out_is_not_judged():
    scores = score(headings((0, 20), (2, 20), (4, 5)), headings((0, 20), 2, (4, 5)), "headings")
    assert scores.pairs == Counts(2, 0, 0)


def test_partial_repeats_are_counted_and_credited_on_each_side():
    gold = repeats([0, 1, 2, 3, 4], [10, 12, 14], [16, 17, 18])
    answer = repeats([0, 1, 2], [2, 3, 4, 5], [10, 12, 14], [6, 7, 8])
    scores = score(answer, gold, "repeats")
    assert scores.repeats == Counts(1, 3, 2, 2, 1, 1 + 2 / 3, 0.5)
    assert scores.repeats.partial_precision == approx((2 + 2 / 3) / 4)
    assert scores.repeats.partial_recall == 0.5
    assert scores.records == Counts(4, 5, 4)
    assert [error for _, _, error in story(answer, gold, "repeats")] == [
        *("split", "split", "split", "spurious", None, None, "missed")
    ]


def test_separators_are_no_part_of_a_block():
    page = parse_page("<a href=a>aa</a> | <a href=b>bb</a> | <a href=c>cc</a>")
    gold = Structure(repeats=(Repeat(((0, 2), (3, 5), (6, 8))),))
    answer = Structure(repeats=(Repeat(((0, 3), (3, 6), (6, 8))),))
    assert score(answer, gold, "repeats", page=page).repeats == Counts(1, 0, 0)


def test_only_the_first_repeat_answers_for_a_main_list():
    gold = repeats([0, 2, 4], main_repeat_only=True)
    right = score(repeats([0, 2, 4], [8, 9, 10]), gold, "repeats")
    wrong = score(repeats([8, 9, 10], [0, 2, 4]), gold, "repeats")
    assert (right.records, right.perfect_lists.value) == (Counts(2, 0, 0), 1)
    assert (wrong.records, wrong.perfect_lists.value) == (Counts(0, 2, 2), 0)


def test_a_lenient_block_may_be_larger_than_its_record_but_touch_no_other():
    titles = Structure(repeats=(Repeat((span(0, 1), span(3, 4), span(6, 7))),))
    found = [score(repeats(c), titles, "repeats", "lenient") for c in ([0, 3, 6, 9], [0, 6, 20])]
    assert [scores.records.hit for scores in found] == [3, 0]
    assert found[0].repeats.hit == 1


def test_bcubed_of_a_merge_and_a_split():
    scores = score(segments(0, 4, 6, 8), segments(0, 2, 4, 8), "segments")
    assert (scores.bcubed_precision.value, scores.bcubed_recall.value) == (0.75, 0.75)
    assert [
        error for _, _, error in story(segments(0, 4, 6, 8), segments(0, 2, 4, 8), "segments")
    ] == [
        *["merged"] * 3,
        *["split"] * 3,
    ]


def test_a_moved_cut_is_a_wrong_boundary_unless_lenient_and_small():
    answer, gold = Structure(segments=(Segment((0, 95)), Segment((95, 200)))), segments(0, 10, 20)
    assert {error for _, _, error in story(answer, gold, "segments")} == {"wrong boundary"}
    assert score(answer, gold, "segments", "lenient").segments == Counts(2, 0, 0)


def test_only_leaves_and_only_text_in_gold_segments_count():
    tree = Structure(segments=(Segment(span(0, 20)), *segments(0, 4, 6, 20).segments))
    assert score(tree, segments(4, 6, 8), "segments").segments == Counts(2, 0, 0)


@pytest.mark.parametrize("matching", MATCHINGS)
def test_a_failure_is_all_miss_even_on_a_page_of_one_segment(matching):
    scores = scorer(PAGE, segments(0, 20), "segments", matching).all_missed()
    assert (scores.segments, scores.bcubed.value) == (Counts(0, 0, 1), 0)


lines = st.lists(st.integers(0, 20), unique=True, min_size=2, max_size=9).map(sorted)
scoped = st.dictionaries(st.integers(0, 12), st.integers(1, 8), max_size=9).map(
    lambda lengths: headings(*((at, at + length) for at, length in sorted(lengths.items())))
)
STRUCTURES = {
    "headings": scoped,
    "repeats": st.lists(lines, max_size=4).map(lambda cuts: repeats(*cuts)),
    "segments": lines.map(lambda cuts: segments(*cuts)),
}


@given(scoped, scoped)
def test_pairs_are_those_found_by_listing_them(answer, gold):
    ours, theirs = (
        {(a.span, b.span) for a in side for b in side if a.span[1] <= b.span[0] < a.scope[1]}
        for side in (answer.headings, gold.headings)
    )
    expected = Counts(len(ours & theirs), len(ours - theirs), len(theirs - ours))
    assert score(answer, gold, "headings").pairs == expected


@pytest.mark.parametrize("layer", STRUCTURES)
@given(data=st.data(), matching=st.sampled_from(MATCHINGS))
def test_outcomes_add_up_to_the_counts(layer, data, matching):
    answer, gold = data.draw(STRUCTURES[layer]), data.draw(STRUCTURES[layer])
    judge = scorer(PAGE, gold, layer, matching)
    counts, outcomes = getattr(judge.score(answer), layer), judge.outcomes(answer)
    verdicts = [outcome.verdict.replace("Perfect", "Hit") for outcome in outcomes]
    assert list(map(verdicts.count, ("Hit", "Fa", "Miss"))) == [
        2 * counts.hit,
        counts.fa,
        counts.miss,
    ]
    assert [outcome.mark.span[0] for outcome in outcomes] == sorted(
        outcome.mark.span[0] for outcome in outcomes
    )
    assert all(o.partner is None or outcomes[o.partner].side != o.side for o in outcomes)
    assert getattr(judge.score(gold), layer).f in (1, None)


def test_pairs_of_deep_nesting_are_counted_without_listing_them():
    size = 20_000
    nested = headings(*((line, size) for line in range(size)))
    assert score(nested, nested, "headings", page=page_of(size)).pairs.hit == size * (size - 1) // 2
