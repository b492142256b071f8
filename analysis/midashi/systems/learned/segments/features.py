"""The features of each gap: the two parts that meet there, and the sections that do."""

import numpy as np

from midashi.systems.learned.arrays import PageArrays
from midashi.systems.learned.headings.decode import Outline
from midashi.systems.learned.lines.features import Lines
from midashi.systems.learned.lines.parts import TRAITS, Parts
from midashi.systems.learned.ranges import Array, last_marked, next_marked, running
from midashi.systems.learned.table import Features

LEAD_IN = 40
"""In characters: a picture or a label may stand between a section's start and its title."""
OF_SIDES = ("nav tag", "list tag", "list item tag", "named breadcrumb", "named card")
_SIDE_BITS = np.array([TRAITS.index(name) for name in OF_SIDES])[:, None]
OF_BOTH_LINES = (
    "width", "size", "heading tag", "content guess", "footer tag", "named header",
    "named footer", "named breadcrumb", "named menu", "words typical of content",
)  # fmt: skip
OF_LOWER_LINE = (
    "rule above", "space above", "share of lines before", "share of the content before",
    "page's text", "page's share of prose", "page's share in links", "page's share in Japanese",
    "page's modern tags", "links just after",
    "less prominent text after", "lines from the likeliest page title",
)  # fmt: skip


def gap_features(
    arrays: PageArrays, lines: Lines, table: Features, content: Array, titles: Outline, title: Array
) -> tuple[Array, Features]:
    """The lines that could start a segment, and the features of the gap before each."""
    parts, gap = lines.parts, _candidate_gaps(arrays, lines, titles)
    width, opens_title = table["width"] + 1, np.bincount(titles.first, minlength=arrays.count)
    sums = running(np.array([width, width * content, opens_title]))
    held, sections = _held(parts, titles, sums), _sections(arrays, titles, sums[0], content)
    whole = Features.joined(parts.features, held)
    each = Features.joined(whole, Features(OF_SIDES, parts.traits >> _SIDE_BITS & 1))
    both = Features.joined(table.select(OF_BOTH_LINES), Features.of({"title": title}))
    next_title = titles.first.searchsorted(gap)
    top = sections["level below the top sections"][next_title]
    return gap, Features.joined(
        _of_gaps(arrays, lines, content, titles, gap, top),
        ("part above", each, parts.closing[gap - 1]),
        ("part below", each, parts.opening[gap]),
        ("element", whole, parts.around_gap[gap]),
        ("line above", both, gap - 1),
        ("line below", both, gap),
        ("", table.select(OF_LOWER_LINE), gap),
        ("next title", sections, next_title),
    )


def _held(parts: Parts, titles: Outline, sums: Array) -> Features:
    """Of each part. `sums` are the running totals of text, main content and titles."""
    size, inside, title_count = sums.take(parts.end, 1) - sums.take(parts.first, 1)
    first_title = np.append(titles.first, 0)[titles.first.searchsorted(parts.first)]
    columns = {
        "share in the content": inside / size,
        "share of the content": inside / (inside[0] + 1),
        "text": size,
        "titles": title_count,
        "lines to its first title": np.where(title_count > 0, first_title - parts.first, -1),
    }
    return Features.of(columns)


def _of_gaps(
    arrays: PageArrays, lines: Lines, content: Array, titles: Outline, gap: Array, top: Array
) -> Features:
    """`top` is the level of the title after each gap, below that of the top sections."""
    parts, table, count = lines.parts, lines.features, arrays.count
    left, right, parent = parts.closing[gap - 1], parts.opening[gap], parts.around_gap[gap]
    text = running(table["width"] + 1)
    size, starts = text[parts.end] - text[parts.first], np.append(titles.first, count + 99)
    depth, block_depth = arrays.gap_depth, arrays.box_depth[arrays.lines.block]
    next_title = titles.first.searchsorted(gap)
    nearest = arrays.depth_around(gap, np.minimum(starts[next_title], count) + 1)
    siblings = np.bincount(parent)[parent]
    scope_closes = np.full(count + 1, 9)
    np.minimum.at(scope_closes, titles.scope_end, titles.levels)
    is_edge = np.append(True, content[1:] != content[:-1])
    scopes = next_title - np.sort(titles.scope_end).searchsorted(gap, "right")
    to_title = text[np.minimum(starts[next_title], count)] - text[gap]
    at_title, opens = starts[next_title] == gap, (depth[gap] == nearest) & (to_title < LEAD_IN)
    inside, outside = content[gap] & content[gap - 1], ~(content[gap] | content[gap - 1])
    columns = {
        # Spelling these combinations out is worth .015 of segments F.
        "inside the content": inside,
        "at the content's edge": is_edge[gap],
        "at a title": at_title,
        "at a top section's title": at_title & (top == 0),
        "opens a top section": opens & (top == 0),
        "opens a lower section": opens & (top > 0),
        "opens a box outside the content": opens & outside,
        "inside a section": inside & ~opens,
        "inside a box outside the content": outside & ~opens & (scopes > 0),
        "lines from the content's edge": gap - last_marked(is_edge)[gap],
        "lines to the content's edge": next_marked(is_edge)[gap] - gap,
        "depth against other gaps": np.sort(depth).searchsorted(depth[gap]) / count,
        "elements that close": block_depth[gap - 1] - depth[gap],
        "elements that open": block_depth[gap] - depth[gap],
        "parts open alike": arrays.look[parts.first[left]] == arrays.look[gap],
        "text a sibling": size[parent] / (siblings + 1),
        "siblings": siblings,
        "siblings with titles": np.bincount(parent, starts[next_title] < parts.end[right])[parent]
        / siblings,
        "smaller part's text": np.minimum(size[left], size[right]),
        "lines to the next title": starts[next_title] - gap,
        "text to the next title": to_title,
        "deeper than a gap before the next title": depth[gap] - nearest,
        "lines from the last title": gap - np.append(titles.end, -99)[next_title - 1],
        "level of the scope that ends": scope_closes[gap],
        "scopes around": scopes,
    }
    return Features.of(columns)


def _candidate_gaps(arrays: PageArrays, lines: Lines, titles: Outline) -> Array:
    """No segment starts inside a sentence or a data table, or between like lines of one element."""
    columns, element = arrays.lines, lines.around["element"]
    inside = (columns.continues | columns.separator)[1:]
    inside |= columns.in_data_table[1:] & columns.in_data_table[:-1]
    alike = (lines.family[1:] == lines.family[:-1]) & (element[1:] == element[:-1])
    alike &= (element[1:] > 0) & (arrays.breaks[1][1:-1] == 0)
    alike[titles.first[titles.first > 0] - 1] = False
    gaps: Array = (~(inside | alike)).nonzero()[0] + 1
    return gaps


def _sections(arrays: PageArrays, titles: Outline, text: Array, content: Array) -> Features:
    """Of each title, and then of none."""
    levels, inside, index = titles.levels, content[titles.first], np.arange(len(titles.first))
    own = text[titles.scope_end] - text[titles.first]
    # The sections of the main content are the first level in it that has several titles.
    by_level = np.bincount(levels[inside], minlength=levels.max(initial=0) + 1)
    top = (by_level > 1).argmax() if by_level.max() > 1 else 1
    table = Features.of(
        {
            "level": levels,
            "level below the top sections": np.where(inside, levels - top, -3),
            "titles of its level": by_level[levels],
            "in the content": inside,
            "titles before it in the content": running(inside)[:-1],
            "titles that it governs": titles.last - index,
            "text that it governs": own,
            "share of the text that it governs": own / text[-1],
            "heading tag": arrays.lines.rank[titles.first],
            "a link": arrays.link_share[titles.first],
        }
    )
    none = np.full((len(table.names), 1), -9, np.float32)
    return Features(table.names, np.hstack([table.values, none]))
