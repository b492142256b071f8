"""Every example and rule that the heading-hierarchy paper spells out, by section."""

import pytest
from msgspec.structs import replace

from midashi.systems.local import LineHeading
from midashi.systems.repeats.corrections import CLIPPED, EXTENDED, SIBLING, corrected
from midashi.systems.repeats.labels import label_name, line_labels
from midashi.systems.repeats.method import RepeatFinder
from midashi.systems.repeats.search import unit_of
from tests.papers.label_strings import EARLIER, PROPOSED, line, lines_of, pool_of, repeats_in

TABLE_4 = [
    ("size", 20, -24.55),
    ("emphasis", True, -19.29),
    ("link", True, -5.13),
    ("classes", "x", -9.64),
    ("color", 1, -11.25),
    ("background", 1, -12.85),
    ("symbol", "■", -20.17),
    ("number", "1.", -29.41),
]


def blocks_of(lines, parameters=PROPOSED):
    return [entry.blocks for entry in RepeatFinder(lines, parameters).pool(parameters.threshold)]


def score_of(a, b, parameters=PROPOSED):
    finder = RepeatFinder([*a, *b], parameters)
    labels = finder.string.labels
    return finder.aligner.score(labels[: len(a)], labels[len(a) :])


@pytest.mark.parametrize("parameters", [EARLIER, PROPOSED])
class TestSection322:
    def test_the_cut_before_each_occurrence(self, parameters):
        assert repeats_in("1231231243", parameters) == ["123/123/1243"]

    def test_blocks_are_searched_again(self, parameters):
        assert repeats_in("1232312323", parameters) == ["12323/12323", "23/23", "23/23"]

    def test_a_block_of_one_label_ends_a_repeat(self, parameters):
        assert repeats_in("121211212", parameters) == ["12/12", "12/12"]

    def test_plain_sentences_form_no_repeat(self, parameters):
        assert repeats_in("11111", parameters) == []


class TestSection323:
    blocks = ((1, 3), (3, 5), (5, 7))

    def test_1_siblings_of_a_heading_are_headings(self):
        found = corrected([LineHeading(3, 5, ("rule",))], [self.blocks], 9)
        assert [(h.line, h.scope_end) for h in found] == list(self.blocks)
        assert [h.corrections for h in found] == [(SIBLING,), (), (SIBLING,)]

    def test_1_needs_one_heading(self):
        assert corrected([], [self.blocks], 9) == []

    def test_2_a_scope_stays_in_its_block(self):
        assert corrected([LineHeading(2, 9, ())], [self.blocks], 9) == [(2, 3, (), (CLIPPED,))]

    def test_3_a_scope_does_not_end_inside_a_block(self):
        assert corrected([LineHeading(0, 4, ())], [self.blocks], 9) == [(0, 5, (), (EXTENDED,))]


class TestFigure2:
    def test_the_earlier_method_takes_separators_for_content(self):
        assert repeats_in("1-1-1-1", EARLIER) == ["1-/1-/1-"]

    @pytest.mark.parametrize("separator", "->,/\\|()－＞，／＼｜（）")
    def test_separators_are_no_part_of_the_repeat(self, separator):
        assert repeats_in(separator.join("1111")) == ["1/1/1/1"]

    def test_its_switch(self):
        assert repeats_in("1-1-1-1", replace(PROPOSED, separators=False)) == ["1-/1-/1-"]

    @pytest.mark.parametrize(("name", "value", "_"), TABLE_4)
    def test_only_link_colour_and_background_must_agree(self, name, value, _):
        lines = [line(0), line(1, text=">>"), line(2, **{name: value})]
        assert bool(blocks_of(lines)) == (name not in ("link", "color", "background"))

    def test_members_start_no_block_but_stand_in_one(self):
        assert repeats_in("a-a1a-a1") == ["a/a", "a/a"]
        assert repeats_in("1a-a1a-a-a") == ["1a-a/1a-a-a", "a/a", "a/a/a"]


class TestSection42:
    @pytest.mark.parametrize("cue", [{"link": True}, {"symbol": "・"}, {"list_tag": "ul"}])
    def test_a_heading_may_be_a_block_alone(self, cue):
        lines = [line(n, **cue) for n in range(3)]
        assert blocks_of(lines) == [((0, 1), (1, 2), (2, 3))]
        assert blocks_of(lines, replace(PROPOSED, one_line_blocks=False)) == []

    def test_numbers_must_be_consecutive(self):
        lines = [line(n, number="1.", ordinal=value) for n, value in enumerate([1, 2, 3, 7, 2006])]
        assert blocks_of(lines) == [((0, 1), (1, 2), (2, 3))]


class TestFigure3:
    def test_1_runs_of_one_label(self):
        string = "1" + "2" * 9 + "1" + "2" * 4
        assert repeats_in(string) == ["1222222222/12222"]
        assert repeats_in(string, replace(PROPOSED, collapse=False)) == []

    def test_2_inner_repeats(self):
        string = "123232323" + "12323"
        assert repeats_in(string) == ["123232323/12323", "23/23/23/23", "23/23"]
        assert "123232323/12323" not in repeats_in(string, replace(PROPOSED, collapse=False))
        assert ["0", "1", "2"] in [list(map(label_name, entry.unit)) for entry in pool_of(string)]


class TestSection5:
    def test_1_a_data_table_starts_no_block_but_stands_in_one(self):
        assert repeats_in("T1T1T1") == ["1T/1T"]

    def test_1_a_data_table_is_one_label(self):
        lines = [line(0), line(1, table=7), line(2, table=7), line(3), line(4, table=9)]
        assert blocks_of(lines, EARLIER) == [((0, 3), (3, 5))]

    def test_2_labels_ignore_the_other_six_attributes(self):
        other = {"heading_tag": "h2", "list_tag": "ul", "definition_tag": "dt", "brackets": "【】"}
        assert line_labels([line(), line(**other, underline=True, indent=40)]) == [0, 0]

    @pytest.mark.parametrize(("name", "value", "penalty"), TABLE_4)
    def test_3_the_penalties_of_table_4(self, name, value, penalty):
        a, b = [line()], [line(**{name: value})]
        assert score_of(a, b) == pytest.approx(penalty)
        assert score_of(a, b, replace(PROPOSED, **{name: -1.0})) == -1

    def test_3_penalties_add_up(self):
        assert score_of([line()], [line(link=True, color=1)]) == pytest.approx(-5.13 - 11.25)

    def test_3_a_score_at_the_threshold_is_alike(self):
        assert score_of(lines_of("123"), lines_of("12")) == -5
        assert repeats_in("12312") == ["123/12"]
        assert repeats_in("12312", replace(PROPOSED, threshold=-4.99)) == []

    def test_42_a_candidate_ends_before_a_block_already_cut(self):
        assert repeats_in("12121234563") == ["12/12/12"]

    def test_42_the_order_with_most_blocks_wins(self):
        assert repeats_in("2" + "345" + "121212") == ["12/12/12"]

    def test_42_ties_go_to_blocks_that_open_with_a_cue(self):
        assert repeats_in("1212121") == ["12/12/12"]
        assert repeats_in("1a1a1a1") == ["a1/a1/a1"]

    def test_43_the_unit_is_the_commonest_block_and_then_the_earliest(self):
        assert unit_of(["124", "123", "123"]) == "123"
        assert unit_of(["124", "123"]) == "124"
