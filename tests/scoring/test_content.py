from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from midashi.page import parse_page
from midashi.scoring import METRICS, Counts, scorer
from midashi.structure import Content, Structure
from tests.scoring.pages import content, page_of, span

PAGE = page_of(20)


def score(answer, gold, matching="lenient", page=PAGE):
    return scorer(page, gold, "content", matching).score(answer)


def test_the_figure_is_the_mean_of_each_pages_f_of_characters():
    pages = [score(content((0, 6)), content((2, 4), (5, 9))), score(content(), content())]
    assert pages[0].content_counts == Counts(30, 30, 30)
    assert METRICS["content"].over(pages) == 0.75
    assert METRICS["content_words"].over(pages) is None


def test_text_that_the_labeller_did_not_see_is_no_false_alarm():
    gold = content((2, 4), visible=(span(1, 5),), scored=(span(2, 3),))
    assert score(content((0, 20)), gold).content_counts == Counts(20, 20, 0)


def test_exact_matching_leaves_hidden_text_out():
    page = parse_page("<p hidden>abc</p><p>text</p>")
    answer, gold = (Structure(content=(Content(marked),)) for marked in [(0, 7), (3, 7)])
    assert score(answer, gold, "exact", page).content_counts == Counts(4, 0, 0)
    assert score(answer, gold, "lenient", page).content_counts == Counts(4, 3, 0)


def test_gold_given_as_text_is_scored_by_words_in_any_order_and_case():
    page = parse_page("<p>Home</p><p>The ferry, the <b>fare</b></p>")
    gold = Structure(content_text="Fare: the FERRY leaves")
    scores = score(Structure(content=(Content((0, len(page.text))),)), gold, page=page)
    assert scores.content_word_counts == Counts(3, 2, 1)
    assert (scores.content_words.value, scores.content.value) == (approx(2 / 3), None)
    assert score(gold, gold, page=page).content_words.value == 1


def test_a_failure_scores_nothing_even_where_there_is_no_content():
    for gold in (content(), content((1, 2)), Structure(content_text="")):
        scores = scorer(PAGE, gold, "content").all_missed()
        assert {scores.content.value, scores.content_words.value} == {0, None}


ranges = st.lists(st.tuples(st.integers(0, 20), st.integers(0, 20)).map(sorted), max_size=5)


@given(ranges, ranges)
def test_outcomes_hold_each_character_once_under_its_verdict(ours, theirs):
    def characters(spans):
        return sorted(n for start, end in spans for n in range(start, end))

    answer, gold = content(*sorted(ours)), content(*theirs)
    found, wanted = (set(characters(m.span for m in side.content)) for side in (answer, gold))
    judge = scorer(PAGE, gold, "content")
    outcomes = judge.outcomes(answer)
    expected = {
        ("answer", "Hit"): found & wanted,
        ("answer", "Fa"): found - wanted,
        ("reference", "Miss"): wanted - found,
    }
    for key, positions in expected.items():
        spans = (o.mark.span for o in outcomes if (o.side, o.verdict) == key)
        assert characters(spans) == sorted(positions)
    assert judge.score(answer).content_counts == Counts(*map(len, expected.values()))
