"""The features of each candidate: its blocks, how alike they are, and what stands around them."""

import numpy as np

from midashi.systems.learned.arrays import PageArrays, tag_table
from midashi.systems.learned.ranges import Array, group_neighbours, running
from midashi.systems.learned.repeats.candidates import Candidates
from midashi.systems.learned.repeats.likeness import Likeness
from midashi.systems.learned.table import Features, prefixed

ITEM, CELL = 1, 2
_ROLES = tag_table({"li dt": ITEM, "td th": CELL})
LONGEST_LABEL = 100
NOT_BULLETS = frozenset(">＞#＃")
"""They open quotations and code."""


def candidate_features(
    arrays: PageArrays, likeness: Likeness, found: Candidates, content: Array
) -> Features:
    """`content` is the guess on each line."""
    blocks = _Blocks(arrays, likeness, found)
    inside = blocks.features()
    return Features.joined(found.origin, inside, blocks.surroundings(inside, content))


class _Blocks:
    """The blocks of all candidates."""

    def __init__(self, arrays: PageArrays, likeness: Likeness, found: Candidates) -> None:
        self.arrays, self.likeness, self.found = arrays, likeness, found
        self.lead = np.minimum(arrays.next_worded[found.first], found.end - 1)
        """For each block, its first line of text."""
        self.kinds = likeness.kinds.over(found.first, found.end)
        self.box_roles = _ROLES.take(arrays.box_tag)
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
        first, end, kinds = found.first, found.end, self.kinds
        peer = np.arange(1, len(first) + 1)
        peer[self.lasts] -= 2
        text, linked, long_links, links, marked = self.sums.take(end, 1) - self.sums.take(first, 1)
        count, last, depth = end - first, end - 1, found.depth.repeat(found.sizes)
        log_text = np.log1p(text, dtype=np.float32)
        shared = np.bitwise_count(kinds & kinds[peer]) / np.bitwise_count(kinds | kinds[peer])
        opening, last_kind = likeness.label[first], likeness.kind[last]
        next_look, look = group_neighbours(arrays.look)[1][lead], arrays.look[lead]
        loose = (count > 1) & (arrays.depth_around(np.minimum(first + 1, last), end) <= depth)
        has_link, is_held = links > 0, next_look < end
        # For these, one odd block matters: a header, a footer or an advert.
        compared = {
            "text": log_text,
            "difference in text": np.abs(log_text - log_text[peer]),
            "kinds of line in common": shared,
            "open alike": opening == opening[peer],
            "end alike": last_kind == last_kind[peer],
            "hold a second opening": self.next_alike[lead] < end,
            "are several elements": loose,
        }
        others = {
            "have a link": has_link,
            "share in links": linked / text,
            "are plain sentences": (marked == 0) & ((count == 1) | loose),
            "skip a look-alike": ~is_held & (next_look < first[peer]),
            "swallow a look-alike": is_held & loose,
            "lines": count,
            "characters": text,
            "like text": np.minimum(text, 300)
            * np.maximum(shared, (look == look[peer]) / 2)
            * (0.3 + has_link),
            "text in long links": long_links,
            "links": links,
            "end in a link": arrays.link_share[last],
            "end more prominent": arrays.prominence[last] - arrays.prominence[lead],
            "depth below their container": arrays.gap_depth[first] - depth,
        }
        each = Features.of(compared | others)
        means = np.add.reduceat(each.values, found.offsets, 1) / found.sizes.astype(np.float32)
        values, usual = each.values[: len(compared)], means[: len(compared)]
        extremes = {
            "first block": values.take(found.offsets, axis=1),
            "last block": values.take(self.lasts, axis=1),
            "least": np.minimum.reduceat(values, found.offsets, axis=1),
            "most": np.maximum.reduceat(values, found.offsets, axis=1),
        }
        odd = (
            Features(prefixed(f"{which} against the mean", tuple(compared)), values - usual)
            for which, values in extremes.items()
        )
        return Features.joined(Features(each.names, means), *odd)

    def surroundings(self, inside: Features, content: Array) -> Features:
        arrays, likeness, found = self.arrays, self.likeness, self.found
        start, stop, before, after = self.start, self.stop, self.before, self.after
        sizes, count, label = found.sizes, arrays.count, likeness.label
        first_lead, last_lead = self.lead[found.offsets], self.lead[self.lasts]
        opener = arrays.ancestor(arrays.first_box[start], found.depth + 1)
        is_child = arrays.box_depth[opener] > found.depth
        container = np.where(is_child, arrays.box_parent[opener], opener)
        role, ordinal = self.box_roles[opener], arrays.lines.ordinal
        low, high = arrays.box_first_line[container], arrays.box_end_line[container]
        text, own = self.sums[0], inside["characters"] * sizes
        kinds = np.bitwise_or.reduceat(self.kinds, found.offsets)
        filled = own / np.maximum(text[stop] - text[start], 1)
        is_item = (self.box_roles == ITEM) & (arrays.box_end_line > arrays.box_first_line)
        items = np.bincount(arrays.box_parent[is_item], minlength=len(is_item))[container]
        all_items = (role == ITEM) & (items == sizes) & (inside["are several elements"] == 0)
        stride = (stop - start) / sizes
        following, preceding = self.next_alike[last_lead], self.last_alike[first_lead]
        ahead, behind = (following - stop) / stride, (start - preceding) / stride
        mass, long_links = inside["like text"] * (sizes - 1.5), inside["text in long links"] * sizes
        held = running(content * arrays.length)
        columns = {
            "blocks": sizes,
            "content guess": (held[stop] - held[start]) / (text[stop] - text[start]),
            "share of the content": (held[stop] - held[start]) / (held[-1] + 1),
            "open with a heading tag": arrays.lines.rank[last_lead] > 0,
            "like text against other candidates": mass / (mass.max() + 1),
            "share of the page's text": own / (text[-1] + 1),
            "share of the page's long links": long_links / (self.sums[2, -1] + 1),
            "share of its range in blocks": filled,
            "share of its container": own / np.maximum(text[high] - text[low], 1),
            "typed bullets": self._are_bullets(inside),
            "all items of a list": all_items,
            "cells of a data table": (role == CELL) & arrays.lines.in_data_table[start],
            "numbered in sequence": abs(ordinal[last_lead] - ordinal[first_lead]) == sizes - 1,
            "lie ever deeper": arrays.gap_depth[last_lead] - arrays.gap_depth[first_lead],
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
