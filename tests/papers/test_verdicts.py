"""Why two blocks that are alike form no repeat."""

from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from midashi.page import parse_page
from midashi.systems.repeats.method import RepeatFinder
from midashi.systems.repeats.parameters import RepeatParameters
from midashi.systems.repeats.verdicts import why_no_repeat

LINES = {"T": "<p><b>title</b>", "p": "<p>text", "s": "<p><small>note</small>", "-": "<p>-"}


def finder_of(letters):
    return RepeatFinder(parse_page("".join(map(LINES.get, letters))).lines, RepeatParameters())


@pytest.mark.parametrize(
    ("letters", "a", "b", "reason"),
    [
        ("TpTp", (0, 3), (2, 4), "overlap"),
        ("TpsTp", (0, 2), (3, 5), "line 3 stands between"),
        ("TppT", (0, 2), (2, 4), "open with 0 and 1"),
        ("-p-p", (0, 2), (2, 4), "never opens a block"),
        ("pp", (0, 1), (1, 2), "Line 1 is no block by itself"),
        ("TpTpTpTp", (0, 4), (4, 8), "line 3 has label 0 again"),
        ("TpTpspsps", (0, 2), (2, 4), "opens at line 3 runs to line"),
    ],
)
def test_the_reason_is_named(letters, a, b, reason):
    assert reason in why_no_repeat(finder_of(letters), -5, a, b)


@given(st.text("Tps-", min_size=2, max_size=12), st.data())
def test_there_is_a_reason_unless_they_are_in_a_repeat(letters, data):
    finder = finder_of(letters)
    together = {pair for entry in finder.pool(-5) for pair in pairwise(entry.blocks)}
    assert not any(why_no_repeat(finder, -5, *pair) for pair in together)
    edges = st.lists(st.integers(0, len(letters)), min_size=3, max_size=3, unique=True)
    pair = tuple(pairwise(sorted(data.draw(edges))))
    assert bool(why_no_repeat(finder, -5, *pair)) == (pair not in together)
