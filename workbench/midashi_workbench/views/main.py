"""The frame around every screen: navigation, who may open what, and errors as messages."""

from importlib import import_module
from typing import NamedTuple

import streamlit as st

from midashi_workbench.views.parts.common import NothingToShowError, current_viewer, errors_in_place
from midashi_workbench.views.parts.navigation import open_screen


class Screen(NamedTuple):
    module: str
    """In `midashi_workbench.views`, with a `show()` function; also its URL path."""
    title: str
    section: str = ""
    for_annotators: bool = False

    def show(self) -> None:
        st.set_page_config(page_title=f"{self.title} · Midashi")
        try:
            with errors_in_place():
                import_module(f"midashi_workbench.views.{self.module}").show()
        except NothingToShowError as hint:
            st.info(str(hint))


SCREENS = (
    Screen("annotate", "Annotate", for_annotators=True),
    Screen("datasets", "Datasets"),
    Screen("evaluate", "Evaluate"),
    Screen("diff", "Diff"),
    Screen("tune", "Tune"),
    Screen("queue", "Queue", "Team", for_annotators=True),
    Screen("guideline", "Guideline", "Team", for_annotators=True),
    Screen("team", "People and tasks", "Team"),
    Screen("agreement", "Agreement", "Team"),
    Screen("adjudicate", "Adjudicate", "Team"),
    Screen("inspect", "Inspect", "Research"),
    Screen("phone", "Small screen", "Research"),
    Screen("experiments", "Experiments", "Research"),
    Screen("train", "Train", "Research"),
    Screen("runs", "Runs", "Research"),
)

# Pages under study need the room that Streamlit keeps as margins.
LAYOUT = """<style>
[data-testid="stMainBlockContainer"] { padding: 3.9rem 1.25rem 0.5rem; }
</style>"""

# Streamlit does not show which screen of a menu is open.
OPEN_MENU = """<style>
[data-testid="stTopNav"] > :nth-child({place}) [data-testid="stTopNavSection"] {{
  background: color-mix(in srgb, currentColor 9%, transparent);
  & p::after {{ content: ": {title}"; font-weight: 600; }}
}}
</style>"""


def _home() -> None:
    open_screen(SCREENS[0].module, **st.query_params.to_dict())


def show_screen() -> None:
    st.set_page_config(layout="wide", page_icon="📑")
    st.html(LAYOUT)
    curator = current_viewer().role == "curator"
    # Streamlit serves its default page only at /, so that is not one of the screens.
    sections = {"": [st.Page(_home, title="Midashi", default=True, visibility="hidden")]}
    for screen in SCREENS:
        if curator or screen.for_annotators:
            sections.setdefault(screen.section if curator else "", []).append(
                st.Page(screen.show, title=screen.title, url_path=screen.module)
            )
    opened = st.navigation(sections, position="top")
    for place, (section, pages) in enumerate(sections.items(), len(sections[""]) - 1):
        if section and opened in pages:
            st.html(OPEN_MENU.format(place=place, title=opened.title))
    opened.run()
