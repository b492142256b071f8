"""Repeats as wholes, with partial matches, and their blocks one by one (records)."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import pairwise

from msgspec.structs import replace

from midashi.scoring.counts import Counts, Mean, Scores
from midashi.scoring.layer import Scorer
from midashi.scoring.outcomes import Outcome, in_page_order, judge
from midashi.scoring.spans import one_to_one, overlaps, size
from midashi.structure import Repeat, Span, Structure

LENIENT_COVER = 0.8
"""The share of a reference block that an answer's block must hold."""
LENIENT_STRIDES = 2
"""Some gold marks only a record's title, so a block may be this many of the longest stride."""

MeasuredBlocks = dict[int, Span]
"""The blocks of a repeat that have text to compare, by their index in it."""
Common = dict[tuple[int, int], dict[int, int]]
"""For an answer's and a reference's repeat: each of their blocks that was found, and by which."""


class RepeatScorer(Scorer):
    def score(self, answer: Structure) -> Scores:
        ours = [blocks for _, blocks in self._found(answer)]
        theirs = [blocks for _, blocks in self._wanted]
        common = self._common(ours, theirs)
        partners, perfect = _pair_up(ours, theirs, common)

        our_credit: dict[int, float] = {}
        their_credit: dict[int, float] = {}
        found_whole = set(perfect.values())
        for (i, j), blocks in common.items():
            if i not in perfect:
                our_credit[i] = max(our_credit.get(i, 0), len(blocks) / len(ours[i]))
            if j not in found_whole:
                their_credit[j] = max(their_credit.get(j, 0), len(blocks) / len(theirs[j]))
        repeats = replace(
            Counts.of(len(perfect), len(ours), len(theirs)),
            partial_fa=len(our_credit),
            partial_miss=len(their_credit),
            fa_credit=sum(our_credit.values(), 0.0),
            miss_credit=sum(their_credit.values(), 0.0),
        )
        hits = sum(len(common[pair]) for pair in partners.items())
        main_list = self.reference.main_repeat_only and theirs
        return Scores(
            repeats=repeats,
            records=Counts.of(hits, sum(map(len, ours)), sum(map(len, theirs))),
            perfect_lists=Mean(len(perfect), 1) if main_list else Mean(),
        )

    def outcomes(self, answer: Structure) -> list[Outcome]:
        found, wanted = self._found(answer), self._wanted
        ours, theirs = [blocks for _, blocks in found], [blocks for _, blocks in wanted]
        common = self._common(ours, theirs)
        partners, perfect = _pair_up(ours, theirs, common)
        our_marks, their_marks = [mark for mark, _ in found], [mark for mark, _ in wanted]
        links = [(i, j, True) for i, j in common]
        links += [(i, j, False) for i, j in _in_one_place(our_marks, their_marks)]
        judged = judge(our_marks, their_marks, perfect, links, "Perfect")

        right: dict[int, set[int]] = defaultdict(set)
        for i, j in partners.items():
            right[i], right[len(found) + j] = set(common[i, j].values()), set(common[i, j])
        for index, (repeat, blocks) in enumerate((*found, *wanted)):
            wrong = tuple(repeat.blocks[n] for n in blocks if n not in right[index])
            judged[index] = replace(judged[index], wrong_blocks=wrong)
        return in_page_order(judged, answer.marks("repeats"), self.reference.marks("repeats"))

    @cached_property
    def _wanted(self) -> list[tuple[Repeat, MeasuredBlocks]]:
        repeats = self.reference.repeats or ()
        return self._measured(repeats[:1] if self.reference.main_repeat_only else repeats)

    def _found(self, answer: Structure) -> list[tuple[Repeat, MeasuredBlocks]]:
        repeats = answer.repeats or ()
        if self.reference.main_repeat_only:
            return self._measured(repeats[:1])
        return self._measured([repeat for repeat in repeats if self._was_labelled(repeat.span)])

    def _measured(self, repeats: Sequence[Repeat]) -> list[tuple[Repeat, MeasuredBlocks]]:
        measured = []
        for repeat in repeats:
            spans = enumerate(map(self.text.measure, repeat.blocks))
            if blocks := {n: span for n, span in spans if size(span) or not self.exact}:
                measured.append((repeat, blocks))
        return measured

    def _common(self, ours: Sequence[MeasuredBlocks], theirs: Sequence[MeasuredBlocks]) -> Common:
        common: Common = defaultdict(dict)
        for (i, m), (j, n) in (_identical if self.exact else _near_enough)(ours, theirs):
            common[i, j][n] = m
        return common


BlockMatches = Iterator[tuple[tuple[int, int], tuple[int, int]]]


def _flattened(repeats: Sequence[MeasuredBlocks]) -> dict[tuple[int, int], Span]:
    return {(i, n): span for i, blocks in enumerate(repeats) for n, span in blocks.items()}


def _identical(ours: Sequence[MeasuredBlocks], theirs: Sequence[MeasuredBlocks]) -> BlockMatches:
    at: dict[Span, list[tuple[int, int]]] = defaultdict(list)
    for place, span in _flattened(theirs).items():
        at[span].append(place)
    for place, span in _flattened(ours).items():
        for other in at.get(span, ()):
            yield place, other


def _near_enough(ours: Sequence[MeasuredBlocks], theirs: Sequence[MeasuredBlocks]) -> BlockMatches:
    """A block finds a reference block if it holds most of it and touches none of its siblings."""
    our_blocks, their_blocks = _flattened(ours), _flattened(theirs)
    our_places, their_places = list(our_blocks), list(their_blocks)
    touches = [
        (our_places[a], their_places[b], shared)
        for a, b, shared in overlaps(list(our_blocks.values()), list(their_blocks.values()))
    ]
    touched = Counter((place, other[0]) for place, other, _ in touches)
    largest = [LENIENT_STRIDES * _longest_stride(list(blocks.values())) for blocks in theirs]
    for place, other, shared in touches:
        if (
            touched[place, other[0]] == 1
            and shared >= LENIENT_COVER * size(their_blocks[other])
            and size(our_blocks[place]) <= largest[other[0]]
        ):
            yield place, other


def _longest_stride(blocks: Sequence[Span]) -> int:
    return max([size(blocks[-1]), *(after[0] - block[0] for block, after in pairwise(blocks))])


def _pair_up(
    ours: Sequence[MeasuredBlocks], theirs: Sequence[MeasuredBlocks], common: Common
) -> tuple[dict[int, int], dict[int, int]]:
    """Each repeat's partner by the blocks in common, and those partners that agree on all."""
    partners = one_to_one(
        (2 * len(blocks) / (len(ours[i]) + len(theirs[j])), i, j)
        for (i, j), blocks in common.items()
    )
    perfect = {
        i: j for i, j in partners.items() if len(common[i, j]) == len(ours[i]) == len(theirs[j])
    }
    return partners, perfect


def _in_one_place(ours: Sequence[Repeat], theirs: Sequence[Repeat]) -> Iterator[tuple[int, int]]:
    """Repeats over mostly the same text, however they cut it."""
    our_spans, their_spans = [repeat.span for repeat in ours], [repeat.span for repeat in theirs]
    for i, j, shared in overlaps(our_spans, their_spans):
        if 2 * shared >= max(size(our_spans[i]), size(their_spans[j])):
            yield i, j
