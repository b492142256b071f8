"""Mark a page. The screen itself is `canvas/annotate.js`, which changes page without a rerun."""

from collections.abc import Mapping
from hashlib import sha256

import streamlit as st

from midashi_workbench.server import access
from midashi_workbench.server.context import served
from midashi_workbench.views.parts.canvas import is_mounted, mount_canvas
from midashi_workbench.views.parts.common import choose_dataset, current_viewer

FOLLOWING = ("dataset", "page", "layer")
"""The choices that follow the user between screens."""


def show() -> None:
    viewer = current_viewer()
    datasets = access.visible_datasets(viewer, served().workspace)
    if not datasets:
        choose_dataset()  # Says why there is none, and ends the screen.
    if not is_mounted("annotate"):
        _remember(st.query_params)  # From then on the canvas knows better.
    data = {
        "viewer": viewer.name,
        "datasets": datasets,
        "last": {key: st.session_state.get(f"last {key}") for key in FOLLOWING},
        # Unsent edits wait in the browser, where another workspace on this port must not get them.
        "owner": sha256(f"{served().workspace.root}\n{viewer.name}".encode()).hexdigest()[:16],
    }
    _remember(mount_canvas("annotate", data) or {})


def _remember(choices: Mapping[str, str]) -> None:
    st.session_state.update({f"last {key}": choices[key] for key in FOLLOWING if key in choices})
