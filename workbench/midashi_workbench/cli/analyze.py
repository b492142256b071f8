import re
from functools import partial
from pathlib import Path

import click

from midashi.api import analyze
from midashi.batch import Failure, Workers, map_pages
from midashi.page import Page
from midashi.page.files import pages_at
from midashi.systems import BUILT_IN, DEFAULT_SYSTEM, System, load_system
from midashi_workbench.cli import lasting_imports
from midashi_workbench.cli.options import (
    PATH,
    choice,
    encoding_option,
    settings_option,
    workers_options,
    workspace_option,
)
from midashi_workbench.cli.terminal import fail_on, name_problems

FORMATS = ("outline", "jsonl", "markdown", "sections", "lines")


@click.command()
@click.argument("paths", nargs=-1, required=True, type=PATH, metavar="PATH...")
@click.option(
    "--system",
    default=DEFAULT_SYSTEM,
    metavar="NAME",
    help=f"{', '.join(BUILT_IN)}, a saved system, or FILE.py:FUNCTION.",
)
@settings_option
@choice(
    "--format form",
    FORMATS,
    "jsonl is a JSON line a page, sections one a section.",
    default="outline",
)
@encoding_option
@workers_options
@workspace_option
def command(
    paths: list[Path],
    system: str,
    settings: dict[str, str],
    form: str,
    encoding: str | None,
    workers: Workers,
    workspace: Path,
) -> None:
    """Each PATH is a page, or a folder of pages."""
    chosen = _system(system, workspace).with_settings(settings)
    problems: list[str] = []
    found = [
        (path, pages_at(path, lambda at, why: problems.append(f"{at}: {why}"))) for path in paths
    ]
    problems += [f"{path}: the folder holds no HTML files" for path, files in found if not files]
    failed = name_problems(problems)
    tasks = [
        (file, file.as_posix().encode(errors="replace").decode())
        for _, files in found
        for file in files
    ]
    work = partial(_rendered, chosen, form, len(tasks) > 1)
    results = map_pages(work, tasks, workers, encoding=encoding)
    for (_, source), result in zip(tasks, results, strict=True):
        if isinstance(result, Failure):
            failed = name_problems([f"{source}: {result.message}"])
        else:
            click.echo(result, nl=False)
    fail_on(failed=failed)


def _system(name: str, workspace: Path) -> System:
    if name in BUILT_IN:  # Spares the common case from loading the store.
        with lasting_imports():
            return load_system(name)
    from midashi_workbench.store.systems import find_system, system_names
    from midashi_workbench.store.workspace import Workspace

    store = Workspace(workspace)
    return find_system(store, name) if name in system_names(store) else load_system(name)


def _rendered(system: System, form: str, several: bool, page: Page, source: str) -> bytes:
    rendered = analyze(page, system).render(form, source, named=several)
    # JSON may hold U+0080 to U+009F as they are, and some terminals obey them.
    return re.sub(rb"\xc2([\x80-\x9f])", lambda control: rb"\u%04x" % ord(control[1]), rendered)
