import json
from collections import Counter
from itertools import combinations

import pytest

from midashi.agreement.pairwise import measure_agreement
from midashi.agreement.reliability import fleiss_kappa, krippendorff_alpha
from midashi.agreement.votes import LayerVotes
from midashi.page import parse_page
from midashi.structure import Content, Heading, Repeat, Segment, Structure
from midashi_workbench.store.annotations import annotation_path
from midashi_workbench.teamwork.agreement import measure_dataset
from tests.serving import midashi
from tests.team.people import PAGE, PAGES, demo_marks, store, unlabelled, with_slips

SIX_LINES = parse_page(b"<p>aa<p>bb<p>cc<p>dd<p>ee<p>ff")


def votes_of(*raters):
    """From a string of choices for each rater, with a dot where they made none."""
    categories = sorted(set("".join(raters)) - {"."})
    return Counter(tuple(map(unit.count, categories)) for unit in zip(*raters, strict=True))


def test_alpha_of_krippendorffs_example_with_missing_data():
    """Computing Krippendorff's Alpha-Reliability (2011): four observers, twelve units."""
    votes = votes_of("123321412...", "1233224125.3", ".3332342251.", "12332441251.")
    assert krippendorff_alpha(votes) == pytest.approx(0.743, abs=0.0005)


def test_kappa_as_statsmodels_gives_it():
    votes = votes_of("1100101000", "1000101100", "1101001000")
    assert fleiss_kappa(votes) == pytest.approx(0.44444444)


def test_votes_that_are_all_alike_have_no_kappa_or_alpha():
    for votes in (Counter(), Counter({(0, 3): 9}), Counter({(1, 0): 4, (0, 1): 2})):
        assert fleiss_kappa(votes) is krippendorff_alpha(votes) is None


def votes(layer, aspect, *answers):
    both = LayerVotes(SIX_LINES, dict(zip("ab", answers, strict=True)), layer)
    return measure_agreement(both).counts[aspect, ("a", "b")]


def test_the_units_of_each_layer():
    def headings(*pairs):
        return Structure(headings=tuple(Heading((a, a + 2), (a, end)) for a, end in pairs))

    one, other = headings((0, 12), (4, 8), (8, 12)), headings((0, 8), (2, 4), (4, 8), (8, 12))
    assert votes("headings", "Headings", one, other) == {(2, 0): 3, (1, 1): 1, (0, 2): 2}
    assert votes("headings", "Scopes", one, other) == {(2, 0): 1, (1, 1): 1, (0, 2): 1}

    one = Structure(repeats=(Repeat(((0, 4), (4, 8), (8, 12))),))
    other = Structure(repeats=(Repeat(((0, 6), (6, 12))),))
    assert votes("repeats", "Blocks", one, other) == {(2, 0): 1, (1, 1): 3, (0, 2): 2}

    one = Structure(segments=(Segment((0, 12)), Segment((0, 4)), Segment((4, 12))))
    other = Structure(segments=(Segment((0, 4)), Segment((4, 8))))
    assert votes("segments", "Segments", one, other) == {(2, 0): 1, (1, 1): 1, (0, 2): 3}

    one, other = Structure(content=(Content((0, 8)),)), Structure(content=(Content((4, 10)),))
    assert votes("content", "Content", one, other) == {(2, 0): 2, (1, 1): 3, (0, 2): 1}


def test_counted_scope_pairs_equal_listed_ones(demo_workspace):
    trial = unlabelled(demo_workspace)
    answers = {name: with_slips(demo_marks(trial), name, 0.2) for name in "abc"}
    scopes = [{h.span: h.scope for h in answer.headings} for answer in answers.values()]
    agreed = sorted(set(scopes[0]) & set(scopes[1]) & set(scopes[2]))
    ayes = [sum(b[0] < own[a][1] for own in scopes) for a, b in combinations(agreed, 2)]
    counted = measure_agreement(LayerVotes(trial.page(PAGE), answers, "headings")).counts
    assert counted["Scopes", ("a", "b", "c")] == Counter((n, 3 - n) for n in ayes)
    assert len(set(ayes)) > 2


def test_the_report_puts_most_disagreement_first_and_follows_edits(demo_workspace):
    trial = unlabelled(demo_workspace)
    for page, rate in zip(PAGES, (0, 0.6, 0.1), strict=True):
        store(trial, "one", demo_marks(trial, page), page)
        store(trial, "two", with_slips(demo_marks(trial, page), 1, rate), page)
        store(trial, "unfinished", Structure(), page, "in progress")
    rows = measure_dataset(trial).pages("headings").records()
    assert [row["Page"] for row in rows] == [PAGES[1], PAGES[2], PAGE]
    assert [rows[-1][name] for name in ("People", "Disputes", "F", "Kappa")] == [2, 0, 1, 1]

    store(trial, "two", Structure(headings=()))
    first = measure_dataset(trial).pages("headings").records()[0]
    assert (first["Page"], first["F"]) == (PAGE, 0)


def test_the_command_names_a_damaged_file_and_reports_the_rest(demo_workspace):
    trial = unlabelled(demo_workspace)
    for page in PAGES:
        for name in ("one", "two", "three"):
            store(trial, name, with_slips(demo_marks(trial, page), name), page)
    annotation_path(trial, PAGE, "two").write_text("<<<<<<< HEAD\n")
    done = midashi("agreement", "--dataset", "trial", "--format", "json", cwd=demo_workspace.root)
    assert (done.returncode, "two.json has an unresolved merge" in done.stderr) == (1, True)
    layers, pairs, *_ = json.loads(done.stdout)["tables"]
    assert [row["Pages"] for row in layers["rows"]] == [2] * 5
    assert len(pairs["rows"]) == 5 * 3
