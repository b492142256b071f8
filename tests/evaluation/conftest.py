import pytest

from tests.datasets import small_dataset


@pytest.fixture
def dataset(workspace):
    return small_dataset(workspace)
