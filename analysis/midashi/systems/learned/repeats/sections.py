"""Repeats that follow from the headings: neighbouring sections whose titles look the same."""

from collections.abc import Sequence

from midashi.structure import Heading, Repeat
from midashi.systems.learned.repeats.choice import Nesting
from midashi.systems.learned.repeats.likeness import Lines

TRUST = 0.8
"""A run of sections is right less often than its titles are."""
MOST_FIELDS = 4
"""So few run-in titles are more often the fields of one record than sections."""
OUTWEIGHS = 6
"""Sections with this many times the text of the first repeat take its place as the main list."""


def with_sections(
    lines: Lines, repeats: Sequence[Repeat], headings: Sequence[Heading]
) -> tuple[Repeat, ...]:
    """The repeats, and each run of sections that crosses none of them."""
    runs = [run for run in _runs(lines, headings) if len(run) > 1]
    if not runs:
        return tuple(repeats)
    nesting = Nesting(len(lines.start))
    for repeat in repeats:
        nesting.accept(lines.numbered(repeat.blocks))
    sections = []
    for run in runs:
        scopes = tuple([title.scope or title.span for title in run])
        blocks = lines.numbered(scopes)
        are_fields = lines.run_in[blocks[0][0]] and len(run) <= MOST_FIELDS
        has_text = any(end - first > 1 for first, end in blocks)
        if has_text and not are_fields and nesting.accept(blocks):
            sure = TRUST * sum(title.confidence or 0 for title in run) / len(run)
            reason = f"{len(run)} sections whose titles share a look"
            sections.append(Repeat(scopes, confidence=round(sure, 3), reason=reason))
    sections.sort(key=_size, reverse=True)
    if sections and repeats and _size(sections[0]) > OUTWEIGHS * _size(repeats[0]):
        return sections[0], *repeats, *sections[1:]
    return *repeats, *sections


def _runs(lines: Lines, headings: Sequence[Heading]) -> list[list[Heading]]:
    """Titles of one look, each starting where the scope of the one before ends."""
    titles = [heading for heading in headings if heading.kind == "title"]
    scopes = lines.numbered([title.scope or title.span for title in titles])
    looks = lines.look.tolist()
    runs: list[list[Heading]] = []
    waiting: dict[tuple[int, int], list[Heading]] = {}
    for title, (first, end) in zip(titles, scopes, strict=True):
        run = waiting.pop((first, looks[first]), None)
        if run is None:
            runs.append(run := [])
        run.append(title)
        waiting.setdefault((end, looks[first]), run)
    return runs


def _size(repeat: Repeat) -> int:
    return repeat.span[1] - repeat.span[0]
