"""§5 from end to end: lines, labels, separators, cuts, the pool, and corrected headings."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from functools import cache, partial

from msgspec.structs import replace

from midashi.page.model import Line, Page
from midashi.structure import Repeat, Span, Structure
from midashi.systems.local import as_mark, find_headings
from midashi.systems.repeats.alignment import Aligner
from midashi.systems.repeats.corrections import corrected
from midashi.systems.repeats.cut import Cutter
from midashi.systems.repeats.inline import cut_at_separators
from midashi.systems.repeats.labels import MEMBER, label_name, label_string, without_runs
from midashi.systems.repeats.parameters import RepeatParameters
from midashi.systems.repeats.search import PoolEntry, RepeatSearch
from midashi.systems.repeats.separators import separated_repeats


class RepeatFinder:
    """One page's lines under one set of parameters, ready for any threshold."""

    def __init__(self, lines: Sequence[Line], parameters: RepeatParameters) -> None:
        self.lines = lines
        self.separated, special = separated_repeats(lines) if parameters.separators else ([], {})
        self.string = label_string(lines, special, parameters.one_line_blocks)
        self.aligner = Aligner(self.string.looks, parameters)
        self.cutter = Cutter(self.string, parameters.breadth)
        self.whole = self.cutter.stretch(0, len(self.string.labels))
        self.search = RepeatSearch(self.aligner, parameters.collapse)

    def pool(self, threshold: float) -> list[PoolEntry]:
        """Every repeat, counted in lines, main list first."""
        pool = [
            PoolEntry(tuple([(line, line + 1) for line in lines]), (MEMBER,) * len(lines), ())
            for lines in self.separated
        ]
        line = self.string.lines
        for blocks, forms, scores in self.search.pool(self.whole, threshold):
            pool.append(PoolEntry(tuple([(line[a], line[b]) for a, b in blocks]), forms, scores))
        return sorted(pool, key=self._repeated_text, reverse=True)

    def form(self, lines: Span, threshold: float) -> str:
        """The labels that would stand for these lines, were they a block."""
        start = bisect_right(self.string.lines, lines[0]) - 1
        body = self.cutter.stretch(start + 1, bisect_left(self.string.lines, lines[1]))
        form = self.string.labels[start] + self.search.read(body, threshold).form
        return without_runs(form) if self.search.collapse else form

    def _repeated_text(self, entry: PoolEntry) -> int:
        """Without the largest block, or any two halves of a page would be its main list."""
        sizes = [self.lines[end - 1].end - self.lines[start].start for start, end in entry.blocks]
        return sum(sizes) - max(sizes)


def find_repeats(page: Page, parameters: RepeatParameters) -> Structure:
    return next(sweep(page, [parameters]))


def sweep(page: Page, settings: Sequence[RepeatParameters]) -> Iterator[Structure]:
    """Settings that differ only in their threshold share their cuts, alignments and marks."""
    pages = cache(partial(page_for, page))
    local = cache(find_headings)
    finders = cache(lambda page, parameters: RepeatFinder(page.lines, parameters))
    heading_mark, repeat_mark = cache(as_mark), cache(as_repeat)
    for parameters in settings:
        page = pages(parameters.separators)
        pool = finders(page, replace(parameters, threshold=0.0)).pool(parameters.threshold)
        headings = corrected(local(page), [entry.blocks for entry in pool], len(page.lines))
        yield Structure(
            headings=tuple([heading_mark(page, heading) for heading in headings]),
            repeats=tuple([repeat_mark(page, entry) for entry in pool]),
        )


def page_for(page: Page, separators: bool) -> Page:
    """The page with the lines that the method counts in."""
    return cut_at_separators(page) if separators else page


def as_repeat(page: Page, entry: PoolEntry) -> Repeat:
    worst = min(entry.scores, default=0.0)
    if entry.scores:
        unit = " ".join(map(label_name, entry.unit[:12])) + " …" * (len(entry.unit) > 12)
        likeness = f"aligned at {worst:.2f} or better" if worst else "all alike"
        reason = f"{len(entry.blocks)} blocks of labels {unit}, {likeness}"
    else:
        reason = f"{len(entry.blocks)} like lines between separators"
    return Repeat(
        blocks=tuple([(page.lines[a].start, page.lines[b - 1].end) for a, b in entry.blocks]),
        confidence=round((1 - 1 / len(entry.blocks)) / (1 - worst / 10), 2),
        reason=reason,
    )
