"""The features of each line: its own, its neighbours', its look-alikes' and its elements'."""

from typing import NamedTuple

import numpy as np

from midashi.systems.learned.arrays import PageArrays, tag_table
from midashi.systems.learned.lines.parts import PROSE_WIDTH, TRAITS, Parts
from midashi.systems.learned.lines.vocabulary import Vocabulary, vocabulary_features
from midashi.systems.learned.lines.wording import wording
from midashi.systems.learned.ranges import (
    Array,
    after,
    before,
    group_means,
    group_neighbours,
    groups,
    next_marked,
    running,
)
from midashi.systems.learned.table import Features, prefixed
from midashi.systems.learned.words import unpacked

TITLE_MARKS = frozenset([*"■□◆◇●◎★☆▼▽▲▶►◉❖§", "【】", "〔〕", "《》", "〈〉", "＜＞"])
MODERNITY = tag_table(
    {"main nav header footer section article aside figure svg button": 1, "font center tt big": -1}
)
TALLEST_TITLE = 120
"""In px. A taller picture is no look-alike of the banners around it."""
PROMINENCE_LEVELS = 20
OF_NEIGHBOURS = {
    "previous line": ("width", "share in links", "heading tag", "ends with a full stop"),
    "next line": ("size", "share in links", "ends with a full stop"),
}
OF_LOOK_ALIKES = (
    "width", "next line looks alike", "fills its block", "prose just after",
    "previous line looks alike", "digits", "words typical of titles", "words typical of content",
    "next line's width", "nearer to the next line", "shape typical of titles",
)  # fmt: skip
_SHARES = ("share of the page's text", "share in links", "like siblings")
_PROSE = ("share of the page's prose", "text a line")
OF_PARTS = {
    "element": (*_SHARES, *_PROSE, "lines"),
    "region": (*_SHARES, *_PROSE, "lines", "heading tags", "share of images"),
}


class Lines(NamedTuple):
    features: Features
    parts: Parts
    around: dict[str, Array]
    """`Parts.around_lines`."""
    look: Array
    """Equal for lines of one look, case, heading tag and way of starting."""
    family: Array
    """Equal for those that also share their classes and place in the tree."""


def describe_lines(arrays: PageArrays, vocabulary: Vocabulary) -> Lines:
    lines, worded = arrays.lines, wording(arrays)
    width = worded["width"]
    parts = Parts(arrays, width)
    capitals = (worded["share of capitals"] > 0.8) | lines.uppercase
    tall = arrays.image_height > TALLEST_TITLE
    look = groups(arrays.look, capitals, tall, lines.rank, lines.number, lines.symbol, lines.run_in)
    family = groups(look, arrays.box_path[lines.box], lines.classes)
    own = Features.of(
        worded
        | vocabulary_features(arrays.words, vocabulary)
        | _style(arrays, width, capitals)
        | _block(arrays)
        | _place(arrays, parts, width)
        | _reach(arrays, width)
        | _spacing(arrays, look, family)
    )
    index, around, alike = np.arange(arrays.count), parts.around_lines(), own.select(OF_LOOK_ALIKES)
    beside = {"previous line": before(index, 0), "next line": after(index, arrays.count - 1)}
    features = Features.joined(
        own,
        *_traits(arrays, parts),
        *((name, own.select(OF_NEIGHBOURS[name]), line) for name, line in beside.items()),
        Features(prefixed("look-alikes", alike.names), group_means(alike.values, look)),
        _page(arrays, own),
        *((name, parts.features.select(names), around[name]) for name, names in OF_PARTS.items()),
    )
    return Lines(features, parts, around, look, family)


def _style(arrays: PageArrays, width: Array, capitals: Array) -> dict[str, Array]:
    """The line's look, against that of the page's running text."""
    lines, look = arrays.lines, arrays.look
    prose = np.minimum(width, 400) * np.minimum(width, 100) * (1.05 - arrays.link_share)
    usual = int((look == np.bincount(look, prose).argmax()).argmax())
    size = np.maximum(lines.size, 1)
    weight = np.where(lines.emphasis | (lines.weight < 600), lines.weight, 450)
    following = np.minimum(arrays.next_worded[1:], arrays.count - 1)
    next_alike = look == after(look)
    return {
        "heading tag": (7 - lines.rank) % 7,
        "size": size / size[usual],
        "size against the next line": size / size[following],
        "size against the previous line": size / before(size, size[usual]),
        "weight": weight,
        "bolder than the next line": weight - weight[following],
        "in capitals": capitals,
        "italic": lines.italic,
        "share in links": arrays.link_share,
        "unusual colour": lines.color != lines.color[usual],
        "unusual background": lines.background != lines.background[usual],
        "centred": lines.centred,
        "next line indented": after(lines.indent, 0) - lines.indent,
        "numbered": lines.number > 0,
        "symbol": np.array([bool(s) + (s in TITLE_MARKS) for s in lines.symbols])[lines.symbol],
        "image": lines.image,
        "image height": arrays.image_height,
        "separators beside": before(lines.separator, 0) + after(lines.separator, 0),
        "leads its paragraph": lines.run_in,
        "flows on": lines.continues,
        "in a data table": lines.in_data_table,
        "opens a panel": arrays.opens_panel,
        "share of text in this look": np.bincount(look, width)[look] / (width.sum() + 1),
        "next line looks alike": next_alike,
        "previous line looks alike": before(next_alike, 0),
    }


def _block(arrays: PageArrays) -> dict[str, Array]:
    """The space and rules around the line."""
    block, lines, index = arrays.lines.block, arrays.lines, np.arange(arrays.count)
    line_breaks, rules = arrays.breaks
    opens, closes = arrays.box_first_line[block] == index, arrays.box_end_line[block] == index + 1
    space = np.maximum(after(lines.space_above * opens, 0), lines.space_below * closes)
    space += 16 * np.maximum(line_breaks[1:] - ~closes, 0)
    return {
        "fills its block": opens & closes,
        "space above": before(space, 0),
        "space below": space,
        "rule above": (rules[:-1] > 0) + lines.border_above * opens,
        "floated": lines.floated,
        "next line in the same row": arrays.in_row[1:],
    }


def _place(arrays: PageArrays, parts: Parts, width: Array) -> dict[str, Array]:
    """Where the line stands in its elements and in the page's text."""
    count, index, depth = arrays.count, np.arange(arrays.count), arrays.gap_depth
    is_prose = (width > PROSE_WIDTH) & (arrays.link_share < 0.5)
    text, prose, links = running(np.array([width, width * is_prose, arrays.link_share]))
    soon, named = np.minimum(index + 5, count), (arrays.lines.rank == 1).argmax()
    return {
        "nearer to the next line": depth[1:] - depth[:-1],
        "lines that it leads": parts.end[parts.opening] - index,
        "share of lines before": index / count,
        "share of prose before": prose[:-1] / (prose[-1] + 1),
        "prose just after": prose[soon] - prose[1:],
        "lines to prose": np.minimum(next_marked(is_prose) - index, 40),
        "links just after": links[soon] - links[1:],
        "text from the first h1": (text[:-1] - text[named]) * (arrays.lines.rank[named] == 1),
        "next line's width": after(width),
    }


def _page(arrays: PageArrays, own: Features) -> Features:
    """What kind of page it is. These are the same for every line."""
    width, has_tag = own["width"], np.bincount(arrays.box_tag, minlength=len(MODERNITY)) > 0
    text = width.sum() + 1
    values = {
        "page's text": text,
        "page's share of prose": width @ (width > PROSE_WIDTH) / text,
        "page's share in links": width @ arrays.link_share / text,
        "page's share in Japanese": width @ own["share in Japanese"] / text,
        "page's prices": own["has a price"].sum(),
        "page's heading tags": np.count_nonzero(arrays.lines.rank),
        "page's type": arrays.page_type,
        "page's modern tags": MODERNITY @ has_tag,
    }
    column = np.array(list(values.values()), np.float32)[:, None]
    return Features(tuple(values), column.repeat(arrays.count, 1))


def _reach(arrays: PageArrays, width: Array) -> dict[str, Array]:
    """How much lies between the line and the nearest ones that are at least as prominent."""
    count, index = arrays.count, np.arange(arrays.count, dtype=np.int32)
    distinct = sorted(set(arrays.prominence.tolist()))
    levels = np.array(distinct[:: -(-len(distinct) // PROMINENCE_LEVELS)])
    level = levels.searchsorted(arrays.prominence, "right") - 1
    rivals = np.where(level >= np.arange(len(levels))[:, None], index, count)
    following = np.minimum.accumulate(rivals[:, ::-1], axis=1)[:, ::-1]
    end = np.concatenate([following[level[:-1], index[1:]], [count]])
    text = running(width)
    return {
        "less prominent lines after": end - index - 1,
        "less prominent text after": text[end] - text[1:],
    }


def _traits(arrays: PageArrays, parts: Parts) -> tuple[Features, Features]:
    """For each tag and name, how closely such elements hold the line: 100 for the line alone."""
    marked = parts.traits.nonzero()[0]
    trait, part = unpacked(parts.traits[marked], len(TRAITS)).nonzero()
    part = marked[part]
    share, size = parts.features["share of the page's text"][part], parts.features["lines"][part]
    weights = np.where(size > 1, 10 - 9 * share, 100).round()
    gaps = arrays.count + 1
    steps = np.bincount(trait * gaps + parts.first[part], weights, len(TRAITS) * gaps)
    steps -= np.bincount(trait * gaps + parts.end[part], weights, len(TRAITS) * gaps)
    traits = Features(TRAITS, steps.cumsum(dtype=np.float32).reshape(-1, gaps)[:, :-1])
    margin = np.maximum(traits["nav tag"], traits["footer tag"]) > 3
    margin &= traits["main tag"] + traits["article tag"] == 0
    return traits, Features.of({"in the site's nav or footer": margin})


def _spacing(arrays: PageArrays, look: Array, family: Array) -> dict[str, Array]:
    """How much lies between a line and the like ones on either side."""
    count, text = arrays.count, running(arrays.length)
    columns: dict[str, Array] = {}
    for name, group in ("family line", family), ("look-alike", look):
        previous, following = group_neighbours(group)
        has_next, sizes = following < count, np.bincount(group)
        to_next = (text[following] - text[1:] + 1) * has_next
        usual = np.bincount(group, np.log1p(to_next)) / np.maximum(sizes - 1, 1)
        columns |= {
            f"{name}s": sizes[group],
            f"text to the next {name}": to_next,
            f"text from the last {name}": to_next[previous] * (previous >= 0),
            f"usual text between {name}s": usual[group],
        }
    ordinal = np.concatenate([arrays.lines.ordinal, [-9]])
    in_sequence = (ordinal[following] == ordinal[:-1] + 1) | (ordinal[previous] == ordinal[:-1] - 1)
    return columns | {"numbered in sequence with look-alikes": in_sequence}
