"""Pages as people have them: in folders, mirrors and archives, in any encoding."""

import gzip
import os
import zipfile
from email.message import EmailMessage
from io import BytesIO

import pytest
from hypothesis import given
from hypothesis import strategies as st
from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

from midashi.archives import zips
from midashi_workbench.importing import Options, import_paths, importer
from midashi_workbench.importing.freezing import zipped
from midashi_workbench.store.datasets import Dataset, default_split
from midashi_workbench.store.workspace import Workspace
from tests.importing.pages import failures, import_files, png, run_import, texts, write_files
from tests.serving import midashi

JAPANESE = "これは日本語で書かれた、お知らせのページです。見出しと本文があります。"
BIG = "p { font-size: 30px }"


def mhtml():
    message = EmailMessage()
    for location, kind, content in [
        ("https://www.example.co.jp/news/", "text/html", None),
        ("cid:css-1@mhtml.blink", "text/css", BIG.encode()),
        ("https://www.example.co.jp/news/a%20b.png", "image/png", png()),
    ]:
        page = f"<link rel=stylesheet href=cid:css-1@mhtml.blink><p>{JAPANESE}<img src='a b.png'>"
        message.add_related(
            content or page.encode("euc-jp"),
            *kind.split("/"),
            cte="base64" if content else "quoted-printable",
            headers=[f"Content-Location: {location}"],
        )
    return message.as_bytes()


def warc(*responses, compressed=True):
    file = BytesIO()
    writer = WARCWriter(file, gzip=compressed)
    for url, status, headers, body in responses:
        http = StatusAndHeaders(status, list(headers.items()), protocol="HTTP/1.1")
        writer.write_record(
            writer.create_warc_record(url, "response", BytesIO(body), len(body), http_headers=http)
        )
    return file.getvalue()


def test_pages_are_found_by_any_name(workspace):
    dataset, report = import_files(
        workspace,
        {
            "A.HTM": "<p>a",
            "b.XHTML": '<html xmlns="http://www.w3.org/1999/xhtml"><title/><p>b</p></html>',
            "c.html.gz": gzip.compress(b"<p>c"),
            "list.php@id=3": "<!DOCTYPE html><html><p>d",
            "notes.txt": "<html><p>not asked for",
            "._A.HTM": b"\0\5\x16\7",
            "saved.html": "<link rel=stylesheet href=saved_files/a.css><p>e",
            "saved_files/a.css": BIG,
            "saved_files/ad.html": "<p>part of the page",
        },
    )
    assert texts(dataset) == {"A": "a", "b": "b", "c": "c", "list.php@id-3": "d", "saved": "e"}
    assert dataset.page("saved").lines[0].size == 30
    assert not report.failed


@pytest.mark.parametrize("declared", [True, False])
@pytest.mark.parametrize("encoding", ["shift_jis", "euc-jp", "iso-2022-jp", "utf-16", "utf-8"])
def test_every_encoding_gives_the_same_page(workspace, encoding, declared):
    page = f"<meta charset={encoding}>" * declared + f"<p>{JAPANESE}"
    dataset, _ = import_files(workspace, {"a.html": page.encode(encoding)})
    assert texts(dataset) == {"a": JAPANESE}
    assert dataset.original("a")[0] == page.encode(encoding)


def test_the_encoding_can_be_overridden(workspace):
    page = f"<meta charset=shift_jis><p>{JAPANESE}".encode()
    assert texts(import_files(workspace, {"a.html": page}, encoding="utf-8")[0]) == {"a": JAPANESE}


def test_sites_come_from_the_best_evidence(workspace):
    dataset, _ = import_files(
        workspace,
        {
            "chrome.html": "<!-- saved from url=(0030)https://news.example.co.jp/a/ --><p>1",
            "single.html": "<html><!-- saved with SingleFile \n url: https://b.org/x \n--><p>2",
            "www.mirror.net/docs/a.html": "<link rel=stylesheet href=//cdn.net/s.css><p>3",
            "cdn.net/s.css": BIG,
            "says.html": "<link rel=canonical href=https://shop.says.com/><p>4",
            "club/index.html": "<p>5",
            "club/2006/may.html": "<p>6",
            "loose.html": "<p>7",
        },
    )
    assert {entry.id: entry.site for entry in dataset.entries()} == {
        "chrome": "example.co.jp",
        "single": "b.org",
        "a": "mirror.net",
        "says": "says.com",
        "club": "club",
        "may": "club",
        "loose": "loose",
    }
    assert dataset.entry("single").url == "https://b.org/x"
    assert dataset.page("a").lines[0].size == 30


def test_a_site_keeps_the_split_it_was_moved_to(workspace):
    dataset, _ = import_files(workspace, {"example.org/a.html": "<p>a"})
    other = "open" if default_split("example.org") == "closed" else "closed"
    dataset.set_splits({"example.org": other})
    import_files(workspace, {"example.org/b.html": "<p>b"})
    assert [entry.split for entry in dataset.entries()] == [other, other]


def test_equal_pages_are_one_and_equal_names_are_two(workspace):
    files = {"x/a.html": "<p>1", "y/A.html": "<p>2", "z/copy.html": "<p>1", "con.html": "<p>3"}
    dataset, report = import_files(workspace, files)
    assert texts(dataset) == {"page-con": "3", "a": "1", "A-2": "2"}
    assert report.outcomes[-1].message == "equal to a"
    import_files(workspace, {"x/a.html": "<p>changed"})
    assert texts(dataset)["a"] == "1"
    assert texts(dataset)["a-3"] == "changed"


def test_an_interrupted_import_can_be_run_again(workspace, tmp_path, monkeypatch):
    folder = write_files(tmp_path / "in", {f"{n}.html": f"<p>{n}" for n in range(6)})
    dataset = Dataset(workspace, "pages")
    monkeypatch.setattr(importer, "SECONDS_A_BATCH", -1)

    def interrupt(done, total):
        if done == 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        import_paths(dataset, [folder], progress=interrupt)
    write_files(dataset.snapshot_path("2").parent, {"snapshot.html": "left by a crash"})
    assert import_paths(dataset, [folder]).summary == "4 added, 2 unchanged"
    assert texts(dataset) == {str(n): str(n) for n in range(6)}
    assert not list(workspace.hidden.glob("import-*"))


def test_worker_processes_give_the_same_dataset(workspace, tmp_path):
    alone, _ = import_files(workspace, {f"{n}.html": f"<p>{n % 4}" for n in range(6)}, jobs=1)
    shared, _ = run_import(Workspace(tmp_path / "other"), tmp_path / "in", jobs=2)
    assert shared.manifest == alone.manifest


def test_frames_become_pages(workspace, tmp_path):
    frames = (
        "<frameset><frame src=menu.html><frame src=sub/in.html><frame src=gone.html></frameset>"
    )
    files = {
        "top.html": frames,
        "menu.html": "<p>menu",
        "sub/in.html": "<frameset><frame src=main.html#a><frame src=../top.html></frameset>",
        "sub/main.html": "<p>main",
    }
    dataset, report = run_import(workspace, write_files(tmp_path / "in", files) / "top.html")
    assert texts(dataset) == {"menu": "menu", "main": "main"}
    assert list(dataset.splits()) == ["top"]
    assert failures(report) == {"in/gone.html": "this frame was not saved with its page"}


def test_mhtml(workspace):
    dataset, _ = import_files(workspace, {"News.MHT": mhtml()})
    entry, page = dataset.entry("News"), dataset.page("News")
    assert (entry.site, entry.missing_count) == ("example.co.jp", 0)
    assert (page.text, page.lines[0].size) == (JAPANESE + "\ufffc", 30)


@pytest.mark.parametrize("compressed", [True, False])
def test_warc(workspace, compressed):
    html = {"Content-Type": "text/html; charset=euc-jp"}
    page = f"<meta charset=utf-8><link rel=stylesheet href=/old.css><p>{JAPANESE}".encode("euc-jp")
    archive = warc(
        ("http://a.org/", "200 OK", html | {"Content-Encoding": "gzip"}, gzip.compress(page)),
        ("http://a.org/old.css", "301 Moved", {"Location": "/new.css"}, b""),
        ("http://a.org/new.css", "200 OK", {"Content-Type": "text/css"}, BIG.encode()),
        ("http://a.org/gone", "404 Not Found", html, b"<p>Not found"),
        ("http://a.org/", "200 OK", html, b"<link rel=stylesheet href=new.css><p>later"),
        compressed=compressed,
    )
    dataset, _ = import_files(workspace, {"crawl.warc" + ".gz" * compressed: archive})
    assert texts(dataset) == {"a.org": JAPANESE, "a.org-2": "later"}
    assert [dataset.page(name).lines[0].size for name in ("a.org", "a.org-2")] == [30, 30]


@pytest.mark.parametrize("encoding", ["cp932", "utf-8"])
def test_zip_with_names_in_an_undeclared_encoding(workspace, encoding):
    names = {"表.html": "<link rel=stylesheet href=表_files/能.css><p>a", "表_files/能.css": BIG}
    stand_ins = {name: chr(65 + n) * len(name.encode(encoding)) for n, name in enumerate(names)}
    archive = zipped({stand_ins[name]: content.encode() for name, content in names.items()})
    for name, stand_in in stand_ins.items():
        archive = archive.replace(stand_in.encode(), name.encode(encoding))
    dataset, _ = import_files(workspace, {"pages.zip": archive})
    assert dataset.page("表").lines[0].size == 30


def test_an_upload_reads_and_writes_nothing_outside_itself(workspace, tmp_path):
    write_files(tmp_path, {"private/a.css": "p { color: #123456 }", "private/a.png": png()})
    places = [
        tmp_path.as_uri(),
        str(tmp_path),
        "../" * 30 + str(tmp_path),
        "../../../../..",
        "link",
    ]
    page = "".join(
        f"<link rel=stylesheet href='{p}/private/a.css'><img src='{p}/private/a.png'>"
        for p in places
    )
    file = BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        link = zipfile.ZipInfo("link")
        link.external_attr = 0o120777 << 16
        archive.writestr(link, str(tmp_path))
        archive.writestr("page.html", page)
        for name in ("../" * 5 + "escaped.html", f"{tmp_path}/escaped.html", "..\\escaped.html"):
            archive.writestr(name, "<p>escaped")
    uploads = [
        ("a.zip", file),
        ("bare.html", BytesIO(b"<p>x" + page.encode())),
        ("../up.html", BytesIO()),
    ]
    file.seek(0)
    dataset = Dataset(workspace, "pages")
    report = import_paths(dataset, [], uploads=uploads)
    assert report.summary == "2 added, 5 failed"
    assert not [*tmp_path.rglob("escaped.html"), *tmp_path.rglob("up.html")]
    for entry in dataset.entries():
        snapshot = dataset.snapshot_path(entry.id).read_bytes()
        assert b"123456" not in snapshot
        assert b"image/png" not in snapshot


def test_a_page_cannot_pull_private_files_beside_it_into_the_dataset(workspace, tmp_path):
    names = ("key.pem", "login.json", "bank.html", "css")
    files = {
        "a.html": "".join(f"<link rel=stylesheet href={n}><img src={n}>" for n in names) + "<p>a",
        "key.pem": "secret",
        "login.json": '{"token": "secret"}',
        "bank.html": "<style>p{color:red}</style>secret",
        "css": BIG,
    }
    dataset, _ = run_import(workspace, write_files(tmp_path / "in", files) / "a.html")
    assert dataset.page("a").lines[-1].size == 30
    assert b"secret" not in dataset.snapshot_path("a").read_bytes()
    assert zipfile.ZipFile(BytesIO(dataset.original("a")[1])).namelist() == ["css"]


def test_an_archive_that_expands_past_the_limit_is_refused(workspace, monkeypatch):
    monkeypatch.setattr(zips, "FREE_EXPANSION_BYTES", 2**20)
    page = b"<p>" + b" " * 2**21
    files = {
        "a.zip": zipped({"a.html": page}),
        "b.warc.gz": warc(("http://a.org/", "200 OK", {"Content-Type": "text/html"}, page)),
        "c.zip": zipped({"inner.zip": zipped({"a.html": b"<p>a"})}),
    }
    causes = failures(import_files(workspace, files)[1])
    assert "more than the limit" in causes["in/a.zip"]
    assert "more than the limit" in causes["in/b.warc.gz"]
    assert "inside another" in causes["in/c.zip/inner.zip"]


def test_bad_files_are_named_and_the_rest_go_on(workspace, tmp_path):
    files = {
        "empty.html": "",
        "scan.html": b"%PDF-1.4",
        "app.html": "<div></div>",
        "ok.html": "<p>a",
    }
    folder = write_files(tmp_path / "in", files | {"broken.zip": "PK"})
    run = midashi("import", folder, "absent.html", "--dataset", "d", "--workspace", workspace.root)
    assert run.returncode == 1
    assert run.stdout.split() == ["added", "in/ok.html", "as", "ok"]
    for message in [
        "in/empty.html: the file is empty",
        "in/scan.html: not a web page: it is a PDF",
        "in/app.html: the page has no text or images. If scripts build it",
        "in/broken.zip: the ZIP archive is damaged",
        "absent.html: there is no such file or folder",
        "d: 1 added, 5 failed.",
    ]:
        assert message in run.stderr


SAMPLES = {
    "a.mhtml": mhtml(),
    "a.zip": zipped({"a.html": b"<link rel=stylesheet href=a.css><p>a", "a.css": BIG.encode()}),
    "a.warc": warc(
        ("http://a.org/", "200 OK", {"Content-Type": "text/html"}, b"<p>a"), compressed=False
    ),
    "a.warc.gz": warc(("http://a.org/", "200 OK", {"Content-Type": "text/html"}, b"<p>a")),
    "a.html": b"<base href=//a[/><style>@import 'a';@font-face{src:url(a\\41 );unicode-range:U+4?}"
    b"p{background:image-set('a' 1x)}</style><p style='b:url(data:,a)'>a<img srcset='a 1x,b 20w'>",
    "a.csv": b"file,category,split\na.html,news,open\n",
    "gold.json": b'{"site": "a", "headings": [{"span": [0, 1], "scope": [0, 1]}],'
    b'"annotators": {"b": {}}}',
    "a.json": b'[{"data": {"html": "<p>ab</p>"}, "annotations": [{"result": [{"type": "labels",'
    b'"value": {"start": "/p[1]/text()[1]", "end": "/p", "startOffset": 0, "endOffset": 1,'
    b'"labels": ["Title"]}}]}]}]',
}
EDITS = st.lists(
    st.tuples(st.floats(0, 1), st.integers(0, 6), st.binary(max_size=3)), min_size=1, max_size=3
)


@pytest.mark.parametrize("name", SAMPLES)
@given(EDITS)
def test_mangled_files_give_a_result_or_a_message(tmp_path_factory, name, edits):
    data = bytearray(SAMPLES[name])
    for place, length, replacement in edits:
        start = int(place * len(data))
        data[start : start + length] = replacement
    dataset = Dataset(Workspace(tmp_path_factory.mktemp("mangled")), "pages")
    uploads = [("page.html", BytesIO(b"<p>a"))] * (name in ("gold.json", "a.csv"))
    options = Options(fetch_listed=False)
    report = import_paths(dataset, [], options, uploads=[*uploads, (name, BytesIO(data))])
    assert report.outcomes
    assert all(outcome.message for outcome in report.failed)
    for entry in report.added:
        assert dataset.page(entry.id).text_sha256 == entry.text_sha256


def test_folders_that_are_not_entered_are_named(workspace, tmp_path, monkeypatch):
    write_files(tmp_path, {"in/a.html": "<p>a", "in/shut/b.html": "<p>b", "far/c.html": "<p>c"})
    (tmp_path / "in/linked").symlink_to(tmp_path / "far")
    assert "linked: a link" in midashi("analyze", tmp_path / "in", "--system", "tags").stderr

    def scandir(path, real=os.scandir):  # Permissions do not bind root, who often runs the tests.
        if str(path).endswith("shut"):
            raise PermissionError(13, "Permission denied", path)
        return real(path)

    monkeypatch.setattr(os, "scandir", scandir)
    dataset, report = run_import(workspace, tmp_path / "in")
    assert failures(report) == {
        "in/shut": "the folder cannot be read: Permission denied",
        "in/linked": "a link to another folder is not followed: name that folder",
    }
    assert texts(dataset) == {"a": "a"}
