"""Each page in outlines/ has its expected headings beside it: `#` a title, `-` an item."""

from pathlib import Path

import pytest

from midashi.page import read_page
from midashi.structure import heading_levels
from midashi.systems.learned import LEARNED

PAGES = sorted(Path(__file__).with_name("outlines").glob("*.html"))


def outline(page):
    headings = LEARNED(page).headings
    return [
        f"{'  ' * (level - 1)}{'#' if heading.kind == 'title' else '-'} {page.quote(heading.span)}"
        for heading, level in zip(headings, heading_levels(headings), strict=True)
    ]


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.stem)
def test_outline(path):
    expected = path.with_suffix(".txt").read_text(encoding="utf-8").splitlines()
    assert outline(read_page(path)) == expected
