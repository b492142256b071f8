"""Learned word lists: how far each word of a line, id or class speaks for each kind of mark."""

from collections.abc import Mapping

import numpy as np

from midashi.systems.learned.arrays import PageArrays
from midashi.systems.learned.ranges import Array
from midashi.systems.learned.trees import Features
from midashi.systems.learned.words import CLASSES, KEYS

TOPICS = ("title", "content", "cut")
"""The stages whose labels the words are weighed for."""
_FIRST, _LAST, _SHAPE, NAME, WIDE_NAME = (n * 48271 for n in range(1, 6))
"""Added to a word's key, so that it has a weight of its own in each role."""

Vocabulary = Mapping[str, Array]
"""For each of `TOPICS`, the weight of each key."""


def vocabulary_features(arrays: PageArrays, vocabulary: Vocabulary) -> Features:
    words, names, shown = arrays.words, arrays.names, arrays.shown
    first_word, last_word, shape = line_keys(arrays)
    first, end = arrays.box_first_line[shown], arrays.box_end_line[shown]
    wide, gaps = end - first > 1, arrays.count + 1
    keys = (names.keys + np.array([[NAME], [WIDE_NAME]])) % KEYS
    weights = np.array([vocabulary[topic].take(keys) for topic in TOPICS])
    # The strongest word for, and the strongest against.
    strongest = np.maximum(np.maximum.reduceat(weights, names.offsets, axis=2), 0)
    strongest += np.minimum(np.minimum.reduceat(weights, names.offsets, axis=2), 0)
    cell = wide * len(names.offsets) + arrays.shown_name
    title, content, cut = strongest.reshape(len(TOPICS), -1).take(cell, axis=1)
    typical, untypical = np.maximum([content, -content], 0) * wide
    title_words, content_words = vocabulary["title"], vocabulary["content"]
    columns = {
        "words typical of titles": words.total(title_words.take(words.keys)) / words.sizes,
        "first word typical of titles": title_words[first_word],
        "last word typical of titles": title_words[last_word],
        "shape typical of titles": title_words[shape],
        "words typical of content": words.total(content_words.take(words.keys)) / words.sizes,
        "first word typical of content": content_words[first_word],
        "classes typical of titles": np.bincount(first, title * ~wide, arrays.count),
        "opens classes typical of sections": np.bincount(first, title * wide, arrays.count),
        "classes typical of content": np.bincount(first, content * ~wide, arrays.count),
        "in classes typical of content": arrays.inside(shown, typical).round(3),
        "in classes untypical of content": arrays.inside(shown, untypical).round(3),
        "opens classes typical of segments": np.bincount(first, cut, arrays.count),
        "closes classes typical of segments": np.bincount(end, cut, gaps)[1:],
    }
    return Features.of(columns)


def line_keys(arrays: PageArrays) -> Array:
    """A row each for the first word, last word and shape of the lines."""
    words = arrays.words
    first, last = words.keys[words.offsets], words.keys[words.offsets + words.sizes - 1]
    # The kinds of character that its first words and its last one start with.
    places = words.offsets + np.minimum(np.array([[0], [1], [2], [3], [99]]), words.sizes - 1)
    shape = CLASSES ** np.arange(5) @ words.initials[places]
    keys: Array = np.array([first + _FIRST, last + _LAST, shape + _SHAPE]) % KEYS
    return keys
