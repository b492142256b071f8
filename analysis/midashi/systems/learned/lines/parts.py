"""The parts of a page: each range of lines that an element holds, and each line alone."""

from functools import cache

import numpy as np

from midashi.systems.learned.arrays import PageArrays, tag_table
from midashi.systems.learned.ranges import Array, changes, groups, running
from midashi.systems.learned.table import Features
from midashi.systems.learned.words import lexicon

TAGS = {
    "main tag": "main",
    "article tag": "article",
    "header tag": "header hgroup",
    "nav tag": "nav",
    "aside tag": "aside dialog",
    "footer tag": "footer",
    "form tag": "form",
    "control tag": "button label",
    "list tag": "ul ol dl",
    "list item tag": "li",
    "term tag": "dt legend caption",
    "table cell tag": "td",
    "table header tag": "th thead",
    "paragraph tag": "p",
    "quotation or code tag": "blockquote pre code",
}
NAMES = {
    "named title": "title titles heading headline head ttl tit midashi subtitle subhead hd subject "
    "question caption",
    "named detail": "date time meta author byline posted credit price user username name tag tags "
    "category cat label badge count note",
    "named menu": "nav navi navbar navigation gnav gnavi menu submenu dropdown megamenu toc tabs "
    "pager pagination pagetop skip",
    "named breadcrumb": "breadcrumb breadcrumbs crumb crumbs bread pankuzu topicpath path",
    "named header": "header masthead logo topbar brand",
    "named footer": "footer foot copyright copy",
    "named sidebar": "side sidebar aside widget sub secondary rail sidemenu",
    "named extra": "related recommended recommend share social sns newsletter subscribe cookie "
    "consent modal popup banner bnr promo ad ads cta search login cart btn button",
    "named comment": "comment comments reply replies review reviews respond",
    "named slides": "slider carousel swiper slick slide gallery",
    "named content": "main content contents article entry post body story primary prose",
    "named card": "card item teaser product tile result",
}
"""What authors call an element, in its id or classes."""
TRAITS = (*TAGS, *NAMES)
_TAG_BITS = tag_table({tags: 1 << bit for bit, tags in enumerate(TAGS.values())})
PROSE_WIDTH = 100


@cache
def _name_lexicon() -> Array:
    return lexicon(NAMES)


class Parts:
    """Part 0 is the page. Those of several lines follow, outer ones first, and then each line."""

    def __init__(self, arrays: PageArrays, width: Array) -> None:
        shown, count = arrays.shown, arrays.count
        first, end = arrays.box_first_line[shown], arrays.box_end_line[shown]
        wide = (end - first > 1) | (shown == 0)
        # Elements around the same lines are one part.
        outermost = changes((first * count + end)[wide])
        boxes = shown[wide][outermost]
        self.first_line_part = len(boxes)
        of_shown = first + len(boxes)
        of_shown[wide] = outermost.cumsum() - 1
        of_box = np.zeros(len(arrays.box_tag), int)
        of_box[shown] = of_shown
        self.first = np.concatenate([arrays.box_first_line[boxes], np.arange(count)])
        self.end = np.concatenate([arrays.box_end_line[boxes], np.arange(1, count + 1)])

        self.around_gap = of_box[arrays.gap_box]
        around_line = np.maximum(self.around_gap[:-1], self.around_gap[1:])
        self.parent = np.concatenate([of_box[np.maximum(arrays.box_parent[boxes], 0)], around_line])
        self.opening = np.arange(count) + len(boxes)
        """The largest part that starts with each line, other than the page."""
        self.closing = self.opening.copy()
        inner_first = np.arange(len(boxes) - 1, 0, -1)
        self.opening[self.first[inner_first]] = inner_first
        self.closing[self.end[inner_first] - 1] = inner_first

        named = arrays.names.kinds(_name_lexicon())[arrays.shown_name].astype(int)
        self.traits = np.zeros(len(self.first), int)
        """A bit for each of `TRAITS` that one of its elements has."""
        traits = _TAG_BITS[arrays.box_tag[shown]] | named << len(TAGS)
        np.bitwise_or.at(self.traits, of_shown, traits)
        boxes = np.concatenate([boxes, arrays.lines.block])
        siblings = groups(arrays.box_path[boxes], arrays.box_classes[boxes], self.parent)
        self.features = self._measured(arrays, width, siblings)

    def _measured(self, arrays: PageArrays, width: Array, siblings: Array) -> Features:
        lines, linked = arrays.lines, arrays.link_share
        prose = width * (width > PROSE_WIDTH) * (1 - linked)
        sums = running(np.array([width + 1, width * linked, prose, lines.image, lines.rank > 0]))
        text, links, prose, images, tagged = sums.take(self.end, 1) - sums.take(self.first, 1)
        size = self.end - self.first
        columns = {
            "lines": size,
            "share of the page's text": text / text[0],
            "share of the page's prose": prose / (prose[0] + 1),
            "share in links": links / text,
            "share of images": images / size,
            "text a line": text / size,
            "heading tags": tagged,
            "like siblings": np.bincount(siblings)[siblings],
        }
        return Features.of(columns)

    def around_lines(self) -> dict[str, Array]:
        """For each line, some of the parts around it, from near to far."""
        element = self.parent[self.first_line_part :]
        return {
            "element": element,
            "outer element": self.parent[element],
            "area": self._largest_under(0.15),
            "region": self._largest_under(0.6),
        }

    def _largest_under(self, share: float) -> Array:
        """For each line, the largest part around it with at most that share of the page's text."""
        small = self.features["share of the page's text"] <= share
        chosen = (small & ~small[self.parent])[: self.first_line_part].nonzero()[0]
        chosen, lines = np.append(0, chosen), np.arange(len(self.opening))
        found = chosen[self.first[chosen].searchsorted(lines, "right") - 1]
        holds = (lines < self.end[found]) & (found > 0)
        return np.where(holds, found, self.parent[self.first_line_part :])
