"""Two outlines as wholes. `matches` gives each of our titles' partner in theirs, by index."""

from collections.abc import Mapping, Sequence
from itertools import pairwise

from midashi.structure import Heading, Span, heading_levels, heading_parents

MAX_TITLE_PAIRS = 1_000_000
"""A tree edit distance takes about two seconds for each million pairs of nodes."""
MAX_LEVEL = 200
"""The library recurses through a tree."""


def tree_similarity(
    ours: Sequence[Heading], theirs: Sequence[Heading], matches: Mapping[int, int], unplaced: int
) -> float | None:
    """One less the tree edit distance over the larger number of titles; None past the limits."""
    from apted import APTED
    from apted.helpers import Tree

    deepest = max(heading_levels(ours) + heading_levels(theirs))
    if len(ours) * len(theirs) > MAX_TITLE_PAIRS or deepest > MAX_LEVEL:
        return None

    def tree(titles: Sequence[Heading], names: Sequence[int]) -> Tree:
        root, nodes = Tree("page"), [Tree(name) for name in names]
        for _, index, parent in _in_order(titles):
            (root if parent is None else nodes[parent]).children.append(nodes[index])
        return root

    our_tree = tree(ours, [matches.get(index, -1) for index in range(len(ours))])
    our_tree.children += [Tree(-1) for _ in range(unplaced)]
    distance: int = APTED(our_tree, tree(theirs, range(len(theirs)))).compute_edit_distance()
    return max(0.0, 1 - distance / max(len(ours) + unplaced, len(theirs)))


def rightly_placed(
    ours: Sequence[Heading], theirs: Sequence[Heading], matches: Mapping[int, int], end: int
) -> list[Span]:
    """The text up to `end` that stands under the same path of titles, or none, on both sides."""
    their_parents = heading_parents(theirs)
    # For each of our titles whose whole path is right, its partner.
    same_path: dict[int | None, int | None] = {None: None}
    for _, index, parent in _in_order(ours):
        if index in matches and same_path.get(parent, -1) == their_parents[matches[index]]:
            same_path[index] = matches[index]
    edges = {edge for title in (*ours, *theirs) for edge in title.scope or title.span}
    stretches = list(pairwise(sorted(edge for edge in {0, end, *edges} if edge <= end)))
    owners = zip(stretches, _owners(ours, stretches), _owners(theirs, stretches), strict=True)
    return [stretch for stretch, our, their in owners if same_path.get(our, -1) == their]


def _in_order(titles: Sequence[Heading]) -> list[tuple[Span, int, int | None]]:
    """The span, index and parent of each, parents first."""
    return sorted((titles[n].span, n, parent) for n, parent in enumerate(heading_parents(titles)))


def _owners(titles: Sequence[Heading], stretches: Sequence[Span]) -> list[int | None]:
    """For each stretch, the last title before it whose scope is still open."""
    waiting = sorted(range(len(titles)), key=lambda index: titles[index].span, reverse=True)
    governing: list[int] = []
    owners: list[int | None] = []
    for start, _ in stretches:
        while waiting and titles[waiting[-1]].span[0] <= start:
            governing.append(waiting.pop())
        while governing and ((last := titles[governing[-1]]).scope or last.span)[1] <= start:
            governing.pop()
        owners.append(governing[-1] if governing else None)
    return owners
