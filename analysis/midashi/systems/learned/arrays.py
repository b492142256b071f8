"""A page as numpy arrays. All layers share it, and nothing else in `learned` reads a `Page`."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from functools import cached_property
from itertools import chain, count
from operator import attrgetter
from typing import Any, TypeVar

import numpy as np

from midashi.page import Box, Line, Page, Style, image_size
from midashi.structure import Span
from midashi.systems.learned.ranges import Array, RangeTable, groups, next_marked, running
from midashi.systems.learned.words import Words

READ = 72
"""Characters read of a long line: most of them at its start, a few at its end."""
RANKS = {f"h{rank}": rank for rank in range(1, 7)}
PAGE_TYPES = {"website": 1, "article": 2, "product": -1}
_BREAKS = {"br": 0, "hr": 1, "input": 2, "select": 2, "textarea": 2}
Value = TypeVar("Value", bound=Hashable)


def _column(records: Sequence[Any], name: str, kind: type = np.int32) -> Array:
    return np.fromiter(map(attrgetter(name), records), kind, len(records))


def _coded(values: Iterable[Value], *first: Value) -> tuple[list[Value], Array]:
    """The distinct values, and the place of each value among them."""
    place = defaultdict(count(len(first)).__next__, zip(first, count(), strict=False))
    places = np.fromiter(map(place.__getitem__, values), int)
    return list(place), places


class LineColumns:
    """The attributes of `Line`. Texts are codes: equal for equal texts, and 0 for an empty one."""

    def __init__(self, lines: Sequence[Line]) -> None:
        self.start, self.end, self.first_run, self.last_run, self.block, self.box = (
            _column(lines, name, int)
            for name in ("start", "end", "first_run", "last_run", "block", "box")
        )
        self.emphasis, self.link, self.underline, self.image = (
            _column(lines, name, bool) for name in ("emphasis", "link", "underline", "image")
        )
        self.separator, self.run_in, self.continues, self.in_list = (
            _column(lines, name, bool) for name in ("separator", "run_in", "continues", "list_tag")
        )
        self.size, self.indent, self.ordinal = (
            _column(lines, name, np.float32) for name in ("size", "indent", "ordinal")
        )
        self.color, self.background = _column(lines, "color"), _column(lines, "background")
        self.in_data_table = _column(lines, "table") >= 0
        self.classes = _coded(map(attrgetter("classes"), lines), "")[1]
        self.numbers, self.number = _coded(map(attrgetter("number"), lines), "")
        self.symbols, self.symbol = _coded([line.symbol or line.brackets for line in lines], "")
        self.rank = np.array([RANKS.get(line.heading_tag, 0) for line in lines])
        """1 to 6 in `h1` to `h6`, else 0."""


class StyleColumns:
    """The attributes of some styles. A page has few distinct ones, and each is read once."""

    def __init__(self, styles: Sequence[Style]) -> None:
        distinct = dict(zip(map(id, styles), styles, strict=True)).values()
        rows = [
            (
                each.weight, each.italic, each.uppercase, each.align == "center", each.floated,
                each.space_above, each.space_below, each.border_above, each.border_below,
                each.background_image, "flex" in each.display or "grid" in each.display,
            )
            for each in distinct
        ]  # fmt: skip
        which = _coded(map(id, styles))[1]
        (
            self.weight, self.italic, self.uppercase, self.centred, self.floated,
            self.space_above, self.space_below, self.border_above, self.border_below,
            self.background_image, self.flex,
        ) = np.array(rows, np.float32).T.take(which, axis=1)  # fmt: skip
        self.family = _coded([each.family for each in distinct])[1][which]


class PageArrays:
    """The page has at least one line. Arrays are per line, unless named for a box, run or gap."""

    def __init__(self, page: Page) -> None:
        self.count, self.text_length = len(page.lines), len(page.text)
        self.lines = lines = LineColumns(page.lines)
        self.length = _column(page.lines, "length", int)
        """In characters of page text."""
        self.look = np.array(page.looks)
        self.style = StyleColumns([line.style for line in page.lines])
        self.block_style = StyleColumns([page.boxes[box].style for box in lines.block.tolist()])
        self._read_runs(page)
        self._read_boxes(page.boxes)
        self._read_texts(page)

    def _read_runs(self, page: Page) -> None:
        lines = self.lines
        self.run_start, self.run_link = _column(page.runs, "start"), _column(page.runs, "link")
        self.first_box = _column(page.runs, "box", int)[lines.first_run]
        """The box around its first character."""
        run_length = np.diff(self.run_start, append=self.text_length)
        for index in (self.length < lines.end - lines.start).nonzero()[0].tolist():
            for run in range(lines.first_run[index], lines.last_run[index]):
                run_length[run] *= not page.boxes[page.runs[run].box].style.hidden
        linked = running((self.run_link >= 0) * run_length)
        self.link_share = (linked[lines.last_run + 1] - linked[lines.first_run]) / self.length

    def _read_boxes(self, boxes: Sequence[Box]) -> None:
        self.box_start, self.box_parent, self.box_last, self.box_depth, box_end = (
            _column(boxes, name, int) for name in ("start", "parent", "last", "depth", "end")
        )
        self.box_first_line = self.lines.end.searchsorted(self.box_start, "right")
        """A box shares text with the lines from `box_first_line` to before `box_end_line`."""
        ends = self.lines.start.searchsorted(box_end)
        self.box_end_line = np.where(box_end > self.box_start, ends, self.box_first_line)
        self.tags, self.box_tag = _coded(map(attrgetter("tag"), boxes))

        self.shown = (self.box_end_line > self.box_first_line).nonzero()[0]
        """The boxes that share text with a line."""
        shown = [boxes[index] for index in self.shown.tolist()]
        self.box_classes = np.zeros(len(boxes), int)
        self.box_classes[self.shown] = _coded(map(attrgetter("classes"), shown), "")[1]
        names, self.shown_name = _coded([(box.classes, box.element.attr("id")) for box in shown])
        self.names = Words(
            [f"{(name or '')[:30]} {classes[:90]}".lstrip() or "-" for classes, name in names]
        )
        """The words of each distinct id and class attribute. `shown_name` points into it."""

        self.image_height = np.full(self.count, -1.0)
        """Of a line that is one image, or 0 if it is not stated."""
        alone = (self.lines.image & (self.length == 1)).nonzero()[0]
        images = self.first_box[alone].tolist()
        self.image_height[alone] = [image_size(boxes[index])[1] or 0 for index in images]

        self.opens_panel = np.zeros(self.count, bool)
        """It is in the `summary` or button that opens a panel, as in an accordion."""
        for index in self.shown[self.of_tags({"summary": 1, "button": 1})[self.shown] > 0].tolist():
            attr = boxes[index].element.attr
            if boxes[index].tag == "summary" or (
                attr("aria-expanded") and not attr("aria-haspopup")
            ):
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

    def of_tags(self, values: dict[str, int], default: int = 0) -> Array:
        """For each box, what the table says of its tag."""
        found: Array = np.array([values.get(tag, default) for tag in self.tags])[self.box_tag]
        return found

    @cached_property
    def breaks(self) -> Array:
        """For each gap from 0 to `count`: how many `br`, `hr` and form fields stand in it."""
        kinds = self.of_tags(_BREAKS, -1)
        boxes = (kinds >= 0).nonzero()[0]
        gaps = self.box_first_line[boxes]
        between = np.append(self.lines.start, self.text_length)[gaps] >= self.box_start[boxes]
        cells = (kinds[boxes] * (self.count + 1) + gaps)[between]
        return np.bincount(cells, minlength=3 * (self.count + 1)).reshape(3, -1)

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
        keys = (self.box_tag * 1021 + self.box_depth + 7) ** 5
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
