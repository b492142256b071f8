import zlib

import lightgbm
import msgspec
import numpy as np
import pytest

from midashi.errors import MidashiError
from midashi.systems.learned.model import SHIPPED, Model, decode_model, encode_model
from midashi.systems.learned.trees import Features, Targets, summed
from midashi.training.boosting import TreeSettings, fit_forests


def samples(count):
    a, b, c = np.random.default_rng(0).normal(size=(3, count))
    labels = (a * b > 0.1) ^ (c > 1)
    return Features.of({"a": a, "b": b, "c": c > 0}), Targets(labels, np.ones(count))


def fitted(table, targets, trees=10, depth=3):
    settings = TreeSettings(trees, depth, leaf_samples=3, feature_share=1.0)
    return next(fit_forests(table, targets, [np.arange(len(table))], settings))


@pytest.mark.parametrize("depth", [1, 5, 8])
def test_a_forest_scores_as_lightgbm_does(depth, monkeypatch):
    boosters, train = [], lightgbm.train
    monkeypatch.setattr(lightgbm, "train", lambda *a: boosters.append(train(*a)) or boosters[0])
    table, targets = samples(1500)
    forest = fitted(table, targets, 20, depth)
    theirs = boosters[0].predict(table.values.T, raw_score=True)
    np.testing.assert_allclose(forest.score(table), theirs, atol=1e-4)


def test_features_are_found_by_name_and_a_lost_one_is_an_error():
    table, targets = samples(300)
    forest = fitted(table, targets)
    shuffled = Features.of({"new": table["a"] * 0, **{name: table[name] for name in "cba"}})
    assert forest.score(shuffled).tolist() == forest.score(table).tolist()
    with pytest.raises(MidashiError, match="Train it again"):
        forest.score(Features.of({"a": table["a"]}))


def test_contributions_add_up_to_how_far_a_score_is_from_the_mean():
    table, targets = samples(400)
    forest = fitted(table, targets)
    scores = forest.score(table)
    assert forest.contributions(table).sum(axis=1) == pytest.approx(
        scores - scores.mean(), abs=1e-3
    )


def test_forests_add():
    table, targets = samples(300)
    one, other = fitted(table, targets), fitted(table, targets._replace(labels=table["b"] > 0))
    expected = one.score(table) + 0.5 * other.score(table)
    assert summed(one, other, 0.5).score(table) == pytest.approx(expected, abs=1e-5)


def test_the_shipped_model_is_small_and_survives_a_round_trip():
    data = SHIPPED.read_bytes()
    assert len(data) < 3_000_000
    assert zlib.decompress(encode_model(decode_model(data))) == zlib.decompress(data)


def changed_model(**changes):
    model = Model({"f": fitted(*samples(200), trees=2, depth=2)}, {})
    stored = msgspec.msgpack.decode(zlib.decompress(encode_model(model)))
    stored["format"] = changes.pop("format", stored["format"])
    stored["forests"]["f"] |= changes
    return zlib.compress(msgspec.msgpack.encode(stored))


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"format": 3}, "newer Midashi"),
        ({"format": 1}, "older Midashi"),
        ({"depth": 60}, "depth 60"),
        ({"nodes": np.full(6, 999, "<u2").tobytes()}, "does not exist"),
        ({"nodes": b"", "leaves": b""}, "not a model"),
        ({"leaves": np.full(8, np.nan, "<f4").tobytes()}, "out of range"),
        ({"thresholds": b""}, "not a model"),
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
