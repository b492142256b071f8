"""Many short texts at once as hashed words, in English and Japanese alike."""

import unicodedata
from collections.abc import Mapping, Sequence
from functools import cache

import numpy as np

from midashi.systems.learned.ranges import Array, after

KEYS = 2**18

OTHER, LOWER, UPPER, KANJI, KATAKANA, HIRAGANA, DIGIT, SPACE, STOP, COMMA, COLON, ASKS = range(12)
CLASSES = ASKS + 1
_PUNCTUATION = {STOP: ".。．｡!！", COMMA: ",、，;；､", COLON: ":：", ASKS: "?？"}


class Words:
    """A word is a run of one class of character, or one kanji. No text may be empty."""

    def __init__(self, texts: Sequence[str]) -> None:
        lengths = np.fromiter(map(len, texts), int, len(texts))
        points = np.frombuffer("".join(texts).encode("utf-32-le", "replace"), np.uint32)
        classes = _class_table().take(points, mode="clip")
        starts = lengths.cumsum() - lengths
        begins = classes == KANJI
        # A capital may open a word, and opens a new one inside camelCase.
        begins[1:] |= (classes[1:] != classes[:-1]) & (
            (classes[1:] != LOWER) | (classes[:-1] != UPPER)
        )
        begins &= classes != SPACE
        begins[starts] = True
        first = begins.nonzero()[0]
        # All digits are one, and a space adds nothing.
        mixed = np.where(classes == DIGIT, np.uint32(48), points | np.uint32(32)) - np.uint32(32)
        mixed *= np.uint32(0x9E3779B1)
        mixed *= mixed >> 9
        keys = np.add.reduceat(mixed, first, dtype=np.uint32) + (mixed[first] >> 7)

        self.keys = (keys & KEYS - 1).astype(int)
        """For each word, a hash that ignores letter case."""
        self.initials = classes[first]
        self.offsets = first.searchsorted(starts)
        """For each text, its first word."""
        self.sizes = after(self.offsets, len(first)) - self.offsets
        self.last_class = classes[starts + lengths - 1]
        self._classes, self._lengths = classes, lengths

    def class_counts(self) -> Array:
        """Classes by texts."""
        size = len(self._lengths) * CLASSES
        cells = np.arange(0, size, CLASSES).repeat(self._lengths) + self._classes
        return np.bincount(cells, minlength=size).reshape(-1, CLASSES).T

    def total(self, values: Array) -> Array:
        """For each text, the sum of its words' values."""
        totals: Array = np.add.reduceat(values, self.offsets, axis=-1, dtype=int)
        return totals

    def kinds(self, lexicon: Array) -> Array:
        """For each text, a bit for each kind of word that it has."""
        bits: Array = np.bitwise_or.reduceat(lexicon.take(self.keys), self.offsets)
        return bits


def lexicon(kinds: Mapping[str, str]) -> Array:
    """For each key, a bit for each of the kinds that lists the word."""
    words, bits = Words(list(kinds.values())), np.zeros(KEYS, np.int32)
    np.bitwise_or.at(bits, words.keys, 1 << np.arange(len(kinds)).repeat(words.sizes))
    return bits


def unpacked(bits: Array, count: int) -> Array:
    """A row of zeros and ones for each bit."""
    rows: Array = bits >> np.arange(count, dtype=bits.dtype)[:, None] & 1
    return rows


@cache
def _class_table() -> Array:
    table = np.full(0x10000, OTHER, np.uint8)
    for code in range(0x530):
        kind = unicodedata.category(chr(code))
        table[code] = {"Ll": LOWER, "Lu": UPPER, "Nd": DIGIT}.get(kind, OTHER)
    table[0x530:0x2000] = LOWER
    table[0x3041:0x30A0], table[0x30A1:0x3100] = HIRAGANA, KATAKANA
    table[0x3100:0xD7B0] = table[0xF900:0xFB00] = KANJI
    table[0xFF10:0xFF1A], table[0xFF21:0xFF3B], table[0xFF41:0xFF5B] = DIGIT, UPPER, LOWER
    table[ord(" ")], table[ord("・")] = SPACE, OTHER
    for kind_number, characters in _PUNCTUATION.items():
        table[[ord(character) for character in characters]] = kind_number
    return table
