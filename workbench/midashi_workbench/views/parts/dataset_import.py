"""The Datasets screen's import form, and its report on each file."""

from importlib.util import find_spec
from pathlib import Path
from typing import IO

import streamlit as st

from midashi.archives.capture import is_url
from midashi.errors import MidashiError
from midashi.reporting.table import Table
from midashi_workbench.importing import ImportReport, Options, import_paths
from midashi_workbench.server.context import served
from midashi_workbench.store.datasets import Dataset
from midashi_workbench.views.parts.common import errors_in_place, link, plain
from midashi_workbench.views.parts.tables import clipped, download_tables, progress_bar, show_table

LARGEST_UPLOAD_MB = 1024
MOST_REPORT_ROWS = 200
ENCODINGS = ("UTF-8", "Shift_JIS", "EUC-JP", "ISO-2022-JP", "UTF-16LE", "windows-1252")


def show_import(current: Dataset | None) -> None:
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
            asked = st.form_submit_button("Import pages", type="primary")
    with results:
        if asked:
            with errors_in_place():
                _import(name.strip(), paths, uploads, options)
        if "import report" in st.session_state:
            _show_report(*st.session_state["import report"])
        else:
            st.caption(
                "Each page is frozen once, with its styles and images, into a snapshot that runs "
                "no script and opens no connection. Its original is kept. To bring a saved page's "
                "styles and images along, choose its folder or a ZIP of it."
            )


def _choose_sources(kind: str) -> tuple[list[str | Path], list[tuple[str, IO[bytes]]]]:
    # A new key empties the widget once its files are imported.
    key = f"upload {kind} {st.session_state.get('imports done', 0)}"
    if kind == "Path":
        path = st.text_input("File or folder on this computer").strip().strip('"')
        return [Path(path).expanduser()] if path else [], []
    lines = []
    if kind == "URLs":
        lines = st.text_area("Addresses, one a line", placeholder="https://example.org/").split()
    labels = {
        "Files": "HTML, MHTML, ZIP or WARC files, a Label Studio export, or a sheet about pages",
        "Folder": "Saved pages with their assets, a mirror, or a portable corpus",
        "URLs": "Or a list of them: TXT, CSV or XLSX",
    }
    files = st.file_uploader(
        labels[kind],
        accept_multiple_files="directory" if kind == "Folder" else True,
        max_upload_size=LARGEST_UPLOAD_MB,
        key=key,
    )
    # Whatever is typed here is an address, never a path on the server.
    urls: list[str | Path] = [line if is_url(line) else f"https://{line}" for line in lines]
    return urls, [(file.name, file) for file in files]


def _choose_options(kind: str) -> Options:
    shared = served().shared
    with st.expander("Options"):
        update = st.checkbox(
            "Replace earlier captures and gold",
            help="Marks move to the new capture by their text. The old one is kept. (--update)",
        )
        render = (
            not shared
            and find_spec("playwright") is not None
            and st.checkbox(
                "Run the pages' scripts first", help="For pages that scripts build. (--render)"
            )
        )
        encoding = st.selectbox(
            "Encoding",
            ENCODINGS,
            None,
            help="For pages whose text comes out garbled. (--encoding)",
            placeholder="As each page says",
            accept_new_options=True,
        )
        labels = st.text_input(
            "Label Studio labels",
            placeholder="Product name=title, Result=block",
            help="Each means title, item, scope, block or segment. (--label)",
        )
        st.caption("Gold from a CSS selector or XPath")
        headings, repeats, segments, content = *st.columns(2), *st.columns(2)
        return Options(
            encoding=encoding,
            update=update,
            render=render,
            public_only=shared,
            labels={
                name.strip(): kind.strip()
                for name, _, kind in (
                    pair.rpartition("=") for pair in labels.split(",") if pair.strip()
                )
            },
            fetch_listed=kind in ("URLs", "Path"),
            selectors={
                "headings": headings.text_input("Titles", placeholder="h2, h3"),
                "repeats": repeats.text_input("Main list", placeholder="li.result"),
                "segments": segments.text_input("Segments", placeholder="[data-block]"),
                "content": content.text_input("Main content", placeholder="article"),
            },
        )


def _import(
    name: str, paths: list[str | Path], uploads: list[tuple[str, IO[bytes]]], options: Options
) -> None:
    if not paths and not uploads:
        raise MidashiError("There is nothing to import yet. Choose files or give addresses.")
    dataset = Dataset(served().workspace, name)
    for _, file in uploads:
        file.seek(0)
    with st.spinner("Importing"), progress_bar("Imported") as progress:
        report = import_paths(dataset, paths, options, progress, uploads=uploads)
    st.session_state["import report"] = dataset, report
    st.session_state["imports done"] = st.session_state.get("imports done", 0) + 1
    if dataset.exists:
        st.query_params.update(dataset=name, part="import")
    st.rerun()


def _show_report(dataset: Dataset, report: ImportReport) -> None:
    failed, everything = len(report.failed), len(report.outcomes)
    tell = st.success if not failed else st.error if failed == everything else st.warning
    top = st.container(horizontal=True, vertical_alignment="center")
    with top:
        tell(plain(f"{dataset.name}: {report.summary}."))
    outcomes = sorted(report.outcomes, key=lambda outcome: outcome.result != "failed")
    rows = [(o.source, o.result, o.entry.id if o.entry else "", o.message) for o in outcomes]
    table = Table("Import report", ("Source", "Result", "Page", "Note"), rows)
    shown = [
        (clipped(source, 38, keep_end=True), result, clipped(page_id, 28), note)
        for source, result, page_id, note in rows[:MOST_REPORT_ROWS]
    ]
    links = {
        (number, "Page"): link("annotate", dataset=dataset.name, page=row[2])
        for number, row in enumerate(rows[:MOST_REPORT_ROWS])
        if row[2]
    }
    notes = [f"The first {len(shown)} of {len(rows):,}. The download has them all."]
    show_table(Table(table.title, table.columns, shown, notes * (len(shown) < len(rows))), links)
    with top:
        download_tables([table], f"{dataset.name}-import", "import report file")
