"""Add, name, replace and remove a workspace's systems."""

from collections.abc import Sequence
from pathlib import PurePath

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from midashi.errors import MidashiError
from midashi.systems.predictions import MARKDOWN_SUFFIXES, markdown_as_predictions
from midashi_workbench.store.systems import (
    PREDICTION_SUFFIXES,
    display_names,
    predictions_names,
    removable_names,
    remove_system,
    save_predictions,
    set_display_name,
    system_names,
)
from midashi_workbench.store.workspace import Workspace
from midashi_workbench.translation import t
from midashi_workbench.views.parts.common import errors_in_place

_CHOSEN = "system to change"


def manage_systems(workspace: Workspace) -> str | None:
    """Returns the name of a system that has just been added, for the caller to choose it."""
    adding, changing = st.tabs([t("Add a system"), t("Name or remove one")])
    added = None
    with adding, st.form("add a system", border=False), errors_in_place():
        files = st.file_uploader(
            t("One predictions file, or a Markdown file for each page, named PAGE_ID.md"),
            type=[*PREDICTION_SUFFIXES, *MARKDOWN_SUFFIXES],
            accept_multiple_files=True,
        )
        name = st.text_input(t("Name"), placeholder=t("The file's name")).strip()
        overwrite = st.checkbox(t("Replace the system of that name"))
        if st.form_submit_button(t("Add")):
            added = st.session_state[_CHOSEN] = _add(workspace, files, name, overwrite)
    with changing:
        _change(workspace)
    return added


def _add(workspace: Workspace, files: Sequence[UploadedFile], name: str, overwrite: bool) -> str:
    markdown = {f.name: f.getvalue() for f in files if f.name.lower().endswith(MARKDOWN_SUFFIXES)}
    if files and len(markdown) == len(files):
        if not name:
            raise MidashiError(t("Give these files a name, such as that of the tool."))
        data = markdown_as_predictions(markdown)
    elif len(files) == 1:
        name, data = name or PurePath(files[0].name).stem, files[0].getvalue()
    else:
        raise MidashiError(t("Choose one predictions file, or Markdown files alone."))
    save_predictions(workspace, name, data, overwrite=overwrite)
    return name


def _change(workspace: Workspace) -> None:
    removable = removable_names(workspace)
    names = dict.fromkeys([*removable, *system_names(workspace), *predictions_names(workspace)])
    name = st.selectbox(t("System"), list(names), key=_CHOSEN)
    with st.form(f"change {name}", border=False), errors_in_place():
        shown = st.text_input(
            t("Display name, for tables and screens"),
            display_names(workspace).get(name, ""),
            placeholder=name,
        )
        with st.container(horizontal=True):
            saving = st.form_submit_button(t("Save the name"))
            removing = st.form_submit_button(
                t("Remove the system"),
                disabled=name not in removable,
                help=t("Its files move to systems/removed in the workspace."),
            )
        if saving:
            set_display_name(workspace, name, shown)
            st.rerun()
        if removing:
            remove_system(workspace, name)
            st.rerun()
