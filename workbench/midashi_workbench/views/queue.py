"""The viewer's own pages, and how far they have come."""

import streamlit as st

from midashi.reporting.table import Table
from midashi.structure import LAYERS
from midashi_workbench.server import access
from midashi_workbench.server.context import served
from midashi_workbench.store.datasets import Dataset
from midashi_workbench.store.guideline import guideline_version
from midashi_workbench.store.tasks import read_task, readable_tasks
from midashi_workbench.teamwork.labels import layer_label, state_label
from midashi_workbench.teamwork.progress import PageProgress, assigned_to, progress_of, time_spent
from midashi_workbench.translation import t, tn
from midashi_workbench.views.parts.common import (
    choose_dataset,
    current_viewer,
    link,
    plain,
    recalled,
    remember,
)
from midashi_workbench.views.parts.navigation import open_screen
from midashi_workbench.views.parts.tables import clipped, show_table


def show() -> None:
    viewer, workspace = current_viewer(), served().workspace
    assigned = {
        name: assigned_to(Dataset(workspace, name), viewer.name)
        for name in readable_tasks(workspace)
    }
    due = {name: [page for page in pages if page.next_layer] for name, pages in assigned.items()}
    due = {name: pages for name, pages in due.items() if pages}
    if due and not recalled("dataset"):
        remember("dataset", next(iter(due)))

    left, middle, _ = st.columns([2, 5, 4], vertical_alignment="bottom", gap="medium")
    with left:
        dataset = choose_dataset()
    own = assigned.get(dataset.name)
    pages = own or progress_of(dataset, viewer.name, access.queue(viewer, dataset))
    if not pages:
        st.info(t("This dataset has no pages."))
        return

    unfinished = [page for page in pages if page.next_layer]
    finished = len(pages) - len(unfinished)
    middle.progress(finished / len(pages), _how_far(pages, finished))
    elsewhere = {name: pages for name, pages in due.items() if name != dataset.name}
    with st.container(horizontal=True, vertical_alignment="center"):
        if unfinished:
            begun = any(page.state != "not started" for page in pages)
            if st.button(t("Continue") if begun else t("Start"), type="primary"):
                _open_next(dataset.name, unfinished)
        elif elsewhere:
            st.markdown(t("You have finished {dataset}.", dataset=plain(dataset.name)))
        else:
            st.markdown(t("You have finished every page."))
        for name, left_to_do in elsewhere.items():
            label = tn(
                "{count} page to do in {dataset}",
                "{count} pages to do in {dataset}",
                len(left_to_do),
                dataset=plain(name),
            )
            if st.button(label, type="secondary" if unfinished else "primary"):
                _open_next(name, left_to_do)
        st.caption(" ".join(_advice(dataset, pages, is_assigned=bool(own))))
    links = {
        (row, t("Page")): link("annotate", **_place(dataset.name, page))
        for row, page in enumerate(pages)
    }
    show_table(_table(pages), links)


def _place(dataset: str, page: PageProgress) -> dict[str, str]:
    """Alone, a page that has gold would otherwise open on the gold."""
    layer = page.next_layer or page.layers[0]
    return {"dataset": dataset, "page": page.entry.id, "layer": layer, "author": page.name}


def _open_next(dataset: str, unfinished: list[PageProgress]) -> None:
    upcoming = min(unfinished, key=lambda page: page.state != "in progress")
    open_screen("annotate", **_place(dataset, upcoming))


def _how_far(pages: list[PageProgress], finished: int) -> str:
    count, done = len(pages), f"{finished:,}"
    text = tn(
        "{done} of {count} page finished", "{done} of {count} pages finished", count, done=done
    )
    return f"{text} · {time_spent(pages)}" if any(page.record.seconds for page in pages) else text


def _advice(dataset: Dataset, pages: list[PageProgress], *, is_assigned: bool) -> list[str]:
    version = guideline_version(dataset)
    advice = [t("Follow the [guideline]({link}).", link=link("guideline", dataset=dataset.name))]
    if earlier := sum(page.record.guideline not in ("", version) for page in pages):
        advice.append(
            tn(
                "It is now at version {version}, and you marked {count} page before that.",
                "It is now at version {version}, and you marked {count} pages before that.",
                earlier,
                version=plain(version),
            )
        )
    if not is_assigned:
        advice.append(t("Nothing is assigned to you here, so all pages are listed."))
    elif read_task(dataset).blind:
        advice.append(t("The task is blind: you see only your own marks."))
    return advice


def _table(pages: list[PageProgress]) -> Table:
    layers = [layer for layer in LAYERS if any(layer in page.layers for page in pages)]
    rows = [
        [
            page.entry.id,
            clipped(page.entry.title, 60),
            *(state_label(page.record.state(layer)) for layer in layers),
            time_spent([page]) if page.record.seconds else "",
            page.remarks,
        ]
        for page in pages
    ]
    columns = [t("Page"), t("Page title"), *map(layer_label, layers), t("Time"), t("Note")]
    return Table(t("Your pages"), columns, rows)
