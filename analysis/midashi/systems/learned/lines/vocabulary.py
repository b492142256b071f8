"""Learned word lists: how far each word of a line, id or class speaks for each kind of mark."""

from collections.abc import Iterable, Mapping
from zlib import crc32

import numpy as np

from midashi.systems.learned.arrays import PageArrays
from midashi.systems.learned.lines.parts import Parts
from midashi.systems.learned.ranges import Array, spread
from midashi.systems.learned.trees import Features
from midashi.systems.learned.words import CLASSES, KEYS

TOPICS = ("title", "content", "cut")
LEAST_SITES = 3
PRIOR_SITES = 4
"""A word's weight is the mean of its sites' evidence, and of this many sites that say nothing."""
_FIRST, _LAST, _WHOLE, _SHAPE, _NAME, _WIDE_NAME = (n * 48271 for n in range(1, 7))
"""Added to a word's key, so that it has a weight of its own in each role."""

Vocabulary = Mapping[str, Array]
"""For each of `TOPICS`, the weight of each key."""


def vocabulary_features(arrays: PageArrays, parts: Parts, vocabulary: Vocabulary) -> Features:
    words, names, shown = arrays.words, arrays.names, arrays.shown
    first_word, last_word, whole, shape = _line_keys(arrays)
    first, end = arrays.box_first_line[shown], arrays.box_end_line[shown]
    wide, gaps = end - first > 1, arrays.count + 1
    keys = (names.keys + np.array([[_NAME], [_WIDE_NAME]])) % KEYS

    def of_boxes(topic: str) -> Array:
        """The strongest word for, and the strongest against."""
        weights = vocabulary[topic].take(keys)
        strongest = np.maximum(np.maximum.reduceat(weights, names.offsets, axis=1), 0)
        strongest += np.minimum(np.minimum.reduceat(weights, names.offsets, axis=1), 0)
        found: Array = strongest[wide.view(np.uint8), arrays.shown_name]
        return found

    title, content, cut = map(of_boxes, TOPICS)
    title_words, content_words = vocabulary["title"], vocabulary["content"]
    return Features.of(
        {
            "words typical of titles": words.total(title_words.take(words.keys)) / words.sizes,
            "first word typical of titles": title_words[first_word],
            "last word typical of titles": title_words[last_word],
            "text typical of titles": title_words[whole],
            "shape typical of titles": title_words[shape],
            "words typical of content": words.total(content_words.take(words.keys)) / words.sizes,
            "first word typical of content": content_words[first_word],
            "text typical of content": content_words[whole],
            "classes typical of titles": np.bincount(first, title * ~wide, arrays.count),
            "opens classes typical of sections": np.bincount(first, title * wide, arrays.count),
            "classes typical of content": np.bincount(first, content * ~wide, arrays.count),
            "in classes typical of content": arrays.inside(
                shown, np.maximum(content, 0) * wide
            ).round(3),
            "in classes untypical of content": arrays.inside(
                shown, np.maximum(-content, 0) * wide
            ).round(3),
            "opens classes typical of segments": np.bincount(first, cut, arrays.count),
            "closes classes typical of segments": np.bincount(end, cut, gaps)[1:],
        }
    )


def _line_keys(arrays: PageArrays) -> Array:
    words = arrays.words
    first, last = words.keys[words.offsets], words.keys[words.offsets + words.sizes - 1]
    whole = words.total(words.keys).astype(int)
    # The kinds of character that its first words and its last one start with.
    places = words.offsets + np.minimum(np.array([[0], [1], [2], [3], [99]]), words.sizes - 1)
    shape = CLASSES ** np.arange(5) @ words.initials[places]
    keys: Array = np.array([first + _FIRST, last + _LAST, whole + _WHOLE, shape + _SHAPE]) % KEYS
    return keys


def word_evidence(arrays: PageArrays, of_lines: Array, of_boxes: Array) -> tuple[Array, Array]:
    """The keys on a page, and the mean label of what each stands in. NaN is no label.

    `of_boxes` labels the boxes that are shown.
    """
    words, names, shown = arrays.words, arrays.names, arrays.shown
    name_words, box = spread(names.offsets[arrays.shown_name], names.sizes[arrays.shown_name])
    wide = (arrays.box_end_line[shown] - arrays.box_first_line[shown] > 1)[box]
    name_keys = (names.keys[name_words] + np.where(wide, _WIDE_NAME, _NAME)) % KEYS
    keys = np.concatenate([words.keys, _line_keys(arrays).ravel(), name_keys])
    roles = [of_lines.repeat(words.sizes), np.tile(of_lines, 4), of_boxes[box]]
    labels = np.concatenate(roles)
    known = ~np.isnan(labels)
    distinct, which = np.unique(keys[known], return_inverse=True)
    return distinct, np.bincount(which, labels[known]) / np.bincount(which)


def fit_weights(evidence: Iterable[tuple[str, Array, Array]]) -> Array:
    """From each page's site and `word_evidence`. Each site has one vote on a word."""
    pages = [(crc32(site.encode()) * KEYS + keys, means) for site, keys, means in evidence]
    votes, which = np.unique(np.concatenate([keys for keys, _ in pages]), return_inverse=True)
    means = np.bincount(which, np.concatenate([means for _, means in pages])) / np.bincount(which)
    sites = np.bincount(votes % KEYS, minlength=KEYS)
    weights = np.bincount(votes % KEYS, means, KEYS) / (sites + PRIOR_SITES)
    return (weights * (sites >= LEAST_SITES)).round(2).astype(np.float32)
