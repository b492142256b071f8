"""Every request and websocket passes here first. What is not let in by a rule is turned away."""

import asyncio
import re
from collections.abc import Callable
from secrets import compare_digest

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection, Request
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.routing import Match
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from midashi.errors import MidashiError
from midashi_workbench.server import languages, sign_in
from midashi_workbench.server.access import ForbiddenError, require_curator
from midashi_workbench.server.context import LANGUAGE_HEADER, SECRET_HEADER, Viewer, served
from midashi_workbench.server.routes import ROUTES
from midashi_workbench.translation import language, t

OUR_ROUTES_FOR_ANNOTATORS = (
    *("/api/messages", "/api/token", "/api/viewer", "/canvas/"),
    *("/api/annotate/", "/snapshot/"),  # These ask `access` about the page that they serve.
)
STREAMLIT_FOR_ANNOTATORS = re.compile(
    r"/(?!oauth)[\w.-]*|/static/[\w./-]+|(/\w+)?/_stcore/(health|host-config|stream)"
)
"""Its front end and its connection, but no uploads and no downloads."""

ADDED_HEADERS = {"Referrer-Policy": "same-origin", "X-Frame-Options": "SAMEORIGIN"}
RECHECK_SECONDS = 1
POLICY_VIOLATION = 1008


class Gate:
    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self.app(scope, receive, send)
        request, send = HTTPConnection(scope), _with_added_headers(send)
        language.set(languages.language_of(request))
        secret_sha256 = sign_in.secret_hash_of(request)
        try:
            _check_origin(request)
            if scope["type"] == "http" and (response := _open_to_all(Request(scope))):
                return await response(scope, receive, send)
            request.state.viewer = _admitted(request, secret_sha256)
        except MidashiError as error:
            return await _refuse(request, str(error), receive, send)

        # Streamlit compares a foreign Origin with this machine's external address, which it asks
        # an outside service for. The Origin has been checked, so Streamlit is shown none.
        headers = MutableHeaders(scope=scope)
        del headers["origin"]
        headers.update({SECRET_HEADER: secret_sha256, LANGUAGE_HEADER: language.get()})
        if scope["type"] == "websocket" and served().shared:
            receive = _closing_unless(_still_signed_in(secret_sha256), receive, send)
        return await self.app(scope, receive, send)


def _check_origin(request: HTTPConnection) -> None:
    host = request.headers.get("host")
    own = (f"http://{host}", f"https://{host}", served().public_url)
    is_foreign = any(origin not in own for origin in request.headers.getlist("origin"))
    is_embedded = (
        request.headers.get("sec-fetch-site") in ("cross-site", "same-site")
        and request.headers.get("sec-fetch-dest") != "document"
    )
    if is_foreign or is_embedded:
        raise ForbiddenError(
            t("Requests from other sites are refused. Behind a proxy, check --public-url.")
        )


def _open_to_all(request: Request) -> Response | None:
    """All that a stranger can reach."""
    path, owner = request.scope["path"], served().owner
    if path == languages.PATH:
        return languages.switch_language(request)
    if owner:
        return sign_in.accept_token(request, owner) if "token" in request.query_params else None
    return sign_in.join(request) if path == sign_in.PATH else None


def _admitted(request: HTTPConnection, secret_sha256: str) -> Viewer:
    viewer, path = served().viewer(secret_sha256), request.scope["path"]
    if viewer is None:
        raise ForbiddenError(sign_in.how_to_sign_in())
    if viewer.role != "curator" and not _is_for_annotators(request.scope):
        require_curator(viewer)
    writes = request.scope.get("method", "GET") not in ("GET", "HEAD")
    token = request.headers.get("x-midashi-token", "").encode()
    if writes and path.startswith("/api/") and not compare_digest(token, served().token.encode()):
        raise ForbiddenError(t("The workbench has been restarted. Reload this page."))
    return viewer


def _is_for_annotators(scope: Scope) -> bool:
    if any(route.matches(scope)[0] != Match.NONE for route in ROUTES):
        return bool(scope["path"].startswith(OUR_ROUTES_FOR_ANNOTATORS))
    return bool(STREAMLIT_FOR_ANNOTATORS.fullmatch(scope["path"]))


async def _refuse(request: HTTPConnection, reason: str, receive: Receive, send: Send) -> None:
    if request.scope["type"] == "websocket":
        await send({"type": "websocket.close", "code": POLICY_VIOLATION})
    elif "text/html" in request.headers.get("accept", ""):
        await sign_in.notice(reason, 403)(request.scope, receive, send)
    elif request.scope["path"].startswith("/api/"):
        await JSONResponse({"error": reason}, 403)(request.scope, receive, send)
    else:
        await PlainTextResponse(reason, 403)(request.scope, receive, send)


def _still_signed_in(secret_sha256: str) -> Callable[[], bool]:
    sign_outs = served().sign_outs
    earlier = sign_outs[secret_sha256]
    return lambda: sign_outs[secret_sha256] == earlier and bool(served().viewer(secret_sha256))


def _closing_unless(is_allowed: Callable[[], bool], receive: Receive, send: Send) -> Receive:
    """Closes a websocket that is no longer allowed, and passes on nothing more from it."""

    async def guarded() -> Message:
        arriving = asyncio.ensure_future(receive())
        try:
            while True:
                await asyncio.wait([arriving], timeout=RECHECK_SECONDS)
                message = arriving.result() if arriving.done() else None
                if message and message["type"] != "websocket.receive":
                    return message
                if not is_allowed():
                    await send({"type": "websocket.close", "code": POLICY_VIOLATION})
                    return {"type": "websocket.disconnect", "code": POLICY_VIOLATION}
                if message:
                    return message
        finally:
            arriving.cancel()

    return guarded


def _with_added_headers(send: Send) -> Send:
    async def sending(message: Message) -> None:
        if message["type"] == "http.response.start":
            MutableHeaders(scope=message).update(ADDED_HEADERS)
        await send(message)

    return sending
