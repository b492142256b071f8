"""Train: fit a system on the closed set's gold, see what that gains, and save it."""

import streamlit as st

from midashi_workbench.evaluation.training import FOLDS, Training, train, trainable_systems
from midashi_workbench.server.jobs import find_job
from midashi_workbench.views.parts.common import (
    choose,
    choose_dataset,
    choose_matching,
    errors_in_place,
    plain,
)
from midashi_workbench.views.parts.jobs import launch, watch
from midashi_workbench.views.parts.sets import current_user
from midashi_workbench.views.parts.tables import download_tables, show_table


def show() -> None:
    controls, results = st.columns([1, 3.6], gap="medium")
    with controls:
        dataset = choose_dataset()
        system = choose("System", trainable_systems(), "trained")
        matching = choose_matching()
    user = current_user()
    key = "train", dataset.workspace.root, dataset.name, system, matching, user.name
    with results, errors_in_place():
        job = find_job(key)
        running = job is not None and job.is_alive()
        if controls.button("Train", type="primary", width="stretch", disabled=running):
            launch(key, lambda told: train(dataset, system, FOLDS, matching, told, user))
        if job is None:
            st.info(
                f"Train fits {plain(system)} to the finished pages of the closed set, and "
                "cross-validates it beside the shipped model. A handful of pages is enough to "
                "start, and the open set stays unseen."
            )
        elif running:
            watch(job, "Scoring the last fold")
        elif job.error:
            st.error(plain(job.error))
        elif job.result is None:
            st.info("The training was cancelled.")
        elif job.result.is_out_of_date():
            st.info("The gold, pages or split changed after this training. Train again.")
        else:
            _show_result(job.result)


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
