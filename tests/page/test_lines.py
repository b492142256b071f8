import pytest

from midashi.page import image_size, parse_page
from midashi.page.markers import read_markers


def texts(markup):
    return [line.text for line in parse_page(markup).lines]


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ("a<div>b<span>c</span></div>d<hr>e<section>f</section>", ["a", "bc", "d", "e", "f"]),
        ("<p>a<br>b", ["a", "b"]),
        ("<li>a<br>b</li><h2>c<br>d</h2><a href=x>e<br>f</a>", ["a b", "c d", "e f"]),
        ("<li>a<br> <br>b</li>", ["a", "b"]),
        ("<a name=top>a<br>b", ["a", "b"]),
        ("<p>a<img width=9 height=9>b<img width=40 height=20>c", ["a", "b c"]),
        ("<li>a<img width=9 height=9>b", ["a b"]),
        ("<p>a<i style=display:block>b</i>c<i style=float:left>d</i>", ["a", "b", "c", "d"]),
        ("<p style=display:flex><span>a</span><span>b</span>", ["a", "b"]),
        ("<ul><li style=display:inline>a<li style=display:inline>b", ["a", "b"]),
        ("<div>a <div hidden>b</div>c<br hidden>d</div>", ["a cd"]),
        ("<pre>a\nb\n \nc<b>d</b>\n\n<b>e</b></pre>", ["a b", "cd", "e"]),
        ("<p>Name<input>Age", ["Name Age"]),
        ("<details><summary>Question</summary>Answer</details>", ["Question", "Answer"]),
        ("<h1 style=text-indent:-9999px>Logo</h1>", ["Logo"]),
        ("<style>body{display:none}</style><p>Shown by a script", ["Shown by a script"]),
    ],
)
def test_where_lines_are_cut(markup, expected):
    assert texts(markup) == expected


def test_the_fourteen_attributes():
    page = parse_page(
        "<body style=margin:0><dl><dd><ol><li><h3 class=title style=background:#eee>"
        "<a href=x style=color:red>■ 2. Rules</a></h3></ol></dl><p>\u3000【注意】plain <b>text</b>"
    )
    marked, plain = page.lines
    assert (marked.heading_tag, marked.list_tag, marked.definition_tag) == ("h3", "ol", "dd")
    assert (marked.size, marked.emphasis, marked.link, marked.underline) == (18.72, *[True] * 3)
    assert (marked.classes, marked.color, marked.background) == ("title", 0xFF0000, 0xEEEEEE)
    assert (marked.symbol, marked.number, marked.ordinal, marked.indent) == ("■", "1.", 2, 80)
    assert (plain.brackets, plain.indent, plain.emphasis, plain.link) == ("【】", 16, False, False)
    assert (page.boxes[marked.block].tag, page.boxes[marked.box].tag) == ("h3", "a")


@pytest.mark.parametrize(
    ("first", "later", "ordinal"),
    [
        ("1. Scope", "１２．範囲", 12),
        ("(1) a", "（３）い", 3),
        ("①準備", "⑪片付け", 11),
        ("一、目的", "二十三、附則", 23),
        ("第1章 序", "第１０章 結", 10),
        ("1.1 Aims", "2.4 Means", 4),
        ("2-1 概要", "3-4　Means", 4),
        ("I. Terms", "XIV. Law", 14),
        ("a) one", "c) three", 3),
        ("ア．春", "エ．冬", 4),
        ("Q1 Why", "Q7 How", 7),
        ("Section 1 Use", "SECTION 5 Fees", 5),
    ],
)
def test_numbers_compare_by_pattern(first, later, ordinal):
    assert read_markers(first).number == read_markers(later).number != ""
    assert (read_markers(first).ordinal, read_markers(later).ordinal) == (1, ordinal)


@pytest.mark.parametrize(
    "text",
    [
        "2024 was warm",
        "3.5% more",
        "I think",
        "U.S. law",
        "e.g. this",
        "一般の方",
        "10:30 open",
        "-5°C",
        "3-5 days",
        "2-3日で届きます",
        "03-1234-5678",
    ],
)
def test_ordinary_openings_are_no_markers(text):
    assert not any(read_markers(text))


def test_separators_between_links_are_units():
    lines = parse_page("<p>[ <a href=a>Home</a> | <a href=b>News</a>｜<a href=c>Help</a> ]").lines
    assert [line.text for line in lines] == ["[", "Home", "|", "News", "｜", "Help", "]"]
    assert [line.separator for line in lines] == [True, False] * 3 + [True]
    assert [line.continues for line in lines] == [False] + [True] * 6
    assert texts("<p><b>a</b> | <b>b</b>") == ["a | b"]


@pytest.mark.parametrize(
    ("markup", "title"),
    [
        ("<b>Cookies.</b> We use them.", "Cookies."),
        ("<u>Cookies</u>: we use them.", "Cookies"),
        ("<font color=red>ご注意</font>\u3000お早めに。", "ご注意"),
        ("3. <em>Your <a href=x>rights</a></em> You may ask.", "3. Your rights"),
        ("CHAIR: The meeting is open.", "CHAIR:"),
        ("<b>Java</b> is an island.", None),
        ("<big>2007 C</big>ONFERENCE", None),
        ("<b>東京</b>は首都です。", None),
        ("See <a href=x>Our Terms</a> first.", None),
        ("<a href=x>Ann</a> Smith wrote it.", None),
        ("<ruby>麦酒<rt>ビール</rt></ruby>工場の見学", None),
    ],
)
def test_run_in_titles_are_split_from_their_paragraph(markup, title):
    lines = parse_page("<p>" + markup).lines
    if title:
        assert (lines[0].text, lines[0].run_in, lines[1].continues) == (title, True, True)
    assert len(lines) == (2 if title else 1)


def table(rows, attributes=""):
    body = "".join("<tr>" + "".join(f"<td>{cell}" for cell in row) for row in rows)
    return f"<table {attributes}>{body}</table>"


GRID = [["Mon", "9", "17"], ["Tue", "9", "19"], ["Wed", "10", "17"]]


@pytest.mark.parametrize(
    ("markup", "holds_data"),
    [
        (table(GRID), True),
        (table([["Tel", "03"], ["Fax", "04"]], "border=1"), True),
        ("<table><tr><th>Day<th>Hours<tr><td>Mon<td>9-17</table>", True),
        (table(GRID, "role=presentation"), False),
        (table([["<a href=x>Menu</a>"] * 3] * 3), False),
        (table([["<h2>News</h2>", "a", "b"], *GRID]), False),
        (table([["Long prose. " * 30] * 3] * 3), False),
    ],
)
def test_data_tables_are_told_from_layout_tables(markup, holds_data):
    page = parse_page(table([["Sidebar", markup]]))
    assert page.lines[0].table == -1
    assert {line.table >= 0 for line in page.lines[1:]} == {holds_data}


def test_images_have_their_declared_size_and_alt():
    page = parse_page(
        "<p><img width=120 height=30 style=width:10em alt=' Our  shop'><p><img width=50%>"
    )
    shop, fluid = (page.boxes[run.box] for run in page.runs)
    assert (image_size(shop), image_size(fluid)) == ((160, 30), (None, None))
    assert (page.lines[0].text, page.lines[0].image) == ("Our shop", True)


def test_aria_headings_have_a_heading_tag():
    page = parse_page("<div role=heading>A</div><div role=heading aria-level=4>B</div><div>C</div>")
    assert [line.heading_tag for line in page.lines] == ["h2", "h4", ""]
