"""§5.4.2 ⑩ and (2), §5.4.3: judge the candidates, inner ones first, and keep the best order."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from math import inf
from typing import NamedTuple

from midashi.structure import Span
from midashi.systems.repeats.alignment import Aligner
from midashi.systems.repeats.cut import BLOCK, CUE, POINT, REPEAT, Division, Stretch
from midashi.systems.repeats.labels import without_runs


class PoolEntry(NamedTuple):
    """§5.4.3: a repeat that was found."""

    blocks: tuple[Span, ...]
    forms: tuple[str, ...]
    """The labels of each block, as they were compared."""
    scores: tuple[float, ...]
    """Of each block against the next."""

    @property
    def unit(self) -> str:
        return unit_of(self.forms)


class Reading(NamedTuple):
    """The best that can be made of a stretch."""

    merit: int
    form: str
    """Its labels, with each repeat collapsed to its unit if counts are ignored."""
    cut: Division | None
    chains: list[Span]
    """The ranges of the cut's candidates that form repeats."""
    low: float
    """Any threshold above `low` and up to `high` gives this reading."""
    high: float


class RepeatSearch:
    """Remembers its readings, so that another threshold redoes only what it changes."""

    def __init__(self, aligner: Aligner, collapse: bool) -> None:
        self.aligner = aligner
        self.collapse = collapse
        self.readings: dict[Stretch, Reading] = {}

    def pool(self, page: Stretch, threshold: float) -> list[PoolEntry]:
        """The repeats of the best order, counted in labels."""
        self.read(page, threshold)
        return list(self._entries(page, 0))

    def read(self, stretch: Stretch, threshold: float) -> Reading:
        readings = self.readings
        low, high = -inf, inf
        hopes = []
        for cut in stretch.cuts:
            inner = 0
            for part in cut.parts:
                reading = readings.get(part)
                if not (reading and reading.low < threshold <= reading.high):
                    reading = self.read(part, threshold)
                inner += reading.merit
                if reading.low > low:
                    low = reading.low
                if reading.high < high:
                    high = reading.high
            hopes.append((inner, cut))

        # Alignment is the dear part, so cuts are judged only while one could still win.
        best_merit, best_cut, best_chains = 0, None, []
        for merit, cut in sorted(hopes, key=lambda hope: -hope[0] - hope[1].most):
            if merit + cut.most <= best_merit:
                break
            chains: list[Span] = []
            if cut.most:
                gain, chains, failed, passed = self._judge(cut, threshold)
                merit, low, high = merit + gain, max(low, failed), min(high, passed)
            if merit > best_merit:
                best_merit, best_cut, best_chains = merit, cut, chains
        form = self._form(stretch, best_cut, best_chains)
        readings[stretch] = reading = Reading(best_merit, form, best_cut, best_chains, low, high)
        return reading

    def candidate_end(self, stretch: Stretch, place: int) -> int:
        """Where the best order ends a block that opens at that label. Call `read` first."""
        offset = 0
        while cut := self.readings[stretch].cut:
            index = bisect_right([block.start for block in cut.blocks], place - offset)
            if index and place - offset == cut.blocks[index - 1].start:
                return offset + cut.blocks[index - 1].end
            if index and place - offset >= cut.blocks[index - 1].end:
                break
            offset += cut.blocks[index - 1].start + 1 if index else 0
            stretch = cut.parts[index]
        following = stretch.labels.find(stretch.labels[place - offset], place - offset + 1)
        return offset + (following if following > 0 else len(stretch.labels))

    def _judge(self, cut: Division, threshold: float) -> tuple[int, list[Span], float, float]:
        """Chain neighbours that are alike. Also gives the nearest scores that failed and passed."""
        merit, failed, passed = 0, -inf, inf
        chains: list[Span] = []
        blocks, forms = cut.blocks, self._block_forms(cut)
        for right in range(1, len(blocks)):
            left = right - 1
            if blocks[left].end != blocks[right].start:
                continue
            a, b = forms[left], forms[right]
            if a != b:
                score = self.aligner.at_best(a, b)
                if score >= threshold:
                    score = self.aligner.score(a, b)
                if score < threshold:
                    failed = max(failed, score)
                    continue
                passed = min(passed, score)
                merit += round(score * POINT)
            if chains and chains[-1][1] == right:
                chains[-1] = chains[-1][0], right + 1
            else:
                chains.append((left, right + 1))
                merit += BLOCK + CUE * blocks[left].cued - REPEAT
            merit += BLOCK + CUE * blocks[right].cued
        return merit, chains, failed, passed

    def _block_forms(self, cut: Division) -> list[str]:
        return [cut.label + self.readings[body].form for body in cut.parts[1:]]

    def _form(self, stretch: Stretch, cut: Division | None, chains: list[Span]) -> str:
        """§4.3: what stands for a stretch when the block around it is compared."""
        if not self.collapse:
            return stretch.labels
        if cut is None:
            return without_runs(stretch.labels)
        forms = self._block_forms(cut)
        for first, end in reversed(chains):
            forms[first:end] = [unit_of(forms[first:end])]
        discarded = cut.label * (cut.blocks[-1].end < len(stretch.labels))
        return without_runs("".join([self.readings[cut.parts[0]].form, *forms, discarded]))

    def _entries(self, stretch: Stretch, offset: int) -> Iterator[PoolEntry]:
        _, _, cut, chains, _, _ = self.readings[stretch]
        if cut is None:
            return
        yield from self._entries(cut.parts[0], offset)
        all_forms = self._block_forms(cut)
        for first, end in chains:
            forms = all_forms[first:end]
            yield PoolEntry(
                tuple(
                    [(offset + block.start, offset + block.end) for block in cut.blocks[first:end]]
                ),
                tuple(forms),
                tuple(map(self.aligner.score, forms, forms[1:])),
            )
        for block, body in zip(cut.blocks, cut.parts[1:], strict=True):
            yield from self._entries(body, offset + block.start + 1)


def unit_of(forms: Sequence[str]) -> str:
    """§5.4.3: the commonest block, and the earliest of those."""
    counts = Counter(forms)
    return max(counts, key=counts.__getitem__)
