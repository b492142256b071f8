"""The features of a possible title, of two lines that may be one, and of a possible item."""

import numpy as np

from midashi.systems.learned.arrays import PageArrays
from midashi.systems.learned.lines.features import Lines
from midashi.systems.learned.ranges import (
    Array,
    after,
    group_means,
    groups,
    running,
)
from midashi.systems.learned.table import Features, prefixed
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
OF_ITEMS = (
    "width", "share in links", "numbered", "symbol", "numbered in sequence with look-alikes",
    "image", "list item tag", "term tag", "in a data table", "flows on", "separators beside",
    "next line: share in links", "next line looks alike", "previous line looks alike",
    "family lines", "fills its block", "text to the next family line",
    "text from the last family line", "ends with a full stop", "lines that it leads", "named menu",
    "links just after", "share of letters", "running header",
)  # fmt: skip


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
