"""Generated pages of nonsense words, for what the corpora lack: Japanese, cards, menus, sidebars.

They are trained on and never scored.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from random import Random

from midashi.page import IMAGE, Page, parse_page
from midashi.structure import Heading, Structure

KANJI = "会社案内製品情報利用方法環境活動採用研究開発地域文化教育健康相談予約料金交通施設歴史計画"
KANA = ("の", "は", "を", "に", "と", "が", "で", "から", "して", "できる")
ENDINGS = ("です。", "ます。", "しました。", "ください。", "である。")
SMALL_WORDS = ("the", "of", "and", "to", "is", "in", "that", "we", "for", "with", "are", "by")

# Ways to set a title, from the highest rank to the lowest: markup around it, and a text pattern.
BANNER = "banner"
LOOKS = (
    ("<h2>", "</h2>"),
    ('<div class="xl">', "</div>"),
    (BANNER, ""),
    ("<h3>", "</h3>"),
    ('<div class="lg">', "</div>"),
    ('<p class="bar">', "</p>"),
    ("<p><b>", "</b></p>"),
)
PLAIN = ("<p>", "</p>")
PATTERNS = {
    "ja": ("第{n}章　{}", "{n}．{}", "■{}", "◆ {}", "【{}】", "●{}", "＜{}＞", "（{n}）{}", "▼{}"),
    "en": ("Part {n}: {}", "{n}. {}", "§ {n} {}", "{}:"),
}
STYLE = """<style>body {{ font: {size}px sans-serif }}
.xl {{ font-size: 1.6em; font-weight: {weight} }}
.lg {{ font-size: 1.15em; font-weight: {weight} }} .bar {{ background: #dde; font-weight: bold }}
.sm {{ font-size: {small}em; color: {grey} }}
.row {{ display: flex; font-weight: {menu} }}</style>"""


def drills(count: int) -> Iterator[tuple[Page, Structure]]:
    for seed in range(count):
        drill = _Drill(seed)
        page = parse_page(drill.markup().encode())
        assert len(page.text) == drill.length
        yield page, Structure(headings=tuple(sorted(drill.headings, key=lambda each: each.span)))


class _Drill(Random):
    def markup(self) -> str:
        self.parts, self.length, self.headings = [], 0, []
        self.japanese, self.modern = self.random() < 0.55, self.random() < 0.55
        self.wrapped = self.choice(("", "", "with its parts", "without its parts"))
        style = STYLE.format(
            size=self.choice((13, 14, 16)),
            weight=self.choice((500, 700, 700)),
            small=self.choice((0.8, 0.9, 1)),
            grey=self.choice(("#666", "#888", "#000")),
            menu=self.choice((400, 700)),
        )
        name, label = self.phrase(), self.choice(("{}：", "【{}】", "［{}］", "[{}]", "＜{}＞"))
        self.labels = [label.format(self.word()) for _ in range(self.randint(2, 3))]
        self.add(f'<meta charset="utf-8"><title>{name}</title>{style}')
        with self.region("nav"):
            self.menu()
        regions = [lambda: self.main(name), self.sidebar]
        for region in self.sample(regions, 2):
            region()
        with self.region("footer"):
            self.menu()
            self.add('<div class="sm">', f"© 20{self.randint(10, 25)} {self.phrase()}", "</div>")
        return "".join(self.parts)

    def add(self, opening: str, text: str = "", closing: str = "") -> None:
        self.parts += opening, text.replace(IMAGE, ""), closing
        self.length += len("".join(text.split()))

    @contextmanager
    def region(self, tag: str) -> Iterator[None]:
        tag = tag if self.modern else "div"
        self.add(f"<{tag}>")
        yield
        self.add(f"</{tag}>")

    @contextmanager
    def heading(self, look: tuple[str, str], text: str, kind: str = "title") -> Iterator[None]:
        start = self.length
        if look[0] == BANNER:
            self.add(f'<div><img alt="{text}" {look[1]}>', IMAGE, "</div>")
        else:
            self.add(look[0], text, look[1])
        span = start, self.length
        yield
        self.headings.append(Heading(span, (start, self.length), kind))

    def word(self) -> str:
        if self.japanese:
            return "".join(self.choices(KANJI, k=self.randint(2, 4)))
        syllables = self.randint(1, 4)
        return "".join(self.choice("bcdfglmnprst") + self.choice("aeiou") for _ in range(syllables))

    def phrase(self, longest: int = 4) -> str:
        words = [self.word() for _ in range(self.randint(1, longest))]
        if self.japanese:
            return self.choice(("の", "と", "・", "")).join(words) + self.choice(
                ("", "", "について")
            )
        return self.choice((str.title, str.capitalize))(" ".join(words))

    def sentences(self, most: int = 4) -> str:
        def sentence() -> str:
            joints = self.choices(KANA if self.japanese else SMALL_WORDS, k=self.randint(2, 8))
            if self.japanese:
                return "".join(self.word() + j for j in joints) + self.word() + self.choice(ENDINGS)
            return " ".join(f"{self.word()} {j} {self.word()}" for j in joints).capitalize() + ". "

        return "".join(sentence() for _ in range(self.randint(1, most)))

    def date(self) -> str:
        month, day, year = self.randint(1, 12), self.randint(1, 28), self.randint(2001, 2026)
        name = self.choice(("March", "June", "Oct"))
        local = f"{year}年{month}月{day}日" if self.japanese else f"{day} {name} {year}"
        return local if len(self.parts[0]) % 3 else f"{year}/{month:02}/{day:02}"

    def entries(self, look: tuple[str, str], pattern: str = "{}", long: bool = False) -> None:
        for number in range(1, self.randint(3, 7)):
            text = self.sentences(1) if long and self.random() < 0.6 else self.phrase(3)
            with self.heading(look, pattern.format(text, n=number), "item"):
                pass

    def menu(self) -> None:
        tags = self.choice((("div", ""), ("ul", "<li>")))
        self.add(f'<{tags[0]} class="row">')
        self.entries((f'{tags[1]}<a href="/">', "</a> "))
        self.add(f"</{tags[0]}>")

    def sidebar(self) -> None:
        look = self.choice((*LOOKS[3:], PLAIN, (BANNER, "width=150 height=24")))
        tags = self.choice((("<ul>", "<li>", "</ul>"), ("<p>", "", "</p>")))
        with self.region("aside"):
            for _ in range(self.randint(0, 3)):
                self.add("<div>")
                with self.heading(look, self.phrase(2)):
                    self.add(tags[0])
                    self.entries((f'{tags[1]}<a href="/">', "</a><br>"))
                    self.add(tags[2])
                self.add("</div>")

    def main(self, name: str) -> None:
        depth = self.choice((1, 2, 2, 3))
        looks = [LOOKS[index] for index in sorted(self.sample(range(len(LOOKS)), depth))]
        size = f"width={self.randint(160, 700)} height={self.randint(20, 60)}"
        looks = [(BANNER, size) if look[0] == BANNER else look for look in looks]
        patterns = ["{}"] * depth
        if self.random() < (0.25 if self.modern else 0.7):
            known = PATTERNS["ja" if self.japanese else "en"]
            patterns = [known[index] for index in sorted(self.sample(range(len(known)), depth))]
            bare = self.choice((PLAIN, ("", "<br>"), LOOKS[-1]))
            looks = self.choice((looks, [bare] * depth, [looks[0], bare, bare][:depth]))
        levels = list(zip(looks, patterns, strict=True))
        top = self.choice((("<h1>", "</h1>"), ('<center><font size="6">', "</font></center>")))
        with self.region("main"), self.heading(top, name):
            self.detail(self.choice((0, 0, 1, 2, 4, 4)))
            self.sections(levels)

    def sections(self, levels: list[tuple[tuple[str, str], str]]) -> None:
        (look, pattern), *lower = levels
        detail = self.choice((0, 0, 0, 1, 2, 3)) if not lower else 0
        for number in range(1, self.randint(3, 5)):
            self.add("<div>" * bool(self.wrapped))
            with self.heading(look, pattern.format(self.phrase(), n=number)):
                self.detail(detail)
                divided = lower and self.random() < 0.6
                if not divided or self.random() < 0.5:
                    self.body()
                self.add("</div>" * (self.wrapped == "without its parts"))
                if divided:
                    self.sections(lower)
            self.add("</div>" * (self.wrapped == "with its parts"))

    def detail(self, kind: int) -> None:
        """A line under a title that is none itself: a date, a byline or a price."""
        author = f"文：{self.word()}" if self.japanese else f"By {self.phrase(2)}"
        stamp = "更新日：" if self.japanese else self.choice(("Last updated: ", "Effective "))
        if text := ("", self.date(), author, f"${self.randint(5, 900)}", stamp + self.date())[kind]:
            look = LOOKS[-1] if kind == 4 else ('<div class="sm">', "</div>")
            self.add(look[0], text, look[1])

    def body(self) -> None:
        kind = self.choices(
            ("prose", "list", "photo", "leads", "cards", "more", "fields"),
            (8, 3, 2, 2, 1, 1, 3 * self.japanese),
        )[0]
        if kind != "list" or self.random() < 0.5:
            for _ in range(self.randint(1, 2)):
                self.add("<p>", self.sentences(), "</p>")
        if kind == "list" and self.modern:
            self.add("<ul>")
            self.entries(("<li>", "</li>"), long=True)
            self.add("</ul>")
        elif kind == "list":
            self.add("<p>")
            self.entries(("", "<br>"), "・{}" if self.japanese else "- {}", long=True)
            self.add("</p>", f"※{self.sentences(1)}" * self.japanese, "<br>")
        elif kind == "photo":
            size = f"width={self.randint(80, 400)} height={self.randint(80, 300)}"
            self.add(f'<div><img alt="{self.phrase()}" {size}>', IMAGE, "</div>")
            self.add('<div class="sm">', self.phrase(6), "</div>")
        elif kind == "leads":
            stop = "：" if self.japanese else self.choice(".:")
            for _ in range(self.randint(2, 4)):
                with self.heading(("<p><b>", "</b> "), self.phrase(3) + stop):
                    self.add("", self.sentences(), "</p>")
        elif kind == "fields":
            for label in self.labels:
                with self.heading(("<b>", "</b> "), label):
                    self.add("", self.choice((self.phrase(), self.sentences(2))), "<br>")
        elif kind == "cards":
            self.cards()
        elif kind == "more":
            more = (
                ("詳しくはこちら", "ページの先頭へ戻る")
                if self.japanese
                else ("Read more", "Back to top")
            )
            self.add('<p><a href="#">', self.choice(more), "</a></p>")

    def cards(self) -> None:
        look = self.choice((("<h4>", "</h4>"), ('<div><a href="/"><b>', "</b></a></div>")))
        detail = self.randint(0, 3)
        self.add("<div>")
        for _ in range(self.randint(2, 4)):
            self.add("<div>")
            with self.heading(look, self.phrase(5)):
                self.detail(detail)
                self.add("<p>", self.sentences(2), "</p>")
            self.add("</div>")
        self.add("</div>")
