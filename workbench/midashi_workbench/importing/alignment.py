"""Move marks from one capture of a page to the next, by the text they quote."""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from itertools import accumulate

from msgspec.structs import replace

from midashi.page import Page
from midashi.page.marks import completed
from midashi.scoring.spans import overlaps
from midashi.structure import (
    AnyMark,
    Heading,
    Layer,
    Span,
    Structure,
    contains,
    overlap,
)
from midashi_workbench.importing.text_diff import stretches


class CaptureAlignment:
    """Matches the text nodes of two captures in order, so equal quotes keep their own places."""

    def __init__(self, old: Page, new: Page) -> None:
        self.old, self.new = old, new
        texts = [[page.text[run.start : run.end] for run in page.runs] for page in (old, new)]
        old_at, new_at = ([0, *accumulate(map(len, pieces))] for pieces in texts)
        self.gained_text = False
        once = (Counter(pieces) for pieces in texts)
        unique = set.intersection(*({t for t, n in counts.items() if n == 1} for counts in once))
        starts = dict(zip(texts[1], new_at, strict=False))
        self._shifts = [
            starts[t] - at if t in unique else None for t, at in zip(texts[0], old_at, strict=False)
        ]
        """For each old text node that stands once in each capture, how far it has moved."""
        # For each old text node: where it starts and ends now, and whether it reads the same.
        self._starts = old_at[:-1]
        self._now: list[tuple[int, int, bool]] = []
        for was, now in stretches(*texts):
            self.gained_text |= len(now) > len(was)
            for index in was:
                place = min(now.start + index - was.start, now.stop)
                end = now.stop if index == was[-1] else min(place + 1, now.stop)
                same = texts[1][place:end] == [texts[0][index]]
                self._now.append((new_at[place], new_at[end], same))

    def move(self, marks: Structure) -> tuple[Structure, dict[Layer, list[str]]]:
        """The marks on the new page, and the quotes of those that it has no place for."""
        lost: dict[Layer, list[str]] = {layer: [] for layer in marks.layers}

        def placed(layer: Layer, spans: list[Span], *, exact: bool = False) -> dict[Span, Span]:
            places = {span: new for span in spans if (new := self._in_order(span, exact=exact))}
            found = {s: new for s in spans if s not in places and (new := self._elsewhere(s))}
            places = _with_fitting(places, found)
            lost[layer] += [f"“{self.old.quote(s)[:60]}”" for s in spans if s not in places]
            return places

        moved: dict[str, tuple[AnyMark, ...]] = {}
        if marks.headings is not None:
            places = placed("headings", [heading.span for heading in marks.headings], exact=True)
            headings = [h for h in marks.headings if h.span in places]
            moved["headings"] = self._with_scopes(headings, places)
        if marks.repeats is not None:
            places = placed("repeats", [block for r in marks.repeats for block in r.blocks])
            repeats = []
            for repeat in marks.repeats:
                blocks = sorted(places[block] for block in repeat.blocks if block in places)
                if len(blocks) >= min(2, len(repeat.blocks)):
                    repeats.append(replace(repeat, blocks=tuple(blocks)))
                else:
                    lost["repeats"] += [f"“{self.new.quote(b)[:60]}” (left alone)" for b in blocks]
            moved["repeats"] = tuple(repeats)
        for layer in ("segments", "content"):
            if (parts := getattr(marks, layer)) is not None:
                places = placed(layer, [part.span for part in parts])
                moved[layer] = tuple(
                    replace(part, span=places[part.span]) for part in parts if part.span in places
                )
        scored = marks.scored and tuple(map(self._around, marks.scored))
        visible = marks.visible and tuple(map(self._around, marks.visible))
        return completed(replace(marks, scored=scored, visible=visible, **moved), self.new), lost

    def _with_scopes(
        self, headings: list[Heading], places: dict[Span, Span]
    ) -> tuple[Heading, ...]:
        moved: list[Heading] = []
        around: list[int] = []
        for heading in sorted(headings, key=lambda heading: places[heading.span]):
            span, scope = places[heading.span], heading.scope
            around = [i for i in around if (outer := moved[i].scope) and outer[1] > span[0]]
            for index in around:
                earlier = moved[index]
                if earlier.scope and span[0] < earlier.scope[1] < span[1]:
                    moved[index] = replace(earlier, scope=(earlier.scope[0], span[0]))
            if scope:
                whole = self._around(scope)
                if whole[0] != span[0]:  # The section stands elsewhere now.
                    whole = self._elsewhere(scope) or span
                ends = [s[1] for i in around if (s := moved[i].scope) and s[1] > span[0]]
                scope = span[0], max(span[1], min([whole[1], *ends]))
            around.append(len(moved))
            moved.append(replace(heading, span=span, scope=scope))
        return tuple(moved)

    def _in_order(self, span: Span, *, exact: bool) -> Span | None:
        """A heading must read the same. A block or segment must keep some of its text."""
        new = self._around(span)
        if self.new.text[new[0] : new[1]] == self.old.text[span[0] : span[1]]:
            return new
        nodes = self._now[
            bisect_right(self._starts, span[0]) - 1 : bisect_left(self._starts, span[1])
        ]
        return new if not exact and any(same for *_, same in nodes) else None

    def _elsewhere(self, span: Span) -> Span | None:
        """Where a text node of its own has taken it, or where it has slid to within its node."""
        quote, nodes = self.old.text[span[0] : span[1]], self.old.runs_in(span)
        shift = next((self._shifts[node] for node in nodes if self._shifts[node] is not None), None)
        if shift is not None and span[0] + shift >= 0:
            start = span[0] + shift
            return (start, start + len(quote)) if self.new.text.startswith(quote, start) else None
        if len(nodes) != 1 or span == (self.old.runs[nodes[0]].start, self.old.runs[nodes[0]].end):
            return None
        first, after, _ = self._now[nodes[0]]
        start = self.new.text.find(quote, first, after)
        once = start >= 0 and self.new.text.find(quote, start + 1, after) < 0
        return (start, start + len(quote)) if once else None

    def _around(self, span: Span) -> Span:
        if not self._now:
            return 0, 0
        first = bisect_right(self._starts, span[0]) - 1
        last = max(first, bisect_left(self._starts, span[1]) - 1)
        start, start_limit, _ = self._now[first]
        last_start, end, same = self._now[last]
        start = min(start + span[0] - self._starts[first], start_limit)
        if same or span[1] < self.old.runs[last].end:
            end = min(last_start + span[1] - self._starts[last], end)
        return start, max(start, end)


def _with_fitting(places: dict[Span, Span], found: dict[Span, Span]) -> dict[Span, Span]:
    """Add each mark that was found elsewhere and stands to the others as it did."""
    olds, news = [*found, *places], [*found.values(), *places.values()]
    touched: defaultdict[Span, set[Span]] = defaultdict(set)
    for spans in (olds, news):
        for one, other, _ in overlaps(spans[: len(found)], spans):
            touched[olds[one]].add(olds[other])
    places = dict(places)
    for old, new in found.items():
        others = (other for other in touched[old] if other in places)
        if all(_relation(new, places[other]) == _relation(old, other) for other in others):
            places[old] = new
    return places


def _relation(a: Span, b: Span) -> tuple[bool, bool, bool]:
    return overlap(a, b) > 0, contains(a, b), contains(b, a)
