"""Fitting the word lists: a word's weight is the mean label of what it stands in, site by site."""

from collections.abc import Iterable
from zlib import crc32

import numpy as np

from midashi.structure import Structure
from midashi.systems.learned.lines.vocabulary import line_keys
from midashi.systems.learned.pipeline import Pipeline
from midashi.systems.learned.ranges import Array
from midashi.systems.learned.stages import targets
from midashi.systems.learned.words import KEYS

LONGEST_TITLE = 120
LEAST_SITES = 3
PRIOR_SITES = 4
"""A word's weight is the mean of its sites' evidence, and of this many sites that say nothing."""
USUAL = {"content": 0.45, "title": 0.1}
"""Labels count by how far they are from these."""


def word_evidence(topic: str, page: Pipeline, gold: Structure) -> tuple[Array, Array]:
    """The keys on a page's labelled lines, and the mean label of the lines that each stands in."""
    words, (labels, weights) = page.arrays.words, targets(topic, page, gold)
    known = weights > 0
    if topic == "title":
        known &= page.arrays.lines.characters <= LONGEST_TITLE
    index = np.arange(len(labels))
    keys = np.concatenate([words.keys, *line_keys(words)])
    line = np.concatenate([index.repeat(words.sizes), index, index, index])
    keys, line = keys[known[line]], line[known[line]]
    distinct, which = np.unique(keys, return_inverse=True)
    return distinct, np.bincount(which, labels[line]) / np.bincount(which) - USUAL[topic]


def fit_weights(evidence: Iterable[tuple[str, Array, Array]]) -> Array:
    """From each page's site and `word_evidence`. Each site has one vote on a word."""
    pages = [(crc32(site.encode()) * KEYS + keys, means) for site, keys, means in evidence]
    votes, which = np.unique(np.concatenate([keys for keys, _ in pages]), return_inverse=True)
    means = np.bincount(which, np.concatenate([means for _, means in pages])) / np.bincount(which)
    sites = np.bincount(votes % KEYS, minlength=KEYS)
    weights = np.bincount(votes % KEYS, means, KEYS) / (sites + PRIOR_SITES)
    return (100 * weights * (sites >= LEAST_SITES)).round().astype(np.int8)
