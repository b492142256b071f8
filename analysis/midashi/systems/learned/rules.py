"""Every rule that overrides the forests, by stage.

The comment above each says what it is worth: a cross-validated score with and without it, or a
kind of page that the labels hardly show and a test holds.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from midashi.systems.learned.ranges import Array
from midashi.systems.learned.trees import Features

Override = Callable[[Array], Array]
"""From the forest's probability to the rule's."""


class Rule(NamedTuple):
    says: str
    where: dict[str, tuple[float, float]]
    """It applies where each of these features is in its range, ends included."""
    override: Override

    def applies(self, table: Features) -> Array:
        """The indexes of the samples that it applies to."""
        rows = np.arange(len(table))
        for name, (low, high) in self.where.items():
            values = table[name][rows]
            if not len(rows := rows[(low <= values) & (values <= high)]):
                break
        return rows


def _at_least(floor: float) -> Override:
    return lambda probability: np.maximum(probability, floor + (1 - floor) * probability / 2)


def _odds_times(factor: float) -> Override:
    return lambda probability: factor * probability / (1.000001 + (factor - 1) * probability)


NO, YES, MOSTLY = (0, 0), (1, np.inf), (0.5, np.inf)

RULES: dict[str, tuple[Rule, ...]] = {
    "content": (
        # On `today` and `more-titles` it puts 147 lines right, and 17 wrong.
        Rule(
            "A large h1 shortly above the main content belongs to it.",
            {
                "heading tag": (6, 6),
                "title guess": (0.7, 1),
                "share in links": (0, 0.5),
                "image": NO,
                "content guess": (0.03, 1),
                "size": (1.4, np.inf),
                "lines into the likeliest range": (-80, 0),
            },
            _at_least(0.8),
        ),
        # It changed no answer on 226 pages of `today`. The test of a small page with a `nav`.
        Rule(
            "The site's nav and footer are hardly content.",
            {"in the site's nav or footer": YES},
            _odds_times(0.03),
        ),
    ),
    "title": (
        # It changed 3 answers on 226 pages of `today`. The test `drop-cap`.
        Rule(
            "A drop cap is no title.",
            {"floated": YES, "width": (1, 1), "size": (1.5, np.inf)},
            _odds_times(0),
        ),
        # Authors' own pairs kept on `content-2026`: .958, from .952.
        Rule(
            "A heading tag with words, in the main content, has three times the odds.",
            {"heading tag": YES, "content guess": MOSTLY, "share of letters": MOSTLY, "image": NO},
            _odds_times(3),
        ),
        # Titles on `today`: .896, from .894. Also the test `run-in-titles`.
        Rule(
            "Bold leads of long paragraphs have twice the odds.",
            {
                "leads its paragraph": YES,
                "weight": (600, np.inf),
                "look-alikes": (3, np.inf),
                "look-alikes: next line's width": (100, np.inf),
            },
            _odds_times(2),
        ),
        # No score moves. The test `japanese-images`.
        Rule(
            "Low pictures with words, each above a paragraph, have four times the odds.",
            {
                "image height": (14, 70),
                "width": (2, 60),
                "share in links": NO,
                "next line's width": (80, np.inf),
                "look-alikes": (2, np.inf),
            },
            _odds_times(4),
        ),
        # It matches few labelled lines. The test `dated`.
        Rule(
            "A dateline such as “Updated May 1, 2018” is no title, unless it has a heading tag.",
            {"has a date word": YES, "has a credit word": YES, "digits": (5, 8), "heading tag": NO},
            _odds_times(0.01),
        ),
        # No score moves. It makes sure of what the trees nearly always say.
        Rule(
            "A table's header cell is no title.",
            {"table header tag": YES, "in a data table": YES},
            _odds_times(0.01),
        ),
        # No score moves. The test `running-headers`.
        Rule(
            "Page numbers and running headers are no titles.",
            {"running header": YES},
            _odds_times(0),
        ),
    ),
    "join": (
        # It changed 9 answers on 226 pages of `today`. The test `number-in-its-own-box`.
        Rule(
            "A heading tag's number or icon belongs to it.",
            {"in one heading tag": YES, "upper: width": (1, 4)},
            _at_least(0.8),
        ),
    ),
    "governs": (
        # Authors' own pairs kept on `content-2026`: .958, from .939.
        Rule(
            "In the main content, a higher heading tag governs a lower one.",
            {
                "upper: in the content": YES,
                "lower: in the content": YES,
                "higher heading tag": YES,
                "between: heading tags as high": NO,
            },
            _at_least(0.7),
        ),
        # No score moves. PART over ITEM in the test `running-headers`.
        Rule(
            "A title with no text of its own governs the next, unless that one is alike or larger.",
            {
                "upper: own text": NO,
                "titles between": (1, 1),
                "same look": NO,
                "more prominent": (0, np.inf),
            },
            _at_least(0.5),
        ),
        # No score moves. The test `japanese-symbols`.
        Rule(
            "Of two markers in one type, such as ■ and 【】, the first is the higher.",
            {
                "same type": YES,
                "same look": NO,
                "both have a marker": YES,
                "upper: heading tag": NO,
                "upper's look came first": YES,
                "between: titles of upper's look": NO,
            },
            _at_least(0.7),
        ),
    ),
    "item": (
        # No score moves. The test `running-headers`.
        Rule(
            "Page numbers and running headers are no items.",
            {"running header": YES},
            _odds_times(0),
        ),
    ),
    "whole repeat": (
        # No score moves. The test of Japanese bullets.
        Rule("Typed bullets form a repeat.", {"typed bullets": YES}, _at_least(0.5)),
        # No score moves. The test of an indented result.
        Rule(
            "A list passes over no line that looks like its titles.",
            {"skip a look-alike": (1e-9, 1)},
            lambda p: 0.2 * p,
        ),
        # No score moves. The test `table-header-row`.
        Rule(
            "The cells of a data table's row form no repeat.",
            {"in a data table": (0.9, 1), "are table cells": (0.9, 1)},
            _odds_times(0),
        ),
        # Items on `all-layers`: .708, from .703.
        Rule(
            "Plain sentences form no repeat (§4.2).",
            {"are plain sentences": (0.51, 1)},
            _odds_times(0),
        ),
    ),
}


def overridden(stage: str, table: Features, probability: Array) -> Array:
    for rule in RULES.get(stage, ()):
        if len(rows := rule.applies(table)):
            probability[rows] = rule.override(probability[rows])
    return probability
