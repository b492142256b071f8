"""Apply a browser tab's numbered edits to the stored record, each exactly once.

Every edit makes one revision, even one that is refused or not understood. So no edit holds up the
next, a tab knows the number of each before it is answered, and one that arrives twice is known.
"""

import logging
from contextlib import suppress
from itertools import takewhile

import msgspec
from msgspec import Raw, Struct
from msgspec.structs import replace

from midashi.errors import MidashiError
from midashi.page import Page
from midashi.structure import Layer, Span
from midashi.wording import opening_of
from midashi_workbench.editing import edits
from midashi_workbench.editing.context import EditContext
from midashi_workbench.editing.edits import Edit, LayerEdit
from midashi_workbench.editing.rules import RefusedError, spans_of, with_layer
from midashi_workbench.editing.suggestions import edited
from midashi_workbench.editing.undoing import reverted
from midashi_workbench.store.annotations import GOLD, Annotation, Draft, State, Status, revising
from midashi_workbench.store.datasets import Dataset
from midashi_workbench.store.provenance import Provenance
from midashi_workbench.translation import N_, t

LONGEST_PAUSE = 600
"""Seconds that one edit can add to the time spent."""
REFUSED = "Refused"
"""The summary of a revision that changed nothing."""

_STATE_SUMMARIES: dict[State, str] = {
    "not started": N_("Reopened the layer"),
    "in progress": N_("Reopened the layer"),
    "done": N_("Finished the layer"),
    "skipped": N_("Skipped the layer"),
}


class ConflictError(MidashiError):
    """Someone else changed the record since the tab last saw it."""

    def __init__(self, stored: int) -> None:
        super().__init__(t("These marks were changed elsewhere, perhaps in another tab."))
        self.stored = stored
        """How many of the batch's edits were stored before that."""


class SetStatus(Edit, frozen=True):
    layer: Layer
    state: State
    reason: str = ""


class SetNote(Edit, frozen=True):
    note: str
    was: str = ""
    """The note that it was typed over."""


class Restore(Edit, frozen=True):
    """Bring back a revision's marks and statuses."""

    revision: int


class Revert(Edit, frozen=True):
    """Take back what a revision changed. That is undo, and to revert an undo is redo."""

    revision: int


AnyEdit = (
    edits.Add
    | edits.Remove
    | edits.Resize
    | edits.SetKind
    | edits.ShiftLevel
    | edits.EndScope
    | edits.ProposeScopes
    | edits.MakeMain
    | edits.Cut
    | edits.Join
    | edits.LeaveOut
    | edits.Accept
    | edits.Reject
    | SetStatus
    | SetNote
    | Restore
    | Revert
)
_DECODER = msgspec.json.Decoder(AnyEdit)


class EditBatch(Struct, frozen=True):
    tab: str
    text_sha256: str
    base: int
    """The revision that the first edit follows."""
    edits: list[Raw]
    """Each an `AnyEdit`."""


def save_batch(
    dataset: Dataset,
    page_id: str,
    author: str,
    batch: EditBatch,
    context: EditContext,
    *,
    editor: str,
    guideline: str = "",
) -> tuple[Annotation, dict[int, str]]:
    """The record as it is now on disk, and the reason for each refused edit by its revision."""
    refusals = {}
    _ask_systems(batch, context)
    with revising(dataset, page_id, author) as draft:
        if batch.text_sha256 != draft.current.text_sha256:
            raise MidashiError(t("The page's text has changed since these edits were made."))
        for raw in batch.edits[_already_stored(draft, batch) :]:
            record, number = draft.current, draft.current.revision + 1
            try:
                edit = _DECODER.decode(raw)
                record, summary, values = _applied(draft, edit, context)
            except Exception as error:
                refusals[number] = _reason(error)
                draft.advance(record, REFUSED, batch.tab)
                continue
            if author == GOLD and isinstance(edit, LayerEdit):
                made = record.provenance.get(edit.layer, Provenance()).edited_by(editor)
                record = replace(record, provenance=record.provenance | {edit.layer: made})
            seconds = round(record.seconds + min(max(edit.seconds, 0), LONGEST_PAUSE), 1)
            record = replace(record, seconds=seconds, guideline=guideline)
            draft.advance(record, summary, batch.tab, **values)
    return draft.current, refusals


def _ask_systems(batch: EditBatch, context: EditContext) -> None:
    """A system may be slow, so it answers before the workspace is locked."""
    for raw in batch.edits:
        with suppress(MidashiError, msgspec.DecodeError):
            if (system := _DECODER.decode(raw).seen) and context.suggest:
                context.suggest(system)


def _already_stored(draft: Draft, batch: EditBatch) -> int:
    """How many edits an earlier request stored. Raises if the others cannot follow them."""
    stored = draft.current
    if stored.revision == batch.base or (stored.revision > batch.base and stored.tab == batch.tab):
        return stored.revision - batch.base

    def is_ours(number: int) -> bool:
        revision = draft.revision(number)
        return revision is not None and revision.tab == batch.tab

    count = len([*takewhile(is_ours, range(batch.base + 1, batch.base + len(batch.edits) + 1))])
    if count < len(batch.edits):
        raise ConflictError(count)
    return count


def _reason(error: Exception) -> str:
    if isinstance(error, MidashiError):
        return str(error)
    if not isinstance(error, msgspec.DecodeError):
        logging.getLogger(__name__).error("An edit failed", exc_info=error)
    return t("That edit could not be applied ({cause}).", cause=error)


def _applied(
    draft: Draft, edit: AnyEdit, context: EditContext
) -> tuple[Annotation, str, dict[str, str]]:
    """The record after an edit, and its line for the history with the values for that."""
    record = draft.current
    if isinstance(edit, LayerEdit):
        changed, layer = edited(context, record, edit), edit.layer
        if record.state(layer) != "done":
            changed = replace(changed, status=record.status | {layer: Status("in progress")})
        return changed, edit.summary, _about(context.page, edit, record, changed)
    if isinstance(edit, SetStatus):
        summary = _STATE_SUMMARIES[edit.state]
        return _with_status(record, edit, context.page), summary, {"layer": edit.layer}
    if isinstance(edit, SetNote):
        return replace(record, note=_merged_note(record.note, edit)), N_("Changed the note"), {}
    earlier, values = _revision(draft, edit.revision), {"number": str(edit.revision)}
    if isinstance(edit, Revert):
        undone = reverted(context, record, _revision(draft, edit.revision - 1), earlier)
        return undone, N_("Took back revision {number}"), values
    restored = replace(earlier, note=record.note, seconds=record.seconds)
    return restored, N_("Went back to revision {number}"), values


def _about(page: Page, edit: LayerEdit, before: Annotation, after: Annotation) -> dict[str, str]:
    """The layer, the first mark that an edit was about, and how many there were."""

    def decided(record: Annotation) -> set[tuple[bool, Span]]:
        choices = record.choices.get(edit.layer)
        rejected = {(False, span) for span in choices.rejected} if choices else set()
        return rejected | {(True, span) for span in spans_of(record.marks, edit.layer)}

    spans = edit.named
    if isinstance(edit, edits.Add):
        spans = edit.claimed
    elif isinstance(edit, edits.Cut):
        spans = [(at, len(page.text)) for at in edit.at]
    elif isinstance(edit, edits.Check | edits.Remove):
        spans = sorted(span for _, span in decided(after) - decided(before))
    text = opening_of(page, spans[0], 30) if spans else ""
    return {"layer": edit.layer, "text": text, "marks": str(len(spans))}


def _revision(draft: Draft, number: int) -> Annotation:
    if (found := draft.revision(number)) is None:
        raise RefusedError(t("Revision {number} is not in the history.", number=number))
    return found


def _merged_note(stored: str, edit: SetNote) -> str:
    """What another tab has written meanwhile stays, beside what was typed here."""
    if stored in (edit.was, edit.note):
        return edit.note
    before, found, after = f"\n{stored}\n".rpartition(f"\n{edit.was}\n")
    if not (found and edit.was):
        before, after = stored, ""
    return f"{before}\n{edit.note}\n{after}".strip("\n")


def _with_status(record: Annotation, edit: SetStatus, page: Page) -> Annotation:
    marks = record.marks
    if edit.state == "skipped" and not edit.reason.strip():
        raise RefusedError(t("Give a reason for skipping."))
    if edit.state == "done":
        if not marks.has(edit.layer):
            marks = with_layer(marks, edit.layer, ())
        for repeat in marks.repeats or () if edit.layer == "repeats" else ():
            if len(repeat.blocks) < 2 and repeat.origin:
                quoted = opening_of(page, repeat.span, 30)
                raise RefusedError(
                    t("The repeat at “{text}” has one block. Add one or remove it.", text=quoted)
                )
    reason = edit.reason.strip() if edit.state == "skipped" else ""
    status = record.status | {edit.layer: Status(edit.state, reason)}
    return replace(record, marks=marks, status=status)
