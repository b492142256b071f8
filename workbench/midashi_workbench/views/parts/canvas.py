"""Put a screen written in `workbench/canvas/` into a Streamlit view."""

from typing import Any

import msgspec
import streamlit as st

from midashi_workbench.server.snapshots import CANVAS_FOLDER

_LOADER = """
export default function (component) {
  const load = (name) => import(`${location.origin}/canvas/${name}.js`);
  const loading = Promise.all([load("mount"), load(component.data.entry)]);
  loading.then(([{ mount }, module]) => mount(module.default, component));
  return () => loading.then(([{ unmountIfGone }]) => {
    setTimeout(unmountIfGone, 0, component.parentElement);
  });
}
"""


def mount_canvas(entry: str, data: object) -> Any:
    """Run `canvas/ENTRY.js`, styled by `base.css` and `ENTRY.css`, in the rest of the window.

    Call it on every rerun. Returns what the module last passed to `send`, once, or None; quick
    sends can be lost, so anything that must be stored goes through a route.
    """
    sheets = (CANVAS_FOLDER / "base.css", CANVAS_FOLDER / f"{entry}.css")
    component = st.components.v2.component(
        f"midashi_{entry}",
        js=_LOADER,
        css="\n".join(sheet.read_text("utf-8") for sheet in sheets if sheet.exists()),
    )
    result = component(
        key=f"canvas {entry}",
        data={"entry": entry, "payload": msgspec.to_builtins(data)},
        on_sent_change=lambda: None,
    )
    return result.get("sent")


def is_mounted(entry: str) -> bool:
    """False on the run that brings the user to its screen."""
    return f"canvas {entry}" in st.session_state
