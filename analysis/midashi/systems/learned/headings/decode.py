"""From probabilities to titles with scopes, and items."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from midashi.structure import Heading
from midashi.systems.learned.arrays import PageArrays
from midashi.systems.learned.headings.pairs import TitlePairs
from midashi.systems.learned.ranges import (
    Array,
    group_mean,
    last_marked,
    next_marked,
    running,
    spread,
)
from midashi.systems.learned.table import Features

CONTENDER, LEANING = 0.2, 0.7
TITLE_THRESHOLD = 0.45
JOIN_THRESHOLD = 0.4
GOVERN_THRESHOLD = 0.25
"""Low, because a missed link to the page's title loses many pairs at once."""
ITEM_THRESHOLD = 0.45
OPENING, BYLINE = 150, 40
"""In characters: the start of the main content, and the most that is no body."""
CUES = {
    "heading tag": ("heading tag", 0, "title"),
    "opens a panel": ("opens a panel", 0, "title"),
    "leads its paragraph": ("leads its paragraph", 0, "title"),
    "larger": ("size against the next line", 1.05, "title"),
    "bold": ("weight", 550, "title"),
    "list entry": ("list item tag", 0, "item"),
    "numbered": ("numbered", 0, "title or item"),
    "marked by a symbol": ("symbol", 0, "title or item"),
    "an image": ("image", 0, "title"),
    "in capitals": ("in capitals", 0, "title"),
    "title class": ("named title", 50, "title"),
    "ends in a colon": ("ends with a colon", 0, "title"),
    "coloured": ("unusual colour", 0, "title"),
    "between separators": ("separators beside", 0, "item"),
    "a link": ("share in links", 0.5, "item"),
    "like other lines": ("family lines", 1, "title or item"),
}
"""A mark's reason names its plainest cues: a feature, a value to exceed, and for which marks."""
_CUE_FEATURES, _CUE_VALUES, _ = zip(*CUES.values(), strict=True)


class Outline(NamedTuple):
    """Headings in page order, counted in lines."""

    first: Array
    end: Array
    scope_end: Array
    last: Array
    """The index of the last heading that it governs, or its own."""

    @property
    def levels(self) -> Array:
        """How many headings govern each."""
        closed = np.bincount(self.last + 1, minlength=len(self.last) + 1).cumsum()
        levels: Array = np.arange(len(self.last)) - closed[:-1]
        return levels


def levelled(title: Array, family: Array) -> Array:
    """The contenders of a family lean towards their mean, to stand or fall together."""
    title, rows = title.copy(), (title > CONTENDER).nonzero()[0]
    title[rows] += LEANING * (group_mean(title[rows], family[rows]) - title[rows])
    return title


def gaps_beside(chosen: Array) -> Array:
    """Where a title might go on to another line."""
    gaps: Array = (chosen[1:] | chosen[:-1]).nonzero()[0] + 1
    return gaps


def title_ranges(chosen: Array, joins: Array) -> tuple[Array, Array]:
    """The first and end line of each title. `joins` is of the gap before each line."""
    joined = np.append(joins > JOIN_THRESHOLD, False)
    inside = chosen | joined[:-1] | joined[1:]
    return (inside & ~joined[:-1]).nonzero()[0], (inside & ~joined[1:]).nonzero()[0] + 1


def last_governed(count: int, pairs: TitlePairs, governs: Array) -> Array:
    """From the last title back, each takes as many whole sections after it as are likeliest."""
    offsets = pairs.upper.searchsorted(np.arange(count + 1)).tolist()
    gains = running(governs - GOVERN_THRESHOLD).tolist()
    last = list(range(count))
    for title in reversed(range(count - 1)):
        best, reached = gains[offsets[title]], title
        while reached + 1 < count:
            reached = last[reached + 1]
            if (pair := offsets[title] + reached - title) > offsets[title + 1]:
                break
            if gains[pair] > best:
                best, last[title] = gains[pair], reached
    return np.array(last, int)


def scope_ends(arrays: PageArrays, first: Array, end: Array, last: Array, content: Array) -> Array:
    """Each scope ends after the last title that it governs, and by the next that it does not.

    It ends with its element, and stays on its side of the main content's edge. The title that opens
    the content, or one with only a byline in its element, goes on to where the next section opens.
    """
    depth, text = arrays.gap_depth.tolist(), running(arrays.length).tolist()
    following = np.append(first, arrays.count)[last + 1]
    least, inside = np.minimum(end[last] + 1, following), content[end - 1]
    content_end = last_marked(content)[following - 1] + 1
    content_start = np.append(next_marked(content), arrays.count)[least]
    most = np.minimum(np.maximum(np.where(inside, content_end, content_start), least), following)
    own_depth = arrays.depth_around(end, np.maximum(least, end + 1))
    opens_content = running(content * arrays.length)[first] < OPENING
    byline = np.where(inside, np.where(opens_content, np.inf, BYLINE), -1)
    ends = []
    columns = end, least, most, own_depth, byline, inside & (most == following)
    for body, low, high, floor, too_little, reaches_next in zip(
        *(column.tolist() for column in columns), strict=True
    ):
        if reaches_next:
            high = min(range(high, low - 1, -1), key=depth.__getitem__)
        for gap in range(low, high):
            if depth[gap] < floor and text[gap] - text[body] > too_little:
                high = gap
                break
            floor = min(floor, depth[gap])
        ends.append(high)
    # A title's scope holds those of the titles that it governs.
    for title in reversed(range(len(ends))):
        child = title + 1
        while child <= last[title]:
            ends[title], child = max(ends[title], ends[child]), last[child] + 1
    return np.array(ends, int)


def with_items(
    arrays: PageArrays, titles: Outline, chosen: Array, first: Array, end: Array
) -> tuple[Outline, Array]:
    """The titles and the chosen items, and which are titles. `first` and `end` give the blocks.

    An item is one line to a reader: a bullet or icon in a cell of its own belongs to it, and so
    does what flows on. Its scope is the largest block that it heads.
    """
    lines, count = arrays.lines, arrays.count
    in_title = np.zeros(count, bool)
    in_title[spread(titles.first, titles.end - titles.first)[0]] = True
    block_end, is_edge = np.zeros(count, int), np.zeros(count + 1, bool)
    np.maximum.at(block_end, block_heads(arrays, first, end), end)
    is_edge[first] = is_edge[end] = is_edge[titles.scope_end] = True
    chosen, is_free = chosen & ~in_title, ~(is_edge[:-1] | in_title)
    is_bullet = chosen & (block_end > 0) & (arrays.length <= 3) & (lines.number + lines.symbol > 0)
    after_bullet = np.append(False, is_bullet[:-1]) & is_free & (block_end == 0)
    chosen &= ~after_bullet
    flows_on = lines.continues & is_free & ~chosen | after_bullet
    items = chosen.nonzero()[0]
    ends = next_marked(np.append(~flows_on, True))[items + 1]
    ends -= lines.separator[ends - 1] & (ends > items + 1)

    is_icon = lines.image & arrays.in_row[1:] & is_edge[:-1] & ~(lines.link | in_title)
    after_icon = np.append(False, (is_icon & ~chosen)[:-1]) & is_free & (block_end > 0)

    firsts = np.concatenate([titles.first, items - after_icon[items]])
    order = firsts.argsort()
    scope_end = np.concatenate([titles.scope_end, np.maximum(block_end[items], ends)])[order]
    firsts, ends = firsts[order], np.concatenate([titles.end, ends])[order]
    last = firsts.searchsorted(scope_end) - 1
    return Outline(firsts, ends, scope_end, last), order < len(titles.first)


def block_heads(arrays: PageArrays, first: Array, end: Array) -> Array:
    """In each block, the first line with words, or else the first."""
    return np.where(arrays.next_worded[first] < end, arrays.next_worded[first], first)


def heading_marks(
    arrays: PageArrays, table: Features, headings: Outline, is_title: Array, confidence: Array
) -> tuple[Heading, ...]:
    cues = table.select(_CUE_FEATURES).take(headings.first).values.T > _CUE_VALUES
    return tuple(
        Heading(
            span, scope, "title" if title else "item", confidence=sure, reason=_reason(bits, title)
        )
        for span, scope, title, sure, bits in zip(
            arrays.spans_of(headings.first, headings.end),
            arrays.spans_of(headings.first, headings.scope_end),
            is_title.tolist(),
            confidence.astype(float).round(2).tolist(),
            (cues @ (1 << np.arange(len(CUES)))).tolist(),
            strict=True,
        )
    )


@lru_cache(maxsize=1024)
def _reason(bits: int, is_title: bool) -> str:
    kind = "title" if is_title else "item"
    words = [
        cue for bit, (cue, (_, _, of)) in enumerate(CUES.items()) if bits >> bit & 1 and kind in of
    ]
    return ", ".join(words[:3]) or ("stands alone" if is_title else "opens a block")
