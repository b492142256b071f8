"""Settle the disputes of a page on the page itself."""

import streamlit as st

from midashi.structure import LAYERS
from midashi_workbench.store.annotations import GOLD
from midashi_workbench.store.gold_status import GoldStatus, PageLayer, marked_layers
from midashi_workbench.store.tasks import blind_pages
from midashi_workbench.teamwork.labels import status_label
from midashi_workbench.translation import t
from midashi_workbench.views.parts.canvas import mount_canvas
from midashi_workbench.views.parts.common import (
    choose,
    choose_dataset,
    choose_layer,
    current_viewer,
    link,
    plain,
)
from midashi_workbench.views.parts.merging import merge_button, show_omissions


def show() -> None:
    columns = st.columns([2, 2, 4.4, 3], vertical_alignment="bottom")
    with columns[0]:
        dataset = choose_dataset()
    blind = blind_pages(dataset, current_viewer().name)
    by_page, problems = marked_layers(dataset, without=blind)
    show_omissions(problems, blind)
    shared = [s for found in by_page.values() for s in found if s.answers and len(s.people) > 1]
    if not shared:
        st.info(t("There is nothing to adjudicate until two people have marked the same page."))
        return

    with columns[1]:
        layers = [layer for layer in LAYERS if any(s.layer == layer for s in shared)]
        layer = choose_layer(layers)
    pages = {s.page_id: s for s in sorted(shared, key=_can_wait) if s.layer == layer}
    labels = {id: f"{id} · {status_label(marked.status)}" for id, marked in pages.items()}
    with columns[2]:
        page_id = choose(t("Page"), list(pages), "page", labels.__getitem__)
    with columns[3], st.container(horizontal_alignment="right"):
        merge_button(dataset, blind)

    place = {"dataset": dataset.name, "page": page_id, "layer": layer}
    if pages[page_id].changed:
        st.warning(plain(_what_changed(pages[page_id])))
    edit = link("annotate", **place, author=GOLD)
    if mount_canvas("adjudicate", {**place, "edit": edit}) == "next":
        order = list(pages)
        following = order[order.index(page_id) + 1 :] + order[: order.index(page_id)]
        if due := [id for id in following if not _can_wait(pages[id])]:
            st.query_params["page"] = due[0]
            st.rerun()
        st.toast(t("No other page needs adjudicating on this layer."))


def _can_wait(marked: PageLayer) -> bool:
    """Its gold is current, or its annotators are still at work."""
    return marked.status is not GoldStatus.TO_MERGE and not marked.changed


def _what_changed(marked: PageLayer) -> str:
    return t(
        "The gold is out of date, and is not scored until you save it again. "
        "Changed since it was made: the marks of {names}.",
        names=", ".join(marked.changed),
    )
