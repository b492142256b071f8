"""The evidence on whether a line is a title: its own, its neighbours', and its look-alikes'."""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from midashi.structure import Span
from midashi.systems.learned.arrays import PageArrays, groups, running
from midashi.systems.learned.markup import markup
from midashi.systems.learned.ranges import next_marked
from midashi.systems.learned.trees import Array, Table
from midashi.systems.learned.wording import wording

PROSE_WIDTH = 110
WIDEST_TITLE = 200
TALLEST_TITLE = 120
"""In px, of an image."""

OF_NEIGHBOURS = (
    "width", "size", "bold", "link", "rank", "ends with colon", "upper share", "numbered", "symbol",
    "image", "other colour", "look share",
)  # fmt: skip
OF_LOOK_ALIKES = (
    "log width", "capitalised share", "next alike", "action words", "fills block", "prose soon",
    "previous alike", "in contents", "date words",
)  # fmt: skip
OF_FAMILY = 3
"""So many of those are also averaged over the family."""


class LineFeatures(NamedTuple):
    table: Table
    """Of every line."""
    starts: Array
    ends: Array
    candidates: Array
    """The lines that could be titles."""
    look: Array
    family: Array
    """Equal for lines of one look, place in the tree and way of starting."""
    kin: Array
    """Equal for lines of one look and way of starting."""
    next_worded: Array
    """The first line from each on that is neither an image nor a separator."""

    def heads(self, firsts: Array, ends: Array) -> Array:
        """In each range of lines, the first with words, or else the first."""
        worded = self.next_worded[firsts]
        return np.where(worded < ends, worded, firsts)

    def lines_of(self, spans: Sequence[Span]) -> tuple[Array, Array]:
        """For each span, the first line that it touches and the line after the last."""
        edges = np.fromiter(chain.from_iterable(spans), int)
        return self.ends.searchsorted(edges[::2], "right"), self.starts.searchsorted(edges[1::2])


def line_features(arrays: PageArrays) -> LineFeatures:
    lines = arrays.lines
    columns = wording(arrays) | markup(arrays)
    columns["log width"] = np.log1p(columns["width"])
    columns |= _style(arrays, columns["width"])
    columns |= _place(arrays, columns["width"])
    shouts = (columns["upper share"] > 0.8) | arrays.style.uppercase
    look = groups(arrays.look, shouts, arrays.rank)
    kin = groups(look, lines.number, lines.symbol, lines.brackets, lines.run_in)
    family = groups(kin, arrays.box_path[lines.box], lines.classes)
    columns["shouts"] = shouts
    columns["look share"] = np.bincount(look, arrays.length)[look] / arrays.length.sum()
    columns |= _neighbours(columns, look)
    columns |= _spacing_of(arrays, "kin", kin) | _spacing_of(arrays, "family", family)

    table = Table.of(columns)
    beside = np.array([columns[name] for name in OF_NEIGHBOURS], np.float32)
    padded = np.full((len(beside), arrays.count + 2), -1, np.float32)
    padded[:, 1:-1] = beside
    alike = np.array([columns[name] for name in OF_LOOK_ALIKES], np.float32)
    table = Table(
        table.names + _DERIVED_NAMES,
        np.vstack(
            [
                table.values,
                padded[:, :-2],
                padded[:, 2:],
                group_means(alike, kin),
                group_means(alike[:OF_FAMILY], family),
            ]
        ),
    )
    short = (columns["width"] <= WIDEST_TITLE) | (arrays.rank > 0)
    short &= (columns["image height"] <= TALLEST_TITLE) | (arrays.rank == 1)
    worded = next_marked(np.append(~(lines.image | lines.separator), True))
    candidates = (short & ~lines.separator).nonzero()[0]
    return LineFeatures(table, lines.start, lines.end, candidates, look, family, kin, worded)


_DERIVED_NAMES = tuple(
    f"{prefix}: {name}"
    for prefix, names in (
        ("before", OF_NEIGHBOURS),
        ("after", OF_NEIGHBOURS),
        ("kin", OF_LOOK_ALIKES),
        ("family", OF_LOOK_ALIKES[:OF_FAMILY]),
    )
    for name in names
)


def group_means(values: Array, group: Array) -> Array:
    """For each row of values and each line, the mean over the line's group."""
    sizes = np.bincount(group)
    cells = group + np.arange(0, len(values) * len(sizes), len(sizes))[:, None]
    totals = np.bincount(cells.ravel(), values.ravel()).reshape(len(values), -1)
    return (totals / np.maximum(sizes, 1)).astype(np.float32).take(group, axis=1)


def after(values: Array, last: float = -1) -> Array:
    return np.concatenate([values[1:], [last]])


def before(values: Array, first: float = -1) -> Array:
    return np.concatenate([[first], values[:-1]])


def _style(arrays: PageArrays, width: Array) -> dict[str, Array]:
    """The line's look against that of the page's running text."""
    lines, style = arrays.lines, arrays.style
    prose = np.minimum(width, 400) * np.minimum(width, 100) * (1.05 - arrays.link_share)
    usual = int((arrays.look == np.bincount(arrays.look, prose).argmax()).argmax())
    size = np.maximum(lines.size, 1)
    bold = np.where(lines.emphasis | (style.weight < 600), style.weight, 450)
    return {
        "size": size / size[usual],
        "size over next": size / after(size, size[usual]),
        "size over previous": size / before(size, size[usual]),
        "larger lines": len(size) - np.sort(size).searchsorted(size, "right"),
        "bold": bold,
        "bolder than next": bold - after(bold, 400),
        "italic": style.italic,
        "underline": lines.underline & ~lines.link,
        "link": arrays.link_share,
        "other colour": lines.color != lines.color[usual],
        "next colour differs": lines.color != after(lines.color),
        "other background": lines.background != lines.background[usual],
        "own background": (lines.background != after(lines.background)) * 2
        + (lines.background != before(lines.background)),
        "other family": style.family != style.family[usual],
        "centred": style.mapped("align", "center".__eq__),
        "next indent": after(lines.indent, 0) - lines.indent,
        "previous indent": before(lines.indent, 0) - lines.indent,
        "numbered": lines.number > 0,
        "symbol": lines.symbol > 0,
        "bracketed": lines.brackets > 0,
        "image": lines.image,
        "separator": lines.separator,
        "beside separator": before(lines.separator, 0) + after(lines.separator, 0),
        "run-in": lines.run_in,
        "continues": lines.continues,
        "next continues": after(lines.continues, 0),
    }


def _place(arrays: PageArrays, width: Array) -> dict[str, Array]:
    """Where the line stands in its containers and in the page's text."""
    lines, count, index = arrays.lines, arrays.count, np.arange(arrays.count)
    first_line, end_line, depth = arrays.box_first_line, arrays.box_end_line, arrays.gap_depth
    line_breaks, rules, _ = arrays.breaks
    blocks = arrays.block_style
    opens = first_line[lines.block] == index
    closes = end_line[lines.block] == index + 1
    above, below = blocks.space_above * opens, blocks.space_below * closes
    space = np.maximum(after(above, 0), below) + 16 * np.maximum(line_breaks[1:] - ~closes, 0)

    text = running(width)
    prose = running(width * (width > PROSE_WIDTH) * (1 - arrays.link_share))
    links = running(arrays.link_share)
    soon, earlier = np.minimum(index + 5, count), np.maximum(index - 4, 0)
    led = arrays.ancestor(arrays.first_box, depth[:-1] + 1)
    shared, in_row = arrays.gap_box[1:], arrays.box_values({"tr": 1})[arrays.gap_box]
    prose_at = np.concatenate([[-99], (width > PROSE_WIDTH).nonzero()[0], [count + 99]])
    next_prose = prose_at.searchsorted(index, "right")
    return {
        "opens block": opens,
        "closes block": closes,
        "fills block": opens & closes,
        "breaks above": line_breaks[:-1],
        "breaks below": line_breaks[1:],
        "space above": before(space, 0),
        "space below": space,
        "rule above": (rules[:-1] > 0) | (blocks.border_above & opens),
        "nearer to next": depth[1:] - depth[:-1],
        "depth over next": arrays.box_depth[lines.block] - depth[1:],
        "leads lines": end_line[led] - index,
        "leads text": text[end_line[led]] - text[1:],
        "text after in container": text[end_line[shared]] - text[1:],
        "container share": (text[end_line[shared]] - text[first_line[shared]]) / text[-1],
        "next in row": in_row[1:],
        "previous in row": in_row[:-1],
        "prose before": prose[:-1],
        "prose share before": prose[:-1] / (prose[-1] + 1),
        "prose soon": prose[soon] - prose[1:],
        "prose earlier": prose[:-1] - prose[earlier],
        "lines to prose": np.minimum(prose_at[next_prose] - index, 30),
        "lines from prose": np.minimum(index - prose_at[next_prose - 1], 30),
        "links soon": links[soon] - links[1:],
        "links earlier": links[:-1] - links[earlier],
        "page prose": np.full(count, prose[-1] / text[-1]),
        "page tagged": np.full(count, np.count_nonzero(arrays.rank)),
    }


def _neighbours(columns: dict[str, Array], look: Array) -> dict[str, Array]:
    width = columns["width"]
    next_alike = look == after(look)
    return {
        "next alike": next_alike,
        "previous alike": before(next_alike, 0),
        "between alikes": before(look, -1) == after(look, -2),
        "prose follows": after(width, 0) > PROSE_WIDTH,
    }


def _spacing_of(arrays: PageArrays, name: str, group: Array) -> dict[str, Array]:
    """How much lies between a line and the members of its group on either side."""
    order = group.argsort(kind="stable")
    linked = group[order[1:]] == group[order[:-1]]
    earlier, later = order[:-1][linked], order[1:][linked]
    text, ordinal = running(arrays.length), arrays.lines.ordinal
    between = text[later] - text[earlier + 1]
    gaps = np.full((5, arrays.count), -1)
    gaps[0, earlier] = gaps[1, later] = between
    gaps[2, earlier] = later - earlier
    gaps[3, earlier] = gaps[4, later] = ordinal[later] == ordinal[earlier] + 1
    sizes = np.bincount(group)
    usual = np.bincount(group[later], np.log1p(between), len(sizes)) / np.maximum(sizes - 1, 1)
    return {
        f"{name} size": sizes[group],
        f"text to next of {name}": gaps[0],
        f"text from last of {name}": gaps[1],
        f"lines to next of {name}": gaps[2],
        f"usual text within {name}": usual[group],
        f"{name} counts on": (gaps[3:] > 0).sum(axis=0),
    }
