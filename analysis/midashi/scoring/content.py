"""The main content: by its characters or, where the reference gives it as text, by its words."""

import re
from bisect import bisect_right
from collections import Counter
from functools import cached_property

from msgspec.structs import replace

from midashi.scoring.counts import Counts, Mean, Scores
from midashi.scoring.layer import Scorer
from midashi.scoring.outcomes import Outcome, in_page_order
from midashi.scoring.spans import common, union, without
from midashi.structure import Content, Span, Structure

_WORD = re.compile(r"\w+")


class ContentScorer(Scorer):
    def score(self, answer: Structure) -> Scores:
        scores = Scores()
        if self.reference.content is not None:
            ours, theirs = self._found(answer), self._wanted
            counts = Counts.of(*map(self._length, (common(ours, theirs), ours, theirs)))
            scores = Scores(content_counts=counts, content=_page_f(counts))
        if self.reference.content_text is not None:
            found, wanted = self._found_words(answer), self._wanted_words
            counts = Counts.of((found & wanted).total(), found.total(), wanted.total())
            scores = replace(scores, content_word_counts=counts, content_words=_page_f(counts))
        return scores

    def all_missed(self) -> Scores:
        scores = self.score(Structure())
        by_characters, by_words = Mean(0, scores.content.pages), Mean(0, scores.content_words.pages)
        return replace(scores, content=by_characters, content_words=by_words)

    def outcomes(self, answer: Structure) -> list[Outcome]:
        """The marks are cut into the stretches that both sides have, and those of one side."""
        if self.reference.content is None:
            return in_page_order([], answer.marks("content"), [])
        ours, theirs = self._found(answer), self._wanted
        outcomes: list[Outcome] = []
        for span in filter(self._has_text, common(ours, theirs)):
            at = len(outcomes)
            outcomes.append(Outcome("answer", _part_of(answer, span), "Hit", partner=at + 1))
            outcomes.append(Outcome("reference", Content(span), "Hit", partner=at))
        for span in filter(self._has_text, without(ours, theirs)):
            outcomes.append(Outcome("answer", _part_of(answer, span), "Fa", "spurious"))
        for span in filter(self._has_text, without(theirs, ours)):
            outcomes.append(Outcome("reference", Content(span), "Miss", "missed"))
        return in_page_order(outcomes, [], [])

    @cached_property
    def _wanted(self) -> list[Span]:
        return union(part.span for part in self.reference.content or ())

    @cached_property
    def _wanted_words(self) -> Counter[str]:
        return _words(self.reference.content_text or "")

    def _found(self, answer: Structure) -> list[Span]:
        found, seen = union(part.span for part in answer.content or ()), self.reference.visible
        return found if seen is None else common(found, union(seen))

    def _found_words(self, answer: Structure) -> Counter[str]:
        if answer.content_text is not None:
            return _words(answer.content_text)
        parts = answer.content or ()
        return _words(" ".join(self.page.quote(part.span, alts=False) for part in parts))


def _words(text: str) -> Counter[str]:
    """As WCXB counts them: in lower case and in any order."""
    return Counter(_WORD.findall(text.lower()))


def _page_f(counts: Counts) -> Mean:
    """A page that has no main content is answered rightly with none."""
    return Mean(1.0 if counts.f is None else counts.f, 1)


def _part_of(answer: Structure, span: Span) -> Content:
    """A stretch of the answer, with the confidence and reason of the mark in which it starts."""
    marks = answer.content or ()
    at = bisect_right(marks, span[0], key=lambda mark: mark.span[0])
    return replace(marks[max(0, at - 1)], span=span, text="")
