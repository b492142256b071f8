"""Fitting the stages afresh, one after another.

A stage must learn from what the stages before it say of pages that they never saw, as they will
of a user's pages. So each is fitted once for each fold and once on everything, and a page is always
analysed by the model of its fold. That also cross-validates the whole.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from midashi.structure import Structure
from midashi.systems.learned.lines.vocabulary import TOPICS, fit_weights, word_evidence
from midashi.systems.learned.model import Model
from midashi.systems.learned.pipeline import Pipeline
from midashi.systems.learned.ranges import Array, running
from midashi.systems.learned.stages import STAGES, labelled_samples, stacked
from midashi.systems.learned.trees import Features, Targets
from midashi.training.boosting import fit_forests

EVERYTHING = -1
"""In place of a fold's number: the model that is fitted on all folds."""
MOST_SAMPLES = {"content guess": 70, "content": 70, "title guess": 90, "cut": 110, "governs": 120}
"""Of one page. The others are left out, and those drawn weigh more for them."""


class TrainingPage(NamedTuple):
    pipeline: Pipeline
    site: str
    fold: int
    golds: list[tuple[Structure, float]]


def fit_vocabulary(pages: Sequence[TrainingPage], models: dict[int, Model]) -> None:
    for topic in TOPICS:
        evidence = [
            (page.fold, (page.site, *_word_evidence(topic, page.pipeline, gold)))
            for page in pages
            for gold, weight in page.golds
            if getattr(gold, STAGES[topic].layer) is not None and weight >= 0.3
        ]
        for fold, model in models.items():
            model.vocabulary[topic] = fit_weights(each for of, each in evidence if of != fold)


def _word_evidence(topic: str, page: Pipeline, gold: Structure) -> tuple[Array, Array]:
    """Labels count by how far they are from what is usual."""
    arrays = page.arrays
    labels, weights = STAGES[topic].targets(page, gold)
    of_lines = np.where(weights > 0, labels, np.nan)
    first, end = arrays.box_first_line[arrays.shown], arrays.box_end_line[arrays.shown]
    if topic == "content":
        held, text = running(np.array([labels * weights, weights]))
        with np.errstate(invalid="ignore"):
            of_boxes = (held[end] - held[first]) / (text[end] - text[first])
        return word_evidence(arrays, of_lines - 0.45, of_boxes - 0.45)
    if topic == "title":
        of_lines[arrays.characters > 120] = np.nan
        return word_evidence(arrays, of_lines - 0.1, of_lines[first] - 0.1)
    edges = np.append(of_lines, 1)
    edges[0] = 1
    return word_evidence(arrays, of_lines * np.nan, edges[first] * edges[end] - 0.1)


def fit_stage(stage: str, pages: Sequence[TrainingPage], models: dict[int, Model]) -> None:
    random = np.random.default_rng(0)
    samples = [
        (page.fold, _drawn(*found, weight, MOST_SAMPLES.get(stage), random))
        for page in pages
        for gold, weight in page.golds
        if (found := labelled_samples(stage, page.pipeline, gold))
    ]
    folds = np.repeat([fold for fold, _ in samples], [len(table) for _, (table, _) in samples])
    subsets = [(folds != fold).nonzero()[0] for fold in models]
    forests = fit_forests(*stacked([each for _, each in samples]), subsets, STAGES[stage].settings)
    for model, forest in zip(models.values(), forests, strict=True):
        model.forests[stage] = forest


def _drawn(
    table: Features, targets: Targets, weight: float, most: int | None, random: np.random.Generator
) -> tuple[Features, Targets]:
    """Samples of the rarer label, and heavy ones, are the likelier to be kept."""
    labels, weights = targets
    if most is None or len(table) <= most:
        return table, Targets(labels, weights * weight)
    importance = np.sqrt(weights) / np.bincount(labels)[labels.astype(int)] ** 0.8
    share = np.minimum(most * weight**0.5 * importance / importance.sum(), 1)
    kept = (random.random(len(share)) < share).nonzero()[0]
    return table.take(kept), Targets(labels, weights * weight / share).take(kept)
