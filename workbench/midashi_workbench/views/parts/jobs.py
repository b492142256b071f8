"""Start a background job from a screen, and show its progress."""

from collections.abc import Callable, Hashable
from typing import Any

import streamlit as st

from midashi.progress import Progress
from midashi_workbench.server.jobs import Job, start_job

QUICK_SECONDS = 1.0
"""Work that ends within this shows its result with no progress bar in between."""


def launch(key: Hashable, work: Callable[[Progress], object], version: Hashable = None) -> None:
    """Start the job and draw the screen again. `work` must not call Streamlit."""
    start_job(key, work, version).join(QUICK_SECONDS)
    st.rerun()


@st.fragment(run_every=0.5)
def watch(job: Job[Any], last_step: str = "Finishing") -> None:
    """A progress bar and Cancel. The screen is drawn again when the job ends."""
    if not job.is_alive():
        st.rerun()
    text = f"{job.done} of {job.total} pages" if job.done < job.total else last_step
    st.progress(min(job.done / (job.total or 1), 1.0), text if job.total else "Starting")
    st.button("Cancel", on_click=job.cancelled.set, disabled=job.cancelled.is_set())
