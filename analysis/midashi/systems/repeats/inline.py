"""§5.4.1 compares the elements on the two sides of a separator, even inside one line of the page.

The page model cuts lines only at separators between links. This makes the remaining cuts.
"""

import dataclasses
from collections.abc import Iterator, Sequence
from itertools import pairwise

from msgspec.structs import replace

from midashi.page.markers import read_markers
from midashi.page.model import BOLD, IMAGE, Line, Page, Run
from midashi.systems.repeats.separators import TABLE_1


def cut_at_separators(page: Page) -> Page:
    """The page, with a line for each separator between like elements, and for each of those."""
    lines = [part for flow in _flows(page.lines) for part in _recut(page, flow)]
    return page if len(lines) == len(page.lines) else dataclasses.replace(page, lines=lines)


def _flows(lines: Sequence[Line]) -> Iterator[Sequence[Line]]:
    starts = [index for index, line in enumerate(lines) if not (index and line.continues)]
    return (lines[first:end] for first, end in pairwise([*starts, len(lines)]))


def _recut(page: Page, flow: Sequence[Line]) -> Iterator[Line]:
    first, last = flow[0].first_run, flow[-1].last_run
    cuts: set[int] = set()
    if last - first > 1 and flow[0].table < 0:
        known = {line.start for line in flow if line.separator}
        runs = _shown(page, first, last)
        for index, run in enumerate(runs[1:-1], start=1):
            if run.start in known or (run.link < 0 and TABLE_1.fullmatch(run.text.strip())):
                left, right = (_element(page, runs, index, step) for step in (-1, 1))
                if _look(page, left) == _look(page, right):
                    cuts |= {left[-1].start, run.start, right[0].start, right[-1].end}
    for line in flow:
        runs = _shown(page, line.first_run, line.last_run) if cuts else []
        starts = [n for n in range(1, len(runs)) if {runs[n - 1].end, runs[n].start} & cuts]
        if starts:
            for a, b in pairwise([0, *starts, len(runs)]):
                yield _part(page, line, runs[a:b])
        else:
            yield line


def _shown(page: Page, first: int, last: int) -> list[Run]:
    return [run for run in page.runs[first : last + 1] if not page.boxes[run.box].style.hidden]


def _element(page: Page, runs: Sequence[Run], separator: int, step: int) -> list[Run]:
    """The runs of the largest element beside a separator that does not hold it, outwards."""
    index, position = separator + step, runs[separator].start
    start, end, box = runs[index].start, runs[index].end, page.boxes[runs[index].box]
    while not box.start <= position < box.end:
        start, end, box = box.start, box.end, page.boxes[box.parent]
    found = []
    while 0 <= index < len(runs) and start <= runs[index].start < end:
        found.append(runs[index])
        index += step
    return found


def _main(runs: Sequence[Run]) -> Run:
    return max(runs, key=lambda run: (run.text != IMAGE, run.end - run.start))


def _look(page: Page, runs: Sequence[Run]) -> tuple[bool, int, int]:
    style = page.boxes[_main(runs).box].style
    return all(run.link >= 0 for run in runs), style.color, style.background


def _part(page: Page, line: Line, runs: Sequence[Run]) -> Line:
    span, box = (runs[0].start, runs[-1].end), page.boxes[_main(runs).box]
    text, indexes, styles = (
        page.quote(span),
        page.runs_in(span),
        [page.boxes[r.box].style for r in runs],
    )
    separator = len(runs) == 1 and bool(TABLE_1.fullmatch(text))
    # The rest of a line may open with a separator, as `> Today` does, and that is no bullet.
    markers = read_markers(
        "" if separator or (span[0] > line.start and TABLE_1.match(text)) else text
    )
    link, color, background = _look(page, runs)
    return replace(
        line,
        start=span[0],
        end=span[1],
        text=text,
        first_run=indexes[0],
        last_run=indexes[-1],
        length=sum(run.end - run.start for run in runs),
        size=box.style.size,
        emphasis=all(style.weight >= BOLD or style.italic for style in styles),
        underline=all(style.underline for style in styles),
        link=link,
        classes=box.classes or page.boxes[line.block].classes,
        color=color,
        background=background,
        symbol=markers.symbol,
        number=markers.number,
        ordinal=markers.ordinal,
        brackets=markers.brackets,
        separator=separator,
    )
