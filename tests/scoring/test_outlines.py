from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace
from pytest import approx

from midashi.scoring import Counts, scorer
from midashi.structure import Heading, Structure
from tests.scoring.pages import headings, page_of, span

PAGE = page_of(20)
GOLD = headings((0, 20), (4, 10), (10, 20))


def details(answer, gold=GOLD, page=PAGE):
    return scorer(page, gold, "headings").details(answer)


def test_a_title_taken_for_an_item_is_wrong_in_both_but_right_as_a_heading():
    first, second, third = GOLD.headings
    answer = Structure(headings=(first, replace(second, kind="item"), third))
    scores = details(answer)
    assert (scores.titles, scores.items) == (Counts(2, 0, 1), Counts(0, 1, 0))
    assert scorer(PAGE, GOLD, "headings").score(answer).headings.f == 1


def test_tree_similarity_counts_each_title_to_add_remove_or_replace():
    answers = [
        GOLD,
        headings((4, 10), (10, 20)),
        headings((0, 20), (5, 10), (10, 20)),
        headings((0, 20), (4, 20), (10, 20)),
        replace(GOLD, unplaced=("Fares",)),
        headings(),
    ]
    similarities = [details(answer).tree_similarity.value for answer in answers]
    assert similarities == approx([1, 2 / 3, 2 / 3, 1 / 3, 3 / 4, 0])


def test_a_wrong_ancestor_spoils_the_path_of_all_text_under_it():
    assert details(headings((4, 10), (10, 20))).title_paths.value == 0
    assert details(headings((0, 20), (4, 20))).title_paths.value == 0.5
    partial = replace(GOLD, scored=(span(0, 10),))
    assert details(headings((0, 20), (4, 20)), partial).title_paths.value == 1


def test_outlines_need_gold_with_scopes_and_a_failure_scores_nothing():
    assert details(GOLD, headings(0, 4)).title_paths.value is None
    failed = scorer(PAGE, headings((10, 20)), "headings").all_missed()
    assert (failed.titles, failed.tree_similarity.value, failed.title_paths.value) == (
        *(Counts(0, 0, 1), 0, 0),
    )


def test_deep_and_very_large_outlines_do_not_stop_the_scoring():
    for size, similarity in ((200, 1), (1000, None), (3000, None)):
        nested = headings(*((line, size) for line in range(size)))
        scores = details(nested, nested, page_of(size))
        assert (scores.tree_similarity.value, scores.title_paths.value) == (similarity, 1)


@st.composite
def outlines(draw):
    levels = sorted(draw(st.dictionaries(st.integers(0, 19), st.integers(1, 3))).items())
    ends = [next((b for b, m in levels if b > a and m <= n), 20) for a, n in levels]
    return tuple(
        Heading(span(a, a + 1), span(a, end)) for (a, _), end in zip(levels, ends, strict=True)
    )


@given(outlines(), outlines().filter(len))
def test_title_paths_are_those_found_by_listing_them(ours, theirs):
    def path(titles, offset):
        return [title.span for title in titles if title.scope[0] <= offset < title.scope[1]]

    right = sum(path(ours, offset) == path(theirs, offset) for offset in range(200))
    scores = details(Structure(headings=ours), Structure(headings=theirs))
    assert scores.title_paths.value == approx(right / 200)
