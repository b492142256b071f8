"""The first paper's systems on markup."""

import pytest

from midashi.errors import MidashiError
from midashi.page import parse_page
from midashi.structure import heading_levels
from midashi.systems import BUILT_IN, load_system
from midashi.systems.grid_search import Grid
from midashi.systems.scopes import nested_scopes, ranked_scopes

TEXT = "<p>An ordinary sentence that is long enough to set the colours of the page.</p>"

NEWS = """<p><a href=a>Home</a> - <a href=b>News</a> - <a href=c>Help</a></p>
<h1>お知らせ</h1>
<h2>三月</h2><p><b>開花</b></p><p>桜が咲きました。</p><p><b>卒業式</b></p><p>式を行いました。</p>
<p><b>休館</b></p><p>月曜日は休みます。</p>
<h2>四月</h2><p><b>入学式</b></p><p>式を行います。</p><p><b>遠足</b></p><p>山へ行きます。</p>"""


def outline(system, markup):
    page = parse_page(markup)
    headings = load_system(system)(page).headings
    levels = heading_levels(headings)
    return [(level, page.quote(h.span)) for level, h in zip(levels, headings, strict=True)]


@pytest.mark.parametrize(
    ("markup", "rule"),
    [
        ("<h3 style='font-weight:normal'>Word</h3>", "heading tag"),
        ("<ul><li>Word</ul>", "list tag"),
        ("<dl><dt>Word</dl>", "definition tag"),
        ("<p>１．概要</p>", "leading number"),
        ("<p>2-1 概要</p>", "leading number"),
        ("<p>2024年の予定</p>", "leading number"),
        ("<ul>Word</ul>", "list tag"),
        ("<dl><div>Word</div></dl>", "list tag"),
        ("<div class=title><span class=x>Word</span></div>", "class midashi or title"),
        ("<div class=title><p class=x>Word</p></div>", "class midashi or title"),
        ("<p>■概要</p>", "leading symbol"),
        ("<p><b>Word</b></p>", "wholly emphasised"),
        ("<p><font color=red>Word</font></p>", "wholly coloured"),
        ("<p><a href=x>Word</a></p>", "wholly a link"),
        ("<p>材料：</p>", "ends in a colon"),
        ("<p class=oomidashi>Word</p>", "class midashi or title"),
        ("<p class=postTitle>Word</p>", "class midashi or title"),
    ],
)
def test_each_local_rule_makes_a_heading_and_is_named(markup, rule):
    (heading,) = load_system("local")(parse_page(markup + TEXT)).headings
    assert heading.reason == rule


def test_a_class_around_many_lines_makes_none_a_heading():
    assert outline("local", f"<div class=has-title>{TEXT}{TEXT}</div>") == []


@pytest.mark.parametrize(
    ("markup", "blocks"),
    [
        ("<a href=a>Home</a> &gt; <a href=b>News</a> &gt; Today", ["Home", "News"]),
        ("Here: <a href=a>Home</a> ＞ <a href=b>News</a> ＞ <b>Today</b>", ["Home", "News"]),
        ("<span>Home</span> | <span>News</span> | <span>Help</span>", ["Home", "News", "Help"]),
        ("<span>Our <b>home</b></span> / <span>News</span>", ["Our home", "News"]),
        ("Home <span>|</span> News <span>|</span> Help", ["Home", "News", "Help"]),
        ("<span>Home</span> | <font color=red>News</font>", []),
        ("<span>Home</span> | <a href=b>News</a>", []),
        ("From 1990 - 2000, or so", []),
    ],
)
def test_elements_that_agree_across_a_separator_are_a_repeat(markup, blocks):
    page = parse_page(f"<p>{markup}</p>")
    repeats = load_system("repeats")(page).repeats
    assert [page.quote(block) for repeat in repeats for block in repeat.blocks] == blocks


def test_the_last_separator_of_a_breadcrumb_is_no_bullet():
    markup = "<a href=a>Home</a> &gt; <a href=b>News</a> &gt; Today"
    assert outline("repeats", markup) == [(1, "Home"), (1, "News")]


def test_ordinary_text_is_no_heading_whatever_its_colour():
    partly = "<p>Some <b>bold</b> and <a href=x>linked</a> words.</p>"
    assert outline("local", f"<div style='color:#333'>{TEXT}{partly}</div>") == []


@pytest.mark.parametrize(
    ("parent", "child"),
    [
        ("<p style='font-size:20px'>A:</p>", "<p><b>B:</b></p>"),
        ("<p style='background:#ccc'>A:</p>", "<p><b>B:</b></p>"),
        ("<p><b>A:</b></p>", "<p><u>B:</u></p>"),
        ("<p><u>A:</u></p>", "<p>B:</p>"),
        ("<p>A:</p>", "<p style='margin-left:2em'>B:</p>"),
        ("<p>■A</p>", "<p>B:</p>"),
        ("<p>A:</p>", "<p>・B</p>"),
    ],
)
def test_each_clue_makes_a_parent(parent, child):
    found = outline("local", (parent + child + TEXT) * 2)
    assert [level for level, _ in found] == [1, 2, 1, 2]


def test_a_heading_that_governs_nothing_is_an_item():
    page = parse_page(f"<p><b>Needs</b></p><ul><li>Eggs<li>Milk</ul>{TEXT}")
    assert [h.kind for h in load_system("local")(page).headings] == ["title", "item", "item"]


def test_scopes_from_ranks_and_from_a_comparison():
    spans = [(0, 1), (2, 3), (4, 5), (6, 7)]
    assert ranked_scopes(spans, 9, [1, 3, 2, 1]) == [(0, 6), (2, 4), (4, 6), (6, 9)]
    assert nested_scopes(spans, 9, lambda a, b: a == 1) == [(0, 2), (2, 9), (4, 6), (6, 9)]


def test_repeats_nest_come_main_list_first_and_give_reasons():
    page = parse_page(NEWS)
    found = load_system("repeats")(page)
    openings = [[page.quote(block).split()[0] for block in r.blocks] for r in found.repeats]
    assert openings[0] == ["三月", "四月"]
    assert sorted(openings[1:]) == [
        ["Home", "News", "Help"],
        ["入学式", "遠足"],
        ["開花", "卒業式", "休館"],
    ]
    assert all(mark.reason and 0 < mark.confidence <= 1 for mark in found.repeats + found.headings)


def test_a_repeat_makes_a_heading_that_the_local_rules_miss():
    markup = "".join(f"<p>{q}</p><p><small>An answer.</small></p>" for q in ("Why:", "Who", "How"))
    assert [text for _, text in outline("local", markup)] == ["Why:"]
    assert outline("repeats", markup) == [(1, "Why:"), (1, "Who"), (1, "How")]


def test_the_earlier_method_is_the_proposed_one_switched_off():
    page, off = parse_page(NEWS), {"separators": "false", "one_line_blocks": 0, "collapse": False}
    earlier = load_system("repeats-basic")(page)
    assert earlier == load_system("repeats").with_settings(off)(page)
    assert earlier != load_system("repeats")(page)


def test_a_sweep_gives_what_separate_runs_do():
    page, system = parse_page(NEWS), load_system("repeats")
    grid = Grid.parse(system, {"threshold": "-24:0:3", "gap": "-15,-2", "collapse": "true,false"})
    swept = list(system.sweep(page, grid.parameters))
    assert swept == [system.run(page, parameters) for parameters in grid.parameters]
    assert len(set(swept)) > 2


def test_a_positive_penalty_is_refused():
    with pytest.raises(MidashiError, match="gap"):
        load_system("repeats").with_settings({"gap": 15})


@pytest.mark.parametrize("name", sorted(BUILT_IN.keys() - {"learned"}))
def test_a_page_with_no_visible_text_has_no_marks(name):
    system = load_system(name)
    found = system(parse_page("<p hidden>Nothing to see</p>"))
    assert [getattr(found, layer) for layer in system.layers] == [()] * len(system.layers)
