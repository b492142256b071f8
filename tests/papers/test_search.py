"""What holds for any page: the search is right, its marks nest, and its work is linear."""

import sys
from itertools import combinations, product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from midashi.page import parse_page
from midashi.structure import contains, crosses
from midashi.systems import load_system
from midashi.systems.local import LineHeading
from midashi.systems.repeats.corrections import corrected
from midashi.systems.repeats.method import RepeatFinder
from midashi.systems.scopes import ranked_scopes
from tests.papers.brute_force import BruteForce
from tests.papers.label_strings import EARLIER, PROPOSED, lines_of, pool_of
from tests.papers.large_pages import LARGE_PAGES

methods = st.builds(
    lambda a, b, c: replace(PROPOSED, separators=a, one_line_blocks=b, collapse=c),
    *[st.booleans()] * 3,
)


def repetitive(alphabet, pieces):
    piece = st.builds(str.__mul__, st.text(alphabet, min_size=1, max_size=4), st.integers(1, 4))
    return st.lists(piece, max_size=pieces).map("".join)


def merit_found(string, parameters):
    starts = [start for entry in pool_of(string, parameters) for start, _ in entry.blocks]
    return len(starts), sum(string[start].islower() for start in starts)


@pytest.mark.parametrize("parameters", [EARLIER, PROPOSED])
def test_the_search_finds_what_brute_force_finds_on_every_short_string(parameters):
    for string in map("".join, product("12a", repeat=7)):
        expected = BruteForce(string, parameters).best_of_all_orders()
        assert merit_found(string, parameters) == expected, string


@settings(max_examples=200)
@given(repetitive("123abT", 5), methods)
def test_the_search_finds_what_brute_force_finds(string, parameters):
    string = string[: 10 if parameters.collapse else 16]
    brute_force = BruteForce(string, parameters)
    assert merit_found(string, parameters) == brute_force.best_of_all_orders()
    assert merit_found(string, parameters) >= brute_force.best_of_page_wide_orders()


def test_a_block_is_read_at_its_best_before_it_is_compared():
    """§4.3. On longer strings a worse reading of one block can collapse to more like the next."""
    string = "a12a1223232331"
    assert merit_found(string, PROPOSED) == (4, 2)
    assert BruteForce(string, PROPOSED).best_of_all_orders() == (5, 2)


@settings(max_examples=150)
@given(repetitive("123456abcdT-|", 14), methods, st.floats(-15, 0), st.randoms())
def test_blocks_and_scopes_nest_and_never_cross(string, parameters, threshold, random):
    pool = pool_of(string, replace(parameters, threshold=threshold))
    spans = [(line, line + 1) for line in range(len(string)) if random.random() < 0.5]
    local = ranked_scopes(spans, len(string), [random.randrange(4) for _ in spans])
    headings = corrected(
        [LineHeading(*scope, ()) for scope in local], [entry.blocks for entry in pool], len(string)
    )
    blocks = [block for entry in pool for block in entry.blocks]
    scopes = [(heading.line, heading.scope_end) for heading in headings]
    assert all(len(entry.blocks) >= 2 for entry in pool)
    assert all(0 <= start < end <= len(string) for start, end in blocks + scopes)
    assert len(set(blocks)) == len(blocks)
    assert not any(crosses(a, b) for a, b in combinations(blocks + scopes, 2))
    for outer, inner in product(pool, repeat=2):
        for block in outer.blocks if outer is not inner else ():
            assert len({contains(block, each) for each in inner.blocks}) == 1


@given(repetitive("12345abc", 10), methods, st.lists(st.floats(-15, 0), max_size=6))
def test_a_search_that_is_reused_gives_what_a_new_one_does(string, parameters, thresholds):
    finder = RepeatFinder(lines_of(string), parameters)
    for threshold in thresholds:
        assert finder.pool(threshold) == pool_of(string, replace(parameters, threshold=threshold))


@given(repetitive("123aT", 12).filter(bool), repetitive("123aT", 12).filter(bool))
def test_the_alignment_shown_is_the_one_that_was_scored(a, b):
    finder = RepeatFinder(lines_of(a + b), PROPOSED)
    a, b = finder.string.labels[: len(a)], finder.string.labels[len(a) :]
    columns = finder.aligner.columns(a, b)
    assert "".join(column.a for column in columns) == a
    assert "".join(column.b for column in columns) == b
    score = finder.aligner.score(a, b)
    assert sum(column.penalty for column in columns) / len(columns) == pytest.approx(score)
    assert score <= finder.aligner.at_best(a, b)


def steps(work):
    """How many lines of Python it runs."""
    count = 0

    def trace(frame, event, argument):
        nonlocal count
        count += 1
        return trace

    before = sys.gettrace()
    sys.settrace(trace)
    try:
        work()
    finally:
        sys.settrace(before)
    return count


@pytest.mark.parametrize("shape", LARGE_PAGES)
def test_work_grows_in_proportion_to_the_page(shape):
    system = load_system("repeats")
    small, large = (parse_page(LARGE_PAGES[shape](n)) for n in (400, 1600))
    # Quadratic work would be 16 times as much.
    assert steps(lambda: system(large)) < 8 * steps(lambda: system(small))


def test_a_list_of_20000_items_is_one_repeat():
    (entry,) = pool_of("1" + "a2" * 20_000)
    assert len(entry.blocks) == 20_000
