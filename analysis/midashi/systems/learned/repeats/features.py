"""The features of each candidate: its blocks, how alike they are, and what stands around them."""

import numpy as np

from midashi.systems.learned.arrays import PageArrays
from midashi.systems.learned.ranges import Array, RangeTable, group_neighbours, running
from midashi.systems.learned.repeats.candidates import Candidates
from midashi.systems.learned.repeats.likeness import Likeness
from midashi.systems.learned.trees import Features, prefixed

ITEM, CELL = 1, 2
_ROLES = {"li": ITEM, "dt": ITEM, "td": CELL, "th": CELL}
LONGEST_LABEL = 100
NOT_BULLETS = frozenset(">＞#＃")
"""They open quotations and code."""


def candidate_features(
    arrays: PageArrays, likeness: Likeness, found: Candidates, titles: Array, content: Array
) -> Features:
    """`titles` and `content` are the first guesses on each line."""
    blocks = _Blocks(arrays, likeness, found)
    inside = blocks.features()
    return Features.joined(
        found.origin, inside, blocks.surroundings(inside), blocks.guesses(titles, content)
    )


class _Blocks:
    """The blocks of all candidates."""

    def __init__(self, arrays: PageArrays, likeness: Likeness, found: Candidates) -> None:
        self.arrays, self.likeness, self.found = arrays, likeness, found
        self.lead = np.minimum(arrays.next_worded[found.first], found.end - 1)
        """For each block, its first line of text."""
        self.kinds = likeness.kinds.over(found.first, found.end)
        self.box_roles = arrays.of_tags(_ROLES)
        self.last_alike, self.next_alike = group_neighbours(likeness.label)

        self.lasts = found.offsets + found.sizes - 1
        """This and the next are per candidate."""
        self.start, self.stop = found.first[found.offsets], found.end[self.lasts]
        self.before = np.maximum(likeness.last_filled[np.maximum(self.start - 1, 0)], 0)
        self.after = np.minimum(likeness.next_filled.take(self.stop, mode="clip"), arrays.count - 1)

        linked = arrays.length * arrays.link_share
        long_links = np.minimum(linked, 60) * (linked > 15)
        summed = arrays.length, linked, long_links, linked > 0, self._stands_out()
        self.sums = running(np.array(summed))

    def _stands_out(self) -> Array:
        """Whether each line is anything other than running text."""
        arrays, lines = self.arrays, self.arrays.lines
        listed = lines.in_list | lines.in_data_table | (arrays.inside(arrays.has_tag("dl")) > 0)
        unusual = arrays.prominence != np.sort(arrays.prominence)[arrays.count // 2]
        linked = (self.likeness.link >= 0) | (arrays.link_share > 0.5)
        label = unusual & (arrays.length < LONGEST_LABEL)
        stands_out: Array = (lines.number + lines.symbol > 0) | listed | linked | label
        return stands_out

    def features(self) -> Features:
        """Means over each candidate's blocks. A block's peer is the next one."""
        arrays, likeness, found, lead = self.arrays, self.likeness, self.found, self.lead
        lines, first, end, kinds = arrays.lines, found.first, found.end, self.kinds
        peer = np.arange(1, len(first) + 1)
        peer[self.lasts] -= 2
        text, linked, long_links, links, marked = self.sums.take(end, 1) - self.sums.take(first, 1)
        count, last, log_text = end - first, end - 1, np.log1p(text)
        depth, gap_depth = found.depth.repeat(found.sizes), arrays.gap_depth[first]
        role = self.box_roles[arrays.ancestor(arrays.first_box[first], depth + 1)]
        shared = np.bitwise_count(kinds & kinds[peer]) / np.bitwise_count(kinds | kinds[peer])
        opening, last_kind = likeness.label[first], likeness.kind[last]
        next_look, look = group_neighbours(arrays.look)[1][lead], arrays.look[lead]
        loose = arrays.shallowest.over(np.minimum(first + 1, last), end) <= depth
        # For these, one odd block matters: a header, a footer or an advert.
        compared = {
            "text": log_text,
            "difference in text": np.abs(log_text - log_text[peer]),
            "kinds of line in common": shared,
            "open alike": opening == opening[peer],
            "end alike": last_kind == last_kind[peer],
            "have a link": links > 0,
            "share in links": linked / text,
            "hold a second opening": self.next_alike[lead] < end,
            "hold their opening look again": next_look < end,
            "are one element": (count == 1) | ~loose,
        }
        others = {
            "are plain sentences": (marked == 0) & ((count == 1) | loose),
            "skip a look-alike": (end <= next_look) & (next_look < first[peer]),
            "swallow a look-alike": (next_look < end) & loose,
            "lines": count,
            "difference in lines": np.abs(count - count[peer]) / np.maximum(count, count[peer]),
            "characters": text,
            "like text": np.minimum(text, 300)
            * np.maximum(shared, (look == look[peer]) / 2)
            * (0.3 + (links > 0)),
            "text in long links": long_links,
            "links": links,
            "in a data table": lines.in_data_table[first],
            "length of the first line": np.log1p(arrays.length[lead]),
            "open with a heading tag": lines.rank[lead] > 0,
            "numbered in sequence": np.abs(lines.ordinal[lead] - lines.ordinal[lead[peer]]) == 1,
            "open with a symbol": lines.symbol[lead] > 0,
            "follow a break": np.minimum(arrays.breaks[0] + 3 * arrays.breaks[1], 3)[first],
            "end in a link": arrays.link_share[last],
            "length of the last line": np.log1p(arrays.length[last]),
            "end more prominent": arrays.prominence[last] - arrays.prominence[lead],
            "depth below their container": gap_depth - depth,
            "lie ever deeper": (gap_depth[peer] - gap_depth) * (peer - np.arange(len(peer))) > 0,
            "are list items": role == ITEM,
            "are table cells": role == CELL,
        }
        each, offsets = Features.of(compared), found.offsets
        columns = *each.values, *others.values()
        totals = [np.add.reduceat(column, offsets, dtype=np.float32) for column in columns]
        means = np.array(totals) / found.sizes.astype(np.float32)
        extremes = {
            "first block": each.values.take(offsets, axis=1),
            "last block": each.values.take(self.lasts, axis=1),
            "least": np.minimum.reduceat(each.values, offsets, axis=1),
            "most": np.maximum.reduceat(each.values, offsets, axis=1),
        }
        usual = means[: len(compared)]
        odd = (
            Features(prefixed(f"{which} against the mean", each.names), values - usual)
            for which, values in extremes.items()
        )
        return Features.joined(Features((*compared, *others), means), *odd)

    def surroundings(self, inside: Features) -> Features:
        arrays, likeness, found = self.arrays, self.likeness, self.found
        start, stop, before, after = self.start, self.stop, self.before, self.after
        sizes, count, label = found.sizes, arrays.count, likeness.label
        first_lead, last_lead = self.lead[found.offsets], self.lead[self.lasts]
        container = arrays.ancestor(arrays.first_box[start], found.depth)
        low, high = arrays.box_first_line[container], arrays.box_end_line[container]
        text, own = self.sums[0], inside["characters"] * sizes
        kinds = np.bitwise_or.reduceat(self.kinds, found.offsets)
        filled = own / np.maximum(text[stop] - text[start], 1)
        is_item = (self.box_roles == ITEM) & (arrays.box_end_line > arrays.box_first_line)
        items = np.bincount(arrays.box_parent[is_item], minlength=len(is_item))[container]
        all_items = (inside["are list items"] == 1) & (items == sizes)
        stride = (stop - start) / sizes
        following, preceding = self.next_alike[last_lead], self.last_alike[first_lead]
        ahead, behind = (following - stop) / stride, (start - preceding) / stride
        mass, long_links = inside["like text"] * (sizes - 1.5), inside["text in long links"] * sizes
        columns = {
            "blocks": sizes,
            "like text against other candidates": mass / (mass.max() + 1),
            "share of the page's text": own / (text[-1] + 1),
            "share of the page's long links": long_links / (self.sums[2, -1] + 1),
            "share of its range in blocks": filled,
            "share of its container": own / np.maximum(text[high] - text[low], 1),
            "typed bullets": self._are_bullets(inside),
            "all items of a list": all_items,
            "lines before it in its container": start - low,
            "lines after it in its container": high - stop,
            "a like line before": (likeness.bit[before] & kinds != 0) & (start > 0),
            "a like line after": (likeness.bit[after] & kinds != 0) & (stop < count),
            "a block's last line before": (label[before] == label[stop - 1]) & (start > 0),
            "a block's first line after": (label[after] == label[found.first[self.lasts]])
            & (stop < count),
            "more prominent line after": arrays.prominence[after] - arrays.prominence[last_lead],
            "blocks to the next like opening": np.where(following < count, ahead, 99),
            "blocks from the last like opening": np.where(preceding >= 0, behind, 99),
            "share of the like openings": sizes / np.bincount(label)[label[last_lead]],
        }
        return Features.of(columns)

    def _are_bullets(self, inside: Features) -> Array:
        """Whether the blocks are all the neighbouring lines that open with one bullet."""
        arrays, start, stop, symbol = self.arrays, self.start, self.stop, self.arrays.lines.symbol
        is_bullet = np.array([len(s) == 1 and s not in NOT_BULLETS for s in arrays.lines.symbols])
        bullets: Array = (
            is_bullet[symbol[start]] & (inside["lines"] == 1) & (inside["open alike"] == 1)
        )
        bullets &= stop - start == self.found.sizes
        for gap, outside in ((start, start - 1), (stop, stop)):
            at_edge = (arrays.gap_depth[gap] < self.found.depth) | (gap % arrays.count == 0)
            bullets &= at_edge | (symbol.take(outside, mode="clip") != symbol[start])
        return bullets

    def guesses(self, titles: Array, content: Array) -> Features:
        """Whether the blocks are in the main content, and are sections under titles of one rank."""
        found, lead, strength = self.found, self.lead, self.arrays.prominence
        rank, last, offsets = strength * (titles > 0.5), found.end - 1, found.offsets
        inner_rank = RangeTable(rank, np.maximum).over(np.minimum(lead + 1, last), found.end)
        outranked = np.logical_or.reduceat((inner_rank >= strength[lead]) & (lead < last), offsets)
        titled = np.add.reduceat(titles[lead], offsets) / found.sizes
        weakest = np.minimum.reduceat(strength[lead], offsets)
        one_rank = ~outranked & (weakest == np.maximum.reduceat(strength[lead], offsets))
        held, text = running(content * self.arrays.length), self.sums[0]
        inside = held[self.stop] - held[self.start]
        columns = {
            "open with a title": titled,
            "end in a title": np.add.reduceat(titles[last], offsets) / found.sizes,
            "a title before": titles[self.before],
            "a title after": titles[self.after],
            "a stronger title after": rank[self.after] > weakest,
            "are sections of one rank": titled * one_rank,
            "content guess": inside / (text[self.stop] - text[self.start]),
            "share of the content": inside / (held[-1] + 1),
        }
        return Features.of(columns)
