"""Train: fit a system on the closed set's gold, see what that gains, and save it."""

import streamlit as st

from midashi_workbench.evaluation.training import Training, train, trainable_systems
from midashi_workbench.server import access
from midashi_workbench.views.parts.common import (
    choose,
    choose_dataset,
    choose_matching,
    current_viewer,
    errors_in_place,
    plain,
)
from midashi_workbench.views.parts.tables import download_tables, progress_bar, show_table


def show() -> None:
    controls, results = st.columns([1, 3.6], gap="medium")
    with controls:
        dataset = choose_dataset()
        system = choose("System", trainable_systems(), "trained")
        matching = choose_matching()
        pressed = st.button("Train", type="primary", width="stretch")
    kept: dict[tuple[str, ...], Training] = st.session_state.setdefault("trainings", {})
    key = dataset.name, system, matching
    with results, errors_in_place():
        blind = access.blind_pages(current_viewer(), dataset)
        if pressed:
            kept.pop(key, None)
            with progress_bar("Training and cross-validating") as progress:
                kept[key] = train(
                    dataset, system, matching=matching, progress=progress, leave_out=blind
                )
        if key in kept and kept[key].is_out_of_date(blind):
            st.info("The gold, pages or split changed after this training. Train again.")
        elif key in kept:
            _show_result(kept[key])
        else:
            st.info(
                f"Train fits {plain(system)} to the finished pages of the closed set, and "
                "cross-validates it beside the shipped model. A handful of pages is enough to "
                "start, and the open set stays unseen."
            )


def _show_result(training: Training) -> None:
    table, dataset = training.table(), training.shipped.dataset
    show_table(table)
    for problem in training.problems:
        st.warning(plain(problem))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        form = st.form("save", border=False, width=420)
        with form, st.container(horizontal=True, vertical_alignment="bottom"):
            name = st.text_input("Save as a system", placeholder="A name").strip()
            submitted = st.form_submit_button("Save")
        download_tables([table], f"{dataset.name}-training", "download")
    if submitted:
        training.save(name)
        st.success(f"Saved {plain(name)}. Evaluate and Diff now offer it.")
