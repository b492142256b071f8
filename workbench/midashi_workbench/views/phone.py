"""Small screen: a page's segments as linked pages, in a phone-sized frame."""

import streamlit as st

from midashi.api import TEXT_LAYERS, with_default_layers
from midashi.errors import MidashiError
from midashi.output.small_screen import rebuild
from midashi.systems import BUILT_IN, DEFAULT_SYSTEM, load_system
from midashi_workbench.evaluation.answers import answer
from midashi_workbench.exchange.small_screen import zipped
from midashi_workbench.server.context import served
from midashi_workbench.store.annotations import GOLD
from midashi_workbench.store.gold import read_gold
from midashi_workbench.store.systems import base_name, find_system, system_names
from midashi_workbench.views.parts.any_page import choose_any_page
from midashi_workbench.views.parts.canvas import mount_canvas
from midashi_workbench.views.parts.common import choose


def show() -> None:
    chosen, room = choose_any_page()
    dataset, page = chosen.dataset, chosen.dataset.page(chosen.id)
    names = _segmenters() + [GOLD] * ("segments" in read_gold(dataset, chosen.id).by_layer)
    left, right = room.columns([5, 3], vertical_alignment="bottom")
    with left:
        name = choose("Segments by", names, "system")
    if chosen.uploaded:
        found = find_system(served().workspace, name)(page)
    else:
        found = answer(dataset, chosen.id, name, "segments")
    if found.segments is None:
        raise MidashiError(f"{name} gives no segments.")
    structure = with_default_layers(page, found, *TEXT_LAYERS)

    with right.popover("Export", icon=":material/download:", width="stretch"):
        links = st.checkbox("Keep links to the web", help="The preview never has them.")
        url = dataset.entry(chosen.id).url
        st.download_button(
            "Linked pages (ZIP)",
            lambda: zipped(rebuild(page, structure, links=links, url=url)),
            f"{chosen.id}-small-screen.zip",
            "application/zip",
            on_click="ignore",
        )
    small_pages = [small._asdict() for small in rebuild(page, structure)]
    mount_canvas("phone", {"dataset": chosen.served_as, "page": chosen.id, "pages": small_pages})


def _segmenters() -> list[str]:
    """The default system first. Users' own systems may give any layer."""
    workspace = served().workspace
    bases = {name: base_name(workspace, name) for name in system_names(workspace)}
    names = [
        n for n, b in bases.items() if b not in BUILT_IN or "segments" in load_system(b).layers
    ]
    return sorted(names, key=DEFAULT_SYSTEM.__ne__)
