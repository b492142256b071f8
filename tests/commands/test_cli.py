"""What holds for every command."""

import json
import os
import re
import signal
import subprocess
import sys
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path

import pytest

from midashi_workbench.cli.main import COMMANDS, load_command
from tests.serving import midashi

MIDASHI = [sys.executable, "-m", "midashi_workbench"]
PIPES = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and file names")


@pytest.fixture
def page(tmp_path):
    path = tmp_path / "page.html"
    path.write_text("<h1>営業時間</h1><p>" + "Open daily. " * 2_000, "utf-8")
    return path


def long_analysis(page, jobs):
    """It prints more than a pipe holds, so it cannot end before it has been read."""
    options = ["--system", "tags", "--format", "markdown", "--jobs", jobs]
    return [*MIDASHI, "analyze", *[page] * 200, *options]


def modules_loaded_by(*arguments):
    script = (
        "import atexit, sys; atexit.register(lambda: print(*sys.modules, file=sys.stderr));"
        "from midashi_workbench.cli.main import main; main()"
    )
    command = [sys.executable, "-c", script, *arguments]
    return set(subprocess.run(command, text=True, check=True, **PIPES).stderr.split())


def test_help_and_the_manual_list_every_command():
    shown = midashi("--help").stdout.partition("Commands:")[2]
    manual = (Path(__file__).parents[2] / "docs" / "commands.md").read_text("utf-8")
    assert re.findall(r"^  (\w+) ", shown, re.M) == list(COMMANDS)
    assert re.findall(r"^\| \[`(\w+)`\]", manual, re.M) == list(COMMANDS)


@pytest.mark.parametrize("name", COMMANDS)
def test_every_option_is_explained(name):
    command = load_command(name)
    parts = getattr(command, "commands", {name: command}).values()
    options = [p for part in parts for p in part.params if p.param_type_name == "option"]
    assert options
    assert [option.name for option in options if not option.help] == []


def test_help_loads_no_command():
    loaded = modules_loaded_by("--help")
    assert "click" in loaded
    ours = {name for name in loaded if name.startswith(("midashi_workbench.cli.", "midashi.page"))}
    assert ours == {"midashi_workbench.cli.main", "midashi_workbench.cli.terminal"}


def test_analyze_loads_neither_the_store_nor_libraries_it_does_not_need(page):
    loaded = modules_loaded_by("analyze", page)
    assert "midashi.systems.learned" in loaded
    assert not loaded & {"midashi_workbench.store", "joblib", "pandas", "rich", "scipy", "sklearn"}


def test_version():
    assert midashi("--version").stdout == f"midashi {version('midashi')}\n"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["evalute"], "Did you mean 'evaluate'?"),
        (["runs", "lst"], "Did you mean 'list'?"),
        (["page.html"], "No such command 'page.html'"),
        (["--workspace", ".", "evaluate"], "unexpected extra argument (evaluate)"),
        (["--port", "0"], "Usage: midashi app"),
    ],
)
def test_a_wrong_command_line_is_explained_and_starts_nothing(tmp_path, arguments, message):
    done = midashi(*arguments, cwd=tmp_path, timeout=60)
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr
    assert list(tmp_path.iterdir()) == []


def test_the_workspace_may_come_from_the_environment(demo_workspace, workspace):
    environment = os.environ | {"MIDASHI_WORKSPACE": str(demo_workspace.root)}
    arguments = ["dataset", "list", "--dataset", "demo"]
    assert "ja-recipe" in midashi(*arguments, env=environment).stdout
    elsewhere = midashi(*arguments, "--workspace", workspace.root, env=environment)
    assert elsewhere.returncode == 1
    assert "There is no dataset demo" in elsewhere.stderr


@posix_only
@pytest.mark.parametrize(
    "arguments",
    [["analyze"], ["import", "--dataset", "d"], ["phone", "-o", "out", "a.html"], ["runs", "show"]],
    ids=["analyze", "import", "usage", "error"],
)
def test_a_file_name_cannot_drive_the_terminal(tmp_path, arguments):
    name = "\x1b]0;title\x07\x9b2J.html"
    (tmp_path / name).touch()
    done = midashi(*arguments, name, cwd=tmp_path)
    assert "0;title" in done.stderr
    assert not set("\x1b\x07\x9b") & set(done.stdout + done.stderr)


def test_json_keeps_a_pages_control_characters_but_only_as_escapes(page):
    page.write_text("<meta charset=utf-8><h1>a\x9b2J\x1bb £</h1>", "utf-8")
    printed = midashi("analyze", page, "--system", "tags", "--format", "jsonl").stdout
    assert not set("\x1b\x9b") & set(printed)
    assert json.loads(printed)["headings"][0]["text"] == "a\x9b2J\x1bb £"


def test_results_are_utf8_in_any_locale(page, workspace):
    latin = {"env": os.environ | {"PYTHONIOENCODING": "latin-1"}, "cwd": workspace.root}
    assert "営業時間" in midashi("analyze", page, "--system", "tags", **latin).stdout
    midashi("import", page, "--dataset", "d", "--site", "温泉", **latin)
    assert "\t温泉\n" in midashi("dataset", "split", "--dataset", "d", **latin).stdout


@pytest.mark.parametrize("jobs", ["1", "2"])
def test_a_closed_pipe_ends_it_quietly(page, jobs):
    with subprocess.Popen(long_analysis(page, jobs), **PIPES) as process:
        process.stdout.readline()
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 1)


@posix_only
@pytest.mark.parametrize("jobs", ["1", "2"])
def test_ctrl_c_ends_it_quietly(page, jobs):
    def as_in_a_terminal():
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    command = long_analysis(page, jobs)
    with subprocess.Popen(command, preexec_fn=as_in_a_terminal, **PIPES) as process:
        process.stdout.readline()
        process.send_signal(signal.SIGINT)
        assert (process.communicate()[1].strip(), process.returncode) == (b"", 130)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_full_disk_is_named_once(page):
    with Path("/dev/full").open("wb") as full:
        done = subprocess.run([*MIDASHI, "analyze", page], stdout=full, stderr=subprocess.PIPE)
    assert (done.returncode, done.stderr) == (1, b"midashi: No space left on device\n")


def test_an_output_that_cannot_be_written_is_named(tmp_path):
    done = midashi("dataset", "list", "-o", "gone/list.csv", cwd=tmp_path)
    assert done.returncode == 1
    assert done.stderr.startswith(f"midashi: Could not write {Path('gone/list.csv')}: ")


@posix_only
def test_in_a_terminal_tune_prints_its_grid_after_its_progress(demo_workspace):
    screen, terminal = os.openpty()
    command = [*MIDASHI, "tune", "--dataset", "demo", "--grid", "n1=0:1", "--grid", "n2=0:1"]
    colours = {"TERM": "xterm-256color", "NO_COLOR": ""}
    where = {"cwd": demo_workspace.root, "env": os.environ | colours}
    shown = b""
    with subprocess.Popen(command, stdout=terminal, stderr=terminal, **where) as process:
        os.close(terminal)
        with suppress(OSError):  # How Linux says that the other end has closed.
            while piece := os.read(screen, 4096):
                shown += piece
    os.close(screen)
    assert process.returncode == 0, shown.decode()
    assert b"Searching" in shown
    assert len(re.findall(rb"(?m)^[01] +0\.\d{3} +0\.\d{3}\s*$", shown)) == 2
