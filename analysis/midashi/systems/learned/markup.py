"""What tags, class names and links say of each line."""

import re
from functools import lru_cache

import numpy as np

from midashi.systems.learned.arrays import PageArrays
from midashi.systems.learned.trees import Array

CLASS_CUES = {
    "title class": r"title|head(?!er)|midas|\bttl|_ttl|\bh[1-6]\b|\bhdr?\b|subject|question|topic",
    "detail class": r"date|time|meta|author|byline|posted|caption|credit|price|copy|foot|note",
    "menu class": r"nav|menu|crumb|btn|button|\btabs?\b|toc|pager|pagin|share|social",
}
_TOGGLE_CLASS = r"(accordion|faq|collaps)\S{0,20}(title|head|button|toggle|trigger|question|label)"
_CUE_PATTERNS = [re.compile(pattern) for pattern in (*CLASS_CUES.values(), _TOGGLE_CLASS)]
_CUE_BITS = np.arange(len(CLASS_CUES))[:, None]
_MENU = re.compile("nav|menu|dropdown|search")
TITLE_MARKS = frozenset([*"■□◆◇●◎★☆▼▽▲▶►◉❖§", "【】", "〔〕", "《》", "〈〉", "＜＞"])

REGIONS = {
    "list depth": ("li",),
    "in table": ("td", "th"),
    "in menu": ("nav", "footer", "aside"),
    "in form": ("button", "label", "option"),
    "in quote": ("blockquote", "pre", "code", "address", "figcaption", "cite", "time"),
    "in label": ("dt", "summary", "legend", "caption"),
}
_REGION_OF_TAG = {tag: n for n, tags in enumerate(REGIONS.values()) for tag in tags}


@lru_cache(maxsize=4096)
def _cues(classes: str) -> int:
    names = classes.lower()
    return sum([1 << bit for bit, pattern in enumerate(_CUE_PATTERNS) if pattern.search(names)])


def markup(arrays: PageArrays) -> dict[str, Array]:
    lines, cues = arrays.lines, arrays.boxes.mapped("classes", _cues)
    near = cues[arrays.text_box] | cues[lines.box] | cues[lines.block]
    around = cues[arrays.boxes.parent[lines.block]] * (lines.block > 0)
    by_class = (near >> _CUE_BITS & 1) * 2 + (around >> _CUE_BITS & 1)

    regions, gaps = arrays.box_values(_REGION_OF_TAG, len(REGIONS)), arrays.count + 1
    opened, closed = (
        np.bincount(regions * gaps + edges, minlength=(len(REGIONS) + 1) * gaps).reshape(-1, gaps)
        for edges in (arrays.box_first_line, arrays.box_end_line)
    )
    depths = (opened - closed).cumsum(axis=1)[:-1, :-1]
    depths[1:] = depths[1:] > 0
    columns = dict(zip((*CLASS_CUES, *REGIONS), (*by_class, *depths), strict=True))
    return columns | {
        "opens list item": opened[0, :-1] > 0,
        "toggle": arrays.inside(_toggles(arrays, cues)) * (1 - columns["in menu"]) > 0,
        "title symbol": lines.mapped("symbol", TITLE_MARKS.__contains__)
        | lines.mapped("brackets", TITLE_MARKS.__contains__),
        "image height": _image_heights(arrays),
        "rank": (7 - arrays.rank) % 7,
        "in data table": lines.table >= 0,
    }


def _toggles(arrays: PageArrays, cues: Array) -> Array:
    """The boxes that open and close a panel: a `summary`, or the control of an accordion."""
    boxes, kinds = arrays.page.boxes, arrays.box_values({"summary": 1, "button": 2})
    short = arrays.box_end_line - arrays.box_first_line <= 2
    toggles: Array = (kinds == 1) | (cues >> len(CLASS_CUES) > 0) & short
    for index in (kinds == 2).nonzero()[0].tolist():
        element = boxes[index].element
        if element.attr("aria-expanded") and not element.attr("aria-haspopup"):
            toggles[index] = not _MENU.search(boxes[index].classes.lower())
    return toggles


def _image_heights(arrays: PageArrays) -> Array:
    """Of each line that is one image, 0 if it is not stated; -1 for other lines."""
    heights, sizes = np.full(arrays.count, -1.0), arrays.image_sizes
    rows = (arrays.lines.image & (arrays.length == 1)).nonzero()[0]
    heights[rows] = [sizes[box][1] or 0 for box in arrays.first_box[rows].tolist()]
    return heights
