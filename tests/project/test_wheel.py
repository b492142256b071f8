"""The wheel holds all that the product needs away from the checkout."""

import os
import subprocess
import sys
import zipfile
from pathlib import Path

from hatchling.builders.wheel import WheelBuilder

from midashi_workbench.store.workspace import Workspace
from tests.serving import Server, midashi

ROOT = Path(__file__).parents[2]


def test_the_wheel_opens_the_demo_with_its_canvas_and_model(tmp_path, tab):
    (wheel,) = WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    installed = tmp_path / "installed"
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(installed)
    away = {"cwd": tmp_path, "env": {**os.environ, "PYTHONPATH": str(installed)}}
    where = "import midashi as a, midashi_workbench as b; print(a.__file__, b.__file__)"
    found = subprocess.check_output([sys.executable, "-c", where], text=True, **away)
    assert found.count(str(installed)) == 2

    server = Server(Workspace(tmp_path / "new")).start(**away)
    try:
        tab.goto(server.url)
        tab.frame_locator(".frame iframe").locator(".mark").first.wait_for()
        tab.goto(f"{server.url}/guideline")
        tab.locator("img[src^='data:image/svg']").first.wait_for()
    finally:
        server.stop()
    done = midashi("evaluate", "--dataset", "demo", "--workspace", "new", **away)
    assert done.returncode == 0, done.stderr
    assert "learned" in done.stdout
