"""The parts of a page: each stretch of lines that an element holds, and each line alone."""

import re
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from midashi.page import Box
from midashi.systems.learned.arrays import HEADING_RANKS, PageArrays, groups
from midashi.systems.learned.ranges import RangeTable, changes, next_marked, running_rows
from midashi.systems.learned.trees import Array, Table

TAGS = {
    "division": ("div", "section", "article", "header", "footer", "nav", "aside", "main"),
    "list": ("ul", "ol", "dl"),
    "item": ("li", "dt", "dd"),
    "paragraph": ("p",),
    "heading": tuple(HEADING_RANKS),
    "table": ("table",),
    "cell": ("td", "th"),
    "form": ("form", "fieldset"),
}
ROLES = {
    "footer": r"foot|copy|bottom|legal",
    "menu": r"nav|menu|crumb|links|tabs",
    "entry": r"item|post|entry|story|article|teaser|news",
    "tool": r"search|form|login|social|share|lang",
    "brand": r"logo|banner|brand|\bads?\b",
}
"""What authors call a part, in its tag, id or classes."""
STYLES = ("id", "class", "floated", "picture behind", "inline")
TRAITS = (*TAGS, *ROLES, *STYLES)

_TAG_BITS = {tag: 1 << bit for bit, tags in enumerate(TAGS.values()) for tag in tags}
_ID, _CLASS, _FLOATED, _PICTURE_BEHIND, _INLINE = (1 << TRAITS.index(style) for style in STYLES)
_ROLE_PATTERNS = [(1 << TRAITS.index(role), re.compile(words)) for role, words in ROLES.items()]
LARGEST_IMAGE = 400_000


class Parts(NamedTuple):
    first: Array
    end: Array
    lead: Array
    """Its first line of text, or its last line if all are images."""
    parent: Array
    """The smallest larger part. The whole page is its own parent."""
    of_box: Array
    of_line: Array
    looks: Array
    """A bit for each look among its lines."""
    table: Table


def find_parts(arrays: PageArrays) -> Parts:
    count, boxes, lines = arrays.count, arrays.page.boxes, arrays.lines
    filled = (arrays.box_end_line > arrays.box_first_line).nonzero()[0]
    box_keys = arrays.box_first_line * (count + 1) + arrays.box_end_line
    line_keys = np.arange(count) * (count + 2) + 1
    keys = np.concatenate([box_keys[filled], line_keys])
    order = keys.argsort(kind="stable")
    heads = changes(keys[order]).nonzero()[0]
    keys = keys[order[heads]]
    first, end = np.divmod(keys, count + 1)
    of_box = keys.searchsorted(box_keys)

    # Elements around the same lines are one part, with the traits of them all.
    own_traits = _traits([boxes[box] for box in filled.tolist()])
    traits = np.bitwise_or.reduceat(np.array(own_traits + [0] * count)[order], heads)
    outermost = np.concatenate([filled, lines.box])[order[heads]]
    wrappers = np.bincount(of_box[filled], minlength=len(keys))
    parent = of_box[np.where(wrappers, np.maximum(arrays.boxes.parent[outermost], 0), outermost)]
    kin = groups(arrays.box_path, arrays.boxes.classes)

    sums = running_rows(
        np.array([arrays.length, arrays.length * arrays.link_share, lines.image, _areas(arrays)])
    )
    text, linked, images, area = sums[:, end] - sums[:, first]
    size = end - first
    lead = np.minimum(next_marked(~lines.image)[first], end - 1)
    looks = RangeTable(1 << arrays.look % 63, np.bitwise_or).over(first, end)
    table = Table.of(
        {
            "lines": size,
            "line share": size * (100 / count),
            "text": text,
            "area": area,
            "area share": area * (100 / sums[-1, -1]),
            "link share": linked / text,
            "image share": images / size,
            "looks": np.bitwise_count(looks),
            "lead rank": (7 - arrays.rank[lead]) % 7,
            "wrappers": wrappers,
            "kin": np.bincount(kin[filled], minlength=len(kin))[kin[outermost]] * (wrappers > 0),
        }
    )
    table |= Table(TRAITS, (traits >> np.arange(len(TRAITS))[:, None] & 1).astype(np.float32))
    return Parts(first, end, lead, parent, of_box, keys.searchsorted(line_keys), looks, table)


def _traits(boxes: list[Box]) -> list[int]:
    return [
        _named_traits(box.tag, box.element.attr("id"), box.classes)
        | (_FLOATED if (style := box.style).floated else 0)
        | (_PICTURE_BEHIND if style.background_image else 0)
        | (_INLINE if style.display == "inline" else 0)
        for box in boxes
    ]


@lru_cache(maxsize=8192)
def _named_traits(tag: str, identifier: str | None, classes: str) -> int:
    names = f"{tag} {identifier or ''} {classes}".lower()
    traits = _TAG_BITS.get(tag, 0) | (_ID if identifier else 0) | (_CLASS if classes else 0)
    for bit, pattern in _ROLE_PATTERNS:
        if pattern.search(names):
            traits |= bit
    return traits


def _areas(arrays: PageArrays) -> Array:
    """A rough guess at the room that each line takes, in thousands of square pixels."""
    lines, images, sizes = arrays.lines, list(arrays.image_sizes), arrays.image_sizes.values()
    area: Array = 1 + lines.size * (0.8 * arrays.length * lines.size + 60 * ~lines.continues)
    guesses = [min((w or h or 120) * (h or min(w or 80, 200)), LARGEST_IMAGE) for w, h in sizes]
    return (area + np.bincount(arrays.box_first_line[images], guesses, arrays.count)) / 1000
