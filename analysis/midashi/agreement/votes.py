"""Several people's marks on one layer of a page, and when two of them are the same mark."""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from typing import TypeVar

from msgspec.structs import replace

from midashi.page import Page
from midashi.structure import AnyMark, Heading, Layer, Repeat, Span, Structure, statement

SomeMark = TypeVar("SomeMark", bound=AnyMark)
Key = TypeVar("Key", bound=Hashable)


class LayerVotes:
    """As in exact matching, spans are the same if they hold the same visible text."""

    def __init__(self, page: Page, answers: Mapping[str, Structure], layer: Layer) -> None:
        self.page, self.answers, self.layer = page, answers, layer
        self.lines = [line for line in page.lines if not line.separator]
        self._starts = [line.start for line in self.lines]
        self._ends = [line.end for line in self.lines]

    def lines_in(self, span: Span) -> range:
        """Indexes in `lines`."""
        return range(bisect_right(self._ends, span[0]), bisect_left(self._starts, span[1]))

    def trimmed(self, span: Span) -> Span:
        """Without hidden text and separators at its edges, unless it has nothing else."""
        if lines := self.lines_in(span):
            return max(span[0], self._starts[lines[0]]), min(span[1], self._ends[lines[-1]])
        return span

    def tight(self, mark: AnyMark) -> AnyMark:
        """The mark with all its spans trimmed."""
        if isinstance(mark, Repeat):
            return replace(mark, blocks=tuple(map(self.trimmed, mark.blocks)))
        span = self.trimmed(mark.span)
        if isinstance(mark, Heading) and mark.scope:
            scope = span[0], max(span[1], self.trimmed(mark.scope)[1])
            return replace(mark, span=span, scope=scope)
        return replace(mark, span=span)

    def identity(self, mark: AnyMark) -> str:
        """Equal for marks that say the same thing."""
        return repr(statement(self.tight(mark)))

    def votes(self, key: Callable[[AnyMark], Key]) -> dict[Key, dict[str, AnyMark]]:
        """The marks of each key, by who made them."""
        votes: dict[Key, dict[str, AnyMark]] = defaultdict(dict)
        for name, answer in self.answers.items():
            for mark in answer.marks(self.layer):
                votes[key(mark)][name] = mark
        return dict(votes)

    def is_majority(self, votes: int) -> bool:
        return 2 * votes > len(self.answers)

    def is_everyone(self, votes: int) -> bool:
        return votes == len(self.answers)


def joint(marks: Iterable[SomeMark]) -> SomeMark:
    """One mark for several like ones. If a system suggested any of them, it counts as suggested."""
    order = ("suggested", "proposed", "drawn", None)
    return min(marks, key=lambda mark: order.index(mark.origin))


def commonest(values: Iterable[Key]) -> Key:
    return Counter(values).most_common(1)[0][0]


def connected(items: Sequence[Key], links: Iterable[tuple[Key, Key]]) -> list[list[Key]]:
    """The groups that the links make of the items, each in the order given."""
    leaders = {item: item for item in items}

    def leader(item: Key) -> Key:
        while leaders[item] != item:
            leaders[item] = leaders[leaders[item]]
            item = leaders[item]
        return item

    for one, other in links:
        leaders[leader(other)] = leader(one)
    groups: dict[Key, list[Key]] = defaultdict(list)
    for item in items:
        groups[leader(item)].append(item)
    return list(groups.values())
