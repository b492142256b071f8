"""The features of two lines that may be one title, of two titles, and of a possible item."""

import re
from typing import NamedTuple

import numpy as np

from midashi.systems.learned.arrays import PageArrays
from midashi.systems.learned.lines.features import Lines
from midashi.systems.learned.ranges import Array, group_neighbours, running, spread
from midashi.systems.learned.trees import NO_SAMPLES, Features, prefixed

WIDEST_TITLE = 200
OF_JOINED = (
    "width", "size", "weight", "share in links", "heading tag", "ends with a colon", "starts small",
    "ends with a letter", "ends with a full stop", "digits", "leads its paragraph", "flows on",
    "opens its block", "fills its block", "line breaks above", "space above", "centred", "numbered",
    "previous line looks alike", "image", "nearer to the next line", "look-alikes", "italic",
    "size against the previous line", "previous line in the same row", "share in Japanese",
    "share of capitals", "element: lines", "named title", "has a date word", "share of letters",
    "words typical of titles", "lines that it leads", "rule above", "family lines", "title guess",
)  # fmt: skip
OF_PAIRED = (
    "size", "heading tag", "centred", "leads its paragraph", "numbered", "symbol", "share in links",
    "share of the window title", "share of words in the window title", "width", "image",
    "larger lines", "header tag", "footer tag", "aside tag", "named sidebar", "named footer",
    "list item tag", "content guess", "share of the content before", "title guess",
    "content guess on what it leads", "lines from the likeliest page title",
    "element: share of the page's text", "page's modern tags", "opens classes typical of segments",
)  # fmt: skip
COMPARED = (
    "size", "weight", "in capitals", "centred", "italic", "unusual colour", "own background",
    "space above", "rule below", "fills its block", "list item tag", "numbered", "symbol",
    "leads its paragraph", "share in links", "image", "opens a panel", "content guess",
    "term tag", "in classes untypical of content",
)  # fmt: skip
OF_ITEMS = (
    "width", "share in links", "numbered", "symbol", "numbered in sequence with look-alikes",
    "image", "list item tag", "term tag", "nav tag", "in a data table", "flows on",
    "separators beside", "previous line: share in links", "next line: share in links",
    "next line looks alike", "previous line looks alike", "family lines", "opens its block",
    "lines to the next family line", "text from the last family line", "ends with a full stop",
    "lines that it leads", "control tag", "quotation or code tag", "leads its paragraph",
    "named menu", "links just after", "links just before", "next line: title guess",
)  # fmt: skip
PAIRS_A_PAGE = 20_000
"""On a page with so many titles that it has more pairs, only the leading titles reach far."""
LEADING = 4
_NUMBER_PART = re.compile(r"[^-.．]+")


def title_candidates(arrays: PageArrays, table: Features) -> Array:
    short = (table["width"] <= WIDEST_TITLE) | (arrays.lines.rank > 0)
    return (short & ~arrays.lines.separator).nonzero()[0]


def join_features(arrays: PageArrays, table: Features, title: Array, gaps: Array) -> Features:
    """Of the lines on both sides of some gaps."""
    each = Features.joined(table.select(OF_JOINED), Features.of({"title": title}))
    rank, block = arrays.lines.rank, arrays.lines.block
    both = {
        "in one heading tag": (rank[gaps] > 0) & (rank[gaps] == rank[gaps - 1]),
        "in one block": block[gaps] == block[gaps - 1],
        "Japanese beside Latin": abs(np.diff(table["share in Japanese"]))[gaps - 1],
    }
    return Features.joined(
        each.take(gaps - 1, "upper"), each.take(gaps, "lower"), Features.of(both)
    )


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
    likely: Array,
    first: Array,
    end: Array,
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
    reach = np.clip(next_in_family - index, 2, 10 + PAIRS_A_PAGE // max(count, 1))
    leading = np.append(np.argsort(-arrays.prominence[heads])[:LEADING], inside.nonzero()[0][:1])
    reach[leading] = count
    b, a = spread(index + 1, np.minimum(reach, count - 1 - index))
    if not len(a):
        return TitlePairs(a, b, NO_SAMPLES)

    text, held = running(np.array([table["width"], table["width"] * content]))
    own_text = text[np.append(first[1:], arrays.count)] - text[end]
    last_in_look, next_in_look = group_neighbours(look)
    look_size = np.bincount(look)[look]
    first_of = np.zeros(look.max() + 1, int)
    first_of[look[::-1]] = index[::-1]
    first_of, earlier_inside = first_of[look], running(inside)
    rank, prominence = arrays.lines.rank[heads], arrays.prominence[heads]
    parts = np.array([len(_NUMBER_PART.findall(each)) for each in arrays.lines.numbers])
    number, ordinal = arrays.lines.number[first], arrays.lines.ordinal[first]
    depth = arrays.box_depth[arrays.lines.block[heads]]
    led = lines.parts.end[lines.parts.opening[first]]
    of_titles = table.take(heads)
    each = Features.joined(
        of_titles.select(OF_PAIRED),
        Features.of(
            {
                "in the content": inside,
                "titles before it in the content": earlier_inside[:-1],
                "content before it": held[first],
                "own text": own_text,
                "titles of its look": look_size,
                "its look has no text": np.bincount(look, own_text < 20)[look] / look_size,
                "first of its look": last_in_look < 0,
                "share of the largest size": prominence / (prominence.max() + 1),
                "share of content that it leads": (held[led] - held[first]) / (held[-1] + 1),
                "number": np.minimum(ordinal, 3),
                "titles of its family": np.bincount(family)[family],
                "content": np.maximum.reduceat(
                    likely[members], (end - first).cumsum() - (end - first)
                ),
            }
        ),
    )

    def so_far(met: Array) -> Array:
        """For each pair, how many earlier pairs of its upper title met a condition."""
        total = running(met)
        counts: Array = total[:-1] - total[np.arange(len(a)) - (b - a - 1)]
        return counts

    shared = arrays.shallowest.over(end[a], first[b] + 1)
    outranks = np.where(rank[a] * rank[b], rank[b] - rank[a], 0.5)
    stronger = prominence[a] - prominence[b]
    same_look = look[a] == look[b]
    compared = of_titles.select(COMPARED)
    both = {
        "higher heading tag": outranks,
        "more prominent": stronger,
        "less indented": arrays.lines.indent[heads[b]] - arrays.lines.indent[heads[a]],
        "less deep": depth[b] - depth[a],
        "shorter number": parts[number[b]] - parts[number[a]],
        "same look": same_look,
        "same type": arrays.look[heads[a]] == arrays.look[heads[b]],
        "same family": family[a] == family[b],
        "same numbering": np.where(number[a], number[a] == number[b], -1),
        "titles between": b - a,
        "between: titles of upper's look": so_far(same_look),
        "between: titles of upper's family": so_far(family[a] == family[b]),
        "between: more prominent titles": so_far(stronger < 0),
        "between: heading tags as high": so_far(outranks <= 0),
        "between: titles outside the content": so_far(~inside[b]),
        "between: share of content": (held[first[b]] - held[end[a]] + 1)
        / (text[first[b]] - text[end[a]] + 1),
        "content after lower": (held[-1] - held[first[b]]) / (held[-1] + 1),
        "upper's look came first": np.sign(first_of[b] - first_of[a]),
        "lower's look is new": np.sign(first_of[b] - a),
        "upper's look returns": np.where(next_in_look[a] < count, np.sign(next_in_look[a] - b), 2),
        "more titles in upper's look": look_size[a] / look_size[b],
        "elements that upper has left": arrays.gap_depth[end[a]] - shared,
        "elements that lower has entered": arrays.gap_depth[end[b]] - shared,
        "upper's depth in their element": depth[a] - shared,
        "lower's depth in their element": depth[b] - shared,
        "in what upper leads": np.where(led[a] > end[a], first[b] < led[a], -1),
    }
    features = Features.joined(
        each.take(a, "upper"),
        each.take(b, "lower"),
        Features(
            prefixed("upper less lower", COMPARED),
            compared.values.take(a, axis=1) - compared.values.take(b, axis=1),
        ),
        Features.of(both),
    )
    return TitlePairs(a, b, features)


def item_features(
    arrays: PageArrays, table: Features, head: Array, end: Array, confidence: Array, size: Array
) -> tuple[Array, Features]:
    """The lines that could be items. The other arrays describe the blocks of the repeats."""
    lines, count = arrays.lines, arrays.count
    heads = np.zeros((3, count))
    order = (end - head).argsort()
    heads[:, head[order]] = confidence[order], size[order], (end - head)[order]
    within = np.bincount(head + 1, confidence, count + 1) - np.bincount(end, confidence, count + 1)
    entries = (arrays.of_tags({"li": 1, "dt": 1})[arrays.shown] > 0).nonzero()[0]
    opens_entry = np.bincount(arrays.box_first_line[arrays.shown[entries]], minlength=count) > 0
    cued = (heads[1] + lines.number + lines.symbol > 0) | lines.link | opens_entry
    rows = (cued & ~lines.separator).nonzero()[0]
    columns = {
        "heads a block: confidence": heads[0],
        "heads a block: blocks": heads[1],
        "heads a block: lines": heads[2],
        "inside blocks": within.cumsum()[:-1].round(2),
        "opens a list entry": opens_entry,
        "next line flows on": np.append(lines.continues[1:], False),
    }
    return rows, Features.joined(table.select(OF_ITEMS), Features.of(columns)).take(rows)
