"""A user's function is asked once, and again only when something that it depends on changes."""

import sys
from pathlib import Path

import pytest

from midashi_workbench.evaluation import evaluate
from midashi_workbench.evaluation.answers import answer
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
    yield lambda: len(Path("calls").read_text())
    sys.modules.pop("helper_of_mine", None)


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


def test_a_running_workbench_follows_modules_files_and_variables(dataset, calls, monkeypatch):
    allow_system(dataset.workspace, NAME)
    evaluate(dataset, [NAME])
    Path("weights").write_text("22")
    assert answer(dataset, "a", NAME).headings[0].reason == "a 22 "
    Path("helper_of_mine.py").write_text("WORD = 'other'")
    monkeypatch.setenv("MOOD", "calm")
    first = answer(dataset, "a", NAME)
    assert first.headings[0].reason == "other 22 calm"
    assert (answer(dataset, "a", NAME), calls()) == (first, 5)
    forgotten = midashi("systems", "forget", f"{NAME}(n=1)", "--workspace", dataset.workspace.root)
    assert "Forgot 1 answer" in forgotten.stderr
    assert answer(dataset, "a", NAME) != first


@pytest.mark.parametrize(
    ("setup", "expression"),
    [
        ("WORD = open('da' + 'ta/word.txt').read()", "WORD"),
        (
            "from functools import cache; read = cache(Path('da' + 'ta/word.txt').read_text)",
            "read()",
        ),
        ("import subprocess", "subprocess.getoutput('cat data/word.txt')"),
        (
            "from concurrent.futures import ThreadPoolExecutor as Pool",
            "Pool().submit(Path('data', 'word.txt').read_text).result()",
        ),
        ("", "'new' if Path('data/new.txt').exists() else 'old'"),
        ("import os", "min(os.listdir('data')).replace('word', 'old')[:3]"),
        ("import settings_of_mine", "settings_of_mine.word()"),
    ],
)
def test_no_answer_outlives_what_it_was_made_from(dataset, monkeypatch, setup, expression):
    Path("data").mkdir()
    Path("data/word.txt").write_text("old")
    Path("settings_of_mine.py").write_text("import os\ndef word(): return os.getenv('WORD', 'old')")
    monkeypatch.syspath_prepend(".")
    Path("mine.py").write_text(
        f"from pathlib import Path\n{setup}\n"
        f"def one(page): return {{'headings': [{{'line': 0, 'reason': {expression}}}]}}\n"
        "def two(page): return one(page)\n"
    )
    names = "mine.py:one", "mine.py:two"
    for name in names:
        allow_system(dataset.workspace, name)
        assert answer(dataset, "a", name).headings[0].reason == "old"
    Path("data/word.txt").unlink()
    Path("data/word.txt").write_text("new\n")
    Path("data/new.txt").touch()
    monkeypatch.setenv("WORD", "new")
    for name in names:
        assert answer(dataset, "a", name).headings[0].reason.strip() == "new"


def test_editing_one_system_does_not_make_another_pay_again(dataset, calls):
    for number in range(2):
        Path("cheap.py").write_text(f"def guess(page): return {{'segments': [], 'try': {number}}}")
        run(dataset, "--system", "cheap.py:guess", "--output", "results.csv")
    assert calls() == 3
