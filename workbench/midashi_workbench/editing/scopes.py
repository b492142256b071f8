"""Scopes and levels: proposed as headings are added, and kept nested through every change."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from midashi.structure import Heading, Span, heading_levels, parents
from midashi.wording import opening_of
from midashi_workbench.editing.rules import RefusedError
from midashi_workbench.editing.survey import Survey, names_of, number_depth

SECTIONING = frozenset(["article", "aside", "footer", "main", "nav", "section", "td", "li"])
PAGE_PART = re.compile(r"\b(main|side(bar)?|widget|box|footer)\b")
"""In a class or id."""


def with_proposed(survey: Survey, old: Sequence[Heading], new: Sequence[Heading]) -> list[Heading]:
    """Fit new headings in by their looks. The old ones stay under those they were under."""
    headings = sorted([*old, *new], key=lambda heading: heading.span)
    fresh = {heading.span for heading in new}
    ranking = _Ranking(survey, old)
    ends = [_end(heading) for heading in headings]
    is_new = [heading.span in fresh for heading in headings]
    starts = {heading.span[0] for heading in headings}
    governing: list[int] = []
    for index, heading in enumerate(headings):
        start = heading.span[0]
        while governing and ends[governing[-1]] <= start:
            governing.pop()
        limit = len(survey.page.text)
        while governing and (is_new[index] or is_new[governing[-1]]):
            if ranking.governs(headings[governing[-1]], heading):
                break
            closed = governing.pop()
            # It takes over the rest of the scope that it cuts, and with it an end set by hand.
            limit = len(survey.page.text) if ends[closed] in starts else ends[closed]
            ends[closed] = start
        if is_new[index]:
            limit = min(limit, _container_end(survey, heading))
            ends[index] = min(limit, ends[governing[-1]]) if governing else limit
        for above in reversed(governing):
            ends[above] = max(ends[above], ends[index], heading.span[1])
        ends[index] = max(ends[index], heading.span[1])
        governing.append(index)
    return [
        _ending(heading, end) if is_new[index] or heading.scope else heading
        for index, (heading, end) in enumerate(zip(headings, ends, strict=True))
    ]


def with_siblings(survey: Survey, old: Sequence[Heading], new: Sequence[Heading]) -> list[Heading]:
    """Put each new heading at the level of the one before it, whatever their looks."""
    levels = _levels(old)
    for heading in new:
        before = bisect_left(old, heading.span, key=lambda other: other.span) - 1
        inside = before >= 0 and heading.span[0] < _end(old[before])
        levels[heading.span] = levels[old[before].span] if inside else 1
    scoped = [_ending(heading, len(survey.page.text)) for heading in new]
    return at_levels(survey, sorted([*old, *scoped], key=lambda h: h.span), levels, old)


def without(survey: Survey, old: Sequence[Heading], removed: set[Span]) -> list[Heading]:
    kept = [heading for heading in old if heading.span not in removed]
    return at_levels(survey, kept, _levels(old), old)


def shifted(
    survey: Survey, old: Sequence[Heading], moved: Mapping[Span, Span], by: int
) -> list[Heading]:
    """Each moved heading goes `by` levels from the one it is mapped to: itself, or its model."""
    levels = _levels(old)
    if any(heading.scope is None for heading in old):
        raise RefusedError("Some of these headings have no scope. Propose scopes first.")
    result = at_levels(
        survey, old, levels | {s: max(1, levels[model] + by) for s, model in moved.items()}, old
    )
    if result == list(old):
        edge = "is at the top level" if by < 0 else "has no heading before it to go under"
        raise RefusedError(f"That heading {edge}.")
    return result


def at_levels(
    survey: Survey, headings: Sequence[Heading], levels: Mapping[Span, int], old: Sequence[Heading]
) -> list[Heading]:
    """Each scope runs to the next heading of its level or above, or to where it was cut short."""
    stops = _early_stops(survey, old, levels)
    ends = [len(survey.page.text)] * len(headings)
    last_inside = [heading.span[1] for heading in headings]
    governing: list[int] = []
    for index, heading in enumerate(headings):
        while governing and levels[headings[governing[-1]].span] >= levels[heading.span]:
            ends[governing.pop()] = heading.span[0]
        for above in governing:
            last_inside[above] = heading.span[1]
        governing.append(index)
    result = []
    for heading, after, end in zip(headings, last_inside, ends, strict=True):
        between = stops[bisect_left(stops, (after, 0)) : bisect_left(stops, (end, 0))]
        end = next((at for at, level in between if level <= levels[heading.span]), end)
        result.append(_ending(heading, end) if heading.scope else heading)
    return result


def with_scope_end(survey: Survey, old: Sequence[Heading], span: Span, end: int) -> list[Heading]:
    """Scopes around it grow with it, and scopes inside it are cut with it."""
    if end < span[1]:
        raise RefusedError("A scope cannot end before its heading does.")
    before = next(_end(heading) for heading in old if heading.span == span)
    result = []
    for heading in old:
        start, stop = heading.span[0], _end(heading)
        if heading.span == span or start < span[0] < stop < end:
            heading = _ending(heading, end)
        elif span[0] < start < end < stop:
            unseen = survey.visible_part((end, stop)) is None
            if end < heading.span[1] or not (start < before or unseen):
                quoted = opening_of(survey.page, heading.span, 30)
                raise RefusedError(f"That would cross the scope of “{quoted}”.")
            heading = _ending(heading, end)
        result.append(heading)
    return result


class _Ranking:
    """Whether a heading governs a later one: as their looks do so far, else by prominence."""

    def __init__(self, survey: Survey, marked: Sequence[Heading]) -> None:
        self.survey = survey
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
        return heading.kind, self.survey.look_at(heading.span)

    def governs(self, first: Heading, later: Heading) -> bool:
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
        return self.survey.page.lines[self.survey.line_at(heading.span)].indent

    def _prominence(self, heading: Heading) -> tuple[float, ...]:
        line = self.survey.page.lines[self.survey.line_at(heading.span)]
        style = self.survey.style_of(line)
        stands_alone = not line.run_in and heading.span[1] >= line.end
        return stands_alone, round(style.size), -number_depth(line), style.weight


def _container_end(survey: Survey, heading: Heading) -> int:
    """The end of the part of the page that a heading can govern at most."""
    boxes = survey.page.boxes
    after = survey.lines_of(heading.span)[1]
    for index in survey.boxes_around(heading.span)[:-1]:
        box = boxes[index]
        lines_after = survey.box_lines[index][1] - after
        if heading.kind == "item" and box.tag == "li":
            return box.end
        if box.tag in SECTIONING and lines_after > 0:
            return box.end
        column = box.style.floated or boxes[box.parent].style.display in ("flex", "grid")
        if lines_after > 1 and (column or PAGE_PART.search(names_of(box))):
            return box.end
    footer = survey.footer_start
    return footer if footer >= heading.span[1] else len(survey.page.text)


def _early_stops(
    survey: Survey, old: Sequence[Heading], levels: Mapping[Span, int]
) -> list[tuple[int, int]]:
    """Where scopes end short of the next heading, each with the level that it closes."""
    starts = [*(heading.span[0] for heading in old), len(survey.page.text)]
    return sorted(
        (end, min(level, levels[heading.span]))
        for heading, level in zip(old, heading_levels(old), strict=True)
        if survey.visible_part((end := _end(heading), starts[bisect_left(starts, end)]))
    )


def _levels(headings: Sequence[Heading]) -> dict[Span, int]:
    return dict(zip((h.span for h in headings), heading_levels(headings), strict=True))


def _end(heading: Heading) -> int:
    return (heading.scope or heading.span)[1]


def _ending(heading: Heading, end: int) -> Heading:
    return replace(heading, scope=(heading.span[0], end))
