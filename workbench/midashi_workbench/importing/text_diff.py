"""Which text nodes of one capture became which of the next, in time that grows with the page."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import pairwise

LONGEST_SEARCHED = 200
"""difflib takes up to cubic time, so a longer stretch is paired off node by node."""


def stretches(old: Sequence[str], new: Sequence[str]) -> Iterator[tuple[range, range]]:
    """Each stretch of old nodes, in order, with the new ones that stand in its place."""
    cuts = [(0, 0), *_anchors(old, new), (len(old), len(new))]
    for (i, j), (old_end, new_end) in pairwise(cuts):
        same = range(min(old_end - i, new_end - j))
        opening = next((n for n in same if old[i + n] != new[j + n]), len(same))
        same = same[: len(same) - opening]
        closing = next((n for n in same if old[old_end - 1 - n] != new[new_end - 1 - n]), len(same))
        yield range(i, i + opening), range(j, j + opening)
        yield from _searched(
            old, new, range(i + opening, old_end - closing), range(j + opening, new_end - closing)
        )
        yield range(old_end - closing, old_end), range(new_end - closing, new_end)


def _searched(
    old: Sequence[str], new: Sequence[str], was: range, now: range
) -> Iterator[tuple[range, range]]:
    if not was or not now or max(len(was), len(now)) > LONGEST_SEARCHED:
        yield was, now
        return
    a, b = old[was.start : was.stop], new[now.start : now.stop]
    for _, first, after, new_first, new_after in SequenceMatcher(None, a, b, False).get_opcodes():
        yield was[first:after], now[new_first:new_after]


def _anchors(old: Sequence[str], new: Sequence[str]) -> list[tuple[int, int]]:
    """The most nodes that stand once in each capture and keep their order, as in patience diff."""
    in_old, in_new = Counter(old), Counter(new)
    place = {text: j for j, text in enumerate(new) if in_old[text] == in_new[text] == 1}
    chain_ends: list[tuple[int, int]] = []  # By the length of the chain.
    before: dict[tuple[int, int], tuple[int, int]] = {}
    for pair in ((i, place[text]) for i, text in enumerate(old) if text in place):
        length = bisect_left(chain_ends, pair[1], key=lambda end: end[1])
        if length:
            before[pair] = chain_ends[length - 1]
        chain_ends[length : length + 1] = [pair]
    chain = chain_ends[-1:]
    while chain and chain[-1] in before:
        chain.append(before[chain[-1]])
    return chain[::-1]
