import numpy as np
from pytest import approx
from scipy import stats

from midashi.scoring.statistics import bootstrap_interval, holm, paired_p_value, wins_ties_losses

random = np.random.default_rng(1)
A = [(hits, 20) for hits in random.integers(5, 20, 12)]
B = [(hits - lost, 20) for (hits, _), lost in zip(A, random.integers(-2, 4, 12), strict=True)]
SITES = [f"site {number}" for number in range(12)]


def shares(pages):
    return np.array([part / whole for part, whole in pages])


def test_the_interval_is_scipys_and_is_seeded():
    expected = stats.bootstrap((shares(A),), np.mean, method="percentile", random_state=0)
    assert bootstrap_interval(A, SITES) == approx(tuple(expected.confidence_interval), abs=0.01)
    assert bootstrap_interval(A, SITES, seed=3) == bootstrap_interval(A, SITES, seed=3)


def test_more_pages_of_the_same_sites_add_no_certainty():
    assert bootstrap_interval(A * 10, SITES * 10) == approx(bootstrap_interval(A, SITES))
    assert paired_p_value(A * 10, B * 10, SITES * 10) == paired_p_value(A, B, SITES)


def test_one_site_gives_no_interval_and_no_test():
    assert bootstrap_interval(A, ["one"] * 12) is None
    assert paired_p_value(A, B, ["one"] * 12) is None


def test_the_paired_test_is_near_scipys_exact_one():
    gaps = shares(A) - shares(B)
    expected = stats.permutation_test((gaps,), np.mean, permutation_type="samples").pvalue
    assert paired_p_value(A, B, SITES) == approx(expected, abs=0.02)
    assert paired_p_value(A, A, SITES) == 1


def test_holm():
    assert holm([0.01, 0.04, None, 0.03, 0.005]) == approx([0.03, 0.06, None, 0.06, 0.02])


def test_wins_ties_and_losses():
    ours, theirs = (
        [(2, 2), (1, 2), (0, 2), (0, 0), (0, 0)],
        [(1, 2), (2, 4), (1, 2), (0, 3), (0, 0)],
    )
    assert wins_ties_losses(ours, theirs) == (2, 1, 1)
