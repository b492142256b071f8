"""The dataset's guideline: everyone reads it, and curators write its next version."""

import streamlit as st

from midashi.errors import MidashiError
from midashi_workbench.store import guideline as store
from midashi_workbench.store.datasets import Dataset
from midashi_workbench.store.guideline import LANGUAGES, Guideline
from midashi_workbench.teamwork.guideline_html import guideline_html
from midashi_workbench.views.parts.common import choose, choose_dataset, current_viewer, plain

STYLE = """<style>
.guideline { max-width: 50rem; line-height: 1.65; }
.guideline h1 { font-size: 1.7rem; padding: 0 0 .5rem; margin: 0; }
.guideline h2 { font-size: 1.25rem; padding: 1.1rem 0 .3rem; margin: 0; }
.guideline img { max-width: 100%; border-radius: 6px; }
.guideline ul, .guideline ol { padding-left: 1.4rem; }
.guideline table { border-collapse: collapse; margin-bottom: 1rem; word-break: keep-all; }
.guideline th, .guideline td { padding: .25rem .8rem .25rem 0; text-align: left;
  border-bottom: 1px solid color-mix(in srgb, currentColor 18%, transparent); }
</style>"""


def show() -> None:
    side, main = st.columns([1, 4], gap="large")
    with side:
        dataset = choose_dataset()
        japanese = (st.context.locale or "").startswith("ja")
        languages = sorted(LANGUAGES, key=lambda code: (code == "ja") != japanese)
        language = choose("Language", languages, "language", LANGUAGES.__getitem__)
        versions = store.guideline_versions(dataset)[::-1]
        guideline = store.read_guideline(dataset, st.selectbox("Version", versions))
        about = filter(None, (guideline.author, guideline.date, guideline.summary))
        st.caption(plain(" · ".join(about)) or "The guideline that comes with Midashi.")
        if guideline.version != versions[0]:
            st.warning(f"Version {versions[0]} is in force.")
    editing = f"editing {dataset.name}"
    if current_viewer().role == "curator" and editing not in st.session_state:
        start: dict[str, object] = {editing: (guideline, versions[0], {})}
        side.button("Edit", icon=":material/edit:", on_click=st.session_state.update, args=[start])
    with main:
        if editing in st.session_state:
            _editor(dataset, language, editing)
        else:
            _render(dataset, guideline, language, guideline.text(language), {})


def _editor(dataset: Dataset, language: str, editing: str) -> None:
    """The draft lives in the session, so that it outlasts a change of language or screen."""
    guideline, base, texts = st.session_state[editing]
    writing, preview = st.columns(2, gap="medium")
    with writing:
        key = f"{editing} {language}"
        st.session_state.setdefault(key, texts.get(language, guideline.text(language)))
        texts[language] = st.text_area("Markdown", key=key, height=330)
        uploads = st.file_uploader(
            r"Pictures, placed with \!\[description\](\<file name\>)",
            list(store.PICTURE_TYPES),
            accept_multiple_files=True,
            max_upload_size=store.MAX_PICTURE_MB,
        )
        pictures = {upload.name: upload.getvalue() for upload in uploads}
        summary = st.text_input("What changed")
        with st.container(horizontal=True):
            save, discard = st.button("Save as a new version", type="primary"), st.button("Discard")
        if save:
            edited = {code: guideline.text(code) for code in guideline.lines} | texts
            try:
                store.save_guideline(
                    dataset, base, edited, pictures, current_viewer().name, summary
                )
            except MidashiError as error:
                st.error(plain(str(error)))
                st.session_state[editing] = guideline, store.guideline_version(dataset), texts
                save = False
    if save or discard:
        del st.session_state[editing]
        st.rerun()
    with preview, st.container(height=620, border=False):
        _render(dataset, guideline, language, texts[language], pictures)


def _render(
    dataset: Dataset, guideline: Guideline, language: str, text: str, added: dict[str, bytes]
) -> None:
    body = guideline_html(
        text, lambda name: added.get(name) or store.read_picture(dataset, guideline, name)
    )
    st.html(f'<div class="guideline" lang="{language}">{STYLE}{body}</div>')
