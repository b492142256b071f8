"""§5.4.2 (1) ①-⑨: candidate blocks, for each order of labels that is tried.

Cutting by one label leaves stretches whose ends no later block can cross, so each is cut on its
own, and stretches with the same labels are cut once. Nothing here depends on how alike blocks are:
all candidates are cut before any is judged.
"""

from collections import Counter
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import NamedTuple

from midashi.structure import Span
from midashi.systems.repeats.labels import PLAIN, STANDS_ALONE, LabelString

# An order's merit is one number, whose digits decide in turn: more blocks in repeats, more of
# them with a cue, then (ours) fewer repeats and closer alignments.
BLOCK, CUE, REPEAT, POINT = 10**30, 10**22, 10**14, 10**3

DEEP = 24
"""From this depth, a stretch with too many labels is cut as evenly as it can be."""


@dataclass(eq=False, slots=True)
class Stretch:
    labels: str
    cuts: list["Division"]
    """One for each label that may be taken first."""


class Candidate(NamedTuple):
    start: int
    """Counted from the start of the stretch that was cut."""
    end: int
    cued: bool


class Division(NamedTuple):
    label: str
    blocks: list[Candidate]
    parts: list[Stretch]
    """What is left to cut: all before the first block, then each block less its first label."""
    most: int
    """Its merit, should all its candidates form one repeat."""


class Cutter:
    def __init__(self, string: LabelString, breadth: int) -> None:
        self.string = string
        self.breadth = breadth
        counts = Counter(string.labels)
        self.heads = {label for label in string.looks if counts[label] >= 2}  # ①
        self.known: dict[str, Stretch] = {}

    def stretch(self, start: int, end: int, depth: int = 0) -> Stretch:
        labels, openers = self.string.labels[start:end], self.string.openers[start:end]
        if known := self.known.get(labels + openers):
            return known
        choices = self._candidates(labels, openers)
        if len(choices) > self.breadth:
            label = _safest(choices, len(labels)) if depth < DEEP else _evenest(choices)
            choices = {label: choices[label]}
        cuts = []
        for label, spans in choices.items():
            blocks = [Candidate(a, b, openers[a] != PLAIN) for a, b in spans]
            parts = [self.stretch(start, start + spans[0][0], depth + 1)]
            parts += [self.stretch(start + a + 1, start + b, depth + 1) for a, b in spans]
            most = sum([BLOCK + CUE * block.cued for block in blocks]) if len(blocks) > 1 else 0
            cuts.append(Division(label, blocks, parts, most))
        self.known[labels + openers] = stretch = Stretch(labels, cuts)
        return stretch

    def _candidates(self, labels: str, openers: str) -> dict[str, list[Span]]:
        """④-⑦ for each label. Nothing, if no label would give two blocks."""
        places: dict[str, list[int]] = {}
        for place, label in enumerate(labels):
            if label in self.heads:
                places.setdefault(label, []).append(place)
        choices = {}
        for label, starts in places.items():
            spans = pairwise([*starts, len(labels)])
            if kept := [(a, b) for a, b in spans if b - a > 1 or openers[a] == STANDS_ALONE]:
                choices[label] = kept
        return choices if any(len(spans) > 1 for spans in choices.values()) else {}


def _safest(choices: dict[str, list[Span]], length: int) -> str:
    """The label that is likely to spoil the fewest repeats, for how much it shortens the stretch.

    A candidate is the likelier a block the shorter it is. Taking a label first spoils the
    candidates of others that it falls inside, and leaves the last block of its own too long.
    """
    steps = [0.0] * (length + 1)
    overlong = dict.fromkeys(choices, 0.01)
    for label, spans in choices.items():
        for (start, end), following in pairwise(spans):
            likelihood = 1 / (end - start)
            steps[start + 1] += likelihood
            steps[end] -= likelihood
            if following[1] - following[0] > 1.5 * (end - start):
                overlong[label] += likelihood
    spoiled_at = list(accumulate(steps))

    def harm(label: str) -> float:
        spoiled = overlong[label] + sum([spoiled_at[start] for start, _ in choices[label]])
        return spoiled / (length + 1 - _longest_part(choices[label]))

    return min(choices, key=harm)


def _evenest(choices: dict[str, list[Span]]) -> str:
    return min(choices, key=lambda label: _longest_part(choices[label]))


def _longest_part(spans: list[Span]) -> int:
    return max(spans[0][0], *[end - start for start, end in spans])
