import json

import pytest

from midashi.structure import Segment, Structure
from midashi_workbench.evaluation.running import score_dataset
from midashi_workbench.evaluation.tuning.report import warnings
from midashi_workbench.evaluation.tuning.search import Search, tune
from midashi_workbench.store.datasets import Dataset
from midashi_workbench.store.open_set import open_uses
from midashi_workbench.store.systems import allow_system, find_system
from tests.datasets import write_gold
from tests.serving import midashi


@pytest.fixture
def search(demo_workspace):
    return Search(Dataset(demo_workspace, "demo"), "distance", {"n1": "2:5", "n2": "1:3"})


def relabel(dataset, split):
    for entry in dataset.entries(split):
        whole = Structure(segments=(Segment(span=(0, entry.text_length)),))
        write_gold(dataset, entry.id, whole, "test")


def test_each_cell_scores_as_evaluate_does(search):
    tuning = tune(search)
    names = [search.cell_name(cell) for cell in range(12)]
    evaluation = score_dataset(search.dataset, names, "closed")
    expected = [search.metric.over(evaluation.scores(name, "segments")) for name in names]
    assert tuning.surface.values == pytest.approx(expected)


def test_the_open_set_is_reported_and_logged_but_never_searched(search):
    before = tune(search)
    relabel(search.dataset, "open")
    after = tune(search)
    assert (after.surface.values == before.surface.values).all()
    assert after.held_out != before.held_out
    assert len(open_uses(search.dataset)) == 2


def test_changed_gold_is_searched_again_and_an_edge_is_named(search):
    before, version = tune(search), search.version()
    relabel(search.dataset, "closed")
    after = tune(search)
    assert search.version() != version
    assert after.surface.best != before.surface.best
    assert "edge" in warnings(after)[0]


def test_a_stopped_search_resumes_where_it_was(search):
    def stop_at_three(done, pages):
        if done == 3:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        tune(search, progress=stop_at_three)
    seen = []
    tune(search, progress=lambda done, pages: seen.append(done))
    assert seen == [3, 4, 5, 6]


def test_a_saved_winner_knows_the_pages_it_was_tuned_on(search):
    tuning = tune(search)
    tuning.save("mine")
    saved = find_system(search.dataset.workspace, "mine")
    assert search.grid.cells[tuning.surface.best].items() <= saved.settings.items()
    seen = {entry.split: saved.has_seen(entry.text_sha256) for entry in search.dataset.entries()}
    assert seen == {"closed": True, "open": False}


def test_a_users_function_is_tuned_and_fails_only_in_its_own_cells(search, tmp_path):
    (tmp_path / "chunks.py").write_text(
        "from midashi.structure import Segment, Structure\n"
        "def cut(page, size: int = 100):\n"
        "    starts = range(0, len(page.text), size)\n"
        "    spans = [(s, min(s + size, len(page.text))) for s in starts]\n"
        "    return Structure(segments=tuple(Segment(span=span) for span in spans))\n"
    )
    name = f"{tmp_path / 'chunks.py'}:cut"
    allow_system(search.dataset.workspace, name)
    tuning = tune(Search(search.dataset, name, {"size": "0,200"}, "bcubed"))
    assert tuning.surface.values[0] == 0 < tuning.surface.values[1]
    assert "ValueError" in tuning.problems["ja-recipe"]


def test_the_command_cross_validates_saves_and_draws(demo_workspace, tmp_path):
    done = midashi(
        *("tune", "--workspace", demo_workspace.root, "--dataset", "demo", "--system", "distance"),
        *("--grid", "n1=0:16", "--grid", "n2=0:11", "--set", "n3=3", "--folds", 3),
        *("--save", "mine", "--chart", tmp_path / "heat.svg", "--format", "json"),
    )
    assert done.returncode == 0, done.stderr
    winner, grid = json.loads(done.stdout)["tables"]
    assert 0 < winner["rows"][0]["Cross-validated, 3 folds"] < 1
    assert len(grid["rows"]) == 17
    assert find_system(demo_workspace, "mine").settings["n3"] == 3
    assert (tmp_path / "heat.svg").read_text().count('aria-label="distance(') == 204
