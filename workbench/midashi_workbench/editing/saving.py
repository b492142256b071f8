"""Apply a browser tab's numbered edits to the stored record, each exactly once.

Every edit makes one revision, even a refused one. So a tab knows the number of each edit before it
is answered, a batch that arrives twice is recognised, and undo is a return to a revision.
"""

from msgspec import Struct
from msgspec.structs import replace

from midashi.errors import MidashiError
from midashi.structure import Layer
from midashi.wording import opening_of
from midashi_workbench.editing import edits
from midashi_workbench.editing.edits import Desk, Edit, LayerEdit
from midashi_workbench.editing.rules import NOUNS, RefusedError, spans_of
from midashi_workbench.store.annotations import GOLD, Annotation, Draft, State, Status, revising
from midashi_workbench.store.datasets import Dataset
from midashi_workbench.store.provenance import Provenance

LONGEST_PAUSE = 600
"""Seconds that one edit can add to the time spent."""


class ConflictError(MidashiError):
    """Someone else changed the record since the tab last saw it."""


class SetStatus(Edit, frozen=True):
    layer: Layer
    state: State
    reason: str = ""


class SetNote(Edit, frozen=True):
    note: str


class Restore(Edit, frozen=True):
    """Bring back a revision's marks and statuses: undo, redo, or a choice from the history."""

    revision: int


AnyEdit = (
    edits.Mark
    | edits.MarkAlike
    | edits.Remove
    | edits.Resize
    | edits.ShiftLevel
    | edits.EndScope
    | edits.ProposeScopes
    | edits.MakeMain
    | edits.Cut
    | edits.Accept
    | SetStatus
    | SetNote
    | Restore
)


class Batch(Struct, frozen=True):
    tab: str
    text_sha256: str
    base: int
    """The revision that the first edit follows."""
    edits: list[AnyEdit]


def save_batch(
    dataset: Dataset,
    page_id: str,
    author: str,
    batch: Batch,
    desk: Desk,
    *,
    editor: str,
    guideline: str = "",
) -> tuple[Annotation, dict[int, str]]:
    """The record as it is now on disk, and the reason for each refused edit by its revision."""
    refusals = {}
    with revising(dataset, page_id, author) as draft:
        stored = draft.current
        applied = stored.revision - batch.base
        if batch.text_sha256 != stored.text_sha256:
            raise MidashiError(f"Page {page_id} has changed since these edits were made.")
        if applied < 0 or (applied > 0 and stored.tab != batch.tab):
            raise ConflictError("These marks were changed elsewhere, perhaps in another tab.")
        for edit in batch.edits[applied:]:
            record = draft.current
            try:
                record, summary = _edited(draft, edit, desk)
            except MidashiError as refusal:
                refusals[record.revision + 1], summary = str(refusal), "Refused"
            else:
                record = replace(record, guideline=guideline)
                if author == GOLD and isinstance(edit, LayerEdit):
                    made = record.provenance.get(edit.layer, Provenance()).edited_by(editor)
                    record = replace(record, provenance=record.provenance | {edit.layer: made})
            seconds = round(record.seconds + min(max(edit.seconds, 0), LONGEST_PAUSE), 1)
            draft.advance(replace(record, seconds=seconds), summary, batch.tab)
    return draft.current, refusals


def _edited(draft: Draft, edit: AnyEdit, desk: Desk) -> tuple[Annotation, str]:
    """The record after an edit, and a line for the history."""
    record = draft.current
    if isinstance(edit, LayerEdit):
        marks, layer = edit.apply(desk, record.marks), edit.layer
        status = record.status
        if record.state(layer) != "done":
            status = status | {layer: Status("in progress")}
        gain = len(spans_of(marks, layer)) - len(spans_of(record.marks, layer))
        noun = NOUNS[layer] + ("" if abs(gain) == 1 else "s")
        verb = "Marked" if gain > 0 else "Removed"
        summary = f"{verb} {abs(gain)} {noun}" if gain else f"Adjusted {layer}"
        return replace(record, marks=marks, status=status), summary
    if isinstance(edit, SetStatus):
        return _with_status(record, edit, desk), f"{edit.layer.capitalize()}: {edit.state}"
    if isinstance(edit, SetNote):
        return replace(record, note=edit.note), "Changed the note"
    earlier = draft.revision(edit.revision)
    if earlier is None:
        raise RefusedError(f"Revision {edit.revision} is not in the history.")
    restored = replace(earlier, note=record.note, seconds=record.seconds)
    return restored, f"Went back to revision {edit.revision}"


def _with_status(record: Annotation, edit: SetStatus, desk: Desk) -> Annotation:
    marks = record.marks
    if edit.state == "skipped" and not edit.reason.strip():
        raise RefusedError("Give a reason for skipping.")
    if edit.state == "done":
        marks = replace(marks, **{edit.layer: marks.marks(edit.layer)})
        for repeat in marks.repeats or () if edit.layer == "repeats" else ():
            if len(repeat.blocks) < 2 and repeat.origin:
                quoted = opening_of(desk.page, repeat.span, 30)
                raise RefusedError(f"The repeat at “{quoted}” has one block. Add one or remove it.")
    reason = edit.reason.strip() if edit.state == "skipped" else ""
    status = record.status | {edit.layer: Status(edit.state, reason)}
    return replace(record, marks=marks, status=status)
