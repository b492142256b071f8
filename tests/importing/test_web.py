"""Import by URL, against servers that the tests start on loopback."""

import gzip
import os
import time
from email.utils import formatdate

import brotli
import pytest
import trustme

from midashi.archives import bodies
from midashi_workbench.importing import web
from midashi_workbench.store.datasets import Dataset
from tests.importing.mocks import Listener, Site, socks_proxy
from tests.importing.pages import failures, png, run_import, texts, write_files
from tests.serving import midashi

BIG = "p { font-size: 30px }"


def test_a_page_comes_with_its_assets_after_redirects_in_the_http_charset(workspace):
    page = (
        "<meta charset=utf-8><link rel=stylesheet href=a.css><p>日本<img src=a.png><img src=b.png>"
    )
    routes = {
        "/": (302, {"Location": "/news/today.html"}, ""),
        "/news/today.html": (
            200,
            {"Content-Type": "text/html; charset=EUC-JP"},
            page.encode("euc-jp"),
        ),
        "/news/a.css": "@import '/b.css';",
        "/b.css": BIG,
        "/news/a.png": png(),
    }
    with Site(routes) as site:
        dataset, report = run_import(workspace, site.url + "/")
        (entry,) = report.added
        assert sorted(site.paths) == sorted([*routes, "/news/b.png"])
        assert run_import(workspace, site.url + "/")[1].summary == "1 unchanged"
        assert len(site.paths) == 6
    assert (entry.url, entry.missing_assets) == (site.url + "/news/today.html", ("b.png",))
    assert dataset.page(entry.id).text == "日本\ufffc\ufffc"
    assert dataset.page(entry.id).lines[0].size == 30


def test_lists_of_urls_are_fetched_politely(workspace, tmp_path):
    answers = iter([(429, {"Retry-After": "0"}, ""), "<p>b"])
    with Site({"/a": "<p>a", "/b": lambda: next(answers), "/c": "<p>c"}) as site:
        files = {
            "urls.txt": f"# mine\r\n{site.url}/a\r\n\r\n{site.url}/b\r\n".encode("utf-16"),
            "urls.csv": f"URL,Query\n{site.url}/c,tea\n",
        }
        write_files(tmp_path, files)
        started = time.monotonic()
        run_import(workspace, tmp_path / "urls.txt", delay=0.3)
        dataset, _ = run_import(workspace, tmp_path / "urls.csv")
    assert list(texts(dataset).values()) == ["a", "b", "c"]
    assert site.requests[1][2] - started >= 0.3
    assert dataset.entries()[2].query == "tea"


def test_each_failure_has_its_cause(workspace, monkeypatch):
    def dripping():
        for _ in range(100):
            time.sleep(0.1)
            yield "<p>a"

    monkeypatch.setattr(bodies, "MAX_ASSET_BYTES", 2**20)
    routes = {
        "/loop": (302, {"Location": "/loop"}, ""),
        "/file": (302, {"Location": "file:///absent.html"}, ""),
        "/bomb": (200, {"Content-Encoding": "gzip"}, gzip.compress(b" " * 2**21)),
        "/pdf": b"%PDF-1.4",
    }
    with Site(routes | {"/drip": lambda: (200, {}, dripping())}) as site, Listener() as silent:
        urls = [site.url + path for path in [*routes, "/gone"]]
        causes = list(failures(run_import(workspace, *urls, "http://127.0.0.1:port/")[1]).values())
        slow = failures(run_import(workspace, site.url + "/drip", silent.url, timeout=0.5)[1])
    expected = ["redirects more than", "not an http(s)", "larger than", "a PDF", "404", "cannot be"]
    assert [part in cause for part, cause in zip(expected, causes, strict=True)] == [True] * 6
    assert ["within 0.5 s" in cause for cause in slow.values()] == [True, True]


@pytest.fixture
def public_localhost(monkeypatch):
    """A mock on loopback plays a site on the internet."""
    monkeypatch.setattr(web, "_addresses", lambda url: ["127.0.0.1"])
    monkeypatch.setattr(web, "is_public", lambda address: True)


@pytest.mark.parametrize("shared", [True, False])
def test_redirects_that_only_seem_to_go_round(workspace, public_localhost, shared):
    routes = {
        "/%7Eme": (301, {"Location": "/~me"}, ""),
        "/~me": "<link rel=stylesheet href=old.css><p>a",
        "/old.css": (302, {"Location": "/v2/new.css"}, ""),
        "/v2/new.css": "@import 'base.css';",
        "/v2/base.css": (200, {"Content-Encoding": "br"}, brotli.compress(BIG.encode())),
        "/shop": lambda: "<p>b" if site.cookie else (302, {"Location": "/consent"}, ""),
        "/consent": (302, {"Location": "/shop", "Set-Cookie": "ok=1"}, ""),
    }
    with Site(routes) as site:
        home = site.url.replace("127.0.0.1", "localhost")
        dataset, report = run_import(workspace, f"{home}/%7Eme", f"{home}/shop", public_only=shared)
    assert list(texts(dataset).values()) == ["a", "b"]
    assert dataset.page(report.added[0].id).lines[0].size == 30


def test_a_dated_retry_after_is_obeyed_within_reason(workspace, monkeypatch):
    def busy(seconds):
        return 503, {"Retry-After": formatdate(time.time() + seconds, usegmt=True)}, ""

    pauses = []
    monkeypatch.setattr(web.time, "sleep", pauses.append)
    routes = {"/soon": lambda: "<p>a" if pauses else busy(20), "/late": lambda: busy(3000)}
    with Site(routes) as site:
        dataset, report = run_import(workspace, site.url + "/soon", site.url + "/late")
    assert (list(texts(dataset).values()), max(pauses)) == (["a"], pytest.approx(20, abs=5))
    assert "asks to wait" in report.failed[0].message


@pytest.mark.parametrize("shared", [True, False])
def test_https_trusts_only_a_certificate_for_the_name(
    workspace, tmp_path, monkeypatch, public_localhost, shared
):
    authority = trustme.CA()
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    routes = {"/": "<link rel=stylesheet href=a.css><p>a", "/a.css": BIG}
    with (
        Site(routes, tls=authority.issue_cert("localhost")) as good,
        Site({"/": (301, {"Location": good.url}, "")}) as plain,
        Site(routes, tls=authority.issue_cert("other.example")) as misnamed,
        Site(routes, tls=trustme.CA().issue_cert("localhost")) as unknown,
    ):
        urls = plain.url, misnamed.url, unknown.url
        dataset, report = run_import(workspace, *urls, public_only=shared)
    (entry,) = report.added
    assert (entry.url, dataset.page(entry.id).lines[0].size) == (good.url, 30)
    assert ["CERTIFICATE_VERIFY_FAILED" in o.message for o in report.failed] == [True, True]
    assert misnamed.paths == unknown.paths == []


@pytest.mark.parametrize(
    ("scheme", "page", "result"),
    [
        ("socks5", b"<p>a", "added"),
        ("socks5h", b"", "cannot connect"),
        ("socks4", b"", "socks5://"),
    ],
)
def test_a_socks_proxy_is_used_or_explained(workspace, monkeypatch, scheme, page, result):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    with socks_proxy(page) as proxy, Listener() as direct:
        monkeypatch.setenv(
            "ALL_PROXY", f"{scheme}://me:secret@{proxy}" if "4" in scheme else f"{scheme}://{proxy}"
        )
        (outcome,) = run_import(workspace, direct.url)[1].outcomes
        assert direct.accepted == 0
    assert result in outcome.result + outcome.message
    assert "secret" not in outcome.message


def test_a_list_may_be_numbered_quoted_or_a_column_without_a_header(workspace, tmp_path):
    with Site({f"/{name}": f"<p>{name}" for name in ("a", "b", "c", "d,e", "f")}) as site:
        files = {
            "list.txt": f'1. {site.url}/a the shop\n"{site.url}/b",\n- [c]({site.url}/c)\n',
            "column.csv": f"{site.url}/d,e\n{site.url}/f\n",
        }
        for name in files:
            dataset, _ = run_import(workspace, write_files(tmp_path, files) / name)
    assert list(texts(dataset).values()) == ["a", "b", "c", "d,e", "f"]


def test_frames_of_a_site_become_pages(workspace):
    with Site(
        {"/": "<frameset><frame src=a><frame src=b></frameset>", "/a": "<p>a", "/b": "<p>b"}
    ) as site:
        assert list(texts(run_import(workspace, site.url + "/")[0]).values()) == ["a", "b"]


def test_a_password_in_a_url_is_not_stored(workspace):
    with Site({"/": "<p>a"}) as site:
        dataset, report = run_import(workspace, site.url.replace("//", "//me:secret@") + "/")
    assert report.added[0].url == site.url + "/"
    assert "secret" not in repr((report, dataset.manifest))


def test_which_addresses_are_public():
    private = (
        "127.0.0.1 0.0.0.0 10.1.2.3 172.16.0.1 192.168.1.1 169.254.1.1 100.64.0.1 224.0.0.1 :: ::1 "
        "fe80::1 fc00::1 fec0::1 ::ffff:127.0.0.1 ::127.0.0.1 64:ff9b::a00:1 2002:a00:1::"
    )
    assert [address for address in private.split() if web.is_public(address)] == []
    assert all(map(web.is_public, ["93.184.215.14", "2606:2800:21f::1", "::ffff:93.184.215.14"]))


def test_a_shared_server_refuses_this_machine_under_any_spelling(workspace):
    with Listener() as listener:
        urls = [
            listener.url.replace("127.0.0.1", h) for h in ("127.0.0.1", "localhost", "2130706433")
        ]
        _, report = run_import(workspace, *urls, public_only=True)
        assert ["not a public address" in o.message for o in report.failed] == [True] * 3
        assert listener.accepted == 0


@pytest.mark.parametrize("shared", [True, False])
def test_a_public_page_leads_nowhere_private(workspace, monkeypatch, shared):
    """Both mocks are on loopback. The one called by name plays the public site."""
    monkeypatch.setattr(
        web, "_addresses", lambda url: ["127.0.0.1"] if url.host == "localhost" else ["private"]
    )
    monkeypatch.setattr(web, "is_public", lambda address: address != "private")
    with Listener() as private:
        routes = {
            "/away": (302, {"Location": private.url}, ""),
            "/page": f"<link rel=stylesheet href={private.url}/a.css><p>a<img src=/away>",
        }
        with Site(routes) as site:
            public = site.url.replace("127.0.0.1", "localhost")
            _, report = run_import(
                workspace, public + "/away", public + "/page", public_only=shared
            )
        assert "not a public address" in report.failed[0].message
        assert report.added[0].missing_count == 2
        assert private.accepted == 0
    assert {host for _, host, _ in site.requests} == {public.removeprefix("http://")}


def test_render_captures_what_scripts_build(workspace, tmp_path):
    script = """
        const style = document.head.appendChild(document.createElement("style"));
        style.sheet.insertRule("h1 { font-size: 40px }");
        fetch("/data", {method: "POST", body: "x"}).then((answer) => answer.text(), () => "saved")
          .then((text) => document.body.innerHTML += `<h1>${text}</h1>`);"""
    page = (
        "<!doctype html><body><noscript><p>Turn scripts on</noscript><script src=app.js></script>"
    )
    routes = {"/": page, "/app.js": script.encode(), "/data": "live"}
    with Site(routes) as site, Listener() as listener:
        calls = (
            f"""fetch('{listener.url}'); new WebSocket('{listener.url.replace("http", "ws")}');"""
        )
        hint = f"<link rel=preconnect href={listener.url}>"
        saved = write_files(tmp_path / "in", {"saved.html": page + hint, "app.js": calls + script})
        run = midashi(
            "import", saved, site.url, "--render", "--dataset", "d", "--workspace", workspace.root
        )
        assert listener.accepted == 0
    assert run.returncode == 0, run.stderr
    dataset = Dataset(workspace, "d")
    assert list(texts(dataset).values()) == ["saved", "live"]
    assert dataset.page("saved").lines[0].size == 40
