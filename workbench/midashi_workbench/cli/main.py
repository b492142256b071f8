"""The `midashi` command. Each subcommand is `command` in a module of `midashi_workbench.cli`."""

import io
import os
import sys
import warnings
from importlib import import_module
from inspect import cleandoc
from keyword import iskeyword

import click

from midashi.errors import MidashiError
from midashi_workbench.cli import lasting_imports
from midashi_workbench.cli.terminal import note

COMMANDS = {
    "app": "Open the workbench. A new workspace gets the demo.",
    "analyze": "Print the structure of saved pages.",
    "import": "Freeze pages into a dataset.",
    "dataset": "List, split, describe, sample and rename datasets.",
    "export": "Write a dataset's pages and gold for other people and tools.",
    "evaluate": "Score systems against a dataset's gold.",
    "systems": "List, add, name, replace and remove systems.",
    "runs": "List, show and repeat recorded evaluations.",
    "tune": "Grid-search a system's parameters on the closed set.",
    "train": "Train a system on the closed set, and cross-validate it.",
    "experiment": "Repeat the content-distance paper's experiments on a dataset.",
    "phone": "Rebuild a page as small linked pages for a phone.",
    "invite": "Print a link that signs a person in to a shared workbench.",
    "assign": "Share a dataset's pages out, and show progress.",
    "agreement": "Show how far annotators agree, by layer, pair and page.",
    "merge": "Make gold of the pages that all their annotators have finished.",
}
INTERRUPTED = 130


class _Midashi(click.Group):
    """Holds only names and summaries, and loads the one command that is asked for."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        own = [name for option in self.get_params(ctx) for name in option.opts]
        if not args or (args[0].startswith("-") and args[0] not in own):
            args = ["app", *args]
        return super().parse_args(ctx, args)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        name, _, rest = super().resolve_command(ctx, args)
        with lasting_imports():
            return name, load_command(name) if name else None, rest


def load_command(name: str) -> click.Command:
    """Its help is its summary, then its docstring."""
    module = import_module(f"midashi_workbench.cli.{name}{'_' * iskeyword(name)}")
    command: click.Command = module.command
    command.help = f"{COMMANDS[name]}\n\n{cleandoc(command.help or '')}"
    return command


@click.group(
    cls=_Midashi,
    commands=[click.Command(name, short_help=summary) for name, summary in COMMANDS.items()],
    subcommand_metavar="[COMMAND] [ARGS]...",
    context_settings={
        "help_option_names": ["-h", "--help"],
        "show_default": True,
        "max_content_width": 100,
    },
)
@click.version_option(package_name="midashi", message="%(prog)s %(version)s")
def midashi() -> None:
    """Mark, analyse and score the structure of web pages. With no command, opens the workbench."""


def main() -> None:
    # Our arrays are small and pages run in processes, so BLAS threads would only spin.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # A command that is cut short, as by `| head`, means to drop the work it had started.
    warnings.filterwarnings("ignore", r"\d+ tasks ", UserWarning, "joblib")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    sys.exit(_run())


def _run() -> int:
    """The exit status, once whatever went wrong has been explained."""
    try:
        return midashi(prog_name="midashi", standalone_mode=False) or 0
    except click.ClickException as error:
        error.show(usage := io.StringIO())  # It may quote a file's name.
        note(*usage.getvalue().splitlines())
        return error.exit_code
    except click.Abort as error:
        if not isinstance(error.__cause__, KeyboardInterrupt):
            raise
        return INTERRUPTED
    except MidashiError as error:
        note(*f"midashi: {error}".split("\n"))
    except OSError as error:
        where = f"{error.filename}: " if error.filename else ""
        note(f"midashi: {where}{error.strerror or error}")
        sys.stdout = None  # If it is what failed, Python must not try to flush it again.
    return 1
