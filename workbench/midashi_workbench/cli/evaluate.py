from pathlib import Path
from typing import get_args

import click

from midashi.batch import Workers
from midashi.errors import MidashiError
from midashi.reporting.table import Table
from midashi.scoring.spans import Matching
from midashi_workbench.cli import lasting_imports
from midashi_workbench.cli.dataset_options import (
    average_option,
    dataset_options,
    matching_option,
    set_option,
)
from midashi_workbench.cli.options import (
    PATH,
    choice,
    combined,
    number,
    settings_option,
    workers_options,
)
from midashi_workbench.cli.output import (
    Output,
    chart_option,
    output_options,
    write_chart,
    write_file,
)
from midashi_workbench.cli.terminal import fail_on, name_problems, note, progress_bar
from midashi_workbench.evaluation import Evaluation, Layout, result_tables
from midashi_workbench.evaluation.answers import name_with_settings, split_settings
from midashi_workbench.evaluation.errors import all_errors, errors_table
from midashi_workbench.evaluation.floors import parse_floors, shortfalls
from midashi_workbench.evaluation.notes import problems, stored_answers, why_empty
from midashi_workbench.evaluation.running import score_dataset
from midashi_workbench.evaluation.runs import record_run
from midashi_workbench.store.datasets import Dataset
from midashi_workbench.store.open_set import FROM_COMMAND_LINE
from midashi_workbench.store.runs import Grouping, SetName
from midashi_workbench.store.systems import allow_system, find_system, system_names
from midashi_workbench.store.workspace import Workspace

layout_options = combined(
    "layout",
    Layout,
    choice("--by", get_args(Grouping), "What the rows are grouped by.", default="split"),
    average_option,
    click.option("--statistics", is_flag=True, help="Add intervals and paired tests."),
    number("--seed", 0, "For the statistics.", most=2**32, default=0),
    click.option("--summary", is_flag=True, help="Only the summary: main metrics and time a page."),
)


@click.command()
@dataset_options
@click.option(
    "--system",
    "systems",
    multiple=True,
    metavar="NAME",
    help="A system, FILE.py:FUNCTION, PREDICTIONS.jsonl, a FOLDER of Markdown files or @person. "
    "Repeat it to compare; the first is the baseline. Default: the built-in systems.",
)
@settings_option
@set_option
@matching_option
@layout_options
@output_options
@click.option("--report", type=PATH, metavar="FILE.html", help="Also write tables and diffs.")
@click.option("--errors", type=PATH, metavar="FILE.csv", help="Also write a row for each error.")
@chart_option("a chart with intervals")
@click.option(
    "--fail-under",
    multiple=True,
    metavar="[METRIC=]VALUE",
    help="Exit with 1 if a system's metric, or else its F on any layer, is lower.",
)
@workers_options
def command(
    dataset: Dataset,
    systems: list[str],
    settings: dict[str, str],
    split: SetName | None,
    matching: Matching,
    layout: Layout,
    output: Output,
    report: Path | None,
    errors: Path | None,
    chart: Path | None,
    fail_under: list[str],
    workers: Workers,
) -> None:
    floors = parse_floors(fail_under)
    names = _system_names(dataset.workspace, systems, settings)
    with progress_bar("Scoring") as progress:
        evaluation = score_dataset(
            dataset, names, split, matching, workers, progress, user=FROM_COMMAND_LINE
        )
    tables, failed = checked_tables(evaluation, layout)
    output.write(tables)
    note(f"Recorded as run {record_run(evaluation, layout, FROM_COMMAND_LINE.name, tables)}.")
    if errors:
        Output(path=errors, usual="csv").write([errors_table(evaluation, all_errors(evaluation))])
    if report:
        from midashi_workbench.evaluation.report import html_report

        write_file(report, html_report(evaluation, layout))
    if chart:
        from midashi_workbench.evaluation.chart import whole_chart

        write_chart(chart, whole_chart(evaluation, layout))
    fail_on(shortfalls(evaluation, floors, layout.average), failed=failed)


def checked_tables(evaluation: Evaluation, layout: Layout) -> tuple[list[Table], bool]:
    """Names the pages that could not be scored, and tells whether there are any."""
    failed = name_problems(problems(evaluation))
    note(*stored_answers(evaluation))
    if not evaluation.layers:
        raise MidashiError(why_empty(evaluation))
    with lasting_imports():  # The first table loads pandas.
        return result_tables(evaluation, layout), failed


def _system_names(workspace: Workspace, names: list[str], settings: dict[str, str]) -> list[str]:
    """Each setting goes to the systems that have that parameter."""
    if settings and not names:
        raise MidashiError("--set needs a --system whose parameter it changes.")
    named, unused = [], set(settings)
    for name in names:
        plain_name = split_settings(name)[0]
        allow_system(workspace, plain_name)
        if settings and (len(names) == 1 or plain_name in system_names(workspace)):
            known = settings if len(names) == 1 else find_system(workspace, plain_name).settings
            name = name_with_settings(name, {k: v for k, v in settings.items() if k in known})
            unused -= set(known)
        named.append(name)
    if unused:
        raise MidashiError(f"None of these systems has a parameter {min(unused)}.")
    return named
