"""The viewer's own pages, and how far they have come."""

import streamlit as st

from midashi.reporting.table import Table
from midashi.structure import LAYERS
from midashi.wording import counted
from midashi_workbench.server import access
from midashi_workbench.store.datasets import Dataset
from midashi_workbench.store.guideline import guideline_version
from midashi_workbench.store.tasks import is_finished, read_task
from midashi_workbench.teamwork.progress import Work, time_spent, work_of
from midashi_workbench.views.parts.common import choose_dataset, current_viewer, link, plain
from midashi_workbench.views.parts.navigation import open_screen
from midashi_workbench.views.parts.tables import clipped, show_table

SHOWN_STATES = {"not started": "–", "done": "✓ done"}


def show() -> None:
    viewer = current_viewer()
    left, middle, _ = st.columns([2, 5, 4], vertical_alignment="bottom", gap="medium")
    with left:
        dataset = choose_dataset()
    own = set(read_task(dataset).pages_of(viewer.name))
    entries = [entry for entry in access.queue(viewer, dataset) if entry.id in own or not own]
    works = work_of(dataset, viewer.name, entries)
    if not works:
        st.info("This dataset has no pages.")
        return

    due = [work for work in works if not is_finished(work.record, work.layers)]
    finished = len(works) - len(due)
    time = f" in {time_spent(works)}" * any(work.record.seconds for work in works)
    middle.progress(
        finished / len(works), f"{finished:,} of {counted(len(works), 'page')} finished{time}"
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        if due:
            upcoming = min(due, key=lambda work: work.state != "in progress")
            begun = finished or upcoming.state == "in progress"
            if st.button("Continue" if begun else "Start", type="primary"):
                open_screen("annotate", dataset=dataset.name, page=upcoming.entry.id)
        else:
            st.markdown("**You have finished every page.**")
        st.caption(_advice(dataset, works, assigned=bool(own)))
    links = {
        (row, "Page"): link("annotate", dataset=dataset.name, page=work.entry.id)
        for row, work in enumerate(works)
    }
    show_table(_table(works), links)


def _advice(dataset: Dataset, works: list[Work], *, assigned: bool) -> str:
    version = guideline_version(dataset)
    advice = f"Follow the [guideline]({link('guideline', dataset=dataset.name)})."
    if earlier := sum(work.record.guideline not in ("", version) for work in works):
        advice += f" It is now at version {plain(version)}; pages marked before that: {earlier}."
    if not assigned:
        return f"{advice} Nothing is assigned to you, so all pages are listed."
    return advice + " The task is blind: you see only your own marks." * read_task(dataset).blind


def _table(works: list[Work]) -> Table:
    layers = [layer for layer in LAYERS if any(layer in work.layers for work in works)]
    rows = [
        [
            work.entry.id,
            clipped(work.entry.title, 60),
            *(SHOWN_STATES.get(state, state) for state in map(work.record.state, layers)),
            time_spent([work]) if work.record.seconds else "",
            work.remarks,
        ]
        for work in works
    ]
    return Table(
        "Your pages", ["Page", "Title", *map(str.capitalize, layers), "Time", "Note"], rows
    )
