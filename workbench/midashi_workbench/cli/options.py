"""Options that several commands share. `analyze` uses these, so nothing here loads the store."""

from collections.abc import Callable, Iterable
from functools import wraps
from inspect import signature
from pathlib import Path
from typing import Any

import click

from midashi.batch import Workers
from midashi.errors import MidashiError

Function = Callable[..., None]
Option = Callable[[Function], Function]

# What cannot be read or written is named where it is opened, and stops no other file.
PATH = click.Path(readable=False, path_type=Path)


def choice(flag: str, values: Iterable[str], help: str, **settings: Any) -> Option:
    kind = click.Choice(list(values), case_sensitive=False)
    return click.option(*flag.split(), type=kind, help=help, **settings)


def number(flag: str, least: int, help: str, most: int | None = None, **settings: Any) -> Option:
    return click.option(flag, type=click.IntRange(least, most), metavar="N", help=help, **settings)


def pairs(flag: str, metavar: str, help: str) -> Option:
    """A repeatable KEY=VALUE, which the command gets as a dict."""

    def parsed(context: click.Context, option: click.Parameter, given: list[str]) -> dict[str, str]:
        values = {}
        for pair in given:
            key, equals, value = pair.partition("=")
            if not equals:
                raise MidashiError(f"Expected KEY=VALUE, not {pair!r}.")
            values[key.strip().lower()] = value.strip()
        return values

    return click.option(*flag.split(), multiple=True, callback=parsed, metavar=metavar, help=help)


def combined(argument: str, make: Callable[..., object], *options: Option) -> Option:
    """Options that the command gets as one `argument`: `make` called with their values."""

    def decorate(command: Function) -> Function:
        @wraps(command)
        def run(**values: object) -> None:
            own = {name: values.pop(name) for name in signature(make).parameters if name in values}
            command(**values, **{argument: make(**own)})

        decorated: Function = run
        for option in reversed(options):
            decorated = option(decorated)
        return decorated

    return decorate


workspace_option = click.option(
    "--workspace",
    type=click.Path(file_okay=False, path_type=Path),
    default=".",
    envvar="MIDASHI_WORKSPACE",
    show_envvar=True,
    metavar="DIR",
    help="The folder that holds datasets and annotations.",
)
settings_option = pairs("--set settings", "KEY=VALUE", "Change a parameter of the system.")
encoding_option = click.option(
    "--encoding", metavar="NAME", help="Read pages in this encoding, whatever they declare."
)
jobs_option = number("--jobs", 1, "Processes to use. Default: all cores, if there are many pages.")
workers_options = combined(
    "workers",
    Workers,
    jobs_option,
    click.option("--scheduler", metavar="ADDRESS", help="Run on the Dask cluster at this address."),
)
