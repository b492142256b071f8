import zlib

import msgspec
import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from midashi.errors import MidashiError
from midashi.systems.learned.descent import Schedule, descend
from midashi.systems.learned.model import SHIPPED, Model, decode_model, encode_model
from midashi.systems.learned.network import SAMPLES_AT_ONCE, on_one_thread
from midashi.systems.learned.table import Features, Targets
from midashi.training.networks import Settings, fit_networks


def samples(count):
    a, b, c = np.random.default_rng(0).normal(size=(3, count))
    labels = (a * b > 0.1) ^ (c > 1)
    return Features.of({"a": a, "b": b, "c": c > 0}), Targets(labels, np.ones(count))


def fitted(table, targets, steps=300, subset=True):
    settings = Settings(24, 4, Schedule(steps, rate=0.05, decay=0.02, dropout=0))
    return next(fit_networks(table, targets, [subset], settings))


def test_a_network_learns_what_no_sum_of_its_features_tells():
    table, targets = samples(SAMPLES_AT_ONCE + 500)
    targets = targets._replace(labels=table["a"] * table["b"] > 0)
    first = np.arange(len(table)) < 1000
    right = (fitted(table, targets, subset=first).score(table) > 0) == targets.labels
    assert right[~first].mean() > 0.93


def test_samples_count_by_their_weights():
    table, _ = samples(2000)
    labels = np.arange(len(table)) % 2 == 0
    network = fitted(table, Targets(labels, np.where(labels, 9.0, 1.0)))
    assert network.predict_proba(table).mean() == pytest.approx(0.9, abs=0.03)


def test_a_further_fit_stays_near_its_anchor_as_far_as_the_decay_says():
    table, targets = samples(300)
    base = fitted(table, targets)
    inputs, opposite = base.ramps.inputs(table), targets._replace(labels=~targets.labels)
    loose, tight = (
        abs(descend(base, base.parameters, inputs, opposite, each).parameters - base.parameters)
        for each in (Schedule(200, decay=0), Schedule(200, decay=20))
    )
    assert tight.max() < 0.1 < loose.mean()


def test_a_value_far_outside_those_of_training_counts_as_the_nearest():
    network = fitted(*samples(300))
    far = Features.of({"a": np.array([5, 1e30]), "b": np.array([-5, -1e30]), "c": np.ones(2)})
    near, extreme = network.score(far)
    assert extreme == pytest.approx(near)


def test_features_are_found_by_name_and_a_lost_one_is_an_error():
    table, targets = samples(300)
    network = fitted(table, targets)
    shuffled = Features.of({"new": table["a"] * 0, **{name: table[name] for name in "cba"}})
    assert network.score(shuffled).tolist() == network.score(table).tolist()
    with pytest.raises(MidashiError, match="Train it again"):
        network.score(Features.of({"a": table["a"]}))


def test_contributions_add_up_to_the_score_less_a_constant():
    table, targets = samples(400)
    network = fitted(table, targets)
    rest = network.score(table) - network.contributions(table).sum(axis=1)
    assert np.ptp(rest) < 1e-3 < np.ptp(network.score(table))


def test_numpy_gets_its_threads_back_even_from_analyses_that_overlap():
    def threads():
        return [pool["num_threads"] for pool in threadpool_info() if "numpy" in pool["filepath"]]

    with threadpool_limits(2):
        before, first, second = threads(), on_one_thread(), on_one_thread()
        first.__enter__()
        second.__enter__()
        assert threads() == [1] * len(before)
        first.__exit__(None, None, None)
        second.__exit__(None, None, None)
        assert threads() == before


def test_the_shipped_model_is_small_and_survives_a_round_trip():
    data = SHIPPED.read_bytes()
    assert len(data) < 3_000_000
    assert zlib.decompress(encode_model(decode_model(data))) == zlib.decompress(data)


def changed_model(**changes):
    model = Model({"f": fitted(*samples(200), steps=2)}, {})
    stored = msgspec.msgpack.decode(zlib.decompress(encode_model(model)))
    stored["format"] = changes.pop("format", stored["format"])
    stored["networks"]["f"] |= changes
    return zlib.compress(msgspec.msgpack.encode(stored))


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"format": 3}, "newer Midashi"),
        ({"format": 1}, "older Midashi"),
        ({"names": []}, "not a model"),
        ({"parameters": b""}, "wrong size"),
        ({"parameters": bytes(202)}, "wrong size"),
        ({"parameters": np.full(12, np.nan, "<f2").tobytes()}, "out of range"),
        ({"ramps": bytes(3 * 9 * 4)}, "out of range"),
    ],
)
def test_a_damaged_model_is_refused(changes, cause):
    assert decode_model(changed_model()).networks.keys() == {"f"}
    with pytest.raises(MidashiError, match=cause):
        decode_model(changed_model(**changes))


@pytest.mark.parametrize("data", [b"", b"text", SHIPPED.read_bytes()[:999]], ids=len)
def test_other_bytes_are_no_model(data):
    with pytest.raises(MidashiError, match="not a model"):
        decode_model(data)
