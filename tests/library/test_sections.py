from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from turbohtml import escape, parse

from midashi import Analysis, analyze
from midashi.page import parse_page
from midashi.structure import Content, Heading, Structure


def paths_and_texts(analysis):
    return [(section.path, section.text) for section in analysis.sections()]


def test_text_before_the_first_heading_is_kept_and_children_keep_their_parent():
    markup = "<p>Intro<h1>料金</h1><p>a<h2>大人</h2><p>b<p>c<h2>子供</h2><h1>Access</h1><p>d"
    assert paths_and_texts(analyze(markup.encode(), "tags")) == [
        ((), "Intro"),
        (("料金",), "a"),
        (("料金", "大人"), "b\nc"),
        (("料金", "子供"), ""),
        (("Access",), "d"),
    ]


def test_text_after_a_scope_returns_to_the_parent():
    page = parse_page("<p>A<p>B<p>b<p>a<p>z")
    titles = (Heading(span=(0, 1), scope=(0, 4)), Heading(span=(1, 2), scope=(1, 3)))
    analysis = Analysis(page, Structure(headings=titles))
    assert paths_and_texts(analysis) == [
        (("A",), ""),
        (("A", "B"), "b"),
        (("A",), "a"),
        ((), "z"),
    ]
    assert analysis.markdown() == "# A\n\n## B\n\nb\n\n---\n\na\n\n---\n\nz\n"


def test_a_prediction_has_the_main_contents_whole_text_without_images():
    page = parse_page(f"<p>Menu<h1>Guide</h1><img alt=Pier><p>{'word ' * 500}<table><tr><td>a<td>b")
    span = 4, len(page.text)
    record = Analysis(page, Structure(content=(Content(span=span),))).prediction()
    assert record["content"] == [{"span": span, "text": f"Guide {'word ' * 500}a b"}]


def test_a_run_in_title_is_taken_out_of_its_paragraph():
    page = parse_page("<p>Refunds. We pay within a week.")
    analysis = Analysis(page, Structure(headings=(Heading(span=(0, 8)),)))
    assert analysis.markdown() == "# Refunds.\n\nWe pay within a week.\n"


def test_a_number_is_escaped_only_where_it_would_open_a_list():
    markdown = analyze(b"<h1>1. Terms</h1><p>2. Not a list", "tags").markdown()
    assert markdown == "# 1. Terms\n\n2\\. Not a list\n"


def test_markdown_keeps_lists_tables_and_code():
    markup = """<h2>Rates</h2><ul><li>one<li>two</ul>
        <table><tr><th>Size<th>Yen<th>Note<tr><td>S<td><td>a|b<tr><td colspan=2>L<td>c</table>
        <pre>if a:\n    b</pre>"""
    assert analyze(markup.encode(), "tags").markdown() == (
        "# Rates\n\n- one\n- two\n\n"
        "| Size | Yen | Note |\n| --- | --- | --- |\n| S |  | a\\|b |\n| L |  | c |\n\n"
        "```\nif a:\n    b\n```\n"
    )


@given(st.lists(st.sampled_from([*"a1 .)#*_-+=>[](`~!|\\&;", "<b>", "&lt;"]), min_size=1))
def test_a_pages_text_stays_text_in_markdown(pieces):
    text = " ".join("".join(pieces).split()) or "a"
    markdown = analyze(f"<h1>{escape(text)}</h1><p>{escape(text)}".encode(), "tags").markdown()
    shown = parse(MarkdownIt().render(markdown)).select("body *")
    assert [(element.tag, element.text) for element in shown] == [("h1", text), ("p", text)]
