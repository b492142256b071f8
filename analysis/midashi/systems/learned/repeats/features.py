"""The evidence on each candidate: its blocks, how alike they are, and what stands around them."""

from typing import NamedTuple

import numpy as np

from midashi.systems.learned.arrays import PageArrays
from midashi.systems.learned.ranges import RangeTable, next_marked, running_rows
from midashi.systems.learned.repeats.candidates import Candidates
from midashi.systems.learned.repeats.likeness import Likeness
from midashi.systems.learned.trees import Array, Table

ITEM, PARAGRAPH, CELL, LINK = range(1, 5)
_ROLES = {"li": ITEM, "dt": ITEM, "p": PARAGRAPH, "td": CELL, "th": CELL, "a": LINK}
LONGEST_LABEL = 100
NOT_BULLETS = frozenset(">＞#＃")
"""They open quotations and code."""


class Evidence(NamedTuple):
    table: Table
    """All that does not depend on the titles."""
    lead: Array
    """Per block: its first line of text."""
    strength: Array
    """Per line."""
    before: Array
    """The last line before it that is not blank."""
    after: Array


class _Measured:
    """Arrays are per block."""

    def __init__(self, arrays: PageArrays, likeness: Likeness, found: Candidates) -> None:
        first, end = found.first, found.end
        self.lasts = found.offsets + found.sizes - 1
        self.peer = np.arange(1, len(first) + 1)
        """The next block, or for the last the one before."""
        self.peer[self.lasts] -= 2
        self.depth = found.depth.repeat(found.sizes)
        self.lead = np.minimum(next_marked(~arrays.lines.image)[first], end - 1)
        self.child = arrays.ancestor(arrays.first_box[first], self.depth + 1)
        self.kinds = likeness.kinds.over(first, end)

        self.box_roles = arrays.box_values(_ROLES)
        length, linked = arrays.length, arrays.length * arrays.link_share
        self.sums = running_rows(
            np.array(
                [
                    length,
                    linked,
                    np.minimum(linked, 60) * (linked > 15),
                    np.minimum(length, 200),
                    linked > 0,
                    arrays.lines.image,
                    arrays.lines.last_run - arrays.lines.first_run,
                    arrays.inside(likeness.margins) > 0,
                    arrays.lines.table >= 0,
                    _stands_out(arrays, likeness),
                ]
            )
        ).astype(np.float32)
        self.totals = self.sums.take(end, axis=1) - self.sums.take(first, axis=1)

        self.last_alike, self.next_alike = _neighbours_alike(likeness.label)
        _, self.next_in_look = _neighbours_alike(arrays.look)


def _neighbours_alike(keys: Array) -> tuple[Array, Array]:
    """For each line, the last one before it with the same key or -1, and the next or the count."""
    order = keys.argsort(kind="stable")
    same = keys[order[1:]] == keys[order[:-1]]
    earlier, later = order[:-1][same], order[1:][same]
    before, after = np.full(len(keys), -1), np.full(len(keys), len(keys))
    before[later], after[earlier] = earlier, later
    return before, after


def _stands_out(arrays: PageArrays, likeness: Likeness) -> Array:
    """Whether each line is anything other than running text."""
    lines = arrays.lines
    marks = lines.number + lines.symbol + lines.brackets + lines.list_tag + lines.definition_tag
    unusual = likeness.strength != np.sort(likeness.strength)[arrays.count // 2]
    linked = (likeness.link >= 0) | (arrays.link_share > 0.5)
    label = unusual & (arrays.length < LONGEST_LABEL)
    stands_out: Array = (marks > 0) | linked | label | (lines.table >= 0)
    return stands_out


def find_evidence(arrays: PageArrays, likeness: Likeness, found: Candidates) -> Evidence:
    blocks = _Measured(arrays, likeness, found)
    start, stop = found.first[found.offsets], found.end[blocks.lasts]
    before = np.maximum(likeness.last_filled[np.maximum(start - 1, 0)], 0)
    after = np.minimum(likeness.next_filled.take(stop, mode="clip"), arrays.count - 1)
    inside = _of_blocks(arrays, likeness, found, blocks)
    around = _of_surroundings(arrays, likeness, found, blocks, inside, before, after)
    return Evidence(found.origin | inside | around, blocks.lead, likeness.strength, before, after)


def _of_blocks(
    arrays: PageArrays, likeness: Likeness, found: Candidates, blocks: _Measured
) -> Table:
    lines, first, end, lead, peer = arrays.lines, found.first, found.end, blocks.lead, blocks.peer
    text, linked, long_links, capped, links, images, runs, marginal, tabled, marked = blocks.totals
    count, last, log_text = end - first, end - 1, np.log1p(text)
    kinds, role = blocks.kinds, blocks.box_roles[blocks.child]
    shared = np.bitwise_count(kinds & kinds[peer]) / np.bitwise_count(kinds | kinds[peer])
    opening = likeness.label[first]
    first_kind, last_kind = likeness.kind[first], likeness.kind[last]
    next_look, same_look = blocks.next_in_look[lead], arrays.look[lead] == arrays.look[lead[peer]]
    lead_length, ordinal = arrays.length[lead], lines.ordinal[lead]
    inner_depth = likeness.shallowest.over(np.minimum(first + 1, last), end)
    gap_depth = arrays.gap_depth[first]
    # For these, one odd block matters: a header, a footer or an advert.
    compared = {
        "text": log_text,
        "text step": np.abs(log_text - log_text[peer]),
        "likeness": shared,
        "same opening": opening == opening[peer],
        "same first kind": first_kind == first_kind[peer],
        "same last kind": last_kind == last_kind[peer],
        "has link": links > 0,
        "link share": linked / text,
        "opens again": blocks.next_alike[lead] < end,
        "look again": next_look < end,
        "one element": (count == 1) | (inner_depth > blocks.depth),
    }
    values = Table.of(
        compared
        | {
            "plain": (marked == 0) & ((count == 1) | (inner_depth <= blocks.depth)),
            "skips its like": (end <= next_look) & (next_look < first[peer]),
            "swallows its like": (next_look < end) & (inner_depth <= blocks.depth),
            "lines": count,
            "line step": np.abs(count - count[peer]) / np.maximum(count, count[peer]),
            "own text": text,
            "capped text": capped,
            "like text": np.minimum(text, 300)
            * np.maximum(shared, same_look / 2)
            * (0.3 + (links > 0)),
            "long links": long_links,
            "links": links,
            "images": images,
            "runs": runs,
            "in margin": marginal / count,
            "in data table": tabled / count,
            "lead link": arrays.link_share[lead],
            "lead length": np.log1p(lead_length),
            "same lead length": lead_length == lead_length[peer],
            "lead rank": arrays.rank[lead] > 0,
            "numbered": lines.number[lead] > 0,
            "counts on": np.abs(ordinal - ordinal[peer]) == 1,
            "symbol": lines.symbol[lead] > 0,
            "first blank": likeness.blank[first],
            "continues": lines.continues[first],
            "break before": np.minimum(likeness.line_breaks + 3 * likeness.rules, 3)[first],
            "last link": arrays.link_share[last],
            "last length": np.log1p(arrays.length[last]),
            "last strength": likeness.strength[last] - likeness.strength[lead],
            "depth off": gap_depth - blocks.depth,
            "deeper": np.sign(gap_depth[peer] - gap_depth) * (peer - np.arange(len(peer))) > 0,
            "in list": lines.list_tag[first] > 0,
            "items": role == ITEM,
            "paragraphs": role == PARAGRAPH,
            "cells": role == CELL,
            "anchors": role == LINK,
        }
    )
    offsets = found.offsets
    means = np.add.reduceat(values.values, offsets, axis=1) / found.sizes.astype(np.float32)
    each, mean = values.values[: len(compared)], means[: len(compared)]
    extremes = {
        "first": each.take(offsets, axis=1),
        "last": each.take(blocks.lasts, axis=1),
        "least": np.minimum.reduceat(each, offsets, axis=1),
        "most": np.maximum.reduceat(each, offsets, axis=1),
    }
    return Table(
        (*values.names, *[f"{which}: {name}" for which in extremes for name in compared]),
        np.vstack([means, *[extreme - mean for extreme in extremes.values()]]),
    )


def _of_surroundings(
    arrays: PageArrays,
    likeness: Likeness,
    found: Candidates,
    blocks: _Measured,
    inside: Table,
    before: Array,
    after: Array,
) -> Table:
    sizes, count, label = found.sizes, arrays.count, likeness.label
    start, stop = found.first[found.offsets], found.end[blocks.lasts]
    first_lead, last_lead = blocks.lead[found.offsets], blocks.lead[blocks.lasts]
    container = arrays.ancestor(arrays.first_box[start], found.depth)
    low, high = arrays.box_first_line[container], arrays.box_end_line[container]
    text, page_totals = blocks.sums[0], blocks.sums[:, -1] + 1
    own, kinds = inside["own text"] * sizes, np.bitwise_or.reduceat(blocks.kinds, found.offsets)
    filled = own / np.maximum(text[stop] - text[start], 1)
    fills = (start == low) & (stop == high) & (filled > 0.999)

    is_item = (blocks.box_roles == ITEM) & (arrays.box_end_line > arrays.box_first_line)
    items = np.bincount(arrays.boxes.parent[is_item], minlength=len(is_item))[container]
    all_items = (inside["items"] == 1) & (items == sizes)
    stride = (stop - start) / sizes
    next_lead, last_lead_before = blocks.next_alike[last_lead], blocks.last_alike[first_lead]
    cards = (inside["one element"] == 1) & (inside["lines"] >= 2) & (inside["same opening"] == 1)
    rowed = (found.origin["across containers"] > 1) & (found.origin["whole"] == 0)
    alone = (arrays.gap_depth[start] < found.depth) | (start == 0)
    grid = cards & rowed & alone & (filled > 0.999) & (inside["likeness"] > 0.9)
    mass = inside["like text"] * (sizes - 1.5)
    return Table.of(
        {
            "blocks": sizes,
            "mass": mass / (mass.max() + 1),
            "text share": own / page_totals[0],
            "long link share": inside["long links"] * sizes / page_totals[2],
            "capped share": inside["capped text"] * sizes / page_totals[3],
            "filled": filled,
            "fills container": fills,
            "container share": own / np.maximum(text[high] - text[low], 1),
            "bullets": _are_bullets(arrays, inside, found, start, stop),
            "grid": grid,
            "all items": all_items,
            "whole list": all_items & fills,
            "lines before": start - low,
            "lines after": high - stop,
            "before is like": (likeness.bit[before] & kinds != 0) & (start > 0),
            "after is like": (likeness.bit[after] & kinds != 0) & (stop < count),
            "before closes": (label[before] == label[stop - 1]) & (start > 0),
            "after opens": (label[after] == label[found.first[blocks.lasts]]) & (stop < count),
            "before link": arrays.link_share[before],
            "after link": arrays.link_share[after],
            "after strength": likeness.strength[after] - likeness.strength[last_lead],
            "depth after": arrays.gap_depth[stop] - found.depth,
            "next opening": np.where(next_lead < count, (next_lead - stop) / stride, 99),
            "last opening": np.where(
                last_lead_before >= 0, (start - last_lead_before) / stride, 99
            ),
            "opening share": sizes / np.bincount(label)[label[last_lead]],
        }
    )


def _are_bullets(
    arrays: PageArrays, inside: Table, found: Candidates, start: Array, stop: Array
) -> Array:
    """Whether the blocks are all the neighbouring lines that open with one bullet."""
    symbol, depth = arrays.lines.symbol, arrays.gap_depth
    bullets: Array = (stop - start == found.sizes) & (
        inside["symbol"] * inside["same opening"] == 1
    )
    for gap, outside in ((start, start - 1), (stop, stop)):
        at_edge = (depth[gap] < found.depth) | (gap % arrays.count == 0)
        bullets &= at_edge | (symbol.take(outside, mode="clip") != symbol[start])
    lines = arrays.page.lines
    bullets[bullets] = [lines[line].symbol not in NOT_BULLETS for line in start[bullets]]
    return bullets


def candidate_features(found: Candidates, evidence: Evidence, titles: Array) -> Table:
    """The evidence, and whether the blocks are sections, under titles of one rank."""
    lead, strength, offsets = evidence.lead, evidence.strength, found.offsets
    rank, last = strength * (titles > 0.5), found.end - 1
    inner_rank = RangeTable(rank, np.maximum).over(np.minimum(lead + 1, last), found.end)
    outranked = np.logical_or.reduceat((inner_rank >= strength[lead]) & (lead < last), offsets)
    titled = np.add.reduceat(titles[lead], offsets) / found.sizes
    weakest = np.minimum.reduceat(strength[lead], offsets)
    sections = titled * (~outranked & (weakest == np.maximum.reduceat(strength[lead], offsets)))
    table = evidence.table
    ends = (table["lines after"] <= 0) | (rank[evidence.after] > weakest)
    begins = table["last opening"] * table["lines"] > table["lines before"]
    return table | Table.of(
        {
            "titled": titled,
            "outranked": outranked,
            "ends in title": np.add.reduceat(titles[last], offsets) / found.sizes,
            "title before": titles[evidence.before],
            "title after": titles[evidence.after],
            "begins": begins,
            "ends": ends,
            "sections": sections,
            "all sections": sections * (begins & ends & (table["filled"] > 0.99)),
        }
    )
