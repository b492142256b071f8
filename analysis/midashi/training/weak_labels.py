"""Labels taken from authors' own `h1` to `h6`, where a corpus has none or noisy ones."""

from msgspec.structs import replace

from midashi.page import Page
from midashi.scoring.spans import Coverage
from midashi.structure import Heading, Span, Structure
from midashi.systems.scopes import ranked_scopes
from midashi.systems.tags import TAGS

LONGEST_OVERLOOKED = 80


def authors_outline(page: Page, gold: Structure) -> Structure:
    """The tagged headings inside the main content, ranked by their tags, and nothing else."""
    if not gold.content:
        return Structure()
    start, end = gold.content[0].span[0], gold.content[-1].span[1]
    spans = [title.span for title in TAGS(page).headings or () if start <= title.span[0] < end]
    ranks = [_tag(page, span) for span in spans]
    scopes: list[Span | None] = [*ranked_scopes(spans, end, ranks)]
    if len(ranks) > 1 and ranks[0] >= min(ranks[1:]):
        scopes[0] = None  # It may be the page's title, which governs more than its tag says.
    content = Coverage(mark.span for mark in gold.content)
    titles = [title for title in map(Heading, spans, scopes) if content.holds_half_of(title.span)]
    scored = tuple(title.span for title in titles)
    return Structure(headings=tuple(titles), scored=scored, titles_only=True)


def believable_titles(page: Page, gold: Structure) -> Structure:
    """The gold of an older corpus, less what its labellers could not mark or often overlooked.

    Those are images and short heading tags. If most titles are tagged, the tags give their scopes.
    """
    titles, scored = gold.headings or (), gold.scored or ((0, len(page.text)),)
    marked, labelled = Coverage(title.span for title in titles), Coverage(scored)
    believed = tuple(
        line.span
        for line in page.lines
        if not line.image
        and labelled.holds_half_of(line.span)
        and (
            marked.holds_half_of(line.span)
            or not line.heading_tag
            or len(line.text) > LONGEST_OVERLOOKED
        )
    )
    tags = {title.span: tag for title in titles if (tag := _tag(page, title.span))}
    if 2 * len(tags) >= len(titles):
        scopes = ranked_scopes(list(tags), scored[-1][1], list(tags.values()))
        scope_of = dict(zip(tags, scopes, strict=True))
        titles = tuple(replace(title, scope=scope_of.get(title.span)) for title in titles)
    return replace(gold, headings=titles, scored=believed)


def _tag(page: Page, span: Span) -> str:
    return page.lines[lines[0]].heading_tag if (lines := page.lines_in(span)) else ""
