from pathlib import Path
from typing import Any

import click

from midashi_workbench.cli.options import number, workspace_option
from midashi_workbench.store.workspace import Workspace


@click.command()
@workspace_option
@number("--port", 1, "Default: the first free one from 8501.", most=65535)
@click.option(
    "--annotator", default="me", metavar="NAME", help="The name your marks are kept under."
)
@click.option(
    "--browser/--no-browser", "open_browser", default=True, help="Open it in your browser."
)
@click.option(
    "--host",
    default="127.0.0.1",
    metavar="ADDRESS",
    help="The address to listen on. Beyond loopback, everyone signs in.",
)
@click.option(
    "--public-url",
    default="",
    show_default=False,
    metavar="URL",
    help="Where a proxy serves it. Everyone signs in.",
)
@click.option("--sign-in", is_flag=True, help="Share it on loopback, with invitations.")
def command(workspace: Path, **serving: Any) -> None:
    from midashi_workbench.views.app import serve

    serve(Workspace(workspace), **serving)
