"""A page as numpy arrays, computed once and shared by all layers."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from itertools import count
from operator import attrgetter
from typing import Any

import numpy as np

from midashi.page import Page, image_size
from midashi.systems.learned.trees import Array

HEADING_RANKS = {f"h{rank}": rank for rank in range(1, 7)}
_BREAKS = {"br": 0, "hr": 1, "input": 2, "select": 2, "textarea": 2}


class Columns:
    """Each attribute of some records as an array, made when it is first read.

    Text attributes become codes: equal for equal values, and 0 for the empty string.
    """

    def __init__(self, records: Sequence[Any], rows: Array | None = None) -> None:
        """With `rows`, an array has the records at those indexes."""
        self._records, self._rows = records, rows
        self._texts: dict[str, list[str]] = {}

    def __getattr__(self, name: str) -> Array:
        values = map(attrgetter(name), self._records)
        kind = type(getattr(self._records[0], name))
        if kind is str:
            self._texts[name], column = _numbered(values, len(self._records), [""])
        else:
            kind = float if name in _FRACTIONAL else kind
            column = np.fromiter(values, kind, len(self._records))
        if self._rows is not None:
            column = column.take(self._rows)
        setattr(self, name, column)
        return column

    def mapped(self, name: str, meaning: Callable[[str], Any]) -> Array:
        """A function of a text attribute, called once for each distinct text."""
        column = getattr(self, name)
        meanings: Array = np.array(list(map(meaning, self._texts[name])))[column]
        return meanings


_FRACTIONAL = frozenset(("size", "indent", "space_above", "space_below", "ordinal"))


def _numbered(values: Iterable[Any], size: int, first: list[Any]) -> tuple[list[Any], Array]:
    """The distinct values, and the place of each value among them."""
    place = defaultdict(count(len(first)).__next__, zip(first, count(), strict=False))
    places = np.fromiter(map(place.__getitem__, values), int, size)
    return list(place), places


def groups(*columns: Array) -> Array:
    """Numbers from 0 that are equal where all the columns are."""
    key = _MIXERS[: len(columns)] @ np.array(columns, np.int64)
    ordered = key.copy()
    ordered.sort()
    all_but_greatest = ordered[:-1][ordered[1:] != ordered[:-1]]
    numbers: Array = all_but_greatest.searchsorted(key)
    return numbers


_MIXERS = np.array([pow(0x9E3779B97F4A7C15, n, 2**63) for n in range(1, 33)])


def running(values: Array) -> Array:
    """Totals such that `running(values)[b] - running(values)[a]` is the sum of `values[a:b]`."""
    return np.concatenate([[0], values.cumsum()])


class PageArrays:
    """The page has at least one line. Arrays are per line unless their name says `box`."""

    def __init__(self, page: Page) -> None:
        self.page = page
        self.count = len(page.lines)
        self.lines = Columns(page.lines)
        self.boxes = Columns(page.boxes)
        self.runs = Columns(page.runs)

    @cached_property
    def length(self) -> Array:
        """In characters of page text."""
        length: Array = self.lines.end - self.lines.start
        return length

    @cached_property
    def style(self) -> Columns:
        """The `Style` of the middle of each line."""
        return self._styles_of(self.text_box)

    @cached_property
    def block_style(self) -> Columns:
        return self._styles_of(self.lines.block)

    def _styles_of(self, indexes: Array) -> Columns:
        """Boxes share a few `Style` objects, each of which is read once."""
        boxes = self.page.boxes
        styles = [boxes[index].style for index in indexes.tolist()]
        identities = list(map(id, styles))
        distinct = dict(zip(identities, styles, strict=True))
        return Columns(list(distinct.values()), _numbered(identities, len(styles), [])[1])

    @cached_property
    def image_sizes(self) -> dict[int, tuple[float | None, float | None]]:
        """The stated width and height of each image that is on a line, by its box."""
        shown = self.box_values({"img": True}, False) & (self.box_end_line > self.box_first_line)
        return {box: image_size(self.page.boxes[box]) for box in shown.nonzero()[0].tolist()}

    @cached_property
    def breaks(self) -> list[Array]:
        """For each gap from 0 to `count`: how many `br`, `hr` and form fields stand in it."""
        kinds = self.box_values(_BREAKS, -1)
        boxes = (kinds >= 0).nonzero()[0]
        starts = self.boxes.start[boxes]
        gaps = self.box_first_line[boxes]
        between = np.concatenate([self.lines.start, [len(self.page.text)]])[gaps] >= starts
        cells = (kinds[boxes] * (self.count + 1) + gaps)[between]
        return list(np.bincount(cells, minlength=3 * (self.count + 1)).reshape(3, -1))

    @cached_property
    def text_box(self) -> Array:
        """The box around the middle character of each line."""
        middle = self.lines.start + self.length // 2
        boxes: Array = self.runs.box.take(self.runs.start.searchsorted(middle, "right") - 1)
        return boxes

    @cached_property
    def rank(self) -> Array:
        """1 to 6 in `h1` to `h6`, else 0."""
        return self.lines.mapped("heading_tag", lambda tag: HEADING_RANKS.get(tag, 0))

    @cached_property
    def link_share(self) -> Array:
        runs, lines = self.runs, self.lines
        lengths = np.concatenate([runs.start[1:], [len(self.page.text)]]) - runs.start
        linked = running((runs.link >= 0) * lengths)
        linked = linked[lines.last_run + 1] - linked[lines.first_run]
        share: Array = np.minimum(linked / self.length, 1)
        return share

    @cached_property
    def look(self) -> Array:
        """Equal for lines in the same type, colours and alignment."""
        style, lines = self.style, self.lines
        return groups(
            lines.size * 4,
            lines.emphasis,
            style.weight,
            style.italic,
            lines.underline,
            lines.color,
            lines.background,
            style.family,
            style.align,
            lines.link,
            lines.image,
        )

    @cached_property
    def box_path(self) -> Array:
        """Equal for boxes with the same tags from the body down."""
        # A box's key counts from itself to its last descendant, so each sums its ancestors' keys.
        keys = (self.boxes.tag * 1021 + self.box_depth + 7) ** 5
        steps = np.concatenate([keys, [0]])
        np.subtract.at(steps, self.boxes.last + 1, keys)
        return groups(steps.cumsum()[:-1])

    @cached_property
    def box_depth(self) -> Array:
        """0 for the body."""
        depth: Array = self.boxes.depth - self.boxes.depth[0]
        return depth

    @cached_property
    def box_first_line(self) -> Array:
        """A box shares text with the lines from `box_first_line` to before `box_end_line`."""
        return self.lines.end.searchsorted(self.boxes.start, "right")

    @cached_property
    def box_end_line(self) -> Array:
        ends = self.lines.start.searchsorted(self.boxes.end)
        return np.where(self.boxes.end > self.boxes.start, ends, self.box_first_line)

    @cached_property
    def gap_depth(self) -> Array:
        """The depth of `gap_box`."""
        wide = self.box_end_line - self.box_first_line > 1
        opened = np.bincount(self.box_first_line[wide] + 1, minlength=self.count + 1)
        closed = np.bincount(self.box_end_line[wide], minlength=self.count + 1)
        depth: Array = np.maximum((opened - closed).cumsum() - 1, 0)
        return depth

    @cached_property
    def gap_box(self) -> Array:
        """The innermost box around lines `i - 1` and `i`; the body for gaps 0 and `count`."""
        return self.ancestor(np.concatenate([self.first_box, [0]]), self.gap_depth)

    @cached_property
    def first_box(self) -> Array:
        """The box around the first character of each line."""
        return self.runs.box.take(self.lines.first_run)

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

    def box_values(self, by_tag: dict[str, Any], default: Any = 0) -> Array:
        """For each box, what the table says of its tag."""
        return self.boxes.mapped("tag", lambda tag: by_tag.get(tag, default))

    def inside(self, chosen_boxes: Array) -> Array:
        """For each line, how many of the boxes chosen by a mask share text with it."""
        opened = np.bincount(self.box_first_line[chosen_boxes], minlength=self.count + 1)
        closed = np.bincount(self.box_end_line[chosen_boxes], minlength=self.count + 1)
        return (opened - closed).cumsum()[:-1]
