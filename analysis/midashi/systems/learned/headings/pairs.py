"""The pairs of titles of which the first might govern the second, and their features."""

from typing import NamedTuple

import numpy as np

from midashi.systems.learned.arrays import PageArrays
from midashi.systems.learned.lines.features import Lines
from midashi.systems.learned.ranges import (
    Array,
    group_neighbours,
    running,
    spread,
)
from midashi.systems.learned.table import NO_SAMPLES, Features, prefixed

OF_UPPER = (
    "size", "heading tag", "share of the window title", "share of words in the window title",
    "width", "content guess", "share of the content before",
    "lines from the likeliest page title", "element: share of the page's text",
    "page's modern tags", "content guess on what it leads", "look-alikes", "numbered", "symbol",
)  # fmt: skip
OF_LOWER = (
    "size", "heading tag", "content guess", "content guess on what it leads",
    "share of the content before", "numbered", "symbol",
)  # fmt: skip
COMPARED = (
    "size", "weight", "in capitals", "centred", "space above", "share in links",
    "leads its paragraph", "content guess",
)  # fmt: skip
PAIRS_A_PAGE = 20_000
"""On a page with so many titles that it has more pairs, only the leading titles reach far."""
LEADING = 4


class TitlePairs(NamedTuple):
    """Each title with those that follow it, as far as it might govern. Sorted by `upper`."""

    upper: Array
    lower: Array
    features: Features


def title_pairs(
    arrays: PageArrays,
    lines: Lines,
    table: Features,
    content: Array,
    first: Array,
    end: Array,
    confidence: Array,
) -> TitlePairs:
    """For titles given as ranges of lines. `content` says which lines are main content."""
    count, index = len(first), np.arange(len(first))
    # A title of several lines is known by its most prominent one.
    members, owner = spread(first, end - first)
    order = np.lexsort((-arrays.prominence[members], owner))
    heads = members[order][(end - first).cumsum() - (end - first)]
    look, family = lines.look[heads], lines.family[heads]
    next_in_family = group_neighbours(family)[1]
    inside = content[heads]
    reach = np.minimum(np.maximum(next_in_family - index, 2), 10 + PAIRS_A_PAGE // max(count, 1))
    leading = np.append(np.argsort(-arrays.prominence[heads])[:LEADING], inside.nonzero()[0][:1])
    reach[leading] = count
    b, a = spread(index + 1, np.minimum(reach, count - 1 - index))
    if not len(a):
        return TitlePairs(a, b, NO_SAMPLES)

    text, held = running(np.array([table["width"], table["width"] * content]))
    own_text = text[np.append(first[1:], arrays.count)] - text[end]
    next_in_look = group_neighbours(look)[1]
    look_size = np.bincount(look)[look]
    first_of = np.zeros(look.max() + 1, int)
    first_of[look[::-1]] = index[::-1]
    first_of, earlier_inside = first_of[look], running(inside)
    rank, prominence = arrays.lines.rank[heads], arrays.prominence[heads]
    depth = arrays.box_depth[arrays.lines.block[heads]]
    led = lines.parts.end[lines.parts.opening[first]]
    of_titles = table.take(heads)
    own = {
        "title": confidence,
        "in the content": inside,
        "titles before it in the content": earlier_inside[:-1],
        "content before it": held[first],
        "own text": own_text,
        "share of the largest size": prominence / (prominence.max() + 1),
        "share of content that it leads": (held[led] - held[first]) / (held[-1] + 1),
        "more prominent titles": count - np.sort(prominence).searchsorted(prominence, "right"),
        "titles of its family": np.bincount(family)[family],
    }
    each = Features.of(own)
    first_pair = np.arange(len(a)) - (b - a - 1)

    def so_far(met: Array) -> Array:
        """For each pair, how many earlier pairs of its upper title met a condition."""
        total = running(met)
        counts: Array = total[:-1] - total[first_pair]
        return counts

    shared = arrays.depth_around(end[a], first[b] + 1)
    outranks = np.where(rank[a] * rank[b], rank[b] - rank[a], 0.5)
    stronger = prominence[a] - prominence[b]
    same_look, same_family = look[a] == look[b], family[a] == family[b]
    compared = of_titles.select(COMPARED).values
    looks_between, stronger_between = so_far(same_look), so_far(stronger < 0)
    tags_between, left = so_far(outranks <= 0), arrays.gap_depth[end[a]] - shared
    returns = np.where(next_in_look[a] < count, np.sign(next_in_look[a] - b), 2)
    unrivalled, one_side = ~same_look & (looks_between == 0), inside[a] == inside[b]
    opens_content = (earlier_inside[a] == 0) & inside[b]
    both = {
        # Spelling these combinations out is worth about .01 of pairs F.
        "on one side of the content's edge": one_side,
        "upper opens lower's content": opens_content,
        "upper alone opens it": opens_content & inside[a] & (own["titles of its family"][a] == 1),
        "upper is largest and opens it": opens_content & (own["more prominent titles"][a] == 0),
        "governs by look": (stronger > 0) & (stronger_between == 0) & unrivalled & one_side,
        "governs by tag": (outranks >= 1) & (tags_between == 0) & one_side,
        "governs by element": unrivalled & (left <= 0),
        "governs for want of text": unrivalled & (own_text[a] < 5),
        "governs until its look returns": unrivalled & (returns == 1),
        "in two boxes outside the content": one_side & ~inside[a] & (left > 0),
        "higher heading tag": outranks,
        "more prominent": stronger,
        "less indented": arrays.lines.indent[heads[b]] - arrays.lines.indent[heads[a]],
        "less deep": depth[b] - depth[a],
        "same look": same_look,
        "same type": arrays.look[heads[a]] == arrays.look[heads[b]],
        "same family": same_family,
        "titles between": b - a,
        "between: titles of upper's look": looks_between,
        "up to lower: titles of upper's family": so_far(same_family) + same_family,
        "between: more prominent titles": stronger_between,
        "between: heading tags as high": tags_between,
        "content after lower": (held[-1] - held[first[b]]) / (held[-1] + 1),
        "upper's look came first": np.sign(first_of[b] - first_of[a]),
        "surer title": confidence[a] - confidence[b],
        "upper's look returns": returns,
        "more titles in upper's look": look_size[a] / look_size[b],
        "elements that upper has left": left,
        "elements that lower has entered": arrays.gap_depth[end[b]] - shared,
        "upper's depth in their element": depth[a] - shared,
        "lower's depth in their element": depth[b] - shared,
        "in what upper leads": np.where(led[a] > end[a], first[b] < led[a], -1),
    }
    less = Features(prefixed("upper less lower", COMPARED), compared[:, a] - compared[:, b])
    upper, lower = of_titles.select(OF_UPPER), of_titles.select(OF_LOWER)
    sides = ("upper", upper, a), ("upper", each, a), ("lower", lower, b), ("lower", each, b)
    return TitlePairs(a, b, Features.joined(*sides, less, Features.of(both)))
