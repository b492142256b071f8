from pathlib import Path

import click

from midashi.wording import counted
from midashi_workbench.cli.options import workspace_option
from midashi_workbench.cli.terminal import note, print_row
from midashi_workbench.evaluation.answers import split_settings
from midashi_workbench.store.answers import forget_answers
from midashi_workbench.store.systems import (
    display_name,
    predictions_data,
    predictions_names,
    remove_system,
    save_predictions,
    set_display_name,
    system_names,
)
from midashi_workbench.store.workspace import Workspace

name_argument = click.argument("name")


@click.group()
def command() -> None:
    """A NAME is what `--system` takes."""


@command.command("list")
@workspace_option
def list_(workspace: Path) -> None:
    """List each system's name and display name."""
    store = Workspace(workspace)
    for name in (*system_names(store), *predictions_names(store)):
        print_row(name, display_name(store, name))


@command.command()
@name_argument
@click.argument("path", type=click.Path(exists=True, path_type=Path))
@click.option("--replace", is_flag=True, help="Replace the system of that name, if there is one.")
@workspace_option
def add(name: str, path: Path, replace: bool, workspace: Path) -> None:
    """Keep a predictions file, or a folder of Markdown, in the workspace."""
    save_predictions(Workspace(workspace), name, predictions_data(path), overwrite=replace)
    note(f"Kept {path} as the system {name}.")


@command.command("name")
@name_argument
@click.argument("shown", metavar="DISPLAY_NAME")
@workspace_option
def name_(name: str, shown: str, workspace: Path) -> None:
    """Say what tables and screens call a system. "" undoes it."""
    set_display_name(Workspace(workspace), name, shown)


@command.command()
@name_argument
@workspace_option
def remove(name: str, workspace: Path) -> None:
    """Stop offering a system. Its files in the workspace move to systems/removed."""
    remove_system(Workspace(workspace), name)
    note(f"Removed {name}.")


@command.command()
@name_argument
@workspace_option
def forget(name: str, workspace: Path) -> None:
    """Delete the stored answers of llm or of your own code, so that it is asked again."""
    name, _ = split_settings(name)
    note(f"Forgot {counted(forget_answers(Workspace(workspace), name), 'answer')} of {name}.")
