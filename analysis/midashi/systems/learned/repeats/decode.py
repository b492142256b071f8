"""From the candidates' probabilities to repeats that do not cross, the main list first."""

from collections.abc import Sequence
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np

from midashi.structure import Repeat
from midashi.systems.learned.arrays import PageArrays
from midashi.systems.learned.headings.decode import Outline
from midashi.systems.learned.ranges import Array, LineRange, changes, running
from midashi.systems.learned.repeats.candidates import Candidates
from midashi.systems.learned.repeats.cues import CUES

THRESHOLD, MAIN_THRESHOLD = 0.3, 0.12
MASS_SHARE = 0.25
"""Where the network sees no main list, the one with the most text in like blocks is it."""
SECTIONS_TRUST = 0.8
"""A run of sections is right less often than its titles are."""
MOST_FIELDS = 4
"""So few run-in titles are more often the fields of one record than sections."""
OUTWEIGHS = 6
"""Sections with this many times the text of the first repeat take its place as the main list."""
FEWEST_LINKS, LINK_ROW_CONFIDENCE = 3, 0.6
_REASONS = tuple(CUES.values())


class LineRepeat(NamedTuple):
    blocks: list[LineRange]
    confidence: float
    reason: str


def chosen_repeats(
    lines: int, found: Candidates, whole: Array, placed: Array, mass: Array
) -> list[LineRepeat]:
    """From each candidate's probability of being a whole repeat, and of lying on the main list."""
    whole, main = whole.copy(), np.sqrt(whole) * (placed + MASS_SHARE * mass) ** 2
    best = int(main.argmax())
    # One of the rival cuts of the main list must be right, however unusual they all look.
    whole[best] = max(whole[best], placed[best] * main[best] / (main.sum() + 1e-12))
    is_likely = whole > THRESHOLD
    is_likely[best] = whole[best] > MAIN_THRESHOLD
    likely = is_likely.nonzero()[0]
    order = likely[np.lexsort((-whole[likely], likely != best))].tolist()

    nesting = Nesting(lines)
    chosen = {index: blocks for index in order if nesting.accept(blocks := found.blocks(index))}
    cue = (found.origin.values[: len(CUES)] > 0).argmax(axis=0)
    leader = max(chosen, key=main.__getitem__, default=None)
    return [
        LineRepeat(blocks, float(whole[index]), f"{len(blocks)} blocks that {_REASONS[cue[index]]}")
        for index, blocks in sorted(chosen.items(), key=lambda item: item[0] != leader)
    ]


def with_sections(
    arrays: PageArrays, repeats: list[LineRepeat], titles: Outline, confidence: Array
) -> list[LineRepeat]:
    """The repeats, and each run of neighbouring sections with like titles that crosses none."""
    looks = arrays.look[titles.first] * 7 + arrays.lines.rank[titles.first]
    scopes = list(zip(titles.first.tolist(), titles.scope_end.tolist(), strict=True))
    runs: list[list[int]] = []
    waiting: dict[tuple[int, int], list[int]] = {}
    for title, ((first, end), look) in enumerate(zip(scopes, looks.tolist(), strict=True)):
        if (run := waiting.pop((first, look), None)) is None:
            runs.append(run := [])
        run.append(title)
        waiting.setdefault((end, look), run)

    runs = [
        run
        for run in runs
        if len(run) > (MOST_FIELDS if arrays.lines.run_in[scopes[run[0]][0]] else 1)
        and scopes[run[-1]][1] - scopes[run[0]][0] > len(run)
    ]
    nesting = Nesting(arrays.count)
    for repeat in repeats if runs else ():
        nesting.add(repeat.blocks)
    sure = confidence.tolist()
    sections = [
        LineRepeat(
            blocks,
            SECTIONS_TRUST * sum([sure[title] for title in run]) / len(run),
            f"{len(run)} sections whose titles share a look",
        )
        for run in runs
        if nesting.accept(blocks := [scopes[title] for title in run])
    ]

    def size(repeat: LineRepeat) -> int:
        first, end = repeat.blocks[0][0], repeat.blocks[-1][1]
        return int(arrays.lines.end[end - 1] - arrays.lines.start[first])

    sections.sort(key=size, reverse=True)
    if sections and repeats and size(sections[0]) > OUTWEIGHS * size(repeats[0]):
        return [sections[0], *repeats, *sections[1:]]
    return repeats + sections


def repeat_marks(arrays: PageArrays, repeats: Sequence[LineRepeat]) -> tuple[Repeat, ...]:
    """Also the menus whose links stand side by side in one line, with no separators."""
    lines = arrays.lines
    starts, ends = lines.start.tolist(), lines.end.tolist()
    marks = [
        Repeat(
            tuple([(starts[first], ends[end - 1]) for first, end in blocks]),
            confidence=round(confidence, 2),
            reason=reason,
        )
        for blocks, confidence, reason in repeats
    ]
    opens = changes(arrays.run_link)
    opened = running(opens)
    links = 1 + opened[lines.last_run + 1] - opened[lines.first_run + 1]
    for index in ((links >= FEWEST_LINKS) & (arrays.link_share == 1)).nonzero()[0].tolist():
        later = slice(lines.first_run[index] + 1, lines.last_run[index] + 1)
        edges = [starts[index], *arrays.run_start[later][opens[later]].tolist(), ends[index]]
        reason = f"{len(edges) - 1} links side by side"
        marks.append(Repeat(tuple(pairwise(edges)), confidence=LINK_ROW_CONFIDENCE, reason=reason))
    return tuple(marks)


class Nesting:
    """The repeats accepted so far, as seen from each gap between lines.

    Two repeats agree if neither cuts inside the other, or one lies between two cuts of the other.
    """

    def __init__(self, lines: int) -> None:
        self._start = list(range(lines + 1))
        """The earliest start, and below the latest end, of the repeats that cut at a gap."""
        self._end = self._start.copy()
        self._parts_blocks = [False] * (lines + 1)

    def accept(self, blocks: Sequence[LineRange]) -> bool:
        """Add a repeat, given in lines, unless it crosses one that is there."""
        start, end, parts_blocks = self._start, self._end, self._parts_blocks
        cuts = sorted(set(chain.from_iterable(blocks)))
        first, last, inner = cuts[0], cuts[-1], cuts[1:-1]
        if any(map(parts_blocks.__getitem__, inner)):
            return False
        for left, right in pairwise(cuts):
            if (left > first and end[left] > right) or (right < last and start[right] < left):
                return False
            if right - left > 1 and (
                min(start[left + 1 : right]) < left or max(end[left + 1 : right]) > right
            ):
                return False
        self.add(blocks)
        return True

    def add(self, blocks: Sequence[LineRange]) -> None:
        start, end = self._start, self._end
        first, last = blocks[0][0], blocks[-1][1]
        for cut in chain.from_iterable(blocks):
            if first < start[cut]:
                start[cut] = first
            if last > end[cut]:
                end[cut] = last
            if first < cut < last:
                self._parts_blocks[cut] = True
