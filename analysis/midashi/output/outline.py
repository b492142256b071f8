"""A structure as indented lists, for reading in a terminal."""

from midashi.page import Page
from midashi.structure import Span, Structure, heading_levels, overlap

WIDTH = 100


def to_outline(page: Page, structure: Structure, *, main: bool = False) -> str:
    """With `main`, only the marks that lie mostly in the main content."""

    def short(span: Span) -> str:
        text = page.quote((span[0], min(span[1], span[0] + WIDTH))) or "(image)"
        return text if len(text) < WIDTH else text[: WIDTH - 1] + "…"

    def is_kept(span: Span) -> bool:
        return not main or is_mostly_main(span, structure)

    rows = []
    if structure.headings is not None:
        headings = [heading for heading in structure.headings if is_kept(heading.span)]
        rows.append(f"Headings ({len(headings)})")
        for heading, level in zip(headings, heading_levels(headings), strict=True):
            rows.append("  " * level + "- " * (heading.kind == "item") + short(heading.span))
    if structure.repeats is not None:
        repeats = [repeat for repeat in structure.repeats if is_kept(repeat.span)]
        rows.append(f"Repeats ({len(repeats)})")
        rows += [f"  {len(repeat.blocks)} × {short(repeat.blocks[0])}" for repeat in repeats]
    if structure.segments is not None:
        leaves = [segment for segment in structure.leaf_segments if is_kept(segment.span)]
        rows.append(f"Segments ({len(leaves)})")
        rows += [f"  {short(segment.span)}" for segment in leaves]
    if structure.content is not None:
        rows.append(f"Main content ({len(structure.content)})")
        rows += [f"  {short(part.span)}" for part in structure.content]
    return "".join(f"{row}\n" for row in rows)


def is_mostly_main(span: Span, structure: Structure) -> bool:
    return 2 * sum(overlap(span, part.span) for part in structure.content or ()) > span[1] - span[0]
