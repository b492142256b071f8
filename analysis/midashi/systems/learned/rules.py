"""Every rule that overrides the networks, by stage.

The comment above each says what it is worth in cross-validation: a score with and without it, or
how many labelled samples it puts right and wrong. Some name the test of a kind of page that the
labels hardly show.
"""

from collections.abc import Callable, Iterator
from functools import cache
from itertools import accumulate, chain
from typing import NamedTuple

import numpy as np

from midashi.systems.learned.ranges import Array
from midashi.systems.learned.table import Features

Override = Callable[[Array], Array]
"""From the network's probability to the rule's."""


class Rule(NamedTuple):
    says: str
    where: dict[str, tuple[float, float]]
    """It applies where each of these features is in its range, ends included."""
    override: Override


def _at_least(floor: float) -> Override:
    return lambda probability: np.maximum(probability, floor + (1 - floor) * probability / 2)


def _odds_times(factor: float) -> Override:
    return lambda probability: factor * probability / (1.000001 + (factor - 1) * probability)


NO, YES, MOSTLY = (0, 0), (1, np.inf), (0.5, np.inf)

RULES: dict[str, tuple[Rule, ...]] = {
    "content": (
        # 215 right, 24 wrong.
        Rule(
            "A large h1 shortly above the main content belongs to it.",
            {
                "heading tag": (6, 6),
                "share in links": (0, 0.5),
                "image": NO,
                "content guess": (0.03, 1),
                "size": (1.4, np.inf),
                "lines into the likeliest range": (-80, 0),
            },
            _at_least(0.8),
        ),
        # Words on `content-2026`: .875, from .873.
        Rule(
            "The site's nav and footer are hardly content.",
            {"in the site's nav or footer": YES},
            _odds_times(0.03),
        ),
    ),
    "title": (
        # 2 right, none wrong. The test `drop-cap`.
        Rule(
            "A drop cap is no title.",
            {"floated": YES, "width": (1, 1), "size": (1.5, np.inf)},
            _odds_times(0),
        ),
        # Authors' own pairs kept on `content-2026`: .946, from .942.
        Rule(
            "A heading tag with words, in the main content, has three times the odds.",
            {"heading tag": YES, "content guess": MOSTLY, "share of letters": MOSTLY, "image": NO},
            _odds_times(3),
        ),
        # 25 right, 10 wrong.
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
        # 4 right, 1 wrong.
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
        # 1 right, none wrong. The test `dated`.
        Rule(
            "A dateline such as “Updated May 1, 2018” is no title, unless it has a heading tag.",
            {"has a date word": YES, "has a credit word": YES, "digits": (5, 8), "heading tag": NO},
            _odds_times(0.01),
        ),
        # The test `title-in-its-own-wrapper`.
        Rule(
            "A credit in plain type just below a heading tag is a byline.",
            {
                "has a credit word": YES,
                "previous line: heading tag": YES,
                "heading tag": NO,
                "weight": (0, 500),
            },
            _odds_times(0.05),
        ),
        # None right, 1 wrong. It makes sure of what the network nearly always says.
        Rule(
            "A table's header cell is no title.",
            {"table header tag": YES, "in a data table": YES},
            _odds_times(0.01),
        ),
        # The test `running-headers`.
        Rule(
            "Page numbers and running headers are no titles.",
            {"running header": YES},
            _odds_times(0),
        ),
    ),
    "governs": (
        # Authors' own pairs kept on `content-2026`: .951, from .929.
        Rule(
            "In the main content, a higher heading tag governs a lower one.",
            {
                "upper: content guess": (0.15, 1),
                "lower: content guess": (0.25, 1),
                "higher heading tag": YES,
                "between: heading tags as high": NO,
            },
            _at_least(0.7),
        ),
        # PART II after PART I in the test `running-headers`.
        Rule(
            "A numbered title governs nothing from the next one like it on.",
            {"upper: numbered": YES, "up to lower: titles of upper's family": YES},
            _odds_times(0.01),
        ),
        # The test `japanese-symbols`.
        Rule(
            "Of two symbols in one type, such as ■ and 【】, the first is the higher.",
            {
                "same type": YES,
                "same look": NO,
                "upper: symbol": (2, 2),
                "lower: symbol": (2, 2),
                "upper: heading tag": NO,
                "upper's look came first": YES,
                "between: titles of upper's look": NO,
            },
            _at_least(0.7),
        ),
    ),
    "item": (
        # 2 right, 1 wrong. The test `japanese-symbols`.
        Rule(
            "A line with a bullet that is a block by itself is an item.",
            {"symbol": YES, "heads a block: lines": (1, 1), "heads a block: confidence": MOSTLY},
            _at_least(0.5),
        ),
        # The test `running-headers`.
        Rule(
            "Page numbers and running headers are no items.",
            {"running header": YES},
            _odds_times(0),
        ),
    ),
    "whole repeat": (
        # The test of Japanese bullets.
        Rule("Typed bullets form a repeat.", {"typed bullets": YES}, _at_least(0.5)),
        # 2 right, none wrong. The test that paragraphs are no repeat.
        Rule(
            "Plain sentences form no repeat (§4.2).",
            {"are plain sentences": (0.51, 1)},
            _odds_times(0),
        ),
    ),
}


def applying(stage: str, table: Features) -> Iterator[tuple[Rule, Array]]:
    """Each of the stage's rules that applies to some samples, with which those are."""
    if stage in RULES:
        names, low, high, firsts = _conditions(stage)
        values = table.select(names).values
        unmet = (values < low) | (values > high)
        for rule, first in zip(RULES[stage], firsts, strict=True):
            failed = np.logical_or.reduce(unmet[first : first + len(rule.where)])
            if np.count_nonzero(failed) < len(failed):
                yield rule, ~failed


@cache
def _conditions(stage: str) -> tuple[tuple[str, ...], Array, Array, list[int]]:
    """Those of all its rules in one table, and where each rule's begin."""
    wheres = [rule.where for rule in RULES[stage]]
    ranges = np.array([ends for where in wheres for ends in where.values()], np.float32)
    firsts = [0, *accumulate(map(len, wheres[:-1]))]
    return tuple(chain(*wheres)), ranges[:, :1], ranges[:, 1:], firsts


def overridden(stage: str, table: Features, probability: Array) -> Array:
    for rule, rows in applying(stage, table):
        probability[rows] = rule.override(probability[rows])
    return probability
