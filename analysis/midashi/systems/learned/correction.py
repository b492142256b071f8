"""Training on a user's gold: the shipped networks are fitted a little further.

It must not harm what it does not teach. So the guess at the content, which all layers read, stays
as it is, and a correction counts only as far as it also helps on pages that it was not fitted to.
"""

from collections.abc import Iterable, Sequence

import numpy as np
from msgspec.structs import replace

from midashi.structure import Structure
from midashi.systems.base import Example
from midashi.systems.learned.arrays import PageArrays
from midashi.systems.learned.content.fit import with_content_spans
from midashi.systems.learned.descent import Schedule, descend
from midashi.systems.learned.headings.fit import title_targets
from midashi.systems.learned.model import Model
from midashi.systems.learned.network import Network, Ramps
from midashi.systems.learned.pipeline import GUESS, Pipeline
from midashi.systems.learned.ranges import Array
from midashi.systems.learned.stages import STAGES, labelled_samples, stacked
from midashi.systems.learned.table import Features, Targets

SCHEDULE = Schedule(150, rate=0.01, decay=3, dropout=0.2, batch=256)
FOLDS = 3
STRENGTHS = (0, 0.1, 0.25, 0.5, 0.75, 1)
CAUTION = 1.5
"""A gain must stand this many standard errors clear of the noise between pages."""
UNCHECKED_STRENGTH = 0.1
"""Of a correction from one page, which no other can check."""
SURE_TITLE = 0.8


def corrected_model(shipped: Model, examples: Iterable[Example]) -> Model:
    model = Model(dict(shipped.networks), shipped.vocabulary)
    pipelines: dict[str, Pipeline] = {}
    pages: list[tuple[Pipeline, Structure]] = []
    for page, gold in examples:
        if page.lines:
            # A page may come once for each layer.
            if (key := page.text_sha256) not in pipelines:
                pipelines[key] = Pipeline(PageArrays(page), model)
            gold = _without_overlooked_titles(pipelines[key], with_content_spans(page, gold))
            pages.append((pipelines[key], gold))
    for stage in [stage for stage in STAGES if stage != GUESS]:
        samples = [found for page in pages if (found := labelled_samples(stage, *page))]
        base = model.networks[stage]
        if stage == "content":
            base = _widened(base, model.networks[GUESS])
        if samples and (network := _corrected(base, samples)):
            model.networks[stage] = network
            for pipeline in pipelines.values():
                pipeline.forget_answers()
    return model


def _widened(network: Network, guess: Network) -> Network:
    """The shipped network reads only the guesses. To learn a convention it needs their inputs."""
    numbers = np.hstack([guess.ramps[1:], network.ramps[1:]])
    ramps = Ramps(guess.ramps.names + network.ramps.names, *numbers)
    unheeded = np.zeros(len(guess.ramps.names) * len(network.layers[1]), np.float32)
    return Network(ramps, np.concatenate([unheeded, network.parameters]))


def _corrected(base: Network, pages: Sequence[tuple[Features, Targets]]) -> Network | None:
    """The mean of one correction for each fold, at the strength that the folds bear out."""
    if (folds := min(FOLDS, len(pages))) == 1:
        return _moved(base, UNCHECKED_STRENGTH * _correction(base, *pages[0]))
    corrections, gains = [], []
    for fold in range(folds):
        others = [page for number, page in enumerate(pages) if number % folds != fold]
        corrections.append(_correction(base, *stacked(others)))
        networks = [_moved(base, strength * corrections[-1]) for strength in STRENGTHS]
        gains += [_gains(networks, *page) for page in pages[fold::folds]]
    assured = np.mean(gains, 0) - CAUTION * np.std(gains, 0, ddof=1) / np.sqrt(len(gains))
    strength = STRENGTHS[assured.argmax()]
    return _moved(base, strength * np.mean(corrections, 0)) if strength else None


def _correction(base: Network, table: Features, targets: Targets) -> Array:
    """How the parameters change in fitting these samples."""
    fitted = descend(base, base.parameters, base.ramps.inputs(table), targets, SCHEDULE)
    change: Array = fitted.parameters - base.parameters
    return change


def _moved(base: Network, change: Array) -> Network:
    return Network(base.ramps, base.parameters + change)


def _gains(networks: Sequence[Network], table: Features, targets: Targets) -> Array:
    """How much lower each one's log loss on a page is than the first one's."""
    scores = np.array([network.score(table) for network in networks])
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
