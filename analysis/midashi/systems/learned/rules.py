"""Every rule that overrides the forests. Each covers something that the labels hardly show."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from midashi.systems.learned.ranges import Array
from midashi.systems.learned.trees import Features


class Rule(NamedTuple):
    says: str
    applies: Callable[[Features], Array]
    overrides: Callable[[Array], Array]
    """From the forest's probability to the rule's."""


def _at_least(floor: float) -> Callable[[Array], Array]:
    return lambda probability: np.maximum(probability, floor)


def _times(factor: float) -> Callable[[Array], Array]:
    return lambda probability: probability * factor


RULES: dict[str, tuple[Rule, ...]] = {
    "title": (
        Rule(
            "A heading tag with words in the main content is a title.",
            lambda x: (
                (x["heading tag"] > 0)
                & (x["content guess"] > 0.5)
                & (x["share of letters"] > 0.5)
                & (x["image"] == 0)
            ),
            _at_least(0.5),
        ),
        Rule(
            "A table's header cell is no title.",
            lambda x: (x["table header tag"] > 0) & (x["in a data table"] > 0),
            _times(0.2),
        ),
        Rule(
            "A tall picture is no title.",
            lambda x: (x["image height"] > 120) & (x["heading tag"] == 0),
            _times(0.2),
        ),
        Rule(
            "Page numbers and running headers are no titles.",
            lambda x: x["running header"] > 0,
            _times(0),
        ),
    ),
    "governs": (
        Rule(
            "A higher heading tag governs the lower ones in its element, or in the main content.",
            lambda x: (
                (x["higher heading tag"] >= 1)
                & (x["between: heading tags as high"] == 0)
                & (
                    (x["upper: in the content"] == x["lower: in the content"])
                    & (x["elements that upper has left"] <= 0)
                    | (x["upper: in the content"] * x["lower: in the content"] > 0)
                )
            ),
            _at_least(0.7),
        ),
        Rule(
            "Of two markers in one type, the one that comes first is the higher.",
            lambda x: (
                (x["same type"] > x["same look"])
                & (x["upper: symbol"] + x["upper: numbered"] > 0)
                & (x["lower: symbol"] + x["lower: numbered"] > 0)
                & (x["upper: heading tag"] == 0)
                & (x["upper's look came first"] > 0)
                & (x["between: titles of upper's look"] == 0)
            ),
            _at_least(0.7),
        ),
    ),
    "whole repeat": (
        Rule(
            "The cells of a data table's row form no repeat.",
            lambda x: (x["in data table"] > 0.9) & (x["cells"] > 0.9),
            _times(0),
        ),
        Rule("Typed bullets form a repeat.", lambda x: x["bullets"] > 0, lambda p: (1 + p) / 2),
        Rule(
            "Blocks that an unclosed tag nests form a repeat.",
            lambda x: (
                (x["deeper"] > 0.8)
                & (x["blocks"] > 4)
                & (x["cue opens block"] > 0.8)
                & (x["has link"] > 0.9)
                & (x["filled"] > 0.99)
            ),
            lambda p: (1 + p) / 2,
        ),
        Rule("Rows of cards are one list.", lambda x: x["grid"] > 0, lambda p: 0.95 + 0.05 * p),
        Rule(
            "A list does not pass over a line that looks like its titles.",
            lambda x: (
                (x["swallows its like"] > 0) & (x["look again"] < 0.25) | (x["skips its like"] > 0)
            ),
            _times(0.2),
        ),
        Rule("Plain sentences form no repeat (§4.2).", lambda x: x["plain"] > 0.5, _times(0)),
    ),
}


def overridden(stage: str, table: Features, probability: Array) -> Array:
    for rule in RULES.get(stage, ()):
        probability = np.where(rule.applies(table), rule.overrides(probability), probability)
    return probability
