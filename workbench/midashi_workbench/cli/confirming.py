"""A question before something is lost. A script is never kept waiting for the answer."""

import sys
from contextlib import suppress

import click

from midashi.errors import MidashiError

yes_option = click.option("--yes", is_flag=True, help="Do not ask first.")


def can_ask() -> bool:
    return all(stream and stream.isatty() for stream in (sys.stdin, sys.stdout, sys.stderr))


def confirm(question: str) -> None:
    with suppress(click.Abort):
        if click.confirm(question, err=True):
            return
    raise MidashiError("Nothing was changed.")
