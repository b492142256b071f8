"""Segmentation by content distance (Hattori, Matsumoto and Sugaya, §3.2)."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from typing import Annotated, Literal, NamedTuple

from msgspec import Meta, Struct

from midashi.page import Page, image_size
from midashi.page.tag_stream import source_stream, tree_stream
from midashi.structure import Segment, Structure
from midashi.systems.base import Parameters, System


class DistanceParameters(Parameters, frozen=True):
    n1: Annotated[float, Meta(ge=0, description="Split at this many times the mean distance")] = 6
    n2: Annotated[float, Meta(ge=0, description="Or at this many, if both sides keep N3")] = 4
    n3: Annotated[int, Meta(ge=1, description="Contents that each side keeps under N2")] = 2
    pc: Annotated[int, Meta(ge=0, description="Least height of an image without alt text")] = 100
    pr: Annotated[int, Meta(ge=0, description="Least width of an image without alt text")] = 100
    depths: Annotated[
        Literal["source", "tree"], Meta(description="Tags as written, or as the parser nests them")
    ] = "source"


class ContentItem(NamedTuple):
    start: int
    end: int
    anchor: bool


class DepthCurve(NamedTuple):
    """One entry a tag, in order."""

    symbols: list[str]
    offsets: list[int]
    """Where it stands in the page text."""
    depths: list[int]
    """f(i): how many elements are open around it."""


class SplitPoint(Struct):
    """The largest distance in an object, and the two objects it would split into."""

    ratio: float
    """To the object's mean distance."""
    left: Segment
    right: Segment
    fewer_contents: int
    """On either side."""


def extract_contents(page: Page, parameters: DistanceParameters) -> list[ContentItem]:
    """§3.2 A: anchors with all inside them, large or described images, and other text."""
    contents: list[ContentItem] = []
    anchors: dict[int, int] = {}  # The outermost `<a>` around each box, with or without `href`.
    for index, box in enumerate(page.boxes):
        if box.tag == "a" and index not in anchors:
            anchors |= dict.fromkeys(range(index, box.last + 1), index)
    link = -1
    for run in page.runs:
        box = page.boxes[run.box]
        if box.style.hidden:
            continue
        if anchors.get(run.box) == link:
            contents[-1] = ContentItem(contents[-1].start, run.end, True)
            continue
        link = anchors.get(run.box, -1)
        if link < 0 and box.tag == "img" and not box.alt:
            width, height = image_size(box)
            if (width or 0) < parameters.pr or (height or 0) < parameters.pc:
                continue
        contents.append(ContentItem(run.start, run.end, link >= 0))
    return contents


_STEP = {"(": 1, "[": 1, ")": -1, "]": -1, ".": 0, "i": 0}


def depth_curve(page: Page, parameters: DistanceParameters) -> DepthCurve:
    stream = source_stream(page).tags if parameters.depths == "source" else tree_stream(page)
    curve = DepthCurve([], [], [])
    offset = depth = 0
    for characters, symbol in re.findall(r"(\d*)(\D)", stream):
        if characters:
            offset += int(characters)
        step = _STEP[symbol]
        curve.symbols.append(symbol)
        curve.offsets.append(offset)
        curve.depths.append(depth - 1 if step < 0 else depth)
        depth += step
        if symbol == "i":
            offset += 1
    return curve


def content_distances(contents: Sequence[ContentItem], curve: DepthCurve) -> list[int]:
    """§3.2 B: for each two neighbours, the larger of the areas Sa and Sb."""
    symbols, offsets, depths = curve
    distances = []
    for a, b in pairwise(contents):
        first, stop = bisect_left(offsets, a.end), bisect_right(offsets, b.start)
        if stop > first and symbols[stop - 1] == "i" and offsets[stop - 1] == b.start:
            stop -= 1
        # An anchor's own tags, and those inside it, are part of the content.
        between = "".join(symbols[first:stop])
        if b.anchor and "[" in between:
            between = between[: between.rindex("[")]
            stop = first + len(between)
        if a.anchor:
            first += between.find("]") + 1
        if first >= stop:
            distances.append(0)
            continue
        ya = depths[first] + (_STEP[symbols[first]] < 0)
        yb = depths[stop - 1] + (_STEP[symbols[stop - 1]] > 0)
        sa = sb = 0
        for depth in depths[first:stop]:
            sa += abs(ya - depth)
            sb += abs(yb - depth)
        distances.append(max(sa, sb))
    return distances


class Splitter:
    """§3.2 C for any N1 and N2. They decide whether an object splits, never where."""

    def __init__(self, page: Page, parameters: DistanceParameters) -> None:
        self.contents = extract_contents(page, parameters)
        self.curve = depth_curve(page, parameters)
        self.distances = content_distances(self.contents, self.curve)
        self._root = Segment(span=(0, len(page.text)), reason="the whole page")
        self._n3 = parameters.n3
        self._starts = [0, *(content.start for content in self.contents[1:]), len(page.text)]
        self._sums = [0, *accumulate(self.distances)]
        self._top, self._largest_left, self._largest_right = _largest_first(self.distances)
        self._cuts: dict[int, SplitPoint] = {}

    def split(self, n1: float, n2: float) -> Structure:
        segments = []
        pending = [(self._root, self._top, 0, len(self.contents))] if self.contents else []
        while pending:
            segment, gap, first, stop = pending.pop()
            segments.append(segment)
            if gap < 0 or not self.distances[gap]:
                continue
            cut = self._cuts.get(gap) or self._cut(gap, first, stop)
            if cut.ratio >= n1 or (cut.ratio >= n2 and cut.fewer_contents >= self._n3):
                pending.append((cut.right, self._largest_right[gap], gap + 1, stop))
                pending.append((cut.left, self._largest_left[gap], first, gap + 1))
        return Structure(segments=tuple(segments))

    def _cut(self, gap: int, first: int, stop: int) -> SplitPoint:
        distance = self.distances[gap]
        ratio = distance * (stop - 1 - first) / (self._sums[stop - 1] - self._sums[first])
        reason = f"cut at distance {distance}, {ratio:.1f} times the mean"
        start, middle, end = self._starts[first], self._starts[gap + 1], self._starts[stop]
        left = Segment(span=(start, middle), reason=reason)
        right = Segment(span=(middle, end), reason=reason)
        self._cuts[gap] = SplitPoint(ratio, left, right, min(gap + 1 - first, stop - gap - 1))
        return self._cuts[gap]


def _largest_first(distances: Sequence[int]) -> tuple[int, list[int], list[int]]:
    """The Cartesian tree of the gaps: its root, and each gap's children or -1.

    It names the first largest distance of every object that splitting can reach, in linear time.
    """
    left, right = [-1] * len(distances), [-1] * len(distances)
    spine: list[int] = []
    for gap, distance in enumerate(distances):
        while spine and distances[spine[-1]] < distance:
            left[gap] = spine.pop()
        if spine:
            right[spine[-1]] = gap
        spine.append(gap)
    return spine[0] if spine else -1, left, right


def segment_by_distance(page: Page, parameters: DistanceParameters) -> Structure:
    return Splitter(page, parameters).split(parameters.n1, parameters.n2)


def _sweep(page: Page, cells: Sequence[DistanceParameters]) -> Iterator[Structure]:
    splitters: dict[object, Splitter] = {}
    for cell in cells:
        key = cell.n3, cell.pc, cell.pr, cell.depths
        if key not in splitters:
            splitters[key] = Splitter(page, cell)
        yield splitters[key].split(cell.n1, cell.n2)


DISTANCE = System(
    "distance",
    segment_by_distance,
    ("segments",),
    DistanceParameters(),
    summary="Segments by content distance, from the depth of tags",
    sweep=_sweep,
)
