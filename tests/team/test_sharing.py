"""Who gets in, against real servers on loopback."""

import os
import re
import stat
import sys
import time
from contextlib import contextmanager
from unittest.mock import MagicMock

import httpx
import pytest
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.web.server.starlette.starlette_app import create_streamlit_routes
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from midashi.errors import MidashiError
from midashi_workbench.server.routes import ROUTES
from midashi_workbench.server.sign_in import checked_address
from midashi_workbench.store.annotations import annotation_path
from midashi_workbench.store.datasets import Dataset
from midashi_workbench.store.people import invite, revoke
from midashi_workbench.store.workspace import Workspace
from midashi_workbench.views import app
from midashi_workbench.views.main import SCREENS
from tests.datasets import write_gold
from tests.serving import Server, midashi
from tests.team.people import PAGE, PAGES, demo_marks, set_task, store, unlabelled

PUBLIC = "https://marks.example.org"
NO_LOOKUPS = """
from pathlib import Path
from streamlit import net_util
net_util.get_internal_ip = net_util.get_external_ip = Path(__file__).with_name("looked-up").touch
"""


@contextmanager
def serving(folder, *arguments):
    """With Streamlit's look-ups of the machine's address replaced by a tripwire."""
    (folder / "sitecustomize.py").write_text(NO_LOOKUPS)
    running = Server(Workspace(folder / "workspace"), *arguments)
    running.start(env={**os.environ, "PYTHONPATH": str(folder)})
    try:
        yield running
    finally:
        running.stop()
    assert not (folder / "looked-up").exists()


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("shared"), "--public-url", PUBLIC) as running:
        trial = unlabelled(running.workspace)
        set_task(trial, "one", "two", "lead", per_page=3, first_pages=1)
        store(trial, "two", demo_marks(trial), note="private remark")
        write_gold(trial, PAGE, demo_marks(trial), "imported")
        yield running


@pytest.fixture(scope="module")
def alone(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("alone")) as running:
        yield running


def stranger(server):
    return httpx.Client(base_url=server.url, trust_env=False, verify=False, timeout=60)


def signed_in(server, name, role="annotator"):
    client = stranger(server)
    secret = invite(server.workspace, name, role)
    cookie = client.post("/join", headers={"X-Midashi-Secret": secret}).headers["Set-Cookie"]
    client.headers["Cookie"] = cookie.split(";")[0]
    client.headers["X-Midashi-Token"] = client.get("/api/token").json()["token"]
    return client


def owner(server):
    client = stranger(server)
    cookie = client.get(printed_link(server)).headers["Set-Cookie"]
    client.cookies.clear()
    client.headers["Cookie"] = cookie.split(";")[0]
    return client


def printed_link(server):
    server.log.seek(0)
    return re.search(r"http://localhost\S+", server.log.read())[0]


def stream(client, **headers):
    url = f"ws://{client.base_url.netloc.decode()}/_stcore/stream"
    cookie = {"Cookie": client.headers.get("Cookie", "none=")}
    return connect(url, additional_headers=cookie | headers, proxy=None, open_timeout=60)


def open_screen(connection, screen, query=""):
    """All that the server sends for a screen, as text."""
    request = BackMsg()
    request.rerun_script.page_name, request.rerun_script.query_string = screen, query
    connection.send(request.SerializeToString())
    messages = []
    while "script_finished: FINISHED_SUCCESSFULLY" not in messages:
        messages += str(ForwardMsg.FromString(connection.recv(120))).splitlines()
    return "\n".join(messages)


def requests(routes, **values):
    """Each method of each route, with its path filled in."""
    values = {"dataset": "trial", "page": PAGE, "layer": "headings", "name": "api.js"} | values
    for route in routes:
        path = re.sub(r"{(\w+).*?}", lambda field: values.get(field[1], "x"), route.path) or "/"
        for method in getattr(route, "methods", None) or ["GET"]:
            yield method, path


def let_in(client, routes, query=None, **values):
    return {
        path
        for method, path in requests(routes, **values)
        if client.request(method, path, params=query).status_code != 403
    }


def streamlit_routes():
    return create_streamlit_routes(MagicMock())


def test_a_stranger_reaches_no_route_and_no_screen(shared):
    client = stranger(shared)
    assert len(streamlit_routes()) > 15
    assert let_in(client, [*ROUTES, *streamlit_routes()]) == set()
    for screen in SCREENS:
        response = client.get(f"/{screen.module}", headers={"Accept": "text/html"})
        assert (response.status_code, "invitation link" in response.text) == (403, True)
    with pytest.raises(InvalidStatus):
        stream(client)
    assert client.post("/join", headers={"X-Midashi-Secret": "guess"}).status_code == 403
    assert client.post("/join").status_code == 403


def test_an_annotator_reaches_only_their_own_marks_on_their_own_pages(shared):
    client, own = signed_in(shared, "one"), f"/api/annotate/trial/{PAGE}"
    anywhere = {"/api/messages", "/api/token", "/api/viewer"}
    anywhere |= {"/canvas/api.js", "/canvas/screen.js"}
    page = {"/api/annotate/trial", f"/snapshot/trial/{PAGE}"}
    marks = {own, *(f"{own}/{part}" for part in ("record", "edits", "offers", "history"))}
    assert let_in(client, ROUTES) == anywhere | page | marks
    assert let_in(client, ROUTES, {"author": "two"}) == anywhere | page
    assert let_in(client, ROUTES, {"author": "gold"}) == anywhere | page
    assert let_in(client, ROUTES, page=PAGES[1]) == anywhere | {"/api/annotate/trial"}
    assert let_in(client, ROUTES, dataset="demo") == anywhere
    front_end = {"/", "/_stcore/health", "/_stcore/host-config", "/_stcore/stream"}
    assert let_in(client, streamlit_routes()) == front_end


def test_an_annotator_gets_only_their_screens_and_nothing_of_others(shared):
    with stream(signed_in(shared, "one")) as connection:
        for screen in SCREENS:
            sent = open_screen(connection, screen.module, f"dataset=trial&page={PAGE}&author=two")
            pages = (page for page in sent.split("app_pages {") if "is_hidden" not in page)
            offered = set(re.findall(r'url_pathname: "([a-z]+)"', "".join(pages)))
            assert offered == {"annotate", "queue", "guideline"}
            assert screen.for_annotators or "Only a curator may do this" in sent
            assert "private remark" not in sent
            assert "exception {" not in sent


def test_a_curator_is_blind_on_a_page_of_theirs_until_they_finish_it(shared):
    client, trial = signed_in(shared, "lead", "curator"), Dataset(shared.workspace, "trial")
    others = [f"/api/annotate/trial/{PAGE}/record?author={name}" for name in ("two", "gold")]
    others += [f"/api/adjudicate/trial/{PAGE}/headings", f"/api/inspect/trial/{PAGE}/lines"]
    assert {client.get(path).status_code for path in others} == {403}
    with stream(client) as connection:
        assert "private remark" not in open_screen(connection, "team", "dataset=trial")
        offered = f'options: "{PAGE} '
        assert offered not in open_screen(connection, "inspect", f"dataset=trial&page={PAGE}")
        store(trial, "lead", demo_marks(trial))
        assert offered in open_screen(connection, "inspect", f"dataset=trial&page={PAGE}")
        assert "private remark" in open_screen(connection, "team", "dataset=trial")
    assert {client.get(path).status_code for path in others} == {200}
    assert client.post(f"/api/annotate/trial/{PAGE}/edits?author=two").status_code == 403


def test_revoking_ends_open_sessions(shared):
    client = signed_in(shared, "leaver")
    with stream(client) as idle, stream(client) as busy:
        assert "leaver" in open_screen(busy, "queue")
        revoke(shared.workspace, "leaver")
        assert client.get("/api/token").status_code == 403
        with pytest.raises(ConnectionClosed):
            open_screen(busy, "queue")
        with pytest.raises(ConnectionClosed):
            idle.recv(60)


def test_the_secret_is_in_the_link_and_the_cookie_alone(shared):
    root = shared.workspace.root
    link = midashi("invite", "guest", "--role", "annotator", "--workspace", root).stdout.strip()
    address, secret = link.split("#")
    assert address == f"{PUBLIC}/join"
    response = stranger(shared).post("/join", headers={"X-Midashi-Secret": secret})
    assert {"HttpOnly", "SameSite=lax", "Secure"} <= {*response.headers["Set-Cookie"].split("; ")}
    assert response.headers["Referrer-Policy"] == "same-origin"
    files = {path: path.read_bytes() for path in root.rglob("*") if path.is_file()}
    assert not any(secret.encode() in content for content in files.values())
    assert [path for path, content in files.items() if b"secret_sha256" in content] == [
        root / ".midashi" / "people.json"
    ]
    assert (root / ".midashi" / ".gitignore").read_text() == "*\n"

    invite(shared.workspace, "guest", "annotator")
    assert stranger(shared).post("/join", headers={"X-Midashi-Secret": secret}).status_code == 403
    shared.log.seek(0)
    assert secret not in shared.log.read()


def test_other_sites_are_refused_and_the_public_origin_needs_no_look_up(shared, alone):
    for client in (signed_in(shared, "visitor", "curator"), owner(alone)):
        for origin in ("https://elsewhere.example", "null", "http://127.0.0.1:1"):
            assert client.get("/api/token", headers={"Origin": origin}).status_code == 403
            with pytest.raises(InvalidStatus):
                stream(client, Origin=origin)
        embedded = {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "iframe"}
        assert client.get(f"/snapshot/demo/{PAGE}", headers=embedded).status_code == 403
    # A proxy that rewrites Host makes the Origin look foreign to Streamlit.
    with stream(signed_in(shared, "visitor"), Origin=PUBLIC) as connection:
        assert "visitor" in open_screen(connection, "queue")


def test_without_the_printed_token_nothing_is_reached(alone):
    client = stranger(alone)
    assert "Set-Cookie" not in client.get("/?token=guess").headers
    assert let_in(client, [*ROUTES, *streamlit_routes()], dataset="demo") == set()
    assert "“midashi app” printed" in client.get("/", headers={"Accept": "text/html"}).text
    with pytest.raises(InvalidStatus):
        stream(client)
    invitation = {"X-Midashi-Secret": invite(alone.workspace, "guest", "curator")}
    assert client.post("/join", headers=invitation).status_code == 403


def test_the_token_opens_any_screen_and_leaves_the_address(alone):
    token = printed_link(alone).split("?token=")[1]
    response = stranger(alone).get("/diff", params={"dataset": "demo", "token": token})
    assert (response.status_code, response.headers["Location"]) == (303, "/diff?dataset=demo")
    assert "HttpOnly" in response.headers["Set-Cookie"]
    stored = alone.workspace.hidden / "token"
    assert (stored.read_text(), stat.S_IMODE(stored.stat().st_mode)) == (token, 0o600)


def test_the_opened_link_works_once_and_its_cookie_outlasts_a_restart(workspace, tmp_path):
    opened, browser = tmp_path / "opened", tmp_path / "browser.py"
    browser.write_text(f"import os, sys; os.symlink(sys.argv[1], {str(opened)!r})")
    server = Server(workspace, "--browser")
    server.start(env={**os.environ, "BROWSER": f"{sys.executable} {browser} %s"})
    try:
        deadline = time.monotonic() + 60
        while not opened.is_symlink() and time.monotonic() < deadline:
            time.sleep(0.05)
        query = "/?" + os.readlink(opened).split("?")[1]  # noqa: PTH115
        first, second = stranger(server), stranger(server)
        statuses = [c.get(query, follow_redirects=True).status_code for c in (first, second)]
        assert statuses == [200, 403]
    finally:
        server.stop()
    server.arguments = ()
    with server:
        assert first.get("/api/viewer").json() == {"name": "me", "role": "curator"}


@pytest.mark.parametrize(
    ("accepted", "language"),
    [("ja-JP,en;q=0.8", "ja"), ("en-GB,ja;q=0.8", "en"), ("fr, JA;q=0.5", "ja"), ("*", "en")],
)
def test_the_language_is_the_browsers_until_another_is_chosen(shared, accepted, language):
    client, other = stranger(shared), {"en": "ja", "ja": "en"}[language]
    client.headers.update({"Accept": "text/html", "Accept-Language": accepted})
    assert f'<html lang="{language}">' in client.get("/").text
    switched = client.get(f"/language?to={other}", headers={"Referer": f"{PUBLIC}//queue?page=a"})
    assert switched.headers["Location"] == "/queue?page=a"
    assert f'<html lang="{other}">' in client.get("/").text


@pytest.mark.parametrize(
    ("host", "shares"),
    [("0.0.0.0", True), ("", True), ("::", True), ("192.0.2.1", True), ("localhost", False)],
)
def test_any_host_beyond_loopback_requires_sign_in(workspace, monkeypatch, host, shares):
    listener = MagicMock(getsockname=lambda: (host, 8501))
    monkeypatch.setattr(app, "_listen", lambda *where: listener)
    for name in ("uvicorn", "st", "_configure", "set_served"):
        monkeypatch.setattr(app, name, MagicMock())
    app.serve(workspace, port=None, annotator="me", open_browser=False, host=host)
    assert app.set_served.call_args.args[0].shared == shares


def test_a_public_address_is_spelt_as_browsers_spell_it():
    assert checked_address(" HTTPS://Marks.Example.org:443/ ") == PUBLIC
    assert checked_address("http://[::1]:8080") == "http://[::1]:8080"
    for wrong in ("marks.example.org", f"{PUBLIC}/midashi", "https://", "https://a:b"):
        with pytest.raises(MidashiError, match="no path"):
            checked_address(wrong)


def test_no_message_gives_away_a_path_of_the_server(shared):
    dataset = unlabelled(shared.workspace, "damaged")
    set_task(dataset, "three")
    store(dataset, "three", demo_marks(dataset))
    annotation_path(dataset, PAGE, "three").write_text("{")
    dataset.snapshot_path(PAGES[1]).unlink()
    client, page = signed_in(shared, "three"), f"/api/annotate/damaged/{PAGE}"
    for address in (page, f"{page}/record", f"/snapshot/damaged/{PAGES[1]}"):
        told = client.get(address).text
        assert re.search(r'[" ](annotations|datasets)\W+damaged', told), told
        assert str(shared.workspace.root) not in told
