from midashi.page import parse_page
from midashi.systems.learned import LEARNED
from midashi.systems.learned.explanation import explain
from tests.learned.test_content import article


def test_every_line_is_explained_as_the_answer_has_it():
    page = article()
    answer, found = LEARNED(page), explain(page)
    for question in ("title", "content"):
        spans = [each.span for each in found if each.question == question]
        assert spans == [line.span for line in page.lines]
    titles = {e.span: round(e.probability, 2) for e in found if e.question == "title" and e.chosen}
    assert titles == {h.span: h.confidence for h in answer.headings if h.kind == "title"}
    assert answer.repeats[0].span in [e.span for e in found if e.question == "repeat" and e.chosen]


def test_features_come_weightiest_first_and_point_the_way_of_the_score():
    page = article()
    titles = {each.span: each for each in explain(page) if each.question == "title"}
    title, menu = titles[page.lines[4].span], titles[page.lines[1].span]
    weights = [abs(feature.weight) for feature in title.features]
    assert weights == sorted(weights, reverse=True)
    assert sum(f.weight for f in title.features) > 0 > sum(f.weight for f in menu.features)
    assert "heading tag (6 for h1, 1 for h6)" in [feature.name for feature in title.features]


def test_a_rule_that_overrides_the_network_is_named():
    page = parse_page(
        "<h1>Fees</h1><table><tr><th>Plan<th>Price<tr><td>A<td>4<tr><td>B<td>5</table>"
    )
    plan = next(e for e in explain(page) if e.question == "title" and e.span == page.lines[1].span)
    assert (plan.chosen, plan.rule) == (False, "A table's header cell is no title.")


def test_a_page_with_no_lines_has_nothing_to_explain():
    assert explain(parse_page("<p hidden>None")) == []
