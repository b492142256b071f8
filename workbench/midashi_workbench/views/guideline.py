"""The dataset's guideline: everyone reads it, and curators write its next version."""

import streamlit as st

from midashi_workbench.server.snapshots import CANVAS_FOLDER
from midashi_workbench.store import guideline as store
from midashi_workbench.store.datasets import Dataset
from midashi_workbench.store.guideline import Guideline
from midashi_workbench.store.guideline_drafts import MAX_PICTURE_MB, PICTURE_TYPES, GuidelineDraft
from midashi_workbench.teamwork.guideline_html import guideline_html
from midashi_workbench.translation import LANGUAGES, language, t
from midashi_workbench.views.parts.common import (
    choose_dataset,
    current_viewer,
    errors_in_place,
    plain,
)

STYLE = """<style>
.guideline { max-width: 50rem; line-height: 1.65; }
.guideline h1 { font-size: 1.7rem; padding: 0 0 .5rem; margin: 0; }
.guideline h2 { font-size: 1.25rem; padding: 1.1rem 0 .3rem; margin: 0; }
.guideline h3 { font-size: 1.05rem; padding: .6rem 0 .3rem; margin: 0; }
.guideline img { max-width: 100%; border-radius: 6px; }
.guideline ul, .guideline ol { padding-left: 1.4rem; }
.guideline table { border-collapse: collapse; margin-bottom: 1rem; word-break: keep-all; }
.guideline th, .guideline td { padding: .25rem .8rem .25rem 0; text-align: left;
  border-bottom: 1px solid color-mix(in srgb, currentColor 18%, transparent); }
</style>"""


def show() -> None:
    viewer = current_viewer()
    side, main = st.columns([1, 4], gap="large")
    with side:
        dataset = choose_dataset()
        codes = sorted(LANGUAGES, key=lambda code: code != language.get())
        code = st.selectbox(t("Language"), codes, format_func=LANGUAGES.__getitem__)
        versions = store.guideline_versions(dataset)[::-1]
        guideline = store.read_guideline(dataset, st.selectbox(t("Version"), versions))
        about = filter(None, (guideline.author, guideline.date, guideline.summary))
        st.caption(plain(" · ".join(about)) or t("The guideline that comes with Midashi."))
        if guideline.version != versions[0]:
            st.warning(t("Version {version} is in force.", version=versions[0]))
    draft = GuidelineDraft(dataset, viewer.name)
    edited = draft.read() if viewer.role == "curator" else None
    if viewer.role == "curator" and not edited:
        side.button(
            t("Edit"), icon=":material/edit:", on_click=draft.begin, args=[guideline.version]
        )
    with main:
        if edited:
            _editor(draft, edited, code, guideline)
        else:
            _warn_if_outdated(dataset, guideline.version, code)
            _render(dataset, guideline, code)


def _warn_if_outdated(dataset: Dataset, version: str, code: str) -> None:
    outdated = store.outdated_languages(dataset, version)
    if code in outdated:
        message = t(
            "This text is still that of version {old}. For version {new}, choose the language "
            "{language}.",
            old=outdated[code],
            new=version,
            language=" / ".join(name for other, name in LANGUAGES.items() if other not in outdated),
        )
        st.warning(plain(message))


def _editor(draft: GuidelineDraft, edited: Guideline, code: str, selected: Guideline) -> None:
    writing, preview = st.columns(2, gap="medium")
    with writing:
        _text_fields(draft, edited, code)
        uploads = st.file_uploader(
            plain(t("Pictures, placed with ![description](<file name>)")),
            list(PICTURE_TYPES),
            accept_multiple_files=True,
            max_upload_size=MAX_PICTURE_MB,
        )
        for upload in uploads:
            added = st.session_state.setdefault("added pictures", set())
            with errors_in_place():
                if upload.file_id not in added:
                    draft.add_picture(upload.name, upload.getvalue())
                    added.add(upload.file_id)
        edited = draft.read() or edited
        confirmed = _confirmed_languages(draft.dataset, edited)
        with st.container(horizontal=True):
            save = st.button(t("Save as a new version"), type="primary")
            with st.popover(t("Discard")):
                st.button(t("Discard the draft for good"), on_click=draft.discard)
        if save:
            with errors_in_place():
                draft.save(confirmed)
                st.rerun()
    with preview:
        # After a conflict, the other editor's version is read here.
        mine, saved = st.tabs([t("Your draft"), t("Version {version}", version=selected.version)])
        for tab, guideline in ((mine, edited), (saved, selected)):
            with tab, st.container(height=580, border=False):
                _render(draft.dataset, guideline, code)


def _text_fields(draft: GuidelineDraft, edited: Guideline, code: str) -> None:
    """A field is stored only when it changes, so that an idle tab overwrites nothing."""
    key, fields = f"draft {draft.dataset.name} {edited.version}", st.session_state
    fields.setdefault(f"{key} {code}", edited.text(code))
    fields.setdefault(key, edited.summary)
    with st.container(key="draft"):
        st.text_area(
            "Markdown",
            key=f"{key} {code}",
            height=330,
            on_change=lambda: draft.set_text(code, fields[f"{key} {code}"]),
        )
    st.text_input(t("What changed"), key=key, on_change=lambda: draft.set_summary(fields[key]))
    script = (CANVAS_FOLDER / "apply-typing.js").read_text("utf-8")
    st.components.v2.component("midashi_apply_typing", js=script)(data=".st-key-draft textarea")


def _confirmed_languages(dataset: Dataset, edited: Guideline) -> list[str]:
    """Asks about each language whose readers would be told that its text is out of date."""
    began = store.read_guideline(dataset, edited.version)
    outdated = store.outdated_languages(dataset, edited.version)
    kept = [code for code in LANGUAGES if edited.text(code).strip() == began.text(code)]
    return [
        code
        for code in store.left_behind(kept, outdated)
        if st.checkbox(
            t("The text in {language} needs no change", language=LANGUAGES[code]),
            help=t("Otherwise its readers are told that it is out of date."),
        )
    ]


def _render(dataset: Dataset, guideline: Guideline, code: str) -> None:
    body = guideline_html(
        guideline.text(code), lambda name: store.read_picture(dataset, guideline, name)
    )
    st.html(f'<div class="guideline" lang="{code}">{STYLE}{body}</div>')
