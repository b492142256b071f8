"""Signing in, by an invitation link or by the token in the link that `midashi app` prints.

An invitation's secret is the link's fragment, which reaches no proxy's log and no Referer; the page
at the link posts it. From then on either secret travels in a cookie that scripts cannot read.
"""

import html
from hashlib import sha256
from urllib.parse import urlsplit

from starlette.background import BackgroundTask
from starlette.requests import HTTPConnection, Request
from starlette.responses import HTMLResponse, JSONResponse, RedirectResponse, Response
from starlette.routing import Route

from midashi.errors import MidashiError
from midashi_workbench.server.context import Owner, served, viewer_of
from midashi_workbench.server.languages import language_links
from midashi_workbench.store.people import secret_hash
from midashi_workbench.store.workspace import Workspace
from midashi_workbench.translation import language, t

PATH = "/join"
SIGN_OUT = f"{PATH}#sign-out"
COOKIE_DAYS = 90

_PAGE = """<!doctype html>
<html lang="{language}"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<meta name="color-scheme" content="light dark"><title>Midashi</title><link rel="icon" href="data:,">
<body style="font: 16px/1.5 system-ui; max-width: 30rem; margin: 22vh auto; padding: 1rem">
<h1 style="font-size: 1.5rem">Midashi</h1><p id="notice" role="status">{text}</p>
<p>{languages}</p>{script}"""

_JOIN = """<script>
async function join() {
  const secret = location.hash.slice(1);
  history.replaceState(null, "", location.pathname);
  if (!secret) return location.replace("/");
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


def token_link(address: str, token: str) -> str:
    return f"{address}/?token={token}"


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


def cookie_name(workspace: Workspace, *, shared: bool) -> str:
    """Browsers share cookies between ports, so two workspaces on one machine need two names."""
    return f"midashi-{sha256(bytes(workspace.root)).hexdigest()[:8]}{'' if shared else '-token'}"


def secret_hash_of(request: HTTPConnection) -> str:
    return secret_hash(request.cookies.get(_cookie(), ""))


def how_to_sign_in() -> str:
    if served().shared:
        return t("You are not signed in. Open your invitation link, or ask a curator for one.")
    return t(
        "Open the link with a token that “midashi app” printed in its terminal. The token is also "
        "in the workspace's file .midashi/token: add ?token= and the token to this address."
    )


def notice(text: str, status: int = 200, script: str = "") -> Response:
    page = _PAGE.format(
        language=language.get(), text=html.escape(text), languages=language_links(), script=script
    )
    return HTMLResponse(page, status, {"Cache-Control": "no-store"})


def accept_token(request: Request, owner: Owner) -> Response:
    """Goes on to the same address without the token, whether or not it is right."""
    token = request.query_params["token"]
    if token in owner.single_use:
        owner.single_use.discard(token)
        token = owner.token
    rest = request.url.remove_query_params("token")
    response = RedirectResponse(f"/{rest.path.lstrip('/')}?{rest.query}".rstrip("?"), 303)
    if served().viewer(secret_hash(token)):
        _remember(request, response, token)
    return response


def join(request: Request) -> Response:
    """The page at an invitation link, and what it asks for."""
    if request.method == "POST":
        return _sign_in(request)
    if request.method == "DELETE":
        response = Response(t("You are signed out. Your invitation link signs you in again."))
        response.delete_cookie(_cookie())
        return _ending_open_tabs(request, response)
    return notice(t("One moment…"), script=_JOIN)


def _sign_in(request: Request) -> Response:
    """Answers with the screen to go to."""
    secret = request.headers.get("x-midashi-secret", "")
    viewer = served().viewer(secret_hash(secret))
    if viewer is None:
        return Response(t("This link is incomplete or has been revoked. Ask for a new one."), 403)
    response = Response("/" if viewer.role == "curator" else "/queue")
    _remember(request, response, secret)
    is_same = secret_hash(secret) == secret_hash_of(request)
    return response if is_same else _ending_open_tabs(request, response)


def _ending_open_tabs(request: Request, response: Response) -> Response:
    """A tab's websocket outlives the cookie. In the person's other browsers it just reconnects."""
    if served().viewer(leaving := secret_hash_of(request)):
        response.background = BackgroundTask(served().sign_outs.update, [leaving])
    return response


def _remember(request: Request, response: Response, secret: str) -> None:
    response.set_cookie(
        _cookie(),
        secret,
        max_age=COOKIE_DAYS * 24 * 3600,
        httponly=True,
        samesite="lax",  # So that a link to a page, sent in a chat, opens signed in.
        secure=request.headers.get("origin", served().public_url).startswith("https:"),
    )


def _cookie() -> str:
    return cookie_name(served().workspace, shared=served().shared)


async def _viewer(request: Request) -> Response:
    viewer = viewer_of(request)
    content = {"name": viewer.name, "role": viewer.role}
    return JSONResponse(content, headers={"Cache-Control": "no-store"})


ROUTES = [Route("/api/viewer", _viewer)]
