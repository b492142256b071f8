"""Signing in by an invitation link.

The secret is the link's fragment, which browsers put in no request line and no Referer. The page
at the link posts it, and from then on it travels in a cookie that scripts cannot read.
"""

import html
from hashlib import sha256
from urllib.parse import urlsplit

from starlette.requests import HTTPConnection, Request
from starlette.responses import HTMLResponse, Response
from starlette.types import Receive, Scope, Send

from midashi.errors import MidashiError
from midashi_workbench.server.context import served
from midashi_workbench.store.people import secret_hash

PATH = "/join"
SIGN_OUT = f"{PATH}#sign-out"
COOKIE_DAYS = 90

_PAGE = """<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<meta name="color-scheme" content="light dark"><title>Midashi</title><link rel="icon" href="data:,">
<body style="font: 16px/1.5 system-ui; max-width: 30rem; margin: 22vh auto; padding: 1rem">
<h1 style="font-size: 1.5rem">Midashi</h1><p id="notice" role="status">{}</p>{}"""

_JOIN = """<script>
async function join() {
  const secret = location.hash.slice(1);
  history.replaceState(null, "", location.pathname);
  const headers = { "X-Midashi-Secret": encodeURIComponent(secret) };
  const method = secret === "sign-out" ? "DELETE" : "POST";
  const response = await fetch(location.pathname, { method, headers });
  const text = await response.text();
  if (response.ok && method === "POST") location.replace(text);
  else document.getElementById("notice").textContent = text;
}
addEventListener("hashchange", join);
join();
</script>"""


def invitation_link(address: str, secret: str) -> str:
    return f"{address}{PATH}#{secret}"


def checked_address(url: str) -> str:
    """The URL as a browser gives it in Origin."""
    problem = MidashiError(
        f"{url!r} cannot be the workbench's address. Give one such as https://marks.example.org, "
        "with no path."
    )
    try:
        parts = urlsplit(url.strip())
        usual_port = {"http": 80, "https": 443}[parts.scheme]
        host = parts.netloc.encode("idna").decode().lower()
        host = host.removesuffix(f":{usual_port}") if parts.port else host
    except (ValueError, KeyError):
        raise problem from None
    if not parts.hostname or parts.username or parts.path.strip("/") or parts.query:
        raise problem
    return f"{parts.scheme}://{host}"


def invitation_of(request: HTTPConnection) -> str:
    """The hash of the secret that a request comes with."""
    return secret_hash(request.cookies.get(_cookie_name(), ""))


def notice(text: str, status: int = 200, script: str = "") -> Response:
    page = _PAGE.format(html.escape(text), script)
    return HTMLResponse(page, status, {"Cache-Control": "no-store"})


async def join(scope: Scope, receive: Receive, send: Send) -> None:
    """All that a stranger can reach."""
    request = Request(scope)
    if request.method == "POST":
        response = _signed_in(request)
    elif request.method == "DELETE":
        response = Response("You are signed out. Your invitation link signs you in again.")
        response.delete_cookie(_cookie_name())
    else:
        response = notice("One moment…", script=_JOIN)
    await response(scope, receive, send)


def _signed_in(request: Request) -> Response:
    """Answers with the screen to go to."""
    secret = request.headers.get("x-midashi-secret", "")
    viewer = served().viewer(secret_hash(secret))
    if viewer is None:
        return Response("This link is incomplete or has been revoked. Ask for a new one.", 403)
    response = Response("/" if viewer.role == "curator" else "/queue")
    response.set_cookie(
        _cookie_name(),
        secret,
        max_age=COOKIE_DAYS * 24 * 3600,
        httponly=True,
        samesite="lax",  # So that a link to a page, sent in a chat, opens signed in.
        secure=request.headers.get("origin", served().public_url).startswith("https:"),
    )
    return response


def _cookie_name() -> str:
    """Browsers share cookies between ports, so two workspaces on one machine need two names."""
    return f"midashi-{sha256(bytes(served().workspace.root)).hexdigest()[:8]}"
