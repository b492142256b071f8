"""Tables and charts on screen, and their downloads."""

import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING
from urllib.parse import parse_qs, parse_qsl

import streamlit as st
from rich.cells import cell_len, set_cell_size

from midashi.reporting.export import TABLE_FORMATS, export_tables
from midashi.reporting.html import TABLE_CSS, html_table
from midashi.reporting.table import CellAddress, Table
from midashi_workbench.translation import t
from midashi_workbench.views.parts.navigation import open_screen

if TYPE_CHECKING:
    import altair as alt

Download = tuple[str, str, Callable[[], bytes]]
"""A file's suffix and media type, and what makes it once it is asked for."""

_FOLLOW_LINKS = """
export default function ({ data, parentElement, setTriggerValue }) {
  const root = parentElement.querySelector("section");
  if (root.shown !== data) root.innerHTML = root.shown = data;
  root.onclick = (event) => {
    const link = event.target.closest("a");
    if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    const screen = link.pathname === location.pathname ? "" : link.pathname.slice(1);
    setTriggerValue("followed", { screen, query: link.search.slice(1) });
  };
}
"""


def show_table(table: Table, links: Mapping[CellAddress, str] | None = None) -> None:
    """`links` has addresses by row number and column name."""
    st.html(f"<div><style>{TABLE_CSS}</style>{html_table(table, links)}</div>")


def show_clickable_table(table: Table, links: Mapping[CellAddress, str], key: str) -> None:
    """A link is followed without loading the app anew, which would forget the user's choices."""

    def follow() -> None:
        link = st.session_state[key].followed
        for name, values in parse_qs(link["query"]).items() if link and not link["screen"] else ():
            if st.query_params.get_all(name) != values:  # One bound to a widget cannot be set.
                st.query_params[name] = values

    component = st.components.v2.component(
        "midashi_table", html="<section></section>", css=TABLE_CSS, js=_FOLLOW_LINKS
    )
    link = component(key=key, data=html_table(table, links), on_followed_change=follow).followed
    if link and link["screen"]:
        open_screen(link["screen"], **dict(parse_qsl(link["query"])))


def clipped(text: str, width: int, *, keep_end: bool = False) -> str:
    """`width` is in Latin letters, of which a Japanese character takes two."""
    if cell_len(text) <= width:
        return text
    if keep_end:
        return clipped(text[::-1], width)[::-1]
    return set_cell_size(text, width - 1).rstrip() + "…"


def download_tables(
    tables: Sequence[Table], file_stem: str, key: str, more: Mapping[str, Download] | None = None
) -> None:
    """A menu of all table formats and, by label, any `more` files."""
    files: dict[str, Download] = {
        kind.label: (kind.suffix, kind.media_type, partial(export_tables, tables, name))
        for name, kind in TABLE_FORMATS.items()
    }
    with st.popover(t("Download"), icon=":material/download:", key=key), st.container(gap=None):
        for label, (suffix, media_type, make) in {**files, **(more or {})}.items():
            st.download_button(
                label,
                make,
                f"{file_stem}.{suffix}",
                media_type,
                key=f"{key} {label}",
                on_click="ignore",
                type="tertiary",
            )


def chart_downloads(make: Callable[[], "alt.TopLevelMixin"]) -> dict[str, Download]:
    from midashi.reporting.charts import CHART_TYPES, chart_file

    def write(suffix: str) -> bytes:
        return chart_file(make(), suffix)

    return {
        f"Chart ({suffix.upper()})": (suffix, media_type, partial(write, suffix))
        for suffix, media_type in CHART_TYPES.items()
    }


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[int, int], object]]:
    """Gives a function of (done, total). The bar appears only if the work takes a while."""
    place = st.empty()
    next_update = time.monotonic() + 0.5

    def update(done: int, total: int) -> None:
        nonlocal next_update
        if time.monotonic() > next_update:
            place.progress(done / total, f"{label}: {done:,} of {total:,} pages")
            next_update = time.monotonic() + 0.2

    yield update
    place.empty()
