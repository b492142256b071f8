"""A page as numpy arrays. All layers share it, and nothing else in `learned` reads a `Page`."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from functools import cached_property
from itertools import chain, count
from operator import attrgetter
from typing import Any, TypeVar
from zlib import crc32

import numpy as np

from midashi.page import Box, Line, Page, Style, image_size
from midashi.structure import Span
from midashi.systems.learned.ranges import Array, RangeTable, after, groups, next_marked, running
from midashi.systems.learned.words import Words

READ = 72
"""Characters read of a long line: most of them at its start, a few at its end."""
RANKS = {f"h{rank}": rank for rank in range(1, 7)}
PAGE_TYPES = {"website": 1, "article": 2, "product": -1}
Value = TypeVar("Value", bound=Hashable)


def _columns(records: Sequence[Any], names: str, kind: type = int) -> list[Array]:
    """An array for each of several attributes."""
    return [np.fromiter(map(attrgetter(n), records), kind, len(records)) for n in names.split()]


def _coded(values: Iterable[Value], *first: Value) -> tuple[list[Value], Array]:
    """The distinct values, and the place of each value among them."""
    place = defaultdict(count(len(first)).__next__, zip(first, count(), strict=False))
    places = np.fromiter(map(place.__getitem__, values), int)
    return list(place), places


class LineColumns:
    """The attributes of `Line`. Texts are codes: equal for equal texts, and 0 for an empty one."""

    def __init__(self, lines: Sequence[Line]) -> None:
        self.start, self.end, self.length, self.first_run, self.last_run, self.block, self.box = (
            _columns(lines, "start end length first_run last_run block box")
        )
        self.color, self.background, table = _columns(lines, "color background table")
        self.in_data_table = table >= 0
        self.emphasis, self.link, self.image, self.in_list = _columns(
            lines, "emphasis link image list_tag", bool
        )
        self.separator, self.run_in, self.continues = _columns(
            lines, "separator run_in continues", bool
        )
        self.size, self.indent, self.ordinal = _columns(lines, "size indent ordinal", np.float32)
        self.classes = _coded(map(attrgetter("classes"), lines), "")[1]
        self.number = _coded(map(attrgetter("number"), lines), "")[1]
        self.symbols, self.symbol = _coded([line.symbol or line.brackets for line in lines], "")
        self.rank = np.array([RANKS.get(line.heading_tag, 0) for line in lines])
        """1 to 6 in `h1` to `h6`, else 0."""


class StyleColumns:
    """Of each line's type, and of the space around its block."""

    def __init__(self, own: Sequence[Style], of_blocks: Sequence[Style]) -> None:
        self.italic, self.uppercase = _columns(own, "italic uppercase", bool)
        (self.weight,) = _columns(own, "weight", np.float32)
        self.centred = np.array([each.align == "center" for each in own])
        self.family = _coded([each.family for each in own])[1]
        self.floated, self.space_above, self.space_below, self.border_above = _columns(
            of_blocks, "floated space_above space_below border_above", np.float32
        )


class PageArrays:
    """The page has at least one line. Arrays are per line, unless named for a box, run or gap."""

    def __init__(self, page: Page) -> None:
        self.count, self.text_length = len(page.lines), len(page.text)
        self.lines = lines = LineColumns(page.lines)
        self.length = lines.length
        """In characters of page text."""
        self.look = np.array(page.looks)
        block_styles = [page.boxes[box].style for box in lines.block.tolist()]
        self.style = StyleColumns([line.style for line in page.lines], block_styles)
        self._read_runs(page)
        self._read_boxes(page.boxes)
        self._read_texts(page)

    def _read_runs(self, page: Page) -> None:
        lines = self.lines
        self.run_start, self.run_link, run_box = _columns(page.runs, "start link box")
        self.first_box = run_box[lines.first_run]
        """The box around its first character."""
        run_length = after(self.run_start, self.text_length) - self.run_start
        for index in (self.length < lines.end - lines.start).nonzero()[0].tolist():
            for run in range(lines.first_run[index], lines.last_run[index] + 1):
                run_length[run] *= not page.boxes[page.runs[run].box].style.hidden
        linked = running((self.run_link >= 0) * run_length)
        self.link_share = (linked[lines.last_run + 1] - linked[lines.first_run]) / self.length

    def _read_boxes(self, boxes: Sequence[Box]) -> None:
        self.box_start, self.box_parent, self.box_last, self.box_depth, box_end = _columns(
            boxes, "start parent last depth end"
        )
        self.box_first_line = self.lines.end.searchsorted(self.box_start, "right")
        """A box shares text with the lines from `box_first_line` to before `box_end_line`."""
        ends = self.lines.start.searchsorted(box_end)
        self.box_end_line = np.where(box_end > self.box_start, ends, self.box_first_line)
        self.tags, self.box_tag = _coded(map(attrgetter("tag"), boxes))

        is_ruby = self.has_tag("ruby", "rb", "rt", "rp")
        self.box_end_line[is_ruby] = self.box_first_line[is_ruby]  # Readings must play no part.
        for inner in (self.first_box, self.lines.box) * 2:
            inner[:] = np.where(is_ruby[inner], self.box_parent[inner], inner)

        self.shown = (self.box_end_line > self.box_first_line).nonzero()[0]
        """The boxes that share text with a line."""
        shown = [boxes[index] for index in self.shown.tolist()]
        classes, self.shown_name = _coded(map(attrgetter("classes"), shown), "")
        self.box_classes = np.zeros(len(boxes), int)
        self.box_classes[self.shown] = self.shown_name
        # An id names a part of the page only on a block, or around several lines.
        is_part = self.box_end_line - self.box_first_line > 1
        is_part[self.lines.block] = True
        names = [each[:80] or "-" for each in classes]
        for place in is_part[self.shown].nonzero()[0].tolist():
            if name := shown[place].element.attr("id"):
                self.shown_name[place] = len(names)
                names.append(f"{name[:30]} {shown[place].classes[:80]}")
        self.names = Words(names)
        """The words of each distinct id and class attribute. `shown_name` points into it."""

        self.image_height = np.full(self.count, -1.0)
        """Of a line that is one image, or 0 if it is not stated."""
        alone = (self.lines.image & (self.length == 1)).nonzero()[0]
        images = self.first_box[alone].tolist()
        self.image_height[alone] = [image_size(boxes[index])[1] or 0 for index in images]

        self.opens_panel = np.zeros(self.count, bool)
        """It is in the `summary` or button that opens a panel, as in an accordion."""
        for index in self.shown[self.has_tag("summary", "button")[self.shown]].tolist():
            tag, attr = boxes[index].tag, boxes[index].element.attr
            if tag == "summary" or (attr("aria-expanded") and not attr("aria-haspopup")):
                self.opens_panel[self.box_first_line[index] : self.box_end_line[index]] = True

    def _read_texts(self, page: Page) -> None:
        texts = [line.text for line in page.lines]
        self.characters = np.fromiter(map(len, texts), int, len(texts))
        """Of its readable text."""
        short = [t if 0 < len(t) <= READ else t[: READ - 6] + t[-6:] or "-" for t in texts]
        self.words = Words(short)
        head = page.document.select_one("head")
        meta = {
            (each.attr("name") or each.attr("property") or "").lower(): each.attr("content") or ""
            for each in (head.select("meta") if head else ())
        }
        description = meta.get("description") or meta.get("og:description") or "-"
        self.head_words = Words([page.title[:200] or "-", description[:300]])
        """Of the window title and of the description."""
        self.page_type = PAGE_TYPES.get(meta.get("og:type", "")[:7].lower(), 0)

    def of_tags(self, values: dict[str, int]) -> Array:
        """For each box, what the table says of its tag, or 0."""
        return np.array([values.get(tag, 0) for tag in self.tags]).take(self.box_tag)

    def has_tag(self, *tags: str) -> Array:
        return np.array([tag in tags for tag in self.tags]).take(self.box_tag)

    @cached_property
    def in_row(self) -> Array:
        """For each gap: it lies between two cells of a table row."""
        return self.has_tag("tr").take(self.gap_box)

    @cached_property
    def breaks(self) -> Array:
        """For each gap from 0 to `count`: how many `br` and how many `hr` stand in it."""
        gaps = self.box_first_line
        between = np.append(self.lines.start, self.text_length)[gaps] >= self.box_start
        found = (gaps[between & self.has_tag(tag)] for tag in ("br", "hr"))
        return np.array([np.bincount(each, minlength=self.count + 1) for each in found])

    @cached_property
    def prominence(self) -> Array:
        """The type size, with a little more for emphasis and heading tags."""
        lines = self.lines
        size = lines.size + 0.5 * lines.emphasis + (lines.rank > 0) * (4 - lines.rank / 2)
        worded: Array = size * ~(lines.image | lines.separator)
        return worded

    @cached_property
    def next_worded(self) -> Array:
        """The first line from each on that is neither an image nor a separator."""
        return next_marked(np.append(~(self.lines.image | self.lines.separator), True))

    @cached_property
    def box_path(self) -> Array:
        """Equal for boxes with the same tags from the body down."""
        # A box's key counts from itself to its last descendant, so each sums its ancestors' keys.
        tags = self.of_tags({tag: crc32(tag.encode()) for tag in self.tags})
        keys = (tags * 1021 + self.box_depth + 7) ** 5
        steps = np.append(keys, 0)
        np.subtract.at(steps, self.box_last + 1, keys)
        return groups(steps.cumsum()[:-1])

    @cached_property
    def gap_depth(self) -> Array:
        """The depth of `gap_box`."""
        wide = self.box_end_line - self.box_first_line > 1
        opened = np.bincount(self.box_first_line[wide] + 1, minlength=self.count + 1)
        closed = np.bincount(self.box_end_line[wide], minlength=self.count + 1)
        depth: Array = np.maximum((opened - closed).cumsum() - 1, 0)
        return depth

    @cached_property
    def shallowest(self) -> RangeTable:
        """Gives the depth of the innermost box around some gaps."""
        return RangeTable(self.gap_depth.astype(np.int32), np.minimum)

    @cached_property
    def gap_box(self) -> Array:
        """The innermost box around lines `i - 1` and `i`; the body for gaps 0 and `count`."""
        return self.ancestor(np.append(self.first_box, 0), self.gap_depth)

    def ancestor(self, boxes: Array, depths: Array) -> Array:
        """The box at each depth around each box, or the box itself if it lies no deeper."""
        keys, order = self._boxes_by_depth
        wanted = np.minimum(depths, self.box_depth[boxes]) * len(order) + boxes
        found: Array = order.take(keys.searchsorted(wanted, "right") - 1)
        return found

    @cached_property
    def _boxes_by_depth(self) -> tuple[Array, Array]:
        order = self.box_depth.argsort(kind="stable")
        return self.box_depth[order] * len(order) + order, order

    def inside(self, boxes: Array, weights: Array | None = None) -> Array:
        """For each line, the number or total weight of these boxes that share text with it."""
        opened = np.bincount(self.box_first_line[boxes], weights, self.count + 1)
        closed = np.bincount(self.box_end_line[boxes], weights, self.count + 1)
        return (opened - closed).cumsum()[:-1]

    def lines_of(self, spans: Iterable[Span]) -> tuple[Array, Array]:
        """For each span, the first line that it touches and the line after the last."""
        edges = np.fromiter(chain.from_iterable(spans), int)
        first = self.lines.end.searchsorted(edges[::2], "right")
        return first, self.lines.start.searchsorted(edges[1::2])

    def spans_of(self, first: Array, end: Array) -> list[Span]:
        starts, ends = self.lines.start[first].tolist(), self.lines.end[end - 1].tolist()
        return list(zip(starts, ends, strict=True))

    def covered(self, spans: Iterable[Span] | None) -> Array:
        """Whether the spans hold half of each line. None stands for the whole page."""
        inside = np.full(self.text_length, spans is None)
        for start, end in spans or ():
            inside[start:end] = True
        total = running(inside)
        held: Array = 2 * (total[self.lines.end] - total[self.lines.start]) >= self.length
        return held
