"""Lines for the terminal: results on stdout, everything else on stderr.

Names and messages come from pages and archives, so their control characters are never passed on.
"""

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

import click


def print_row(*cells: object) -> None:
    """One line of results, with tabs between its cells."""
    click.echo("\t".join(_printable(str(cell)) for cell in cells))


def note(*lines: str) -> None:
    for line in lines:
        click.echo(_printable(line), err=True)


def name_problems(problems: Iterable[str]) -> bool:
    """Returns whether there were any."""
    lines = [f"midashi: {problem}" for problem in problems]
    note(*lines)
    return bool(lines)


def fail_on(problems: Iterable[str] = (), *, failed: bool = False) -> None:
    """Name each problem, and end with status 1 if there is one or the command has `failed`."""
    if name_problems(problems) or failed:
        raise click.exceptions.Exit(1)


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[int, int], object]]:
    """Gives a function to tell how many pages are done, and of how many, if a person watches."""
    if not (sys.stderr and sys.stderr.isatty()):
        yield lambda done, total: None
        return
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    columns = *Progress.get_default_columns(), MofNCompleteColumn()
    with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task(label, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


def _printable(text: str) -> str:
    return "".join(c if c.isprintable() or c == "\u3000" else "?" for c in text)
