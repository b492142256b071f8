"""What gold says of the main content, line by line."""

import numpy as np
from msgspec.structs import replace

from midashi.page import Page
from midashi.scoring.spans import Coverage
from midashi.structure import Structure
from midashi.systems.aligner import place_content
from midashi.systems.learned.arrays import PageArrays
from midashi.systems.learned.table import Targets


def content_targets(arrays: PageArrays, gold: Structure) -> Targets:
    """Pages weigh alike and long lines more, as in the score."""
    labels = arrays.covered(mark.span for mark in gold.content or ())
    weights = (np.minimum(arrays.length, 600) + 20) * arrays.covered(gold.visible)
    if not labels.any():
        return Targets(labels, weights * 10 / max(weights.sum(), 1))
    inside = max(weights[labels].sum(), 1)
    return Targets(labels, 60 * weights / np.sqrt(inside * max(weights.sum(), 1)))


def with_content_spans(page: Page, gold: Structure) -> Structure:
    """Gold that gives the main content as plain text, placed on the page.

    Such text omits images, and often the page's title, so it says nothing of those.
    """
    if gold.content is not None or gold.content_text is None:
        return gold
    content = place_content(page, gold.content_text)
    placed = Coverage(mark.span for mark in content)
    judged = tuple(
        line.span
        for line in page.lines
        if not line.image and (line.heading_tag != "h1" or placed.holds_half_of(line.span))
    )
    return replace(gold, content=content, visible=judged)
