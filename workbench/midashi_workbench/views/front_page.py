"""Streamlit's own page, under our name and with scripts that must run before it does."""

from starlette.responses import HTMLResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from midashi_workbench.translation import language
from midashi_workbench.views.main import SCREENS

_PATHS = {"/", *(f"/{screen.module}" for screen in SCREENS)}
_HEAD = "<title>Midashi</title>" + "".join(
    f'<script type="module" src="/canvas/{name}.js"></script>' for name in ("history", "signed-in")
)


class FrontPage:
    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope.get("method") != "GET" or scope["path"] not in _PATHS:
            return await self.app(scope, receive, send)
        body = bytearray()

        async def collect(message: Message) -> None:
            body.extend(message.get("body", b""))

        # Without the browser's headers, the page comes whole and uncompressed.
        await self.app({**scope, "path": "/", "headers": []}, receive, collect)
        page = body.decode().replace("<title>Streamlit</title>", _HEAD)
        page = page.replace('<html lang="en">', f'<html lang="{language.get()}">')
        return await HTMLResponse(page, headers={"Cache-Control": "no-cache"})(scope, receive, send)
