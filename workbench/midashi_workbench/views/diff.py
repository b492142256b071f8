"""Diff: any two answers side by side on the rendered page, one layer at a time."""

from itertools import islice

import streamlit as st

from midashi.structure import LAYERS, Layer
from midashi_workbench.evaluation.answers import (
    answer,
    answer_names,
    find_contender,
    split_settings,
)
from midashi_workbench.evaluation.diff import page_diff
from midashi_workbench.store.annotations import GOLD
from midashi_workbench.store.datasets import Dataset
from midashi_workbench.store.gold import adopt_gold, pages_with_gold, read_gold
from midashi_workbench.store.runs import log_open_use
from midashi_workbench.views.parts.canvas import mount_canvas
from midashi_workbench.views.parts.common import (
    choose,
    choose_dataset,
    choose_layer,
    choose_matching,
    choose_page,
    current_viewer,
    plain,
    recalled,
    remember,
)
from midashi_workbench.views.parts.navigation import open_screen


def show() -> None:
    columns = iter(st.columns([1.2, 2.4, 1.5, 1.5, 1.1, 1]))
    with next(columns):
        dataset = choose_dataset()
    with next(columns):
        _start_on_gold(dataset)
        page_id = choose_page(dataset.entries())
    names = answer_names(dataset, page_id)
    with next(columns):
        system = _choose_answer("System", [*names, GOLD], "system")
    with next(columns):
        against = _choose_answer("Against", [GOLD, *names], "against")
    with next(columns):
        layer = choose_layer(find_contender(dataset, system).layers or LAYERS)
    with next(columns):
        matching = choose_matching()

    left, right = (answer(dataset, page_id, name, layer) for name in (system, against))
    for name, marks in ((against, right), (system, left)):
        if not marks.has(layer) and (marks is right or name[0] == "@" or name == GOLD):
            _show_why_nothing(name, dataset, page_id, layer)
            return
    if dataset.entry(page_id).split == "open" and GOLD in (system, against):
        _log_open_use(dataset, against if system == GOLD else system)
    at = st.query_params.get("at", "")
    request = mount_canvas(
        "diff",
        {
            "dataset": dataset.name,
            "page": page_id,
            "layer": layer,
            "names": [system, against],
            "at": int(at) if at.isdecimal() and len(at) < 10 else None,
            **page_diff(dataset.page(page_id), left, right, layer, matching)._asdict(),
        },
    )
    if request:
        _obey(request, dataset, page_id, layer, with_gold=GOLD in (system, against))


def _start_on_gold(dataset: Dataset) -> None:
    """Unless the user was on one of its pages, open the dataset where it has something to show."""
    entries = dataset.entries()
    if recalled("page") not in {entry.id for entry in entries}:
        for entry in islice(pages_with_gold(dataset, entries), 1):
            remember("page", entry.id)
            if recalled("layer") not in (layers := read_gold(dataset, entry.id).by_layer):
                remember("layer", next(iter(layers)))


def _choose_answer(label: str, names: list[str], key: str) -> str:
    """A link may also name a system with settings, such as `distance(n1=4)`."""
    linked = st.query_params.get(key, "")
    if linked not in names and (split_settings(linked)[0] in names or linked.startswith("@")):
        names = [*names, linked]
    return choose(label, names, key)


def _log_open_use(dataset: Dataset, name: str) -> None:
    """Once a visit: whoever studies a system's errors on the open set has used that set."""
    logged = st.session_state.setdefault("logged diffs", set())
    if name != GOLD and not name.startswith("@") and (dataset.name, name) not in logged:
        log_open_use(dataset, current_viewer().name, f"diff {name}")
        logged.add((dataset.name, name))


def _show_why_nothing(name: str, dataset: Dataset, page_id: str, layer: Layer) -> None:
    if name != GOLD:
        st.info(plain(f"{name} has no finished {layer} on this page."))
        return
    st.info(
        f"This page has no gold for {layer} yet. Finish that layer or, if several people mark it, "
        "merge their marks. You can also compare two systems."
    )
    with st.container(horizontal=True):
        if st.button("Annotate this page", type="primary"):
            open_screen("annotate", dataset=dataset.name, page=page_id, layer=layer)
        following = _neighbour(dataset, page_id, 1, layer)
        if following != page_id and st.button("Next page with gold"):
            _turn_to(following)


def _obey(
    request: dict[str, int], dataset: Dataset, page_id: str, layer: Layer, *, with_gold: bool
) -> None:
    if "fix" in request:
        author = current_viewer().name
        # One's own marks are fixed in place: a copy would hide the layers still in progress.
        if read_gold(dataset, page_id).author.get(layer) != author:
            adopt_gold(dataset, page_id)
            author = GOLD
        where = {"dataset": dataset.name, "page": page_id, "author": author, "layer": layer}
        open_screen("annotate", **where, at=request["fix"])
    _turn_to(_neighbour(dataset, page_id, request["turn"], layer if with_gold else None))


def _neighbour(dataset: Dataset, page_id: str, step: int, gold_for: Layer | None) -> str:
    """The next page in the direction of `step`, going round; the same one if there is no other."""
    entries = dataset.entries()[::step]
    here = [entry.id for entry in entries].index(page_id)
    others = entries[here + 1 :] + entries[:here]
    candidates = pages_with_gold(dataset, others, gold_for) if gold_for else others
    return next((entry.id for entry in candidates), page_id)


def _turn_to(page_id: str) -> None:
    remember("page", page_id)
    st.query_params.pop("at", None)
    st.rerun()
