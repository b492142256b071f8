"""The manual's examples run, and its links lead somewhere."""

import re
import shlex
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest

from tests.serving import midashi

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
PACKAGES = ["midashi", "midashi.reporting", "midashi_workbench"]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)


def commands(page):
    """Those that work on the demo. The others stand for the reader's own files."""
    lines = "".join(blocks(page, "sh")).replace("\\\n", " ").splitlines()
    found = [shlex.split(line, comments=True) for line in lines if line.startswith("midashi ")]
    return [words[1:] for words in found if any("demo" in word.split("/") for word in words)]


@pytest.mark.parametrize("page", [p for p in PAGES if blocks(p, "python")], ids=lambda p: p.name)
def test_python_examples_run(page, demo_workspace):
    script = demo_workspace.root / "example.py"
    script.write_text("\n".join(blocks(page, "python")), "utf-8")
    done = subprocess.run([sys.executable, script], cwd=script.parent, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()


@pytest.mark.parametrize("page", [p for p in PAGES if commands(p)], ids=lambda p: p.name)
def test_commands_on_the_demo_run(page, demo_workspace):
    for arguments in commands(page):
        done = midashi(*arguments, cwd=demo_workspace.root)
        assert done.returncode == 0, (arguments, done.stderr)


def anchors(page):
    titles = re.findall(r"(?m)^#+ (.+)", page.read_text("utf-8"))
    return {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles}


def test_links_lead_to_files_and_their_sections():
    links = [
        (page.parent / file if file else page, anchor)
        for page in [*PAGES, ROOT / "CHANGELOG.md"]
        for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8"))
    ]
    assert any(anchor for _, anchor in links)
    assert [file for file, _ in links if not file.exists()] == []
    assert [
        (file, anchor) for file, anchor in links if anchor and anchor not in anchors(file)
    ] == []


def test_the_reference_lists_every_exported_name():
    reference = (ROOT / "docs" / "api.md").read_text("utf-8")
    names = [name for package in PACKAGES for name in import_module(package).__all__]
    assert [name for name in names if not re.search(rf"`{name}[`(]", reference)] == []
