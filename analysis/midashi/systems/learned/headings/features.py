"""The features of a title, of two lines that may be one, of two titles, and of an item."""

from typing import NamedTuple

import numpy as np

from midashi.systems.learned.arrays import PageArrays
from midashi.systems.learned.lines.features import Lines
from midashi.systems.learned.ranges import (
    Array,
    after,
    group_means,
    group_neighbours,
    groups,
    running,
    spread,
)
from midashi.systems.learned.table import NO_SAMPLES, Features, prefixed
from midashi.systems.learned.words import HIRAGANA, LOWER, UPPER

OF_FAMILY = (
    "width", "next line looks alike", "words typical of titles", "next line's width",
    "prose just after",
)  # fmt: skip
OF_JOINED = (
    "width", "size", "weight", "share in links", "heading tag", "ends with a full stop", "digits",
    "space above", "image", "nearer to the next line", "look-alikes", "share in Japanese",
    "share of capitals", "element: lines", "share of letters", "words typical of titles",
    "lines that it leads", "family lines", "centred", "numbered", "previous line looks alike",
)  # fmt: skip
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
OF_ITEMS = (
    "width", "share in links", "numbered", "symbol", "numbered in sequence with look-alikes",
    "image", "list item tag", "term tag", "in a data table", "flows on", "separators beside",
    "next line: share in links", "next line looks alike", "previous line looks alike",
    "family lines", "fills its block", "text to the next family line",
    "text from the last family line", "ends with a full stop", "lines that it leads", "named menu",
    "links just after", "share of letters", "running header",
)  # fmt: skip
PAIRS_A_PAGE = 20_000
"""On a page with so many titles that it has more pairs, only the leading titles reach far."""
LEADING = 4


def title_features(arrays: PageArrays, lines: Lines, table: Features) -> Features:
    """Each line's features, and some more that speak only of titles."""
    words, parts, look, size = arrays.words, lines.parts, lines.look, arrays.lines.size
    element, text, alikes = lines.around["element"], running(table["width"]), table["look-alikes"]
    opening, followed = groups(look, words.keys[words.offsets]), groups(look, after(look))
    same_opening = np.bincount(opening)[opening]
    columns = {
        "look-alikes with its first word": same_opening,
        "share of look-alikes with its first word": same_opening / alikes,
        "share of look-alikes followed alike": np.bincount(followed)[followed] / alikes,
        "capitalised words": words.total(words.initials == UPPER) / words.sizes,
        "starts small": words.initials[words.offsets] == LOWER,
        "ends in hiragana": words.last_class == HIRAGANA,
        "larger lines": arrays.count - np.sort(size).searchsorted(size, "right"),
        "coloured unlike the next line": arrays.lines.color != after(arrays.lines.color),
        "more space above than below": table["space above"] - table["space below"],
        "lines before it in its element": np.arange(arrays.count) - parts.first[element],
        "text after it in its element": text[parts.end[element]] - text[1:],
        "text that it leads": text[parts.end[parts.opening]] - text[1:],
    }
    means = group_means(table.select(OF_FAMILY).values, lines.family)
    return Features.joined(
        table, Features.of(columns), Features(prefixed("family", OF_FAMILY), means)
    )


def join_features(arrays: PageArrays, table: Features, title: Array, gaps: Array) -> Features:
    """Of the lines on both sides of some gaps."""
    each = Features.joined(table.select(OF_JOINED), Features.of({"title": title}))
    tags, depth = arrays.has_tag("h1 h2 h3 h4 h5 h6").nonzero()[0], arrays.gap_depth
    opened = np.bincount(arrays.box_first_line[tags], minlength=arrays.count)
    japanese, above = table["share in Japanese"], gaps - 1
    both = {
        "in one heading tag": arrays.inside(tags)[gaps] > opened[gaps],
        "Japanese beside Latin": abs(japanese[gaps] - japanese[above]),
        "less sure title": np.minimum(title[gaps], title[above]),
        "nearer than their neighbours": depth[gaps] - np.maximum(depth[above], depth[gaps + 1]),
    }
    return Features.joined(("upper", each, above), ("lower", each, gaps), Features.of(both))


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
    both = {
        "higher heading tag": outranks,
        "more prominent": stronger,
        "less indented": arrays.lines.indent[heads[b]] - arrays.lines.indent[heads[a]],
        "less deep": depth[b] - depth[a],
        "same look": same_look,
        "same type": arrays.look[heads[a]] == arrays.look[heads[b]],
        "same family": same_family,
        "titles between": b - a,
        "between: titles of upper's look": so_far(same_look),
        "up to lower: titles of upper's family": so_far(same_family) + same_family,
        "between: more prominent titles": so_far(stronger < 0),
        "between: heading tags as high": so_far(outranks <= 0),
        "content after lower": (held[-1] - held[first[b]]) / (held[-1] + 1),
        "upper's look came first": np.sign(first_of[b] - first_of[a]),
        "surer title": confidence[a] - confidence[b],
        "upper's look returns": np.where(next_in_look[a] < count, np.sign(next_in_look[a] - b), 2),
        "more titles in upper's look": look_size[a] / look_size[b],
        "elements that upper has left": arrays.gap_depth[end[a]] - shared,
        "elements that lower has entered": arrays.gap_depth[end[b]] - shared,
        "upper's depth in their element": depth[a] - shared,
        "lower's depth in their element": depth[b] - shared,
        "in what upper leads": np.where(led[a] > end[a], first[b] < led[a], -1),
    }
    less = Features(prefixed("upper less lower", COMPARED), compared[:, a] - compared[:, b])
    upper, lower = of_titles.select(OF_UPPER), of_titles.select(OF_LOWER)
    sides = ("upper", upper, a), ("upper", each, a), ("lower", lower, b), ("lower", each, b)
    return TitlePairs(a, b, Features.joined(*sides, less, Features.of(both)))


def item_features(
    arrays: PageArrays, table: Features, head: Array, end: Array, confidence: Array, size: Array
) -> tuple[Array, Features]:
    """The lines that could be items. The other arrays describe the blocks of the repeats."""
    lines, count = arrays.lines, arrays.count
    heads = np.zeros((3, count))
    order = (end - head).argsort()
    heads[:, head[order]] = confidence[order], size[order], (end - head)[order]
    within = np.bincount(head + 1, confidence, count + 1) - np.bincount(end, confidence, count + 1)
    entries = arrays.shown[arrays.has_tag("li dt")[arrays.shown]]
    opens_entry = np.bincount(arrays.box_first_line[entries], minlength=count) > 0
    cued = (heads[1] + lines.number + lines.symbol > 0) | lines.link | opens_entry
    rows = (cued & ~lines.separator).nonzero()[0]
    columns = {
        "heads a block: confidence": heads[0],
        "heads a block: blocks": heads[1],
        "heads a block: lines": heads[2],
        "inside blocks": within.cumsum()[:-1].round(2),
        "opens a list entry": opens_entry,
    }
    return rows, Features.joined(table.select(OF_ITEMS), Features.of(columns)).take(rows)
