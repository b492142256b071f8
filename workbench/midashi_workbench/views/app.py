"""The server: Streamlit's screens and our routes, on loopback unless it is shared."""

import json
import os
import re
import secrets
import socket
import sys
import webbrowser
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from ipaddress import ip_address
from threading import Thread
from urllib.parse import urlsplit

import streamlit as st
import uvicorn
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from midashi.errors import MidashiError
from midashi_workbench.server.access import ForbiddenError
from midashi_workbench.server.context import SECRET_HEADER, Owner, Served, set_served
from midashi_workbench.server.gate import Gate
from midashi_workbench.server.routes import ROUTES
from midashi_workbench.server.sign_in import checked_address, token_link
from midashi_workbench.store import people
from midashi_workbench.store.files import StoreError
from midashi_workbench.store.workspace import Workspace
from midashi_workbench.views.front_page import FrontPage
from midashi_workbench.views.main import show_screen

USUAL_PORTS = range(8501, 8521)

STREAMLIT_OPTIONS = {
    "browser.gatherUsageStats": False,
    "client.toolbarMode": "viewer",
    "client.showErrorLinks": "false",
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
    "server.trustedUserHeaders": {SECRET_HEADER: "invitation"},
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
    """It is shared, and everyone needs an invitation, if others are meant to reach it."""
    shared = sign_in or bool(public_url) or not _is_loopback(host)
    public_url = public_url and checked_address(public_url)
    name = people.person_name(annotator, people.known_names(workspace))
    listener = _listen(host, [port] if port else USUAL_PORTS)
    port = listener.getsockname()[1]
    address = public_url or _address(host, port)
    workspace.start_with_demo()
    owner = None if shared else Owner(name, people.link_token(workspace))
    if shared:
        StoreError.hidden_folder = workspace.root
        people.remember_address(workspace, address)
    set_served(Served(workspace, secrets.token_urlsafe(), owner, public_url))

    @asynccontextmanager
    async def announce(app: st.App) -> AsyncIterator[None]:
        link = token_link(address, owner.token) if owner else address
        print(f"Midashi is at {link} (workspace {workspace.root})", file=sys.stderr, flush=True)
        if owner is None:
            print(_sharing_advice(address), file=sys.stderr, flush=True)
        elif open_browser:
            owner.single_use.add(token := secrets.token_urlsafe(32))
            Thread(target=webbrowser.open, args=[token_link(address, token)], daemon=True).start()
        yield

    details = "type" if shared else "full"
    _configure({**STREAMLIT_OPTIONS, "server.port": port, "client.showErrorDetails": details})
    app = st.App(
        show_screen,
        routes=ROUTES,
        middleware=[Middleware(Gate), Middleware(FrontPage)],
        lifespan=announce,
        exception_handlers={MidashiError: _explain},
    )
    # Not `App.run`: in headless mode it asks an outside service for this machine's address.
    config = uvicorn.Config(app, log_level="warning", timeout_graceful_shutdown=2)
    uvicorn.Server(config).run([listener])


def _configure(options: Mapping[str, object]) -> None:
    """By environment variables, which Streamlit reads once and puts above a user's own settings."""
    for name, value in options.items():
        variable = re.sub(r"\.|(?=[A-Z])", "_", f"streamlit.{name}").upper()
        os.environ[variable] = value if isinstance(value, str) else json.dumps(value)
    if ignored := [name for name, value in options.items() if st.get_option(name) != value]:
        raise RuntimeError(f"Streamlit did not take these options: {', '.join(ignored)}")


def _is_loopback(host: str | None) -> bool:
    with suppress(ValueError):
        return ip_address(host or "").is_loopback
    return (host or "").lower() == "localhost"


def _listen(host: str, ports: Sequence[int]) -> socket.socket:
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
    if address.startswith("https:") or _is_loopback(urlsplit(address).hostname):
        return advice
    return f"{advice}\nTraffic is not encrypted: outside a trusted network, use a TLS proxy."


def _explain(request: Request, error: Exception) -> Response:
    statuses: dict[type, int] = {ForbiddenError: 403, StoreError: 507}
    return JSONResponse({"error": str(error)}, statuses.get(type(error), 400))
