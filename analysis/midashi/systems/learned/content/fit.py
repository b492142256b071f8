"""What gold says of the main content, line by line."""

import re
from collections import Counter

import numpy as np
from msgspec.structs import replace

from midashi.page import Page
from midashi.structure import Content, Structure
from midashi.systems.learned.arrays import PageArrays
from midashi.systems.learned.content.decode import smoothed
from midashi.systems.learned.ranges import stretches
from midashi.systems.learned.trees import Targets

PHRASE = 3
_WORD = re.compile(r"[\u3040-\u9fff]|[^\W\u3040-\u9fff]+")


def content_targets(arrays: PageArrays, gold: Structure) -> Targets:
    """Pages weigh alike and long lines more, as in the score."""
    labels = arrays.covered(mark.span for mark in gold.content or ())
    weights = (np.minimum(arrays.length, 600) + 20) * arrays.covered(gold.visible)
    if not labels.any():
        return Targets(labels, weights * 10 / max(weights.sum(), 1))
    inside = max(weights[labels].sum(), 1)
    return Targets(labels, 60 * weights / np.sqrt(inside * max(weights.sum(), 1)))


def with_content_spans(page: Page, gold: Structure) -> Structure:
    """Gold that gives the main content as plain text, with the lines that hold that text."""
    if gold.content is not None or gold.content_text is None:
        return gold
    wanted = _WORD.findall(gold.content_text.lower())
    in_gold = Counter(p for size in range(1, PHRASE + 1) for p in _phrases(wanted, size))
    words = [[] if line.image else _WORD.findall(line.text.lower()) for line in page.lines]
    everything = [word for line in words for word in line]
    on_page = Counter(p for size in range(1, PHRASE + 1) for p in _phrases(everything, size))
    gains = np.zeros(len(words))
    for index, line in enumerate(words):
        if phrases := _phrases(line, min(len(line), PHRASE)):
            # A phrase that the page has more often than the gold may be the wrong copy.
            found = sum(min(in_gold[p] / on_page[p], 1) ** 0.7 for p in phrases) / len(phrases)
            gains[index] = len(line) * (2 * found - 1)
    first, end = stretches(smoothed(gains, 2.5))
    spans = map(page.span_of, map(range, first, end))
    return replace(gold, content=tuple(map(Content, spans)))


def _phrases(words: list[str], size: int) -> list[tuple[str, ...]]:
    return list(zip(*(words[start:] for start in range(size)), strict=False))
