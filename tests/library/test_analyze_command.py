import json
from email.mime.application import MIMEApplication
from email.mime.multipart import MIMEMultipart
from io import BytesIO
from pathlib import Path
from zipfile import ZipFile

import pytest
from click.testing import CliRunner
from lxml import etree, html
from warcio import StatusAndHeaders, WARCWriter

from midashi import analyze, analyze_all
from midashi.errors import MidashiError
from midashi_workbench.cli.analyze import command
from tests.serving import midashi


@pytest.fixture
def pages(tmp_path):
    (tmp_path / "a.html").write_text("<h1>Alpha</h1><h2>Beta</h2><p>text")
    (tmp_path / "B.HTM").write_bytes("<h1>営業時間のお知らせです</h1>".encode("shift_jis"))
    (tmp_path / "a_files").mkdir()
    (tmp_path / "a_files" / "advert.html").write_text("<h1>Buy</h1>")
    return tmp_path


def test_a_folder_gives_one_prediction_a_page_with_readable_text(pages):
    done = midashi("analyze", pages, "--system", "tags", "--format", "jsonl", "--jobs", 2)
    records = [json.loads(row) for row in done.stdout.splitlines()]
    assert done.returncode == 0
    assert [[heading["text"] for heading in record["headings"]] for record in records] == [
        ["営業時間のお知らせです"],
        ["Alpha", "Beta"],
    ]


def test_bad_files_are_named_with_their_cause_and_the_rest_go_on(pages):
    (pages / "empty.html").touch()
    (pages / "paper.html").write_bytes(b"%PDF-1.4")
    done = midashi("analyze", pages, pages / "gone.html", "--system", "tags")
    assert done.returncode == 1
    assert "  Alpha\n    Beta\n" in done.stdout
    assert "empty.html: the file is empty" in done.stderr
    assert "paper.html: not a web page: it is a PDF" in done.stderr
    assert "gone.html: the file cannot be read" in done.stderr


def test_sections_come_one_a_line(pages):
    done = midashi("analyze", pages / "a.html", "--system", "tags", "--format", "sections")
    last = json.loads(done.stdout.splitlines()[-1])
    assert (last["path"], last["text"]) == (["Alpha", "Beta"], "text")


def test_a_page_cannot_send_escape_codes_to_the_terminal(tmp_path):
    (tmp_path / "a.html").write_text("<h1>a\x1b[2Jb</h1>")
    assert "a[2Jb" in midashi("analyze", tmp_path, "--system", "tags").stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--system", "vips"], "no system vips"),
        (["--system", "distance", "--set", "n9=1"], "no parameter n9"),
        (["--system", "distance", "--set", "n1=many"], "n1"),
        (["--system", "distance", "--set", "n1"], "KEY=VALUE"),
        (["--size", "500"], "add --format chunks"),
        (["--url", "https://a.example/"], "address of one page"),
    ],
)
def test_a_wrong_option_is_explained(pages, arguments, message):
    done = midashi("analyze", pages, *arguments)
    assert done.returncode == 1
    assert message in done.stderr
    assert "Traceback" not in done.stderr


GUIDE = (
    "<title>Ferry</title><nav><a href=/>Home</a> <a href=/news>News</a></nav><main><h1>Guide</h1>"
    "<p>The ferry leaves the <a href=pier>north pier</a> twice a day, and takes forty minutes."
    "<h2>Fares</h2><p>Adults pay six euros. Children pay three. Bicycles travel free of charge."
    "</main><footer><a href=/privacy>Privacy</a> © Harbour Company</footer>"
)


def test_chunks_come_from_standard_input_with_an_address():
    options = "--format", "chunks", "--size", "120", "--url", "https://ferry.example/a/"
    done = CliRunner().invoke(command, ["-", *options], input=GUIDE)
    chunks = [json.loads(row) for row in done.stdout.splitlines()]
    assert list(chunks[0]) == ["source", "url", "title", "path", "main", "span", "text"]
    assert max(len(chunk["text"]) for chunk in chunks) <= 120
    assert "[north pier](https://ferry.example/a/pier)" in done.stdout
    assert [chunk["path"] for chunk in chunks if "Adults" in chunk["text"]] == [["Guide", "Fares"]]
    assert [chunk["main"] for chunk in chunks if "Privacy" in chunk["text"]] == [False]


@pytest.mark.parametrize("system", ["learned", "tags"])
@pytest.mark.parametrize("form", ["markdown", "sections", "chunks", "xml", "lines", "outline"])
def test_main_leaves_out_the_menu_and_the_footer_whatever_the_system(form, system):
    options = "--format", form, "--system", system, "--main"
    printed = CliRunner().invoke(command, ["-", *options], input=GUIDE).stdout
    assert "Fares" in printed
    assert "News" not in printed
    assert "Privacy" not in printed


def test_xml_nests_sections_and_is_one_document_for_many_pages(pages):
    done = CliRunner().invoke(command, [str(pages), "--system", "tags", "--format", "xml"])
    root = etree.fromstring(done.stdout)
    assert len(root.findall("page")) == 2
    assert root.xpath("//section[title='Alpha']/section[@level=2][title='Beta']/p/text()") == [
        "text"
    ]


@pytest.fixture
def archives(tmp_path):
    page = '<link rel=stylesheet href=a.css><h1>料金</h1><p class=x>secret<p><a href="b">次</a>'
    css = b".x { display: none }"
    with ZipFile(tmp_path / "site.zip", "w") as archive:
        archive.writestr("index.html", page)
        archive.writestr("a.css", css)
    files = {"": ("text/html; charset=euc-jp", page.encode("euc-jp")), "a.css": ("text/css", css)}
    message = MIMEMultipart("related")
    with (tmp_path / "crawl.warc.gz").open("wb") as file:
        writer = WARCWriter(file)
        for name, (kind, body) in files.items():
            url = f"https://ferry.example/{name}"
            headers = StatusAndHeaders("200 OK", [("Content-Type", kind)], "HTTP/1.1")
            writer.write_record(
                writer.create_warc_record(url, "response", BytesIO(body), http_headers=headers)
            )
            part = MIMEApplication(body)
            part.replace_header("Content-Type", kind)
            part["Content-Location"] = url
            message.attach(part)
    (tmp_path / "saved.mhtml").write_bytes(message.as_bytes())
    return tmp_path


def test_archives_are_read_with_their_stylesheets_and_addresses(archives):
    done = midashi("analyze", archives, "--system", "tags", "--format", "chunks", "--jobs", 2)
    chunks = [json.loads(row) for row in done.stdout.splitlines()]
    assert (done.returncode, done.stderr) == (0, "")
    assert "secret" not in done.stdout
    assert [(Path(c["source"]).name, c["url"]) for c in chunks if "料金" in c["text"]] == [
        ("ferry.example", "https://ferry.example/"),
        ("saved.mhtml", "https://ferry.example/"),
        ("index.html", ""),
    ]
    markdown = analyze(archives / "saved.mhtml", "tags").markdown()
    assert markdown == "# 料金\n\n[次](https://ferry.example/b)\n"


def test_many_pages_are_analysed_past_a_bad_one(archives):
    (archives / "empty.html").touch()
    with pytest.warns(UserWarning, match="empty.html: the file is empty"):
        assert len(list(analyze_all(archives, system="tags"))) == 3
    with pytest.raises(MidashiError, match="holds 4 pages: use analyze_all"):
        analyze(archives)


@pytest.mark.parametrize(
    "make", [str, str.encode, html.fromstring, lambda text: html.fromstring(text).getroottree()]
)
def test_markup_is_taken_as_text_bytes_or_an_lxml_tree(make):
    analysis = analyze(make("<h1>Café</h1><p><a href=b>Next</a>"), "tags", url="https://a.example/")
    assert analysis.markdown() == "# Café\n\n[Next](https://a.example/b)\n"


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("<div id=root></div><script src=app.js></script>", "import it with --render"),
        ("https://ferry.example/", "not fetched"),
        (None, "not a NoneType"),
    ],
)
def test_what_is_no_page_is_explained(source, message):
    with pytest.raises(MidashiError, match=message):
        analyze(source)


def test_an_archive_of_other_things_in_a_folder_is_passed_over_in_silence(pages):
    with ZipFile(pages / "assets.zip", "w") as archive:
        archive.writestr("a.css", "p { color: red }")
    assert midashi("analyze", pages, "--system", "tags").stderr == ""
    assert "no web page" in midashi("analyze", pages / "assets.zip").stderr
