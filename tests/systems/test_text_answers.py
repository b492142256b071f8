"""Headings and content given as text, by line number or as Markdown."""

import json
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from midashi.errors import MidashiError
from midashi.page import parse_page
from midashi.structure import heading_levels
from midashi.systems import load_system
from midashi.systems.aligner import place_content
from midashi.systems.foreign import checked_structure, predicted_structure
from midashi.systems.predictions import Predictions, markdown_as_predictions

PAGE = parse_page(
    "<ul><li><a href=#f>Fares</a><li><a href=#t>Times</a></ul>"
    "<h1>Island ferry</h1><p>The ferry sails all year, and Fares are low."
    "<h2>Fares</h2><p>Adults pay twelve euros for a single crossing."
    "<h3>Children</h3><p>They pay half."
    "<h2>Times</h2><p>It leaves on the hour, from six in the morning."
    "<footer>Copyright of the ferry company</footer>"
)


def places(structure):
    return [(heading.span, heading.scope) for heading in structure.headings]


def by_text(page, *headings):
    return checked_structure(page, {"headings": [{"text": t, "level": n} for t, n in headings]})


def content_of(page, content):
    return [page.lines[index].text for part in content for index in page.lines_in(part.span)]


TAGGED = load_system("tags")(PAGE)


@pytest.mark.parametrize(
    "marks",
    [
        [{"text": text} for text in ("Island ferry", "Fares", "Children", "Times")],
        [{"span": heading.span} for heading in TAGGED.headings],
        [{"line": line} for line in (2, 4, 6, 8)],
        [{"lines": [line, line]} for line in (2, 4, 6, 8)],
        [{"xpath": "//h1"}, {"text": "Fares"}, {"line": 6}, {"text": "Times"}],
    ],
)
@pytest.mark.parametrize("levels", [(1, 2, 3, 2), (0, 2, 6, 2), ("h1", "H2", "3.0", "##")])
def test_levels_give_the_scopes_however_headings_are_placed(marks, levels):
    headings = [mark | {"level": level} for mark, level in zip(marks, levels, strict=True)]
    assert places(checked_structure(PAGE, {"headings": headings})) == places(TAGGED)


@pytest.mark.parametrize(
    ("markup", "markdown"),
    [
        ("Q&amp;A: a_b *c*", r"Q&amp;A: a\_b \*c\*"),
        ("<a href=x>Fares</a> and <code>fees</code>", "[Fares](http://x/a_(b)) and `fees`"),
        ("ＦＡＱ　ｶﾞｲﾄﾞ", "FAQ ガイド"),
        ("運 航<br>状況", "運航状況"),
        ("Fares – “new”", 'FARES - "new" {#fares}'),
        ("1. Fares", "Fares"),
        ("Fares", "2.1 Fares"),
        ("<img src=a.png alt='Our fares'>", "![Our fares](a.png)"),
        ("<img src=a.png alt=Icon> Fares", "Fares"),
        ("Our <span hidden>secret</span> fares", "Our fares"),
        ("Our <span hidden>secret</span> fares", "Our secret fares"),
        ("★★★", "★★★"),
        ("Fares", "Fares](/opened/in/an/earlier/block)"),
    ],
)
def test_a_heading_is_placed_however_it_is_written(markup, markdown):
    page = parse_page(f"<p>Before</p><h2>{markup}</h2><p>After</p>")
    found = checked_structure(page, f"Before\n\n## {markdown}\n\nAfter")
    assert (places(found), found.unplaced) == (places(load_system("tags")(page)), ())


@pytest.mark.parametrize("text", ["Refunds", "Fare", "are low", "Children 2", ""])
def test_what_is_not_on_the_page_is_listed(text):
    found = by_text(PAGE, ("Island ferry", 1), (text, 2))
    assert (len(found.headings), found.unplaced) == (1, (text,))


def test_text_is_taken_as_it_stands_and_else_as_markdown():
    page = parse_page("<h1>List&lt;T&gt;</h1><h2>Q&amp;A</h2><h2>Fares</h2>")
    found = by_text(page, ("List<T>", 1), ("<b>Q&amp;A</b>", 2), ("[Fares](http://x/y)", 2))
    assert places(found) == places(load_system("tags")(page))


def test_a_heading_given_too_often_is_placed_once():
    assert by_text(PAGE, ("Children", 1), ("Children", 1)).unplaced == ("Children",)


def test_an_unplaced_heading_keeps_its_children_from_its_sibling():
    found = by_text(PAGE, ("Fares", 2), ("Discounts", 2), ("Children", 3))
    assert heading_levels(found.headings) == [1, 1]


def test_a_heading_out_of_order_is_still_found():
    found = by_text(PAGE, ("Fares", 2), ("Children", 3), ("Times", 2), ("Island ferry", 1))
    assert places(found) == places(TAGGED)


def test_the_text_around_a_heading_tells_equal_lines_apart():
    page = parse_page("<p>Notes<p>On the first crossing.<p>Notes<p>On the second crossing.")
    found = checked_structure(page, "Notes\n\nOn the first crossing.\n\n# Notes\n\nOn the second")
    assert [heading.span for heading in found.headings] == [page.lines[2].span]


def test_a_lead_that_opens_a_paragraph_is_placed_without_it():
    page = parse_page("<p>Refunds are given at the desk for any crossing that is cancelled.")
    assert by_text(page, ("Refunds", 1)).headings[0].span == (0, 7)


def test_markdown_is_read_as_markdown():
    markdown = (
        "---\ntitle: Times\n---\nIsland ferry\n===\n\n```\n# Fares\n```\n\n<!-- image -->\n\n"
        "<h3>Children</h3>\n\n| They pay half. |\n|---|\n"
    )
    found = checked_structure(PAGE, markdown)
    assert [PAGE.quote(heading.span) for heading in found.headings] == ["Island ferry", "Children"]
    assert "They pay half." in content_of(PAGE, found.content)


def test_content_is_the_lines_that_the_text_was_taken_from():
    text = "Fares\nAdults pay twelve euros[1] for a single crossing. Children\nThey pay half.\nNo."
    assert content_of(PAGE, place_content(PAGE, text)) == [line.text for line in PAGE.lines[4:8]]
    for answer in ({"content_text": text}, {"content": [{"text": text}]}):
        found = checked_structure(PAGE, answer)
        assert (found.content, found.content_text) == (place_content(PAGE, text), text)


def test_other_layers_by_line_number():
    lines = {"content": [{"lines": [2, 9]}], "repeats": [{"lines": [[0, 0], [1, 1]]}]}
    found = checked_structure(PAGE, lines | {"headings": [{"line": 2, "scope_to_line": 9}]})
    assert found.content[0].span == found.headings[0].scope == PAGE.span_of(range(2, 10))
    assert found.repeats[0].blocks == ((0, 5), (5, 10))


@given(st.lists(st.tuples(st.sampled_from(["Go", "Go on", "運賃", "2024"]), st.integers(0, 3))))
def test_a_pages_own_markdown_gives_its_tags(blocks):
    page = parse_page(
        "<p>top" + "".join(f"<{f'h{n}' if n else 'p'}>{t}</h1></p>" for t, n in blocks)
    )
    markdown = "top\n\n" + "".join(f"{'#' * n} {text}\n\n" for text, n in blocks)
    found = checked_structure(page, markdown)
    assert places(found) == places(load_system("tags")(page))
    assert [part.span for part in found.content] == [(0, len(page.text))]


def test_thousands_of_equal_headings_are_each_placed():
    page = parse_page("<h2>Item</h2><p>Add to the basket</p>" * 2000)
    found = checked_structure(page, "## Item\n\nAdd to the basket\n\n" * 2000)
    assert places(found) == places(load_system("tags")(page))


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        ({"heading": []}, '"heading" is not understood. Did you mean "headings"'),
        ({"Headings": []}, 'Did you mean "headings"'),
        ({"main_content": "text"}, 'Did you mean "content"'),
        ({"headings": [{"text": "Fares", "levle": 2}]}, 'Did you mean "level"'),
        ({"headings": [{"text": "Fares", "depth": 2}]}, 'Did you mean "level"'),
        ({"headings": [{"line": 4, "scopes": [0, 9]}]}, 'Did you mean "scope"'),
        ({"headings": [{"text": "Fares", "level": "top"}]}, "A level is a number"),
        ({"headings": [{"line": 11}]}, "no line 11: its lines are 0 to 10"),
        ({"headings": [{"line": -1}]}, "no line -1"),
        ({"line_count": 12, "headings": []}, "numbers 12 lines, and the page has 11"),
    ],
)
def test_what_looks_meant_and_is_not_understood_is_an_error(answer, message):
    with pytest.raises(MidashiError, match=message):
        checked_structure(PAGE, answer)


def test_other_keys_are_harmless():
    mark = {"line": 2, "score": 0.9, "label": "h", "level": 1, "depth": 4}
    assert len(checked_structure(PAGE, {"model": "m", "headings": [mark]}).headings) == 1


JAPANESE = parse_page(
    "<h1>島のフェリー</h1><p>毎日、朝から運航しています。<h2>運賃のご案内</h2><p>子どもは半額です。"
)
OUTLINE = (
    "# 島のフェリー\n\n毎日、朝から運航しています。\n\n## 運賃のご案内\n\n子どもは半額です。\n"
)
RECORD = {"source": 7, "markdown": OUTLINE}


def in_folder(text, encoding="utf-8"):
    return markdown_as_predictions({"7.MD": text.encode(encoding)})


@pytest.mark.parametrize(
    "data",
    [
        in_folder(OUTLINE, "cp932"),
        in_folder(f"`<meta charset=shift_jis>`\n\n{OUTLINE}"),
        in_folder(f'\n---\n# facts\n"title": x\n--- \n{OUTLINE}'.replace("\n", "\r")),
        in_folder(f"+++\n# facts\ntitle = 'x'\n+++\n{OUTLINE}"),
        in_folder(f"```markdown\n{OUTLINE}```\n"),
        in_folder(OUTLINE.replace("# ", "#\u3000")),
        json.dumps([RECORD], indent=2).encode(),
        json.dumps(RECORD, indent=2, ensure_ascii=False).encode("euc-jp"),
    ],
)
def test_files_as_people_save_them_give_the_same_outline(data):
    entry = SimpleNamespace(id="7", source="", url="", text_sha256=JAPANESE.text_sha256)
    line = Predictions(data, "answers").for_pages([entry]).line_for(entry)
    found = predicted_structure(line, JAPANESE)
    assert (places(found), found.unplaced) == (places(load_system("tags")(JAPANESE)), ())


def test_a_tag_given_for_a_level_is_not_ignored():
    with pytest.raises(MidashiError, match=r'"tag" in headings .* "level"'):
        checked_structure(PAGE, {"headings": [{"text": "Fares", "tag": "h2"}]})
