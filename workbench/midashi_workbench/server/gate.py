"""Every request and websocket passes here first. What is not let in by a rule is turned away."""

import asyncio
import re
from contextlib import suppress
from ipaddress import ip_address
from secrets import compare_digest
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import JSONResponse, PlainTextResponse
from starlette.routing import Match
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from midashi.errors import MidashiError
from midashi_workbench.server import sign_in
from midashi_workbench.server.access import ForbiddenError
from midashi_workbench.server.context import INVITATION_HEADER, Viewer, served
from midashi_workbench.server.routes import ROUTES

OUR_ROUTES_FOR_ANNOTATORS = ("/api/annotate/", "/api/token", "/canvas/", "/snapshot/")
"""Each of these asks `access` about the page it serves."""
STREAMLIT_FOR_ANNOTATORS = re.compile(
    r"/(?!oauth)[\w.-]*|/static/[\w./-]+|(/\w+)?/_stcore/(health|host-config|stream)"
)
"""Its front end and its connection, but no uploads and no downloads."""

PROXY_HEADERS = re.compile(r"forwarded|via|x-forwarded-.*|x-real-ip|cf-connecting-ip")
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
        invitation = sign_in.invitation_of(request)
        try:
            _check_source(request)
            if served().shared and scope["type"] == "http" and scope["path"] == sign_in.PATH:
                return await sign_in.join(scope, receive, send)
            request.state.viewer = _admitted(request, invitation)
        except MidashiError as error:
            return await _refuse(request, str(error), receive, send)

        # Streamlit compares a foreign Origin with this machine's external address, which it asks
        # an outside service for. The Origin has been checked, so Streamlit is shown none.
        headers = MutableHeaders(scope=scope)
        del headers["origin"]
        headers[INVITATION_HEADER] = invitation
        if scope["type"] == "websocket" and served().shared:
            receive = _while_invited(invitation, receive, send)
        return await self.app(scope, receive, send)


def is_loopback(host: str | None) -> bool:
    with suppress(ValueError):
        return ip_address(host or "").is_loopback
    return (host or "").lower() == "localhost"


def _check_source(request: HTTPConnection) -> None:
    if not served().shared and _came_from_afar(request):
        raise ForbiddenError(
            "This workbench has no sign-in, so it answers only on localhost and not through a "
            "proxy. To share it, start it with --host or --public-url."
        )
    host = request.headers.get("host")
    own = (f"http://{host}", f"https://{host}", served().public_url)
    is_foreign = any(origin not in own for origin in request.headers.getlist("origin"))
    is_embedded = (
        request.headers.get("sec-fetch-site") in ("cross-site", "same-site")
        and request.headers.get("sec-fetch-dest") != "document"
    )
    if is_foreign or is_embedded:
        raise ForbiddenError(
            "Requests from other sites are refused. Behind a proxy, check --public-url."
        )


def _came_from_afar(request: HTTPConnection) -> bool:
    """By another name than loopback's, or by a proxy, which may have rewritten that name."""
    headers = request.headers
    addresses = ["//" + headers.get("host", "")]
    if headers.get("sec-fetch-site") == "same-origin":
        addresses += headers.getlist("referer")
    with suppress(ValueError):
        return (
            not all(is_loopback(urlsplit(address).hostname) for address in addresses)
            or any(map(PROXY_HEADERS.fullmatch, headers))
            # No browser sends these two. nginx does, bare or set up for websockets.
            or request.scope["http_version"] == "1.0"
            or (headers.get("connection", "").lower() == "upgrade" and "upgrade" not in headers)
        )
    return True


def _admitted(request: HTTPConnection, invitation: str) -> Viewer:
    viewer, path = served().viewer(invitation), request.scope["path"]
    if viewer is None:
        raise ForbiddenError("You are not signed in. Open your invitation link, or ask for one.")
    if viewer.role != "curator" and not _is_for_annotators(request.scope):
        raise ForbiddenError("Only a curator may do this.")
    writes = request.scope.get("method", "GET") not in ("GET", "HEAD")
    token = request.headers.get("x-midashi-token", "").encode()
    if writes and path.startswith("/api/") and not compare_digest(token, served().token.encode()):
        raise ForbiddenError("Missing or old token.")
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


def _while_invited(invitation: str, receive: Receive, send: Send) -> Receive:
    """Closes a websocket whose invitation has been revoked, and passes on nothing more from it."""

    async def guarded() -> Message:
        arriving = asyncio.ensure_future(receive())
        try:
            while True:
                await asyncio.wait([arriving], timeout=RECHECK_SECONDS)
                message = arriving.result() if arriving.done() else None
                if message and message["type"] != "websocket.receive":
                    return message
                if served().viewer(invitation) is None:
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
