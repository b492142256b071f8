"""Run the real command and the real server, as a user would."""

import socket
import subprocess
import sys
import tempfile
import time

import httpx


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
