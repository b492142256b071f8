"""Tell tables of data from tables that only lay a page out (§5.1)."""

from collections import Counter
from collections.abc import Iterator

from midashi.page.model import Box

_PAGE_PARTS = frozenset("table form h1 h2 h3 h4 h5 h6 hr".split())
_LONG_CELL = 120


def data_tables(boxes: list[Box]) -> Iterator[int]:
    """Their indexes. A data table holds no other table, so none overlap."""
    tables = [index for index, box in enumerate(boxes) if box.tag == "table"]
    for index, following in zip(tables, [*tables[1:], len(boxes)], strict=False):
        table = boxes[index]
        if table.last < following and _holds_data(table, boxes[index + 1 : table.last + 1]):
            yield index


def _holds_data(table: Box, inside: list[Box]) -> bool:
    role = table.element.attr("role")
    if len(inside) < 6 or role in ("presentation", "none"):
        return False
    cells = [box for box in inside if box.tag in ("td", "th")]
    if len(cells) < 4:
        return False
    widths = Counter([cell.parent for cell in cells])
    if sum([width > 1 for width in widths.values()]) < 2:
        return False
    tags = Counter([box.tag for box in inside])
    if not _PAGE_PARTS.isdisjoint(tags):
        return False
    if tags["th"] > 1 or tags["caption"] or tags["thead"] or role in ("table", "grid"):
        return True

    # With no such markup, it takes a regular grid of short texts that are not mostly links.
    columns, regular_rows = Counter(widths.values()).most_common(1)[0]
    lengths = [cell.end - cell.start for cell in cells]
    ruled = (table.element.attr("border") or "0").strip() != "0"
    linked = sum(box.end - box.start for box in inside if box.tag == "a")
    return (
        columns >= (2 if ruled else 3)
        and regular_rows >= max(2 if ruled else 3, 0.7 * len(widths))
        and sum(length > 0 for length in lengths) >= 0.7 * len(cells)
        and sum(lengths) <= _LONG_CELL / 3 * len(cells)
        and linked < sum(lengths) / 2
        and tags["img"] + tags["input"] + tags["select"] < len(cells) / 4
    )
