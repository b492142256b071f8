"""Every change a person can make to their marks. An edit names its marks by their spans."""

import secrets
from collections.abc import Sequence
from itertools import pairwise
from typing import ClassVar, Literal

from msgspec import Struct
from msgspec.structs import replace

from midashi.page import Page
from midashi.page.marks import completed
from midashi.structure import (
    AnyMark,
    Content,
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
    overlap,
    spans_in,
)
from midashi_workbench.editing import scopes
from midashi_workbench.editing.context import (
    UNCHECKED,
    EditContext,
    accepted,
    placed,
    removed,
    with_blocks,
)
from midashi_workbench.editing.rules import (
    RefusedError,
    require_fit,
    require_on_page,
    spans_of,
    with_layer,
)
from midashi_workbench.translation import N_, t


class Edit(Struct, frozen=True, kw_only=True, tag_field="do", tag=str.lower):
    seconds: float = 0.0
    """Time at work since the edit before."""
    seen: str = ""
    """The system whose suggestions were on screen."""


class LayerEdit(Edit, frozen=True):
    layer: Layer
    summary: ClassVar[str]
    """Its line in the history, where `{text}` quotes the first mark that it changed."""

    @property
    def named(self) -> Sequence[Span]:
        """The marks that it acts on. To act on a suggestion is to accept it."""
        return ()

    @property
    def claimed(self) -> Sequence[Span]:
        """The text that it marks anew. Suggestions in the way give way."""
        return ()

    def apply(self, context: EditContext, marks: Structure) -> Structure:
        """The marks after the edit, each with an id and its text. Raises `RefusedError`."""
        changed = (_completed(context.page, self.layer, m) for m in self.change(context, marks))
        return with_layer(marks, self.layer, changed)

    def change(self, context: EditContext, marks: Structure) -> Sequence[AnyMark]:
        raise NotImplementedError


class EditOfOne(LayerEdit, frozen=True):
    span: Span

    @property
    def named(self) -> Sequence[Span]:
        return (self.span,)


class EditOfSome(LayerEdit, frozen=True):
    spans: tuple[Span, ...]
    alike: bool = False
    """Also the headings of the same look, or the rest of the repeat."""

    @property
    def named(self) -> Sequence[Span]:
        return self.spans

    def targets(self, context: EditContext, marks: Structure) -> set[Span]:
        named = _require_marked(marks, self.layer, self.spans)
        if self.alike and self.layer == "repeats":
            return {b for r in marks.repeats or () if named & {*r.blocks} for b in r.blocks}
        if self.alike and self.layer == "headings":
            context.require_proposals()
            headings, look_at = marks.headings or (), context.index.look_at
            looks = {(h.kind, look_at(h.span)) for h in headings if h.span in named}
            return {h.span for h in headings if (h.kind, look_at(h.span)) in looks}
        return named


class Add(EditOfOne, frozen=True, tag="mark"):
    """Mark the selection, or what was proposed for it."""

    kind: Kind = "title"
    proposed: tuple[Span, ...] = ()
    beside: Span | None = None
    """A block of the repeat that the new block joins. Without it, a new repeat starts."""
    instead_of: tuple[Span, ...] = ()
    """What an earlier proposal for the same selection marked."""
    summary = N_("Marked “{text}”")

    @property
    def claimed(self) -> Sequence[Span]:
        return self.proposed or (self.span,)

    @property
    def named(self) -> Sequence[Span]:
        return (self.beside,) if self.beside else ()

    def change(self, context: EditContext, marks: Structure) -> Sequence[AnyMark]:
        layer, spans = self.layer, sorted(self.claimed)
        if self.proposed:
            context.require_proposals()
        if any(one[1] > other[0] for one, other in pairwise(spans)):
            raise RefusedError(t("The proposed marks overlap each other."))
        if self.instead_of:
            marks = Remove(layer, self.instead_of).apply(context, marks)
        require_fit(context.page, marks, layer, spans)

        def origin(*spans: Span) -> Origin:
            return "drawn" if spans == (self.span,) else "proposed"

        old = marks.marks(layer)
        if layer == "repeats" and self.beside:
            _require_marked(marks, layer, [self.beside])
            return [_joined(repeat, self.span, self.beside) for repeat in marks.repeats or ()]
        if layer == "repeats":
            return [*old, Repeat(blocks=tuple(spans), origin=origin(*spans))]
        if layer == "segments":
            return [*old, *(Segment(span=span, origin=origin(span)) for span in spans)]
        if layer == "content":
            return _absorbing(old, [Content(span=span, origin=origin(span)) for span in spans])
        new = [Heading(span=span, kind=self.kind, origin=origin(span)) for span in spans]
        return placed(context, marks.headings or (), new)


class Remove(EditOfSome, frozen=True):
    summary = N_("Removed “{text}”")

    def change(self, context: EditContext, marks: Structure) -> Sequence[AnyMark]:
        return removed(context, marks, self.layer, self.targets(context, marks))


class Resize(EditOfOne, frozen=True):
    """Move a mark's edges. A block takes what it grows over from its neighbours."""

    to: Span
    summary = N_("Resized “{text}”")

    @property
    def claimed(self) -> Sequence[Span]:
        return (self.to,)

    def change(self, context: EditContext, marks: Structure) -> Sequence[AnyMark]:
        _require_marked(marks, self.layer, [self.span])
        require_on_page(context.page, self.to)
        if not overlap(self.span, self.to):
            raise RefusedError(t("A mark cannot be moved off its text. Remove it and mark afresh."))
        if self.layer == "repeats":
            return self._resized_block(context, marks)
        mark = next(mark for mark in marks.marks(self.layer) if mark.span == self.span)
        others = with_layer(marks, self.layer, (m for m in marks.marks(self.layer) if m != mark))
        moved = replace(mark, span=self.to, text="")
        if isinstance(moved, Content):
            return _absorbing(others.marks("content"), [moved])
        if isinstance(moved, Heading) and moved.scope:
            scope = self.to[0], max(self.to[1], moved.scope[1])
            # The scopes that ended where it started follow its start.
            ending = (
                replace(h, scope=(h.scope[0], max(h.span[1], self.to[0])))
                if h.scope and h.scope[1] == self.span[0]
                else h
                for h in others.headings or ()
            )
            moved, others = replace(moved, scope=scope), with_layer(marks, "headings", ending)
            if any(h.scope and crosses(h.scope, scope) for h in others.headings or ()):
                raise RefusedError(t("Its scope would cross another."))
        require_fit(context.page, others, self.layer, [self.to])
        return [*others.marks(self.layer), moved]

    def _resized_block(self, context: EditContext, marks: Structure) -> list[Repeat]:
        repeats = marks.repeats or ()
        own = next(repeat for repeat in repeats if self.span in repeat.blocks)
        new, kept = [self.to], []
        for block in own.blocks:
            if not overlap(self.to, block):
                kept.append(block)
            elif block != self.span:
                new += _outside(context, block, self.to)
        if len(own.blocks) > 1 == len(new + kept):
            raise RefusedError(t("That would leave this repeat with one block."))
        others = with_layer(marks, "repeats", (repeat for repeat in repeats if repeat != own))
        require_fit(context.page, others, "repeats", new)
        return [with_blocks(own, new + kept) if repeat == own else repeat for repeat in repeats]


class SetKind(EditOfSome, frozen=True, kw_only=True):
    kind: Kind
    layer: Literal["headings"] = "headings"
    summary = N_("Changed the kind of “{text}”")

    def change(self, context: EditContext, marks: Structure) -> Sequence[AnyMark]:
        targets, kind = self.targets(context, marks), self.kind
        return [
            replace(accepted(h), kind=kind) if h.span in targets else h
            for h in marks.headings or ()
        ]


class ShiftLevel(EditOfSome, frozen=True, kw_only=True):
    by: int
    layer: Literal["headings"] = "headings"
    summary = N_("Changed the level of “{text}”")

    def change(self, context: EditContext, marks: Structure) -> Sequence[AnyMark]:
        targets, named = self.targets(context, marks), set(self.spans)
        moved = {span: span if span in named else min(named) for span in targets}
        return scopes.shifted(context.index, marks.headings or (), moved, self.by)


class EndScope(EditOfOne, frozen=True, kw_only=True):
    end: int
    layer: Literal["headings"] = "headings"
    summary = N_("Ended the scope of “{text}”")

    def change(self, context: EditContext, marks: Structure) -> Sequence[AnyMark]:
        _require_marked(marks, "headings", [self.span])
        require_on_page(context.page, (0, self.end))
        return scopes.with_scope_end(context.index, marks.headings or (), self.span, self.end)


class ProposeScopes(LayerEdit, frozen=True, kw_only=True):
    """Forget every scope, and propose them afresh."""

    layer: Literal["headings"] = "headings"
    summary = N_("Proposed all scopes afresh")

    def change(self, context: EditContext, marks: Structure) -> Sequence[AnyMark]:
        return placed(context, (), [replace(h, scope=None) for h in marks.headings or ()])


class MakeMain(EditOfOne, frozen=True, kw_only=True):
    layer: Literal["repeats"] = "repeats"
    summary = N_("Made the repeat of “{text}” the main list")

    def change(self, context: EditContext, marks: Structure) -> Sequence[AnyMark]:
        _require_marked(marks, "repeats", [self.span])
        return sorted(marks.repeats or (), key=lambda repeat: self.span not in repeat.blocks)


class Cut(LayerEdit, frozen=True, kw_only=True):
    """Start a segment at each offset, by cutting in two the segment or unmarked stretch there."""

    at: tuple[int, ...]
    layer: Literal["segments"] = "segments"
    summary = N_("Started a segment at “{text}”")

    def change(self, context: EditContext, marks: Structure) -> Sequence[AnyMark]:
        if len(self.at) > 1:
            context.require_proposals()
        for at in self.at:
            marks = with_layer(marks, "segments", self._cut(context, marks, at))
        return marks.marks("segments")

    def _cut(self, context: EditContext, marks: Structure, at: int) -> Sequence[AnyMark]:
        require_on_page(context.page, (at, at + 1))
        segments = marks.segments or ()
        around = [s for s in segments if s.span[0] <= at < s.span[1]][-1:]
        start, end = around[0].span if around else (0, len(context.page.text))
        inner = [s.span for s in segments if contains((start, end), s.span) and s not in around]
        start = max([start, *(span[1] for span in inner if span[1] <= at)])
        end = min([end, *(span[0] for span in inner if span[0] > at)])
        halves = _outside(context, (start, end), (at, at))
        if around and not inner:
            if len(halves) < 2:
                raise RefusedError(t("A segment already starts there."))
            marks = with_layer(marks, "segments", (s for s in segments if s is not around[0]))
        require_fit(context.page, marks, "segments", halves)
        origin: Origin = "drawn" if len(self.at) == 1 else "proposed"
        return [*marks.marks("segments"), *(Segment(span=half, origin=origin) for half in halves)]


class Join(EditOfSome, frozen=True, kw_only=True):
    """Make one segment of several, with all that lies between them."""

    layer: Literal["segments"] = "segments"
    summary = N_("Joined the segments at “{text}”")

    def change(self, context: EditContext, marks: Structure) -> Sequence[AnyMark]:
        targets = self.targets(context, marks)
        whole = min(start for start, _ in targets), max(end for _, end in targets)
        others = with_layer(marks, "segments", removed(context, marks, "segments", targets))
        require_fit(context.page, others, "segments", [whole])
        return [*others.marks("segments"), Segment(span=whole, origin="drawn")]


class LeaveOut(EditOfOne, frozen=True, kw_only=True):
    """Take a stretch out of the main content."""

    layer: Literal["content"] = "content"
    summary = N_("Left “{text}” out of the main content")

    def change(self, context: EditContext, marks: Structure) -> Sequence[AnyMark]:
        parts = marks.content or ()
        cut = [part for part in parts if overlap(part.span, self.span)]
        if not cut:
            raise RefusedError(t("That is not in the main content."))
        rests = [
            replace(part, span=rest, id="", text="")
            for part in cut
            for rest in _outside(context, part.span, self.span)
        ]
        return [*(part for part in parts if part not in cut), *rests]


class Check(EditOfSome, frozen=True):
    """An edit of suggestions alone: those that are named, or all if none is."""

    def suggestions(self, context: EditContext, marks: Structure) -> set[Span]:
        unchecked = [mark for mark in marks.marks(self.layer) if mark.id == UNCHECKED]
        if self.spans:
            targets = self.targets(context, marks)
            unchecked = [mark for mark in unchecked if targets.intersection(spans_in(mark))]
        if not unchecked:
            raise RefusedError(t("No such suggestion is left."))
        return {span for mark in unchecked for span in spans_in(mark)}

    @property
    def named(self) -> Sequence[Span]:
        return ()


class Accept(Check, frozen=True):
    summary = N_("Accepted “{text}”")

    def change(self, context: EditContext, marks: Structure) -> Sequence[AnyMark]:
        taken = self.suggestions(context, marks)
        return [accepted(m) if spans_in(m)[0] in taken else m for m in marks.marks(self.layer)]


class Reject(Check, frozen=True):
    summary = N_("Rejected “{text}”")

    def change(self, context: EditContext, marks: Structure) -> Sequence[AnyMark]:
        return removed(context, marks, self.layer, self.suggestions(context, marks))


def _require_marked(marks: Structure, layer: Layer, spans: Sequence[Span]) -> set[Span]:
    if not spans or not set(spans).issubset(spans_of(marks, layer)):
        raise RefusedError(t("That mark is no longer there."))
    return set(spans)


def _outside(context: EditContext, span: Span, hole: Span) -> list[Span]:
    """What is visible of a span before a hole in it, and after."""
    return [
        *filter(None, map(context.index.visible_part, [(span[0], hole[0]), (hole[1], span[1])]))
    ]


def _absorbing(old: Sequence[AnyMark], new: Sequence[Content]) -> list[AnyMark]:
    """Each new part of the content takes in those that it overlaps."""
    parts = list(old)
    for part in new:
        met = [part.span, *(other.span for other in parts if overlap(other.span, part.span))]
        whole = min(start for start, _ in met), max(end for _, end in met)
        parts = [*(other for other in parts if other.span not in met), replace(part, span=whole)]
    return parts


def _joined(repeat: Repeat, block: Span, beside: Span) -> Repeat:
    if beside not in repeat.blocks:
        return repeat
    if any(overlap(other, block) for other in repeat.blocks):
        raise RefusedError(t("That overlaps a block of this repeat. Press R to start a new one."))
    return with_blocks(repeat, [block, *repeat.blocks])


def _completed(page: Page, layer: Layer, mark: AnyMark) -> AnyMark:
    """The marks that an edit left alone stay exactly as they were."""
    if mark.id == UNCHECKED or (
        mark.id and (mark.texts if isinstance(mark, Repeat) else mark.text)
    ):
        return mark
    alone = with_layer(Structure(), layer, [mark])
    return completed(alone, page, lambda: secrets.token_hex(4)).marks(layer)[0]
