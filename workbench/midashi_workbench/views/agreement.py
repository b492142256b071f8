"""How far annotators agree, and which pages to look at first."""

import streamlit as st

from midashi_workbench.store.tasks import blind_pages
from midashi_workbench.teamwork.agreement import measure_dataset
from midashi_workbench.translation import t
from midashi_workbench.views.parts.common import (
    choose_dataset,
    choose_layer,
    current_viewer,
    link,
    plain,
)
from midashi_workbench.views.parts.merging import merge_button, show_omissions
from midashi_workbench.views.parts.tables import download_tables, show_table


def show() -> None:
    columns = st.columns([2, 2, 7], vertical_alignment="bottom")
    with columns[0]:
        dataset = choose_dataset()
    blind = blind_pages(dataset, current_viewer().name)
    with st.spinner(t("Comparing marks…")):
        report = measure_dataset(dataset, without=blind)
    show_omissions(report.problems, blind)
    if not report.by_layer:
        st.info(
            t(
                "No page has been finished by two people yet. Assign each page to two or more "
                "under [People and tasks]({link}).",
                link=link("team", dataset=dataset.name),
            )
        )
        for note in report.left_out:
            st.caption(plain(note))
        return

    with columns[1]:
        layer = choose_layer(list(report.by_layer))
    with columns[2], st.container(horizontal=True, horizontal_alignment="right"):
        merge_button(dataset, blind)
        download_tables(report.tables(), f"{dataset.name}-agreement", "agreement")

    left, right = st.columns(2, gap="medium")
    with left:
        show_table(report.layers())
    with right:
        show_table(report.pairs([layer]))
    links = {
        (row, t("Page")): link("adjudicate", dataset=dataset.name, page=page_id, layer=layer)
        for row, page_id in enumerate(page.marked.page_id for page in report.by_layer[layer])
    }
    show_table(report.pages(layer), links)
