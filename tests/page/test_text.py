import gzip
import io
import zipfile
from itertools import permutations

import pytest
from click.testing import CliRunner

from midashi.api import analyze, analyze_all
from midashi.errors import PageError
from midashi.page import IMAGE, document, parse_page, read_page
from midashi.page.document import page_text, parse_document
from midashi_workbench.cli.analyze import command

JAPANESE = (
    "<title>案内</title><h1>図書館の利用案内</h1><p>本を借りるときは、利用者カードをお持ちください。"
    "<p>■開館時間は午前九時から午後七時までです。"
)
JAPANESE_CODECS = ("utf-8", "shift_jis", "euc-jp", "iso-2022-jp")
RUSSIAN = "<h1>Правила библиотеки</h1><p>Чтобы взять книгу, принесите свой читательский билет."
FRENCH = "<h1>Règlement de la bibliothèque</h1><p>L’entrée coûte 2 € pour les élèves, même en été."


def test_page_text_drops_white_space_and_textless_elements():
    markup = (
        "<title>T</title><p>a b\u3000c\xa0<img src=x><script>s</script>"
        "<noscript><b>n</b></noscript>"
        "<select><option>o</select><svg><text>v</text></svg><template><p>t</p></template>"
        "<textarea>x</textarea><!-- c --><span hidden>d</span></p></body></html>after"
    )
    page = parse_page(markup)
    assert page.text == page_text(parse_document(markup.encode())) == f"abc{IMAGE}dafter"
    assert page.title == "T"


def test_spans_count_code_points_through_emoji_combining_marks_and_ruby():
    page = parse_page(
        "<p>👩‍🔬e\u0301<ruby>漢字<rp>(</rp><rt>カンジ</rt><rp>)</rp></ruby><h2>Next</h2>"
    )
    assert [line.span for line in page.lines] == [(0, 12), (12, 16)]
    assert page.quote((12, 16)) == "Next"


def test_quote_reads_any_span():
    page = parse_page(
        "<h1>One  two</h1><p>three <img alt='a  cat'>fo<b>ur</b><i hidden>not shown</i> five</p>"
    )
    assert page.quote((0, len(page.text))) == "One two three a cat four five"
    assert page.quote((1, 8)) == "ne two th"
    assert page.quote((11, 15)) == "a cat fou"
    assert page.quote((16, 24)) == "not shown"
    assert page.quote((4, 4)) == ""


@pytest.mark.parametrize("declared", [True, False])
@pytest.mark.parametrize(
    ("markup", "codec"),
    [
        *((JAPANESE, codec) for codec in ("shift_jis", "euc-jp", "iso-2022-jp", "utf-16", "utf-8")),
        (RUSSIAN, "windows-1251"),
        (FRENCH, "windows-1252"),
    ],
)
def test_every_encoding_gives_the_same_page(markup, codec, declared):
    meta = f"<meta charset={codec}>" if declared else ""
    page, expected = parse_page((meta + markup).encode(codec)), parse_page(markup)
    assert (page.title, page.text, page.lines) == (expected.title, expected.text, expected.lines)


@pytest.mark.parametrize(
    ("markup", "codec", "wrong"),
    [
        *((JAPANESE, codec, wrong) for codec, wrong in permutations(JAPANESE_CODECS, 2)),
        *((JAPANESE, codec, "iso-8859-1") for codec in JAPANESE_CODECS),
        *((FRENCH, "utf-8", wrong) for wrong in ("iso-8859-1", "shift_jis", "euc-jp")),
    ],
)
def test_a_wrong_declaration_gives_way_to_the_bytes(markup, codec, wrong):
    expected = parse_page(markup).text
    assert parse_page(f"<meta charset={wrong}>{markup}".encode(codec)).text == expected
    assert parse_page(markup.encode(codec), declared=wrong).text == expected
    assert parse_page(markup.encode(codec), encoding=wrong).text != expected


@pytest.mark.parametrize("codec", ["utf-8", "shift_jis", "euc-jp"])
def test_a_stray_byte_does_not_overrule_a_right_declaration(codec):
    page = parse_page(f"<meta charset={codec}>{JAPANESE}".encode(codec) + b"\xff")
    assert page.text == parse_page(JAPANESE).text + "\ufffd"


def test_a_wrong_declaration_that_the_bytes_cannot_disprove_is_warned_of(tmp_path):
    markup = f"<meta charset=utf-8>{FRENCH}<p>{'Plain words. ' * 200}"
    (path := tmp_path / "a.html").write_bytes(markup.encode("cp1252"))
    with pytest.warns(UserWarning, match="garbled as UTF-8"):
        analyze(path, "tags")
    with pytest.warns(UserWarning, match="a.html is garbled"):
        list(analyze_all(path, system="tags"))
    arguments = [str(path), "--system", "tags"]
    assert "try --encoding" in CliRunner().invoke(command, arguments).stderr
    named = CliRunner().invoke(command, [*arguments, "--encoding", "latin1"])
    assert ("Règlement" in named.stdout, named.stderr) == (True, "")
    path.write_bytes(markup.encode() + b"\xff")
    assert CliRunner().invoke(command, arguments).stderr == ""


def test_a_named_encoding_overrides_the_declared_one():
    data = ("<meta charset=shift_jis>" + JAPANESE).encode("euc-jp")
    assert parse_page(data, encoding="euc-jp").title == "案内"
    assert parse_page(JAPANESE.encode("utf-16-le"), encoding="utf-16le").title == "案内"
    with pytest.raises(PageError, match="unknown encoding 'klingon'"):
        parse_page(data, encoding="klingon")


def test_self_closed_tags_in_xhtml_do_not_swallow_the_page():
    page = parse_page(
        '<?xml version="1.0"?><html xmlns="http://www.w3.org/1999/xhtml"><head><title/>'
        '<script src="a.js" /></head><body><h1><a id="top"/>One</h1>two<br/>three</body></html>'
    )
    assert [line.text for line in page.lines] == ["One", "two", "three"]


def test_a_frameset_is_a_page_without_text():
    assert parse_page("<frameset><frame src=a.html><noframes>No</noframes></frameset>").text == ""


def zipped():
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr("page.html", "<p>Stored as it is</p>")
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (b"\xef\xbb\xbf \r\n", "empty"),
        (b"%PDF-1.7 <p>", "PDF"),
        (b"\x89PNG\r\n\x1a\n", "PNG"),
        (zipped(), "ZIP"),
        (b"WARC/1.1\r\n\r\n<p>Hello", "WARC"),
        (b"MIME-Version: 1.0\r\n\r\n<p>Hello", "MHTML"),
        (bytes(range(256)) * 4, "binary"),
        (b'[{"html": "<p>Hello</p>"}]', "JSON"),
        (b"Dear reader, 1 < 2. <ann@example.org>", "no HTML markup"),
        (b'<?xml version="1.0"?><svg><title>A</title></svg>', "SVG"),
    ],
    ids=range(11),
)
def test_what_is_no_web_page_is_refused_with_the_cause(data, cause):
    with pytest.raises(PageError, match=cause):
        parse_page(data)


def test_gzipped_pages_are_read_up_to_the_limit(tmp_path, monkeypatch):
    path = tmp_path / "page.html.gz"
    data = gzip.compress(b"<p>Hello" + b" " * 5000)
    path.write_bytes(data)
    assert read_page(path).text == "Hello"
    path.write_bytes(data[:-12])
    with pytest.raises(PageError, match="damaged"):
        read_page(path)
    path.write_bytes(data)
    monkeypatch.setattr(document, "MAX_PAGE_BYTES", 1000)
    with pytest.raises(PageError, match="larger than the limit"):
        read_page(path)


def test_a_missing_file_is_a_page_error(tmp_path):
    with pytest.raises(PageError, match="cannot be read"):
        read_page(tmp_path / "gone.html")
