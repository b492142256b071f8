"""Numbered edits and the history that they leave."""

import msgspec
import pytest
from msgspec.structs import replace

from midashi.structure import Heading, Structure
from midashi_workbench.editing.context import EditContext
from midashi_workbench.editing.edits import Add, EndScope, Remove, Resize
from midashi_workbench.editing.saving import (
    ConflictError,
    EditBatch,
    Restore,
    Revert,
    SetNote,
    SetStatus,
    save_batch,
)
from midashi_workbench.editing.whose_marks import gold_author, gold_uses
from midashi_workbench.store.annotations import (
    GOLD,
    annotation_path,
    read_annotation,
    revising,
    update_annotation,
)
from midashi_workbench.store.provenance import in_words
from tests.annotate.screen import dataset_of, numbered_lines
from tests.datasets import write_gold


@pytest.fixture
def dataset(workspace, tmp_path):
    return dataset_of(workspace, tmp_path, lines=numbered_lines(400))


def save(dataset, base, *edits, tab="tab", author="me"):
    sent = [msgspec.Raw(msgspec.json.encode(edit)) for edit in edits]
    batch = EditBatch(tab, dataset.entry("lines").text_sha256, base, sent)
    return save_batch(
        dataset, "lines", author, batch, EditContext(dataset.page("lines")), editor="me"
    )


def line(dataset, index):
    return dataset.page("lines").lines[index].span


def marking(dataset, *indexes):
    return [Add("headings", line(dataset, index)) for index in indexes]


def log_of(dataset):
    return annotation_path(dataset, "lines", "me").parent / "revisions" / "me.jsonl"


def counts_by_revision(dataset, author="me"):
    with revising(dataset, "lines", author) as draft:
        numbers = [revision.number for revision in draft.history()]
        return {n: len(draft.revision(n).marks.marks("headings")) for n in numbers}


def test_a_batch_that_overlaps_the_last_is_applied_once(dataset):
    save(dataset, 0, *marking(dataset, 0, 1))
    outside = Add("headings", (0, 10**6))
    record, refusals = save(dataset, 0, *marking(dataset, 0, 1, 2), outside, Restore(2))
    assert list(refusals) == [4]
    assert counts_by_revision(dataset) == {1: 1, 2: 2, 3: 3, 4: 3, 5: 2}
    assert save(dataset, 0, *marking(dataset, 0))[0] == record


def test_any_other_writer_makes_a_tab_stale(dataset):
    save(dataset, 0, *marking(dataset, 0))
    update_annotation(dataset, "lines", "me", lambda record: replace(record, note="from Python"))
    with pytest.raises(ConflictError):
        save(dataset, 1, *marking(dataset, 1))


@pytest.mark.parametrize("layer", ["headings", "repeats"])
def test_an_edit_adds_to_the_history_only_what_it_changed(dataset, layer):
    save(dataset, 0, Add(layer, line(dataset, 0), proposed=[line(dataset, n) for n in range(400)]))
    before = log_of(dataset).stat().st_size
    save(dataset, 1, *(Remove(layer, (line(dataset, n),)) for n in range(100, 150)))
    assert before > 8000
    assert log_of(dataset).stat().st_size - before < 50 * 600
    restored, _ = save(dataset, 51, Restore(1))
    assert restored.marks == read_revision(dataset, 1).marks != read_revision(dataset, 51).marks


def read_revision(dataset, number):
    with revising(dataset, "lines", "me") as draft:
        return draft.revision(number)


def test_the_history_outlasts_a_torn_write_and_an_edit_by_hand(dataset):
    save(dataset, 0, *marking(dataset, 0, 1, 2))
    log_of(dataset).write_bytes(log_of(dataset).read_bytes()[:-30])
    save(dataset, 3, *marking(dataset, 3))
    path = annotation_path(dataset, "lines", "me")
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    save(dataset, 4, *marking(dataset, 4))
    assert counts_by_revision(dataset) == {1: 1, 2: 2, 3: 3, 4: 4, 5: 5}


def test_imported_gold_can_be_brought_back(dataset):
    imported = write_gold(dataset, "lines", Structure(headings=(Heading(span=(0, 5)),)), "Imported")
    save(dataset, 1, *marking(dataset, 5), author=GOLD)
    restored, _ = save(dataset, 2, Restore(1), author=GOLD)
    assert (restored.marks, in_words(restored.provenance)) == (imported.marks, "Imported")


def test_the_screen_is_told_which_marks_count(dataset):
    def use(author):
        record = read_annotation(dataset, "lines", author)
        return gold_uses(dataset, "lines", author, record)["headings"]

    save(dataset, 0, *marking(dataset, 0))
    assert "until this layer is done" in use("me").text
    save(dataset, 1, SetStatus("headings", "done"))
    assert use("me").counts
    assert use(GOLD).instead == gold_author(dataset, "lines", "headings") == "me"
    save(dataset, 0, *marking(dataset, 1), author="other")
    assert "until merged" in use("me").text
    write_gold(dataset, "lines", Structure(headings=()), "Merged")
    assert (use("me").instead, use(GOLD).counts) == (GOLD, True)


def test_an_edit_that_is_not_understood_is_refused_alone(dataset):
    nonsense = {"do": "mark", "layer": "headings", "span": None}
    record, refusals = save(dataset, 0, nonsense, *marking(dataset, 0))
    assert (list(refusals), len(record.marks.headings)) == ([1], 1)


def test_a_batch_whose_answer_was_lost_is_not_applied_again_after_a_rival(dataset):
    save(dataset, 0, *marking(dataset, 0))
    save(dataset, 1, *marking(dataset, 5), tab="rival")
    assert save(dataset, 0, *marking(dataset, 0))[0].revision == 2
    with pytest.raises(ConflictError) as conflict:
        save(dataset, 0, *marking(dataset, 0, 1))
    assert conflict.value.stored == 1


def test_undo_keeps_a_rivals_marks_or_is_refused(dataset):
    first, second, third = (line(dataset, n) for n in range(3))
    save(dataset, 0, Add("segments", first), Add("segments", second))
    wider = Resize("segments", second, (second[0], third[1]))
    save(dataset, 2, wider, tab="rival")
    record, refusals = save(dataset, 3, Revert(2), Revert(1))
    assert "changed elsewhere" in refusals.pop(4)
    assert (refusals, [s.span for s in record.marks.segments]) == ({}, [wider.to])


def test_a_note_typed_over_a_rivals_keeps_both(dataset):
    save(dataset, 0, SetNote("theirs"), tab="rival")
    record, _ = save(dataset, 1, SetNote("mi"), SetNote("mine", was="mi"))
    assert record.note == "theirs\nmine"
    assert save(dataset, 3, SetNote("", was=record.note))[0].note == ""


def test_removing_a_heading_leaves_a_scope_that_was_ended_by_hand(dataset):
    first, last, second = (line(dataset, n) for n in (0, 4, 5))
    removal = Remove("headings", (second,))
    record, _ = save(dataset, 0, *marking(dataset, 0, 5), removal)
    assert record.marks.headings[0].scope == (0, len(dataset.page("lines").text))
    record, _ = save(dataset, 3, EndScope(span=first, end=last[1]), *marking(dataset, 5), removal)
    assert record.marks.headings[0].scope == (0, last[1])
