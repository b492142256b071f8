import pytest

from tests.datasets import small_dataset


@pytest.fixture
def dataset(workspace, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return small_dataset(workspace)
