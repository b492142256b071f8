"""The labelled pages behind the shipped model, their folds, and the copies that it learns from."""

from collections.abc import Iterator
from dataclasses import replace
from hashlib import sha256
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import msgspec
from msgspec.structs import replace as changed

from midashi.page import Page, parse_page, read_page
from midashi.scoring.spans import Coverage
from midashi.structure import Heading, Span, Structure
from midashi.systems.learned.arrays import HEADING_RANKS
from midashi.systems.repeats.labels import look_of
from midashi.systems.scopes import ranked_scopes
from midashi.systems.tags import TAGS
from tests.benchmarks.real_pages import labelled_pages

FOLDS = 5
CORPORA = ("headings-2018", "headings-2007", "hierarchy", "records", "segments")
STAND_IN = b'<div style="display:'
RECAST = "hierarchy, recast"
"""Its former headings as paragraphs with a class, to show that only their look counts."""
OUTSIDE = 5
WEIGHTS = {"headings-2018": 1.4}
"""It is the smaller corpus of headings, and the more carefully labelled."""


class Source(NamedTuple):
    corpus: str
    """One of `CORPORA`, `RECAST`, `real-ja` or `real-en`."""
    path: Path
    site: str
    gold: Structure

    @property
    def fold(self) -> int:
        """By the site's name alone, so that a site is in one fold in every corpus."""
        return int.from_bytes(sha256(self.site.encode()).digest()[:4]) % FOLDS

    def page(self) -> Page:
        if self.corpus != RECAST:
            return read_page(self.path)
        markup = self.path.read_bytes()
        page = parse_page(markup.replace(STAND_IN, b'<div class="recast" ' + STAND_IN[5:]))
        boxes = [changed(box, tag="p") if box.classes == "recast" else box for box in page.boxes]
        return replace(page, boxes=boxes)


def sources(corpora: Path) -> Iterator[Source]:
    for corpus in CORPORA:
        for file in sorted((corpora / corpus).glob("*/gold.json")):
            labels = msgspec.json.decode(file.read_bytes())
            gold = msgspec.convert(labels, Structure)
            yield Source(corpus, file.with_name("page.html"), labels["site"], gold)
            if corpus == "hierarchy":
                yield Source(RECAST, file.with_name("page.html"), labels["site"], gold)
    for path, site, language, gold in labelled_pages(corpora):
        yield Source(f"real-{language}", path, site, gold)


def lessons(source: Source, page: Page) -> Iterator[tuple[Page, Structure, float]]:
    """The versions of a page to learn from, each with its gold and weight.

    `hierarchy` is only tested on: its stand-ins for heading tags are recognisable. Its lesson comes
    from our own copies without heading tags, which keep their classes.
    """
    gold = source.gold
    if source.corpus.startswith("hierarchy"):
        return
    if gold.titles_only:
        titles = _with_authors_scopes(page, gold)
        outer = _titles_outside(page, gold)
        scored = (*_telling_lines(page, gold), *(title.span for title in outer))
        titles = tuple(sorted(titles + outer, key=lambda title: title.span))
        gold = changed(gold, headings=titles, scored=scored)
    weight = WEIGHTS.get(source.corpus, 1.0)
    yield page, gold, weight
    if not gold.headings:
        return
    gold = changed(gold, repeats=None, segments=None, titles_only=True)
    if any(line.heading_tag for line in page.lines):
        yield _without_heading_tags(page), gold, 0.4 * weight


def _titles_outside(page: Page, gold: Structure) -> tuple[Heading, ...]:
    """The h1 to h6 after the main text: sidebar and footer titles, which it does not govern."""
    start, end = gold.scored[-1][1], len(page.text)
    tagged = [title.span for title in TAGS(page).headings if title.span[0] >= start][:OUTSIDE]
    scopes = ranked_scopes(tagged, end, [0] * len(tagged))
    return tuple(map(Heading, tagged, scopes))


def _telling_lines(page: Page, gold: Structure) -> tuple[Span, ...]:
    """The lines whose labels, or lack of them, can be believed.

    Images could not be labelled, and a short h1 to h6 without a label was most often overlooked.
    Menus were not labelled either, but a link amid its like is surely no title.
    """
    titles = Coverage(title.span for title in gold.headings)
    lines, labelled = [line for line in page.lines if not line.separator], Coverage(gold.scored)
    alike = [False, *(look_of(a) == look_of(b) for a, b in pairwise(lines)), False]
    return tuple(
        line.span
        for line, amid in zip(lines, map(all, pairwise(alike)), strict=True)
        if (
            not line.image
            and labelled.holds_half_of(line.span)
            and (titles.holds_half_of(line.span) or not line.heading_tag or len(line.text) > 80)
        )
        or (line.link and not line.heading_tag and (amid or line.image))
    )


def _with_authors_scopes(page: Page, gold: Structure) -> tuple[Heading, ...]:
    """Scopes for the titles in h1 to h6, by those ranks, if most titles are."""
    titles = gold.headings
    tags = [
        page.lines[lines[0]].heading_tag if (lines := page.lines_in(title.span)) else ""
        for title in titles
    ]
    tagged = [title.span for title, tag in zip(titles, tags, strict=True) if tag]
    if 2 * len(tagged) < len(titles):
        return titles
    scopes = ranked_scopes(tagged, gold.scored[-1][1], list(filter(None, tags)))
    scope_of = dict(zip(tagged, scopes, strict=True))
    return tuple(changed(title, scope=scope_of.get(title.span)) for title in titles)


def _without_heading_tags(page: Page) -> Page:
    return replace(
        page,
        boxes=[changed(box, tag="div") if box.tag in HEADING_RANKS else box for box in page.boxes],
        lines=[changed(line, heading_tag="") for line in page.lines],
    )
