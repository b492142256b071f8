"""Gold records of format 1 in states that the stored example does not have."""

import json

import pytest

from midashi_workbench.store.annotations import annotation_path, read_annotation
from midashi_workbench.store.gold import read_gold
from midashi_workbench.store.provenance import in_words
from tests.formats.released import released_dataset


@pytest.fixture
def tea(tmp_path):
    return released_dataset(tmp_path)


def edit(dataset, author, change):
    path = annotation_path(dataset, "shop", author)
    record = json.loads(path.read_bytes())
    change(record)
    path.write_text(json.dumps(record))


def test_gold_stays_current_if_a_new_capture_listed_someone_who_had_skipped(tea):
    edit(tea, "gold", lambda gold: gold["merges"]["segments"]["revisions"].update(two=1))
    assert read_gold(tea, "shop").status["segments"] == "adjudicated"


def test_gold_is_out_of_date_if_marks_changed_under_the_same_revision(tea):
    revisions = {name: read_annotation(tea, "shop", name).revision for name in ("one", "two")}
    edit(tea, "gold", lambda gold: gold["merges"]["repeats"].update(revisions=revisions))
    edit(tea, "two", lambda own: own["marks"].update(repeats=[]))
    assert read_gold(tea, "shop").status["repeats"] == "out of date"


def test_an_imported_credit_is_kept_though_it_reads_like_a_merge(tea):
    credit = "headings of a, b, merged by majority; segments by the makers of the corpus"
    edit(tea, "gold", lambda gold: gold.update(merges={}, provenance=credit))
    assert in_words(read_annotation(tea, "shop", "gold").provenance) == credit
    assert read_gold(tea, "shop").status["segments"] == "imported"


def test_an_adjudicator_whose_name_an_import_overwrote_is_left_unnamed(tea):
    edit(tea, "gold", lambda gold: gold.update(provenance="Label Studio"))
    made = read_annotation(tea, "shop", "gold").provenance["headings"]
    assert made.credit("headings") == "headings of one, two, adjudicated"
