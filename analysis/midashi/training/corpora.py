"""The labelled pages behind the shipped model, and what each teaches."""

from collections.abc import Iterator
from copy import copy
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np
from msgspec.structs import replace

from midashi.errors import MidashiError
from midashi.page import Page, parse_page, read_page
from midashi.page.document import page_text, parse_document
from midashi.structure import Structure
from midashi.systems.learned.arrays import PageArrays
from midashi.systems.learned.content.fit import with_content_spans
from midashi.training.comments import commented_gold
from midashi.training.weak_labels import authors_outline, believable_titles

LABELS = Path(__file__).with_name("labels")
"""Our own labels, a page a line. The other corpora bring theirs."""
WRITTEN = Path(__file__).with_name("pages")
"""Pages that were written to be trained on, with their labels in comments."""
CORPORA = ("content-2026", "headings-2018", "headings-2007", "hierarchy", "records", "segments")
HELD_OUT_SHARE = 5


class _Facts(msgspec.Struct):
    site: str
    text_sha256: str
    source: str = ""
    language: str = "en"
    title: str = ""


class LabelledPage(NamedTuple):
    corpus: str
    path: Path
    site: str
    language: str
    text_sha256: str
    gold: Structure

    @property
    def is_held_out(self) -> bool:
        """By the site's name alone, so that a site is on one side in every corpus."""
        number = int.from_bytes(sha256(self.site.encode()).digest()[:4])
        return number % HELD_OUT_SHARE == 0 and self.corpus != "written"

    def read(self) -> Page:
        page = read_page(self.path)
        if page.text_sha256 != self.text_sha256:
            raise MidashiError(f"{self.path} is not the page that was labelled.")
        return page


class Version(NamedTuple):
    """One form of a page, with the labels that it teaches and the weight of each set of them."""

    arrays: PageArrays
    golds: list[tuple[Structure, float]]


def labelled_pages(corpora: Path) -> Iterator[LabelledPage]:
    def labelled(corpus: str, labels: bytes, path: Path | None = None) -> LabelledPage:
        facts = msgspec.json.decode(labels, type=_Facts)
        gold = msgspec.json.decode(labels, type=Structure)
        path = path or corpora / facts.source
        return LabelledPage(corpus, path, facts.site, facts.language, facts.text_sha256, gold)

    for file in sorted(LABELS.glob("*.jsonl")):
        yield from (labelled(file.stem, row) for row in file.read_bytes().splitlines())
    for file in sorted(WRITTEN.glob("*/*.html")):
        document = parse_document(file.read_bytes())
        key, gold = sha256(page_text(document).encode()).hexdigest(), commented_gold(document)
        yield LabelledPage("written", file, file.stem, file.parent.name, key, gold)
    for corpus in CORPORA:
        for file in sorted((corpora / corpus).glob("*/gold.json")):
            yield labelled(corpus, file.read_bytes(), file.with_name("page.html"))


def versions(source: LabelledPage, page: Page) -> Iterator[Version]:
    """The page itself, and then its copies. Weights favour the conventions of `today`."""
    arrays, gold = PageArrays(page), source.gold
    match source.corpus:
        case "hierarchy":  # Only scored: its stand-ins for heading tags are recognisable.
            yield Version(arrays, [])
        case "content-2026":
            gold = with_content_spans(page, gold)
            yield Version(arrays, [(gold, 1), (authors_outline(page, gold), 0.2)])
        case "headings-2018" | "headings-2007":
            gold = believable_titles(page, gold)
            yield Version(arrays, [(gold, 0.8)])
            yield from _without_heading_tags(arrays, gold, 0.4)
        case "all-layers":  # No other corpus shows all the repeats of old pages.
            yield Version(arrays, [(gold, 2), (gold.only("repeats"), 3)])
        case "records":
            yield Version(arrays, [(gold, 3)])
        case "more-repeats":  # Its titles are those of `today`, which has taught them.
            yield Version(
                arrays, [(Structure(repeats=gold.repeats), 0.4), (gold.only("headings"), 0.2)]
            )
        case "segments":
            yield Version(arrays, [(gold, 2.5)])
        case "written":
            yield Version(arrays, [(gold, 1.3)])
        case _:
            if source.corpus == "more-titles" and "content-2026" in source.path.parts:
                gold = replace(gold, content=None)  # That corpus's own gold teaches it.
            weight = 2 if source.language == "ja" else 1  # They are far fewer.
            yield Version(arrays, [(gold, weight)])
            yield from _without_heading_tags(arrays, gold, 0.2 * weight)
            bare = parse_page(page.source)  # Crawlers store no linked stylesheets.
            if gold.visible and bare.looks != page.looks:
                yield Version(PageArrays(bare), [(gold, 0.4 * weight)])


def _without_heading_tags(arrays: PageArrays, gold: Structure, weight: float) -> Iterator[Version]:
    if gold.headings and arrays.lines.rank.any():
        arrays = copy(arrays)
        arrays.lines = copy(arrays.lines)
        arrays.lines.rank = np.zeros_like(arrays.lines.rank)
        yield Version(arrays, [(replace(gold.only("headings"), titles_only=True), weight)])
