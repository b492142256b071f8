"""Menus whose links stand side by side in one line, with no separators to split it."""

from itertools import pairwise

from midashi.structure import Repeat
from midashi.systems.learned.arrays import PageArrays, running
from midashi.systems.learned.ranges import changes

FEWEST_LINKS = 3
CONFIDENCE = 0.6


def link_rows(arrays: PageArrays) -> list[Repeat]:
    runs, lines = arrays.runs, arrays.lines
    opens = changes(runs.link)
    opened = running(opens)
    links = 1 + opened[lines.last_run + 1] - opened[lines.first_run + 1]
    rows = []
    for index in ((links >= FEWEST_LINKS) & (arrays.link_share == 1)).nonzero()[0].tolist():
        line = arrays.page.lines[index]
        later = slice(line.first_run + 1, line.last_run + 1)
        edges = [line.start, *runs.start[later][opens[later]].tolist(), line.end]
        reason = f"{len(edges) - 1} links side by side"
        rows.append(Repeat(tuple(pairwise(edges)), confidence=CONFIDENCE, reason=reason))
    return rows
