"""A locked open set is used only when it is named, blind pages never, and each use is logged."""

import json
from pathlib import Path

import pytest
from msgspec.structs import replace

from midashi.errors import MidashiError
from midashi.structure import Segment, Structure
from midashi_workbench import evaluation
from midashi_workbench.evaluation import Layout, evaluate, result_tables
from midashi_workbench.evaluation.experiments import run_grid
from midashi_workbench.evaluation.runs import record_run, repeat_run, show_run
from midashi_workbench.evaluation.tuning.report import tuning_tables
from midashi_workbench.evaluation.tuning.search import Search, tune
from midashi_workbench.store.open_set import User, fit_to_suggest, open_uses, select_pages
from midashi_workbench.store.runs import read_run
from midashi_workbench.store.tasks import Assignment, update_task
from tests.datasets import GOLD, add_page, write_gold
from tests.serving import midashi

GRID = {"n1": "1:2"}


@pytest.fixture(autouse=True)
def segments(dataset):
    for page_id in "abc":
        write_gold(dataset, page_id, Structure(segments=(Segment((0, 9)), Segment((9, 20)))), "")


def evaluated(dataset, split, user):
    return [page.entry for page in evaluate(dataset, ["tags"], split, user=user).pages]


def cross_validated(dataset, split, user):
    return tune(Search(dataset, "distance", GRID, folds=2, split=split, user=user)).pages


def tuned_and_tested(dataset, split, user):
    tuning = tune(Search(dataset, "distance", GRID, split=split, user=user))
    _, tested = tuning.held_out["distance"]
    return tuning.pages + dataset.entries("open")[:tested]


def experimented(dataset, split, user):
    return [entry for entry, _ in run_grid(select_pages(dataset, split, user)).pages]


each_use = pytest.mark.parametrize(
    "use", [evaluated, cross_validated, tuned_and_tested, experimented]
)


@each_use
def test_a_locked_open_set_is_used_only_when_named_and_each_use_is_logged(dataset, use):
    def used(split):
        pages = "".join(entry.id for entry in use(dataset, split, User("aki")))
        return pages, [use.who for use in open_uses(dataset)]

    assert used(None) == ("abc", ["aki"])
    assert used("closed") == ("ab", ["aki"])
    dataset.lock_split(locked=True)
    assert used(None) == ("ab", ["aki"])
    assert used("both") == ("abc", ["aki", "aki"])


@each_use
def test_nobody_is_given_scores_over_their_own_blind_pages(dataset, use):
    update_task(
        dataset, lambda task: replace(task, blind=True, assignments=(Assignment("b", ("aki",)),))
    )
    marks = Structure(headings=GOLD.headings, segments=(Segment((0, 20)),))
    add_page(dataset, "d", "<h1>Title</h1><p>text<h2>Part</h2><p>about d.", gold=marks)
    assert [entry.id for entry in use(dataset, "closed", User("aki"))] == ["a", "d"]
    assert [entry.id for entry in use(dataset, "closed", User("ben"))] == ["a", "b", "d"]


def test_a_selection_gives_no_gold_from_beyond_it(dataset):
    dataset.lock_split(locked=True)
    with pytest.raises(MidashiError, match="not among the chosen pages"):
        select_pages(dataset).gold("c", "look")


def test_a_search_that_is_stopped_is_logged_too(dataset):
    def stop(done, total):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        tune(Search(dataset, "distance", GRID, folds=2), progress=stop)
    assert [use.what for use in open_uses(dataset)] == ["tune distance by cross-validation"]


def test_no_suggestions_stand_beside_the_gold_of_a_locked_open_page(dataset):
    answer = Structure(headings=GOLD.headings, repeats=())
    assert fit_to_suggest(dataset, "c", answer) == answer
    dataset.lock_split(locked=True)
    assert fit_to_suggest(dataset, "a", answer) == answer
    assert fit_to_suggest(dataset, "c", answer) == Structure(repeats=())


def test_scoring_reads_gold_only_through_a_selection():
    folder = Path(evaluation.__file__).parent
    readers = {p.name for p in folder.rglob("*.py") if "read_gold" in p.read_text("utf-8")}
    # One gives gold as an answer; the other reads again the closed pages that it has scored.
    assert readers <= {"answers.py", "training.py"}


def test_tables_say_what_was_left_out(dataset):
    update_task(
        dataset, lambda task: replace(task, blind=True, assignments=(Assignment("b", ("aki",)),))
    )
    dataset.lock_split(locked=True)
    notes = [
        "The open set is locked, and is left out until you ask for it.",
        "Left out: 1 page that you are to mark blind.",
    ]
    assert result_tables(evaluate(dataset, ["tags"], user=User("aki")))[0].notes == notes
    winner, _ = tuning_tables(tune(Search(dataset, "distance", GRID, user=User("aki"))))
    assert winner.notes[-2:] == notes and "Open set" not in winner


def test_a_screen_logs_a_use_once_a_visit(dataset):
    visitor = User("aki", logged=set())
    for systems in (["tags"], ["tags"], ["local"]):
        evaluate(dataset, systems, user=visitor)
    assert sorted(use.what for use in open_uses(dataset)) == ["evaluate local", "evaluate tags"]


def test_a_run_from_before_the_lock_is_repeated_only_when_the_open_set_is_named(dataset):
    workspace = dataset.workspace
    run_id = record_run(evaluate(dataset, ["tags"]), Layout(), "aki")
    run = read_run(workspace, run_id)
    dataset.lock_split(locked=True)
    with pytest.raises(MidashiError, match="--split both"):
        repeat_run(workspace, run)
    assert len(repeat_run(workspace, run, split="both").pages) == 3
    show_run(workspace, run_id, User("ben"))
    assert [use.what for use in open_uses(dataset) if use.who == "ben"] == [f"show run {run_id}"]


def test_the_plain_command_leaves_a_locked_open_set_out(dataset):
    dataset.lock_split(locked=True)
    options = "--dataset", "small", "--workspace", dataset.workspace.root, "--format", "json"
    tables = json.loads(midashi("evaluate", "--system", "tags", *options).stdout)["tables"]
    assert {row["Set"] for table in tables for row in table["rows"]} == {"closed"}
    assert not open_uses(dataset)
