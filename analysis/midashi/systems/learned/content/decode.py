"""From each line's probability to stretches of main content."""

import numpy as np

from midashi.structure import Content
from midashi.systems.learned.arrays import PageArrays
from midashi.systems.learned.ranges import Array, running, stretches

SWITCH = 2
"""What it costs to open or close a stretch, in characters that are surely on the wrong side."""


def content_lines(arrays: PageArrays, probability: Array) -> Array:
    """The lines that give the best F to be expected. An unsure page has a lower threshold."""
    order, length = np.argsort(-probability), arrays.length
    expected_hits = (probability * length)[order].cumsum()
    threshold = (expected_hits / (length[order].cumsum() + expected_hits[-1])).max()
    chosen = smoothed((probability - threshold) * (arrays.length + 30), SWITCH)
    return chosen if chosen.any() else probability == probability.max()


def smoothed(gains: Array, switch: float) -> Array:
    """The lines whose gains add up to most, less a cost for each edge of a stretch (Viterbi)."""
    lead, leads = 0.0, []  # How much better it is to be inside than outside after each line.
    for gain in gains.tolist():
        lead = gain + (switch if lead > switch else -switch if lead < -switch else lead)
        leads.append(lead)
    settled = np.array(leads)
    decisive = np.abs(settled) > switch
    decisive[-1] = True
    inside: Array = (settled > 0)[decisive][decisive.cumsum() - decisive]
    return inside


def content_marks(arrays: PageArrays, probability: Array, chosen: Array) -> tuple[Content, ...]:
    first, end = stretches(chosen)
    sums = running(
        np.array([probability, arrays.link_share, np.ones(arrays.count)]) * arrays.length
    )
    sure, linked, text = sums[:, end] - sums[:, first]
    return tuple(
        Content(span, confidence=confidence, reason=f"{share:.0%} of its text is links")
        for span, confidence, share in zip(
            arrays.spans_of(first, end),
            (sure / text).round(2).tolist(),
            (linked / text).tolist(),
            strict=True,
        )
    )
