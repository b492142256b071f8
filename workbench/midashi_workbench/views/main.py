"""The frame around every screen: navigation, who may open what, and errors as messages."""

import html
from importlib import import_module
from typing import NamedTuple

import streamlit as st

from midashi_workbench.server.access import require_curator
from midashi_workbench.server.context import Viewer, served
from midashi_workbench.server.languages import language_links
from midashi_workbench.server.sign_in import SIGN_OUT
from midashi_workbench.translation import N_, t
from midashi_workbench.views.parts.common import (
    NothingToShowError,
    current_viewer,
    errors_in_place,
    use_viewers_language,
)
from midashi_workbench.views.parts.navigation import open_screen


class Screen(NamedTuple):
    module: str
    """In `midashi_workbench.views`, with a `show()` function; also its URL path."""
    title: str
    section: str = ""
    for_annotators: bool = False

    def show(self) -> None:
        st.set_page_config(page_title=f"{t(self.title)} · Midashi")
        try:
            with errors_in_place():
                if not self.for_annotators:
                    require_curator(current_viewer())
                import_module(f"midashi_workbench.views.{self.module}").show()
        except NothingToShowError as hint:
            st.info(str(hint))


SCREENS = (
    Screen("annotate", N_("Annotate"), for_annotators=True),
    Screen("datasets", N_("Datasets")),
    Screen("evaluate", N_("Evaluate")),
    Screen("diff", N_("Diff")),
    Screen("tune", N_("Tune")),
    Screen("queue", N_("Queue"), N_("Team"), for_annotators=True),
    Screen("guideline", N_("Guideline"), N_("Team"), for_annotators=True),
    Screen("team", N_("People and tasks"), N_("Team")),
    Screen("agreement", N_("Agreement"), N_("Team")),
    Screen("adjudicate", N_("Adjudicate"), N_("Team")),
    Screen("inspect", N_("Inspect"), N_("Research")),
    Screen("phone", N_("Small screen"), N_("Research")),
    Screen("experiments", N_("Experiments"), N_("Research")),
    Screen("train", N_("Train"), N_("Research")),
    Screen("runs", N_("Runs"), N_("Research")),
)

# Pages under study need the room that Streamlit keeps as margins.
LAYOUT = """<style>
[data-testid="stMainBlockContainer"] { padding: 3.9rem 1.25rem 0.5rem; }
th { word-break: keep-all; }
</style>"""

# Streamlit does not show which screen of a menu is open.
OPEN_MENU = """<style>
[data-testid="stTopNav"] > :nth-child({place}) [data-testid="stTopNavSection"] {{
  background: color-mix(in srgb, currentColor 9%, transparent);
  & p::after {{ content: ": {title}"; font-weight: 600; }}
}}
</style>"""


# In the header, beside Streamlit's menu.
CORNER = """<style>
[data-testid="stElementContainer"]:has(.corner) {{
  position: fixed; top: 0; right: 3.4rem; z-index: 999991; width: auto;
}}
.corner {{ display: flex; gap: 1rem; font-size: .875rem; line-height: 3.75rem; }}
.corner a {{ color: inherit; white-space: nowrap; }}
.corner span {{ max-width: 6rem; overflow: hidden; text-overflow: ellipsis; white-space: nowrap; }}
[data-testid="stToolbar"] [data-testid="stMainMenu"] {{ margin-left: {room}rem; }}
</style><div class="corner">{links}</div>"""


def _corner(viewer: Viewer) -> str:
    if not served().shared:
        return CORNER.format(room=4.5, links=language_links())
    name = f"<span>{html.escape(viewer.name)}</span>"
    sign_out = f'<a href="{SIGN_OUT}">' + t("Sign out") + "</a>"
    return CORNER.format(room=18, links=f"{name}{sign_out}{language_links()}")


def _home() -> None:
    open_screen(SCREENS[0].module, **st.query_params.to_dict())


def show_screen() -> None:
    st.set_page_config(layout="wide", page_icon="📑")
    st.html(LAYOUT)
    use_viewers_language()
    viewer = current_viewer()
    st.html(_corner(viewer))
    curator = viewer.role == "curator"
    # Streamlit serves its default page only at /, so that is not one of the screens.
    sections = {"": [st.Page(_home, title="Midashi", default=True, visibility="hidden")]}
    for screen in SCREENS:
        # The others are only hidden, so that a link to one says why it does not open.
        is_listed = curator or screen.for_annotators
        page = st.Page(
            screen.show,
            title=t(screen.title),
            url_path=screen.module,
            visibility="visible" if is_listed else "hidden",
        )
        sections.setdefault(t(screen.section) if curator else "", []).append(page)
    opened = st.navigation(sections, position="top")
    for place, (section, pages) in enumerate(sections.items(), len(sections[""]) - 1):
        if section and opened in pages:
            st.html(OPEN_MENU.format(place=place, title=opened.title))
    opened.run()
