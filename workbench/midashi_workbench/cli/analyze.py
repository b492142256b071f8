import re
import sys
from dataclasses import dataclass, replace
from html import escape
from pathlib import Path

import click
import msgspec

from midashi.api import CHUNK_SIZE, TEXT_LAYERS, Analysis, analyze
from midashi.batch import Failure, HeldPage, Workers, find_pages, map_pages
from midashi.errors import MidashiError
from midashi.output.outline import is_mostly_main
from midashi.page import Page
from midashi.page.document import MAX_PAGE_BYTES, gunzip
from midashi.page.encoding import is_garbled
from midashi.systems import BUILT_IN, DEFAULT_SYSTEM, OPTIONAL, System, load_system
from midashi.systems.numbered_lines import numbered_lines
from midashi_workbench.cli import lasting_imports
from midashi_workbench.cli.options import (
    PATH,
    choice,
    encoding_option,
    number,
    settings_option,
    workers_options,
    workspace_option,
)
from midashi_workbench.cli.terminal import fail_on, name_problems, note

FORMATS = ("outline", "markdown", "sections", "chunks", "xml", "lines", "jsonl")
STANDARD_INPUT = Path("-")

# A page must not be able to send commands to the terminal.
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_CONTROL_IN_JSON = re.compile(rb"\xc2([\x80-\x9f])")


@click.command()
@click.argument("paths", nargs=-1, required=True, type=PATH, metavar="PATH...")
@click.option(
    "--system",
    default=DEFAULT_SYSTEM,
    metavar="NAME",
    help=f"{', '.join([*BUILT_IN, *OPTIONAL])}, a saved system, or FILE.py:FUNCTION.",
)
@settings_option
@choice(
    "--format form",
    FORMATS,
    "sections and chunks are a JSON line each; jsonl is a line a page, with all its marks.",
    default="outline",
)
@click.option("--main", is_flag=True, help="Only the main content, in every format but jsonl.")
@number("--size", 1, f"The most characters in a chunk. Default: {CHUNK_SIZE}.")
@click.option("--url", default="", help="The page's address, which makes its links absolute.")
@encoding_option
@workers_options
@workspace_option
def command(
    paths: list[Path],
    system: str,
    settings: dict[str, str],
    form: str,
    main: bool,
    size: int | None,
    url: str,
    encoding: str | None,
    workers: Workers,
    workspace: Path,
) -> None:
    """Each PATH is a page, a folder, a WARC, MHTML or ZIP file, or - for standard input."""
    if size and form != "chunks":
        raise MidashiError("--size is the size of a chunk: add --format chunks.")
    chosen = _system(system, workspace).with_settings(settings)
    with find_pages([path for path in paths if path != STANDARD_INPUT]) as found:
        tasks = found.pages
        if STANDARD_INPUT in paths:
            tasks.insert(0, (HeldPage(gunzip(sys.stdin.buffer.read(MAX_PAGE_BYTES + 1))), "-"))
        if url and len(tasks) > 1:
            raise MidashiError(f"--url is the address of one page, and there are {len(tasks)}.")
        note(*found.notes)
        failed = name_problems(found.problems)
        printer = _Printer(chosen, form, main, size or CHUNK_SIZE, url, several=len(tasks) > 1)
        is_wrapped = form == "xml" and printer.several
        click.echo("<pages>\n" * is_wrapped, nl=False)
        results = map_pages(printer, tasks, workers, encoding=encoding)
        for (_, source), result in zip(tasks, results, strict=True):
            if isinstance(result, Failure):
                failed = name_problems([f"{source}: {result.message}"])
            else:
                printed, warnings = result
                note(*warnings)
                click.echo(printed, nl=False)
        click.echo("</pages>\n" * is_wrapped, nl=False)
    fail_on(failed=failed)


def _system(name: str, workspace: Path) -> System:
    if name in BUILT_IN:  # Spares the common case from loading the store.
        with lasting_imports():
            return load_system(name)
    from midashi_workbench.store.systems import find_system, system_names
    from midashi_workbench.store.workspace import Workspace

    store = Workspace(workspace)
    return find_system(store, name) if name in system_names(store) else load_system(name)


@dataclass(frozen=True)
class _Printer:
    system: System
    form: str
    main: bool
    size: int
    url: str
    several: bool
    """Each page's text is then headed by its source."""

    def __call__(self, page: Page, source: str) -> tuple[bytes, list[str]]:
        """What to print of a page, and any warning."""
        warning = f"{source}: its text is garbled as {page.document.encoding}: try --encoding"
        return self._printed(page, source), [warning] if is_garbled(page.text) else []

    def _printed(self, page: Page, source: str) -> bytes:
        if self.form in ("sections", "chunks", "jsonl"):
            lines = msgspec.json.Encoder().encode_lines(self._records(page, source))
            return _CONTROL_IN_JSON.sub(lambda control: rb"\u%04x" % ord(control[1]), lines)
        text = self._text(page, source)
        if self.several and self.form == "markdown":
            text = f"<!-- {escape(source)} -->\n\n{text}\n"
        elif self.several and self.form != "xml":
            text = f"== {source}\n{text}\n"
        return _CONTROL.sub("", text).encode()

    def _analysis(self, page: Page, source: str) -> Analysis:
        layers = None if self.form in ("outline", "jsonl") else TEXT_LAYERS
        return replace(analyze(page, self.system, url=self.url, layers=layers), source=source)

    def _records(self, page: Page, source: str) -> list[dict[str, object]]:
        analysis = self._analysis(page, source)
        if self.form == "jsonl":
            return [analysis.prediction()]
        is_chunks = self.form == "chunks"
        parts = (
            analysis.chunks(self.size, main=self.main)
            if is_chunks
            else analysis.sections(main=self.main)
        )
        return [{"source": source, **msgspec.structs.asdict(part)} for part in parts]

    def _text(self, page: Page, source: str) -> str:
        if self.form == "lines" and not self.main:
            return numbered_lines(page)
        analysis = self._analysis(page, source)
        if self.form == "markdown":
            return analysis.markdown(main=self.main)
        if self.form == "outline":
            return analysis.outline(main=self.main)
        if self.form == "lines":
            page = analysis.page
            rows = numbered_lines(page).splitlines(keepends=True)
            legend = len(rows) - len(page.lines)
            kept = [is_mostly_main(line.span, analysis.with_content) for line in page.lines]
            return "".join(
                row for row, keep in zip(rows, [True] * legend + kept, strict=True) if keep
            )
        from lxml import etree

        return etree.tostring(analysis.to_xml(main=self.main), encoding="unicode") + "\n"
