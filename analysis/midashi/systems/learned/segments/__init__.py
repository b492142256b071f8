"""A page's segments: it is cut at each gap between lines that the model finds likely enough."""

from collections.abc import Sequence

import numpy as np

from midashi.systems.learned.linear import fit_linear
from midashi.systems.learned.model import Forests
from midashi.systems.learned.sample import Sample
from midashi.systems.learned.segments.articles import with_section_cuts
from midashi.systems.learned.segments.features import Gaps, gap_features
from midashi.systems.learned.trees import Array, Table

CUTS = "segments cuts"
BOLDNESS = 0.45
"""Added to the log-odds: a missed cut spoils two segments, and a false one only one."""
L2 = 70
PAGE_EDGE = 6.0


def cut_scores(gaps: Gaps, titles: Array, forests: Forests) -> Array:
    """For each gap from 0 to the number of lines: above 0 where the page should be cut."""
    inner = forests[CUTS].score(gap_features(gaps, titles)) + BOLDNESS
    scores = np.concatenate([[PAGE_EDGE], inner, [PAGE_EDGE]])
    return with_section_cuts(scores, gaps.prose, titles)


def fit(samples: Sequence[Sample], base: Forests) -> Forests:
    tables, labels, weights = [], [], []
    for gaps, gold, titles, page_weight in samples:
        edges = np.array([leaf.span for leaf in gold.leaf_segments]).ravel()
        # Odd for a line in a segment, and even for one that nobody labelled.
        stretch = np.sort(edges).searchsorted(gaps.middles, "right")
        known = (stretch[1:] | stretch[:-1]) % 2 == 1
        tables.append(gap_features(gaps, titles).rows(known))
        labels.append((stretch[1:] != stretch[:-1])[known])
        # The gaps of one page, and still more those of one element, tend to say the same thing.
        siblings = gaps.table["siblings"][known]
        weights.append(page_weight * (len(known) + 30) ** -0.5 * siblings**-0.4)
    weight = np.concatenate(weights)
    if not len(weight):
        return {}
    table, cut = Table.stacked(tables), np.concatenate(labels)
    return {CUTS: fit_linear(table, cut, weight / weight.mean(), L2, base.get(CUTS))}
