"""The stages in order. Each is computed when a layer first needs it, and then kept.

A stage asks one question of many samples, and its network gives each a probability:

    content guess                 of each line, from the line's features alone
    content, title                of each line, knowing the guesses around it
    join, governs                 of two neighbouring lines, and of two titles
    whole repeat, main list       of each candidate repeat
    item, cut                     of each line, knowing the repeats or the titles' scopes
"""

from collections.abc import Collection
from functools import cached_property
from typing import NamedTuple

import numpy as np

from midashi.structure import Layer, Structure
from midashi.systems.learned import consistency
from midashi.systems.learned.arrays import PageArrays
from midashi.systems.learned.content.decode import content_lines, content_marks
from midashi.systems.learned.content.features import content_context
from midashi.systems.learned.headings import decode as headings
from midashi.systems.learned.headings.decode import Outline
from midashi.systems.learned.headings.features import item_features, join_features, title_features
from midashi.systems.learned.headings.pairs import TitlePairs, title_pairs
from midashi.systems.learned.lines.features import Lines, describe_lines
from midashi.systems.learned.model import Model
from midashi.systems.learned.ranges import Array
from midashi.systems.learned.repeats import decode as repeats
from midashi.systems.learned.repeats.candidates import Candidates, find_candidates
from midashi.systems.learned.repeats.decode import LineRepeat
from midashi.systems.learned.repeats.features import candidate_features
from midashi.systems.learned.repeats.likeness import Likeness
from midashi.systems.learned.rules import overridden
from midashi.systems.learned.segments import decode as segments
from midashi.systems.learned.segments.features import gap_features
from midashi.systems.learned.table import NO_SAMPLES, Features

GUESS = "content guess"


class Samples(NamedTuple):
    """What a stage is asked."""

    indexes: Array
    """Which of the page's lines, pairs of titles or candidate repeats they are."""
    features: Features
    total: int
    """How many of those the page has."""


def _all(features: Features) -> Samples:
    return Samples(np.arange(len(features)), features, len(features))


class Pipeline:
    """One page under one model."""

    def __init__(self, arrays: PageArrays, model: Model) -> None:
        self.arrays, self.model = arrays, model
        self._probabilities: dict[str, Array] = {}

    def forget_answers(self) -> None:
        """After a network has changed. The guess, and features made of it, stay."""
        self._probabilities = {s: p for s, p in self._probabilities.items() if s == GUESS}
        for name in ("content", "title_ranges", "title_pairs", "titles", "repeats", "_blocks"):
            vars(self).pop(name, None)

    def probability(self, stage: str) -> Array:
        """For each line, pair or candidate. It is 0 for those that the stage is not asked of."""
        if stage not in self._probabilities:
            indexes, features, total = self.samples(stage)
            found = np.zeros(total, np.float32)
            if len(indexes):
                scored = self.model.networks[stage].predict_proba(features)
                found[indexes] = overridden(stage, features, scored)
            if stage in ("title", "item"):
                found = headings.levelled(found, self.lines.family)
            elif stage == "cut":
                found = segments.levelled_cuts(found, self.titles, self.lines.family, self.content)
            self._probabilities[stage] = found
        return self._probabilities[stage]

    def samples(self, stage: str) -> Samples:
        arrays = self.arrays
        match stage:
            case "content guess":
                return _all(self.lines.features)
            case "content":
                return _all(self.in_context)
            case "title":
                return _all(title_features(arrays, self.lines, self.in_context))
            case "join":
                title = self.probability("title")
                rows = headings.gaps_beside(title > headings.TITLE_THRESHOLD)
                table = join_features(arrays, self.in_context, title, rows)
            case "governs":
                return _all(self.title_pairs.features)
            case "whole repeat" | "main list":
                return _all(self.candidate_features)
            case "item":
                first, end, confidence, size = self._blocks
                head = headings.block_heads(arrays, first, end)
                rows, table = item_features(arrays, self.in_context, head, end, confidence, size)
            case _:
                found = self.content, self.titles, self.probability("title")
                rows, table = gap_features(arrays, self.lines, self.in_context, *found)
        return Samples(rows, table, arrays.count)

    @cached_property
    def lines(self) -> Lines:
        return describe_lines(self.arrays, self.model.vocabulary)

    @cached_property
    def in_context(self) -> Features:
        """Each line's features, and what the guess says of it."""
        guess = self.probability(GUESS)
        lines, own = self.lines, self.lines.features.names
        table = Features.joined(lines.features, content_context(lines, guess))
        self.lines = lines._replace(features=Features(own, table.values[: len(own)]))  # One copy.
        return table

    @cached_property
    def content(self) -> Array:
        """Whether each line is main content."""
        return content_lines(self.arrays, self.probability("content"))

    @cached_property
    def title_ranges(self) -> tuple[Array, Array]:
        chosen = self.probability("title") > headings.TITLE_THRESHOLD
        return headings.title_ranges(chosen, self.probability("join"))

    @cached_property
    def title_pairs(self) -> TitlePairs:
        titles = *self.title_ranges, self.title_confidence
        return title_pairs(self.arrays, self.lines, self.in_context, self.content, *titles)

    @cached_property
    def titles(self) -> Outline:
        first, end = self.title_ranges
        last = headings.last_governed(len(first), self.title_pairs, self.probability("governs"))
        scope_ends = headings.scope_ends(self.arrays, first, end, last, self.content)
        return Outline(first, end, scope_ends, last)

    @property
    def title_confidence(self) -> Array:
        """For each title, that of its surest line."""
        title, first = self.probability("title"), self.title_ranges[0]
        return np.maximum.reduceat(title * (title > headings.TITLE_THRESHOLD), first)

    @cached_property
    def _likeness(self) -> Likeness:
        return Likeness(self.arrays)

    @cached_property
    def candidates(self) -> Candidates:
        return find_candidates(self.arrays, self._likeness)

    @cached_property
    def candidate_features(self) -> Features:
        """Of the other stages they read only the guess, which a user's gold leaves as it is."""
        if not len(self.candidates.sizes):
            return NO_SAMPLES
        guess = self.probability(GUESS)
        table = candidate_features(self.arrays, self._likeness, self.candidates, guess)
        del self._likeness  # It is large, and nothing later reads it.
        return table

    @cached_property
    def repeats(self) -> list[LineRepeat]:
        found, table = self.candidates, self.candidate_features
        if not len(table):
            return []
        whole, placed = self.probability("whole repeat"), self.probability("main list")
        chosen = repeats.chosen_repeats(
            self.arrays.count, found, whole, placed, table["like text against other candidates"]
        )
        return consistency.respecting_titles(
            chosen, self.titles, self.title_confidence, self.arrays.count
        )

    @cached_property
    def _blocks(self) -> tuple[Array, Array, Array, Array]:
        """Each block's first and end line, and the confidence and size of its repeat."""
        first, end = np.array(consistency.blocks_of(self.repeats), int).reshape(-1, 2).T
        sizes = np.array([len(repeat.blocks) for repeat in self.repeats], int)
        confidence = np.array([repeat.confidence for repeat in self.repeats])
        return first, end, confidence.repeat(sizes), sizes.repeat(sizes)

    def predict(self, layers: Collection[Layer]) -> Structure:
        """Items follow from the repeats, so the headings are only titles unless both are named."""
        arrays, count = self.arrays, self.arrays.count
        content = content_marks(arrays, self.probability("content"), self.content)
        if set(layers) <= {"content"}:
            return Structure(content=content)

        outline, is_title = self.titles, np.ones(len(self.titles.first), bool)
        confidence = self.title_confidence
        if set(layers) <= {"headings", "content"}:
            found = headings.heading_marks(arrays, self.in_context, outline, is_title, confidence)
            return Structure(headings=found, content=content, titles_only=True)

        item, blocks = self.probability("item"), consistency.blocks_of(self.repeats)
        outline, is_title = headings.with_items(
            arrays, outline, item > headings.ITEM_THRESHOLD, *self._blocks[:2]
        )
        outline = consistency.within_blocks(outline, blocks, count)
        confidence = item[outline.first]
        confidence[is_title] = self.title_confidence
        titles = Outline(*(column[is_title] for column in outline))
        lists = repeats.with_sections(arrays, self.repeats, titles, confidence[is_title])

        first = outline.first.tolist() * 2
        ends = outline.end.tolist() + outline.scope_end.tolist()
        nest = consistency.NestedRanges([*blocks, *zip(first, ends, strict=True)], count)
        cut = self.probability("cut")
        cuts, divided = consistency.consistent_cuts(nest, segments.cut_scores(cut))
        return Structure(
            headings=headings.heading_marks(arrays, self.in_context, outline, is_title, confidence),
            repeats=repeats.repeat_marks(arrays, lists),
            segments=segments.segment_marks(
                arrays, self.lines.parts, cut, cuts, divided, nest.is_crossed_by
            ),
            content=content,
        )
