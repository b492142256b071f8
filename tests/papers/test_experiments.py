"""The second paper's experiments, and the thresholds that set themselves."""

import json
import subprocess
import sys

import numpy as np
import pytest

from midashi.errors import MidashiError
from midashi.experiments.census import census_table, irregularities
from midashi.experiments.grid import BestCells
from midashi.page import parse_page
from midashi.structure import Segment, Structure
from midashi.systems import load_system
from midashi.systems.distance.auto import fit_estimator
from midashi.systems.distance.method import DISTANCE, Splitter
from midashi.systems.distance.page_statistics import PageStatistics, page_statistics
from midashi.systems.distance.trials import GRID, Trial, try_grid
from midashi_workbench.importing.snapshot import freeze
from midashi_workbench.store.datasets import Dataset
from midashi_workbench.store.open_set import open_uses
from tests.serving import midashi

FIGURE_6 = {
    **{(3, 2): 6, (4, 2): 2, (4, 3): 16, (5, 3): 1, (5, 4): 3, (6, 3): 2, (6, 4): 54, (6, 5): 1},
    **{(7, 5): 1, (7, 6): 3, (8, 4): 1, (8, 6): 5, (9, 7): 2, (10, 8): 2, (11, 8): 1},
    **{(11, 9): 1, (11, 10): 3, (16, 10): 1},
}


def trial(*best, contents=100):
    scores = [float((cell["n1"], cell["n2"]) in best) for cell in GRID.cells]
    return Trial(PageStatistics(5.0, 2.0, contents, 30.0), scores)


def sections(count, size):
    """A page of well separated sections, and those as its gold."""
    section = "<div><div><div>" + "<p>word</p>" * size + "</div></div></div>"
    spans = [(n * 4 * size, (n + 1) * 4 * size) for n in range(count)]
    return parse_page(section * count), Structure(segments=tuple(Segment(span=s) for s in spans))


@pytest.mark.parametrize(
    ("markup", "missing_crossed_unknown"),
    [
        ("<ul><li>a<li>b</ul><p>c<br><img src=x><table><tr><td>d</table>", (0, 0, 0)),
        ("<my-tag>a</my-tag><svg><path d=''/><g></g></svg><marquee>b</marquee>", (0, 0, 0)),
        ("<script>'<b><tabel>'</script><!-- <i> -->a", (0, 0, 0)),
        ("<div>a", (1, 0, 0)),
        ("<table><tr><td><font>a</td><td><font>b</font></td></table>", (1, 0, 0)),
        ("<b><i>a</b></i>", (0, 1, 0)),
        ("<div><b><i>a</b></i></div>", (0, 1, 0)),
        ("<tabel>a</tabel>", (0, 0, 1)),
    ],
)
def test_the_three_kinds_of_irregular_html(markup, missing_crossed_unknown):
    page = parse_page(f"<body>{markup}")
    assert irregularities(page) == missing_crossed_unknown
    assert irregularities(parse_page(freeze(page).data)) == missing_crossed_unknown


def test_the_census_counts_pages_by_category():
    table = census_table([("news", (3, 1, 0)), ("news", (0, 0, 0)), ("", (0, 0, 2))])
    assert table.rows == [
        ["(no category)", 1, 0, 0, 1, 1, 100],
        ["news", 2, 1, 1, 0, 1, 50],
        ["All pages", 3, 1, 1, 1, 2, pytest.approx(66.67, abs=0.01)],
    ]


def test_figure_6_gives_the_papers_counts_and_correlation():
    cells = BestCells([trial(cell) for cell, pages in FIGURE_6.items() for _ in range(pages)])
    assert [row[:3] for row in cells.leaders().rows[:2]] == [[6, 4, 54], [4, 3, 16]]
    assert cells.correlation("share") == pytest.approx(0.94, abs=0.01)


@pytest.mark.parametrize(
    ("ties", "votes"), [("share", [1.5, 0.5]), ("all", [2, 1]), ("first", [2])]
)
def test_ties_follow_the_rule_and_are_reported(ties, votes):
    cells = BestCells([trial((4, 3)), trial((4, 3), (6, 4))], ties)
    assert [row[2] for row in cells.leaders().rows] == votes
    assert cells.summary().records()[0]["With tied cells"] == 1


def test_groups_are_compared_on_their_means():
    trials = [trial((4, 3), contents=10), trial((4, 3), contents=20), trial((6, 4), contents=90)]
    assert [row["Contents"] for row in BestCells(trials).groups().records()] == [15, 90]
    assert BestCells(trials[:1]).correlation("share") is None


def test_page_statistics():
    page = parse_page("<div><p>a</p><p>b</p></div>")
    depths = [0, 1, 1, 1, 1, 0]
    found = page_statistics(page, Splitter(page, DISTANCE.parameters))
    assert found == pytest.approx((np.mean(depths), np.std(depths), 2, 0.027))


def test_the_grid_is_judged_against_the_gold():
    scores = try_grid(*sections(3, 8)).scores
    assert max(scores) == 1
    assert scores[0] < 0.5


def test_the_estimator_learns_thresholds_that_depend_on_the_page():
    trials = [trial((4, 3) if n < 100 else (6, 4), contents=n) for n in (10, 20, 30, 400, 500, 600)]
    estimator = fit_estimator(trials)
    assert estimator.thresholds(trial(contents=15).statistics) == (4, 3)
    assert estimator.thresholds(trial(contents=900).statistics) == (6, 4)


def test_distance_auto_is_refitted_on_gold():
    system = load_system("distance-auto")
    whole = [
        (page, Structure(segments=(Segment(span=(0, len(page.text))),)))
        for page, _ in (sections(n, 8) for n in (3, 4, 5))
    ]
    page, gold = sections(4, 9)
    splitting = system.with_model(system.fit(sections(n, 8) for n in (3, 4, 5)))
    assert [s.span for s in splitting(page).leaf_segments] == [s.span for s in gold.segments]
    assert len(system.with_model(system.fit(whole))(sections(4, 8)[0]).leaf_segments) == 1
    with pytest.raises(MidashiError, match="3 or more pages"):
        system.fit(whole[:2])


def test_distance_auto_runs_without_numpy_or_scikit_learn():
    code = """
import sys
from midashi.page import parse_page
from midashi.systems import load_system
assert load_system("distance-auto")(parse_page("<p>a<p>b")).segments
assert not {"numpy", "sklearn"} & sys.modules.keys()"""
    subprocess.run([sys.executable, "-c", code], check=True)


def test_the_commands(demo_workspace):
    dataset = Dataset(demo_workspace, "demo")
    options = "--dataset", "demo", "--workspace", demo_workspace.root, "--format", "json"
    grid = midashi("experiment", "grid", "--ties", "first", *options)
    summary, _, groups, _ = json.loads(grid.stdout)["tables"]
    pages = len(dataset.entries())
    assert summary["rows"][0]["Pages"] == sum(row["Pages"] for row in groups["rows"]) == pages
    assert [use.what for use in open_uses(dataset)] == ["experiment grid"]

    lost = dataset.entries()[0].id
    dataset.snapshot_path(lost).unlink()
    census = midashi("experiment", "census", *options)
    assert json.loads(census.stdout)["tables"][0]["rows"][-1]["Pages"] == pages - 1
    assert census.returncode == 1
    assert lost in census.stderr
