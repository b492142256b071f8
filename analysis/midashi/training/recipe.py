"""Fitting the stages afresh, one after another.

A stage must learn from what the stages before it say of pages that they never saw, as they will
of a user's pages. So each is fitted once for each fold and once on everything, and a page is always
analysed by the model of its fold. That also cross-validates the whole.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from midashi.structure import Structure
from midashi.systems.learned.descent import Schedule
from midashi.systems.learned.lines.vocabulary import TOPICS
from midashi.systems.learned.model import Model
from midashi.systems.learned.pipeline import Pipeline
from midashi.systems.learned.stages import STAGES, labelled_samples, stacked
from midashi.systems.learned.table import Features, Targets
from midashi.training.networks import Settings, fit_networks
from midashi.training.vocabulary import fit_weights, word_evidence

EVERYTHING = -1
"""In place of a fold's number: the model that is fitted on all folds."""
SETTINGS = {
    "content guess": Settings(24, 3, Schedule(1200, decay=0.6)),
    "content": Settings(16, 3, Schedule(1000, decay=0.8)),
    "title": Settings(56, 3, Schedule(2500, decay=0.5)),
    "join": Settings(32, 3, Schedule(1000, decay=0.3)),
    "governs": Settings(32, 4, Schedule(1500, dropout=0.1)),
    "whole repeat": Settings(40, 3, Schedule(2000, dropout=0.2)),
    "main list": Settings(16, 2, Schedule(600)),
    "item": Settings(24, 3, Schedule(800, decay=0.3, dropout=0.15)),
    "cut": Settings(32, 4, Schedule(2000, decay=0.5, dropout=0.2)),
}
TRUSTED = 0.3
"""Labels of less weight, such as the weak ones, teach no words."""
MOST_SAMPLES = {"content guess": 150, "content": 150, "title": 120, "governs": 120}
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
    subsets = [folds != fold for fold in models]
    table, targets = stacked([each for _, each in samples])
    if stage == "content":  # Given the lines' own features again, it overfits.
        table = table.select(table.names[len(pages[0].pipeline.lines.features.names) :])
    networks = fit_networks(table, targets, subsets, SETTINGS[stage])
    for model, network in zip(models.values(), networks, strict=True):
        model.networks[stage] = network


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
