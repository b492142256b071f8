"""The language of a request: the one last chosen in this browser, else the browser's own."""

import re
from urllib.parse import urlsplit

from starlette.requests import HTTPConnection, Request
from starlette.responses import RedirectResponse, Response

from midashi_workbench.translation import LANGUAGES, language

PATH = "/language"
_COOKIE = "midashi-language"
_COOKIE_DAYS = 400


def language_of(request: HTTPConnection) -> str:
    # Browsers list their languages in the order of preference.
    accepted = re.findall(r"(?:^|,) *(\w+)", request.headers.get("accept-language", "").lower())
    wanted = [request.cookies.get(_COOKIE, ""), *accepted]
    return next((code for code in wanted if code in LANGUAGES), "en")


def language_links() -> str:
    """HTML that offers each other language by its own name."""
    return " ".join(
        f'<a href="{PATH}?to={code}" lang="{code}">{name}</a>'
        for code, name in LANGUAGES.items()
        if code != language.get()
    )


def switch_language(request: Request) -> Response:
    """Goes back to the screen that the link was on."""
    screen = urlsplit(request.headers.get("referer", ""))
    response = RedirectResponse(f"/{screen.path.lstrip('/')}?{screen.query}".rstrip("?"), 303)
    if (code := request.query_params.get("to", "")) in LANGUAGES:
        response.set_cookie(_COOKIE, code, max_age=_COOKIE_DAYS * 24 * 3600)
    return response
