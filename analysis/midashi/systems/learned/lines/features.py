"""The features of each line: its own, its neighbours', its look-alikes' and its elements'."""

from typing import NamedTuple

import numpy as np

from midashi.systems.learned.arrays import PageArrays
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
    last_marked,
    next_marked,
    running,
)
from midashi.systems.learned.trees import Features, prefixed
from midashi.systems.learned.words import unpacked

TITLE_MARKS = frozenset([*"■□◆◇●◎★☆▼▽▲▶►◉❖§", "【】", "〔〕", "《》", "〈〉", "＜＞"])
MODERN_TAGS = frozenset("main nav header footer section article aside figure svg button".split())
OLD_TAGS = frozenset("font center tt big".split())
TALLEST_TITLE = 120
"""In px. A taller picture is no look-alike of the banners around it."""
PROMINENCE_LEVELS = 12
OF_NEIGHBOURS = (
    "width", "size", "weight", "share in links", "heading tag", "ends with a colon",
    "ends with a full stop", "share of capitals", "share in Japanese", "share of text in this look",
    "list item tag",
)  # fmt: skip
OF_LOOK_ALIKES = (
    "width", "capitalised words", "next line looks alike", "fills its block", "prose just after",
    "previous line looks alike", "links with the same words", "has a date word", "digits",
    "ends with a full stop", "lines with the same words", "words typical of titles",
    "ends with a colon", "words typical of content", "next line's width", "links just after",
    "nearer to the next line", "shape typical of titles",
)  # fmt: skip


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
    capitals = (worded["share of capitals"] > 0.8) | arrays.style.uppercase
    tall = arrays.image_height > TALLEST_TITLE
    look = groups(arrays.look, capitals, tall, lines.rank, lines.number, lines.symbol, lines.run_in)
    family = groups(look, arrays.box_path[lines.box], lines.classes)
    opening = groups(look, arrays.words.keys[arrays.words.offsets])
    own = Features.joined(
        worded,
        vocabulary_features(arrays, vocabulary),
        _style(arrays, width, capitals),
        _block(arrays),
        _place(arrays, parts, width),
        _reach(arrays, width),
        _traits(arrays, parts),
        Features.of(_spacing(arrays, "look-alike", look) | _spacing(arrays, "family line", family)),
        Features.of({"look-alikes with its first word": np.bincount(opening)[opening]}),
    )
    index, around = np.arange(arrays.count), parts.around_lines()
    beside, alike = own.select(OF_NEIGHBOURS), own.select(OF_LOOK_ALIKES)
    features = Features.joined(
        own,
        ("previous line", beside, np.maximum(index - 1, 0)),
        ("next line", beside, np.minimum(index + 1, index[-1])),
        Features(prefixed("look-alikes", alike.names), group_means(alike.values, look)),
        _page(arrays, own),
        *((name, parts.features, part) for name, part in around.items()),
    )
    return Lines(features, parts, around, look, family)


def _style(arrays: PageArrays, width: Array, capitals: Array) -> Features:
    """The line's look, against that of the page's running text."""
    lines, style, look = arrays.lines, arrays.style, arrays.look
    prose = np.minimum(width, 400) * np.minimum(width, 100) * (1.05 - arrays.link_share)
    usual = int((look == np.bincount(look, prose).argmax()).argmax())
    size = np.maximum(lines.size, 1)
    weight = np.where(lines.emphasis | (style.weight < 600), style.weight, 450)
    following = np.minimum(arrays.next_worded[1:], arrays.count - 1)
    next_alike = look == after(look)
    columns = {
        "heading tag": (7 - lines.rank) % 7,
        "size": size / size[usual],
        "size against the next line": size / size[following],
        "size against the previous line": size / before(size, size[usual]),
        "larger lines": len(size) - np.sort(size).searchsorted(size, "right"),
        "weight": weight,
        "bolder than the next line": weight - weight[following],
        "in capitals": capitals,
        "italic": style.italic,
        "share in links": arrays.link_share,
        "unusual colour": lines.color != lines.color[usual],
        "unusual background": lines.background != lines.background[usual],
        "own background": (lines.background != after(lines.background)) * 2
        + (lines.background != before(lines.background)),
        "unusual typeface": style.family != style.family[usual],
        "centred": style.centred,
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
        "between look-alikes": before(look, -1) == after(look, -2),
    }
    return Features.of(columns)


def _block(arrays: PageArrays) -> Features:
    """The space and rules around the line."""
    block, style, index = arrays.lines.block, arrays.style, np.arange(arrays.count)
    line_breaks, rules = arrays.breaks
    opens, closes = arrays.box_first_line[block] == index, arrays.box_end_line[block] == index + 1
    space = np.maximum(after(style.space_above * opens, 0), style.space_below * closes)
    space += 16 * np.maximum(line_breaks[1:] - ~closes, 0)
    columns = {
        "fills its block": opens & closes,
        "line breaks above": line_breaks[:-1],
        "space above": before(space, 0),
        "space below": space,
        "rule above": (rules[:-1] > 0) + style.border_above * opens,
        "floated": style.floated,
        "next line in the same row": arrays.in_row[1:],
    }
    return Features.of(columns)


def _place(arrays: PageArrays, parts: Parts, width: Array) -> Features:
    """Where the line stands in its elements and in the page's text."""
    count, index, depth = arrays.count, np.arange(arrays.count), arrays.gap_depth
    is_prose = (width > PROSE_WIDTH) & (arrays.link_share < 0.5)
    text, prose, links = running(np.array([width, width * is_prose, arrays.link_share]))
    soon, earlier = np.minimum(index + 5, count), np.maximum(index - 4, 0)
    led, shared = parts.end[parts.opening], parts.around_gap[1:]
    named = (arrays.lines.rank == 1).argmax()
    columns = {
        "nearer to the next line": depth[1:] - depth[:-1],
        "wrappers": arrays.box_depth[arrays.lines.block] - depth[1:],
        "lines that it leads": led - index,
        "text that it leads": text[led] - text[1:],
        "text after it in its element": text[parts.end[shared]] - text[1:],
        "text before it in its element": text[:-1] - text[parts.first[shared]],
        "lines before it in its element": index - parts.first[shared],
        "share of lines before": index / count,
        "share of text before": text[:-1] / (text[-1] + 1),
        "share of prose before": prose[:-1] / (prose[-1] + 1),
        "prose just after": prose[soon] - prose[1:],
        "prose just before": prose[:-1] - prose[earlier],
        "lines to prose": np.minimum(next_marked(is_prose) - index, 40),
        "lines from prose": np.minimum(index - last_marked(is_prose), 40),
        "links just after": links[soon] - links[1:],
        "links just before": links[:-1] - links[earlier],
        "text from the first h1": (text[:-1] - text[named]) * (arrays.lines.rank[named] == 1),
        "next line's width": after(width),
    }
    return Features.of(columns)


def _page(arrays: PageArrays, own: Features) -> Features:
    """What kind of page it is. These are the same for every line."""
    width, tags = own["width"], set(arrays.tags)
    text = width.sum() + 1
    values = {
        "page's text": text,
        "page's share of prose": width @ (width > PROSE_WIDTH) / text,
        "page's share in links": width @ arrays.link_share / text,
        "page's share in Japanese": width @ own["share in Japanese"] / text,
        "page's prices": own["has a price"].sum(),
        "page's heading tags": np.count_nonzero(arrays.lines.rank),
        "page's looks": arrays.look.max(),
        "page's type": arrays.page_type,
        "page's modern tags": len(tags & MODERN_TAGS) - len(tags & OLD_TAGS),
    }
    column = np.array(list(values.values()), np.float32)[:, None]
    return Features(tuple(values), np.broadcast_to(column, (len(values), arrays.count)))


def _reach(arrays: PageArrays, width: Array) -> Features:
    """How much lies between the line and the nearest ones that are at least as prominent."""
    count, index = arrays.count, np.arange(arrays.count, dtype=np.int32)
    levels = np.unique(arrays.prominence)
    if len(levels) > PROMINENCE_LEVELS:
        levels = levels[np.linspace(0, len(levels) - 1, PROMINENCE_LEVELS).astype(int)]
    level = levels.searchsorted(arrays.prominence, "right") - 1
    rivals = np.where(level >= np.arange(len(levels))[:, None], index, count)
    following = np.minimum.accumulate(rivals[:, ::-1], axis=1)[:, ::-1]
    end = np.append(following[level[:-1], index[1:]], count)
    text = running(width)
    columns = {
        "less prominent lines after": end - index - 1,
        "less prominent text after": text[end] - text[1:],
    }
    return Features.of(columns)


def _traits(arrays: PageArrays, parts: Parts) -> Features:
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
    return Features.joined(traits, Features.of({"in the site's nav or footer": margin}))


def _spacing(arrays: PageArrays, name: str, group: Array) -> dict[str, Array]:
    """How much lies between a line and the members of its group on either side."""
    previous, following = group_neighbours(group)
    text, ordinal = running(arrays.length), np.append(arrays.lines.ordinal, -9)
    has_next, sizes = following < arrays.count, np.bincount(group)
    to_next = np.where(has_next, text[following] - text[1:], -1)
    usual = np.bincount(group, np.log1p(to_next * has_next)) / np.maximum(sizes - 1, 1)
    return {
        f"{name}s": sizes[group],
        f"text to the next {name}": to_next,
        f"text from the last {name}": np.append(to_next, -1)[previous],
        f"lines to the next {name}": (following - np.arange(arrays.count)) * has_next,
        f"usual text between {name}s": usual[group],
        f"numbered in sequence with {name}s": (ordinal[following] == ordinal[:-1] + 1)
        | (ordinal[previous] == ordinal[:-1] - 1),
    }
