"""What a page says is what its Markdown and its sections say."""

import random
import re

import pytest
from markdown_it import MarkdownIt
from turbohtml import parse

from midashi import Analysis, analyze
from midashi.page import parse_page
from midashi.structure import Content, Heading, Structure
from midashi_workbench.importing.snapshot import freeze

READER = MarkdownIt().enable(["table", "strikethrough"])
FARE = "def fare(age):\n    if age < 5:\n        return 0\n\n    return 6"
FARE_LINES = FARE.replace("<", "&lt;").split("\n")


def analysis(markup, *titles, url=""):
    """All of it is main content, and its titles are the lines that are named."""
    page = parse_page(f"<!doctype html><body>{markup}", url=url)
    headings = tuple(Heading(span=line.span) for line in page.lines if line.text in titles)
    return Analysis(page, Structure(headings=headings, content=(Content(span=(0, 9999)),)))


def markdown(markup, *titles, url=""):
    return analysis(markup, *titles, url=url).markdown().rstrip("\n")


def plain(markup, *titles):
    return "\n".join(section.text for section in analysis(markup, *titles).sections())


def rows(markup, *titles):
    (table,) = parse(READER.render(markdown(markup, *titles))).select("table")
    return table.rows()


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        (
            "10<sup>6</sup> litres, 2<sup>n+1</sup>, 10<sup>3</sup>kg",
            "10^6 litres, 2^(n+1), 10^(3)kg",
        ),
        ("5<span style='vertical-align:super'>2</span> m", "5^2 m"),
        ("<style>sup{vertical-align:baseline;position:relative}</style>10<sup>6</sup>", "10^6"),
        ("<del style=text-decoration:none><span>90</span></del>75", "~~90~~ 75"),
        ("10<sup>-3</sup> or 2<sup>2<sup>n</sup></sup>", "10^-3 or 2^(2^n)"),
        ("the 1<sup>st</sup> Heron<sup>®</sup>", "the 1st Heron®"),
        ("H<sub>2</sub>O", "H2O"),
        ("101<sub>2</sub> and log<sub>2</sub>8", "101_2 and log_(2)8"),
        ("<del>90</del><ins>75</ins> euros", "~~90~~ 75 euros"),
        ("<s>¥900</s>¥700", "~~¥900~~ ¥700"),
        ("on <span style='text-decoration:line-through'>Monday</span>", "on ~~Monday~~"),
        ("<ruby>切<rt>きっ</rt>符<rp>(</rp><rt>ぷ</rt><rp>)</rp></ruby>を\n  買う", "切符を買う"),
        ("<span style='float:left'>T</span>he th<span>re</span>e", "The three"),
        ("a<span hidden>secret</span> b <i class=material-icons>arrow_forward</i>", "a b"),
        ("<q>Yes</q>, she said", '"Yes", she said'),
        ("1<sup>1</sup>/<sub>2</sub> cups at 3 m<sup>2</sup>/s", "1 1/2 cups at 3 m^2/s"),
        ("2<sup>10</sup>,000 and x<sup>2</sup>.5", "2^(10),000 and x^(2).5"),
        ("<span class=line-through>80</span><span>65</span>", "~~80~~ 65"),
        ("<span class='hover:line-through'>80</span>", "80"),
        ("<span class=fact>2026</span><span class=fact>1h</span><span>PG</span>", "2026 1h PG"),
        ("Size 10<span class=badge>3</span>, 1<img src=s.gif width=5>2", "Size 10 3, 1 2"),
        ("<time>2024.04.01</time><span>お知らせ</span>", "2024.04.01 お知らせ"),
        ("Written by<span>Ann Lee</span> of Git<span>Hub</span>", "Written by Ann Lee of GitHub"),
        ("<span lang=en>20</span><span lang=en>24</span>年", "2024年"),
        ("<span class=digit>4</span><span class=digit>2</span>", "42"),
        ("<span class=c1>mis</span><span class=c2>take</span>", "mistake"),
        ("$12<span class=dot>.</span><span class=cents>99</span>", "$12.99"),
        ("See <span style=display:inline-flex><span>this</span></span> now", "See this now"),
        ("<span style=display:flex><span>$</span><span>19</span><span>.99</span></span>", "$19.99"),
        (
            "Form<img src=p.gif width=9 alt=PDF>here<img src=p.gif width=9 alt=new>.",
            "Form PDF here new.",
        ),
        ("5<font style='position:relative;top:-4px;font-size:7pt'>2</font> men", "5 2 men"),
        ("fer&shy;ry and/&#8203;or", "ferry and/or"),
        ("Well done <img class=emoji alt=🎉 src=e.svg> all", "Well done 🎉 all"),
    ],
)
def test_values_keep_their_meaning(markup, text):
    assert plain(f"<p>{markup}") == text
    assert markdown(f"<p>{markup}") == text


@pytest.mark.parametrize(
    ("formula", "tex"),
    [
        (
            "<math><mfrac><mn>1</mn><mn>2</mn></mfrac><msup><mi>v</mi><mn>2</mn></msup></math>",
            r"\frac{1}{2}v^{2}",
        ),
        (
            "<math><msqrt><mi>sin</mi><mover><mi>x</mi><mo>¯</mo></mover></msqrt><mo>%</mo></math>",
            r"\sqrt{\sin \bar{x}}\%",
        ),
        (
            "<span class=katex><span class=katex-mathml><math><semantics><mi>r</mi><annotation "
            "encoding=application/x-tex>r_1^3</annotation></semantics></math></span>"
            "<span class=katex-html aria-hidden=true>r13</span></span>",
            "r_1^3",
        ),
        (
            "<span class=mwe-math-element><span hidden><math><mi>a</mi></math></span>"
            r"<img src=f.svg aria-hidden=true alt='{\displaystyle a^{2}}'></span>",
            "a^{2}",
        ),
        (
            "<span class=MathJax_Preview></span><span class=MathJax>x2</span>"
            "<script type=math/tex>x_2</script>",
            "x_2",
        ),
        ("<math><mfrac linethickness=0><mi>n</mi><mi>k</mi></mfrac></math>", r"{n \atop k}"),
        (
            "<math><mmultiscripts><mi>C</mi><mprescripts/><mn>6</mn><mn>14</mn></math>",
            "{}_{6}^{14}C",
        ),
        ("<script type=math/tex>a % the first\n+ b \\%</script>", r"a + b \%"),
        ("<span><math><mi>a</mi></math></span><span class=katex-html>a</span>", "a"),
        ("<math-renderer>$a_1 * b$</math-renderer>", "a_1 * b"),
        (r"\(a_1 * b\)<script src=mathjax.js></script>", "a_1 * b"),
        ("$a_1 * b$<script src=mathjax.js></script>", "a_1 * b"),
        ("<math alttext='a<img src=x>[b](c)'><mi>a</mi></math>", "a< img src=x>[b] (c)"),
    ],
)
def test_a_formula_stands_once_in_its_sentence_as_tex(formula, tex):
    markup = f"<p>Here {formula} is it."
    assert markdown(markup) == plain(markup) == f"Here ${tex}$ is it."


def test_a_formula_on_its_own_is_displayed():
    assert markdown("<p>So</p><math display=block><mi>x</mi></math>") == "So\n\n$$x$$"


def numbered(row):
    return "".join(row.format(n=n, line=line) for n, line in enumerate(FARE_LINES, 1))


@pytest.mark.parametrize(
    "markup",
    [
        f"<pre><code class=language-python>{numbered('{line}&#10;')}</code></pre>",
        f"<pre class=lang-python><code>{numbered('<span>{line}<br></span>')}</code></pre>",
        f"<pre data-language=python>{numbered('<div>{line}<br></div>')}<button>Copy</button></pre>",
        f"<pre class='brush: python'>{numbered('<span class=linenos>{n}</span>{line}&#10;')}</pre>",
        "<div class=highlight-python><table><tr><td><pre>1\n2\n3\n4\n5</pre>"
        f"<td><pre>{numbered('{line}&#10;')}</pre></table></div>",
        "<pre><code class=language-python><table><tr><td class=rouge-gutter><pre>1\n2</pre>"
        f"<td class=rouge-code><pre>{numbered('{line}&#10;')}</pre></table></code></pre>",
        "<table data-lang=python style=white-space:pre>"
        + numbered("<tr><td class=blob-num><td class=blob-code>{line}&#10;")
        + "</table>",
        "<table><tr><td class=lntd><pre><code>1\n2</code></pre>"
        f"<td><pre><code data-lang=python>{numbered('{line}&#10;')}</code></pre></table>",
        f"<table data-lang=python>{numbered('<tr><td class=blob-num><td class=blob-code>{line}')}",
        f"<pre lang=python>{numbered('<div><i class=select-none>{n}</i>{line}<br></div>')}</pre>",
        f"<code class=language-python>{numbered('{line}&#10;')}</code>",
        "<div class=lang-python><div>1<br>2<br>3<br>4<br>5</div>"
        f"<pre>{numbered('{line}&#10;')}</pre></div>",
        f"<div class=lang-python>{numbered('<pre class=editor-line>{line}<br></pre>')}</div>",
        "<pre><code class=language-python style=display:grid>"
        + numbered("<span class=line>{line}</span>&#10;")
        + "</code></pre>",
        "<div class=language-python style='white-space:pre;font-family:monospace'>"
        + numbered("{line}&#10;")
        + "</div>",
    ],
)
def test_code_is_one_fence_with_its_lines_and_language(markup):
    assert markdown(markup) == f"```python\n{FARE}\n```"
    assert plain(markup) == FARE


def test_a_signature_is_code():
    assert markdown("<dl><dt class='sig py'>fare(<em>*ages</em>)</dl>") == "`fare(*ages)`"


def test_an_exponent_in_code_stays_one():
    assert plain("<p><code>2<sup>31</sup>-1</code><pre>x<sup>2</sup></pre>") == "2^31-1\nx^2"


def test_a_title_does_not_tear_code_apart():
    markup = "<pre><code>a = 1\n\n<b># Fares</b>\n\nb = 2</code></pre>"
    assert markdown(markup, "# Fares") == "```\na = 1\n\n# Fares\n\nb = 2\n```"


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("<ol start=3><li>a<ul><li>b<li>c</ul><li>d</ol>", "3. a\n   - b\n   - c\n4. d"),
        ("<ul><li>a</li><ul><li>b</ul><li>c</ul>", "- a\n  - b\n- c"),
        ("<ol><li>a<li hidden>x<li>b</ol>", "1. a\n2. b"),
        ("<ol type=a start=2><li>x<li>y</ol>", "- b. x\n- c. y"),
        ("<ol style=list-style:upper-roman><li value=4>x</ol>", "- IV. x"),
        ("<ol style=list-style:katakana start=2><li>甲</ol>", "- イ. 甲"),
        ("<ol style=display:table><li>x<li>y</ol>", "1. x\n2. y"),
        ("<ol style=list-style:none><li>（1）申請</ol>", "- （1）申請"),
    ],
)
def test_lists_keep_numbers_and_nesting(markup, text):
    assert markdown(markup) == plain(markup) == text


def test_lists_that_jump_or_count_down_keep_their_numbers():
    shown = parse(READER.render(markdown("<ol reversed><li>c<li>b<li value=7>g</ol>")))
    assert [(ol.attr("start"), ol.text.strip()) for ol in shown.select("ol")] == [
        ("3", "c"),
        ("2", "b"),
        ("7", "g"),
    ]


def test_a_title_in_a_list_keeps_its_number_or_stays_in_the_list():
    steps = "<ol><li><h3>Untie</h3>the line<li><h3>Sound</h3>the horn</ol>"
    assert markdown(steps, "Untie", "Sound") == "# 1. Untie\n\nthe line\n\n# 2. Sound\n\nthe horn"
    assert markdown("<ul><li>Allowed<ul><li>Water</ul></ul>", "Allowed") == "- Allowed\n  - Water"


HEAD = "<tr><th>Pier<th>Time<th>Fare"


@pytest.mark.parametrize(
    ("table", "body"),
    [
        ("<tr><td rowspan=2>N<td>am<td>6<tr><td>pm<td>9", [["N", "am", "6"], ["N", "pm", "9"]]),
        ("<tr><td>N<td rowspan=0>am<td>6<tr><td>S<td>9", [["N", "am", "6"], ["S", "am", "9"]]),
        ("<tr><td>N<td colspan=2>shut<tr><td>S<td><td>4", [["N", "shut", "shut"], ["S", "", "4"]]),
        ("<tr><td>N<td hidden>x<td>am<td>6<tr hidden><td>S<td>pm<td>9", [["N", "am", "6"]]),
        ("<tr><td><h3>Weekly</h3><td><b>a|b</b><td>6", [["Weekly", "a|b", "6"]]),
        ("<tr><td>N<td><table><tr><td>up<td>4</table><td>6", [["N", "up 4", "6"]]),
        ("<tr><td>N<td><svg aria-label=Yes></svg><td><ol><li>six</ol>", [["N", "Yes", "1. six"]]),
        (
            "<tr><td>N<td><i class='fa fa-check'></i><td><i class='fa fa-times'></i>"
            "<tr><td>S<td><span title=Soon></span><td><input value=4>"
            "<tr><td>E <i title=Help></i><td><input type=checkbox checked><td><i class=fa-x></i>",
            [["N", "✓", "✗"], ["S", "Soon", "4"], ["E", "☑", ""]],
        ),
        (
            f"<tr><td>N<td rowspan=2>{'a' * 450}<td>6<tr><td>S<td>9",
            [["N", "a" * 450, "6"], ["S", "〃", "9"]],
        ),
        ("<tr><td>N<td>$<td>6<tr><td>S<td>€<td>%", [["N", "$", "6"], ["S", "€", "%"]]),
    ],
)
def test_every_value_stands_under_its_own_header(table, body):
    markup = f"<table>{HEAD}{table}</table>"
    assert rows(markup, "Weekly") == [["Pier", "Time", "Fare"], *body]
    assert plain(markup, "Weekly").split("\n")[1:] == [f"| {' | '.join(row)} |" for row in body]


def test_signs_in_columns_of_their_own_join_their_numbers():
    markup = (
        "<table><tr><td><td colspan=3>2023<td colspan=2>2022"
        "<tr><td>Sales<td>$<td>1,200<td><td>$<td>900"
        "<tr><td>Loss<td colspan=2>(45<td>)<td><td>12</table>"
    )
    assert rows(markup) == [
        ["", "2023", "2022"],
        ["Sales", "$1,200", "$900"],
        ["Loss", "(45)", "12"],
    ]


def test_a_table_by_display_is_a_table():
    style = "<style>.t{display:table}.t>p{display:table-row}.t span{display:table-cell}</style>"
    body = "<p><span>Tea</span><span>3</span><p><span>Cake</span><span>4</span>"
    assert rows(f"{style}<div class=t>{body}</div>")[1:] == [["Tea", "3"], ["Cake", "4"]]


def test_a_label_in_a_layout_table_stays_with_its_text():
    markup = "<table><tr><td><p>☐<td><p>Pay in advance.</table>"
    assert markdown(markup) == "☐ Pay in advance."


def test_a_table_with_no_header_is_given_none():
    assert rows("<table><tr><td>Length<td>31 m<tr><td>Beam<td>8 m</table>") == [
        ["", ""],
        ["Length", "31 m"],
        ["Beam", "8 m"],
    ]


def test_a_first_row_that_looks_like_a_header_is_one():
    assert (
        rows("<table><tr><td><b>Pier</b><td><b>Boat</b><tr><td>N<td>Tern</table>")[0][0] == "Pier"
    )
    assert rows("<table><tr><td><td>Sat<td>Sun<tr><td>Tern<td>yes<td>no</table>")[0][1] == "Sat"


def test_a_table_by_roles_is_a_table():
    def row(role, *cells):
        return "<div role=row>" + "".join(f"<div role={role}>{c}</div>" for c in cells) + "</div>"

    markup = f"<div role=table>{row('columnheader', 'A', 'B')}{row('cell', 1, 2)}</div>"
    assert rows(markup) == [["A", "B"], ["1", "2"]]


def test_a_table_that_lays_the_page_out_is_no_table():
    text = "The ferry leaves the north pier twice a day and takes about forty minutes."
    markup = f"<table><tr><td>Logo<td>Search<tr><td>Menu<td><h1>Guide</h1>{text}</table>"
    assert markdown(markup, "Guide") == f"Logo Search\n\nMenu\n\n# Guide\n\n{text}"


def test_spans_cannot_make_a_table_huge():
    cells = "".join(f"<td rowspan=9999 colspan=999>c{n}" for n in range(300))
    assert len(markdown(f"<table><tr>{cells}{'<tr><td>x' * 300}</table>")) < 10_000


def test_markdown_keeps_links_images_emphasis_and_quotations_and_plain_text_has_no_address():
    markup = (
        "<p>See <a href=../times>times</a>, <code>--night</code>, <b>not</b> <i>late</i> "
        "<a href='java\tscript:go()'>go</a>"
        "<blockquote><p><img src='data:,' data-src=/a.png alt=Pier>"
    )
    assert markdown(markup, url="https://ferry.example/a/b") == (
        "See [times](https://ferry.example/times), `--night`, **not** *late* go\n\n"
        "> ![Pier](https://ferry.example/a.png)"
    )
    assert plain(markup) == "See times, --night, not late go\nPier"
    assert "(../times)" in markdown(markup, url="file:///home/someone/page.html")


def test_words_and_numbers_are_not_escaped_without_need():
    assert markdown("<p>1.5 oz<p>#1 max_age and _this_") == "1.5 oz\n\n#1 max_age and \\_this\\_"


def test_words_side_by_side_stay_on_a_line_and_apart():
    markup = "<p><a href=a>Home</a><a href=b>News</a><p style=display:flex>Only<b>6</b>euros"
    assert plain(markup) == "Home News\nOnly 6 euros"


def test_emphasis_in_japanese_is_markdown_that_renders():
    text = markdown("<p>明日は<b>北の港</b>と<b>「南の港」</b>です")
    assert text == "明日は**北の港**と「**南の港**」です"
    assert len(parse(READER.render(text)).select("strong")) == 2


def test_a_link_around_a_card_is_written_once_on_its_title():
    card = "<a href=/a><div>May 1</div><h3>New boat</h3><p>It is blue.</p></a>"
    assert markdown(card, "New boat") == "May 1\n\n# [New boat](/a)\n\nIt is blue."


def test_a_title_has_no_edit_link_or_permalink_sign():
    markup = (
        "<h2><a href=#h>History</a><a class=headerlink href=#h>¶</a></h2>"
        "<span class=mw-editsection>[<a href=/edit>edit</a>]</span><p>Text"
    )
    assert markdown(markup, "History") == "# History\n\nText"


def test_a_snapshot_gives_the_markdown_of_its_original():
    original = parse_page("<h1><a href=/a>A</a></h1><a href=b>B</a><a href=c>C</a><img src=d.png>")
    frozen = parse_page(freeze(original).data)
    texts = {analyze(page, "tags").markdown() for page in (original, frozen)}
    assert texts == {"# [A](/a)\n\n[B](b) [C](c)![](d.png)\n"}


def test_a_term_stays_with_its_definition():
    assert markdown("<dl><dt>Beam<dd>8 m<dt>Crew<dd>5</dl>") == "**Beam**  \n8 m\n\n**Crew**  \n5"


@pytest.mark.parametrize("opening", ["<ul><li>w ", "<blockquote>w ", "<b><i>w ", "<pre><span>w "])
def test_deep_nesting_loses_no_word(opening):
    text = markdown(opening * 1000)
    assert text.count("w") == 1000
    assert "<" not in text


def nasty_inline(chance, depth):
    signs = [*"ab1 .)(#*_-+=>[]!`~|\\&;:$港「」", "&lt;", "&shy;", "&amp;lt;", "img src=x>", "<br>"]
    if not depth or chance.random() < 0.5:
        return "".join(chance.choices(signs, k=chance.randint(1, 3)))
    tag = chance.choice("b i a code sup sub del span math".split())
    inner = "".join(nasty_inline(chance, depth - 1) for _ in range(chance.randint(1, 3)))
    return f"<{tag} href=/to>{inner}</{tag}>"


@pytest.mark.parametrize(
    "around", ["<p>{}", "<ul><li>{}</ul>", "<table><tr><th>A<th>B<tr><td>{}<td>z"]
)
def test_a_pages_text_never_becomes_markup(around):
    allowed = {"strong", "em", "a", "code", "s", "br", "p", "pre", "thead", "tbody"}
    allowed |= set(re.findall(r"<(\w+)", around))
    for seed in range(300):
        chance = random.Random(seed)
        inline = "".join(nasty_inline(chance, 2) for _ in range(4))
        text = markdown(around.format(f"x {inline}"))
        shown = parse(READER.render(text))
        assert {element.tag for element in shown.select("body *")} <= allowed, (inline, text)
        assert {link.attr("href") for link in shown.select("a")} <= {"/to"}, (inline, text)
        assert [row[-1] for table in shown.tables() for row in table[1:]] in ([], ["z"]), (
            inline,
            text,
        )
