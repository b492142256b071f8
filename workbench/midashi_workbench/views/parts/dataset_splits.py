"""Which sites are in the closed set, and which in the open one."""

from collections import Counter

import streamlit as st

from midashi.reporting.table import Table
from midashi.wording import counted
from midashi_workbench.importing.listing import moved_along, split_warnings
from midashi_workbench.store.datasets import Dataset, Split
from midashi_workbench.views.parts.common import plain
from midashi_workbench.views.parts.dataset_menus import tell
from midashi_workbench.views.parts.tables import show_table

MOST_SITES_SHOWN = 100
PURPOSES: dict[Split, str] = {"closed": "to build and tune on", "open": "held out, to report on"}


def show_splits(dataset: Dataset) -> None:
    locked = dataset.manifest.split_locked
    with st.container(horizontal=True, vertical_alignment="center"):
        st.toggle(
            "Lock the split",
            locked,
            key=f"lock {dataset.name} {locked}",
            on_change=lambda: dataset.lock_split(locked=not locked),
        )
        st.caption(
            "Once it is locked, no site moves, and the open set is scored only when you ask for it."
        )
    for warning in split_warnings(dataset):
        st.warning(plain(warning))
    closed, held_out = st.columns(2, gap="large")
    with closed:
        _show_split(dataset, "closed", "open", locked)
    with held_out:
        _show_split(dataset, "open", "closed", locked)


def _show_split(dataset: Dataset, split: Split, other: Split, locked: bool) -> None:
    sites = Counter(entry.site for entry in dataset.entries(split))
    sizes = f"{counted(sites.total(), 'page')} from {counted(len(sites), 'site')}"
    st.markdown(f"**{split.title()}**, {PURPOSES[split]}: {sizes}")
    if not sites:
        st.caption(f"Move sites here from the {other} set.")
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        moving = st.multiselect(
            f"Sites to move to {other}",
            sorted(sites),
            placeholder="Unlock the split to move sites" if locked else "Choose sites",
            disabled=locked,
            label_visibility="collapsed",
        )
        if st.button(f"Move to {other}", disabled=locked or not moving):
            along = moved_along(dataset.set_splits(dict.fromkeys(moving, other)))
            tell(" ".join([f"Moved {counted(len(moving), 'site')} to the {other} set.", *along]))
    rows = sorted(sites.items(), key=lambda row: (-row[1], row[0]))[:MOST_SITES_SHOWN]
    title = "Sites" if len(rows) == len(sites) else f"The {len(rows)} largest sites"
    show_table(Table(title, ("Site", "Pages"), rows))
