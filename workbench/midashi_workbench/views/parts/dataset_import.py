"""The Datasets screen's import form. The import itself is a background job."""

from importlib.util import find_spec
from pathlib import Path
from typing import IO

import streamlit as st

from midashi.errors import MidashiError
from midashi.progress import Progress
from midashi.structure import Layer
from midashi_workbench.importing import ImportReport, Options, import_paths
from midashi_workbench.importing.finding import urls_in
from midashi_workbench.server.context import served
from midashi_workbench.store.datasets import Dataset
from midashi_workbench.views.parts.common import errors_in_place
from midashi_workbench.views.parts.dataset_report import (
    OPTION_LABELS,
    StartedImport,
    import_job,
    import_key,
    show_import_job,
)
from midashi_workbench.views.parts.jobs import launch

LARGEST_UPLOAD_MB = 1024
ENCODINGS = ("UTF-8", "Shift_JIS", "EUC-JP", "ISO-2022-JP", "UTF-16LE", "windows-1252")
SELECTORS: dict[Layer, tuple[str, str]] = {
    "headings": ("Titles", "h1, h2, h3"),
    "repeats": ("Main list", "li.result"),
    "segments": ("Segments", "[data-block]"),
    "content": ("Main content", "article"),
}
"""The label and an example of each."""

Uploads = list[tuple[str, IO[bytes]]]


def show_import(current: Dataset | None) -> None:
    job = import_job()
    running = job is not None and job.is_alive()
    if (
        job
        and job.result
        and not running
        and st.session_state.get("import under way") is job.version
    ):
        _start_afresh(st.session_state.pop("import under way").dataset)
    form, results = st.columns([1, 2], gap="large")
    with form:
        kinds = ["Files", "Folder", "URLs"] + ["Path"] * (not served().shared)
        kind = st.segmented_control("Import from", kinds, default="Files", required=True)
        with st.form("import", border=False, enter_to_submit=False):
            paths, uploads = _choose_sources(kind or "Files")
            name = st.text_input(
                "Into dataset",
                current.name if current and current.name != "demo" else "my-pages",
                help="A new name makes a new dataset.",
            )
            options = _choose_options(kind or "Files")
            asked = st.form_submit_button("Import pages", type="primary", disabled=running)
    with results:
        if asked and not running:
            with errors_in_place():
                _start(Dataset(served().workspace, name.strip()), paths, uploads, options)
        elif job:
            show_import_job(job)
        else:
            st.caption(
                "Each page is frozen once, with its styles and images, into a snapshot that runs "
                "no script and opens no connection. Its original is kept. To bring a saved page's "
                "styles and images along, choose its folder or a ZIP of it."
            )


def _key(name: str) -> str:
    """New keys empty the form, so that no file or option of one import joins the next."""
    return f"import {name} {st.session_state.get('imports done', 0)}"


def _start_afresh(dataset: Dataset) -> None:
    st.session_state["imports done"] = st.session_state.get("imports done", 0) + 1
    if dataset.exists:
        st.query_params["dataset"] = dataset.name
    st.rerun()


def _choose_sources(kind: str) -> tuple[list[str | Path], Uploads]:
    if kind == "Path":
        path = st.text_input("File or folder on this computer", key=_key("path")).strip(' "')
        return [Path(path).expanduser()] if path else [], []
    typed = ""
    if kind == "URLs":
        typed = st.text_area(
            "Addresses, one a line", placeholder="https://example.org/", key=_key("urls")
        )
    labels = {
        "Files": "HTML, MHTML, ZIP or WARC files, a Label Studio export, or a sheet about pages",
        "Folder": "Saved pages with their assets, a mirror, or a portable corpus",
        "URLs": "Or a list of them: TXT, CSV or XLSX",
    }
    files = st.file_uploader(
        labels[kind],
        accept_multiple_files="directory" if kind == "Folder" else True,
        max_upload_size=LARGEST_UPLOAD_MB,
        key=_key(kind),
    )
    # Whatever is typed here is an address, never a path on the server.
    urls: list[str | Path] = [
        url
        for line in typed.splitlines()
        for url in urls_in(line) or [f"https://{word}" for word in line.split()]
    ]
    return urls, [(file.name, file) for file in files]


def _choose_options(kind: str) -> Options:
    shared = served().shared
    # The form of an import that did not finish is kept, and then its options must be in view.
    with st.expander("Options", expanded=st.session_state.get(_key("has options"), False)):
        update = st.checkbox(
            OPTION_LABELS["--update"],
            help="Marks move to the new capture by their text. The old one is kept.",
            key=_key("update"),
        )
        render = (
            not shared
            and find_spec("playwright") is not None
            and st.checkbox(
                OPTION_LABELS["--render"], help="For pages that scripts build.", key=_key("render")
            )
        )
        encoding = st.selectbox(
            OPTION_LABELS["--encoding"],
            ENCODINGS,
            None,
            help="For pages whose text comes out garbled.",
            placeholder="As each page says",
            accept_new_options=True,
            key=_key("encoding"),
        )
        labels = st.text_input(
            OPTION_LABELS["--label"],
            placeholder="Product name=title, Price=ignore",
            help="Each means title, item, scope, block, segment, content or ignore.",
            key=_key("labels"),
        )
        st.caption("Gold from a CSS selector or XPath")
        places = zip((*st.columns(2), *st.columns(2)), SELECTORS.items(), strict=True)
        selectors = {
            layer: place.text_input(label, placeholder=example, key=_key(layer))
            for place, (layer, (label, example)) in places
        }
    pairs = (pair.rpartition("=") for pair in labels.split(",") if pair.strip())
    return Options(
        encoding=encoding,
        update=update,
        render=render,
        public_only=shared,
        labels={name.strip(" '"): meaning.strip(" '") for name, _, meaning in pairs},
        fetch_listed=kind in ("URLs", "Path"),
        selectors=selectors,
    )


def _start(dataset: Dataset, paths: list[str | Path], uploads: Uploads, options: Options) -> None:
    if not paths and not uploads:
        raise MidashiError("There is nothing to import yet. Choose files or give addresses.")
    started = StartedImport(dataset, ImportReport())

    def work(progress: Progress) -> ImportReport:
        try:
            for _, file in uploads:
                file.seek(0)
            return import_paths(
                dataset, paths, options, progress, uploads=uploads, report=started.report
            )
        finally:
            uploads.clear()  # The job is kept for its report, and should not keep the files.

    chosen = options.update, options.render, options.encoding, options.labels
    st.session_state[_key("has options")] = any((*chosen, *options.selectors.values()))
    st.session_state["import under way"] = started
    st.query_params["part"] = "import"
    launch(import_key(), work, started)
