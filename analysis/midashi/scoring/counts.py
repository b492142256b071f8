"""Tallies that add up over pages. Every metric derives from them; an undefined one is None."""

from collections.abc import Iterable
from operator import add
from typing import Self

from msgspec import Struct
from msgspec.structs import astuple


def share(part: float, whole: float) -> float | None:
    return part / whole if whole else None


class _Addable(Struct, frozen=True, gc=False):
    def __add__(self, other: Self) -> Self:
        return type(self)(*map(add, astuple(self), astuple(other)))


class Counts(_Addable, frozen=True, omit_defaults=True):
    """Hit (or Perfect), false alarm and Miss. Partial matches are among the Fa and the Miss."""

    hit: int = 0
    fa: int = 0
    miss: int = 0
    partial_fa: int = 0
    partial_miss: int = 0
    fa_credit: float = 0.0
    """The summed overlaps of the partial Fa."""
    miss_credit: float = 0.0

    @classmethod
    def of(cls, hits: int, answered: int, wanted: int) -> Self:
        return cls(hits, answered - hits, wanted - hits)

    @property
    def precision(self) -> float | None:
        return share(self.hit, self.hit + self.fa)

    @property
    def recall(self) -> float | None:
        return share(self.hit, self.hit + self.miss)

    @property
    def f(self) -> float | None:
        return share(2 * self.hit, 2 * self.hit + self.fa + self.miss)

    @property
    def partial_precision(self) -> float | None:
        return share(self.hit + self.fa_credit, self.hit + self.fa)

    @property
    def partial_recall(self) -> float | None:
        return share(self.hit + self.miss_credit, self.hit + self.miss)


class Mean(_Addable, frozen=True, omit_defaults=True):
    """A metric that is taken on each page and averaged."""

    total: float = 0.0
    pages: int = 0

    @classmethod
    def of(cls, value: float | None) -> Self:
        """One page's, which counts for nothing if it is undefined."""
        return cls() if value is None else cls(value, 1)

    @property
    def value(self) -> float | None:
        return share(self.total, self.pages)


class Scores(Struct, frozen=True, gc=False, omit_defaults=True):
    """All tallies of one page, or of many. Those of a layer that was not scored stay empty."""

    headings: Counts = Counts()
    pairs: Counts = Counts()
    """Ancestor-descendant pairs of headings."""
    page_pairs: Mean = Mean()
    """The F of `pairs`, on pages whose gold has any."""
    scopes: Counts = Counts()
    """Pairs among the headings that both sides have: scopes, given correct headings."""
    titles: Counts = Counts()
    items: Counts = Counts()
    tree_similarity: Mean = Mean()
    """Of the outlines of titles, on pages whose gold has a title with a scope."""
    title_paths: Mean = Mean()
    """The share of the text that stands under the right path of titles, on the same pages."""
    repeats: Counts = Counts()
    records: Counts = Counts()
    """The blocks of the repeats."""
    perfect_lists: Mean = Mean()
    """Whether the first repeat is the main list, on pages whose gold is that list alone."""
    segments: Counts = Counts()
    bcubed_precision: Mean = Mean()
    bcubed_recall: Mean = Mean()
    bcubed: Mean = Mean()
    content_counts: Counts = Counts()
    """Characters of the main content."""
    content: Mean = Mean()
    """The F of `content_counts`."""
    content_word_counts: Counts = Counts()
    """Its words, on pages whose gold gives it as text."""
    content_words: Mean = Mean()

    def __add__(self, other: "Scores") -> "Scores":
        return total((self, other))


_EMPTY = astuple(Scores())


def total(scores: Iterable[Scores]) -> Scores:
    sums = []
    for empty, *tallies in zip(_EMPTY, *map(astuple, scores), strict=True):
        used = [astuple(tally) for tally in tallies if tally != empty]
        sums.append(type(empty)(*map(sum, zip(*used, strict=True))) if used else empty)
    return Scores(*sums)
