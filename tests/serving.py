"""Run the real command and the real server, as a user would."""

import socket
import subprocess
import sys
import tempfile
import time

import httpx
from playwright.sync_api import Page

from midashi_workbench.server.sign_in import cookie_name
from midashi_workbench.store.people import link_token

SHARING_OPTIONS = {"--sign-in", "--public-url"}
_servers = {}


def midashi(*arguments, **options):
    command = [sys.executable, "-m", "midashi_workbench", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, encoding="utf-8", check=False, **options)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class Server:
    def __init__(self, workspace, *arguments):
        self.workspace = workspace
        self.arguments = arguments
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        _servers[self.url] = self

    @property
    def cookies(self):
        """Those of a browser that has opened the printed link. A shared server prints none."""
        if SHARING_OPTIONS.intersection(self.arguments):
            return {}
        return {cookie_name(self.workspace, shared=False): link_token(self.workspace)}

    def client(self):
        return httpx.Client(base_url=self.url, cookies=self.cookies, trust_env=False, timeout=60)

    def start(self, **options):
        """Start it, or start it again on the same port."""
        self.log = tempfile.TemporaryFile("w+")  # noqa: SIM115
        command = [
            sys.executable,
            "-m",
            "midashi_workbench",
            "app",
            "--no-browser",
            *self.arguments,
        ]
        command += ["--workspace", str(self.workspace.root), "--port", str(self.port)]
        self.process = subprocess.Popen(command, stdout=self.log, stderr=self.log, **options)
        deadline = time.monotonic() + 120
        while self.process.poll() is None and time.monotonic() < deadline:
            try:
                httpx.get(f"{self.url}/_stcore/health", trust_env=False)
                return self
            except httpx.TransportError:
                time.sleep(0.1)
        self.stop()
        raise RuntimeError("The server did not start")

    def stop(self):
        """Kill it without warning, and show what it printed."""
        self.process.kill()
        self.process.wait()
        self.log.seek(0)
        print(self.log.read(), end="", file=sys.stderr)

    __enter__ = start

    def __exit__(self, *error):
        self.stop()


def _goto_signed_in(tab, url, goto=Page.goto, **options):
    """A tab that goes to `server.url` has the token. To come as a stranger, go to localhost."""
    if server := _servers.get("/".join(url.split("/")[:3])):
        cookies = [{"name": n, "value": v, "url": server.url} for n, v in server.cookies.items()]
        tab.context.add_cookies(cookies)
    return goto(tab, url, **options)


Page.goto = _goto_signed_in
