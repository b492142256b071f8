"""A page as numpy arrays. All layers share it, and nothing else in `learned` reads a `Page`."""

import struct
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache, cached_property
from itertools import chain, compress, count

import numpy as np

from midashi.page import Box, Line, Page, image_size
from midashi.structure import Span
from midashi.systems.learned.ranges import Array, RangeTable, next_marked, running
from midashi.systems.learned.words import Words

READ = 56
"""Characters read of a long line: most of them at its start, a few at its end."""
_RANKS = {f"h{rank}": rank for rank in range(1, 7)}
PAGE_TYPES = {"website": 1, "article": 2, "product": -1}
_TAGS = """? a address article aside b big blockquote br button caption center cite code dd details
dialog div dl dt em fieldset figcaption figure font footer form h1 h2 h3 h4 h5 h6 header hgroup hr i
img label legend li main nav ol p pre rb rp rt ruby section small span strong summary svg table
tbody td th thead time tr tt u ul""".split()
"""Any other tag counts as the first."""
_TAG_CODES = {tag: code for code, tag in enumerate(_TAGS)}


def tag_table(values: dict[str, int]) -> Array:
    """For looking up `box_tag`. A key may list several tags."""
    table = np.zeros(len(_TAGS), int)
    for tags, value in values.items():
        table[[_TAG_CODES[tag] for tag in tags.split()]] = value
    return table


@cache
def _is_among(tags: str) -> Array:
    return tag_table({tags: 1}) > 0


def _columns(rows: list[bytes], kind: type = np.int64) -> Array:
    """Of packed records: packing reads attributes twice as fast as an array for each would."""
    return np.frombuffer(b"".join(rows), kind).reshape(len(rows), -1).T.copy()


def _codes() -> defaultdict[str, int]:
    """Numbers texts as it meets them. The empty one is 0."""
    return defaultdict(count(1).__next__, {"": 0})


class LineColumns:
    """The attributes of `Line`. Texts are codes: equal for equal texts, and 0 for an empty one."""

    def __init__(self, lines: Sequence[Line], boxes: Sequence[Box]) -> None:
        pack, code, symbols = struct.Struct("15q").pack, _codes(), _codes()
        (
            self.start, self.end, self.length, self.first_run, self.last_run, self.block, self.box,
            self.color, self.background, self.ordinal, self.characters,
            self.classes, self.number, self.symbol, self.rank,
        ) = _columns([
            pack(
                n.start, n.end, n.length, n.first_run, n.last_run, n.block, n.box,
                n.color, n.background, n.ordinal, len(n.text),
                code[n.classes], code[n.number], symbols[n.symbol or n.brackets],
                _RANKS.get(n.heading_tag, 0),
            ) for n in lines
        ])  # fmt: skip
        self.symbols = list(symbols)

        pack = struct.Struct("11?").pack
        (
            self.emphasis, self.link, self.image, self.in_list, self.separator, self.run_in,
            self.continues, self.in_data_table, self.italic, self.uppercase, self.centred,
        ) = _columns([
            pack(
                n.emphasis, n.link, n.image, n.list_tag, n.separator, n.run_in,
                n.continues, n.table >= 0, (s := n.style).italic, s.uppercase, s.align == "center",
            ) for n in lines
        ], bool)  # fmt: skip

        pack = struct.Struct("7d").pack
        measures = _columns([
            pack(
                n.size, n.indent, n.style.weight,
                (s := boxes[n.block].style).floated, s.space_above, s.space_below, s.border_above,
            ) for n in lines
        ], float)  # fmt: skip
        (
            self.size, self.indent, self.weight,
            self.floated, self.space_above, self.space_below, self.border_above,
        ) = measures.astype(np.float32)  # fmt: skip


class PageArrays:
    """The page has at least one line. Arrays are per line, unless named for a box, run or gap."""

    def __init__(self, page: Page) -> None:
        self.count, self.text_length = len(page.lines), len(page.text)
        self.lines = LineColumns(page.lines, page.boxes)
        self.length = self.lines.length
        """In characters of page text."""
        self.look = np.fromiter(page.looks, int, self.count)
        self._read_runs(page)
        self._read_boxes(page.boxes)
        self._read_texts(page)

    def _read_runs(self, page: Page) -> None:
        lines, pack = self.lines, struct.Struct("4q").pack
        runs = _columns([pack(run.start, run.end, run.link, run.box) for run in page.runs])
        self.run_start, run_end, self.run_link, run_box = runs
        self.first_box = run_box[lines.first_run]
        """The box around its first character."""
        run_length = run_end - self.run_start
        for index in (self.length < lines.end - lines.start).nonzero()[0].tolist():
            for run in range(lines.first_run[index], lines.last_run[index] + 1):
                run_length[run] *= not page.boxes[page.runs[run].box].style.hidden
        linked = running((self.run_link >= 0) * run_length)
        self.link_share = (linked[lines.last_run + 1] - linked[lines.first_run]) / self.length

    def _read_boxes(self, boxes: Sequence[Box]) -> None:
        pack, tag, classes = struct.Struct("7q").pack, _TAG_CODES.get, _codes()
        (
            self.box_start, box_end, self.box_parent, self.box_last, self.box_depth,
            self.box_tag, self.box_classes,
        ) = _columns([
            pack(b.start, b.end, b.parent, b.last, b.depth, tag(b.tag, 0), classes[b.classes])
            for b in boxes
        ])  # fmt: skip
        first = self.box_first_line = self.lines.end.searchsorted(self.box_start, "right")
        """A box shares text with the lines from `box_first_line` to before `box_end_line`."""
        is_ruby = self.has_tag("ruby rb rt rp")  # Readings must play no part.
        has_text = (box_end > self.box_start) & ~is_ruby
        self.box_end_line = np.where(has_text, self.lines.start.searchsorted(box_end), first)
        for inner in (self.first_box, self.lines.box) * 2 if is_ruby.any() else ():
            inner[:] = np.where(is_ruby[inner], self.box_parent[inner], inner)

        size = self.box_end_line - first
        shown = self.shown = (size > 0).nonzero()[0]
        """The boxes that share text with a line."""
        used = np.zeros(len(classes), bool)
        used[self.box_classes[shown]] = True
        names = [each[:64] or "-" for each in compress(classes, used.tolist())]
        self.shown_name = (used.cumsum() - 1)[self.box_classes[shown]]
        # Elsewhere an id names an anchor, and no part of the page.
        places = ((size > 1) | self.has_tag("div"))[shown].nonzero()[0]
        for place, index in zip(places.tolist(), shown[places].tolist(), strict=True):
            if name := boxes[index].element.attr("id"):
                self.shown_name[place] = len(names)
                names.append(f"{name[:30]} {boxes[index].classes[:64]}")
        self.names = Words(names)
        """The words of each distinct id and class attribute. `shown_name` points into it."""

        self.image_height = np.full(self.count, -1.0)
        """Of a line that is one image, or 0 if it is not stated."""
        alone = (self.lines.image & (self.length == 1)).nonzero()[0]
        images = self.first_box[alone].tolist()
        self.image_height[alone] = [image_size(boxes[index])[1] or 0 for index in images]

        self.opens_panel = np.zeros(self.count, bool)
        """It is in the `summary` or button that opens a panel, as in an accordion."""
        for index in shown[self.has_tag("summary button")[shown]].tolist():
            attr = boxes[index].element.attr
            if boxes[index].tag == "summary" or (
                attr("aria-expanded") and not attr("aria-haspopup")
            ):
                self.opens_panel[first[index] : self.box_end_line[index]] = True

    def _read_texts(self, page: Page) -> None:
        texts = [line.text for line in page.lines]
        self.words = Words(
            [t if 0 < len(t) <= READ else t[: READ - 6] + t[-6:] or "-" for t in texts]
        )
        self.title_words = Words([page.title[:200] or "-"]).keys
        head = page.document.select_one("head")
        meta = head.select_one("meta[property='og:type']") if head else None
        self.page_type = PAGE_TYPES.get((meta.attr("content") or "")[:7].lower(), 0) if meta else 0

    def has_tag(self, tags: str) -> Array:
        """For each box, whether its tag is one of these."""
        found: Array = _is_among(tags).take(self.box_tag)
        return found

    @cached_property
    def in_row(self) -> Array:
        """For each gap: it lies between two cells of a table row."""
        found: Array = self.box_tag[self.gap_box] == _TAG_CODES["tr"]
        return found

    @cached_property
    def breaks(self) -> tuple[Array, Array]:
        """For each gap from 0 to `count`: how many `br` and how many `hr` stand in it."""
        found = self.has_tag("br hr").nonzero()[0]
        gaps, is_rule = self.box_first_line[found], self.box_tag[found] == _TAG_CODES["hr"]
        between = self.lines.start.searchsorted(self.box_start[found]) == gaps
        size = self.count + 1
        return np.bincount(gaps, between & ~is_rule, size), np.bincount(gaps, is_rule, size)

    @cached_property
    def prominence(self) -> Array:
        """The type size, with a little more for emphasis and heading tags."""
        lines = self.lines
        size = lines.size + 0.5 * lines.emphasis + (lines.rank > 0) * (4 - lines.rank / 2)
        worded: Array = size * ~(lines.image | lines.separator)
        return worded

    @cached_property
    def next_worded(self) -> Array:
        """The first line from each gap on that is neither an image nor a separator."""
        worded = np.ones(self.count + 1, bool)
        worded[:-1] = ~(self.lines.image | self.lines.separator)
        return next_marked(worded)

    @cached_property
    def box_path(self) -> Array:
        """A hash, equal for boxes with the same tags from the body down."""
        # A box's key counts from itself to its last descendant, so each sums its ancestors' keys.
        keys = (self.box_tag * 0x9E3779B1 + self.box_depth + 7) * 0x2545F4914F6CDD1D
        keys *= keys >> 29
        steps = np.concatenate([keys, [0]])
        np.subtract.at(steps, self.box_last + 1, keys)
        return steps.cumsum()[:-1]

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
    def box_around(self) -> RangeTable:
        """Gives the innermost box around some gaps."""
        return RangeTable(self.gap_box, np.minimum)

    def depth_around(self, first: Array, end: Array) -> Array:
        depth: Array = self.box_depth[self.box_around.over(first, end)]
        return depth

    def ancestor(self, boxes: Array, depths: Array) -> Array:
        """The box at each depth around each box, or the box itself if it lies no deeper."""
        keys, size = self._boxes_by_depth, len(self.box_tag)
        level = np.minimum(depths, self.box_depth[boxes]) * size
        found: Array = keys.take(keys.searchsorted(level + boxes, "right") - 1) - level
        return found

    @cached_property
    def _boxes_by_depth(self) -> Array:
        keys: Array = self.box_depth * len(self.box_tag) + np.arange(len(self.box_tag))
        keys.sort()
        return keys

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
