"""What a line's characters say of it, in terms that serve English and Japanese alike."""

from functools import cache

import numpy as np

from midashi.systems.learned import words as chars
from midashi.systems.learned.arrays import READ, PageArrays
from midashi.systems.learned.ranges import Array, group_neighbours, groups, last_marked
from midashi.systems.learned.trees import Features

WORD_KINDS = {
    "has a date word": "january february march april june july august september october november "
    "december jan feb mar apr jun jul aug sep sept oct nov dec ago am pm 年 月",
    "has a credit word": "posted by updated modified effective revised copyright reserved "
    "published photo source said says wrote ©",
    "has a price": "$ £ € ¥ ￥ 円 price usd",
    "has a sentence word": "is are was were will be have has had may can not we i it this that "
    "they he she if but は が を です ます します しました ください",
}
HEADER_LINES = 4


@cache
def _lexicon() -> Array:
    return chars.lexicon(WORD_KINDS)


def wording(arrays: PageArrays) -> Features:
    words, full = arrays.words, arrays.characters
    count, last = words.class_counts(), words.last_class
    read = np.clip(full, 1, READ)
    wide = count[chars.KANJI] + count[chars.KATAKANA] + count[chars.HIRAGANA]
    cased = count[chars.LOWER] + count[chars.UPPER]
    capitals, smalls = (words.total(words.initials == kind) for kind in (chars.UPPER, chars.LOWER))
    # Script without capitals reads as sentence case, which tells little either way.
    uncased = wide * 2 > cased
    columns = {
        "width": full * (1 + wide / read),
        "share of capitals": np.where(uncased, 0.08, count[chars.UPPER] / (cased + 0.01)),
        "capitalised words": np.where(uncased, 0.6, capitals / (capitals + smalls + 0.01)),
        "share of letters": (cased + wide) / (read - count[chars.SPACE] + 0.01),
        "share in Japanese": wide / read,
        "starts small": words.initials[words.offsets] == chars.LOWER,
        "digits": count[chars.DIGIT],
        "full stops": count[chars.STOP],
        "commas": count[chars.COMMA],
        "colons": count[chars.COLON],
        "ends with a full stop": last == chars.STOP,
        "ends with a colon": last == chars.COLON,
        "ends with a question mark": last == chars.ASKS,
        "ends with a letter": (last >= chars.LOWER) & (last <= chars.HIRAGANA),
    }
    kinds = Features(tuple(WORD_KINDS), chars.unpacked(words.kinds(_lexicon()), len(WORD_KINDS)))
    return Features.joined(Features.of(columns | _echoes(arrays, count[chars.DIGIT])), kinds)


def _echoes(arrays: PageArrays, digits: Array) -> dict[str, Array]:
    """The same words elsewhere: in a menu, a running header, the window title or description."""
    words, head = arrays.words, arrays.head_words
    lettered = (words.initials >= chars.LOWER) & (words.initials <= chars.HIRAGANA)
    in_head = np.zeros(chars.KEYS, np.uint8)
    in_head[head.keys[: head.sizes[0]]] = 1
    in_head[head.keys[head.sizes[0] :]] |= 2
    found = in_head.take(words.keys) * lettered
    total, named, described = words.total(np.array([lettered, found & 1, found >> 1]))
    same = groups(words.total(words.keys * lettered))
    link, in_title = arrays.link_share > 0.5, named > 0.8 * total
    previous, following = group_neighbours(same)
    index = np.arange(arrays.count)
    return {
        "lines with the same words": np.bincount(same)[same] * (total > 0),
        "links with the same words": (np.bincount(same, link)[same] - link) * (total > 0),
        "running header": _running_headers(arrays, same, (total == 0) & (digits > 0)),
        "lines since the same words": (index - previous) * (previous >= 0),
        "lines until the same words": (following - index) * (following < arrays.count),
        "share of words in the window title": named / (total + 0.01),
        "share of words in the description": described / (total + 2),
        "share of the window title": in_title * np.minimum(named / head.sizes[0], 1),
    }


def _running_headers(arrays: PageArrays, same: Array, is_number: Array) -> Array:
    """In a document set in pages: a number above a rule, and small or recurring lines below it."""
    numbers = (
        is_number & (arrays.characters < 8) & (arrays.breaks[1, 1:] > 0) & (arrays.lines.rank == 0)
    )
    if np.count_nonzero(numbers) < 2:
        return np.zeros(arrays.count, bool)
    last = last_marked(numbers)
    top = (last >= 0) & (np.arange(arrays.count) - last <= HEADER_LINES) & (arrays.lines.rank == 0)
    small = arrays.lines.size < np.median(arrays.lines.size[arrays.characters.argsort()[-5:]])
    headers: Array = numbers | top & (small | (np.bincount(same, top)[same] > 1))
    return headers
