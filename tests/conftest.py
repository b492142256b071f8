import pytest
from hypothesis import settings
from playwright.sync_api import expect, sync_playwright

from midashi_workbench.store.workspace import Workspace
from tests.chromium import launch
from tests.serving import Server

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")

PATIENCE_MS = 60_000
expect.set_options(timeout=PATIENCE_MS)


@pytest.fixture
def workspace(tmp_path):
    """An empty workspace."""
    workspace = Workspace(tmp_path / "workspace")
    workspace.prepare()
    return workspace


@pytest.fixture
def demo_workspace(tmp_path):
    workspace = Workspace(tmp_path / "demo-workspace")
    workspace.start_with_demo()
    return workspace


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """One server on the demo, shared by all tests: a test that writes makes its own dataset."""
    with Server(Workspace(tmp_path_factory.mktemp("served") / "workspace")) as running:
        yield running


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        yield launch(playwright)


@pytest.fixture
def tab(browser):
    with browser.new_context(viewport={"width": 1366, "height": 768}) as context:
        context.set_default_timeout(PATIENCE_MS)
        yield context.new_page()
