"""Every change a person can make to their marks. Marks are named by their spans."""

import secrets
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from msgspec import Struct
from msgspec.structs import replace

from midashi.page import Page
from midashi.structure import (
    AnyMark,
    Heading,
    Kind,
    Layer,
    Origin,
    Repeat,
    Segment,
    Span,
    Structure,
    contains,
    crosses,
    outer_first,
    overlap,
    spans_in,
)
from midashi.wording import opening_of
from midashi_workbench.editing import scopes
from midashi_workbench.editing.proposals import proposals
from midashi_workbench.editing.rules import (
    NOUNS,
    RefusedError,
    clashes,
    require_fit,
    require_on_page,
    spans_of,
)
from midashi_workbench.editing.survey import Survey, survey_of


@dataclass(frozen=True)
class Desk:
    """The page being marked, and the help that its task allows."""

    page: Page
    proposing: bool = True
    suggest: Callable[[str], Structure] | None = None
    """Gives a system's answer, by its name."""

    @property
    def survey(self) -> Survey:
        return survey_of(self.page)

    def require_proposals(self) -> None:
        if not self.proposing:
            raise RefusedError("Proposals are off in this task.")


class Edit(Struct, frozen=True, kw_only=True, tag_field="do", tag=str.lower):
    seconds: float = 0.0
    """Time at work since the edit before."""
    seen: str = ""
    """The system whose suggestions were on screen."""


class LayerEdit(Edit, frozen=True):
    layer: Layer

    def apply(self, desk: Desk, marks: Structure) -> Structure:
        """The marks after the edit, each with an id and its text. Raises `RefusedError`."""
        changed = list(self.change(desk, marks))
        if self.seen and desk.suggest:
            # Tracing a suggestion by hand flatters its system as much as accepting it does.
            shown = set(spans_of(desk.suggest(self.seen), self.layer))
            changed = [
                _suggested(mark, self.seen) if _is_new_among(mark, shown) else mark
                for mark in changed
            ]
        changed = [_completed(desk.page, mark) for mark in changed]
        if self.layer != "repeats":
            changed.sort(key=lambda mark: outer_first(mark.span))
        return _with_layer(marks, self.layer, changed)

    def change(self, desk: Desk, marks: Structure) -> Sequence[AnyMark]:
        raise NotImplementedError


class Mark(LayerEdit, frozen=True):
    """One heading, segment or block. Marking a heading again changes its kind."""

    span: Span
    kind: Kind = "title"
    beside: Span | None = None
    """A block of the repeat that the new block joins. Without it, a new repeat starts."""

    def change(self, desk: Desk, marks: Structure) -> Sequence[AnyMark]:
        if self.layer == "headings" and self.span in spans_of(marks, "headings"):
            return [
                replace(heading, kind=self.kind) if heading.span == self.span else heading
                for heading in marks.headings or ()
            ]
        require_fit(desk.page, marks, self.layer, [self.span])
        if self.layer == "repeats" and self.beside in spans_of(marks, "repeats"):
            return [_joined(repeat, self.span, self.beside) for repeat in marks.repeats or ()]
        return _added(desk, marks, self.layer, [self.span], self.kind, drawn=self.span)


class MarkAlike(LayerEdit, frozen=True):
    """One of the proposals for an example: its look-alike lines, or its whole repeat."""

    span: Span
    kind: Kind = "title"
    choice: int = 0

    def change(self, desk: Desk, marks: Structure) -> Sequence[AnyMark]:
        desk.require_proposals()
        require_on_page(desk.page, self.span)
        offered = proposals(desk.page, marks, self.layer, self.span)
        if not 0 <= self.choice < len(offered):
            require_fit(desk.page, marks, self.layer, [self.span])
            raise RefusedError("Nothing like that was found. Select a whole block, or mark singly.")
        return _added(desk, marks, self.layer, offered[self.choice].spans, self.kind, self.span)


class Remove(LayerEdit, frozen=True):
    spans: tuple[Span, ...]
    alike: bool = False
    """Also the headings of the same look, or the rest of the repeat."""

    def change(self, desk: Desk, marks: Structure) -> Sequence[AnyMark]:
        gone = _targets(desk, marks, self.layer, self.spans, self.alike)
        if self.layer == "headings":
            return scopes.without(desk.survey, marks.headings or (), gone)
        if self.layer == "segments":
            return [segment for segment in marks.segments or () if segment.span not in gone]
        left = (_with_blocks(r, {*r.blocks} - gone) for r in marks.repeats or ())
        return [repeat for repeat in left if repeat.blocks]


class Resize(LayerEdit, frozen=True):
    """Move a mark's edges. A block takes what it grows over from its neighbours."""

    span: Span
    to: Span

    def change(self, desk: Desk, marks: Structure) -> Sequence[AnyMark]:
        _targets(desk, marks, self.layer, [self.span])
        require_on_page(desk.page, self.to)
        if not overlap(self.span, self.to):
            raise RefusedError("A mark cannot be moved off its text. Remove it and mark afresh.")
        if self.layer == "repeats":
            return self._resized_block(desk, marks)
        mark = next(mark for mark in marks.marks(self.layer) if mark.span == self.span)
        others = _with_layer(marks, self.layer, (m for m in marks.marks(self.layer) if m != mark))
        moved = replace(mark, span=self.to, text="")
        if isinstance(moved, Heading) and moved.scope:
            scope = self.to[0], max(self.to[1], moved.scope[1])
            # The scopes that ended where it started follow its start.
            ending = (
                replace(h, scope=(h.scope[0], max(h.span[1], self.to[0])))
                if h.scope and h.scope[1] == self.span[0]
                else h
                for h in others.headings or ()
            )
            moved, others = replace(moved, scope=scope), _with_layer(marks, "headings", ending)
            if any(h.scope and crosses(h.scope, scope) for h in others.headings or ()):
                raise RefusedError("Its scope would cross another.")
        require_fit(desk.page, others, self.layer, [self.to])
        return [*others.marks(self.layer), moved]

    def _resized_block(self, desk: Desk, marks: Structure) -> list[Repeat]:
        repeats = marks.repeats or ()
        own = next(repeat for repeat in repeats if self.span in repeat.blocks)
        new, kept = [self.to], []
        for start, end in own.blocks:
            if (start, end) == self.span or contains(self.to, (start, end)):
                continue
            if not overlap(self.to, (start, end)):
                kept.append((start, end))
            elif rest := desk.survey.visible_part(
                (start, self.to[0]) if start < self.to[0] else (self.to[1], end)
            ):
                new.append(rest)
        others = _with_layer(marks, "repeats", (repeat for repeat in repeats if repeat != own))
        require_fit(desk.page, others, "repeats", new)
        return [_with_blocks(own, new + kept) if repeat == own else repeat for repeat in repeats]


class ShiftLevel(LayerEdit, frozen=True, kw_only=True):
    spans: tuple[Span, ...]
    by: int
    alike: bool = False
    layer: Literal["headings"] = "headings"

    def change(self, desk: Desk, marks: Structure) -> Sequence[AnyMark]:
        chosen = _targets(desk, marks, "headings", self.spans)
        alike = _targets(desk, marks, "headings", self.spans, self.alike)
        moved = {span: span if span in chosen else min(chosen) for span in alike}
        return scopes.shifted(desk.survey, marks.headings or (), moved, self.by)


class EndScope(LayerEdit, frozen=True, kw_only=True):
    span: Span
    end: int
    layer: Literal["headings"] = "headings"

    def change(self, desk: Desk, marks: Structure) -> Sequence[AnyMark]:
        _targets(desk, marks, "headings", [self.span])
        require_on_page(desk.page, (0, self.end))
        return scopes.with_scope_end(desk.survey, marks.headings or (), self.span, self.end)


class ProposeScopes(LayerEdit, frozen=True, kw_only=True):
    """Forget every scope, and propose them afresh."""

    layer: Literal["headings"] = "headings"

    def change(self, desk: Desk, marks: Structure) -> Sequence[AnyMark]:
        return _placed(desk, (), [replace(h, scope=None) for h in marks.headings or ()])


class MakeMain(LayerEdit, frozen=True, kw_only=True):
    span: Span
    layer: Literal["repeats"] = "repeats"

    def change(self, desk: Desk, marks: Structure) -> Sequence[AnyMark]:
        _targets(desk, marks, "repeats", [self.span])
        return sorted(marks.repeats or (), key=lambda repeat: self.span not in repeat.blocks)


class Cut(LayerEdit, frozen=True, kw_only=True):
    """Start a segment here, by cutting in two the segment or unmarked stretch around it."""

    at: int
    layer: Literal["segments"] = "segments"

    def change(self, desk: Desk, marks: Structure) -> Sequence[AnyMark]:
        segments = marks.segments or ()
        around = [s for s in segments if s.span[0] <= self.at < s.span[1]][-1:]
        start, end = around[0].span if around else (0, len(desk.page.text))
        inner = [s.span for s in segments if s not in around and contains((start, end), s.span)]
        start = max([start, *(span[1] for span in inner if span[1] <= self.at)])
        end = min([end, *(span[0] for span in inner if span[0] > self.at)])
        halves = [*filter(None, map(desk.survey.visible_part, [(start, self.at), (self.at, end)]))]
        if around and not inner:
            if len(halves) < 2:
                raise RefusedError("A segment already starts there.")
            marks = _with_layer(marks, "segments", (s for s in segments if s not in around))
        require_fit(desk.page, marks, "segments", halves)
        return [*marks.marks("segments"), *(Segment(span=half, origin="drawn") for half in halves)]


class Accept(LayerEdit, frozen=True):
    """A system's suggestion that has this span or block, or all that the layer has room for."""

    system: str
    span: Span | None = None

    def change(self, desk: Desk, marks: Structure) -> Sequence[AnyMark]:
        if desk.suggest is None:
            raise RefusedError("Suggestions are off in this task.")
        taken = [
            _suggested(mark, self.system)
            for mark in open_suggestions(marks, self.layer, desk.suggest(self.system))
            if self.span is None or self.span in spans_in(mark)
        ]
        if not taken:
            raise RefusedError("No such suggestion is left.")
        old = marks.marks(self.layer)
        new = [mark for mark in taken if isinstance(mark, Heading)]
        old_scopes = [Segment(span=h.scope or h.span) for h in marks.headings or ()]
        new_scopes = [heading.scope or heading.span for heading in new]
        if clashes(Structure(segments=tuple(old_scopes)), "segments", new_scopes):
            return _placed(desk, marks.headings or (), [replace(h, scope=None) for h in new])
        return [*old, *taken]


def open_suggestions(marks: Structure, layer: Layer, answer: Structure) -> list[AnyMark]:
    """The marks of a system's answer that are not there yet and cross none that are."""
    spans = spans_of(answer, layer)
    refused = {spans[index] for index in clashes(marks, layer, spans)}
    return [mark for mark in answer.marks(layer) if refused.isdisjoint(spans_in(mark))]


def _added(
    desk: Desk, marks: Structure, layer: Layer, spans: Sequence[Span], kind: Kind, drawn: Span
) -> Sequence[AnyMark]:
    def origin(*spans: Span) -> Origin:
        return "drawn" if spans == (drawn,) else "proposed"

    if layer == "repeats":
        return [*marks.marks(layer), Repeat(blocks=tuple(spans), origin=origin(*spans))]
    if layer == "segments":
        return [*marks.marks(layer), *(Segment(span=span, origin=origin(span)) for span in spans)]
    old = marks.headings or ()
    new = [Heading(span=span, kind=kind, origin=origin(span)) for span in spans]
    if old and all(heading.scope is None for heading in old):
        return [*old, *new]  # Gold without scopes does not gain a few by accident.
    return _placed(desk, old, new)


def _placed(desk: Desk, old: Sequence[Heading], new: Sequence[Heading]) -> list[Heading]:
    place = scopes.with_proposed if desk.proposing and desk.page.lines else scopes.with_siblings
    return place(desk.survey, old, new)


def _targets(
    desk: Desk, marks: Structure, layer: Layer, spans: Sequence[Span], alike: bool = False
) -> set[Span]:
    """The marked spans among `spans`, and on request those like them."""
    marked = spans_of(marks, layer)
    targets = set(spans).intersection(marked)
    if not targets:
        raise RefusedError(f"There is no {NOUNS[layer]} there.")
    if alike and layer == "repeats":
        return {b for r in marks.repeats or () if targets & {*r.blocks} for b in r.blocks}
    if alike and layer == "headings":
        desk.require_proposals()
        looks = {desk.survey.look_at(span) for span in targets}
        return {span for span in marked if desk.survey.look_at(span) in looks}
    return targets


def _joined(repeat: Repeat, block: Span, beside: Span) -> Repeat:
    if beside not in repeat.blocks:
        return repeat
    if any(contains(other, block) for other in repeat.blocks):
        raise RefusedError("That lies inside a block of this repeat. Start a new repeat for it.")
    return _with_blocks(repeat, [block, *(b for b in repeat.blocks if not contains(block, b))])


def _with_blocks(repeat: Repeat, blocks: Iterable[Span]) -> Repeat:
    ordered = tuple(sorted(blocks))
    return repeat if ordered == repeat.blocks else replace(repeat, blocks=ordered, texts=())


def _with_layer(marks: Structure, layer: Layer, changed: Iterable[AnyMark]) -> Structure:
    return replace(marks, **{layer: tuple(changed)})


def _is_new_among(mark: AnyMark, spans: set[Span]) -> bool:
    return not mark.id and mark.origin is not None and spans.issuperset(spans_in(mark))


def _suggested(mark: AnyMark, system: str) -> AnyMark:
    return replace(mark, id="", origin="suggested", suggested_by=system, reason=None)


def _completed(page: Page, mark: AnyMark) -> AnyMark:
    missing: dict[str, Any] = {} if mark.id else {"id": secrets.token_hex(4)}
    if isinstance(mark, Repeat):
        if not mark.texts:
            missing["texts"] = tuple(opening_of(page, block) for block in mark.blocks)
    elif not mark.text:
        missing["text"] = opening_of(page, mark.span)
    return replace(mark, **missing) if missing else mark
