"""Several people's marks on one layer of a page, and when two of them are the same mark."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from itertools import accumulate, pairwise
from typing import TypeVar

from msgspec.structs import replace

from midashi.page import Page
from midashi.scoring.spans import overlaps
from midashi.structure import AnyMark, Content, Heading, Layer, Repeat, Span, Structure

SomeMark = TypeVar("SomeMark", bound=AnyMark)
KeyT = TypeVar("KeyT", bound=Hashable)


class LayerVotes:
    """As in exact matching, spans are the same if they hold the same visible text."""

    def __init__(self, page: Page, answers: Mapping[str, Structure], layer: Layer) -> None:
        self.page, self.answers, self.layer = page, answers, layer
        self.lines = [line for line in page.lines if not line.separator]
        self._lines_before = [0, *accumulate(int(not line.separator) for line in page.lines)]

    def text_lines(self, span: Span) -> range:
        """Indexes in `lines`, which leaves out separators."""
        lines = self.page.lines_in(span)
        return range(self._lines_before[lines.start], self._lines_before[lines.stop])

    def trimmed(self, span: Span) -> Span:
        """Without hidden text and separators at its edges, unless it has nothing else."""
        if lines := self.text_lines(span):
            return max(span[0], self.lines[lines[0]].start), min(span[1], self.lines[lines[-1]].end)
        return span

    def trimmed_mark(self, mark: AnyMark) -> AnyMark:
        if isinstance(mark, Repeat):
            return replace(mark, blocks=tuple(map(self.trimmed, mark.blocks)))
        span = self.trimmed(mark.span)
        if isinstance(mark, Heading) and mark.scope:
            scope = span[0], max(span[1], self.trimmed(mark.scope)[1])
            return replace(mark, span=span, scope=scope)
        return replace(mark, span=span)

    def bare(self, mark: AnyMark) -> AnyMark:
        """Only what a mark says about the page, so that marks which say the same are equal."""
        mark = self.trimmed_mark(mark)
        if isinstance(mark, Heading):
            return Heading(mark.span, mark.scope, mark.kind)
        return Repeat(mark.blocks) if isinstance(mark, Repeat) else type(mark)(mark.span)

    def grouped(self, key: Callable[[AnyMark], KeyT]) -> dict[KeyT, dict[str, AnyMark]]:
        """The marks of each key, by who made them."""
        if self.layer == "content":
            stretches = self._stretches()
            return {key(combined(marks.values())): marks for marks in stretches}
        groups: dict[KeyT, dict[str, AnyMark]] = defaultdict(dict)
        for name, answer in self.answers.items():
            for mark in answer.marks(self.layer):
                groups[key(mark)][name] = mark
        return dict(groups)

    def is_majority(self, people: int) -> bool:
        return 2 * people > len(self.answers)

    def is_everyone(self, people: int) -> bool:
        return people == len(self.answers)

    def has_text(self, span: Span) -> bool:
        return span[0] < span[1] and bool(self.text_lines(span))

    def _stretches(self) -> list[dict[str, AnyMark]]:
        """The main content, cut wherever other people vote for it, however each of them cut it."""
        made = [(n, mark) for n, answer in self.answers.items() for mark in answer.content or ()]
        edges = sorted({edge for _, mark in made for edge in mark.span})
        pieces = list(filter(self.has_text, pairwise(edges)))
        voters: list[dict[str, Content]] = [{} for _ in pieces]
        for piece, index, _ in overlaps(pieces, [mark.span for _, mark in made]):
            voters[piece][made[index][0]] = made[index][1]
        runs: list[tuple[Span, dict[str, Content]]] = []
        for span, marks in zip(pieces, voters, strict=True):
            if runs and runs[-1][1].keys() == marks.keys():
                (start, _), earlier = runs.pop()
                runs.append(
                    ((start, span[1]), {n: combined([earlier[n], marks[n]]) for n in marks})
                )
            else:
                runs.append((span, marks))
        return [
            {name: replace(mark, span=self.trimmed(span)) for name, mark in marks.items()}
            for span, marks in runs
            if marks
        ]


def combined(marks: Iterable[SomeMark]) -> SomeMark:
    """One mark for several like ones. If a system suggested any of them, it counts as suggested."""
    order = ("suggested", "proposed", "drawn", None)
    return min(marks, key=lambda mark: order.index(mark.origin))


def commonest(values: Iterable[KeyT]) -> KeyT:
    return Counter(values).most_common(1)[0][0]


def connected(items: Sequence[KeyT], links: Iterable[tuple[KeyT, KeyT]]) -> list[list[KeyT]]:
    """The groups that the links make of the items, each in the order given."""
    leaders = {item: item for item in items}

    def leader(item: KeyT) -> KeyT:
        while leaders[item] != item:
            leaders[item] = leaders[leaders[item]]
            item = leaders[item]
        return item

    for one, other in links:
        leaders[leader(other)] = leader(one)
    groups: dict[KeyT, list[KeyT]] = defaultdict(list)
    for item in items:
        groups[leader(item)].append(item)
    return list(groups.values())
