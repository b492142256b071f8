"""What a model may say. It is numbers alone, so a page cannot talk it into anything but marks."""

from bisect import bisect_left
from collections.abc import Sequence
from itertools import pairwise
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from midashi.errors import MidashiError
from midashi.page import Page
from midashi.page.marks import in_page_order
from midashi.structure import Content, Heading, Kind, Repeat, Segment, Structure
from midashi.systems.numbered_lines import span_of_lines
from midashi.systems.scopes import ranked_scopes

_FirstAndLast = Annotated[tuple[int, ...], Meta(min_length=2, max_length=2)]
"""Not a plain pair, whose schema needs `prefixItems`, a newer part of JSON Schema."""


class RepliedHeading(Struct):
    line: int
    level: int
    last_line: int | None = None
    scope_to_line: int | None = None


class Reply(Struct):
    headings: list[RepliedHeading]
    items: tuple[int, ...] = ()
    repeats: tuple[list[_FirstAndLast], ...] = ()
    segments: tuple[int, ...] = ()
    content: tuple[_FirstAndLast, ...] = ()


def reply_schema() -> dict[str, Any]:
    """It asks for every layer, though a reply that leaves out an empty one is taken too."""
    _, schemas = msgspec.json.schema_components([Reply])
    return {**schemas.pop("Reply"), "required": list(Reply.__struct_fields__), "$defs": schemas}


def checked_reply(text: str, shown: range, earlier: Sequence[RepliedHeading]) -> Reply:
    """Reasoning before the JSON, and a fence around it, are passed over."""
    text = text.rpartition("</think>")[2]
    try:
        data = text[text.find("{") : text.rfind("}") + 1]
        reply = msgspec.json.decode(data, type=Reply, strict=False)
    except (msgspec.DecodeError, RecursionError) as error:
        raise MidashiError(f"It is not the JSON that was asked for: {error}.") from None
    still_open = {heading.line for heading in earlier}
    ranges = [*reply.content, *(block for blocks in reply.repeats for block in blocks)]
    ranges += [(line, line) for line in (*reply.items, *reply.segments)]
    for heading in reply.headings:
        if heading.line not in still_open:
            ranges.append((heading.line, heading.last_line or heading.line))
        if heading.scope_to_line is not None and heading.scope_to_line >= shown.stop:
            heading.scope_to_line = None  # It goes on past what the model has seen.
    for first, last in ranges:
        if not shown.start <= first <= last < shown.stop:
            raise MidashiError(
                f"{first} to {last} is no range of the lines {shown.start} to {shown.stop - 1}."
            )
    return reply


def headings_in(replies: Sequence[Reply]) -> list[RepliedHeading]:
    """In page order. A later reply may only say where an earlier heading's scope ends."""
    by_line: dict[int, RepliedHeading] = {}
    for heading in (heading for reply in replies for heading in reply.headings):
        by_line.setdefault(heading.line, heading).scope_to_line = heading.scope_to_line
    found: list[RepliedHeading] = []
    for _, heading in sorted(by_line.items()):
        if not found or (found[-1].last_line or found[-1].line) < heading.line:
            found.append(heading)
    return found


def replied_structure(page: Page, replies: Sequence[Reply]) -> Structure:
    starts = sorted({0, len(page.lines), *(line for reply in replies for line in reply.segments)})
    content = [lines for reply in replies for lines in reply.content]
    repeats = [_repeat(page, blocks) for reply in replies for blocks in reply.repeats]
    return in_page_order(
        Structure(
            headings=_headings(page, replies),
            repeats=tuple(repeat for repeat in dict.fromkeys(repeats) if len(repeat.blocks) > 1),
            segments=tuple(Segment(span_of_lines(page, a, b - 1)) for a, b in pairwise(starts)),
            content=tuple(Content(span_of_lines(page, *lines)) for lines in content),
        )
    )


def _headings(page: Page, replies: Sequence[Reply]) -> tuple[Heading, ...]:
    """Worked out in ranges of lines. A scope that would cross another ends with it."""
    titles = headings_in(replies)
    spans = [(title.line, (title.last_line or title.line) + 1) for title in titles]
    scopes = ranked_scopes(spans, len(page.lines), [title.level for title in titles])
    # By first line: the kind, and the lines after the heading and after its scope.
    found: dict[int, tuple[Kind, int, int]] = {}
    for title, (first, stop), (_, end) in zip(titles, spans, scopes, strict=True):
        end = end if title.scope_to_line is None else min(end, title.scope_to_line + 1)
        found[first] = "title", stop, max(stop, end)
    taken = {line for span in spans for line in range(*span)}
    items = {line for reply in replies for line in reply.items} - taken
    found |= {line: ("item", line + 1, line + 1) for line in items}
    starts = sorted(found)
    blocks = [block for reply in replies for blocks in reply.repeats for block in blocks]
    for first, last in sorted(blocks, key=lambda block: block[1]):
        at = bisect_left(starts, first)
        if at < len(starts) and (line := starts[at]) in items and line <= last:
            found[line] = "item", line + 1, last + 1

    headings, open_ends = [], list[int]()
    for first, (kind, stop, end) in sorted(found.items()):
        open_ends = [open_end for open_end in open_ends if open_end > first]
        open_ends.append(end := max(stop, min([end, *open_ends])))
        span, scope = (span_of_lines(page, first, after - 1) for after in (stop, end))
        headings.append(Heading(span, scope, kind))
    return tuple(headings)


def _repeat(page: Page, given: Sequence[_FirstAndLast]) -> Repeat:
    blocks: list[_FirstAndLast] = []
    for block in sorted(given):
        if not blocks or blocks[-1][1] < block[0]:
            blocks.append(block)
    return Repeat(tuple(span_of_lines(page, *block) for block in blocks))
