import json
import pickle
import shutil
import sys

import pytest

from midashi.batch import Workers
from midashi.errors import MidashiError
from midashi.output.predictions import prediction
from midashi.scoring import Counts, total
from midashi.systems import load_system
from midashi.systems.foreign import checked_structure
from midashi.systems.own import installed_systems
from midashi_workbench.evaluation import evaluate
from midashi_workbench.evaluation.answers import answer, answer_names
from midashi_workbench.store.datasets import Dataset
from midashi_workbench.store.systems import allow_system, find_system, save_predictions, save_system
from midashi_workbench.store.workspace import Workspace
from tests.datasets import GOLD

CODE = """
from pathlib import Path
Path(__file__).with_name("ran").touch()

def large(page, least: float = 20):
    print("debugging")
    return {"headings": [{"span": line.span} for line in page.lines if line.size >= least]}
"""


@pytest.fixture
def code(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path[:])
    path = tmp_path / "mine.py"
    path.write_text(CODE)
    return path


def counts(dataset, system, **options):
    return total(evaluate(dataset, [system], **options).scores(system, "headings")).headings


def lines(dataset):
    return [prediction(dataset.page(name), GOLD, f"corpus/{name}/page.html") for name in "abc"]


def upload(dataset, records):
    save_predictions(dataset.workspace, "theirs", "\n".join(map(json.dumps, records)).encode())


@pytest.mark.parametrize("name", ["mine.py:large", "mine:large"])
def test_a_function_has_parameters_is_saved_and_follows_edits(dataset, code, name, capsys):
    allow_system(dataset.workspace, name)
    assert name in answer_names(dataset)
    assert counts(dataset, name) == Counts(5, 0, 1)
    system = find_system(dataset.workspace, name).with_settings({"least": "30.5"})
    assert pickle.loads(pickle.dumps(system)).settings == {"least": 30.5}
    save_system(dataset.workspace, "tuned", system, "")
    assert counts(dataset, "tuned") == counts(dataset, f"{name}(least=30.5)") == Counts(3, 0, 3)
    code.write_text(CODE.replace(">=", "<="))
    assert counts(dataset, name) == Counts(1, 6, 5)
    assert capsys.readouterr().out == ""


def test_a_function_runs_in_worker_processes(dataset, code):
    allow_system(dataset.workspace, "mine.py:large")
    assert counts(dataset, "mine.py:large(least=30)", workers=Workers(jobs=2)) == Counts(3, 0, 3)


def test_an_installed_entry_point_is_offered(dataset, code):
    about = code.with_name("plugin-1.0.dist-info")
    about.mkdir()
    (about / "METADATA").write_text("Name: plugin\nVersion: 1.0\n")
    (about / "entry_points.txt").write_text("[midashi.systems]\nplugged = plugged_in:large\n")
    code.rename(code.with_name("plugged_in.py"))
    sys.path.append(str(code.parent))
    installed_systems.cache_clear()
    try:
        assert "plugged" in answer_names(dataset)
        assert counts(dataset, "plugged") == Counts(5, 0, 1)
    finally:
        installed_systems.cache_clear()


def test_a_name_from_a_url_or_a_shared_file_runs_and_reads_nothing(dataset, code):
    outside = code.with_name("outside.jsonl")
    outside.write_text(json.dumps(lines(dataset)[0]))
    systems = dataset.workspace.root / "systems"
    systems.mkdir()
    (systems / "shared.json").write_text(json.dumps({"format": 1, "base": f"{code}:large"}))
    names = ["mine:large", f"{code}:large", f"{code}:large(least=1)", "shared", "@../../outside"]
    for name in [*names, str(outside), "outside.jsonl", "../../outside"]:
        with pytest.raises(MidashiError):
            answer(dataset, "a", name)
    assert not code.with_name("ran").exists()


def test_what_was_allowed_does_not_travel_with_a_workspace(dataset, code):
    allow_system(dataset.workspace, "mine.py:large")
    copy = Workspace(shutil.copytree(dataset.workspace.root, code.with_name("copy")))
    with pytest.raises(MidashiError, match="has not been run in this workspace"):
        answer(Dataset(copy, "small"), "a", "mine.py:large")


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("absent.py:large", "no file"),
        ("mine.py:small", "no function or System named small"),
        ("absent:large", "ModuleNotFoundError"),
        ("large", "no system large"),
    ],
)
def test_code_that_cannot_be_loaded_is_named(code, name, message):
    with pytest.raises(MidashiError, match=message):
        load_system(name)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_predictions_as_shells_save_them(dataset, encoding):
    text = "\r\n\r\n".join(map(json.dumps, lines(dataset)))
    save_predictions(dataset.workspace, "theirs", text.encode(encoding))
    assert counts(dataset, "theirs") == Counts(6, 0, 0)


def test_predictions_on_another_text_are_refused_by_page(dataset):
    a, b, _ = lines(dataset)
    upload(dataset, [a, b | {"text_sha256": "0" * 64}])
    assert evaluate(dataset, ["theirs"]).failures == [
        ("theirs", "b", "The prediction was made on a different page text."),
        ("theirs", "c", "The file has no prediction for this page."),
    ]


def test_xpaths_stand_for_spans(dataset):
    marks = [{"xpath": "//h2", "scope": "//p[2]"}, {"span": "/html/body/h1", "scope": "//body"}]
    upload(
        dataset,
        [{"source": "C:\\pages\\a.html", "headings": marks, "repeats": [{"blocks": "//p"}]}],
    )
    found = answer(dataset, "a", "theirs")
    assert found.headings == GOLD.headings
    assert found.repeats[0].blocks == ((5, 9), (13, 20))


@pytest.mark.parametrize(
    ("given", "message"),
    [
        (None, "no Structure or prediction"),
        ({"headings": [{"span": [5, 99]}]}, "no span of the page text"),
        ({"headings": [{"span": "//table"}]}, "selects no element"),
        ({"headings": [{"span": "//["}]}, "is no XPath"),
        ({"segments": [{}]}, "has no span"),
    ],
)
def test_a_wrong_answer_names_the_cause(dataset, given, message):
    with pytest.raises(MidashiError, match=message):
        checked_structure(dataset.page("a"), given)


def test_a_bad_upload_is_refused_and_keeps_nothing(dataset):
    with pytest.raises(MidashiError, match="Line 2 of theirs"):
        upload(dataset, [lines(dataset)[0], "text"])
    assert "theirs" not in answer_names(dataset)
    upload(dataset, lines(dataset))
    with pytest.raises(MidashiError, match="already a system"):
        upload(dataset, lines(dataset))
