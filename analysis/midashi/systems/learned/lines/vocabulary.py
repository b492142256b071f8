"""Learned word lists: how far each word of a line speaks for a title, and for main content."""

from collections.abc import Mapping

import numpy as np

from midashi.systems.learned.ranges import Array
from midashi.systems.learned.words import CLASSES, KEYS, Words

TOPICS = ("title", "content")
"""The stages whose labels the words are weighed for."""
_ROLES = np.array([[1], [2], [3]]) * 48271
"""Added to the keys of `line_keys`, so that a word has a weight of its own in each role."""
_SHAPE_WORDS = np.array([[0], [1], [2], [3], [99]])
_SHAPE_DIGITS = CLASSES ** np.arange(len(_SHAPE_WORDS))

Vocabulary = Mapping[str, Array]
"""For each of `TOPICS`, the weight of each key in hundredths, as int8."""


def vocabulary_features(words: Words, vocabulary: Vocabulary) -> dict[str, Array]:
    title, content = vocabulary["title"], vocabulary["content"]
    first, last, shape = title.take(line_keys(words))
    return {
        "words typical of titles": words.total(title.take(words.keys)) / words.sizes,
        "first word typical of titles": first,
        "last word typical of titles": last,
        "shape typical of titles": shape,
        "words typical of content": words.total(content.take(words.keys)) / words.sizes,
    }


def line_keys(words: Words) -> Array:
    """A row each for the first word, last word and shape of the lines."""
    last = words.sizes - 1
    # The kinds of character that its first words and its last one start with.
    shape = _SHAPE_DIGITS @ words.initials[words.offsets + np.minimum(_SHAPE_WORDS, last)]
    ends = words.keys[words.offsets], words.keys[words.offsets + last]
    keys: Array = (np.array([*ends, shape]) + _ROLES) % KEYS
    return keys
