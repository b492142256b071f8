"""The server: Streamlit's screens and our routes, on loopback unless it is shared."""

import secrets
import socket
import sys
import webbrowser
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from threading import Thread
from urllib.parse import urlsplit

import streamlit as st
import uvicorn
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from streamlit.web.bootstrap import load_config_options

from midashi.errors import MidashiError
from midashi_workbench.server.access import ForbiddenError
from midashi_workbench.server.context import INVITATION_HEADER, Served, Viewer, set_served
from midashi_workbench.server.gate import Gate, is_loopback
from midashi_workbench.server.routes import ROUTES
from midashi_workbench.server.sign_in import checked_address
from midashi_workbench.store import people
from midashi_workbench.store.files import StoreError
from midashi_workbench.store.workspace import Workspace
from midashi_workbench.views.front_page import FRONT_PAGES
from midashi_workbench.views.main import show_screen

USUAL_PORTS = range(8501, 8521)

STREAMLIT_OPTIONS = {
    "browser.gatherUsageStats": False,
    "client.toolbarMode": "viewer",
    "client.showErrorLinks": False,
    "global.developmentMode": False,
    "runner.magicEnabled": False,
    "server.address": "127.0.0.1",
    "server.baseUrlPath": "",
    "server.enableAgentApi": False,
    "server.enableStaticServing": False,
    "server.fileWatcherType": "none",
    "server.headless": True,
    "server.showEmailPrompt": False,
    # Streamlit resumes a session only for the user who began it.
    "server.trustedUserHeaders": {INVITATION_HEADER: "invitation"},
    "theme.light.primaryColor": "#1f5fbf",
    "theme.dark.primaryColor": "#4d8df0",
    "theme.baseFontSize": 15,
}


def serve(
    workspace: Workspace,
    *,
    port: int | None,
    annotator: str,
    open_browser: bool,
    host: str = "127.0.0.1",
    public_url: str = "",
    sign_in: bool = False,
) -> None:
    """Whenever others can reach it, by `host` or through a proxy, everyone must sign in."""
    shared = sign_in or bool(public_url) or not is_loopback(host)
    public_url = public_url and checked_address(public_url)
    name = people.person_name(annotator, people.known_names(workspace))
    viewer = None if shared else Viewer(name, "curator")
    listener = _listen(host, _ports(workspace, port, shared))
    port = listener.getsockname()[1]
    address = public_url or _address(host, port)
    workspace.start_with_demo()
    if shared:
        StoreError.hidden_folder = workspace.root
        people.remember_sharing(workspace, address, port if public_url else None)
    set_served(Served(workspace, secrets.token_urlsafe(), viewer, public_url))

    @asynccontextmanager
    async def announce(app: st.App) -> AsyncIterator[None]:
        print(f"Midashi is at {address} (workspace {workspace.root})", file=sys.stderr, flush=True)
        if shared:
            print(_sharing_advice(address), file=sys.stderr, flush=True)
        elif open_browser:
            Thread(target=webbrowser.open, args=[address], daemon=True).start()
        yield

    app = st.App(
        show_screen,
        routes=[*ROUTES, *FRONT_PAGES],
        middleware=[Middleware(Gate)],
        lifespan=announce,
        exception_handlers={MidashiError: _explain},
    )
    details = "type" if shared else "full"
    load_config_options(
        {**STREAMLIT_OPTIONS, "server.port": port, "client.showErrorDetails": details}
    )
    # Not `App.run`: in headless mode it asks an outside service for this machine's address.
    config = uvicorn.Config(app, log_level="warning", timeout_graceful_shutdown=2)
    uvicorn.Server(config).run([listener])


def _ports(workspace: Workspace, port: int | None, shared: bool) -> list[int]:
    """A proxy may still forward to the port it once did, and need not say that it is one."""
    exposed = None if shared else people.proxied_port(workspace)
    if port and port == exposed:
        raise MidashiError(
            f"This workspace was shared through a proxy to port {port}, which would now let anyone "
            "in. Add --public-url again, choose another port, or revoke every invitation."
        )
    return [port] if port else [usual for usual in USUAL_PORTS if usual != exposed]


def _listen(host: str, ports: list[int]) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    for port in ports:
        try:
            listener = socket.create_server((host, port), family=family)
        except OSError as error:
            cause = error.strerror
        else:
            listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            return listener
    raise MidashiError(f"Cannot listen on {host} port {port}: {cause}. Change --host or --port.")


def _address(host: str, port: int) -> str:
    everywhere = dict.fromkeys(("", "0.0.0.0", "::"), socket.gethostname())
    name = {"127.0.0.1": "localhost", **everywhere}.get(host, host)
    return f"http://[{name}]:{port}" if ":" in name else f"http://{name}:{port}"


def _sharing_advice(address: str) -> str:
    advice = "Everyone signs in by a link from: midashi invite NAME --role annotator|curator"
    if address.startswith("https:") or is_loopback(urlsplit(address).hostname):
        return advice
    return f"{advice}\nTraffic is not encrypted: outside a trusted network, use a TLS proxy."


def _explain(request: Request, error: Exception) -> Response:
    statuses: dict[type, int] = {ForbiddenError: 403, StoreError: 507}
    return JSONResponse({"error": str(error)}, statuses.get(type(error), 400))
