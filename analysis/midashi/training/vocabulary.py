"""Fitting the word lists: a word's weight is the mean label of what it stands in, site by site."""

from collections.abc import Iterable
from zlib import crc32

import numpy as np

from midashi.structure import Structure
from midashi.systems.learned.arrays import PageArrays
from midashi.systems.learned.lines.vocabulary import NAME, WIDE_NAME, line_keys
from midashi.systems.learned.pipeline import Pipeline
from midashi.systems.learned.ranges import Array, running, spread
from midashi.systems.learned.stages import targets
from midashi.systems.learned.words import KEYS

LEAST_SITES = 3
PRIOR_SITES = 4
"""A word's weight is the mean of its sites' evidence, and of this many sites that say nothing."""
USUAL = {"content": 0.45, "title": 0.1, "cut": 0.1}
"""Labels count by how far they are from these."""


def word_evidence(topic: str, page: Pipeline, gold: Structure) -> tuple[Array, Array]:
    """An element is labelled by its share of content, by its first line, or by both its edges."""
    arrays, usual = page.arrays, USUAL[topic]
    labels, weights = targets(topic, page, gold)
    of_lines = np.where(weights > 0, labels, np.nan)
    first, end = arrays.box_first_line[arrays.shown], arrays.box_end_line[arrays.shown]
    if topic == "content":
        held, text = running(np.array([labels * weights, weights]))
        with np.errstate(invalid="ignore"):
            of_boxes = (held[end] - held[first]) / (text[end] - text[first])
        return _means(arrays, of_lines - usual, of_boxes - usual)
    if topic == "title":
        of_lines[arrays.characters > 120] = np.nan
        return _means(arrays, of_lines - usual, of_lines[first] - usual)
    edges = np.append(of_lines, 1)
    edges[0] = 1
    return _means(arrays, of_lines * np.nan, edges[first] * edges[end] - usual)


def _means(arrays: PageArrays, of_lines: Array, of_boxes: Array) -> tuple[Array, Array]:
    """The keys on a page, and the mean label of what each stands in. NaN is no label.

    `of_boxes` labels the boxes that are shown.
    """
    words, names, shown = arrays.words, arrays.names, arrays.shown
    name_words, box = spread(names.offsets[arrays.shown_name], names.sizes[arrays.shown_name])
    wide = (arrays.box_end_line[shown] - arrays.box_first_line[shown] > 1)[box]
    name_keys = (names.keys[name_words] + np.where(wide, WIDE_NAME, NAME)) % KEYS
    keys = np.concatenate([words.keys, line_keys(arrays).ravel(), name_keys])
    roles = [of_lines.repeat(words.sizes), np.tile(of_lines, 3), of_boxes[box]]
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
