import dataclasses
import json
import time

import pytest
from msgspec.structs import replace
from pytest import approx

from midashi.reporting import export_tables
from midashi.structure import Content, Heading, Structure
from midashi.systems import load_system
from midashi_workbench.evaluation import Layout, digests, evaluate, result_tables, running
from midashi_workbench.evaluation.answers import find_source
from midashi_workbench.evaluation.errors import all_errors, errors_of_row, errors_table, is_behind
from midashi_workbench.evaluation.floors import parse_floors, shortfalls
from midashi_workbench.evaluation.notes import why_empty
from midashi_workbench.evaluation.page_scores import PageTask, score_page
from midashi_workbench.evaluation.runs import (
    record_run,
    recorded_tables,
    repeat_run,
    verdict_on,
)
from midashi_workbench.store.annotations import annotation_path
from midashi_workbench.store.datasets import Dataset
from midashi_workbench.store.runs import list_runs, read_run
from midashi_workbench.store.systems import save_system, set_display_name
from midashi_workbench.teamwork.merging import merge_dataset
from tests.datasets import GOLD, PART, TITLE, add_page, mark, write_gold
from tests.serving import midashi


def headings_table(dataset, systems=("tags",), split=None, **layout):
    return result_tables(evaluate(dataset, systems, split), Layout(**layout))[0]


def titled(evaluation, title, **layout):
    tables = result_tables(evaluation, Layout(**layout))
    return next(table for table in tables if table.title.startswith(title))


def cells(table, *names):
    return [tuple(row[name] for name in names) for row in table.records()]


def test_counts_by_set_and_gains_over_the_first_system(dataset):
    table = headings_table(dataset, ["tags", "local"])
    assert cells(table, "Set", "System", "Pages", "Hit", "Fa", "Miss") == [
        ("closed", "tags", 2, 3, 0, 1),
        ("closed", "local", 2, 4, 0, 0),
        ("open", "tags", 1, 2, 0, 0),
        ("open", "local", 1, 2, 0, 0),
    ]
    assert cells(table, "Gain", "Gain %")[:2] == [(None, None), approx((100 / 7, 100 / 6))]


def test_macro_average_and_rows_by_site_or_page(dataset):
    assert cells(headings_table(dataset, by="all", average="macro"), "F") == [approx((8 / 9,))]
    assert cells(headings_table(dataset, by="site"), "Site", "Miss")[1] == ("b.example", 1)
    assert cells(headings_table(dataset, by="page"), "Page", "Miss")[1] == ("b", 1)


def test_default_systems_are_those_with_gold_to_meet(dataset):
    assert running.default_systems(dataset) == [
        "repeats-basic",
        "tags",
        "local",
        "repeats",
        "learned",
    ]


def test_unfinished_unmerged_and_damaged_pages_are_not_scored(dataset):
    for page_id in ("unfinished", "disputed", "broken"):
        add_page(dataset, page_id, f"<h1>Title</h1><p>more text of {page_id}</p>")
        mark(dataset, page_id, "aki", GOLD, "in progress" if page_id == "unfinished" else "done")
    mark(dataset, "disputed", "ben", GOLD)
    annotation_path(dataset, "broken", "aki").write_text("{")
    dataset.snapshot_path("a").write_text("<p>another text</p>")
    table = headings_table(dataset, split="closed")
    assert cells(table, "Pages") == [(1,)]
    assert table.notes == [
        "Not scored, as several people's marks are unmerged: 1 page (disputed).",
        "Not scored, as a file is damaged: 2 pages (broken, a).",
    ]


def test_a_failing_page_is_all_miss_and_named(dataset):
    def fragile(page):
        return 1 / 0 if page.text.endswith("b.") else GOLD

    evaluation = evaluate(dataset, [fragile], "closed")
    table = result_tables(evaluation)[0]
    assert cells(table, "Hit", "Miss") == [(2, 2)]
    assert table.notes == ["fragile failed on 1 page (b), counted as all Miss."]
    assert evaluation.failures == [("fragile", "b", "ZeroDivisionError: division by zero")]


def test_tables_say_what_flatters_a_system(dataset):
    seen = frozenset({dataset.entry("a").text_sha256[:16]})
    tags = load_system("tags")
    save_system(dataset.workspace, "tuned", type(tags)(**vars(tags) | {"trained_on": seen}), "")
    assisted = (
        replace(TITLE, origin="suggested", suggested_by="tags"),
        replace(PART, origin="proposed"),
    )
    write_gold(dataset, "b", Structure(headings=assisted), "test")
    tables = result_tables(evaluate(dataset, ["tuned"]), Layout(statistics=True))
    assert cells(tables[0], "Set", "Seen") == [("closed", 1), ("open", 0)]
    for phrase in (
        "trained or tuned on 1 of the 3",
        "1 mark suggested by tags",
        "1 mark proposed",
    ):
        assert all(phrase in " ".join(table.notes) for table in tables)


def test_tables_name_hidden_gold_and_outdated_merges(dataset):
    add_page(dataset, "d", "<h1 hidden>Title</h1><p>text</p><h2>Part</h2><p>about d.</p>")
    for person in ("aki", "ben"):
        mark(dataset, "d", person, GOLD)
    merge_dataset(dataset, "majority")
    mark(dataset, "d", "ben", Structure(headings=()))
    assert headings_table(dataset).notes == [
        "Not scored, as the merged gold is out of date: 1 page (d)."
    ]
    assert cells(headings_table(dataset, split="closed"), "Pages") == [(2,)]
    write_gold(dataset, "d", GOLD, "test")
    assert headings_table(dataset).notes[0].startswith("Not scored: 1 gold mark with no visible")


def test_systems_of_one_name_are_rows_of_their_own(dataset):
    table = headings_table(dataset, [lambda page: GOLD, lambda page: {"headings": []}], "open")
    assert cells(table, "System", "Hit") == [("<lambda>", 2), ("<lambda> #2", 0)]


def test_a_person_is_scored_on_the_pages_they_finished(dataset):
    mark(dataset, "b", "aki", GOLD)
    mark(dataset, "a", "aki", Structure(headings=()), "in progress")
    rows = cells(headings_table(dataset, ["tags", "@aki"]), "System", "Pages", "F", "Gain")
    assert rows[1] == ("@aki", 1, 1, approx(100 / 3))
    assert "@nobody gives no answer" in why_empty(evaluate(dataset, ["@nobody"]))


def test_statistics_compare_each_pair_of_systems(dataset):
    evaluation = evaluate(dataset, ["tags", "local"], "closed")
    intervals, tests = (titled(evaluation, title, statistics=True) for title in ("Int", "Paired"))
    assert cells(intervals, "System", "Low", "High")[0] == ("tags", approx(2 / 3), 1)
    assert cells(tests, "System", "Against", "Wins", "Ties", "Losses", "p (Holm)")[0] == (
        *("local", "tags", 1, 1, 0, 1),
    )


def test_a_count_lists_its_errors_the_most_confident_first(dataset):
    def nearly(page):
        return Structure(
            headings=(
                Heading(
                    (0, 3), reason="short", confidence=0.9 if page.text.endswith("b.") else 0.6
                ),
            )
        )

    errors = errors_of_row(
        evaluation := evaluate(dataset, [nearly]), Layout(), "headings", "closed", "nearly"
    )
    missed = [one for one in errors if is_behind(one.error, "headings", "Miss")]
    assert cells(
        errors_table(evaluation, missed), "Page", "Kind", "Text", "Other side", "Reason"
    ) == [
        ("b", "wrong boundary", "Tit", "Title", "short"),
        ("a", "wrong boundary", "Tit", "Title", "short"),
        ("a", "missed", "Part", "", ""),
        ("b", "missed", "Part", "", ""),
    ]
    assert cells(result_tables(evaluation)[0], "Fa", "Miss")[0] == (2, len(missed))
    assert cells(titled(evaluation, "Kinds"), "Missed", "Wrong boundary", "Errors")[0] == (2, 2, 4)
    assert len(all_errors(evaluation)) == 6


def test_text_that_is_not_on_the_page_is_a_false_alarm_with_a_note(dataset):
    def inventive(page):
        return replace(GOLD, unplaced=("Fares",))

    evaluation = evaluate(dataset, [inventive], "open")
    table = result_tables(evaluation)[0]
    assert cells(table, "Hit", "Fa") == [(2, 1)]
    assert table.notes == ["inventive gave 1 heading not on the page, counted as Fa."]
    listed = errors_table(evaluation, all_errors(evaluation))
    assert cells(listed, "Kind", "Text", "Start") == [("not on the page", "Fares", None)]


def test_content_is_scored_by_characters_or_by_words_as_its_gold_is_given(dataset):
    def after_the_title(page):
        return Structure(content=(Content((5, len(page.text))),))

    write_gold(dataset, "a", Structure(content=(Content((0, 20)),)), "test")
    write_gold(dataset, "b", Structure(content_text="Title\ntext\nPart\nabout b."), "test")
    evaluation = evaluate(dataset, [after_the_title], "closed")
    by_characters, by_words = (
        titled(evaluation, f"Main content, by {u}") for u in ("char", "word")
    )
    assert cells(by_characters, "Pages", "Hit", "Miss", "F") == [(1, 15, 5, approx(6 / 7))]
    assert cells(by_words, "Pages", "Hit", "Miss", "F") == [(1, 4, 1, approx(8 / 9))]
    listed = errors_table(evaluation, all_errors(evaluation))
    assert cells(listed, "Page", "Kind", "Text") == [(p, "missed", "Title") for p in "ab"]


def test_the_summary_has_intervals_times_and_the_best_in_bold(dataset):
    mark(dataset, "b", "aki", GOLD)
    save_system(dataset.workspace, "mine", load_system("local"), "")
    set_display_name(dataset.workspace, "mine", "提案手法")
    evaluation = evaluate(dataset, ["tags", "mine", "@aki"], "closed")
    (table,) = result_tables(evaluation, Layout(statistics=True, summary=True))
    assert cells(table, "System", "Headings F: low")[:2] == [
        ("tags", approx(2 / 3)),
        ("提案手法", 1),
    ]
    assert {row for row, name in table.best_cells() if name == "Headings F"} == {1, 2}
    assert table["ms a page"].gt(0).tolist() == [True, True, False]


def test_the_time_of_a_system_includes_reading_the_page(dataset):
    page = dataclasses.replace(dataset.page("a"), reading_seconds=100)
    answer = find_source(dataset, "tags").for_page(dataset.entry("a"))
    answers = {"tags": answer, "docling": answer}
    timed = score_page(page, PageTask(page.text_sha256, {"headings": GOLD}, "exact", answers))
    assert timed["docling"].seconds < 100 < timed["tags"].seconds
    assert dataset.page("a").reading_seconds > 0


def test_a_wrong_parent_is_listed_with_both_parents(dataset):
    def flat(page):
        return Structure(headings=tuple(Heading(h.span, h.span) for h in GOLD.headings))

    evaluation = evaluate(dataset, [flat], "closed")
    (row, *_) = errors_table(evaluation, all_errors(evaluation)).records()
    assert (row["Text"], row["Other side"]) == ("Part", "It belongs under “Title”, not at the top.")


def test_the_summary_keeps_to_the_layers_on_which_systems_meet(demo_workspace):
    def metrics(*systems):
        evaluation = evaluate(Dataset(demo_workspace, "demo"), systems, "closed")
        return {name.split()[0] for name in titled(evaluation, "Summary").filter(like=" F")}

    assert metrics("repeats") == {"Headings", "Pairs", "Repeats"}
    assert metrics("tags", "repeats", "distance") == {"Headings", "Pairs", "Segments", "BCubed"}


@pytest.fixture
def rescored(dataset, monkeypatch):
    """Evaluates, and gives the pages that the cache did not serve."""
    monkeypatch.setattr("midashi.IMPORTED_AT", time.time() + 3600)
    opened, map_pages = [], running.map_pages

    def spy(work, tasks, workers):
        opened[:] = [path.parent.name for path, _ in tasks]
        return map_pages(work, tasks, workers)

    def run(system="tags", matching="exact"):
        evaluate(dataset, [system], matching=matching)
        return "".join(opened)

    monkeypatch.setattr(running, "map_pages", spy)
    assert (run(), run()) == ("abc", "")
    return run


def test_the_cache_follows_gold_and_pages(dataset, rescored):
    before = headings_table(dataset).signature
    write_gold(dataset, "b", Structure(headings=(TITLE,)), "test")
    assert rescored() == "b"
    assert cells(headings_table(dataset), "Miss") == [(0,), (0,)]
    assert headings_table(dataset).signature != before
    snapshot = dataset.snapshot_path("c")
    snapshot.write_text(snapshot.read_text().replace("h2", "div"))
    assert rescored() == "c"


def test_the_cache_follows_parameters_matching_and_code(dataset, rescored, monkeypatch):
    assert rescored(matching="lenient") == "abc"
    save_system(dataset.workspace, "mine", load_system("repeats"), "")
    assert (rescored("mine"), rescored("mine")) == ("abc", "")
    saved = dataset.workspace.root / "systems" / "mine.json"
    saved.write_text(saved.read_text().replace('"threshold": -5.0', '"threshold": -6.0'))
    assert rescored("mine") == "abc"
    monkeypatch.setattr(digests, "code_digest", lambda: "another release")
    assert rescored() == "abc"
    monkeypatch.setattr("midashi.IMPORTED_AT", 0)
    assert rescored() == "abc"


def test_a_damaged_cache_is_not_used(dataset, rescored):
    (file,) = (dataset.workspace.hidden / "cache").iterdir()
    file.write_bytes(file.read_bytes()[:-1] + b"!")
    assert rescored() == "abc"


def test_a_run_shows_the_tables_that_it_showed_under_one_id_fresh_or_cached(dataset, rescored):
    layout, systems = Layout(average="macro", statistics=True), ["tags", "repeats"]
    fresh, cached = evaluate(dataset, systems, use_cache=False), evaluate(dataset, systems)
    (run_id,) = {record_run(evaluation, layout, "aki") for evaluation in (fresh, cached)}
    recorded = recorded_tables(read_run(dataset.workspace, run_id))
    for table_format in ("tex", "json"):
        shown = export_tables(result_tables(fresh, layout), table_format)
        assert export_tables(recorded, table_format) == shown


def test_a_run_without_tables_shows_its_totals_as_what_they_are(dataset):
    run = read_run(
        dataset.workspace, record_run(evaluate(dataset, ["tags"]), Layout(average="macro"), "")
    )
    (table,) = recorded_tables(replace(run, tables=()))
    assert table.rows[0] == ["Headings F", approx(10 / 11)] and "micro" in table.notes[0]


def test_a_repeated_run_says_what_changed(dataset):
    workspace = dataset.workspace
    (run_id,) = {record_run(evaluate(dataset, ["tags"]), Layout(), who) for who in ("aki", "ben")}
    run = read_run(workspace, run_id)
    set_display_name(workspace, "tags", "HTML")
    assert record_run(evaluate(dataset, ["tags"]), Layout(), "aki") != run_id
    same, message, _ = verdict_on(run, repeat_run(workspace, run))
    assert same and message == "The figures are those on record."
    write_gold(dataset, "b", Structure(headings=(TITLE,)), "test")
    same, message, changes = verdict_on(run, repeat_run(workspace, run))
    assert not same and message.endswith(": the gold.")
    assert ["Headings (exact matching)", "closed, tags", "F", "0.857", "1.000"] in changes.rows
    (workspace.root / "runs" / "later.json").write_text('{"format": 99}')
    runs, problems = list_runs(workspace)
    assert run_id in runs and len(runs) == 2 and "newer Midashi" in problems[0]


@pytest.mark.parametrize(
    ("floor", "fails"),
    [("0.9", False), ("0.95", True), ("Pairs=0.8", False), ("pairs=0.9", True), ("bcubed=0", True)],
)
def test_floors(dataset, floor, fails):
    assert any(shortfalls(evaluate(dataset, ["tags"]), parse_floors([floor]), "micro")) == fails


def test_the_command_evaluates_fails_under_a_floor_and_repeats(dataset):
    here = ("--workspace", dataset.workspace.root)
    options = (
        "--system",
        "tags",
        "--system",
        "repeats",
        "--set",
        "threshold=-4",
        "--format",
        "json",
    )
    errors = dataset.workspace.root / "errors.csv"
    options += ("--errors", errors)
    first = midashi("evaluate", "--dataset", "small", *options, "--fail-under", "0.95", *here)
    assert first.returncode == 1 and "tags: Headings F is 0.9091, under 0.95" in first.stderr
    table = json.loads(first.stdout)["tables"][0]
    assert [row["System"] for row in table["rows"][:2]] == ["tags", "repeats(threshold=-4)"]
    assert "threshold=-4.0" in table["signature"]
    assert "tags,b,closed,headings,title,missed,Miss,Part," in errors.read_text("utf-8-sig")

    (run_id,) = list_runs(dataset.workspace)[0]
    again = midashi("runs", "repeat", run_id, "--format", "json", *here)
    assert again.returncode == 0 and json.loads(again.stdout)["tables"][0]["rows"] == table["rows"]
    assert (
        midashi("runs", "open-set", "--dataset", "small", *here).stdout.count("evaluate tags") == 2
    )
