import pytest

from midashi.page import FolderAssets, parse_page, read_page
from midashi.page.assets import join_url

RED = b"p { color: red }"


def save(folder, files):
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)


def is_red(page):
    return page.lines[0].color == 0xFF0000


@pytest.mark.parametrize(
    ("href", "saved_as"),
    [
        ("./page_files/a.css", "site.test/en/page_files/a.css"),
        ("page_files\\A.CSS", "site.test/en/Page_Files/a.css"),
        ("https://cdn.test/x/a.css", "site.test/en/page_files/a.css"),
        ("../css/a.css?v=2#x", "site.test/css/a.css"),
        ("/css/a.css", "site.test/css/a.css"),
        ("/a.css", "site.test/a.css"),
        ("http://site.test/css/a.css", "site.test/css/a.css"),
        ("//fonts.test/css?family=A", "fonts.test/css?family=A.css"),
        ("a.css%3Fv=2", "site.test/en/a.css?v=2"),
        ("a.css?v=2", "site.test/en/a.css@v=2"),
        ("%E8%A6%8B%20a.css", "site.test/en/見 a.css"),
        ("見 a.css", "site.test/en/見 a.css"),
    ],
)
def test_stylesheets_are_found_as_browsers_and_wget_save_them(tmp_path, href, saved_as):
    folder = tmp_path / "保存 #1"
    markup = f'<link rel=stylesheet href="{href}"><p>Text'.encode()
    save(folder, {"site.test/en/page.html": markup, saved_as: RED})
    path = folder / "site.test/en/page.html"
    assert is_red(read_page(path))
    strict = FolderAssets(path, root=folder, strict=True)
    assert is_red(parse_page(markup, url=strict.url, assets=strict))


def test_only_a_page_on_ones_own_disk_reaches_above_its_root_and_only_for_assets(tmp_path):
    save(tmp_path, {"upload/page.html": b"", "outside.css": RED, "secret.txt": b"secret"})
    (tmp_path / "upload/link.css").symlink_to(tmp_path / "secret.txt")
    (tmp_path / "upload/up").symlink_to(tmp_path)
    strict = FolderAssets(tmp_path / "upload/page.html", strict=True)
    own = FolderAssets(tmp_path / "upload/page.html")
    for way_out in (
        "../",
        "%2e%2e/",
        "..%2f",
        "..\\",
        "up/",
        f"{tmp_path}/",
        f"file://{tmp_path}/",
    ):
        assert own(join_url(own.url, way_out + "outside.css")) == RED
        assert own(join_url(own.url, way_out + "secret.txt")) is None
        assert strict(join_url(strict.url, way_out + "outside.css")) is None
    for href in ("link.css", "../secret.txt?.css", "a%00.css", "x" * 5000, "http://["):
        assert own(join_url(own.url, href)) is None


def test_references_are_joined_to_the_base_and_to_the_importing_sheet():
    files = {
        "http://a.test/skin/css/main.css": b"@import 'parts/red.css'; @import url(main.css);",
        "http://a.test/skin/css/parts/red.css": b"@import '../main.css';" + RED,
    }
    markup = "<base href=/skin/><link rel=stylesheet href=css/main.css><p>Text"
    assert is_red(parse_page(markup, url="http://a.test/x/y.html", assets=files.get))


@pytest.mark.parametrize("url", ["data:text/css,p%7Bcolor:red%7D", "data:;base64,cHtjb2xvcjpyZWR9"])
def test_data_urls_need_no_assets(url):
    assert is_red(parse_page(f'<link rel=stylesheet href="{url}"><p>Text'))


@pytest.mark.parametrize(
    "sheet",
    [
        ".見出し・大{color:red}".encode("shift_jis"),
        ".見出し・大{color:red}".encode("utf-16"),
        ".見出し・大{color:red}".encode("utf-8-sig"),
        '@charset "euc-jp";.見出し・大{color:red}'.encode("euc-jp"),
        '@charset "nonsense";.見出し・大{color:red}'.encode("shift_jis"),
    ],
)
def test_a_sheet_is_decoded_by_its_bom_its_charset_or_as_its_page(sheet):
    markup = "<meta charset=shift_jis><link rel=stylesheet href=a.css><p class=見出し・大>本文"
    assert is_red(parse_page(markup.encode("shift_jis"), assets=lambda url: sheet))
