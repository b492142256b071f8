"""The evidence on each gap between two lines: the parts that meet there, and those around them."""

from typing import NamedTuple

import numpy as np

from midashi.systems.learned.arrays import PageArrays, running
from midashi.systems.learned.linear import logarithmic
from midashi.systems.learned.segments.articles import Prose, find_prose
from midashi.systems.learned.segments.parts import Parts, find_parts
from midashi.systems.learned.trees import Array, Table

PLACES = ("before", "after", "parent", "grandparent")
OF_GRANDPARENT = (
    "lines", "line share", "text", "area", "link share", "looks", "kin", "list", "item", "id",
    "entry", "menu", "footer", "lead title", "other titles",
)  # fmt: skip


class Gaps(NamedTuple):
    """The `count - 1` gaps between a page's lines."""

    table: Table
    parts: Parts
    places: Array
    """The part in each of `PLACES`, by gaps."""
    offsets: Array
    """Where in the page text a cut before each line falls, and then the text's end."""
    middles: Array
    """The middle character of each line."""
    prose: Prose


def find_gaps(arrays: PageArrays) -> Gaps:
    lines, count, parts = arrays.lines, arrays.count, find_parts(arrays)
    gap, depth, container = np.arange(1, count), arrays.gap_depth[1:-1], arrays.gap_box[1:-1]
    left_box = arrays.ancestor(arrays.first_box[:-1], depth + 1)
    right_box = arrays.ancestor(arrays.first_box[1:], depth + 1)
    left = np.where(arrays.gap_depth[:-2] <= depth, parts.of_line[:-1], parts.of_box[left_box])
    right = np.where(arrays.gap_depth[2:] <= depth, parts.of_line[1:], parts.of_box[right_box])
    parent = parts.of_box[container]

    wide = parts.end - parts.first > 1
    opened = np.bincount(parts.first[wide] + 1, minlength=count + 1)
    level = (opened - np.bincount(parts.end[wide], minlength=count + 1)).cumsum()[1:-1]
    block_depth = arrays.box_depth[lines.block]
    distance = np.maximum(block_depth[:-1] - depth, 0) + np.maximum(block_depth[1:] - depth, 0)
    siblings = np.bincount(parent)[parent]
    same_tag = arrays.boxes.tag[left_box] == arrays.boxes.tag[right_box]
    same_kin = same_tag & (arrays.boxes.classes[left_box] == arrays.boxes.classes[right_box])
    looks = parts.looks[left], parts.looks[right]
    area, text = parts.table["area"], parts.table["text"]
    line_breaks, rules, _ = arrays.breaks
    table = Table.of(
        {
            "level": level,
            "depth rank": np.sort(depth).searchsorted(depth) * (3 / count),
            "distance": distance,
            "distance over usual": distance / (distance.sum() / count + 0.1),
            "elements between": np.diff(arrays.first_box),
            "line breaks": line_breaks[1:-1],
            "rules": rules[1:-1],
            "continues": lines.continues[1:],
            "same block": lines.block[1:] == lines.block[:-1],
            "same look": arrays.look[1:] == arrays.look[:-1],
            "same background": lines.background[1:] == lines.background[:-1],
            "same opening": arrays.look[parts.first[left]] == arrays.look[1:],
            "same tag": same_tag,
            "same kin": same_kin,
            "siblings of one kin": np.bincount(parent, same_kin)[parent] / siblings,
            "like looks": np.bitwise_count(looks[0] & looks[1])
            / np.bitwise_count(looks[0] | looks[1]),
            "size step": np.diff(lines.size),
            "siblings": siblings,
            "first child": parts.first[left] == parts.first[parent],
            "lines left in parent": parts.end[parent] - gap,
            "lines above": gap,
            "lines below": count - gap,
            "page lines": np.full(count - 1, count),
            "page text": np.full(count - 1, arrays.length.sum()),
            "smaller area": np.minimum(area[left], area[right]),
            "both areas": area[left] + area[right],
            "both texts": text[left] + text[right],
            "text a child": text[parent] / (siblings + 1),
            "length above": arrays.length[:-1],
            "length below": arrays.length[1:],
            "link above": arrays.link_share[:-1],
            "link below": arrays.link_share[1:],
            "image above": lines.image[:-1],
            "image below": lines.image[1:],
        }
    )
    places = np.array([left, right, parent, parts.parent[parent]])
    # Hidden text at a cut stays with the element that holds it.
    opening = arrays.boxes.start[right_box]
    offsets = np.where(opening >= lines.end[:-1], opening, lines.start[1:])
    offsets = np.concatenate([[0], np.minimum(offsets, lines.start[1:]), [len(arrays.page.text)]])
    middles = (lines.start + lines.end - 1) // 2
    return Gaps(table, parts, places, offsets, middles, find_prose(arrays))


def gap_features(gaps: Gaps, titles: Array) -> Table:
    parts, (_, right, parent, _) = gaps.parts, gaps.places
    total, lead = running(titles), titles[parts.lead]
    near = parts.table | Table.of(
        {"lead title": lead, "other titles": total[parts.end] - total[parts.first] - lead}
    )
    near = logarithmic(near)
    far = Table(OF_GRANDPARENT, near.select(OF_GRANDPARENT))
    titled_siblings = np.bincount(parent, lead[right])[parent] / gaps.table["siblings"]
    own = {
        "title above": titles[:-1],
        "title below": titles[1:],
        "titled siblings": titled_siblings,
    }
    tables = [logarithmic(gaps.table | Table.of(own))] + [
        known.rows(at).prefixed(f"{place}: ")
        for place, at, known in zip(PLACES, gaps.places, (near, near, near, far), strict=True)
    ]
    names = tuple([name for table in tables for name in table.names])
    return Table(names, np.concatenate([table.values for table in tables]))
