"""The evidence on each candidate: its blocks, how alike they are, and what stands around them."""

import numpy as np

from midashi.systems.learned.arrays import PageArrays
from midashi.systems.learned.ranges import (
    Array,
    RangeTable,
    group_neighbours,
    next_marked,
    running,
)
from midashi.systems.learned.repeats.candidates import Candidates
from midashi.systems.learned.repeats.likeness import Likeness
from midashi.systems.learned.trees import Features

ITEM, PARAGRAPH, CELL, LINK = range(1, 5)
_ROLES = {"li": ITEM, "dt": ITEM, "p": PARAGRAPH, "td": CELL, "th": CELL, "a": LINK}
LONGEST_LABEL = 100
NOT_BULLETS = frozenset(">＞#＃")
"""They open quotations and code."""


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

        self.box_roles = arrays.of_tags(_ROLES)
        length, linked = arrays.length, arrays.length * arrays.link_share
        self.sums = running(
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
                    arrays.lines.in_data_table,
                    _stands_out(arrays, likeness),
                ]
            )
        ).astype(np.float32)
        self.totals = self.sums.take(end, axis=1) - self.sums.take(first, axis=1)

        self.last_alike, self.next_alike = group_neighbours(likeness.label)
        _, self.next_in_look = group_neighbours(arrays.look)


def _stands_out(arrays: PageArrays, likeness: Likeness) -> Array:
    """Whether each line is anything other than running text."""
    lines = arrays.lines
    marks = (
        lines.number + lines.symbol + lines.in_list + arrays.inside(arrays.of_tags({"dl": 1}) > 0)
    )
    unusual = arrays.prominence != np.sort(arrays.prominence)[arrays.count // 2]
    linked = (likeness.link >= 0) | (arrays.link_share > 0.5)
    label = unusual & (arrays.length < LONGEST_LABEL)
    stands_out: Array = (marks > 0) | linked | label | lines.in_data_table
    return stands_out


def candidate_features(
    arrays: PageArrays, likeness: Likeness, found: Candidates, titles: Array, content: Array
) -> Features:
    """`titles` and `content` are the first guesses on each line."""
    blocks = _Measured(arrays, likeness, found)
    start, stop = found.first[found.offsets], found.end[blocks.lasts]
    before = np.maximum(likeness.last_filled[np.maximum(start - 1, 0)], 0)
    after = np.minimum(likeness.next_filled.take(stop, mode="clip"), arrays.count - 1)
    inside = _of_blocks(arrays, likeness, found, blocks)
    around = _of_surroundings(arrays, likeness, found, blocks, inside, before, after)
    guessed = _of_guesses(arrays, found, blocks, titles, content, before, after)
    return Features.joined(found.origin, inside, around, guessed)


def _of_blocks(
    arrays: PageArrays, likeness: Likeness, found: Candidates, blocks: _Measured
) -> Features:
    lines, first, end, lead, peer = arrays.lines, found.first, found.end, blocks.lead, blocks.peer
    text, linked, long_links, capped, links, images, runs, marginal, tabled, marked = blocks.totals
    count, last, log_text = end - first, end - 1, np.log1p(text)
    kinds, role = blocks.kinds, blocks.box_roles[blocks.child]
    shared = np.bitwise_count(kinds & kinds[peer]) / np.bitwise_count(kinds | kinds[peer])
    opening = likeness.label[first]
    first_kind, last_kind = likeness.kind[first], likeness.kind[last]
    next_look, same_look = blocks.next_in_look[lead], arrays.look[lead] == arrays.look[lead[peer]]
    lead_length, ordinal = arrays.length[lead], lines.ordinal[lead]
    inner_depth = arrays.shallowest.over(np.minimum(first + 1, last), end)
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
    values = Features.of(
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
            "lead rank": arrays.lines.rank[lead] > 0,
            "numbered": lines.number[lead] > 0,
            "counts on": np.abs(ordinal - ordinal[peer]) == 1,
            "symbol": lines.symbol[lead] > 0,
            "first blank": likeness.blank[first],
            "continues": lines.continues[first],
            "break before": np.minimum(likeness.line_breaks + 3 * likeness.rules, 3)[first],
            "last link": arrays.link_share[last],
            "last length": np.log1p(arrays.length[last]),
            "last strength": arrays.prominence[last] - arrays.prominence[lead],
            "depth off": gap_depth - blocks.depth,
            "deeper": np.sign(gap_depth[peer] - gap_depth) * (peer - np.arange(len(peer))) > 0,
            "in list": lines.in_list[first],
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
    return Features(
        (*values.names, *[f"{which}: {name}" for which in extremes for name in compared]),
        np.vstack([means, *[extreme - mean for extreme in extremes.values()]]),
    )


def _of_surroundings(
    arrays: PageArrays,
    likeness: Likeness,
    found: Candidates,
    blocks: _Measured,
    inside: Features,
    before: Array,
    after: Array,
) -> Features:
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
    items = np.bincount(arrays.box_parent[is_item], minlength=len(is_item))[container]
    all_items = (inside["items"] == 1) & (items == sizes)
    stride = (stop - start) / sizes
    next_lead, last_lead_before = blocks.next_alike[last_lead], blocks.last_alike[first_lead]
    cards = (inside["one element"] == 1) & (inside["lines"] >= 2) & (inside["same opening"] == 1)
    rowed = (found.origin["across containers"] > 1) & (found.origin["whole"] == 0)
    alone = (arrays.gap_depth[start] < found.depth) | (start == 0)
    grid = cards & rowed & alone & (filled > 0.999) & (inside["likeness"] > 0.9)
    mass = inside["like text"] * (sizes - 1.5)
    return Features.of(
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
            "after strength": arrays.prominence[after] - arrays.prominence[last_lead],
            "depth after": arrays.gap_depth[stop] - found.depth,
            "next opening": np.where(next_lead < count, (next_lead - stop) / stride, 99),
            "last opening": np.where(
                last_lead_before >= 0, (start - last_lead_before) / stride, 99
            ),
            "opening share": sizes / np.bincount(label)[label[last_lead]],
        }
    )


def _are_bullets(
    arrays: PageArrays, inside: Features, found: Candidates, start: Array, stop: Array
) -> Array:
    """Whether the blocks are all the neighbouring lines that open with one bullet."""
    symbol, depth = arrays.lines.symbol, arrays.gap_depth
    bullets: Array = (stop - start == found.sizes) & (
        inside["symbol"] * inside["same opening"] == 1
    )
    for gap, outside in ((start, start - 1), (stop, stop)):
        at_edge = (depth[gap] < found.depth) | (gap % arrays.count == 0)
        bullets &= at_edge | (symbol.take(outside, mode="clip") != symbol[start])
    bullets &= np.array([len(s) == 1 and s not in NOT_BULLETS for s in arrays.lines.symbols])[
        symbol[start]
    ]
    return bullets


def _of_guesses(
    arrays: PageArrays,
    found: Candidates,
    blocks: _Measured,
    titles: Array,
    content: Array,
    before: Array,
    after: Array,
) -> Features:
    """Whether the blocks are in the main content, and are sections under titles of one rank."""
    lead, strength, offsets = blocks.lead, arrays.prominence, found.offsets
    rank, last = strength * (titles > 0.5), found.end - 1
    inner_rank = RangeTable(rank, np.maximum).over(np.minimum(lead + 1, last), found.end)
    outranked = np.logical_or.reduceat((inner_rank >= strength[lead]) & (lead < last), offsets)
    titled = np.add.reduceat(titles[lead], offsets) / found.sizes
    weakest = np.minimum.reduceat(strength[lead], offsets)
    start, stop = found.first[offsets], found.end[blocks.lasts]
    held, text = running(np.array([content * arrays.length, arrays.length]))
    inside = held[stop] - held[start]
    return Features.of(
        {
            "titled": titled,
            "outranked": outranked,
            "ends in title": np.add.reduceat(titles[last], offsets) / found.sizes,
            "title before": titles[before],
            "title after": titles[after],
            "stronger title after": rank[after] > weakest,
            "sections": titled
            * (~outranked & (weakest == np.maximum.reduceat(strength[lead], offsets))),
            "content guess": inside / (text[stop] - text[start]),
            "share of the content": inside / (held[-1] + 1),
        }
    )
