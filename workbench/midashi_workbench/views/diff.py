"""Diff: any two answers side by side on the rendered page, one layer at a time."""

from itertools import islice

import streamlit as st

from midashi.errors import MidashiError
from midashi.scoring import Matching
from midashi.structure import LAYERS, Layer
from midashi_workbench.evaluation.answers import answer, answer_names, find_source, split_settings
from midashi_workbench.evaluation.diff import page_diff
from midashi_workbench.server.access import require_answers
from midashi_workbench.store.annotations import GOLD
from midashi_workbench.store.datasets import Dataset
from midashi_workbench.store.gold import adopt_gold, pages_with_gold, read_gold
from midashi_workbench.store.open_set import PageSelection
from midashi_workbench.store.systems import display_names
from midashi_workbench.views.parts.canvas import mount_canvas
from midashi_workbench.views.parts.common import (
    NothingToShowError,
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
from midashi_workbench.views.parts.sets import choose_set


def show() -> None:
    columns = iter(st.columns([1.2, 1.1, 2.3, 1.45, 1.3, 1.35, 1.05]))
    with next(columns):
        dataset = choose_dataset()
    with next(columns):
        selection = choose_set(dataset)
    if _links_outside(selection):
        return
    with next(columns):
        _start_on_gold(selection)
        page_id = choose_page(selection.entries)
    names = answer_names(dataset, page_id)
    with next(columns):
        system = _choose_answer(dataset, "System", [*names, GOLD], "system")
    with next(columns):
        against = _choose_answer(dataset, "Against", [GOLD, *names], "against")
    with next(columns):
        layer = choose_layer(find_source(dataset, system).layers or LAYERS)
    with next(columns):
        matching = choose_matching()
    _show_diff(selection, page_id, system, against, layer, matching)


def _show_diff(
    selection: PageSelection,
    page_id: str,
    system: str,
    against: str,
    layer: Layer,
    matching: Matching,
) -> None:
    dataset, entry = selection.dataset, selection.dataset.entry(page_id)
    systems = [name for name in (system, against) if not _is_marked(name)]
    if len(systems) == 1:  # Beside a person's marks too, which are often the gold itself.
        selection.gold(page_id, f"diff {systems[0]}")
    reference = answer(dataset, page_id, against, layer)
    if not reference.has(layer):
        _show_why_nothing(against, selection, page_id, layer)
        return
    try:
        marks, failure = answer(dataset, page_id, system, layer), ""
    except MidashiError as error:
        marks, failure = None, str(error)
    if marks and not marks.has(layer) and _is_marked(system):
        _show_why_nothing(system, selection, page_id, layer)
        return
    with_gold = GOLD in (system, against)
    labels = display_names(dataset.workspace)
    request = mount_canvas(
        "diff",
        {
            "dataset": dataset.name,
            "page": page_id,
            "split": entry.split,
            "layer": layer,
            "names": [labels.get(name, name) for name in (system, against)],
            "withGold": with_gold,
            "failure": failure,
            **page_diff(dataset.page(page_id), marks, reference, layer, matching)._asdict(),
        },
    )
    if request and "fix" in request:
        _fix_gold(dataset, page_id, layer, request["fix"])
    elif request:
        _turn_to(_neighbour(selection, page_id, request["turn"], layer if with_gold else None))


def _is_marked(name: str) -> bool:
    """Whether it names people's marks, and not a system."""
    return name == GOLD or name.startswith("@")


def _links_outside(selection: PageSelection) -> bool:
    """Say so if a link has brought the user to a page that is not among those chosen."""
    dataset, page_id = selection.dataset, st.query_params.get("page")
    outside = {entry.id for entry in dataset.entries()} - {e.id for e in selection.entries}
    if page_id not in outside or page_id == st.session_state.get("choose page"):
        return False
    require_answers(current_viewer(), dataset, page_id)
    entry = dataset.entry(page_id)
    is_locked = entry.split == "open" and dataset.manifest.split_locked
    locked = ", which is locked. Comparing a system with its gold is logged" * is_locked
    st.info(plain(f"{page_id} is in the {entry.split} set{locked}."))
    with st.container(horizontal=True):
        if st.button(f"Show the {entry.split} set"):
            st.query_params["split"] = entry.split
            st.rerun()
        if st.button(f"Stay in the {selection.split} set"):
            del st.query_params["page"]
            st.rerun()
    return True


def _start_on_gold(selection: PageSelection) -> None:
    """Unless the user was on one of its pages, open the set where it has something to show."""
    dataset, entries = selection.dataset, selection.entries
    if not entries and dataset.entries():
        raise NothingToShowError(" ".join(["This set has no pages to show.", *selection.notes]))
    if recalled("page") not in {entry.id for entry in entries}:
        for entry in islice(pages_with_gold(dataset, entries), 1):
            remember("page", entry.id)
            if recalled("layer") not in (layers := read_gold(dataset, entry.id).by_layer):
                remember("layer", next(iter(layers)))


def _choose_answer(dataset: Dataset, label: str, names: list[str], key: str) -> str:
    """A link may also name a system with settings, such as `distance(n1=4)`."""
    linked, labels = st.query_params.get(key, ""), display_names(dataset.workspace)
    if linked not in names and (split_settings(linked)[0] in names or linked.startswith("@")):
        names = [*names, linked]
    return choose(label, names, key, lambda name: labels.get(name, name))


def _show_why_nothing(name: str, selection: PageSelection, page_id: str, layer: Layer) -> None:
    if name != GOLD:
        st.info(plain(f"{name} has no finished {layer} on this page."))
        return
    st.info(
        f"This page has no gold for {layer} yet. Finish that layer or, if several people mark it, "
        "merge their marks. You can also compare two systems."
    )
    with st.container(horizontal=True):
        if st.button("Annotate this page", type="primary"):
            open_screen("annotate", dataset=selection.dataset.name, page=page_id, layer=layer)
        following = _neighbour(selection, page_id, 1, layer)
        if following != page_id and st.button("Next page with gold"):
            _turn_to(following)


def _fix_gold(dataset: Dataset, page_id: str, layer: Layer, at: int) -> None:
    author = current_viewer().name
    # One's own marks are fixed in place: a copy would hide the layers still in progress.
    if read_gold(dataset, page_id).author.get(layer) != author:
        adopt_gold(dataset, page_id)
        author = GOLD
    open_screen("annotate", dataset=dataset.name, page=page_id, author=author, layer=layer, at=at)


def _neighbour(selection: PageSelection, page_id: str, step: int, gold_for: Layer | None) -> str:
    """The next page in the direction of `step`, going round; the same one if there is no other."""
    entries = selection.entries[::step]
    here = [entry.id for entry in entries].index(page_id)
    others = entries[here + 1 :] + entries[:here]
    candidates = pages_with_gold(selection.dataset, others, gold_for) if gold_for else others
    return next((entry.id for entry in candidates), page_id)


def _turn_to(page_id: str) -> None:
    remember("page", page_id)
    for key in ("at", "to"):
        st.query_params.pop(key, None)
    st.rerun()
