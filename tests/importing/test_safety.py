"""A hostile page runs nothing and opens no connection, wherever it is shown."""

import re
from contextlib import suppress

import pytest
from playwright.sync_api import Error

from midashi_workbench.evaluation import Layout
from midashi_workbench.evaluation.report import html_report
from midashi_workbench.evaluation.running import score_dataset
from midashi_workbench.importing import Options, import_paths
from midashi_workbench.store.datasets import Dataset
from tests.importing.mocks import Listener
from tests.importing.pages import write_files

RUN = "console.log('ran');fetch('URL/ran')"
HOSTILE = f"""<!doctype html><html manifest=URL/m><head><base href=URL/ target=_blank>
<meta http-equiv=refresh content="0;url=URL/refresh"><meta http-equiv=Link content="<URL/>">
<link rel=preconnect href=URL><link rel=dns-prefetch href=URL><link rel=prefetch href=URL/p>
<link rel=preload as=image imagesrcset="URL/i 1x"><link rel=icon href=URL/icon>
<link rel=stylesheet href=URL/s.css><script src=URL/s.js></script><script>{RUN}</script>
<script type=speculationrules>{{"prefetch": [{{"urls": ["URL/spec"]}}]}}</script>
<style>@import "URL/i.css"; @font-face {{ font-family: F; src: url(URL/f.woff) }}
h2 {{ font-family: F; background: URL(URL_/b.png); cursor: url('URL/c.png'), auto }}
p {{ background: image-set("URL/2.png" 2x, "URL/1.png" 1x) }}
a {{ background: u\\72l(URL/e.png) }}</style>
<style>@\\69mport "URL/e.css"; @import/**/"URL/c.css";</style></head>
<body onload="{RUN}" background=URL/bg.png>
<h2>Hostile &lt;img src=URL/quoted onerror="{RUN}"&gt;</h2>
<p><a href=URL/link ping=URL/ping onmouseover="{RUN}">Plain link</a>
<p><a href="javascript:{RUN}">Script link</a> <a href=URL/new target=_blank>New tab</a>
<svg width=90 height=20 onload="{RUN}"><script href=URL/v.js /><image href=URL/v.png />
<use href=URL/u.svg#a /><a xlink:href=URL/x><set attributeName=href to=URL/set />
<text y=15 fill="url(URL/fill.svg#a)">Drawn link</text></a></svg>
<form action=URL/form><button formaction=URL/button>Send it</button>
<input type=image src=URL/in.png><input autofocus onfocus="{RUN}"></form>
<img src=URL/a.png srcset="URL/b.png 2x" onerror="{RUN}" usemap=#m>
<map name=m><area shape=default href=URL/area></map>
<picture><source srcset=URL/s.png><img></picture>
<iframe src=URL/frame></iframe><iframe srcdoc="<link rel=preconnect href=URL>"></iframe>
<object data=URL/o><param name=src value=URL/param></object><embed src=URL/e>
<video src=URL/v poster=URL/poster autoplay><track src=URL/t default></video>
<audio autoplay><source src=URL/a></audio><p style="background:url(URL/st.png)">Styled
<noscript><p title="</noscript><iframe src=URL/mutated>"></noscript>
<div><template shadowrootmode=open><iframe src=URL/shadow></iframe></template></div>
<math><mtext><table><mglyph><style><img src=URL/math onerror="{RUN}"></style></table></math>"""


@pytest.fixture(scope="module")
def listener():
    with Listener() as listening:
        yield listening


@pytest.fixture(scope="module")
def original(listener, tmp_path_factory):
    markup = re.sub(r"URL_?(?!\()", listener.url, HOSTILE)
    return (
        write_files(tmp_path_factory.mktemp("hostile"), {"hostile.html": markup}) / "hostile.html"
    )


@pytest.fixture(scope="module")
def dataset(server, original):
    dataset = Dataset(server.workspace, "hostile")
    selectors = {"headings": "h2, p", "segments": "h2, p"}
    assert import_paths(dataset, [original], Options(selectors=selectors)).summary == "1 added"
    return dataset


@pytest.fixture
def watched(tab, listener):
    """A tab that must end the test with no script of the page run, and nothing connected."""
    before, logged = listener.accepted, []
    tab.on("console", lambda message: logged.append(message.text))
    yield tab
    tab.wait_for_timeout(500)
    assert "ran" not in logged
    assert listener.accepted == before
    assert len(tab.context.pages) == 1


def use(frame):
    for text in ("Plain link", "Script link", "New tab", "Drawn link", "Send it"):
        frame.get_by_text(text).hover(force=True)
        frame.get_by_text(text).click(force=True)


def test_the_original_does_connect(tab, original, listener):
    before = listener.accepted
    with suppress(Error):  # The listener never answers.
        tab.goto(original.as_uri(), wait_until="commit")
    for _ in range(300):
        if listener.accepted > before:
            return tab.close()
        tab.wait_for_timeout(100)
    raise AssertionError("The listener counted nothing")


@pytest.mark.parametrize("with_policy", [True, False])
def test_a_bare_snapshot(watched, dataset, tmp_path, with_policy):
    """Sanitising alone must be enough: other tools may drop the policy."""
    snapshot = dataset.snapshot_path("hostile").read_bytes()
    if not with_policy:
        snapshot = snapshot.replace(b"Content-Security-Policy", b"")
    (path := tmp_path / "bare.html").write_bytes(snapshot)
    watched.goto(path.as_uri())
    use(watched)


@pytest.mark.parametrize("screen", ["annotate", "diff"])
def test_the_canvas(watched, server, dataset, screen):
    watched.goto(f"{server.url}/{screen}?dataset=hostile&page=hostile&system=tags")
    use(watched.frame_locator(".frame iframe").first)


def test_the_phone_view(watched, server, dataset):
    watched.goto(f"{server.url}/phone?dataset=hostile&page=hostile&system=gold")
    watched.frame_locator(".frame iframe").first.get_by_text("Plain link").click(force=True)
    watched.frame_locator("iframe").last.get_by_text("Hostile").first.click(force=True)


def test_the_exported_report(watched, dataset, tmp_path):
    report = html_report(score_dataset(dataset, ["tags"]), Layout())
    (path := tmp_path / "report.html").write_bytes(report)
    watched.goto(path.as_uri())
    assert "Hostile <img" in watched.locator("body").text_content()
