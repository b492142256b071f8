"""What Agreement and Adjudicate share: automatic merging, and pages that were left out."""

from collections.abc import Collection, Sequence

import streamlit as st

from midashi.structure import LAYERS
from midashi_workbench.store.datasets import Dataset
from midashi_workbench.teamwork.merging import MergeRule, merge_dataset
from midashi_workbench.views.parts.common import plain
from midashi_workbench.views.parts.tables import show_table

_RULES: dict[MergeRule, str] = {
    "majority": "Each heading, block and segment that more than half marked.",
    "unanimity": "Only pages whose headings and scopes all agree, and only what all marked.",
}


def merge_button(dataset: Dataset, without: Collection[str]) -> None:
    if st.button("Merge automatically…", icon=":material/merge:"):
        _merge_dialog(dataset, without)


@st.dialog("Merge automatically", on_dismiss="rerun")
def _merge_dialog(dataset: Dataset, without: Collection[str]) -> None:
    rule = st.radio("Rule", _RULES, format_func=str.capitalize, captions=list(_RULES.values()))
    layers = st.pills(
        "Layers", LAYERS, selection_mode="multi", default=LAYERS, format_func=str.capitalize
    )
    replace_any = st.checkbox("Also replace imported, edited and adjudicated gold")
    st.caption("Nobody's own marks change, and replaced gold stays in the page's history.")
    if st.button("Merge", type="primary", disabled=not layers):
        with st.spinner("Merging…"):
            report = merge_dataset(dataset, rule, layers, replace_any=replace_any, without=without)
        show_table(report.table())
        show_omissions(report.problems, without)


def show_omissions(problems: Sequence[str], blind: Collection[str]) -> None:
    for problem in problems:
        st.error(plain(problem))
    if blind:
        st.caption(f"Pages left out until you have finished marking them blind: {len(blind)}.")
