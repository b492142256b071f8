"""A model that the first release saved is trained again from its pages."""

import shutil
from pathlib import Path

import pytest

from midashi.errors import MidashiError
from midashi.systems.learned.model import FORMAT, model_format
from midashi_workbench.store.runs import list_runs
from midashi_workbench.store.systems import find_system
from midashi_workbench.store.workspace import Workspace
from tests.formats.released import STORED, released_dataset


@pytest.fixture
def tea(tmp_path):
    return released_dataset(tmp_path)


def test_it_runs_under_its_name_and_its_files_stay(tea):
    system = find_system(tea.workspace, "trained")
    assert (system.name, model_format(system.model)) == ("trained", FORMAT)
    assert system.has_seen(tea.entry("shop").text_sha256)
    assert system(tea.page("shop")).headings
    for name in ("trained.model", "trained.json"):
        path = Path("systems", name)
        assert (tea.workspace.root / path).read_bytes() == (STORED / path).read_bytes()


def test_a_removed_page_still_teaches_it(tea, tmp_path):
    other = shutil.copytree(tea.workspace.root, tmp_path / "other")
    tea.remove_pages(["shop"])
    before = find_system(Workspace(other), "trained").model
    assert find_system(tea.workspace, "trained").model == before


def test_once_trained_again_it_needs_its_pages_no_more(tea):
    model = find_system(tea.workspace, "trained").model
    shutil.rmtree(tea.folder)
    assert find_system(tea.workspace, "trained").model == model


@pytest.mark.parametrize(
    ("erased", "named"), [("pages/shop", "tea/shop"), (".", "text hash beed7b8d9e62e324")]
)
def test_without_its_pages_it_opens_and_names_them_and_the_release(tea, erased, named):
    page = tea.page("shop")
    shutil.rmtree(tea.folder / erased)
    system = find_system(tea.workspace, "trained")
    assert system.summary == "learned, trained on tea"
    assert list_runs(tea.workspace)
    with pytest.raises(MidashiError, match=f"Midashi 0.1.0.*{named}"):
        system(page, layers=["headings"])
