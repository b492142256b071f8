"""The progress of a curator's latest import, and its report on each file."""

import re
from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

import streamlit as st

from midashi.reporting.table import Table
from midashi_workbench.importing import ImportReport
from midashi_workbench.server.context import served
from midashi_workbench.server.jobs import Job, find_job
from midashi_workbench.store.datasets import Dataset
from midashi_workbench.views.parts.common import current_viewer, link, plain
from midashi_workbench.views.parts.jobs import watch
from midashi_workbench.views.parts.tables import clipped, download_tables, show_table

MOST_REPORT_ROWS = 200
OPTION_LABELS = {
    "--update": "Replace earlier captures and gold",
    "--render": "Run the pages' scripts first",
    "--encoding": "Encoding",
    "--label": "Label Studio labels",
}
"""What the form calls the options that a report names."""

_OPTION = re.compile(rf"(?<![^\s(])({'|'.join(OPTION_LABELS)})\b")


@dataclass(eq=False)
class StartedImport:
    dataset: Dataset
    report: ImportReport
    """It fills as the import goes."""
    seen: bool = False


def import_key() -> Hashable:
    return "import", served().workspace, current_viewer().name


def import_job() -> Job[Any] | None:
    return find_job(import_key())


def show_import_job(job: Job[Any], *, brief: bool = False) -> None:
    """`brief` is for the other parts of the screen, which tell of it until its report is seen."""
    started = job.version
    assert isinstance(started, StartedImport)
    dataset, report = started.dataset, started.report
    if job.is_alive():
        st.caption(plain(f"Importing into {dataset.name}. It goes on if you leave this screen."))
        watch(job)
        return
    if brief and started.seen:
        return
    top = st.container(horizontal=True, vertical_alignment="center")
    summary = f"{dataset.name}: {report.summary}."
    if job.error:
        top.error(plain(_on_screen(job.error)))
    elif job.result is None:
        top.warning(plain(f"Stopped early. {summary} Importing again goes on from there."))
    else:
        kept = any(o.result not in ("failed", "skipped") for o in report.outcomes)
        tell = top.error if not kept else top.warning if report.failed else top.success
        tell(plain(" ".join([summary, *report.notes])))
    if brief:
        top.button("See the report", on_click=st.query_params.update, args=[{"part": "import"}])
        return
    started.seen = True
    if report.outcomes:
        table = _show_outcomes(dataset, report)
        with top:
            download_tables([table], f"{dataset.name}-import", "import report file")


def _show_outcomes(dataset: Dataset, report: ImportReport) -> Table:
    """Returns the whole table."""
    first = {"failed": 0, "skipped": 1}
    outcomes = sorted(report.outcomes, key=lambda o: first.get(o.result, 2))
    rows = [
        (o.source, o.result, o.entry.id if o.entry else "", _on_screen(o.message)) for o in outcomes
    ]
    shown = [
        (clipped(source, 38, keep_end=True), result, clipped(page_id, 28), clipped(note, 400))
        for source, result, page_id, note in rows[:MOST_REPORT_ROWS]
    ]
    links = {
        (number, "Page"): link("annotate", dataset=dataset.name, page=row[2])
        for number, row in enumerate(rows[:MOST_REPORT_ROWS])
        if row[2]
    }
    title, columns = "Import report", ("Source", "Result", "Page", "Note")
    notes = [f"The first {len(shown)} of {len(rows):,}. The download has them all."]
    show_table(Table(title, columns, shown, notes * (len(shown) < len(rows))), links)
    return Table(title, columns, rows)


def _on_screen(message: str) -> str:
    return _OPTION.sub(lambda option: f"the option “{OPTION_LABELS[option[1]]}”", message)
