"""Fitting the stages afresh, one after another.

A stage must learn from what the stages before it say of pages that they never saw, as they will
of a user's pages. So each is fitted once for each fold and once on everything, and a page is always
analysed by the model of its fold. That also cross-validates the whole.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from midashi.structure import Structure
from midashi.systems.learned.lines.vocabulary import TOPICS
from midashi.systems.learned.model import Model
from midashi.systems.learned.pipeline import Pipeline
from midashi.systems.learned.stages import STAGES, labelled_samples, stacked
from midashi.systems.learned.trees import Features, Targets
from midashi.training.boosting import TreeSettings, fit_forests
from midashi.training.vocabulary import fit_weights, word_evidence

EVERYTHING = -1
"""In place of a fold's number: the model that is fitted on all folds."""
SETTINGS = {
    "content guess": TreeSettings(60, rate=0.17, leaf_samples=40),
    "title guess": TreeSettings(90, rate=0.15),
    "content": TreeSettings(100, 6, rate=0.12, leaf_samples=60, l2=20, random_thresholds=True),
    "title": TreeSettings(250, 6, rate=0.08, l2=10, random_thresholds=True),
    "join": TreeSettings(100, leaf_samples=10),
    "governs": TreeSettings(140, rate=0.09, l2=15, feature_share=0.12),
    "whole repeat": TreeSettings(100, 4, rate=0.12, leaf_samples=10, l2=2, feature_share=0.15),
    "main list": TreeSettings(50, 4, rate=0.15, l2=2),
    "item": TreeSettings(80, 4, rate=0.12, leaf_samples=10, l2=3, feature_share=0.3),
    "cut": TreeSettings(180, 6, rate=0.08, leaf_samples=10, l2=10, feature_share=0.1),
}
TRUSTED = 0.3
"""Labels of less weight, such as the weak ones, teach no words."""
MOST_SAMPLES = {"content guess": 70, "content": 70, "title guess": 90, "governs": 120}
"""Of one page. The others are left out, and those drawn weigh more for them."""


class TrainingPage(NamedTuple):
    pipeline: Pipeline
    site: str
    fold: int
    golds: list[tuple[Structure, float]]


def fit_vocabulary(pages: Sequence[TrainingPage], models: dict[int, Model]) -> None:
    for topic in TOPICS:
        evidence = [
            (page.fold, (page.site, *word_evidence(topic, page.pipeline, gold)))
            for page in pages
            for gold, weight in page.golds
            if getattr(gold, STAGES[topic]) is not None and weight >= TRUSTED
        ]
        for fold, model in models.items():
            model.vocabulary[topic] = fit_weights(each for of, each in evidence if of != fold)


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
    forests = fit_forests(*stacked([each for _, each in samples]), subsets, SETTINGS[stage])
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
