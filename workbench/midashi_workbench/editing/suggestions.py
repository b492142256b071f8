"""A system's suggestions among a person's marks, and what an edit makes of both.

An edit sees the suggestions as marks, so each command that corrects a mark corrects a suggestion.
"""

import dataclasses
from collections.abc import Sequence

from msgspec.structs import replace

from midashi.scoring.spans import overlaps
from midashi.structure import AnyMark, Heading, Layer, Span, Structure, crosses, spans_in
from midashi_workbench.editing import edits, scopes
from midashi_workbench.editing.context import UNCHECKED, EditContext, accepted, placed, removed
from midashi_workbench.editing.edits import LayerEdit
from midashi_workbench.editing.rules import RefusedError, clashes, is_tangled, spans_of, with_layer
from midashi_workbench.store.annotations import Annotation, LayerChoices
from midashi_workbench.translation import t


def with_suggestions(
    context: EditContext, record: Annotation, layer: Layer, system: str
) -> Structure:
    """The marks as they would be if every open suggestion were accepted."""
    marks, choices = record.marks, record.choices.get(layer, LayerChoices())
    answer = _answer(context, marks, layer, system)
    suggested, marked = spans_of(answer, layer), set(spans_of(marks, layer))
    # Its own marks, once accepted, stand in the way of none of a system's others.
    own = list(marked.difference(suggested))
    closed = {*choices.rejected, *_in_the_way(layer, suggested, own)}
    closed |= {suggested[at] for at in clashes(marks, layer, suggested)}
    unchecked = [
        replace(mark, id=UNCHECKED, origin="suggested", suggested_by=system)
        for mark in answer.marks(layer)
        if closed.isdisjoint(spans_in(mark))
    ]
    if not unchecked:
        return marks
    if layer != "headings":
        together = [*marks.marks(layer), *unchecked]
        if layer == "repeats" and together[0].suggested_by and not choices.fixed_main:
            # The system's main list stays that, in whichever order its repeats are accepted.
            together.sort(key=lambda repeat: spans_in(repeat) != spans_in(answer.marks(layer)[0]))
        return with_layer(marks, layer, together)

    old = marks.headings or ()
    new = [mark for mark in unchecked if isinstance(mark, Heading)]
    left = {scope[0]: scope for scope in choices.suggested_scopes if choices.system == system}
    if all(heading.span[0] in left for heading in new):
        new_as_left = [replace(heading, scope=left[heading.span[0]]) for heading in new]
        as_left = with_layer(marks, layer, [*old, *new_as_left])
        if not is_tangled(as_left, layer):
            return as_left
    guide = scopes.without(context.index, answer.headings or (), closed - marked)
    new = [replace(heading, scope=None) for heading in new]
    return with_layer(marks, layer, placed(context, old, new, guide))


def edited(context: EditContext, record: Annotation, edit: LayerEdit) -> Annotation:
    """The record with its marks and choices after an edit. Raises `RefusedError`."""
    layer, choices = edit.layer, record.choices.get(edit.layer, LayerChoices())
    context = dataclasses.replace(context, fixed_scopes=frozenset(choices.fixed_scopes))
    before = with_suggestions(context, record, layer, edit.seen) if edit.seen else record.marks
    after = edit.apply(context, _readied(context, before, edit))

    unchecked = [mark for mark in after.marks(layer) if mark.id == UNCHECKED]
    # Tracing a suggestion by hand flatters its system as much as accepting it does.
    shown = {span for m in before.marks(layer) if m.id == UNCHECKED for span in spans_in(m)}
    kept = [
        replace(mark, origin="suggested", suggested_by=edit.seen)
        if shown.issuperset(spans_in(mark))
        else mark
        for mark in after.marks(layer)
        if mark.id != UNCHECKED
    ]
    marks = with_layer(after, layer, kept)

    rejected = {*choices.rejected, *spans_of(before, layer)} - {*spans_of(after, layer)}
    fixed = dict(() if isinstance(edit, edits.ProposeScopes) else choices.fixed_scopes)
    if isinstance(edit, edits.EndScope):
        fixed[edit.span[0]] = edit.end
    starts = {mark.span[0] for mark in kept}
    left = tuple(mark.scope for mark in unchecked if isinstance(mark, Heading) and mark.scope)
    choices = LayerChoices(
        rejected=tuple(sorted(rejected)),
        fixed_scopes=tuple(scope for scope in sorted(fixed.items()) if scope[0] in starts),
        fixed_main=choices.fixed_main or isinstance(edit, edits.MakeMain),
        system=edit.seen if left else "",
        suggested_scopes=left,
    )
    return with_choices(replace(record, marks=marks), layer, choices)


def with_choices(record: Annotation, layer: Layer, choices: LayerChoices) -> Annotation:
    by_layer = record.choices | {layer: choices}
    return replace(record, choices={k: v for k, v in by_layer.items() if v != LayerChoices()})


def _answer(context: EditContext, marks: Structure, layer: Layer, system: str) -> Structure:
    """The part of a system's answer that these marks could take."""
    if context.suggest is None:
        raise RefusedError(t("Suggestions are off in this task."))
    answer = context.suggest(system)
    found: Sequence[AnyMark] = answer.leaf_segments if layer == "segments" else answer.marks(layer)
    if layer == "headings" and marks.titles_only:
        found = [heading for heading in answer.headings or () if heading.kind == "title"]
    if layer == "repeats" and marks.main_repeat_only:
        found = found[:1]
    return with_layer(Structure(), layer, found)


def _readied(context: EditContext, marks: Structure, edit: LayerEdit) -> Structure:
    """The suggestions that an edit names are accepted, and those in its way are gone."""
    layer, named = edit.layer, set(edit.named)
    taken = (accepted(m) if named & {*spans_in(m)} else m for m in marks.marks(layer))
    marks = with_layer(marks, layer, taken)
    unchecked = [spans_in(mark) for mark in marks.marks(layer) if mark.id == UNCHECKED]
    blocking = _in_the_way(layer, [span for spans in unchecked for span in spans], edit.claimed)
    gone = {span for spans in unchecked if blocking.intersection(spans) for span in spans}
    return with_layer(marks, layer, removed(context, marks, layer, gone)) if gone else marks


def _in_the_way(layer: Layer, suggested: Sequence[Span], marked: Sequence[Span]) -> set[Span]:
    """The suggested spans that marks answer otherwise. Only repeats are suggested within marks."""

    def nest(one: Span, other: Span) -> bool:
        smaller, larger = sorted((one[1] - one[0], other[1] - other[0]))
        return layer == "repeats" and not crosses(one, other) and 2 * smaller <= larger

    pairs = ((suggested[a], marked[b]) for a, b, _ in overlaps(suggested, marked))
    return {span for span, other in pairs if not nest(span, other)}
