"""The model and its file: a network for each stage, the vocabulary, and its pages' keys."""

import zlib
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np

from midashi.errors import MidashiError
from midashi.systems.learned.network import Network, Ramps
from midashi.systems.learned.ranges import Array
from midashi.systems.learned.words import KEYS

FORMAT = 2
SHIPPED = Path(__file__).with_name("shipped.model")
MAX_UNPACKED_BYTES = 64 * 2**20
MAX_UNITS, MAX_RAMPS = 1024, 10_000


class Model(NamedTuple):
    networks: dict[str, Network]
    vocabulary: dict[str, Array]
    trained_on: frozenset[str] = frozenset()


class _Version(msgspec.Struct):
    format: int


class _StoredNetwork(msgspec.Struct):
    names: tuple[str, ...]
    ramps: bytes
    """Their `low`, `high` and `mean`, as little-endian float32."""
    parameters: bytes
    """As little-endian float16."""


class _StoredModel(_Version):
    networks: dict[str, _StoredNetwork]
    vocabulary: dict[str, bytes]
    trained_on: list[int]


def encode_model(model: Model) -> bytes:
    networks = {
        stage: _StoredNetwork(
            network.ramps.names,
            np.array(network.ramps[1:], "<f4").tobytes(),
            network.parameters.astype("<f2").tobytes(),
        )
        for stage, network in sorted(model.networks.items())
    }
    vocabulary = {topic: weights.tobytes() for topic, weights in sorted(model.vocabulary.items())}
    keys = sorted(int(key, 16) for key in model.trained_on)
    return zlib.compress(msgspec.msgpack.encode(_StoredModel(FORMAT, networks, vocabulary, keys)))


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
        networks = {stage: _network(each) for stage, each in stored.networks.items()}
        vocabulary = {
            topic: np.frombuffer(weights, np.int8).reshape(KEYS)
            for topic, weights in stored.vocabulary.items()
        }
    except (msgspec.DecodeError, ValueError) as error:
        raise _not_a_model(error) from None
    return Model(
        networks,
        vocabulary,
        frozenset(f"{key:016x}" for key in stored.trained_on),
    )


@cache
def shipped_model() -> Model:
    return decode_model(SHIPPED.read_bytes())


def load_model(data: bytes | None) -> Model:
    """A model from `fit`, which must have every part of the shipped one, or else that one."""
    shipped = shipped_model()
    model = shipped if data is None else decode_model(data)
    if missing := {*shipped.networks, *shipped.vocabulary} - {*model.networks, *model.vocabulary}:
        raise MidashiError(f"This model has no part named {min(missing)!r}. Train it again.")
    return model


def _unpacked(data: bytes) -> bytes:
    return zlib.decompressobj().decompress(data, MAX_UNPACKED_BYTES)


def _not_a_model(error: Exception) -> MidashiError:
    return MidashiError(f"This is not a model of the learned system: {error}")


def _network(stored: _StoredNetwork) -> Network:
    ramps = np.frombuffer(stored.ramps, "<f4").reshape(3, len(stored.names))
    parameters = np.frombuffer(stored.parameters, "<f2").astype(np.float32)
    units, rest = divmod(len(parameters) - 1, len(stored.names) + 2)
    if rest or not 1 <= units <= MAX_UNITS or not 1 <= len(stored.names) <= MAX_RAMPS:
        raise ValueError("a network has the wrong size")
    low, high, _ = ramps
    if not (np.isfinite(ramps).all() and np.isfinite(parameters).all() and (low < high).all()):
        raise ValueError("a number is out of range")
    return Network(Ramps(stored.names, *ramps), parameters)
