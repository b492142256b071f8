"""Edit operations, and what they propose."""

import random
from contextlib import suppress
from itertools import combinations, pairwise

import pytest
from msgspec.structs import replace

from midashi.page import parse_page
from midashi.structure import LAYERS, Heading, Structure, contains, crosses, heading_levels
from midashi_workbench.editing import edits
from midashi_workbench.editing.context import EditContext
from midashi_workbench.editing.proposals import proposals
from midashi_workbench.editing.rules import RefusedError, spans_of
from midashi_workbench.store.annotations import GOLD, read_annotation
from midashi_workbench.store.datasets import Dataset
from tests.annotate.screen import SHOP
from tests.annotate.scripted import HeadingAnnotator, RecordAnnotator

PAGE = parse_page(SHOP.encode())


def at(first, last=None, page=PAGE):
    """The span from one line to another, each named by how it starts."""
    one, other = (
        next(line for line in page.lines if line.text.startswith(text))
        for text in (first, last or first)
    )
    return one.start, other.end


def after(*steps, marks=Structure(), context=EditContext(PAGE)):  # noqa: B008
    for step in steps:
        marks = step.apply(context, marks)
    return marks


def title(text):
    return edits.Add("headings", at(text))


def alike(layer, span):
    found = proposals(PAGE, Structure(), layer, span)
    return edits.Add(layer, span, proposed=found[0].spans if found else ())


def proposed(html, layer, first, last=None):
    page = parse_page(html.encode())
    found = proposals(page, Structure(), layer, at(first, last, page))
    return [[page.quote(span) for span in proposal.spans] for proposal in found]


def test_scopes_do_not_depend_on_the_order_of_marking():
    steps = [title("𠮷野"), title("Green"), title("Brewing"), title("Sencha"), title("Delivery")]
    results = [after(*steps[n:], *steps[:n]).headings for n in range(len(steps))]
    assert len({tuple(heading.scope for heading in result) for result in results}) == 1
    assert heading_levels(results[0]) == [1, 2, 3, 2, 2]
    assert results[0][2].scope == at("Sencha", "Steamed")


def test_a_fixed_scope_and_level_outlast_later_edits():
    end = at("Within")[1]
    marks = after(title("𠮷野"), title("Green"), edits.EndScope(span=at("𠮷野"), end=end))
    marks = after(title("Delivery"), edits.Remove("headings", (at("Delivery"),)), marks=marks)
    assert [heading.scope[1] for heading in marks.headings] == [end, end]
    marks = after(edits.ShiftLevel(spans=(at("Green"),), by=-1), title("Brewing"), marks=marks)
    assert heading_levels(marks.headings) == [1, 1, 1]
    assert marks.headings[-1].scope[1] == end


def test_a_scope_may_not_end_inside_the_next_one():
    marks = after(title("Green"), title("Delivery"))
    with pytest.raises(RefusedError, match="cross the scope of “Delivery”"):
        after(edits.EndScope(span=at("Green"), end=at("Within")[1]), marks=marks)


def test_without_proposals_looks_play_no_part():
    context = EditContext(PAGE, proposing=False)
    assert heading_levels(after(title("𠮷野"), title("Green"), context=context).headings) == [1, 1]
    with pytest.raises(RefusedError, match="Proposals are off"):
        after(alike("headings", at("Green")), context=context)


def test_gold_without_scopes_gains_them_only_on_request():
    marks = after(title("Brewing"), marks=Structure(headings=(Heading(span=at("Green")),)))
    assert [heading.scope for heading in marks.headings] == [None, None]
    assert after(edits.ProposeScopes(), marks=marks).headings[0].scope == at("Green", "Ground")


def test_a_block_takes_lines_from_its_neighbour_and_keeps_its_id():
    marks = after(alike("repeats", at("Sencha", "Steamed")))
    grown = after(
        edits.Resize("repeats", at("Sencha", "Steamed"), at("Sencha", "Gyokuro")), marks=marks
    )
    assert grown.repeats[0].blocks[:2] == (at("Sencha", "Gyokuro"), at("Grown"))
    assert (grown.repeats[0].id, grown.repeats[0].origin) == (marks.repeats[0].id, "proposed")


def test_cuts_tile_the_page_with_segments():
    marks = after(edits.Cut(at=at("Delivery")[:1]), edits.Cut(at=at("Green")[:1]))
    expected = [at("Logo", "We have"), at("Green", "Caution"), at("Delivery", "All rights")]
    assert spans_of(marks, "segments") == expected


def test_a_selection_grows_along_the_element_tree():
    ladder = EditContext(PAGE).index.ladder(at("Gyokuro"))
    assert ladder[:3] == [at("Gyokuro"), at("Gyokuro", "Grown"), at("Sencha", "Ground")]


def test_look_alikes_are_cut_as_the_example_is():
    page = parse_page(
        "<meta charset=utf-8><p>１．目的<p>本文です。<p>２．適用範囲<p>１０．附則".encode()
    )
    found = proposals(page, Structure(), "headings", (2, 4))
    assert ["目的", "適用範囲", "附則"] in [[*map(page.quote, each.spans)] for each in found]


def test_a_repeat_leaves_out_separators_and_the_next_list():
    menu = "<p><a href=a>Home</a> | <a href=b>News</a> | <a href=c>Shop</a></p><p>Welcome</p>"
    assert proposed(menu, "repeats", "Home")[0] == ["Home", "News", "Shop"]
    lists = "<b>A</b><ul><li>one<li>two<li>three</ul><b>B</b><ul><li>four<li>five</ul>"
    assert proposed(lists, "repeats", "one")[0] == ["one", "two", "three"]
    assert ["one", "two", "three", "four", "five"] in proposed(lists, "repeats", "one")


def test_a_record_may_be_several_rows():
    rows = "".join(
        f"<tr><td><a href=x>Hit {n}</a><tr><td>About {n}" + "<br>More" * (n % 2) for n in range(4)
    )
    blocks = proposed(f"<table>{rows}</table><p>Next page", "repeats", "Hit 0", "About 0")[0]
    assert blocks == ["Hit 0 About 0", "Hit 1 About 1 More", "Hit 2 About 2", "Hit 3 About 3 More"]


def test_the_scripted_annotator_reproduces_the_demo_in_under_one_action_a_mark(demo_workspace):
    dataset, scripts = Dataset(demo_workspace, "demo"), []
    for entry in dataset.entries():
        page, gold = dataset.page(entry.id), read_annotation(dataset, entry.id, GOLD).marks
        titles = replace(gold, headings=tuple(h for h in gold.headings if h.kind == "title"))
        scripts += [HeadingAnnotator(page, titles, True), RecordAnnotator(page, gold, True)]
    assert all(script.run() for script in scripts)
    assert sum(s.actions.total() for s in scripts) < 0.75 * sum(len(s.wanted) for s in scripts)


def any_edit(chance, marks):
    edges = sorted({edge for line in PAGE.lines for edge in line.span} | {3, 20})
    first = chance.randrange(len(edges) - 1)
    span = edges[first], edges[min(first + chance.choice([1, 1, 2, 5]), len(edges) - 1)]
    layer = chance.choice([*LAYERS, "headings", "headings"])
    marked = chance.choice(spans_of(marks, layer) or [(0, 1)])
    others, kind = chance.random() < 0.5, chance.choice(["title", "item"])
    return chance.choice(
        [
            edits.Add(layer, span, kind, beside=marked if others else None),
            alike(layer, span),
            edits.SetKind(spans=(marked,), kind=kind, alike=others),
            edits.Join(spans=(marked, chance.choice(spans_of(marks, layer) or [span]))),
            edits.LeaveOut(span=span),
            edits.Resize(layer, marked, span),
            edits.EndScope(span=marked, end=span[1]),
            edits.ShiftLevel(spans=(marked,), by=chance.choice([-1, 1]), alike=others),
            edits.Remove(layer, (marked,), others),
            edits.Cut(at=span[:1]),
        ]
    )


@pytest.mark.parametrize("proposing", [True, False])
def test_no_edits_make_marks_cross(proposing):
    chance = random.Random(0)
    for step in range(4000):
        if step % 80 == 0:
            marks = Structure()
        edit = any_edit(chance, marks)
        with suppress(RefusedError):
            marks = edit.apply(EditContext(PAGE, proposing), marks)
        scopes = [heading.scope for heading in marks.headings or ()]
        for spans in (scopes, spans_of(marks, "repeats"), spans_of(marks, "segments")):
            assert not any(a == b or crosses(a, b) for a, b in combinations(spans, 2))
        for apart in (
            spans_of(marks, "headings"),
            spans_of(marks, "content"),
            *(r.blocks for r in marks.repeats or ()),
        ):
            assert all(a[1] <= b[0] for a, b in pairwise(apart))
        for heading in marks.headings or ():
            assert heading.scope[0] == heading.span[0]
            assert contains(heading.scope, heading.span)
        ids = [mark.id for layer in LAYERS for mark in marks.marks(layer)]
        assert len({*ids} - {""}) == len(ids)


def test_the_children_of_a_removed_heading_do_not_stretch_a_scope_that_ended_early():
    marks = after(title("Green"), edits.EndScope(span=at("Green"), end=at("Grown")[1]))
    marks = after(title("Brewing"), title("Caution"), marks=marks)
    marks = after(edits.Remove("headings", (at("Brewing"),)), marks=marks)
    assert marks.headings[0].scope == at("Green", "Grown")


def test_the_main_content_runs_from_its_first_line_to_the_sites_own_parts():
    html = """<nav><a href=a>Home</a></nav><div><h1>Fares</h1></div>
    <div><p>One zone costs two euros.<p>Children ride free.</div>
    <div class=sidebar><p>Most read this week</div><footer>All rights"""
    article = "Fares One zone costs two euros. Children ride free."
    assert proposed(html, "content", "Fares")[0] == [article]


def test_removing_or_moving_a_heading_leaves_the_scopes_that_lie_apart_from_it():
    chance = random.Random(1)
    for step in range(4000):
        if step % 60 == 0:
            marks = Structure()
        edit = any_edit(chance, marks)
        before = {h.span: h.scope for h in marks.headings or ()}
        with suppress(RefusedError):
            marks = edit.apply(EditContext(PAGE), marks)
        local = isinstance(edit, edits.Remove | edits.ShiftLevel) and not edit.alike
        if local and edit.layer == "headings" and edit.spans[0] in before:
            start = edit.spans[0][0]
            # Only a heading that is put under another may stretch that one's scope over a gap.
            reach = 0 if getattr(edit, "by", 0) > 0 else start
            for heading in marks.headings:
                old = before[heading.span]
                if old[1] < reach and EditContext(PAGE).index.visible_part((old[1], reach)):
                    assert heading.scope == old
