"""Accepting, rejecting and correcting what a system suggests."""

import random
from contextlib import suppress
from itertools import permutations

import pytest
from msgspec.structs import replace

from midashi.structure import LAYERS, Content, Heading, Repeat, Segment, Structure, heading_levels
from midashi_workbench.editing import edits
from midashi_workbench.editing.context import UNCHECKED, EditContext
from midashi_workbench.editing.outline import outline
from midashi_workbench.editing.rules import RefusedError, is_tangled, spans_of
from midashi_workbench.editing.suggestions import edited, with_suggestions
from midashi_workbench.editing.undoing import reverted
from midashi_workbench.store.annotations import Annotation
from tests.annotate.test_edits import PAGE, any_edit, at

SECTIONS = {"𠮷野": "Within", "Green": "Ground", "Brewing": "Caution", "Delivery": "Within"}
TEAS = at("Sencha", "Steamed"), at("Gyokuro", "Grown"), at("Matcha", "Ground")
ANSWER = Structure(
    headings=tuple(Heading(span=at(a), scope=at(a, b)) for a, b in SECTIONS.items()),
    repeats=(Repeat(blocks=TEAS), Repeat(blocks=(at("Brewing"), at("Delivery")))),
    segments=(Segment(span=at("Logo", "We have")), Segment(span=at("Green", "All rights"))),
    content=(Content(span=at("𠮷野", "All rights")),),
)
CONTEXT = EditContext(PAGE, suggest=lambda system: ANSWER)
BLANK = Annotation(text_sha256=PAGE.text_sha256)


def after(*steps, record=BLANK, seen="system"):
    for step in steps:
        record = edited(CONTEXT, record, replace(step, seen=seen))
    return record


def shown(record, layer="headings"):
    rows = outline(PAGE, with_suggestions(CONTEXT, record, layer, "system"), layer)
    return [f"{row.level} {row.text.split()[0]}{'?' * row.suggested}" for row in rows]


def accept(*texts):
    return edits.Accept("headings", tuple(map(at, texts)))


def test_levels_and_scopes_are_the_systems_in_whatever_order_they_are_accepted():
    assert shown(after(accept("𠮷野"))) == ["1 𠮷野", "2 Green?", "2 Brewing?", "2 Delivery?"]
    for order in permutations(SECTIONS):
        headings = after(*map(accept, order)).marks.headings
        assert [h.scope for h in headings] == [h.scope for h in ANSWER.headings]
        assert {(h.origin, h.suggested_by) for h in headings} == {("suggested", "system")}


def test_what_was_rejected_removed_or_corrected_does_not_come_back():
    record = after(
        edits.Reject("headings", (at("Brewing"),)),
        accept("Delivery"),
        edits.Remove("headings", (at("Delivery"),)),
        edits.Resize("headings", at("𠮷野"), at("Logo", "𠮷野")),
        accept(),
    )
    assert shown(record) == ["1 Logo", "2 Green"]
    assert record.marks.headings[1].scope == at("Green", "Within")
    with pytest.raises(RefusedError, match="No such suggestion"):
        after(accept(), record=record)


def test_a_corrected_level_holds_for_the_suggestions_around_it():
    record = after(edits.ShiftLevel(spans=(at("Brewing"),), by=1))
    assert shown(record) == ["1 𠮷野?", "2 Green?", "3 Brewing", "2 Delivery?"]
    assert heading_levels(after(accept(), record=record).marks.headings) == [1, 2, 3, 2]


def test_a_heading_marked_beforehand_does_not_swallow_its_suggested_siblings():
    record = after(edits.Add("headings", at("Green")), seen="")
    assert shown(record) == ["1 𠮷野?", "2 Green", "2 Brewing?", "2 Delivery?"]
    assert record.marks.headings[0].origin == "drawn"


def test_the_main_list_stays_first_until_another_is_chosen():
    record = after(edits.Accept("repeats", (at("Brewing"),)))
    assert after(edits.Accept("repeats", ()), record=record).marks.repeats[0].blocks == TEAS
    record = after(edits.MakeMain(span=at("Brewing")), edits.Accept("repeats", ()), record=record)
    assert record.marks.repeats[1].blocks == TEAS


@pytest.mark.parametrize(
    ("correction", "expected"),
    [
        (edits.Remove("repeats", TEAS[:1]), [*TEAS[1:], at("Brewing"), at("Delivery")]),
        (
            edits.Cut(at=at("Delivery")[:1]),
            [at("Logo", "We have"), at("Green", "Caution"), at("Delivery", "All rights")],
        ),
        (edits.Join(spans=tuple(spans_of(ANSWER, "segments"))), [at("Logo", "All rights")]),
        (
            edits.LeaveOut(span=at("Brewing", "Caution")),
            [at("𠮷野", "Ground"), at("Delivery", "All")],
        ),
    ],
)
def test_one_edit_corrects_a_suggestion_on_any_layer(correction, expected):
    record, layer = after(correction), correction.layer
    together = with_suggestions(CONTEXT, record, layer, "system")
    assert spans_of(together, layer) == expected
    assert record.marks.marks(layer)
    assert all(mark.id != UNCHECKED for mark in record.marks.marks(layer))


def test_a_task_without_suggestions_refuses_them():
    with pytest.raises(RefusedError, match="Suggestions are off"):
        edited(EditContext(PAGE), BLANK, replace(accept(), seen="system"))


def test_no_edit_or_undo_among_suggestions_tangles_the_marks():
    chance = random.Random(0)
    for step in range(4000):
        if step % 25 == 0:
            records = [BLANK]
        record, layer = records[-1], chance.choice(LAYERS)
        together = with_suggestions(CONTEXT, record, layer, "system")
        some = tuple(chance.sample(spans_of(together, layer) or [(0, 1)], 1))
        checks = edits.Accept(layer, some), edits.Reject(layer, some)
        edit = chance.choice([*checks, *[any_edit(chance, together)] * 6])
        with suppress(RefusedError):
            if len(records) > 2 and chance.random() < 0.15:
                at = chance.randrange(len(records) - 1)
                records.append(reverted(CONTEXT, record, *records[at : at + 2]))
            else:
                records.append(
                    after(edit, record=record, seen=chance.choice(["system"] * 3 + [""]))
                )
        assert not is_tangled(together, layer)
        for layer in LAYERS:
            assert not is_tangled(records[-1].marks, layer)
            assert all(mark.id not in ("", UNCHECKED) for mark in records[-1].marks.marks(layer))
