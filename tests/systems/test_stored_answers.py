"""A user's function is asked once, and again only when something that it depends on changes."""

from pathlib import Path

import pytest

from midashi_workbench.evaluation import evaluate
from midashi_workbench.evaluation.answers import answer
from midashi_workbench.store.answers import forget_answers
from midashi_workbench.store.systems import allow_system
from tests.serving import midashi

CODE = """
import os, random
from pathlib import Path
import helper_of_mine

def guess(page):
    with open("calls", "a") as calls:
        calls.write(".")
    facts = helper_of_mine.WORD, Path("weights").read_text(), os.environ.get("MOOD", "")
    return {"headings": [{"line": 0, "reason": " ".join(facts), "confidence": random.random()}]}
"""
NAME = "mine.py:guess"


@pytest.fixture
def calls(dataset, monkeypatch):
    monkeypatch.syspath_prepend(".")
    for name, text in ("mine.py", CODE), ("helper_of_mine.py", "WORD = 'a'"), ("weights", "1"):
        Path(name).write_text(text)
    return lambda: len(Path("calls").read_text())


def run(dataset, *options):
    where = "--workspace", dataset.workspace.root, "--dataset", dataset.name
    assert midashi("evaluate", *where, "--system", NAME, *options).returncode == 0


def test_table_report_diff_and_rerun_share_one_answer(dataset, calls):
    run(dataset, "--report", "report.html")
    run(dataset, "--matching", "lenient")
    assert answer(dataset, "a", NAME) == answer(dataset, "a", NAME)
    assert calls() == 3
    Path("helper_of_mine.py").write_text("WORD = 'other'")
    run(dataset)
    assert answer(dataset, "a", NAME).headings[0].reason == "other 1 "
    assert calls() == 6


def test_changed_files_and_variables_are_followed(dataset, calls, monkeypatch):
    Path("mine.py").write_text(
        CODE.replace("import helper_of_mine", "").replace("helper_of_mine.WORD", "'a'")
    )
    allow_system(dataset.workspace, NAME)
    evaluate(dataset, [NAME])
    Path("weights").write_text("22")
    assert answer(dataset, "a", NAME).headings[0].reason == "a 22 "
    monkeypatch.setenv("MOOD", "calm")
    first = answer(dataset, "a", NAME)
    assert first.headings[0].reason == "a 22 calm"
    assert (answer(dataset, "a", NAME), calls()) == (first, 5)
    assert forget_answers(dataset.workspace, NAME) == 2
    assert answer(dataset, "a", NAME) != first
