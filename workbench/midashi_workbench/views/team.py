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
from midashi_workbench.teamwork.labels import layer_label
from midashi_workbench.translation import N_, t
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

_ROLES: dict[people.Role, str] = {"annotator": N_("annotator"), "curator": N_("curator")}


def show() -> None:
    task, status, invited = st.columns([3, 6, 3], gap="medium")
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
            t("Annotators"),
            list(names),
            task.people,
            accept_new_options=True,
            placeholder=t("Choose or type names"),
        )
        settings: dict[str, Any] = {
            "people": tuple(team),
            "per_page": st.number_input(
                t("Annotators for each page"), min_value=1, value=task.per_page
            ),
            "layers": st.pills(
                t("Layers"),
                LAYERS,
                selection_mode="multi",
                default=task.layers,
                format_func={layer: layer_label(layer) for layer in LAYERS}.__getitem__,
            ),
        }
        left, right = st.columns([4, 3])
        sets = {name: t(label) for name, label in SET_LABELS.items()}
        split = left.selectbox(
            t("Set"), sets, list(sets).index(task.split or "both"), sets.__getitem__
        )
        settings |= {
            "split": None if split == "both" else split,
            "first_pages": right.number_input(
                t("Pages"), min_value=1, value=task.first_pages, placeholder=t("All")
            ),
            "blind": st.toggle(
                t("Blind"), task.blind, help=t("No gold and no system's suggestions.")
            ),
            "proposals": st.toggle(
                t("Proposals"), task.proposals, help=t("Marks proposed from a person's own.")
            ),
        }
        if st.form_submit_button(t("Assign pages"), type="primary"):
            with errors_in_place():
                assign(dataset, lambda stored: replace(stored, **settings))
                st.toast(t("The task is saved."))
                st.rerun()


def _progress(dataset: Dataset) -> None:
    task, by_person = read_task(dataset), progress.team_progress(dataset)
    blind = blind_pages(dataset, current_viewer().name)
    if by_person:
        show_table(progress.progress_table(by_person))
    else:
        st.markdown("**" + t("Progress") + "**")
    st.caption(plain(progress.task_summary(dataset, task)))
    invited = [invitation.name for invitation in people.invitations(dataset.workspace)]
    if served().shared and (outside := [name for name in task.people if name not in invited]):
        st.warning(
            plain(t("In the task, but with no invitation: {names}.", names=", ".join(outside)))
        )
    by_page, problems = marked_layers(dataset)
    if by_page:
        show_table(progress.gold_table(by_page))
    notes = progress.remarks_table(by_person, blind)
    links = {
        (row, t("Page")): link("annotate", dataset=dataset.name, page=str(page), author=str(name))
        for row, (page, name, _) in enumerate(notes.rows)
    }
    if notes.rows:
        show_table(notes, links)
    show_omissions(problems, ())


def _people() -> None:
    workspace, viewer = served().workspace, current_viewer()
    st.markdown("**" + t("People") + "**")
    if not served().shared:
        alone = N_("Only you work here, and your marks are saved under the name “{name}”.")
        st.caption(t(alone, name=plain(viewer.name)))
        st.caption(t("To invite others, start the workbench with `--public-url` or `--host`."))
    else:
        _invitation_form()
    for invitation in people.invitations(workspace):
        with st.container(horizontal=True, vertical_alignment="center"):
            role = t(_ROLES[invitation.role])
            st.markdown(f"{plain(invitation.name)} · :gray[{role}]", width="stretch")
            is_own = served().shared and invitation.name == viewer.name
            key = f"revoke {invitation.name}"
            if st.button(t("Revoke"), key=key, type="tertiary", disabled=is_own):
                people.revoke(workspace, invitation.name)
                st.rerun()


def _invitation_form() -> None:
    workspace = served().workspace
    with st.form("invite", clear_on_submit=True):
        typed = st.text_input(t("Name"))
        roles = {role: t(label).capitalize() for role, label in _ROLES.items()}
        role = st.radio(t("Role"), roles, format_func=roles.__getitem__, horizontal=True)
        submitted = st.form_submit_button(t("Invite"))
    if made := st.session_state.pop("invitation", None):
        st.caption(t("The link of {name}, shown only once.", name=plain(made[0])))
        st.code(made[1], language=None, wrap_lines=True)
    invited = {invitation.name: invitation.role for invitation in people.invitations(workspace)}
    if submitted:
        st.session_state.pop("invited again", None)
        with errors_in_place():
            name = people.person_name(typed, people.known_names(workspace))
            if name == current_viewer().name:
                raise MidashiError(
                    t("A new link of your own would sign you out before you saw it.")
                )
            if name not in invited:
                _invite(name, role)
            st.session_state["invited again"] = name, role
    name, asked = st.session_state.get("invited again", ("", role))
    if name in invited:
        _confirm_new_link(name, invited[name], asked)


def _confirm_new_link(name: str, role: people.Role, asked: people.Role) -> None:
    warning = N_(
        "{name} is already invited, as {role}. A new link voids theirs and signs them out."
    )
    st.warning(plain(t(warning, name=name, role=t(_ROLES[role]))))
    with st.container(horizontal=True):
        for offered in dict.fromkeys([role, asked]):
            if st.button(t("New link as {role}", role=t(_ROLES[offered]))):
                _invite(name, offered)
        st.button(t("Cancel"), on_click=st.session_state.pop, args=["invited again", None])


def _invite(name: str, role: people.Role) -> None:
    workspace = served().workspace
    secret = people.invite(workspace, name, role)
    st.session_state.pop("invited again", None)
    st.session_state["invitation"] = name, invitation_link(people.shared_address(workspace), secret)
    st.rerun()
