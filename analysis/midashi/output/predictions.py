"""A structure as one line of a predictions file, with each span's readable text."""

from typing import Any

import msgspec

from midashi.page import Page
from midashi.structure import AnyMark, Content, Repeat, Structure


def prediction(page: Page, structure: Structure, source: str) -> dict[str, Any]:
    """`segments` holds the finest level; a deeper tree follows as the spans in `segment_tree`."""
    record: dict[str, Any] = {
        "source": source,
        "title": page.title,
        "text_length": len(page.text),
        "text_sha256": page.text_sha256,
    }
    if structure.headings is not None:
        record["headings"] = [
            _quoted(page, heading) | {"kind": heading.kind} for heading in structure.headings
        ]
    if structure.repeats is not None:
        record["repeats"] = [_quoted(page, repeat) for repeat in structure.repeats]
    if structure.segments is not None:
        leaves = structure.leaf_segments
        record["segments"] = [_quoted(page, segment) for segment in leaves]
        if len(leaves) < len(structure.segments):
            record["segment_tree"] = [segment.span for segment in structure.segments]
    if structure.content is not None:
        record["content"] = [_quoted(page, part) for part in structure.content]
    return record


def _quoted(page: Page, mark: AnyMark) -> dict[str, Any]:
    fields: dict[str, Any] = msgspec.to_builtins(mark)
    if isinstance(mark, Repeat):
        fields["texts"] = [page.quote(block) for block in mark.blocks]
    else:
        fields["text"] = page.quote(mark.span, alts=not isinstance(mark, Content))
    return fields
