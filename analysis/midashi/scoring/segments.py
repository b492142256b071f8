"""The finest segments, as wholes and by BCubed. Only text in a reference segment counts."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from midashi.page import Page
from midashi.scoring.counts import Counts, Mean, Scores
from midashi.scoring.layer import Scorer
from midashi.scoring.outcomes import Outcome, in_page_order, judge, links_by_overlap
from midashi.scoring.spans import Coverage, Matching, size
from midashi.structure import Segment, Span, Structure

LENIENT_OVERLAP = 0.9
"""Intersection over union."""

CountedPiece = tuple[Span, Segment | None]
"""A stretch of the counted text, and the segment that it is, if any."""


class SegmentScorer(Scorer):
    def __init__(self, page: Page, reference: Structure, matching: Matching) -> None:
        super().__init__(page, reference, matching)
        self._counted = Coverage(self.text.measure(leaf.span) for leaf in reference.leaf_segments)
        self._positions: dict[int, int] = {}
        self._wanted = self._pieces(_in_order(reference))

    def score(self, answer: Structure) -> Scores:
        ours, theirs = self._found(answer), self._wanted
        if not theirs:
            return Scores()
        precision = recall = 0.0
        hits = 0
        for i, _, shared, our_size, their_size in _cells(ours, theirs):
            precision += shared * shared / our_size
            recall += shared * shared / their_size
            hits += self._is_perfect(shared, our_size, their_size) and ours[i][1] is not None
        precision, recall = precision / self._counted.length, recall / self._counted.length
        return Scores(
            segments=Counts.of(hits, sum(mark is not None for _, mark in ours), len(theirs)),
            bcubed_precision=Mean(precision, 1),
            bcubed_recall=Mean(recall, 1),
            bcubed=Mean(2 * precision * recall / (precision + recall), 1),
        )

    def all_missed(self) -> Scores:
        nothing = Mean(0.0, 1 if self._wanted else 0)
        return Scores(
            segments=Counts(miss=len(self._wanted)),
            bcubed_precision=nothing,
            bcubed_recall=nothing,
            bcubed=nothing,
        )

    def outcomes(self, answer: Structure) -> list[Outcome]:
        ours = [(span, mark) for span, mark in self._found(answer) if mark]
        theirs = [(span, mark) for span, mark in self._wanted if mark]
        matches = {i: j for i, j, *sizes in _cells(ours, theirs) if self._is_perfect(*sizes)}
        links = links_by_overlap([span for span, _ in ours], [span for span, _ in theirs])
        marks = [mark for _, mark in ours], [mark for _, mark in theirs]
        judged = judge(*marks, matches, links, "Perfect")
        return in_page_order(judged, answer.leaf_segments, self.reference.leaf_segments)

    def _is_perfect(self, shared: int, our_size: int, their_size: int) -> bool:
        least = 1.0 if self.exact else LENIENT_OVERLAP
        return shared >= least * (our_size + their_size - shared)

    def _found(self, answer: Structure) -> list[CountedPiece]:
        leaves = _in_order(answer)
        if self.exact:
            return self._pieces(leaves)
        # Leniently, only the starts matter: each segment runs up to the next one.
        first_start = leaves[0].span[0] if leaves else len(self.page.text)
        leaves.insert(0, Segment(span=(0, first_start)))
        cuts = [self._position(leaf.span[0]) for leaf in leaves] + [self._counted.length]
        return [piece for piece in zip(pairwise(cuts), leaves, strict=True) if size(piece[0])]

    def _pieces(self, leaves: Sequence[Segment]) -> list[CountedPiece]:
        """The counted text cut into these segments and the gaps between them."""
        pieces: list[CountedPiece] = []
        reached = 0
        for leaf in leaves:
            start, end = max(reached, self._position(leaf.span[0])), self._position(leaf.span[1])
            if start < end:
                if reached < start:
                    pieces.append(((reached, start), None))
                pieces.append(((start, end), leaf))
                reached = end
        if reached < self._counted.length:
            pieces.append(((reached, self._counted.length), None))
        return pieces

    def _position(self, offset: int) -> int:
        """Remembered, as the answers of a grid search cut at the same few places."""
        if offset not in self._positions:
            self._positions[offset] = self._counted.at(self.text.at(offset))
        return self._positions[offset]


def _in_order(structure: Structure) -> list[Segment]:
    return sorted(structure.leaf_segments, key=lambda segment: segment.span)


def _cells(
    ours: Sequence[CountedPiece], theirs: Sequence[CountedPiece]
) -> Iterator[tuple[int, int, int, int, int]]:
    """For each two pieces that meet: their indexes, the text they share, and their sizes."""
    i = j = 0
    while i < len(ours) and j < len(theirs):
        (our_start, our_end), (their_start, their_end) = ours[i][0], theirs[j][0]
        shared = min(our_end, their_end) - max(our_start, their_start)
        if shared > 0:
            yield i, j, shared, our_end - our_start, their_end - their_start
        i, j = i + (our_end <= their_end), j + (their_end <= our_end)
