"""The model file: named forests and networks and the keys of the pages behind them."""

import zlib
from collections.abc import Mapping
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np

from midashi.errors import MidashiError
from midashi.systems.learned.network import Network
from midashi.systems.learned.trees import MAX_DEPTH, Array, Forest, Scorer

FORMAT = 1
SHIPPED = Path(__file__).with_name("shipped.model")
MAX_UNPACKED_BYTES = 64 * 2**20

Forests = Mapping[str, Scorer]
"""By name. A few are networks."""


class Model(NamedTuple):
    forests: Forests
    trained_on: frozenset[str] = frozenset()


class _Version(msgspec.Struct):
    format: int


class _StoredForest(msgspec.Struct):
    """The arrays of a `Forest`, little-endian."""

    depth: int
    features: bytes
    thresholds: bytes
    nodes: bytes
    leaves: bytes


class _StoredNetwork(msgspec.Struct):
    features: bytes
    weights: bytes
    biases: bytes
    outputs: bytes
    limits: bytes


class _StoredModel(_Version):
    forests: dict[str, _StoredForest]
    trained_on: list[int]
    networks: dict[str, _StoredNetwork]


def encode_model(model: Model) -> bytes:
    forests = {
        name: _StoredForest(
            forest.depth,
            forest.features.astype("<u4").tobytes(),
            forest.thresholds.astype("<f4").tobytes(),
            forest.nodes.astype("<i4").tobytes(),
            forest.leaves.astype("<f4").tobytes(),
        )
        for name, forest in sorted(model.forests.items())
        if isinstance(forest, Forest)
    }
    networks = {
        name: _StoredNetwork(
            net.features.astype("<u4").tobytes(),
            *(
                array.astype("<f4").tobytes()
                for array in (net.weights, net.biases, net.outputs, net.limits)
            ),
        )
        for name, net in sorted(model.forests.items())
        if isinstance(net, Network)
    }
    keys = sorted(int(key, 16) for key in model.trained_on)
    return zlib.compress(msgspec.msgpack.encode(_StoredModel(FORMAT, forests, keys, networks)), 9)


@lru_cache(maxsize=8)
def decode_model(data: bytes) -> Model:
    """A workspace may bring a model from anywhere, so nothing about it is taken on trust."""
    try:
        unpacked = zlib.decompressobj().decompress(data, MAX_UNPACKED_BYTES)
        if msgspec.msgpack.decode(unpacked, type=_Version).format > FORMAT:
            raise MidashiError("This model was made by a newer Midashi. Upgrade to use it.")
        stored = msgspec.msgpack.decode(unpacked, type=_StoredModel)
        forests: dict[str, Scorer] = {name: _forest(each) for name, each in stored.forests.items()}
        forests |= {name: _network(each) for name, each in stored.networks.items()}
    except (zlib.error, msgspec.DecodeError, ValueError) as error:
        raise MidashiError(f"This is not a model of the learned system: {error}") from None
    return Model(forests, frozenset(f"{key:016x}" for key in stored.trained_on))


def trained_model(data: bytes) -> Model:
    """A model from `fit`, which must have every part that the shipped one has."""
    model = decode_model(data)
    if missing := shipped_model().forests.keys() - model.forests.keys():
        raise MidashiError(f"This model has no part named {min(missing)!r}. Train it again.")
    return model


@cache
def shipped_model() -> Model:
    return decode_model(SHIPPED.read_bytes())


def _network(stored: _StoredNetwork) -> Network:
    features = np.frombuffer(stored.features, "<u4")
    weights, biases, outputs = map(_numbers, (stored.weights, stored.biases, stored.outputs))
    if not 0 < weights.size == len(features) * len(biases) or len(outputs) != len(biases) + 1:
        raise ValueError("its arrays disagree in size")
    limits = _numbers(stored.limits).reshape(2, len(features))
    return Network(features, limits, weights.reshape(len(features), -1), biases, outputs)


def _numbers(data: bytes) -> Array:
    numbers = np.frombuffer(data, "<f4")
    if not (np.abs(numbers) < 1e6).all():
        raise ValueError("a number is out of range")
    return numbers


def _forest(stored: _StoredForest) -> Forest:
    if not 1 <= stored.depth <= MAX_DEPTH:
        raise ValueError(f"trees of depth {stored.depth}")
    width = 1 << stored.depth
    features = np.frombuffer(stored.features, "<u4")
    thresholds = np.frombuffer(stored.thresholds, "<f4")
    nodes = np.frombuffer(stored.nodes, "<i4").reshape(width - 1, -1)
    leaves = _numbers(stored.leaves).reshape(-1, width)
    if nodes.shape[1] != len(leaves) or not len(features) == len(thresholds) <= 2 * nodes.size + 1:
        raise ValueError("its arrays disagree in size")
    if nodes.min() < 0 or nodes.max() >= len(features):
        raise ValueError("a node applies a test that does not exist")
    return Forest(features, thresholds, nodes, leaves)
