"""Headings, and the ancestor-descendant pairs that their scopes make."""

from bisect import bisect_left, insort
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property

from msgspec.structs import replace

from midashi.scoring.counts import Counts, Mean, Scores, share
from midashi.scoring.layer import Scorer
from midashi.scoring.outcomes import Outcome, in_page_order, judge, links_by_overlap
from midashi.scoring.outlines import rightly_placed, tree_similarity
from midashi.scoring.spans import common, one_to_one, overlaps, size, union
from midashi.structure import Heading, Kind, Span, Structure, heading_parents

LENIENT_OVERLAP = 0.5
"""Intersection over union."""


class HeadingScorer(Scorer):
    def score(self, answer: Structure) -> Scores:
        found, wanted = self._found(answer), self._wanted
        matches = self._matches(self._spans(found), self._wanted_spans)
        headings = Counts.of(len(matches), len(found) + len(answer.unplaced), len(wanted))
        if wanted and all(heading.scope is None for heading in wanted):
            return Scores(headings=headings)

        found = _with_labelled_scopes(found, wanted, matches)
        ours, theirs = [found[i] for i in matches], [wanted[j] for j in matches.values()]
        hits = _count_shared_pairs(ours, theirs)
        pairs = Counts.of(hits, _count_pairs(found), self._wanted_pairs)
        return Scores(
            headings=headings,
            pairs=pairs,
            page_pairs=Mean(pairs.f or 0.0, 1) if self._wanted_pairs else Mean(),
            scopes=Counts.of(hits, _count_pairs(ours), _count_pairs(theirs)),
        )

    def details(self, answer: Structure) -> Scores:
        found, unplaced = self._found(answer), len(answer.unplaced)
        ours, theirs, matches = self._of_kind("item", found)
        items = Counts.of(len(matches), len(ours), len(theirs))
        ours, theirs, matches = self._of_kind("title", found)
        titles = Counts.of(len(matches), len(ours) + unplaced, len(theirs))
        if not any(title.scope for title in theirs):
            return Scores(titles=titles, items=items)

        ours = _with_labelled_scopes(ours, theirs, matches)
        end = len(self.page.text)
        counted = union(self.reference.scored or [(0, end)])
        right = common(rightly_placed(ours, theirs, matches, end), counted)
        return Scores(
            titles=titles,
            items=items,
            tree_similarity=Mean.of(tree_similarity(ours, theirs, matches, unplaced)),
            title_paths=Mean.of(share(self._length(right), self._length(counted))),
        )

    def all_missed(self) -> Scores:
        scores = self.score(Structure()) + self.details(Structure())
        return replace(scores, title_paths=Mean(0, scores.title_paths.pages))

    def outcomes(self, answer: Structure) -> list[Outcome]:
        found, wanted = self._found(answer), self._wanted
        spans = self._spans(found)
        matches = self._matches(spans, self._wanted_spans)
        judged = judge(found, wanted, matches, links_by_overlap(spans, self._wanted_spans), "Hit")

        # Parents are sought among matched headings, so that one missed heading is one error.
        scoped = _with_labelled_scopes(found, wanted, matches)
        ours = heading_parents([scoped[i] for i in matches])
        theirs = heading_parents([wanted[j] for j in matches.values()])
        hits = [(i, len(found) + j) for i, j in matches.items()]
        for hit, parents in zip(hits, zip(ours, theirs, strict=True), strict=True):
            for side, parent in enumerate(parents) if parents[0] != parents[1] else ():
                span = None if parent is None else judged[hits[parent][side]].mark.span
                judged[hit[side]] = replace(judged[hit[side]], error="wrong parent", parent=span)
        judged += [
            Outcome("answer", Heading((0, 0), text=text), "Fa", "not on the page")
            for text in answer.unplaced
        ]
        return in_page_order(judged, answer.marks("headings"), self.reference.marks("headings"))

    @cached_property
    def _wanted(self) -> list[Heading]:
        return self._comparable(self.reference)

    @cached_property
    def _wanted_spans(self) -> list[Span]:
        return self._spans(self._wanted)

    @cached_property
    def _wanted_pairs(self) -> int:
        return _count_pairs(self._wanted)

    def _found(self, answer: Structure) -> list[Heading]:
        return [heading for heading in self._comparable(answer) if self._was_labelled(heading.span)]

    def _comparable(self, structure: Structure) -> list[Heading]:
        return [
            heading
            for heading in structure.headings or ()
            if (heading.kind == "title" or not self.reference.titles_only)
            and self._has_text(heading.span)
        ]

    def _spans(self, headings: Iterable[Heading]) -> list[Span]:
        return [self.text.measure(heading.span) for heading in headings]

    def _of_kind(
        self, kind: Kind, found: Sequence[Heading]
    ) -> tuple[list[Heading], list[Heading], dict[int, int]]:
        """Ours, theirs and their matches, as if the other kind were not there."""
        ours, theirs = ([h for h in side if h.kind == kind] for side in (found, self._wanted))
        return ours, theirs, self._matches(self._spans(ours), self._spans(theirs))

    def _matches(self, ours: Sequence[Span], theirs: Sequence[Span]) -> dict[int, int]:
        least = 1.0 if self.exact else LENIENT_OVERLAP
        return one_to_one(
            (agreement, i, j)
            for i, j, shared in overlaps(ours, theirs)
            if (agreement := shared / (size(ours[i]) + size(theirs[j]) - shared)) >= least
        )


def _with_labelled_scopes(
    found: Sequence[Heading], wanted: Sequence[Heading], matches: Mapping[int, int]
) -> list[Heading]:
    """Where the reference left a heading's scope unlabelled, the answer's is not judged."""
    return [
        replace(heading, scope=None)
        if i in matches and wanted[matches[i]].scope is None
        else heading
        for i, heading in enumerate(found)
    ]


def _governed(heading: Heading) -> Span:
    """Where its descendants start."""
    end = heading.span[1]
    return end, max(end, heading.scope[1]) if heading.scope else end


def _count_pairs(headings: Sequence[Heading]) -> int:
    starts = sorted(heading.span[0] for heading in headings)
    return sum(_count_within(starts, _governed(heading)) for heading in headings)


def _count_within(starts: Sequence[int], span: Span) -> int:
    return bisect_left(starts, span[1]) - bisect_left(starts, span[0])


def _count_shared_pairs(ours: Sequence[Heading], theirs: Sequence[Heading]) -> int:
    """Pairs that hold on both sides, for partners at equal indexes.

    Deep nesting makes too many pairs to list. A sweep over our side keeps their starts of the
    headings passed; an ancestor's pairs are those that arrive while its scope is open.
    """
    opens, closes, arrives = -1, 1, 2
    events = []
    for index, heading in enumerate(ours):
        events.append((heading.span[0], arrives, index))
        start, end = _governed(heading)
        if start < end:
            events += (start, opens, index), (end, closes, index)
    passed: list[int] = []
    shared = 0
    for _, event, index in sorted(events):
        if event == arrives:
            insort(passed, theirs[index].span[0])
        else:
            shared += event * _count_within(passed, _governed(theirs[index]))
    return shared
