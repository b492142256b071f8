"""The ways to install, each in a new environment. They download packages: `make test-installs`.

A git URL installs the last commit, not the working tree.
"""

import subprocess
import sys
import venv
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
REPOSITORY = f"git+{ROOT.as_uri()}"
PAGE = "<h1>Teas</h1><p>Two kinds are sold here.<h2>Sencha</h2><p>It is steamed and rolled."
LIBRARY_MEGABYTES = 135
"""Most of it is numpy. The limit keeps a heavy dependency from slipping in."""


@pytest.fixture
def run(tmp_path):
    """Runs a program of a new environment, in a folder whose modules have our former names."""
    venv.create(tmp_path / "env", with_pip=False)
    programs = tmp_path / "env" / ("Scripts" if sys.platform == "win32" else "bin")
    for name in ("analysis.py", "workbench.py"):
        (tmp_path / name).write_text("raise SystemExit('The user\\'s own module was imported')")
    (tmp_path / "teas.html").write_text(PAGE)

    def run(program, *arguments):
        pip = [sys.executable, "-m", "pip", "--python", programs / "python"]
        command = pip if program == "pip" else [programs / program]
        done = subprocess.run([*command, *arguments], cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run


@pytest.mark.parametrize(
    "source", [ROOT / "analysis", f"{REPOSITORY}#subdirectory=analysis"], ids=["path", "git"]
)
def test_the_library_alone(run, tmp_path, source):
    run("pip", "install", "--quiet", source)
    files = [path for path in (tmp_path / "env").glob("[Ll]ib/**/*") if path.is_file()]
    assert sum(path.stat().st_size for path in files) < LIBRARY_MEGABYTES * 10**6
    program = "from midashi import analyze; result = analyze('teas.html'); print(result.markdown())"
    assert "## Sencha" in run("python", "-c", program)


def test_the_workbench_from_a_git_url(run, tmp_path):
    run("pip", "install", "--quiet", REPOSITORY)
    run("midashi", "import", "teas.html", "--dataset", "teas", "--headings", "h1,h2")
    run("midashi", "evaluate", "--dataset", "teas", "--output", "table.tex")
    assert "learned" in (tmp_path / "table.tex").read_text("utf-8")
    assert "Sencha" in run("python", "-m", "midashi_workbench", "analyze", "teas.html")
