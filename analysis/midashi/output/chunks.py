"""Markdown of a bounded size, ready to index: long sections are split, and tiny ones joined."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

from msgspec import Struct

from midashi.errors import MidashiError
from midashi.output.addresses import page_address
from midashi.output.clean_copy import CleanCopy, Passage, Title
from midashi.output.markup import LONGEST_REPEATED
from midashi.output.sections import END_OF_SECTION, cut_at_content
from midashi.output.splitting import TINY, ChunkSplitter
from midashi.structure import Span


class Chunk(Struct, frozen=True):
    url: str
    """The page's address, or empty if it is not known."""
    title: str
    """The page's own title."""
    path: tuple[str, ...]
    """The titles that govern all of it, outermost first."""
    main: bool
    span: Span
    text: str
    """Markdown."""


@dataclass(frozen=True)
class _Draft:
    titles: tuple[Title, ...]
    main: bool
    span: Span
    text: str
    size: int
    opens: bool
    """It starts with a title."""


def chunks(copy: CleanCopy, size: int, length: Callable[[str], int]) -> list[Chunk]:
    if size < 1:
        raise MidashiError(f"A chunk's size must be at least 1, not {size}.")
    writer = replace(copy.writer, longest_repeated=min(LONGEST_REPEATED, size // 3))
    splitter = ChunkSplitter(writer, size, length)
    drafts = [draft for passage in _passages(copy) for draft in _drafts(copy, passage, splitter)]
    for depth in reversed(range(max((len(draft.titles) for draft in drafts), default=0) + 1)):
        drafts = _joined(drafts, depth, size, length)
    url, title = page_address(copy.page), copy.page.title
    return [
        Chunk(url, title, tuple(each.text for each in d.titles), d.main, d.span, d.text)
        for d in drafts
    ]


def _passages(copy: CleanCopy) -> list[Passage]:
    """A title with no text of its own goes with its first subsection."""
    found: list[Passage] = []
    for whole in copy.passages():
        for passage in cut_at_content(copy, whole):
            last = found[-1] if found else None
            if (
                last
                and not last.body
                and last.titles[-1] in passage.titles
                and copy.is_main(last.heading) == copy.is_main(passage.heading + passage.body)
            ):
                span, heading = (last.span[0], passage.span[1]), last.heading + passage.heading
                found[-1] = passage._replace(span=span, heading=heading)
            else:
                found.append(passage)
    return found


def _drafts(copy: CleanCopy, passage: Passage, splitter: ChunkSplitter) -> Iterator[_Draft]:
    pieces = passage.heading + passage.body
    found = [(part, text) for part, text in splitter.split(pieces) if text]
    edges = [passage.span[0], *(part[0].start for part, _ in found[1:]), passage.span[1]]
    is_main = copy.is_main(pieces)
    for (part, text), (start, end) in zip(found, pairwise(edges), strict=False):
        span, opens = (start, max(end, part[-1].end)), bool(part[0].place.level)
        yield _Draft(passage.titles, is_main, span, text, splitter.length(text), opens)


def _joined(
    drafts: list[_Draft], depth: int, size: int, length: Callable[[str], int]
) -> list[_Draft]:
    """Join tiny neighbours under each title of one depth: its own text, and whole subsections."""

    def is_free(index: int) -> bool:
        titles = drafts[index].titles
        beside = drafts[max(index - 1, 0) : index] + drafts[index + 1 : index + 2]
        return len(titles) == depth or (
            len(titles) > depth and all(titles[depth] not in each.titles for each in beside)
        )

    # At the top, a long section would lose its whole path to a tiny neighbour.
    deciding = min if depth else max
    joined = drafts[:1]
    for index, draft in enumerate(drafts[1:], 1):
        last = joined[-1]
        if (
            deciding(last.size, draft.size) < TINY * size
            and last.main == draft.main
            and last.titles[:depth] == draft.titles[:depth]
            and is_free(index - 1)
            and is_free(index)
        ):
            resumes = not draft.opens and len(drafts[index - 1].titles) > depth
            text = "\n\n".join([last.text, *[END_OF_SECTION] * resumes, draft.text])
            if (measured := length(text)) <= size:
                titles, span = last.titles[:depth], (last.span[0], draft.span[1])
                joined[-1] = _Draft(titles, last.main, span, text, measured, last.opens)
                continue
        joined.append(draft)
    return joined
