"""Going from one screen to another without reloading the app."""

from typing import NoReturn

import streamlit as st


def open_screen(screen: str, **query: str | int | list[str]) -> NoReturn:
    # Streamlit tells its pages apart by their URL path alone.
    page = st.Page(lambda: None, title=screen, url_path=screen)
    texts = {key: value if isinstance(value, list) else str(value) for key, value in query.items()}
    st.switch_page(page, query_params=texts)
