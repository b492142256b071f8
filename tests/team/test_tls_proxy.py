"""Sign-in through a real nginx on loopback, set up as the manual says."""

import os
import re
import shutil
import ssl
import subprocess
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx
import pytest
import trustme
from playwright.sync_api import expect

from midashi_workbench.store.annotations import read_annotation
from midashi_workbench.store.people import revoke
from tests.conftest import PATIENCE_MS
from tests.serving import Server, free_port, midashi
from tests.team.people import PAGE, demo_marks, set_task, store, unlabelled

MANUAL = Path(__file__).parents[2] / "docs" / "team.md"


@pytest.fixture
def nginx(tmp_path):
    """The machine's own, else Debian's: unpacked and not installed, which would start a service."""
    if found := shutil.which("nginx"):
        return found
    if not shutil.which("apt-get"):
        pytest.skip("This test needs nginx.")
    download = ["apt-get", "download", "-qq", "nginx"]
    if subprocess.run(download, cwd=tmp_path, check=False).returncode and os.geteuid() == 0:
        subprocess.run(["apt-get", "update", "-qq"], check=True)
        subprocess.run(download, cwd=tmp_path, check=True)
    subprocess.run(["dpkg", "-x", *tmp_path.glob("nginx*.deb"), tmp_path / "debian"], check=True)
    return tmp_path / "debian" / "usr" / "sbin" / "nginx"


@contextmanager
def proxy(nginx, folder, port, upstream):
    """Gives a client that trusts its certificate."""
    authority, trust = trustme.CA(), ssl.create_default_context()
    authority.configure_trust(trust)
    certificate = authority.issue_cert("localhost")
    certificate.cert_chain_pems[0].write_to_path(folder / "marks.pem")
    certificate.private_key_pem.write_to_path(folder / "marks.key")
    site = re.search(r"```nginx\n(.*?)```", MANUAL.read_text("utf-8"), re.DOTALL)[1]
    site = site.replace("listen 443", f"listen 127.0.0.1:{port}").replace(":8501", f":{upstream}")
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    (folder / "nginx.conf").write_text(
        "daemon off; master_process off; pid nginx.pid; events {} http { access_log access.log; "
        + "".join(f"{kind}_temp_path {kind}; " for kind in kinds)
        + site.replace("/etc/ssl", str(folder))
        + "}"
    )
    process = subprocess.Popen([nginx, "-p", folder, "-c", "nginx.conf", "-e", "stderr"])
    client = httpx.Client(base_url=f"https://localhost:{port}", verify=trust, trust_env=False)
    try:
        while process.poll() is None:
            with suppress(httpx.ConnectError):
                client.get("/")
                break
            time.sleep(0.05)
        yield client
    finally:
        process.kill()
        process.wait()


def test_an_annotator_signs_in_and_saves_over_https_until_revoked(
    nginx, demo_workspace, browser, tmp_path
):
    trial, port = unlabelled(demo_workspace, pages=[PAGE]), free_port()
    set_task(trial, "guest")
    store(trial, "guest", demo_marks(trial), state="in progress")
    public = f"https://localhost:{port}"
    with (
        Server(demo_workspace, "--public-url", public) as server,
        proxy(nginx, tmp_path, port, server.port) as stranger,
        browser.new_context(ignore_https_errors=True) as context,
    ):
        assert stranger.get(f"/snapshot/trial/{PAGE}").status_code == 403
        link = midashi("invite", "guest", "--workspace", demo_workspace.root).stdout.strip()
        context.set_default_timeout(PATIENCE_MS)
        tab, sockets = context.new_page(), []
        tab.on("websocket", lambda socket: sockets.append(socket.url))
        tab.goto(link)
        tab.get_by_role("button", name="Continue").click()
        tab.frame_locator("iframe").locator(".mark").first.wait_for()
        with tab.expect_response("**/edits*"):
            tab.get_by_role("button", name="Done").click()
        assert read_annotation(trial, PAGE, "guest").state("headings") == "done"
        assert sockets[0].startswith(f"wss://localhost:{port}/")
        (cookie,) = (c for c in context.cookies() if c["name"].startswith("midashi"))
        assert (cookie["secure"], cookie["httpOnly"]) == (True, True)

        revoke(demo_workspace, "guest")
        expect(tab.get_by_text("You are not signed in")).to_be_visible()
    log = (tmp_path / "access.log").read_text()
    assert "POST /join" in log
    assert link.split("#")[1] not in log
