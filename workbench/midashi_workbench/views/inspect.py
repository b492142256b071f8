"""Inspect: why `learned` answers as it does, and every step of the two papers' methods."""

import msgspec
import streamlit as st

from midashi.systems import System, load_system
from midashi.systems.distance.auto import estimate
from midashi.systems.distance.method import DISTANCE, Splitter
from midashi_workbench.server.context import served
from midashi_workbench.store.systems import base_name, display_name, find_system, system_names
from midashi_workbench.translation import N_, t
from midashi_workbench.views.parts.any_page import choose_any_page
from midashi_workbench.views.parts.canvas import mount_canvas
from midashi_workbench.views.parts.common import choose

METHOD_OF = {
    "learned": "learned",
    "repeats": "repeats",
    "repeats-basic": "repeats",
    "distance": "distance",
    "distance-auto": "distance",
}
QUESTIONS = {
    "title": N_("Is this line a title?"),
    "item": N_("Is this line an item?"),
    "content": N_("Is this line main content?"),
    "cut": N_("Does a segment start at this line?"),
    "repeat": N_("Are these blocks a repeat?"),
}


def show() -> None:
    workspace = served().workspace
    chosen, room = choose_any_page()
    names = [name for name in system_names(workspace) if base_name(workspace, name) in METHOD_OF]
    with room:
        name = choose(t("System"), names, "system", lambda name: display_name(workspace, name))
    system, base = find_system(workspace, name), base_name(workspace, name)
    if base == "distance-auto":
        page = chosen.dataset.page(chosen.id)
        n1, n2 = estimate(page, Splitter(page, DISTANCE.parameters), system.model)
        system = DISTANCE.with_settings({"n1": n1, "n2": n2})
    method = METHOD_OF[base]
    papers = {m: system if m == method else load_system(m) for m in ("repeats", "distance")}
    learned = {"system": name if method == "learned" else "learned", "question": "title"}
    question = {"enum": list(QUESTIONS), "shown": {key: t(text) for key, text in QUESTIONS.items()}}
    mount_canvas(
        "inspect",
        {
            "dataset": chosen.served_as,
            "page": chosen.id,
            "system": name,
            "method": method,
            "settings": {m: each.settings for m, each in papers.items()} | {"learned": learned},
            "parameters": {m: _described(each) for m, each in papers.items()}
            | {"learned": {"question": question}},
            "step": st.query_params.get("step"),
        },
    )


def _described(system: System) -> object:
    """The JSON schema of each parameter."""
    _, schemas = msgspec.json.schema_components([type(system.parameters)])
    return next(iter(schemas.values()))["properties"]
