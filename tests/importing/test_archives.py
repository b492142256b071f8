"""WARC, WACZ and MHTML files as crawlers and browsers write them."""

import gzip
import pickle
import zlib
from base64 import b64encode

import brotli
import pytest

from midashi.archives import bodies, read_archives
from midashi.page import parse_page
from midashi_workbench.importing.freezing import zipped
from tests.importing.pages import failures, import_files, png, run_import, texts, write_files

PAGE = b"<link rel=stylesheet href=/s.css><p>Green tea is steamed."
TEXT = "Greenteaissteamed."
CSS = b"p { font-size: 30px }"
HOME, SHEET = "http://shop.example/", "http://shop.example/s.css"


def record(url, body=b"", *http, kind="response", status="200 OK", **warc):
    if not any(header.lower().startswith("content-type") for header in http):
        http = (*http, "Content-Type: text/" + ("css" if ".css" in url else "html"))
    block = "\r\n".join([f"HTTP/1.1 {status}", *http, "", ""]).encode() + body
    fields = {"Type": kind, "Target-URI": url} | {k.replace("_", "-"): v for k, v in warc.items()}
    head = "".join(f"WARC-{name}: {value}\r\n" for name, value in fields.items())
    return f"WARC/1.1\r\n{head}Content-Length: {len(block)}\r\n\r\n".encode() + block + b"\r\n\r\n"


def chunked(data, ending=b"0\r\n\r\n"):
    pieces = (data[start : start + 11] for start in range(0, len(data), 11))
    return b"".join(b"%X;a=b\r\n%s\r\n" % (len(piece), piece) for piece in pieces) + ending


def read(dataset):
    """The text and the font size of each page."""
    pages = (dataset.page(entry.id) for entry in dataset.entries())
    return [(page.text, page.lines[0].size) for page in pages]


CODINGS = {
    "Content-Encoding: br": brotli.compress,
    "content-encoding: ZSTD": lambda d: bodies.zstd.compress(d[:9]) + bodies.zstd.compress(d[9:]),
    "Content-Encoding: x-gzip": lambda data: gzip.compress(data) + b"\n",
    "Content-Encoding: deflate": zlib.compress,
    "Content-Encoding: Deflate": lambda data: zlib.compress(data, wbits=-15),
    "Content-Encoding: gzip, br": lambda data: brotli.compress(gzip.compress(data)),
    "Transfer-Encoding: Chunked": chunked,
    "Transfer-Encoding: chunked": lambda data: chunked(data, b"0\r\nExpires: 0\r\n\r\n"),
    "Transfer-Encoding: gzip, chunked": lambda data: chunked(gzip.compress(data)),
    "Content-Encoding: br\r\nTransfer-Encoding: chunked": lambda d: chunked(brotli.compress(d)),
    "Content-Encoding: br\r\nTransfer-Encoding: chunked\r\nContent-Length: 999": bytes,
    "Content-Encoding: identity": bytes,
}


@pytest.mark.parametrize("header", CODINGS)
def test_bodies_in_any_coding_or_already_decoded(workspace, header):
    encode = CODINGS[header]
    archive = record(HOME, encode(PAGE), header) + record(SHEET, encode(CSS), header)
    dataset, report = import_files(workspace, {"a.warc": archive})
    assert (read(dataset), report.outcomes[0].message) == ([(TEXT, 30)], "")


@pytest.mark.parametrize("coding", ["br", "zstd", "gzip"])
def test_a_body_is_never_unpacked_past_the_limit(workspace, monkeypatch, coding):
    monkeypatch.setattr(bodies, "MAX_ASSET_BYTES", 2**20)
    compress = {"br": brotli, "zstd": bodies.zstd, "gzip": gzip}[coding].compress
    archive = record(HOME, compress(PAGE + b" " * 2**21), f"Content-Encoding: {coding}")
    assert (
        "larger than the limit" in failures(import_files(workspace, {"a.warc": archive})[1])[HOME]
    )


@pytest.mark.parametrize(
    "cut",
    [
        record(HOME, PAGE, Truncated="length"),
        record(HOME, PAGE, "Content-Length: 5000"),
        record(HOME, PAGE, "Content-Range: bytes 0-56/5000", status="206 Partial Content"),
        record(HOME, chunked(PAGE, b""), "Transfer-Encoding: chunked"),
        record(HOME, gzip.compress(PAGE)[:-8], "Content-Encoding: gzip"),
    ],
)
def test_a_page_that_was_cut_short_says_so_and_a_cut_sheet_is_missing(workspace, cut):
    dataset, report = import_files(
        workspace, {"a.warc": cut + record(SHEET, CSS, Truncated="time")}
    )
    assert read(dataset) == [(TEXT, 16)]
    assert (
        report.outcomes[0].message
        == "it was saved cut short, so its end is missing; 1 asset missing"
    )


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_file_that_was_cut_short_keeps_the_pages_before(workspace, pack):
    whole = pack(record(HOME, PAGE) + record(SHEET, CSS) + record(HOME + "a.png", png(90, 90)))
    dataset, report = import_files(workspace, {"a.warc": whole[:-900]})
    assert read(dataset) == [(TEXT, 30)]
    assert "cut short" in failures(report)["in/a.warc"]


ORIGINAL = record(SHEET + "?v=1", CSS, Payload_Digest="sha1:A", Record_ID="<urn:uuid:1>")


@pytest.mark.parametrize(
    "others",
    [
        [ORIGINAL, record(SHEET, kind="revisit", Payload_Digest="sha1:A")],
        [record(SHEET, kind="revisit", Refers_To="<urn:uuid:1>"), ORIGINAL],
        [ORIGINAL, record(SHEET, kind="revisit", Refers_To_Target_URI=SHEET + "?v=1")],
        [record("http://SHOP.example:80/%73.css#a", CSS)],
        [record("https://shop.example/s.css", CSS)],
        [record(SHEET, b"", "Location: /%73.css", status="301 Moved"), record(SHEET, CSS)],
        [
            record(SHEET, b"", "Location: //cdn.example/v2/s.css", status="302 Found"),
            record("http://cdn.example/v2/s.css", b"@import 'base.css';"),
            record("http://cdn.example/v2/base.css", CSS),
        ],
    ],
)
def test_an_asset_is_found_under_any_name_and_in_any_file_of_the_crawl(workspace, others):
    records = [record(HOME, PAGE), *others]
    warcs = {f"archive/{n}.warc.gz": gzip.compress(data) for n, data in enumerate(records)}
    dataset, report = import_files(
        workspace, {"a.wacz": zipped(warcs | {"datapackage.json": b"{}"})}
    )
    assert (read(dataset), report.failed) == ([(TEXT, 30)], [])


def test_each_crawl_keeps_its_own_version_of_a_sheet(workspace):
    later = record(HOME, PAGE + b"!") + record(SHEET, CSS.replace(b"30", b"40"))
    files = {"2024.warc": record(HOME, PAGE) + record(SHEET, CSS), "2025.warc": later}
    assert read(import_files(workspace, files)[0]) == [(TEXT, 30), (TEXT + "!", 40)]


def test_a_warc_without_pages_fails_only_by_itself(workspace, tmp_path):
    gone = record(HOME + "gone", b"<p>Not found", status="404 Not Found")
    write_files(tmp_path, {"a.warc": record(HOME, PAGE) + gone, "meta.warc": record(SHEET, CSS)})
    assert run_import(workspace, tmp_path / "meta.warc")[1].summary == "1 failed"
    _, report = run_import(workspace, tmp_path / "a.warc", tmp_path / "meta.warc")
    assert [o.message for o in report.outcomes] == [
        "1 page that the server gave as errors",
        "there is no web page in it",
        "",
    ]
    assert report.summary == "1 added, 2 skipped"


def mhtml(page_location, image_location, source, end="--B--"):
    return (
        'Content-Type: multipart/related; boundary="B"\n\n'
        f"--B\nContent-Type: text/html; charset=utf-8\nContent-Location: {page_location}\n\n"
        f'<p>茶<img src="{source}">\n'
        f"--B\nContent-Location: {image_location}\nContent-Transfer-Encoding: base64\n"
        f"Content-Type: image/png\n\n{b64encode(png()).decode()}\n{end}\n"
    )


@pytest.mark.parametrize(
    "archive",
    [
        mhtml(HOME, HOME + "my pic.png", "my pic.png"),
        mhtml(HOME + "a b/", HOME + "a b/my\n pic.png", "my%20pic.png"),
        mhtml(HOME, HOME + "long\n\tname.png", "longname.png"),
        mhtml(HOME, HOME + "写真.png", "%E5%86%99%E7%9C%9F.png"),
        mhtml(HOME, f"=?utf-8?B?{b64encode((HOME + '写真.png').encode()).decode()}?=", "写真.png"),
        mhtml(HOME + "docs/", "img/a.png", "/docs/img/a.png"),
        mhtml("file:///C:/My Pages/a.htm", "file:///C:/My Pages/a.files/1.png", "a.files/1.png"),
        mhtml("", "a.png", "a.png"),
    ],
)
def test_a_part_is_found_however_its_address_is_written(workspace, archive):
    dataset, _ = import_files(workspace, {"a.mht": archive})
    assert (texts(dataset), dataset.entry("a").missing_count) == ({"a": "茶\ufffc"}, 0)


def test_the_library_reads_every_kind_into_pages_for_any_process(tmp_path):
    inner = {
        "a.html": PAGE.replace(b"/s", b"s"),
        "s.css": CSS,
        "b.mht": mhtml(HOME, "a", "a").encode(),
    }
    header = "Content-Type: text/html; charset=euc-jp"
    files = {"a.zip": zipped(inner), "c.warc": record(HOME, PAGE, header), "d.zip": b"PK"}
    write_files(tmp_path, files)
    contents = read_archives([(name, tmp_path / name) for name in files], tmp_path)
    found = {}
    for saved in pickle.loads(pickle.dumps(contents.pages)):
        page = parse_page(saved.read(), url=saved.url, assets=saved.assets, declared=saved.declared)
        found[saved.name] = saved.declared, page.lines[0].size
    assert found == {"a.zip/a.html": (None, 30), "a.zip/b.mht": ("utf-8", 16), HOME: ("euc-jp", 16)}
    assert [name for name, _ in contents.failed] == ["d.zip"]


@pytest.mark.parametrize("encoding", ["utf-8", "cp932", "euc_jp"])
def test_a_page_cut_inside_a_character_keeps_its_encoding(workspace, encoding):
    text = "今日は晴れです。お茶の入れ方を説明します。" * 3
    archive = record(HOME, f"<p>{text}".encode(encoding)[:-1], Truncated="length")
    assert list(texts(import_files(workspace, {"a.warc": archive})[0]).values()) == [text[:-1]]


def test_zstd_files_interim_responses_and_addresses_in_brackets(workspace):
    records = [
        record(HOME, PAGE, status="103 Early Hints\r\nLink: </s.css>\r\n\r\nHTTP/1.1 200 OK"),
        record(SHEET, kind="revisit", Refers_To_Target_URI=f"<{HOME}t.css>"),
        record(f"<{HOME}t.css>", CSS),
    ]
    archive = b"".join(map(bodies.zstd.compress, records))
    assert read(import_files(workspace, {"a.warc.zst": archive})[0]) == [(TEXT, 30)]
