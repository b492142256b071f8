"""Take back what one revision changed, and keep what another tab has changed since."""

from collections.abc import Hashable

from msgspec.structs import replace

from midashi.structure import LAYERS, AnyMark, Heading, Layer, Structure
from midashi_workbench.editing.context import EditContext, placed, removed
from midashi_workbench.editing.rules import RefusedError, is_tangled, require_fit, with_layer
from midashi_workbench.editing.suggestions import with_choices
from midashi_workbench.store.annotations import Annotation, LayerChoices, Status
from midashi_workbench.translation import t


def reverted(
    context: EditContext, record: Annotation, before: Annotation, after: Annotation
) -> Annotation:
    """The record without the step from `before` to `after`. The note and the time spent stay."""
    if _work(record) == _work(after):
        return replace(before, note=record.note, seconds=record.seconds)
    marks, status = record.marks, dict(record.status)
    for layer in LAYERS:
        marks = _marks_reverted(context, marks, before.marks, after.marks, layer)
        if before.status.get(layer) != after.status.get(layer) == status.get(layer):
            begun = Status("in progress" if marks.marks(layer) else "not started")
            status[layer] = before.status.get(layer, begun)
        old, new, now = (
            each.choices.get(layer, LayerChoices()) for each in (before, after, record)
        )
        if now != new:
            was, became = set(old.rejected), set(new.rejected)
            rejected = {*now.rejected} - (became - was) | (was - became)
            old = now if old == new else replace(now, rejected=tuple(sorted(rejected)))
        record = with_choices(record, layer, old)
    return replace(record, marks=marks, status=status)


def _work(record: Annotation) -> object:
    return record.marks, record.status, record.choices, record.provenance


def _marks_reverted(
    context: EditContext, marks: Structure, before: Structure, after: Structure, layer: Layer
) -> Structure:
    if before.marks(layer) == after.marks(layer):
        return marks
    if marks.marks(layer) == after.marks(layer):
        return replace(marks, **{layer: getattr(before, layer)})
    # Headings that come and go move the scopes around them, and do so again on the way back.
    placing = layer == "headings" and len(before.marks(layer)) != len(after.marks(layer))

    def keyed(structure: Structure) -> dict[Hashable, AnyMark]:
        return {mark.span if placing else mark: mark for mark in structure.marks(layer)}

    old, new, now = keyed(before), keyed(after), keyed(marks)
    added, lost = new.keys() - old.keys(), [old[key] for key in old if key not in new]
    if added <= now.keys() and (added or lost):
        if placing:
            gone = {new[key].span for key in added}
            marks = with_layer(marks, layer, removed(context, marks, layer, gone))
            require_fit(context.page, marks, layer, [mark.span for mark in lost])
            back = [replace(mark, scope=None) for mark in lost if isinstance(mark, Heading)]
            return with_layer(marks, layer, placed(context, marks.headings or (), back))
        marks = with_layer(marks, layer, [*(now[key] for key in now if key not in added), *lost])
        if not is_tangled(marks, layer):
            return marks
    raise RefusedError(
        t("That cannot be taken back: those marks have since been changed elsewhere. See History.")
    )
