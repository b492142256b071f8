"""The model and its file: a forest for each stage, the vocabulary, and its pages' keys."""

import zlib
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np

from midashi.errors import MidashiError
from midashi.systems.learned.ranges import Array
from midashi.systems.learned.trees import MAX_DEPTH, Forest
from midashi.systems.learned.words import KEYS

FORMAT = 2
SHIPPED = Path(__file__).with_name("shipped.model")
MAX_UNPACKED_BYTES = 64 * 2**20


class Model(NamedTuple):
    forests: dict[str, Forest]
    vocabulary: dict[str, Array]
    trained_on: frozenset[str] = frozenset()
    is_corrected: bool = False
    """By a user's gold."""


class _Version(msgspec.Struct):
    format: int


class _StoredForest(msgspec.Struct):
    """The arrays of a `Forest`, little-endian."""

    depth: int
    names: tuple[str, ...]
    features: bytes
    thresholds: bytes
    nodes: bytes
    leaves: bytes
    shares: bytes


class _StoredModel(_Version):
    forests: dict[str, _StoredForest]
    vocabulary: dict[str, bytes]
    """Weights in hundredths."""
    trained_on: list[int]
    is_corrected: bool


def encode_model(model: Model) -> bytes:
    forests = {
        stage: _StoredForest(
            forest.depth,
            forest.names,
            forest.features.astype("<u2").tobytes(),
            forest.thresholds.astype("<f4").tobytes(),
            forest.nodes.astype("<u2").tobytes(),
            forest.leaves.astype("<f4").tobytes(),
            forest.shares.astype("<f2").tobytes(),
        )
        for stage, forest in sorted(model.forests.items())
    }
    vocabulary = {
        topic: (100 * weights).round().astype(np.int8).tobytes()
        for topic, weights in sorted(model.vocabulary.items())
    }
    keys = sorted(int(key, 16) for key in model.trained_on)
    return zlib.compress(
        msgspec.msgpack.encode(_StoredModel(FORMAT, forests, vocabulary, keys, model.is_corrected))
    )


def model_format(data: bytes) -> int:
    try:
        return msgspec.msgpack.decode(_unpacked(data), type=_Version).format
    except (zlib.error, msgspec.DecodeError) as error:
        raise _not_a_model(error) from None


@lru_cache(maxsize=8)
def decode_model(data: bytes) -> Model:
    """A workspace may bring a model from anywhere, so nothing about it is taken on trust."""
    if (version := model_format(data)) > FORMAT:
        raise MidashiError("This model was made by a newer Midashi. Upgrade to use it.")
    if version < FORMAT:
        raise MidashiError("This model was made by an older Midashi. Train it again.")
    try:
        stored = msgspec.msgpack.decode(_unpacked(data), type=_StoredModel)
        forests = {stage: _forest(each) for stage, each in stored.forests.items()}
        vocabulary = {
            topic: np.frombuffer(weights, np.int8).reshape(KEYS) / np.float32(100)
            for topic, weights in stored.vocabulary.items()
        }
    except (msgspec.DecodeError, ValueError) as error:
        raise _not_a_model(error) from None
    return Model(
        forests,
        vocabulary,
        frozenset(f"{key:016x}" for key in stored.trained_on),
        stored.is_corrected,
    )


@cache
def shipped_model() -> Model:
    return decode_model(SHIPPED.read_bytes())


def load_model(data: bytes | None) -> Model:
    """A model from `fit`, which must have every part of the shipped one, or else that one."""
    shipped = shipped_model()
    model = shipped if data is None else decode_model(data)
    if missing := {*shipped.forests, *shipped.vocabulary} - {*model.forests, *model.vocabulary}:
        raise MidashiError(f"This model has no part named {min(missing)!r}. Train it again.")
    return model


def _unpacked(data: bytes) -> bytes:
    return zlib.decompressobj().decompress(data, MAX_UNPACKED_BYTES)


def _not_a_model(error: Exception) -> MidashiError:
    return MidashiError(f"This is not a model of the learned system: {error}")


def _forest(stored: _StoredForest) -> Forest:
    if not 1 <= stored.depth <= MAX_DEPTH:
        raise ValueError(f"trees of depth {stored.depth}")
    width = 1 << stored.depth
    features = np.frombuffer(stored.features, "<u2").astype(int)
    thresholds = np.frombuffer(stored.thresholds, "<f4").reshape(features.shape)
    nodes = np.frombuffer(stored.nodes, "<u2").astype(int).reshape(width - 1, -1)
    leaves = np.frombuffer(stored.leaves, "<f4").reshape(nodes.shape[1], width)
    shares = np.frombuffer(stored.shares, "<f2").astype(np.float32).reshape(leaves.shape)
    if not ((np.abs(leaves) < 1e6) & (shares >= 0) & (shares <= 1)).all():
        raise ValueError("a number is out of range")
    if nodes.max() >= len(features) or features.max() >= len(stored.names):
        raise ValueError("a node applies a test that does not exist")
    return Forest(stored.names, features, thresholds, nodes, leaves, shares)
