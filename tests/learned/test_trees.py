import zlib

import msgspec
import numpy as np
import pytest
from sklearn.ensemble import HistGradientBoostingClassifier

from midashi.errors import MidashiError
from midashi.systems.learned import boosting
from midashi.systems.learned.boosting import Growth, fit_forest
from midashi.systems.learned.model import SHIPPED, Model, decode_model, encode_model
from midashi.systems.learned.trees import Table


def rows(count, seed=0):
    a, b, c = np.random.default_rng(seed).normal(size=(3, count))
    return Table.of({"a": a, "b": b, "c": c > 0}), (a * b > 0.1) ^ (c > 1)


@pytest.mark.parametrize("depth", [1, 5, 8])
def test_a_forest_scores_as_scikit_learn_does(depth):
    table, labels = rows(1500)
    growth = Growth(trees=20, depth=depth, leaves=60, leaf_rows=3, feature_share=1.0)
    bins, _ = boosting._binned(table)
    booster = HistGradientBoostingClassifier(**boosting._settings(growth)).fit(bins, labels)
    forest = fit_forest(table, labels, growth)
    np.testing.assert_allclose(forest.score(table), booster.decision_function(bins), atol=1e-4)


def test_features_are_found_by_name_and_a_lost_one_is_an_error():
    table, labels = rows(300)
    forest = fit_forest(table, labels, Growth(trees=10))
    shuffled = Table.of({"new": table["a"] * 0, **{name: table[name] for name in "cba"}})
    assert forest.score(shuffled).tolist() == forest.score(table).tolist()
    with pytest.raises(MidashiError, match="Train it again"):
        forest.score(Table.of({"a": table["a"]}))


def test_a_correction_learns_its_rows_and_spares_the_others():
    table, _ = rows(2000)
    base = fit_forest(table, table["a"] > 0, Growth(trees=30, feature_share=1.0))
    few, _ = rows(200, seed=1)
    corrected = fit_forest(few, (few["a"] > 0) | (few["b"] > 0.5), Growth(), base=base)
    probe = Table.of({"a": [-1, -1, 1], "b": [1.5, -1, -1], "c": [0, 0, 0]})
    assert (base.score(probe) > 0).tolist() == [False, False, True]
    assert (corrected.score(probe) > 0).tolist() == [True, False, True]


def test_the_shipped_model_is_small_and_survives_a_round_trip():
    data = SHIPPED.read_bytes()
    assert len(data) < 3_000_000
    assert zlib.decompress(encode_model(decode_model(data))) == zlib.decompress(data)


def changed_model(**changes):
    forest = fit_forest(*rows(200), Growth(trees=2, depth=2))
    stored = msgspec.msgpack.decode(zlib.decompress(encode_model(Model({"f": forest}))))
    stored["format"] = changes.pop("format", 1)
    stored["forests"]["f"] |= changes
    return zlib.compress(msgspec.msgpack.encode(stored))


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"format": 2}, "newer Midashi"),
        ({"depth": 60}, "depth 60"),
        ({"nodes": np.full(6, 999, "<i4").tobytes()}, "does not exist"),
        ({"nodes": b"", "leaves": b""}, "not a model"),
        ({"leaves": np.full(8, np.nan, "<f4").tobytes()}, "out of range"),
        ({"thresholds": b""}, "disagree"),
    ],
)
def test_a_damaged_model_is_refused(changes, cause):
    assert decode_model(changed_model()).forests.keys() == {"f"}
    with pytest.raises(MidashiError, match=cause):
        decode_model(changed_model(**changes))


@pytest.mark.parametrize("data", [b"", b"text", SHIPPED.read_bytes()[:999]], ids=len)
def test_other_bytes_are_no_model(data):
    with pytest.raises(MidashiError, match="not a model"):
        decode_model(data)
