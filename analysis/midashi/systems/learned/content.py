"""The main content: the element in which prose most outweighs links."""

import numpy as np

from midashi.structure import Content
from midashi.systems.learned.arrays import PageArrays, running


def predict(arrays: PageArrays) -> tuple[Content, ...]:
    worth = running(arrays.length * (1 - 2.5 * arrays.link_share) - 10)
    first, end = arrays.box_first_line, arrays.box_end_line
    best = np.where(end > first, worth[end] - worth[first], -np.inf).argmax()
    span = int(arrays.lines.start[first[best]]), int(arrays.lines.end[end[best] - 1])
    return (Content(span, confidence=0.5, reason="much text and few links"),)
