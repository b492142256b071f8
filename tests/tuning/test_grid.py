import numpy as np
import pytest

from midashi.errors import MidashiError
from midashi.systems import load_system
from midashi.systems.grid_search import Grid, GridScores, folds_by_site

DISTANCE = load_system("distance")


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("0:3", (0, 1, 2, 3)),
        ("0.1:0.3:0.1", (0.1, 0.2, 0.3)),
        ("30:10:-10", (30, 20, 10)),
        ("4, 6,4,", (4, 6)),
        ("１：２", (1, 2)),
    ],
)
def test_ranges_include_both_ends(text, values):
    assert Grid.parse(DISTANCE, {"n1": text}).axes["n1"] == values


@pytest.mark.parametrize("text", ["3:0", "0:1:0", "a:b", "0:1e9", "0:inf", "nan:1", "1:2:3:4", ""])
def test_a_bad_range_is_refused_by_name(text):
    with pytest.raises(MidashiError, match="n1"):
        Grid.parse(DISTANCE, {"n1": text})


def test_a_grid_past_the_limit_is_refused():
    with pytest.raises(MidashiError, match="limit"):
        Grid.parse(DISTANCE, {"n1": "0:200", "n2": "0:200"})


def test_only_searched_numbers_have_an_edge():
    grid = Grid.parse(DISTANCE, {"n1": "1:3", "n3": "2", "depths": "source,tree"})
    assert [grid.edges(cell) for cell in (0, 2, 5)] == [["n1"], [], ["n1"]]


def test_micro_and_macro_can_choose_different_cells():
    ratios = np.array([[[90, 100], [80, 100]], [[0, 2], [2, 2]], [[0, 0], [0, 0]]], dtype=float)
    assert GridScores(ratios, "micro").best == 0
    assert GridScores(ratios, "macro").values == pytest.approx([0.45, 0.9])


def test_cross_validation_never_lets_a_page_choose_its_own_cell():
    opposed = GridScores(np.array([[[1, 1], [0, 1]], [[0, 1], [1, 1]]], dtype=float))
    assert opposed.ties == 1
    assert opposed.cross_validated([0, 1]) == 0


def test_a_sites_pages_share_a_fold():
    assert folds_by_site(["a", "b", "a", "c"], 2) == [0, 1, 0, 1]
    with pytest.raises(MidashiError, match="two sites"):
        folds_by_site(["a", "a"], 2)
