"""Streamlit's own page, under our name and with a script that must run before it does."""

from pathlib import Path

from starlette.requests import Request
from starlette.responses import HTMLResponse, Response
from starlette.routing import Route
from streamlit.file_util import get_static_dir

from midashi_workbench.translation import language
from midashi_workbench.views.main import SCREENS

_SCRIPTS = "".join(
    f'<script type="module" src="/canvas/{name}.js"></script>' for name in ("history", "signed-in")
)


def front_page(request: Request) -> Response:
    page = Path(get_static_dir(), "index.html").read_text("utf-8")
    page = page.replace("<title>Streamlit</title>", f"<title>Midashi</title>{_SCRIPTS}")
    page = page.replace('<html lang="en">', f'<html lang="{language.get()}">')
    return HTMLResponse(page, headers={"Cache-Control": "no-cache"})


FRONT_PAGES = [Route(f"/{path}", front_page) for path in ("", *(s.module for s in SCREENS))]
