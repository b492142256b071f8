"""A dataset's pages, a screenful at a time, and the details of one."""

from itertools import compress
from math import ceil

import streamlit as st

from midashi.reporting.table import Cell, Table
from midashi.structure import LAYERS
from midashi.wording import counted
from midashi_workbench.importing.listing import gold_states
from midashi_workbench.store.datasets import SPLITS, Dataset, PageEntry
from midashi_workbench.views.parts.common import link, plain
from midashi_workbench.views.parts.dataset_menus import tell
from midashi_workbench.views.parts.navigation import open_screen
from midashi_workbench.views.parts.tables import clipped, show_clickable_table

ROWS = 50
MOST_MISSING_SHOWN = 200
STATES = {"done": "✓ done", "": "–"}


def show_pages(dataset: Dataset) -> None:
    if not dataset.entries():
        st.info("This dataset has no pages. Import some, or restore removed ones under Manage.")
        return
    if description := dataset.manifest.description:
        st.caption(plain(description))
    bar = st.container(horizontal=True, vertical_alignment="center")
    with bar:
        entries = _filtered(dataset)
        last = ceil(len(entries) / ROWS)
        number = st.pagination(last, key=f"rows {dataset.name} {last}") if last > 1 else 1
    if not entries:
        st.info("No page matches.")
        return
    wanted = st.query_params.get("details")
    chosen = next((entry for entry in entries if entry.id == wanted), None)
    listing, side = st.columns([7, 3], gap="medium") if chosen else (st.container(), None)
    with listing:
        _show_rows(dataset, entries, (number - 1) * ROWS, narrow=bool(chosen))
    if chosen and side:
        with side.container(border=True):
            _show_details(dataset, chosen)
    if len(entries) < len(dataset.entries()):
        with bar.popover(f"Remove {counted(len(entries), 'page')}", type="tertiary"):
            st.caption("Their files and marks are kept, and Manage restores them.")
            if st.button("Remove them", type="primary"):
                _remove(dataset, entries)


def _filtered(dataset: Dataset) -> list[PageEntry]:
    words = st.text_input(
        "Find",
        placeholder="Find by name, title, site or category",
        label_visibility="collapsed",
        width=320,
    )
    split = st.pills("Set", SPLITS, format_func=str.capitalize, label_visibility="collapsed")
    incomplete = st.checkbox("With missing assets")
    entries = [e for e in dataset.entries(split) if e.missing_count or not incomplete]
    for word in words.casefold().split():
        entries = [
            e
            for e in entries
            if word in f"{e.id} {e.title} {e.site} {e.category} {e.query}".casefold()
        ]
    return entries


def _show_rows(dataset: Dataset, entries: list[PageEntry], first: int, *, narrow: bool) -> None:
    shown = entries[first : first + ROWS]
    columns = [
        "Page",
        "Title",
        "Site",
        "Category",
        "Set",
        *map(str.title, LAYERS),
        "Missing assets",
    ]
    rows: list[list[Cell]] = [
        [
            *(clipped(e.id, 28), clipped(e.title, 44), clipped(e.site, 32), e.category, e.split),
            *(STATES.get(state, state) for state in gold_states(dataset, e.id).values()),
            e.missing_count or None,
        ]
        for e in shown
    ]
    unwanted = ["Title"] * narrow + ["Category"] * (not any(e.category for e in shown))
    kept = [name not in unwanted for name in columns]
    columns, rows = list(compress(columns, kept)), [list(compress(row, kept)) for row in rows]
    part = f" {first + 1:,} to {first + len(shown):,} of {len(entries):,},"
    title = f"Pages{part * (len(shown) < len(dataset.entries()))} and their gold"
    links = {
        (number, column): link("datasets", dataset=dataset.name, details=entry.id)
        for number, entry in enumerate(shown)
        for column in ["Page"] + ["Missing assets"] * bool(entry.missing_count)
    }
    show_clickable_table(Table(title, columns, rows), links, "dataset pages")


def _show_details(dataset: Dataset, entry: PageEntry) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f"**{plain(entry.id)}**", width="stretch")
        if st.button("Close", type="tertiary"):
            del st.query_params["details"]
            st.rerun()
    facts = {
        "Title": entry.title,
        "Imported from": entry.source,
        "URL": entry.url,
        "Site": entry.site + " (from its folder or file name)" * entry.site_guessed,
        "Query": entry.query,
        "Text": counted(entry.text_length, "character"),
    }
    st.text("\n".join(f"{name}: {value}" for name, value in facts.items() if value))
    with st.container(horizontal=True):
        if st.button("Annotate", type="primary"):
            open_screen("annotate", dataset=dataset.name, page=entry.id)
        if st.button("Remove", help="Its files and marks are kept, and Manage restores it."):
            _remove(dataset, [entry])
    if missing := dataset.provenance(entry.id).missing_assets:
        st.caption(f"{counted(len(missing), 'asset')} could not be found:")
        st.code(
            "\n".join(missing[:MOST_MISSING_SHOWN]),
            language=None,
            height=min(260, 50 + 22 * len(missing)),
        )


def _remove(dataset: Dataset, entries: list[PageEntry]) -> None:
    dataset.remove_pages([entry.id for entry in entries])
    tell(f"Removed {counted(len(entries), 'page')}. The marks are kept.")
