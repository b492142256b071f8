"""What counts as gold, and what merging and adjudication may do to it."""

import json

import pytest
from msgspec.structs import replace

from midashi.errors import MidashiError
from midashi.structure import LAYERS, Structure
from midashi_workbench.store.annotations import GOLD, annotation_path, read_annotation, revising
from midashi_workbench.store.datasets import Dataset
from midashi_workbench.store.gold import adopt_gold, read_gold
from midashi_workbench.store.gold_status import page_layers
from midashi_workbench.store.provenance import in_words, layer_digest
from midashi_workbench.teamwork.adjudicating import Adjudication
from midashi_workbench.teamwork.merging import merge_dataset
from tests.datasets import write_gold
from tests.formats.released import released_dataset
from tests.serving import midashi
from tests.store.interrupting import after_each_kill, stored_files
from tests.team.people import PAGE, PAGES, demo_marks, set_task, store, unlabelled, with_slips


@pytest.fixture
def trial(demo_workspace):
    return unlabelled(demo_workspace, pages=[PAGE])


@pytest.fixture
def marks(trial):
    return demo_marks(trial)


@pytest.fixture
def finished(trial, marks):
    """Two people agree, and the third has slipped."""
    set_task(trial, "one", "two", "three", per_page=3)
    for name, own in (("one", marks), ("two", marks), ("three", with_slips(marks, 3))):
        store(trial, name, own)
    return trial


def state(dataset, layer="headings", page=PAGE):
    return page_layers(dataset, page)[layer].status


def merge(dataset, rule="majority", **options):
    return merge_dataset(dataset, rule, **options).outcomes[PAGE, "headings"]


def adjudicate(dataset, **options):
    case = Adjudication(dataset, PAGE, "headings")
    case.decide((dispute, dispute.versions[1]) for dispute in case.disputes)
    case.save("lead", **options)


def test_a_sole_annotators_finished_layers_are_the_gold(trial, marks):
    set_task(trial, "one")
    store(trial, "one", marks, layers=["headings"])
    store(trial, "one", marks, layers=["repeats"], state="in progress")
    store(trial, "passer-by", Structure(), state="in progress")
    assert read_gold(trial, PAGE).author == {"headings": "one"}


def test_the_first_of_several_to_finish_does_not_make_the_gold(trial, marks):
    set_task(trial, "one", "two", per_page=2, layers=("headings", "repeats"))
    store(trial, "one", marks)
    gold = read_gold(trial, PAGE)
    assert (gold.unmerged, gold.author) == (
        ("headings", "repeats"),
        dict.fromkeys(LAYERS[2:], "one"),
    )
    assert merge(trial) == "Waiting for annotators"
    store(trial, "two", Structure(), state="skipped")
    assert merge(trial) == "Fewer than two finished: adjudicate"
    adjudicate(trial)
    assert read_gold(trial, PAGE).author["headings"] == GOLD


def test_merging_makes_gold_and_leaves_everyones_marks(finished, marks):
    paths = [annotation_path(finished, PAGE, name) for name in ("one", "two", "three")]
    before = [path.read_bytes() for path in paths]
    assert read_gold(finished, PAGE).unmerged == LAYERS
    done = midashi("merge", "--dataset", "trial", cwd=finished.workspace.root)
    assert done.stdout.splitlines()[-1].split() == ["Merged", "1", "1", "1", "1"]
    gold = read_gold(finished, PAGE).by_layer
    assert layer_digest(gold["headings"], "headings") == layer_digest(marks, "headings")
    assert gold["repeats"].repeats[0].blocks == marks.repeats[0].blocks
    assert [path.read_bytes() for path in paths] == before
    merges = read_annotation(finished, PAGE, GOLD).provenance
    assert {name: used.revision for name, used in merges["repeats"].inputs.items()} == {
        "one": 1,
        "three": 1,
        "two": 1,
    }
    assert merge(finished) == "Already merged"


def test_gold_goes_out_of_date_with_its_own_layer_alone(finished, marks):
    merge(finished)
    store(finished, "one", replace(marks, repeats=()), note="second thoughts")
    assert (state(finished), state(finished, "repeats")) == ("majority", "out of date")
    assert "repeats" not in read_gold(finished, PAGE).by_layer
    merge(finished)
    assert state(finished, "repeats") == "majority"


def test_unanimity_withdraws_the_majoritys_gold_only_on_request(finished, marks):
    merge(finished)
    assert merge(finished, "unanimity") == "Kept the majority gold"
    assert read_gold(finished, PAGE).unmerged == ()
    assert merge(finished, "unanimity", replace_merged=True).startswith(
        "Withdrew the majority gold"
    )
    assert read_gold(finished, PAGE).unmerged == LAYERS
    assert merge(finished, "unanimity").startswith("Left out")
    store(finished, "three", marks)
    assert merge(finished, "unanimity") == "Merged"


@pytest.fixture
def two_pages(demo_workspace):
    dataset = unlabelled(demo_workspace, pages=PAGES[:2])
    for page in PAGES[:2]:
        for name in ("one", "two"):
            store(dataset, name, demo_marks(dataset, page), page)
    return dataset


def test_the_command_shows_what_would_change_and_merges_chosen_pages(two_pages):
    def run(*arguments):
        return midashi("merge", "--dataset", "trial", *arguments, cwd=two_pages.workspace.root)

    before = stored_files(two_pages.workspace)
    assert all(page in run("--dry-run").stdout for page in PAGES[:2])
    assert "has no page typo" in run("--page", f"{PAGE},typo").stderr
    assert stored_files(two_pages.workspace) == before
    run("--page", PAGES[1])
    assert [read_gold(two_pages, page).unmerged for page in PAGES[:2]] == [LAYERS, ()]


def test_a_plan_is_not_carried_out_once_its_marks_have_changed(two_pages):
    plan = merge_dataset(two_pages, "majority", dry_run=True)
    store(two_pages, "two", Structure(headings=()), PAGES[1], layers=["headings"])
    before = stored_files(two_pages.workspace)
    with pytest.raises(MidashiError, match=f"Nothing was merged: {PAGES[1]}"):
        plan.carry_out()
    assert stored_files(two_pages.workspace) == before


def test_a_merge_that_is_killed_at_any_write_changes_nothing(two_pages, tmp_path):
    def merge_all(workspace):
        merge_dataset(Dataset(workspace, "trial"), "majority", replace_any=True)

    def gold(workspace):
        return {state(Dataset(workspace, "trial"), page=page) for page in PAGES[:2]}

    write_gold(two_pages, PAGE, Structure(headings=()), "imported")
    before, outcomes = stored_files(two_pages.workspace), []
    for killed in after_each_kill(two_pages.workspace, merge_all, tmp_path):
        outcomes.append(stored_files(killed) == before)
        assert outcomes[-1] or gold(killed) == {"majority"}
        merge_all(killed)
        assert gold(killed) == {"majority"}
    assert outcomes.count(True) > 10


@pytest.mark.parametrize("origin", ["imported", "adjudicated", "edited"])
def test_somebodys_gold_is_replaced_only_on_request(finished, marks, origin):
    if origin == "imported":
        write_gold(finished, PAGE, Structure(headings=()), "imported")
    elif origin == "adjudicated":
        adjudicate(finished)
    else:
        merge(finished)
        store(finished, GOLD, replace(marks, headings=marks.headings[1:]))
    before = read_annotation(finished, PAGE, GOLD)
    for rule in ("majority", "unanimity"):
        assert merge(finished, rule, replace_merged=True).startswith(f"Kept the {origin}")
    with pytest.raises(MidashiError, match="Confirm"):
        adjudicate(finished)
    assert read_gold(finished, PAGE).by_layer["headings"].headings == before.marks.headings

    assert merge(finished, replace_any=True) == f"Replaced the {origin} gold"
    with revising(finished, PAGE, GOLD) as draft:
        assert draft.revision(before.revision).marks.headings == before.marks.headings


def test_merging_one_layer_keeps_the_limits_and_credit_of_an_imported_one(finished, marks):
    titles = replace(marks.only("headings"), titles_only=True, scored=((0, 500),))
    write_gold(finished, PAGE, titles, "imported from a corpus")
    merge(finished)
    assert read_gold(finished, PAGE).by_layer["headings"] == titles
    assert read_gold(finished, PAGE).by_layer["repeats"].scored == titles.scored
    assert in_words(read_annotation(finished, PAGE, GOLD).provenance).startswith(
        "imported from a corpus; "
    )


def test_decisions_last_and_only_a_changed_dispute_opens_again(finished, marks):
    case = Adjudication(finished, PAGE, "headings")
    with pytest.raises(MidashiError, match="still open"):
        case.save("lead")
    adjudicate(finished)
    assert Adjudication(finished, PAGE, "headings").is_saved()

    agreed = case.agreed[0].span
    store(finished, "two", replace(marks, headings=[h for h in marks.headings if h.span != agreed]))
    again = Adjudication(finished, PAGE, "headings")
    assert [d.span for d in again.disputes if not again.choice(d)] == [agreed]
    assert state(finished) == "out of date"


def test_decisions_of_format_1_still_count_and_are_stored_as_marks(tmp_path):
    tea = released_dataset(tmp_path)
    path = tea.workspace.annotations / "tea" / "shop" / "decisions" / "headings.json"
    case = Adjudication(tea, "shop", "headings")
    (dispute,) = case.disputes
    taken = case.choice(dispute)
    assert taken.marks
    (other,) = set(dispute.versions) - {taken}
    case.decide([(dispute, other)])
    assert Adjudication(tea, "shop", "headings").choice(dispute) == other
    stored = json.loads(path.read_text())
    (decision,) = stored.pop("decisions")
    assert stored == {"format": 2}
    assert [tuple(h["span"]) for h in decision["disputed"]["headings"]] == [dispute.span]


def test_adopted_gold_is_a_copy(trial, marks):
    store(trial, "one", marks, layers=["headings"])
    adopt_gold(trial, PAGE)
    store(trial, "one", Structure(headings=()), layers=["headings"])
    assert read_gold(trial, PAGE).by_layer["headings"].headings == marks.headings
