"""Repeats of the learned system, on small pages in the styles that real ones use."""

from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from midashi.page import parse_page
from midashi.structure import Repeat, Structure
from midashi.systems.learned import LEARNED
from midashi.systems.learned.repeats.decode import Nesting

NAMES = ("Alder", "Birch", "Cedar", "Elm", "Hazel", "Larch", "Maple", "Rowan")
PROSE = "It grows beside rivers and on wet ground, and its timber lasts for years under water. "
MENU = "<div><a href=a>Home</a> | <a href=b>Help</a> | <a href=c>About us</a></div>"


def title(name):
    return f"<a href=/{name}>{name} trees of the north</a>"


def blurb(name):
    return f"{name} facts. {PROSE * (1 + len(name) % 2)}"


def each(record, names=NAMES):
    return "".join(record.format(title=title(n), blurb=blurb(n), name=n) for n in names)


def repeats_of(markup, system=LEARNED):
    page = parse_page(f"<meta charset=utf-8>{markup}".encode())
    return [[page.quote(block) for block in repeat.blocks] for repeat in system(page).repeats]


CARD = "<div class=card><h3>{title}</h3><p>{blurb}</p></div>"
ROWS = "<tr><td>{title}<td>12 kB<tr><td colspan=2>{blurb}"
PLAIN = "<p>{title}<br>{blurb}</p>"
TOP, REST = NAMES[:4], NAMES[4:]
INDENTED = f"<blockquote>{each(PLAIN, REST[:1])}</blockquote>"
ADVERT = "<div class=ad>Buy a saw today</div>"
RESULTS = {
    "cards": f"<div>{each(CARD)}</div>",
    "terms and definitions": f"<dl>{each('<dt>{title}<dd>{blurb}')}</dl>",
    "two rows a record, under a header": f"<table><tr><th>Name<th>Size{each(ROWS)}</table>",
    "lines between breaks": f"<div>{each('{title}<br>{blurb}<br><br>')}</div>",
    "lines between rules": f"<div>{each('{title}<br>{blurb}<hr>')}</div>",
    "a grid": f"<div><div>{each(CARD, TOP)}</div><div>{each(CARD, REST)}</div></div>",
    "an indented result": f"<div>{each(PLAIN, TOP)}{INDENTED}{each(PLAIN, REST[1:])}</div>",
    "an advert between cards": f"<div>{each(CARD, TOP)}{ADVERT}{each(CARD, REST)}</div>",
    "unclosed tags": f"<section>{each('<div>{title}<br>{blurb}<br>')}</section>",
}


@pytest.mark.parametrize("results", RESULTS.values(), ids=RESULTS)
def test_the_main_list_comes_first_and_is_cut_at_its_titles(results):
    main, *others = repeats_of(f"{MENU}<h1>Results</h1>{results}<footer>© The Arboretum</footer>")
    assert [block.split()[0] for block in main] == list(NAMES)
    assert all(block.endswith("under water.") for block in main)
    assert ["Home", "Help", "About us"] in others


def test_lists_nest_in_cards():
    card = "<div class=plan><h3>{name}</h3><ul><li>{name} seeds<li>{name} saplings</ul></div>"
    found = repeats_of(each(card, NAMES[:3]))
    assert [block.split()[0] for block in found[0]] == list(NAMES[:3])
    assert all([f"{name} seeds", f"{name} saplings"] in found for name in NAMES[:3])


def test_sections_are_a_repeat_that_stops_before_the_footer():
    sections = each("<h2>{name}</h2><p>{blurb}</p><p>{blurb}</p>", NAMES[:4])
    [found] = repeats_of(f"<h1>Trees</h1><p>{PROSE}</p>{sections}<footer>© 2020</footer>")
    assert [block.split()[0] for block in found] == list(NAMES[:4])
    assert found[-1].endswith("under water.")


def test_paragraphs_are_no_repeat():
    assert repeats_of(f"<h1>Trees</h1>{each('<p>{blurb}</p>')}") == []


def test_links_side_by_side_are_a_menu():
    links = "<nav><a href=a>Docs</a> <a href=b>Pricing</a> <a href=c>Contact <b>us</b></a></nav>"
    assert repeats_of(f"{links}<p>{PROSE}</p>") == [["Docs", "Pricing", "Contact us"]]


def test_japanese_bullets_between_breaks():
    found = repeats_of(
        "<b>■持ち物</b><br>・水筒<br>・帽子<br>・雨具<br><br>"
        "当日は朝八時に駅前に集合してください。<br>＞雨でも行きますか。<br>＞傘は要りますか。<br><br>"
        "<b>■注意</b><br>・ごみは持ち帰る<br>・火を使わない<br>"
        "<hr><a href=a>トップ</a>｜<a href=b>行事</a>｜<a href=c>連絡先</a>"
    )
    assert ["・水筒", "・帽子", "・雨具"] in found
    assert ["・ごみは持ち帰る", "・火を使わない"] in found
    assert ["トップ", "行事", "連絡先"] in found
    assert not any(blocks[0].startswith("＞") for blocks in found)


def test_a_list_of_thousands_is_whole():
    items = "".join(f"<li><a href=/{n}>Entry {n}</a>" for n in range(3000))
    assert [len(blocks) for blocks in repeats_of(f"<ul>{items}</ul>")] == [3000]


def with_sidebar(names):
    links = "".join(f"<li><a href=/{name}>More on {name}</a>" for name in names)
    return f"<div>{each(CARD, names)}</div><aside><ul>{links}</ul></aside>"


def test_gold_for_the_main_list_alone_changes_which_comes_first_and_refutes_no_other():
    examples = []
    for start in range(3):
        page = parse_page(with_sidebar(NAMES[start : start + 5]).encode())
        links = Repeat(tuple(line.span for line in page.lines if line.list_tag))
        examples.append((page, Structure(repeats=(links,), main_repeat_only=True)))
    unseen = with_sidebar(NAMES[3:])
    cards, links = repeats_of(unseen)
    assert links[0] == "More on Elm"
    assert repeats_of(unseen, LEARNED.with_model(LEARNED.fit(examples))) == [links, cards]


def nests_in(inner, outer):
    cuts = sorted({cut for block in outer for cut in block})
    return not any(inner[0][0] < cut < inner[-1][1] for cut in cuts)


CUTS = st.sets(st.integers(0, 12), min_size=3, max_size=5).map(sorted)


@given(st.lists(CUTS.map(lambda cuts: list(pairwise(cuts))), max_size=8))
def test_a_repeat_is_accepted_exactly_if_it_crosses_none_before_it(repeats):
    nesting, accepted = Nesting(12), []
    for blocks in repeats:
        agrees = all(nests_in(blocks, other) or nests_in(other, blocks) for other in accepted)
        assert nesting.accept(blocks) == agrees
        if agrees:
            accepted.append(blocks)
