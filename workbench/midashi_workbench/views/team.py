"""Invite people, share a dataset's pages out among them, and watch their progress."""

from typing import Any

import streamlit as st
from msgspec.structs import replace

from midashi.errors import MidashiError
from midashi.structure import LAYERS
from midashi_workbench.server.context import served
from midashi_workbench.server.sign_in import invitation_link
from midashi_workbench.store import people
from midashi_workbench.store.datasets import Dataset
from midashi_workbench.store.gold_status import marked_layers
from midashi_workbench.store.tasks import blind_pages, read_task
from midashi_workbench.teamwork import progress
from midashi_workbench.teamwork.assigning import assign
from midashi_workbench.views.parts.common import (
    SET_LABELS,
    choose_dataset,
    current_viewer,
    errors_in_place,
    link,
    plain,
)
from midashi_workbench.views.parts.merging import show_omissions
from midashi_workbench.views.parts.tables import show_table


def show() -> None:
    task, status, invited = st.columns([3, 5, 3], gap="large")
    with invited:
        _people()
    with task:
        dataset = choose_dataset()
        _task_form(dataset)
    with status:
        _progress(dataset)


def _task_form(dataset: Dataset) -> None:
    task, workspace = read_task(dataset), dataset.workspace
    names = dict.fromkeys([*task.people, *people.known_names(workspace), current_viewer().name])
    with st.form(f"task {dataset.name}", border=False, enter_to_submit=False):
        team = st.multiselect(
            "Annotators",
            list(names),
            task.people,
            accept_new_options=True,
            placeholder="Choose or type names",
        )
        settings: dict[str, Any] = {
            "people": tuple(team),
            "per_page": st.number_input(
                "Annotators for each page", min_value=1, value=task.per_page
            ),
            "layers": st.pills(
                "Layers",
                LAYERS,
                selection_mode="multi",
                default=task.layers,
                format_func=str.capitalize,
            ),
        }
        left, right = st.columns([4, 3])
        sets = list(SET_LABELS)
        split = left.selectbox(
            "Set", sets, sets.index(task.split or "both"), SET_LABELS.__getitem__
        )
        settings |= {
            "split": None if split == "both" else split,
            "first_pages": right.number_input(
                "Pages", min_value=1, value=task.first_pages, placeholder="All"
            ),
            "blind": st.toggle("Blind", task.blind, help="No gold and no system's suggestions."),
            "proposals": st.toggle(
                "Proposals", task.proposals, help="Marks proposed from a person's own."
            ),
        }
        if st.form_submit_button("Assign pages", type="primary"):
            with errors_in_place():
                assign(dataset, lambda stored: replace(stored, **settings))
                st.toast("The task is saved.")
                st.rerun()


def _progress(dataset: Dataset) -> None:
    task, by_person = read_task(dataset), progress.team_progress(dataset)
    blind = blind_pages(dataset, current_viewer().name)
    if by_person:
        show_table(progress.progress_table(by_person))
    else:
        st.markdown("**Progress**")
    st.caption(plain(progress.task_summary(dataset, task)))
    invited = [invitation.name for invitation in people.invitations(dataset.workspace)]
    if served().shared and (outside := [name for name in task.people if name not in invited]):
        st.warning(plain(f"In the task, but with no invitation: {', '.join(outside)}."))
    by_page, problems = marked_layers(dataset)
    if by_page:
        show_table(progress.gold_table(by_page))
    notes = progress.remarks_table(by_person, blind)
    links = {
        (row, "Page"): link("annotate", dataset=dataset.name, page=str(page), author=str(name))
        for row, (page, name, _) in enumerate(notes.rows)
    }
    if notes.rows:
        show_table(notes, links)
    show_omissions(problems, ())


def _people() -> None:
    workspace, viewer = served().workspace, current_viewer()
    st.markdown("**People**")
    if not served().shared:
        st.caption(
            f"Only you work here, and your marks are saved under the name “{plain(viewer.name)}”."
            "\n\nTo invite others, start the workbench with `--public-url` or `--host`."
        )
    else:
        _invitation_form()
    for invitation in people.invitations(workspace):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(f"{plain(invitation.name)} · :gray[{invitation.role}]", width="stretch")
            is_own = served().shared and invitation.name == viewer.name
            key = f"revoke {invitation.name}"
            if st.button("Revoke", key=key, type="tertiary", disabled=is_own):
                people.revoke(workspace, invitation.name)
                st.rerun()


def _invitation_form() -> None:
    workspace = served().workspace
    with st.form("invite", clear_on_submit=True):
        typed = st.text_input("Name")
        role = st.radio("Role", people.ROLES, format_func=str.capitalize, horizontal=True)
        submitted = st.form_submit_button("Invite")
    if made := st.session_state.pop("invitation", None):
        st.caption(f"The link of {plain(made[0])}, shown only once.")
        st.code(made[1], language=None, wrap_lines=True)
    invited = {invitation.name: invitation.role for invitation in people.invitations(workspace)}
    if submitted:
        st.session_state.pop("invited again", None)
        with errors_in_place():
            name = people.person_name(typed, people.known_names(workspace))
            if name == current_viewer().name:
                raise MidashiError("A new link of your own would sign you out before you saw it.")
            if name not in invited:
                _invite(name, role)
            st.session_state["invited again"] = name, role
    name, asked = st.session_state.get("invited again", ("", role))
    if name in invited:
        _confirm_new_link(name, invited[name], asked)


def _confirm_new_link(name: str, role: people.Role, asked: people.Role) -> None:
    st.warning(
        plain(f"{name} is already invited, as {role}. A new link voids theirs and signs them out.")
    )
    with st.container(horizontal=True):
        for offered in dict.fromkeys([role, asked]):
            if st.button(f"New link as {offered}"):
                _invite(name, offered)
        st.button("Cancel", on_click=st.session_state.pop, args=["invited again", None])


def _invite(name: str, role: people.Role) -> None:
    workspace = served().workspace
    secret = people.invite(workspace, name, role)
    st.session_state.pop("invited again", None)
    st.session_state["invitation"] = name, invitation_link(people.shared_address(workspace), secret)
    st.rerun()
