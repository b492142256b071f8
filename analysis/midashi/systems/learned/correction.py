"""Training on a user's gold: small trees that correct the shipped forests.

It must not harm what it does not teach. So the first guesses, which all layers read, stay as they
are, and a correction counts only as far as it also helps on pages that it was not fitted to.
"""

from collections.abc import Iterable, Sequence
from functools import reduce
from typing import Any

import numpy as np
from msgspec.structs import replace
from sklearn.tree import ExtraTreeRegressor

from midashi.structure import Structure
from midashi.systems.base import Example
from midashi.systems.learned import trees
from midashi.systems.learned.arrays import PageArrays
from midashi.systems.learned.content.fit import with_content_spans
from midashi.systems.learned.headings.fit import title_targets
from midashi.systems.learned.model import Model
from midashi.systems.learned.pipeline import FIRST_GUESSES, Pipeline
from midashi.systems.learned.ranges import Array
from midashi.systems.learned.stages import STAGES, labelled_samples, stacked
from midashi.systems.learned.trees import Features, Forest, Node, Targets, summed

TREES, RATE, L2 = 25, 0.3, 1.0
TREE = {"max_depth": 3, "min_samples_leaf": 3, "max_features": 0.5}
MOST_SAMPLES = 3000
"""For one tree. Of more, those that the forest gets most wrong are the likeliest to be drawn."""
LEAST_CURVATURE = 0.03
"""Keeps a correction from overshooting on samples about which the forest was sure and wrong."""
FOLDS = 3
STRENGTHS = np.array([0, 0.25, 0.5, 0.75, 1])
CAUTION = 1.5
"""A gain must stand this many standard errors clear of the noise between pages."""
UNCHECKED_STRENGTH = 0.1
"""Of a correction from one page, which no other can check."""
SURE_TITLE = 0.8


def corrected_model(shipped: Model, examples: Iterable[Example]) -> Model:
    model = Model(dict(shipped.forests), shipped.vocabulary, is_corrected=True)
    pipelines: dict[str, Pipeline] = {}
    pages: list[tuple[Pipeline, Structure]] = []
    for page, gold in examples:
        if page.lines:
            # A page may come once for each layer.
            if (key := page.text_sha256) not in pipelines:
                pipelines[key] = Pipeline(PageArrays(page), model)
            gold = _without_overlooked_titles(pipelines[key], with_content_spans(page, gold))
            pages.append((pipelines[key], gold))
    for stage in [stage for stage in STAGES if stage not in FIRST_GUESSES]:
        samples = [found for page in pages if (found := labelled_samples(stage, *page))]
        if samples and (forest := _corrected(model.forests[stage], samples)):
            model.forests[stage] = forest
            for pipeline in pipelines.values():
                pipeline.forget_answers()
    return model


def _corrected(base: Forest, pages: Sequence[tuple[Features, Targets]]) -> Forest | None:
    """The mean of one correction for each fold, at the strength that the folds bear out."""
    if (folds := min(FOLDS, len(pages))) == 1:
        return summed(base, _fit_correction(base, *pages[0]), UNCHECKED_STRENGTH)
    corrections, gains = [], []
    for fold in range(folds):
        others = [page for number, page in enumerate(pages) if number % folds != fold]
        corrections.append(_fit_correction(base, *stacked(others)))
        gains += [_gains(base, corrections[-1], *page) for page in pages[fold::folds]]
    assured = np.mean(gains, 0) - CAUTION * np.std(gains, 0, ddof=1) / np.sqrt(len(gains))
    strength = float(STRENGTHS[assured.argmax()])
    return summed(base, reduce(summed, corrections), strength / folds) if strength else None


def _fit_correction(base: Forest, table: Features, targets: Targets) -> Forest:
    """Gradient boosting from the base's scores, where scikit-learn's boosters cannot start."""
    random, scores, roots = np.random.default_rng(0), base.score(table), []
    values = np.ascontiguousarray(table.values.T)
    for seed in range(TREES):
        probability = trees.sigmoid(scores)
        errors = targets.labels - probability
        curvature = np.maximum(probability * (1 - probability), LEAST_CURVATURE)
        share = np.minimum(MOST_SAMPLES * (abs(errors) + 0.02) / (abs(errors) + 0.02).sum(), 1)
        drawn = random.random(len(share)) < share
        tree = ExtraTreeRegressor(**TREE, random_state=seed)
        weights = targets.weights * curvature / share
        tree.fit(values[drawn], (errors / curvature)[drawn], weights[drawn])
        evidence = tree.tree_.weighted_n_node_samples
        steps = RATE * tree.tree_.value.ravel() * evidence / (evidence + L2)
        scores += steps[tree.apply(values)]
        roots.append(_node(tree.tree_, steps, table.names))
    return trees.forest_of(roots, base.depth)


def _node(tree: Any, values: Array, names: Sequence[str], index: int = 0) -> Node:
    sides = [side for side in (tree.children_left[index], tree.children_right[index]) if side > 0]
    test = names[max(tree.feature[index], 0)], float(tree.threshold[index])
    children = tuple(_node(tree, values, names, side) for side in sides)
    return Node(values[index], tree.n_node_samples[index], test, children)


def _gains(base: Forest, correction: Forest, table: Features, targets: Targets) -> Array:
    """For each of `STRENGTHS`, how far the log loss on one page falls."""
    scores = base.score(table) + STRENGTHS[:, None] * correction.score(table)
    losses = np.logaddexp(0, np.where(targets.labels, -scores, scores)) @ targets.weights
    gains: Array = losses[0] - losses
    return gains


def _without_overlooked_titles(page: Pipeline, gold: Structure) -> Structure:
    """A half-marked page must not teach that its other titles are none.

    So sure titles count as unlabelled if they look like a marked one. So does all that follows the
    last mark, if several sure titles of the main content do.
    """
    if gold.headings is None:
        return gold
    arrays, look = page.arrays, page.lines.look
    marked, weights = title_targets(arrays, gold)
    sure = (page.probability("title") > SURE_TITLE) & ~marked & (weights > 0)
    overlooked = sure & np.isin(look, look[marked])
    rest = arrays.lines.start >= max((mark.span[1] for mark in gold.headings), default=0)
    if np.count_nonzero(sure & rest & page.content) > 1:
        overlooked |= rest
    if not overlooked.any():
        return gold
    known = ((weights > 0) & ~overlooked).nonzero()[0]
    return replace(gold, scored=tuple(arrays.spans_of(known, known + 1)))
