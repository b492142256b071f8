"""The baseline that believes the markup: h1 to h6, each governing up to the next of its rank."""

from itertools import groupby

from midashi.page import Page
from midashi.structure import Heading, Span, Structure
from midashi.systems.base import Parameters, System
from midashi.systems.scopes import ranked_scopes


def tagged_headings(page: Page, parameters: Parameters) -> Structure:
    found = _heading_elements(page)
    scopes = ranked_scopes([span for span, _ in found], len(page.text), [tag for _, tag in found])
    return Structure(
        headings=tuple(
            Heading(span=span, scope=scope, confidence=1.0, reason=f"<{tag}> tag")
            for (span, tag), scope in zip(found, scopes, strict=True)
        )
    )


def _heading_elements(page: Page) -> list[tuple[Span, str]]:
    """One span for each heading element, however many lines it is cut into."""

    def heading_box(box: int) -> int:
        while box > 0 and page.boxes[box].tag not in ("h1", "h2", "h3", "h4", "h5", "h6"):
            box = page.boxes[box].parent
        return box

    found = []
    for box, group in groupby(
        page.lines,
        key=lambda line: heading_box(page.runs[line.first_run].box) if line.heading_tag else 0,
    ):
        if box > 0:
            lines = list(group)
            found.append(((lines[0].start, lines[-1].end), page.boxes[box].tag))
    return found


TAGS = System("tags", tagged_headings, ("headings",), summary="The page's own h1 to h6 tags")
