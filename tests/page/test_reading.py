"""A line's text is what a reader reads, which is not all that the markup holds."""

import pytest

from midashi.page import parse_page
from midashi.page.document import page_text, parse_document

SR_ONLY = "position:absolute;width:1px;height:1px;overflow:hidden;clip-path:inset(50%)"
MATH = "<math><semantics><mi>r</mi><annotation>\\rho</annotation></semantics></math>"


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ("<p><ruby>切<rt>きっ</rt>符<rp>(<rt>ぷ<rp>)</ruby>を買う", ["切符を買う"]),
        ("<p><ruby> 漢 <rt>かん</rt> 字 <rt>じ</rt></ruby>", ["漢字"]),
        (
            "<p><ruby style=display:inline-flex><rb>港<rt style=display:block>みなと</ruby>へ",
            ["港へ"],
        ),
        (
            "<p>運航\n  状況は、\n<b>港</b>\nの\n<a href=x>掲示板</a>\nへ",
            ["運航状況は、港の掲示板へ"],
        ),
        ("<p><ruby>港<rt>みなと</ruby>\n<ruby>町<rt>まち</ruby>", ["港町"]),
        ("<p><ruby>山田<rt>やまだ</ruby> <ruby>太郎<rt>たろう</ruby>", ["山田 太郎"]),
        ("<p>山田 太郎\nWeb\n担当 한국\n사람", ["山田 太郎 Web 担当 한국 사람"]),
        ("<p><a href=a>会社</a>\n<a href=b>採用</a>", ["会社 採用"]),
        ("<p><span class=tag>東京</span>\n<span class=tag>大阪</span>", ["東京 大阪"]),
        ("<p>男\n<input type=radio>\n女", ["男 女"]),
        ("<pre>一行\n二行</pre>", ["一行 二行"]),
        ("<p>fer<span hidden> </span>ry", ["ferry"]),
        (f"<h2>Price<span style={SR_ONLY!r}>in yen</span>list</h2>", ["Price in yen list"]),
        (
            "<h2>Price <b style=position:absolute;left:-9999px>in yen</b> list",
            ["Price in yen list"],
        ),
        ("<h2>Price <i style=float:left></i>list</h2>", ["Price list"]),
        (f"<p>{MATH}</p><p aria-hidden=true>Next", ["r", "Next"]),
        (f"<p>So {MATH} is small", ["So r is small"]),
        (
            f"<p>So <span><span style={SR_ONLY!r}>{MATH}</span> <span aria-hidden=true>"
            "<span style=display:block>r</span></span></span> is small",
            ["So r is small"],
        ),
        (
            f"<p>So <span><span>{MATH}</span><img aria-hidden=true alt=\\rho height=9></span> is",
            ["So \\rho is"],
        ),
        ("<h2>Fares</h2><span class=mw-editsection>[<a href=e>Bearbeiten</a>]</span>", ["Fares"]),
        ("<h2>運賃<span>[<a href=e>編集</a>]</span></h2>", ["運賃"]),
        ("<h2>Fares [<a href=e>edit</a> | <a href=s>edit source</a>]</h2>", ["Fares"]),
        ("<h2>（<a href=e>編集</a>）運賃 (2024)</h2>", ["運賃 (2024)"]),
        ("<h2><a href=#f>#</a> Fares<a href=#f>¶</a></h2>", ["Fares"]),
        ("<h2>Fares</h2>\n<a href=#f>Permalink</a><p>Low", ["Fares", "Low"]),
        ("<dt>fare()<a class=headerlink href=#f>¶</a>", ["fare()"]),
        ("<h2><a class=headerlink href=#e>Edit</a></h2>", ["Edit"]),
        ("<p><a href=#0>#</a> <a href=#a>A</a> <a href=e>edit</a>", ["# A edit"]),
    ],
)
def test_what_is_read(markup, expected):
    page = parse_page(markup)
    assert [line.text for line in page.lines] == expected
    assert page.quote((0, len(page.text))) == " ".join(expected)
    assert page.text == page_text(parse_document(markup.encode()))


def test_a_reading_is_in_its_line_but_does_not_count():
    plain, read = parse_page("<h2>港</h2><h2><ruby>港<rt>みなと</ruby></h2>").lines
    assert (plain.span, read.span) == ((0, 1), (1, 5))
    assert plain.length == read.length == 1


def test_readings_change_no_line():
    def lines(word):
        page = parse_page(
            f"<p>詳細は<a href=x>{word}の案内</a>を{word}で<br>{word}は<b>毎日開く</b>が休む"
        )
        return [(line.text, line.length, line.style, line.run_in) for line in page.lines]

    assert lines("<ruby>窓<rt>まど</rt>口<rt>ぐち</rt></ruby>") == lines("窓口")


def test_a_quote_across_a_run_in_title_adds_no_space():
    page = parse_page("<p><b>注意：</b>強風の日は欠航します。")
    assert len(page.lines) == 2
    assert page.quote((1, 5)) == "意：強風"


def test_a_quote_may_leave_images_out():
    page = parse_page("<p>Call <img alt=phone> us<p><img alt=Map>")
    assert page.quote((0, 8)) == "Call phone us Map"
    assert page.quote((0, 8), alts=False) == "Call us"


def test_lines_that_look_alike():
    page = parse_page("<h2>A</h2><p>b</p><p style=font-size:24px><b>C</b><h2 style=color:red>D")
    assert (page.fonts, page.looks) == ([0, 1, 0, 0], [0, 1, 0, 2])


def test_styles_that_change_the_meaning():
    page = parse_page(
        "<del><b>90</b></del><i style='text-decoration:line-through'>80</i>75"
        "<span style=vertical-align:super>2</span>"
    )
    styles = [page.boxes[run.box].style for run in page.runs]
    assert [style.struck for style in styles] == [True, True, False, False]
    assert [style.vertical_align for style in styles] == ["", "", "", "super"]
