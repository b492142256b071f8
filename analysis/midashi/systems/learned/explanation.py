"""Why `learned` says what it does: each score, and the features that weighed most in it."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

import numpy as np

from midashi.page import Page
from midashi.structure import LAYERS, Span, Structure
from midashi.systems.learned.arrays import PageArrays
from midashi.systems.learned.model import load_model
from midashi.systems.learned.network import SAMPLES_AT_ONCE
from midashi.systems.learned.pipeline import GUESS, Pipeline
from midashi.systems.learned.ranges import Array
from midashi.systems.learned.rules import applying

SHOWN = 6
NEAR_MISS = 0.08
"""Candidate repeats that score less are left out."""

GLOSSES = {
    "heading tag": "heading tag (6 for h1, 1 for h6)",
    "content guess": "first guess at being main content",
    "family": "look-alikes in the same place in the tree",
    "element": "the element around it",
    "area": "the small region around it",
    "region": "the large region around it",
    "size": "type size against the running text",
    "weight": "font weight",
    "width": "width in characters",
}
"""Fuller words for the features whose short names would puzzle a reader."""

Question = Literal["title", "item", "content", "cut", "repeat"]


class Contribution(NamedTuple):
    name: str
    value: float
    weight: float
    """The log-odds that it added, in the first guess and the second pass together."""


class Explanation(NamedTuple):
    question: Question
    """Whether the line is a title, an item or main content, or starts a segment (`cut`); or
    whether some blocks are a repeat."""
    span: Span
    """The line, or all the blocks."""
    probability: float
    chosen: bool
    """What the answer says, once neighbours and the other layers have had their say."""
    features: tuple[Contribution, ...]
    """Weightiest first."""
    rule: str = ""
    """The rule that overrode the network, if one did."""


def explain(page: Page, model: bytes | None = None) -> list[Explanation]:
    """For each line and each question that is asked of it, and for each likely repeat."""
    if not page.lines:
        return []
    arrays = PageArrays(page)
    pipeline = Pipeline(arrays, load_model(model))
    answer = pipeline.predict(LAYERS)
    index = np.arange(arrays.count)
    lines = arrays.spans_of(index, index + 1)
    found = [
        Explanation(question, lines[line], probability, bool(chosen[line]), features, rule)
        for question, chosen in _chosen_lines(arrays, answer).items()
        for line, probability, features, rule in _explained(pipeline, question, 0)
    ]
    given = {repeat.blocks for repeat in answer.repeats or ()}
    for candidate, probability, features, rule in _explained(pipeline, "whole repeat", NEAR_MISS):
        blocks = tuple(arrays.spans_of(*np.array(pipeline.candidates.blocks(candidate)).T))
        span = blocks[0][0], blocks[-1][1]
        found.append(Explanation("repeat", span, probability, blocks in given, features, rule))
    return found


def _chosen_lines(arrays: PageArrays, answer: Structure) -> dict[Question, Array]:
    headings, starts = answer.headings or (), [leaf.span[0] for leaf in answer.leaf_segments]
    return {
        "title": arrays.covered(mark.span for mark in headings if mark.kind == "title"),
        "item": arrays.covered(mark.span for mark in headings if mark.kind == "item"),
        "content": arrays.covered(mark.span for mark in answer.content or ()),
        "cut": np.isin(np.arange(arrays.count), arrays.lines.start.searchsorted(starts)),
    }


def _explained(
    pipeline: Pipeline, stage: str, least: float
) -> Iterator[tuple[int, float, tuple[Contribution, ...], str]]:
    """Each sample's index, probability, features and rule."""
    probability, (indexes, table, _) = pipeline.probability(stage), pipeline.samples(stage)
    networks = [pipeline.model.networks[stage]]
    if stage == "content":
        # "We guessed so" explains nothing, so the guess's own features stand in its place.
        networks.append(pipeline.model.networks[GUESS])
    shown = (probability[indexes] >= least).nonzero()[0]
    for start in range(0, len(shown), SAMPLES_AT_ONCE):
        part = shown[start : start + SAMPLES_AT_ONCE]
        some, rules = table.take(part), np.full(len(part), "", object)
        for rule, rows in applying(stage, some):
            rules[rows] = rule.says
        weights = np.sum([network.contributions(some) for network in networks], axis=0)
        weights[:, [stage == "content" and name.endswith(GUESS) for name in table.names]] = 0
        for index, weight, values, says in zip(
            indexes[part], weights, some.values.T, rules, strict=True
        ):
            features = tuple(
                Contribution(
                    _spelled_out(table.names[n]),
                    round(float(values[n]), 2),
                    round(float(weight[n]), 2),
                )
                for n in np.argsort(-abs(weight))[:SHOWN]
            )
            yield int(index), float(probability[index]), features, says


def _spelled_out(name: str) -> str:
    return ": ".join(GLOSSES.get(part, part) for part in name.split(": "))
