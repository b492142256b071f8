"""Chunks are never too long, seldom tiny, and lose nothing."""

import random
import re
from itertools import count, pairwise

import pytest
from markdown_it import MarkdownIt
from turbohtml import parse

from midashi import Analysis, analyze
from midashi.page import parse_page
from midashi.structure import Content, Heading, Structure
from midashi.systems import load_system

READER = MarkdownIt().enable(["table", "strikethrough"])


def all_main(markup):
    page = parse_page(markup, url="https://ferry.example/guide")
    headings = load_system("tags")(page).headings
    return Analysis(page, Structure(headings=headings, content=(Content(span=(0, 10**6)),)))


def texts(markup, size, **options):
    return [chunk.text for chunk in all_main(markup).chunks(size, **options)]


def test_a_chunk_says_where_it_stands():
    analysis = all_main(
        f"<title>Ferry</title><h1>Guide</h1><p>{'a ' * 20}<h2>Fares</h2>{'b ' * 20}"
    )
    _, chunk = analysis.chunks(60)
    assert (chunk.url, chunk.title) == ("https://ferry.example/guide", "Ferry")
    assert (chunk.path, chunk.main) == (("Guide", "Fares"), True)
    assert analysis.page.quote(chunk.span) == "Fares" + " b" * 20


def test_tiny_sections_join_only_under_a_shared_parent():
    long = "<p>" + "word " * 30
    markup = (
        f"<h1>T</h1><h2>A</h2><h3>a1</h3>x<h3>a2</h3>y<h2>B</h2><h3>b1</h3>{long}<h3>b2</h3>{long}"
    )
    chunks = all_main(markup).chunks(200)
    assert [chunk.path for chunk in chunks] == [("T", "A"), ("T", "B", "b1"), ("T", "B", "b2")]
    assert chunks[0].text == "# T\n\n## A\n\n### a1\n\nx\n\n### a2\n\ny"


def test_a_long_section_keeps_its_path_beside_untitled_text():
    chunks = all_main(f"<p>May 1<h1>Guide</h1><p>{'word ' * 20}").chunks(200)
    assert [chunk.path for chunk in chunks] == [(), ("Guide",)]


def test_a_long_section_splits_at_paragraphs_and_then_at_sentences():
    markup = (
        "<p>Boats leave at nine. They are blue.<p>Dogs are free. Cats pay. Bicycles are tied up."
    )
    assert texts(markup, 40) == [
        "Boats leave at nine. They are blue.",
        "Dogs are free. Cats pay.",
        "Bicycles are tied up.",
    ]
    japanese = ["船は北の桟橋から出ます。", "島までは四十分です。"]
    assert texts("<p>" + "".join(japanese), 20) == japanese


def test_a_table_splits_between_rows_and_repeats_its_header():
    body = "".join(f"<tr>{'<td rowspan=40>North' * (n == 0)}<td>Boat {n}" for n in range(40))
    chunks = texts(f"<h1>Boats</h1><table><tr><th>Pier<th>Name{body}</table>", 120)
    tables = [parse(READER.render(text)).select_one("table").rows() for text in chunks]
    assert len(tables) > 5
    assert all(table[0] == ["Pier", "Name"] for table in tables)
    assert [row for table in tables for row in table[1:]] == [
        ["North", f"Boat {n}"] for n in range(40)
    ]


def test_split_code_and_lists_keep_their_fences_and_numbers():
    code = "<pre><code class=language-py>" + "if a:\n    go()\n" * 3 + "</code></pre>"
    assert texts(code, 26) == ["```py\nif a:\n    go()\n```"] * 3
    assert texts("<ol><li>untie it<li>sound it<li>leave it</ol>", 24) == [
        "1. untie it\n2. sound it",
        "3. leave it",
    ]


def test_an_address_that_leaves_no_room_is_dropped_and_its_text_kept():
    assert texts(f"<p>See <a href=/{'x' * 200}>the times</a> today.", 50) == [
        "See the times today."
    ]


def test_the_size_can_be_in_tokens():
    chunks = texts("<p>" + "One two three four. " * 9, 12, length=lambda text: len(text.split()))
    assert chunks == [("One two three four. " * 3).strip()] * 3


def test_the_main_flag_and_the_main_option_agree():
    page = parse_page("<p>Menu<h1>Guide</h1><p>Text<p>Share<p>More<p>Footer")
    content = (Content(span=(4, 13)), Content(span=(18, 22)))
    analysis = Analysis(page, Structure(headings=(Heading(span=(4, 9)),), content=content))
    assert [(chunk.text, chunk.main) for chunk in analysis.chunks()] == [
        ("Menu", False),
        ("# Guide\n\nText", True),
        ("Share", False),
        ("More", True),
        ("Footer", False),
    ]
    assert analysis.markdown(main=True) == "# Guide\n\nText\n\nMore\n"
    assert [chunk.text for chunk in analysis.chunks(main=True)] == ["# Guide\n\nText\n\nMore"]
    assert [(s.text, s.main) for s in analysis.sections(main=True)] == [("Text\nMore", True)]


def test_the_main_content_does_not_tear_a_table_or_code():
    page = parse_page("<table><tr><th>A<th>B<tr><td>1<td>2</table><p>Text<pre>a\nb\nc\nd\ne</pre>")
    analysis = Analysis(page, Structure(content=(Content(span=(1, 2)), Content(span=(3, 9)))))
    assert analysis.markdown(main=True) == "| A | B |\n| --- | --- |\n| 1 | 2 |\n\nText\n"
    assert [chunk.main for chunk in analysis.chunks()] == [True, False]


class RandomPage:
    """Markup whose visible words are w0x, w1x and so on, in order. Hidden ones are `secret`."""

    INLINE = "b i a code sup sub del span q".split()
    BLOCKS = "p div blockquote h2 h3 pre section dd dt".split()

    def __init__(self, seed):
        self.random, self.numbers = random.Random(seed), count()
        self.markup = "<!doctype html><body>" + "".join(self.block(3) for _ in range(6))
        self.words = [f"w{n}x" for n in range(next(self.numbers))]

    def some(self, make, most):
        return "".join(make() for _ in range(self.random.randint(1, most)))

    def word(self):
        sign = self.random.choice([*"   *_|#[]`~\\。「」:", "&lt;", ". ", "<br>", "\n", " 港 "])
        return f"w{next(self.numbers)}x{sign} "

    def inline(self, depth):
        kind = self.random.random()
        if kind < 0.5 or not depth:
            return self.some(self.word, 6)
        if kind < 0.6:
            return self.random.choice(["<span hidden>secret</span>", "<img src=a.png alt=A>"])
        tag = self.random.choice(self.INLINE)
        return f"<{tag} href=/to>{self.some(lambda: self.inline(depth - 1), 2)}</{tag}>"

    def block(self, depth):
        def inner():
            return self.block(depth - 1) if self.random.random() < 0.3 else self.inline(2)

        def cell():
            spans = self.random.choice(["", "", "", " rowspan=2", " colspan=2"])
            return f"<{self.random.choice(['td', 'td', 'th'])}{spans}>{inner()}"

        kind = self.random.random()
        if not depth:
            return f"<p>{self.inline(2)}</p>"
        if kind < 0.2:
            tag = self.random.choice(["ul", "ol"])
            return f"<{tag}>{self.some(lambda: '<li>' + inner(), 3)}</{tag}>"
        if kind < 0.4:
            return f"<table>{self.some(lambda: '<tr>' + self.some(cell, 3), 3)}</table>"
        tag = self.random.choice(self.BLOCKS)
        return f"<{tag}>{self.some(inner, 3)}</{tag}>"


def first_uses(text):
    """Headers and spanning cells are repeated."""
    return list(dict.fromkeys(re.findall(r"w\d+x|secret", text)))


def shown(markdown):
    return parse(READER.render(markdown)).text


@pytest.mark.parametrize("seed", range(100))
def test_every_visible_word_is_in_every_format_in_order(seed):
    made = RandomPage(seed)
    analysis = analyze(made.markup, "learned" if seed % 2 else "tags")
    size = made.random.choice([30, 80, 200, 1000])
    chunks, sections = analysis.chunks(size), analysis.sections()
    assert first_uses(shown(analysis.markdown())) == made.words
    assert first_uses(" ".join(shown(chunk.text) for chunk in chunks)) == made.words
    assert first_uses(" ".join(" ".join([*s.path, s.text]) for s in sections)) == made.words
    assert first_uses(" ".join(analysis.to_xml().itertext())) == made.words
    assert all(0 < len(chunk.text) <= size for chunk in chunks)
    assert all(a.span[0] <= b.span[0] for a, b in pairwise(chunks))
    spanned = "".join(analysis.page.text[slice(*chunk.span)] for chunk in chunks)
    assert [word for word in first_uses(spanned) if word != "secret"] == made.words


def test_values_keep_their_column_where_the_header_leaves_no_room():
    header = "<tr><th>Pier<th>First boat<th>Last boat<th>Adult fare<th>Child fare"
    markup = f"<table>{header}<tr><td>North<td><td>22:00<td>6<td></table>"
    assert "Pier: North  \nLast boat: 22:00  \nAdult fare: 6" in "\n".join(texts(markup, 100))
