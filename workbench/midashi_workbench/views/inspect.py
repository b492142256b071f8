"""Inspect: every step of the two papers' methods on one page."""

import msgspec
import streamlit as st

from midashi.systems import System, load_system
from midashi.systems.distance.auto import estimate
from midashi.systems.distance.method import DISTANCE, Splitter
from midashi_workbench.server.context import served
from midashi_workbench.store.systems import base_name, find_system, system_names
from midashi_workbench.views.parts.any_page import choose_any_page
from midashi_workbench.views.parts.canvas import mount_canvas
from midashi_workbench.views.parts.common import choose

METHOD_OF = {
    "repeats": "repeats",
    "repeats-basic": "repeats",
    "distance": "distance",
    "distance-auto": "distance",
}


def show() -> None:
    workspace = served().workspace
    chosen, room = choose_any_page()
    names = [name for name in system_names(workspace) if base_name(workspace, name) in METHOD_OF]
    with room:
        name = choose("Settings from", sorted(names, key="repeats".__ne__), "system")
    system, base = find_system(workspace, name), base_name(workspace, name)
    if base == "distance-auto":
        page = chosen.dataset.page(chosen.id)
        n1, n2 = estimate(page, Splitter(page, DISTANCE.parameters), system.model)
        system = DISTANCE.with_settings({"n1": n1, "n2": n2})
    systems = {method: load_system(method) for method in METHOD_OF.values()}
    systems[METHOD_OF[base]] = system
    mount_canvas(
        "inspect",
        {
            "dataset": chosen.served_as,
            "page": chosen.id,
            "system": name,
            "method": METHOD_OF[base],
            "settings": {method: each.settings for method, each in systems.items()},
            "parameters": {method: _described(each) for method, each in systems.items()},
            "step": st.query_params.get("step"),
        },
    )


def _described(system: System) -> object:
    """The JSON schema of each parameter."""
    _, schemas = msgspec.json.schema_components([type(system.parameters)])
    return next(iter(schemas.values()))["properties"]
