"""Which lines are titles: a first guess at each, then a verdict that knows the guesses around."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from midashi.structure import Span, Structure
from midashi.systems.learned.arrays import running
from midashi.systems.learned.boosting import Growth, fit_forest
from midashi.systems.learned.line_features import (
    PROSE_WIDTH,
    LineFeatures,
    after,
    before,
    group_means,
)
from midashi.systems.learned.model import Forests
from midashi.systems.learned.network import averaged, fit_network, squashed
from midashi.systems.learned.trees import Array, Scorer, Table

VERDICT = Growth(trees=100, depth=4, leaves=16, rate=0.07, leaf_rows=30, l2=15.0, feature_share=0.1)
PLAUSIBLE = 0.03
"""A line guessed below this gets no verdict, unless its look-alikes are guessed higher."""
CONTENDER = 0.25
LEAST, LEAST_AMONG_CLEAR = 0.38, 0.55
INNER_FOLDS = 3
TYPICAL_TITLES = 15
"""A page with more titles than this weighs less for each, as they repeat one lesson."""


class Lesson(NamedTuple):
    features: LineFeatures
    title_of: Array
    """The number of the title that each line is in, from 1, or 0."""
    weights: Array
    """0 for a line that was not labelled."""
    fold: int

    @property
    def labels(self) -> Array:
        return self.title_of > 0


def title_chances(features: LineFeatures, forests: Forests) -> Array:
    chances = _guesses(features, forests["title guess"])
    rows, table = _with_guesses(features, chances)
    chances[rows] = forests["title verdict"].probability(table)
    # The contenders of a family lean towards their mean, to stand or fall together.
    rows = (chances > CONTENDER).nonzero()[0]
    if len(rows):
        mean = group_means(chances[None, rows], features.family[rows])[0]
        chances[rows] += 0.6 * (mean - chances[rows])
    return chances


def chosen_titles(features: LineFeatures, chances: Array) -> Array:
    """A page that sets its titles clearly apart leaves less benefit of the doubt to other lines."""
    table = features.table
    clear = (chances > 0.93) & ((table["rank"] > 0) | (table["size"] > 1.05))
    least = LEAST + (LEAST_AMONG_CLEAR - LEAST) * min(np.count_nonzero(clear) / 4, 1)
    chosen: Array = chances > np.where(_least_guesses(table) > 0, LEAST, least)
    return chosen


def lesson(features: LineFeatures, gold: Structure, weight: float) -> Lesson:
    starts, ends = features.starts, features.ends
    titles = [heading.span for heading in gold.headings or () if heading.kind == "title"]
    title_starts = np.sort([start for start, _ in titles])
    title_of = title_starts.searchsorted((starts + ends) // 2, "right")
    title_of *= covered(starts, ends, titles) > 0.5
    weights = np.zeros(len(starts))
    weights[features.candidates] = weight * min(1, (TYPICAL_TITLES / (len(titles) + 1)) ** 0.4)
    weights *= labelled(features, gold)
    # Copies of a page have one length, and so share a fold.
    return Lesson(features, title_of, weights, int(ends[-1]) % INNER_FOLDS)


def labelled(features: LineFeatures, gold: Structure) -> Array:
    """Whether the gold speaks of each line."""
    scored = ((0, int(features.ends[-1])),) if gold.scored is None else gold.scored
    return covered(features.starts, features.ends, scored) >= 0.5


def covered(starts: Array, ends: Array, spans: Sequence[Span]) -> Array:
    """The share of each line that lies in the spans."""
    inside = np.zeros(ends[-1], bool)
    for start, end in spans:
        inside[start:end] = True
    total = running(inside)
    share: Array = (total[ends] - total[starts]) / (ends - starts)
    return share


def fit_titles(lessons: Sequence[Lesson], base: Forests) -> tuple[Forests, list[Array]]:
    """The forests, and the first guesses on each page."""
    if network := base.get("title guess"):
        guesses = [_guesses(each.features, network) for each in lessons]
    else:
        network, guesses = _fit_guess(lessons)
    tables, labels, weights = [], [], []
    for each, chances in zip(lessons, guesses, strict=True):
        rows, table = _with_guesses(each.features, chances)
        known = each.weights[rows] > 0
        tables.append(table.rows(known))
        labels.append(each.labels[rows][known])
        weights.append(each.weights[rows][known])
    verdict = fit_forest(
        Table.stacked(tables),
        np.concatenate(labels),
        VERDICT,
        np.concatenate(weights),
        base.get("title verdict"),
    )
    return {"title guess": network, "title verdict": verdict}, guesses


def _fit_guess(lessons: Sequence[Lesson]) -> tuple[Scorer, list[Array]]:
    """Also each page's guesses by a network that never saw it, as a new page's will be."""
    random = np.random.default_rng(0)
    tables, labels, weights = [], [], []
    for each in lessons:
        kept = np.where(each.labels, 1, _kept_share(each.features.table))
        drawn = (each.weights > 0) & (random.random(len(kept)) < kept)
        tables.append(_inputs(each.features).rows(drawn[each.features.candidates]))
        labels.append(each.labels[drawn])
        weights.append((each.weights / kept)[drawn])
    folds = [each.fold for each in lessons]
    row_folds = np.repeat(folds, list(map(len, tables)))
    table, label, weight = Table.stacked(tables), np.concatenate(labels), np.concatenate(weights)
    networks = [
        fit_network(table.rows(rows), label[rows], weight[rows], seed)
        for seed, rows in enumerate(row_folds != fold for fold in range(INNER_FOLDS))
    ]
    guesses = [_guesses(each.features, networks[each.fold]) for each in lessons]
    return averaged(networks), guesses


def _kept_share(table: Table) -> Array:
    """Lines that are no title teach little if they look like their neighbours."""
    return np.where((table["next alike"] > 0) & (table["previous alike"] > 0), 0.15, 0.5)


def _inputs(features: LineFeatures) -> Table:
    """Each candidate's features, and the means of its kin's own."""
    table, rows = features.table, features.candidates
    values = squashed(table.values.take(rows, axis=1))
    names = _with_kin_names(table.names)
    means = group_means(values[: len(names) - len(values)], features.kin[rows])
    return Table(names, np.vstack([values, means]))


@cache
def _with_kin_names(names: tuple[str, ...]) -> tuple[str, ...]:
    return names + tuple(f"all kin: {name}" for name in names if ": " not in name)


def _guesses(features: LineFeatures, network: Scorer) -> Array:
    chances = np.zeros(len(features.table), np.float32)
    if len(rows := features.candidates):
        guesses = network.probability(_inputs(features))
        chances[rows] = np.maximum(guesses, _least_guesses(features.table)[rows])
    return chances


def _least_guesses(table: Table) -> Array:
    """Authors' own signals, two of which the corpora have too seldom to teach."""
    short = table["width"] < PROSE_WIDTH
    alone = (table["lines to next of kin"] != 1) & (table["text from last of kin"] != 0)
    marked = (table["title symbol"] > table["link"] + table["ends with stop"]) & alone & short
    tagged = (table["rank"] > 0) & short
    least: Array = np.maximum(np.maximum(0.98 * table["toggle"], 0.85 * marked), 0.5 * tagged)
    return least


def _with_guesses(features: LineFeatures, guess: Array) -> tuple[Array, Table]:
    """The plausible lines, with what the guesses around each and on the whole page say."""
    table, look, count = features.table, features.look, len(guess)
    size, rank, width = table.select(("size", "rank", "width"))
    means = {
        f"{name} guess": (np.bincount(group, guess) / np.bincount(group))[group]
        for name, group in (("look", look), ("kin", features.kin), ("family", features.family))
    }
    best = np.zeros(count, np.float32)
    np.maximum.at(best, features.kin, guess)
    likely = np.concatenate([(guess > 0.5).nonzero()[0], [count - 1]])
    following = likely.take(likely.searchsorted(np.arange(count), "right"), mode="clip")
    text, sure = running(width), guess > 0.8

    def of_other_looks(values: Array) -> Array:
        totals = np.bincount(look, values)
        others: Array = (totals.sum() - totals)[look]
        return others

    columns = means | {
        "guess": guess,
        "guess before": before(guess),
        "guess after": after(guess),
        "best kin guess": best[features.kin],
        "guess over best": guess / (guess.max() + 0.01),
        "look guesses": np.bincount(look, guess)[look],
        "text to next title": text[following] - text[1:],
        "size over next title": size / size[following],
        "guesses of others": of_other_looks(guess),
        "prominent others": of_other_looks(sure & ((rank > 0) | (size > 1.05))),
        "share of sure guesses": np.full(count, sure.sum() / (np.count_nonzero(guess > 0.25) + 1)),
        "guesses for the text": np.full(count, 1000 * guess.sum() / text[-1]),
    }
    plausible = np.maximum(guess, means["family guess"] / 3) > PLAUSIBLE
    rows = features.candidates[plausible[features.candidates]]
    return rows, table.rows(rows) | Table.of(columns).rows(rows)
