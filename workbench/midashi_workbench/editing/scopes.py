"""Scopes and levels: proposed as headings are added, and kept nested through every change."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Collection, Mapping, Sequence

from msgspec.structs import replace

from midashi.structure import Heading, Span, heading_levels, parents
from midashi.wording import opening_of
from midashi_workbench.editing.page_index import PageIndex, names_of, number_depth
from midashi_workbench.editing.rules import RefusedError
from midashi_workbench.translation import t

SECTIONING = frozenset(["article", "aside", "footer", "main", "nav", "section", "td", "li"])
PAGE_PART = re.compile(r"\b(main|side(bar)?|widget|box|footer)\b")
"""In a class or id."""


def with_proposed(
    index: PageIndex, old: Sequence[Heading], new: Sequence[Heading], answer: Sequence[Heading] = ()
) -> list[Heading]:
    """Fit new headings in: as a system's answer has them, or else by their looks.

    The old ones stay under those they were under.
    """
    headings = sorted([*old, *new], key=lambda heading: heading.span)
    fresh = {heading.span for heading in new}
    answered = {heading.span: heading.scope[1] for heading in answer if heading.scope}
    ranking = _Ranking(index, old, answered)
    ends = [_end(heading) for heading in headings]
    is_new = [heading.span in fresh for heading in headings]
    starts = {heading.span[0] for heading in headings}
    governing: list[int] = []
    for at, heading in enumerate(headings):
        start = heading.span[0]
        while governing and ends[governing[-1]] <= start:
            governing.pop()
        limit = len(index.page.text)
        while governing and (is_new[at] or is_new[governing[-1]]):
            if ranking.governs(headings[governing[-1]], heading):
                break
            closed = governing.pop()
            # It takes over the rest of the scope that it cuts, and with it an end set by hand.
            limit = len(index.page.text) if ends[closed] in starts else ends[closed]
            ends[closed] = start
        if is_new[at]:
            own = answered.get(heading.span)
            limit = own or min(limit, _container_end(index, heading))
            ends[at] = min(limit, ends[governing[-1]]) if governing else limit
        for above in reversed(governing):
            ends[above] = max(ends[above], ends[at], heading.span[1])
        ends[at] = max(ends[at], heading.span[1])
        governing.append(at)
    return [
        _ending(heading, end) if is_new[at] or heading.scope else heading
        for at, (heading, end) in enumerate(zip(headings, ends, strict=True))
    ]


def with_siblings(
    index: PageIndex, old: Sequence[Heading], new: Sequence[Heading]
) -> list[Heading]:
    """Put each new heading at the level of the one before it, whatever their looks."""
    levels = _levels(old)
    for heading in new:
        before = bisect_left(old, heading.span, key=lambda other: other.span) - 1
        inside = before >= 0 and heading.span[0] < _end(old[before])
        levels[heading.span] = levels[old[before].span] if inside else 1
    scoped = [_ending(heading, len(index.page.text)) for heading in new]
    return _at_levels(index, sorted([*old, *scoped], key=lambda h: h.span), levels, old)


def without(
    index: PageIndex,
    old: Sequence[Heading],
    removed: Collection[Span],
    fixed: Collection[Span] = (),
) -> list[Heading]:
    """A scope that a removed heading had cut short runs on, unless it is among the `fixed`."""
    levels = _levels(old)
    kept = [heading for heading in old if heading.span not in removed]
    starts = [heading.span[0] for heading in old]

    def running_on(heading: Heading) -> int:
        end = _end(heading)
        reach, at = end, bisect_left(starts, end)
        while at < len(old) and not index.visible_part((reach, starts[at])):
            if old[at].span not in removed:
                break
            # It takes the removed one's scope, up to a heading there that is not below it.
            reach = _end(old[at])
            for inner in old[at + 1 : bisect_left(starts, reach)]:
                if inner.span not in removed and levels[inner.span] <= levels[heading.span]:
                    return inner.span[0]
            at = bisect_left(starts, reach)
        return reach

    result: list[Heading] = []
    around: list[int] = []
    for heading in kept:
        while around and around[-1] <= heading.span[0]:
            around.pop()
        end = _end(heading)
        if heading.scope and heading.scope not in fixed and (reach := running_on(heading)) > end:
            limit = min([_container_end(index, heading), *around[-1:]])
            # Its container may end among the headings that it would take in.
            if limit < reach and (split := _split_by(kept, end, limit)):
                limit = split.span[0]
            if index.visible_part((end, min(reach, limit))):
                heading = _ending(heading, end := min(reach, limit))
        result.append(heading)
        around.append(end)
    return result


def _split_by(headings: Sequence[Heading], start: int, end: int) -> Heading | None:
    """The first heading from `start` on whose scope has `end` inside it."""
    first, after = (bisect_left(headings, at, key=lambda h: h.span[0]) for at in (start, end))
    return next((heading for heading in headings[first:after] if end < _end(heading)), None)


def shifted(
    index: PageIndex, old: Sequence[Heading], moved: Mapping[Span, Span], by: int
) -> list[Heading]:
    """Each moved heading goes `by` levels from the one it is mapped to: itself, or its model."""
    levels = _levels(old)
    if any(heading.scope is None for heading in old):
        raise RefusedError(
            t("Some of these headings have no scope. Press Shift E to propose scopes.")
        )
    result = _at_levels(
        index, old, levels | {s: max(1, levels[model] + by) for s, model in moved.items()}, old
    )
    if result == list(old):
        if by < 0:
            raise RefusedError(t("That heading is at the top level."))
        raise RefusedError(t("That heading has no heading before it to go under."))
    return result


def _at_levels(
    index: PageIndex,
    headings: Sequence[Heading],
    levels: Mapping[Span, int],
    old: Sequence[Heading],
) -> list[Heading]:
    """Each scope runs to the next heading of its level or above, or to where it was cut short."""
    stops = _early_stops(index, old, levels)
    ends = [len(index.page.text)] * len(headings)
    last_inside = [heading.span[1] for heading in headings]
    governing: list[int] = []
    for at, heading in enumerate(headings):
        while governing and levels[headings[governing[-1]].span] >= levels[heading.span]:
            ends[governing.pop()] = heading.span[0]
        for above in governing:
            last_inside[above] = heading.span[1]
        governing.append(at)
    result = []
    for heading, after, end in zip(headings, last_inside, ends, strict=True):
        between = stops[bisect_left(stops, (after, 0)) : bisect_left(stops, (end, 0))]
        end = next((at for at, level in between if level <= levels[heading.span]), end)
        result.append(_ending(heading, end) if heading.scope else heading)
    return result


def with_scope_end(index: PageIndex, old: Sequence[Heading], span: Span, end: int) -> list[Heading]:
    """Scopes around it grow with it, and scopes inside it are cut with it."""
    if end < span[1]:
        raise RefusedError(t("A scope cannot end before its heading does."))
    before = next(_end(heading) for heading in old if heading.span == span)
    result = []
    for heading in old:
        start, stop = heading.span[0], _end(heading)
        if heading.span == span or start < span[0] < stop < end:
            heading = _ending(heading, end)
        elif span[0] < start < end < stop:
            unseen = index.visible_part((end, stop)) is None
            if end < heading.span[1] or not (start < before or unseen):
                quoted = opening_of(index.page, heading.span, 30)
                raise RefusedError(t("That would cross the scope of “{text}”.", text=quoted))
            heading = _ending(heading, end)
        result.append(heading)
    return result


class _Ranking:
    """Whether a heading governs a later one: as answered, as their looks do, or by prominence."""

    def __init__(
        self, index: PageIndex, marked: Sequence[Heading], answered: Mapping[Span, int]
    ) -> None:
        self.index = index
        self.answered = answered
        self.votes: Counter[tuple[object, object]] = Counter()
        above = parents([heading.scope or heading.span for heading in marked])
        previous_child: dict[int | None, object] = {}
        kinds = [*map(self.kind, marked)]
        for kind, parent in zip(kinds, above, strict=True):
            if parent is not None:
                self.votes[kinds[parent], kind] += 1
                self.votes[kind, kinds[parent]] -= 1
            if parent in previous_child:
                self.votes[previous_child[parent], kind] -= 1
            previous_child[parent] = kind

    def kind(self, heading: Heading) -> object:
        return heading.kind, self.index.look_at(heading.span)

    def governs(self, first: Heading, later: Heading) -> bool:
        if first.span in self.answered and later.span in self.answered:
            return later.span[0] < self.answered[first.span]
        if first.kind != later.kind:
            return first.kind == "title"
        if first.kind == "item":
            return self._indent(first) < self._indent(later)
        kinds = self.kind(first), self.kind(later)
        if kinds[0] == kinds[1]:
            return False
        if self.votes[kinds]:
            return self.votes[kinds] > 0
        return self._prominence(first) > self._prominence(later)

    def _indent(self, heading: Heading) -> float:
        return self.index.page.lines[self.index.line_at(heading.span)].indent

    def _prominence(self, heading: Heading) -> tuple[float, ...]:
        line = self.index.page.lines[self.index.line_at(heading.span)]
        stands_alone = not line.run_in and heading.span[1] >= line.end
        return stands_alone, round(line.size), -number_depth(line), line.style.weight


def _container_end(index: PageIndex, heading: Heading) -> int:
    """The end of the part of the page that a heading can govern at most."""
    boxes = index.page.boxes
    after = index.lines_of(heading.span)[1]
    for at in index.boxes_around(heading.span)[:-1]:
        box = boxes[at]
        lines_after = index.box_lines[at][1] - after
        if heading.kind == "item" and box.tag == "li":
            return box.end
        if box.tag in SECTIONING and lines_after > 0:
            return box.end
        column = box.style.floated or boxes[box.parent].style.display in ("flex", "grid")
        if lines_after > 1 and (column or PAGE_PART.search(names_of(box))):
            return box.end
    footer = index.footer_start
    return footer if footer >= heading.span[1] else len(index.page.text)


def _early_stops(
    index: PageIndex, old: Sequence[Heading], levels: Mapping[Span, int]
) -> list[tuple[int, int]]:
    """Where scopes end short of the next heading, each with the level that it closes."""
    starts = [*(heading.span[0] for heading in old), len(index.page.text)]
    return sorted(
        (end, min(level, levels[heading.span]))
        for heading, level in zip(old, heading_levels(old), strict=True)
        if index.visible_part((end := _end(heading), starts[bisect_left(starts, end)]))
    )


def _levels(headings: Sequence[Heading]) -> dict[Span, int]:
    return dict(zip((h.span for h in headings), heading_levels(headings), strict=True))


def _end(heading: Heading) -> int:
    return (heading.scope or heading.span)[1]


def _ending(heading: Heading, end: int) -> Heading:
    return replace(heading, scope=(heading.span[0], end))
