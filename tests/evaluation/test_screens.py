import json
import re
from urllib.parse import parse_qsl, urlsplit

from playwright.sync_api import expect

from midashi.output.predictions import prediction
from midashi.structure import Repeat, Segment, Structure
from midashi_workbench.evaluation import Layout, evaluate
from midashi_workbench.evaluation.runs import record_run
from midashi_workbench.store.datasets import Dataset
from midashi_workbench.store.open_set import open_uses
from midashi_workbench.store.runs import list_runs
from midashi_workbench.store.systems import save_predictions
from tests.datasets import GOLD, add_page, mark, small_dataset, write_gold

HEADINGS = re.compile("^Headings")


def query_of(tab):
    return dict(parse_qsl(urlsplit(tab.url).query))


def pick(tab, label, option):
    tab.get_by_role("combobox", name=re.compile(rf"\b{label}$")).click()
    tab.get_by_role("option", name=option, exact=True).click()


def open_tab(tab, name):
    tab.get_by_test_id("stTopNav").get_by_role("link", name=name).click()


def test_from_a_miss_count_to_its_place_in_the_diff_and_back(server, tab):
    dataset = small_dataset(server.workspace, "evaluated")
    tab.goto(
        f"{server.url}/evaluate?dataset=evaluated&systems=tags&statistics=true&average=macro&split=both"
    )
    tab.get_by_role("figure", name=HEADINGS).get_by_role("link", name="1").click()
    dialog = tab.get_by_role("dialog")
    expect(dialog).to_contain_text("Missed (1)")
    assert len(open_uses(dataset)) == 1

    tab.reload()
    dialog.get_by_role("link", name="Part").click()
    tab.wait_for_url(re.compile("/diff"))
    assert (
        query_of(tab).items()
        >= {"page": "b", "system": "tags", "layer": "headings", "at": "9"}.items()
    )
    marked = tab.frame_locator("iframe").last.locator(".mark.current[data-label]")
    expect(marked).to_have_attribute("data-label", re.compile("Miss"))
    expect(tab.get_by_text("Closed set")).to_be_visible()

    open_tab(tab, "Evaluate")
    table = tab.get_by_role("figure", name=re.compile("^Headings.*macro"))
    expect(table.locator("tbody tr")).to_have_text(
        [re.compile("^closedtags"), re.compile("^opentags")]
    )
    expect(tab.get_by_role("figure", name="Intervals for headings")).to_be_visible()


def test_uploaded_predictions_join_a_downloaded_table_and_a_repeatable_run(server, tab):
    dataset = small_dataset(server.workspace, "predicted")
    lines = [json.dumps(prediction(dataset.page(name), GOLD, name)) for name in "abc"]
    file = {"name": "rival.jsonl", "mimeType": "text/plain", "buffer": "\n".join(lines).encode()}
    tab.goto(f"{server.url}/evaluate?dataset=predicted&systems=tags")
    table = tab.get_by_role("figure", name=HEADINGS)
    expect(table).to_be_visible()
    tab.get_by_role("button", name="Options").click()
    tab.get_by_text("Add, rename or remove systems").click()
    with tab.expect_response(re.compile("upload_file")):
        tab.locator("input[type=file]").set_input_files(file)
    tab.get_by_role("button", name="Add", exact=True).click()
    expect(table).to_contain_text("rival")
    expect(tab.locator("[data-test-script-state=notRunning]")).to_be_attached()

    tab.keyboard.press("Escape")
    tab.get_by_role("button", name="Download").click()
    with tab.expect_download() as download:
        tab.get_by_role("button", name="LaTeX").click()
    assert "closed & rival & 2 & 4 & 0 & 0 & 1.000" in download.value.path().read_text()

    tab.goto(f"{server.url}/runs?dataset=predicted")
    tab.get_by_role("button", name="Repeat").click()
    expect(tab.get_by_text("The figures are those on record.")).to_be_visible()


def test_a_diff_on_the_open_set_is_logged(server, tab):
    dataset = small_dataset(server.workspace, "peeked")
    for page_id, uses in (("a", []), ("c", ["diff tags"])):
        tab.goto(f"{server.url}/diff?dataset=peeked&page={page_id}&system=tags&against=gold")
        expect(tab.frame_locator("iframe").first.get_by_text(f"about {page_id}")).to_be_visible()
        assert [use.what for use in open_uses(dataset)] == uses


def test_a_diff_against_the_marks_that_are_the_open_gold_is_logged(server, tab):
    dataset = small_dataset(server.workspace, "sole")
    mark(dataset, "c", "aki", GOLD)
    tab.goto(f"{server.url}/diff?dataset=sole&page=c&system=tags&against=@aki")
    expect(tab.frame_locator("iframe").first.get_by_text("about c")).to_be_visible()
    assert [use.what for use in open_uses(dataset)] == ["diff tags"]


def test_runs_shows_figures_of_a_locked_open_set_only_when_asked(server, tab):
    dataset = small_dataset(server.workspace, "locked-since")
    run_id = record_run(evaluate(dataset, ["tags"]), Layout(), "aki")
    dataset.lock_split(locked=True)
    tab.goto(f"{server.url}/runs?dataset=locked-since")
    show = tab.get_by_role("button", name="Show it, with the open set")
    expect(show).to_be_visible()
    expect(tab.get_by_role("figure", name=HEADINGS)).to_have_count(0)
    show.click()
    expect(tab.get_by_role("figure", name=HEADINGS)).to_contain_text("open")
    tab.get_by_role("button", name="Repeat").click()
    expect(tab.get_by_text("The figures are those on record.")).to_be_visible()
    uses = sorted(use.what for use in open_uses(dataset))
    assert uses == ["evaluate tags", "evaluate tags", f"show run {run_id}"]


def test_systems_are_scored_and_recorded_only_when_asked(server, tab):
    small_dataset(server.workspace, "chips")

    def recorded():
        runs = list_runs(server.workspace)[0].values()
        return {run.systems for run in runs if run.dataset == "chips"}

    tab.goto(f"{server.url}/evaluate?dataset=chips&systems=tags&systems=local&systems=repeats")
    expect(tab.get_by_role("figure", name=HEADINGS)).to_be_visible()
    tab.get_by_role("button", name="Remove tags").click()
    expect(tab.get_by_text("Press Evaluate")).to_be_visible()
    tab.get_by_role("button", name="Remove repeats").click()
    expect(tab.get_by_role("button", name="Remove repeats")).to_be_hidden()
    tab.get_by_role("button", name="Evaluate").click()
    expect(tab.get_by_role("figure", name=HEADINGS)).to_contain_text("local")
    tab.get_by_role("button", name="Clear all").click()
    expect(tab.get_by_text("Choose some systems")).to_be_visible()
    assert recorded() == {("tags", "local", "repeats"), ("local",)}


def test_a_run_shows_its_tables_and_what_changed_and_reopens(server, tab):
    dataset = small_dataset(server.workspace, "recorded")
    layout = Layout(by="all", average="macro", statistics=True)
    record_run(evaluate(dataset, ["tags", "local"], "closed"), layout, "aki")
    tab.goto(f"{server.url}/runs?dataset=recorded")
    expect(tab.get_by_role("figure", name=HEADINGS)).to_contain_text("0.833")
    expect(tab.get_by_role("figure", name="Paired tests")).to_be_visible()

    write_gold(dataset, "b", Structure(headings=GOLD.headings[:1]), "test")
    tab.get_by_role("button", name="Repeat").click()
    expect(tab.get_by_role("figure", name="What changed")).to_contain_text("0.8331.000")
    tab.get_by_role("button", name="Open in Evaluate").click()
    tab.wait_for_url(re.compile("/evaluate"))
    expect(tab.get_by_role("button", name="Remove local")).to_be_visible()
    rows = tab.get_by_role("figure", name=re.compile("^Headings.*macro")).locator("tbody tr")
    expect(rows).to_have_text([re.compile("^closedtags"), re.compile("^closedlocal")])


def test_no_screen_enters_a_locked_open_set_unasked(server, tab):
    small_dataset(server.workspace, "unlocked")
    dataset = small_dataset(server.workspace, "locked")
    dataset.lock_split(locked=True)
    tab.goto(f"{server.url}/evaluate?dataset=unlocked&systems=tags&split=both")
    expect(tab.get_by_role("figure", name=HEADINGS)).to_contain_text("open")
    pick(tab, "Dataset", "locked")
    expect(tab.get_by_role("figure", name=HEADINGS)).to_contain_text("The open set is locked")

    tab.goto(f"{server.url}/diff?dataset=locked&page=b&system=tags")
    page = tab.frame_locator("iframe").first
    expect(page.get_by_text("about b")).to_be_visible()
    tab.keyboard.press("n")
    expect(page.get_by_text("about a")).to_be_visible()
    tab.goto(f"{server.url}/diff?dataset=locked&page=c&system=tags")
    expect(tab.get_by_text("c is in the open set, which is locked")).to_be_visible()
    assert not open_uses(dataset)

    tab.get_by_role("button", name="Show the open set").click()
    expect(page.get_by_text("about c")).to_be_visible()
    expect(tab.get_by_text("Open set", exact=True)).to_be_visible()
    assert [use.what for use in open_uses(dataset)] == ["diff tags"]


def test_a_set_chosen_before_the_lock_is_forgotten(server, tab):
    dataset = small_dataset(server.workspace, "locked-later")
    tab.goto(f"{server.url}/evaluate?dataset=locked-later&systems=tags&split=both")
    expect(tab.get_by_role("figure", name=HEADINGS)).to_contain_text("open")
    open_tab(tab, "Tune")
    expect(tab.get_by_text("Search tries")).to_be_visible()
    dataset.lock_split(locked=True)
    open_tab(tab, "Evaluate")
    expect(tab.get_by_role("figure", name=HEADINGS)).to_contain_text("The open set is locked")


def test_the_diff_shows_the_gold_where_the_system_failed(server, tab):
    dataset = small_dataset(server.workspace, "failed")
    line = json.dumps(prediction(dataset.page("a"), GOLD, "a"))
    save_predictions(server.workspace, "only-a", line.encode())
    tab.goto(f"{server.url}/diff?dataset=failed&page=b&system=only-a")
    expect(tab.get_by_role("alert").filter(has_text="only-a failed on b")).to_be_visible()
    expect(tab.frame_locator("iframe").last.locator(".mark[data-label]")).to_have_count(2)


def test_keys_step_through_errors_after_a_choice_zoomed_and_after_fixing_the_gold(server, tab):
    dataset = Dataset(server.workspace, "stepped")
    cells = "".join(f"<td width=200>cell{n}" for n in range(6))
    blocks = tuple((start, start + 5) for start in range(0, 30, 5))
    gold = Structure(repeats=(Repeat(blocks[:2]), Repeat(blocks[3:])))
    add_page(dataset, "a", f"<table width=1340><tr>{cells}</table>", gold=gold)
    answer = prediction(dataset.page("a"), Structure(repeats=(Repeat(blocks[3:5]),)), "a")
    save_predictions(server.workspace, "short", json.dumps(answer).encode())

    tab.goto(f"{server.url}/diff?dataset=stepped&system=repeats&layer=repeats")
    pick(tab, "System", "short")
    expect(tab.locator(".pane > strong").first).to_have_text("short")
    for key in "zjj":
        tab.keyboard.press(key)
    detail = tab.locator(".detail")
    expect(detail).to_contain_text("2 of 2: wrong boundary")
    expect(tab.frame_locator("iframe").last.get_by_text("cell5")).to_be_in_viewport()

    with tab.expect_navigation(url=re.compile(r"/annotate.*\bat=25\b")):
        tab.keyboard.press("f")
    expect(tab.get_by_text("Saved")).to_be_visible()
    tab.go_back()
    expect(detail).to_contain_text("2 of 2")


def test_tune_frames_the_best_of_each_search_and_not_the_cell_of_the_last(server, tab):
    dataset = small_dataset(server.workspace, "tuned")
    for page_id in "abc":
        write_gold(dataset, page_id, Structure(segments=(Segment((0, 9)), Segment((9, 20)))), "")
    tab.goto(f"{server.url}/tune?dataset=tuned&grid=n1=0:3;n2=0:1")
    tab.get_by_role("button", name="Search", exact=True).click()
    best = tab.get_by_text("· the best")
    expect(best).to_be_visible()
    tab.locator('[aria-label="distance(n1=3, n2=1)"]').click(force=True)
    expect(best).to_be_hidden()

    tab.get_by_role("textbox", name="n1").fill("0:4")
    tab.keyboard.press("Enter")
    expect(tab.get_by_text("Search tries 10 settings")).to_be_visible()
    tab.get_by_role("button", name="Search", exact=True).click()
    expect(best).to_be_visible()
    expect(
        tab.get_by_role("figure", name="Best of 10 cells: BCubed F (exact matching)")
    ).to_be_visible()


def test_an_experiment_keeps_its_result_when_the_screen_is_left(server, tab):
    small_dataset(server.workspace, "counted")
    tab.goto(url := f"{server.url}/experiments?dataset=counted&experiment=census")
    tab.get_by_role("button", name="Run", exact=True).click()
    expect(tab.get_by_role("row").filter(has_text="All pages")).to_be_visible()
    tab.goto(url)
    expect(tab.get_by_role("row").filter(has_text="All pages")).to_contain_text("3")
