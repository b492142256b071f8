"""What a line's characters say of it, in terms that serve English and Japanese alike."""

from functools import cache

import numpy as np

from midashi.systems.learned import words as chars
from midashi.systems.learned.arrays import READ, PageArrays
from midashi.systems.learned.ranges import Array, group_neighbours, groups, last_marked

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


def wording(arrays: PageArrays) -> dict[str, Array]:
    words, full = arrays.words, arrays.lines.characters
    count, last = words.class_counts(), words.last_class
    read = np.minimum(np.maximum(full, 1), READ)
    wide = count[chars.KANJI] + count[chars.KATAKANA] + count[chars.HIRAGANA]
    cased = count[chars.LOWER] + count[chars.UPPER]
    # Script without capitals reads as sentence case, which tells little either way.
    uncased = wide * 2 > cased
    columns = {
        "width": full * (1 + wide / read),
        "share of capitals": np.where(uncased, 0.08, count[chars.UPPER] / (cased + 0.01)),
        "share of letters": (cased + wide) / (read - count[chars.SPACE] + 0.01),
        "share in Japanese": wide / read,
        "share of hiragana": count[chars.HIRAGANA] / read,
        "digits": count[chars.DIGIT],
        "full stops": count[chars.STOP],
        "commas": count[chars.COMMA],
        "colons": count[chars.COLON],
        "signs": count[chars.OTHER],
        "ends with a full stop": last == chars.STOP,
        "ends with a colon": last == chars.COLON,
        "ends with a question mark": last == chars.ASKS,
        "ends with a letter": (last >= chars.LOWER) & (last <= chars.HIRAGANA),
    }
    kinds = chars.unpacked(words.kinds(_lexicon()), len(WORD_KINDS))
    return columns | _echoes(arrays, count[chars.DIGIT]) | dict(zip(WORD_KINDS, kinds, strict=True))


def _echoes(arrays: PageArrays, digits: Array) -> dict[str, Array]:
    """The same words elsewhere: in a menu, a running header or the window title."""
    words, in_title = arrays.words, np.zeros(chars.KEYS, bool)
    in_title[arrays.title_words] = True
    lettered = (words.initials >= chars.LOWER) & (words.initials <= chars.HIRAGANA)
    total, named, key = words.total(
        np.array([lettered, in_title.take(words.keys), words.keys]) * lettered
    )
    same, index = groups(key), np.arange(arrays.count)
    previous, following = group_neighbours(same)
    share = named / (total + 0.01)
    return {
        "lines with the same words": np.bincount(same)[same] * (total > 0),
        "running header": _running_headers(arrays, same, (total == 0) & (digits > 0)),
        "lines since the same words": (index - previous) * (previous >= 0),
        "lines until the same words": (following - index) * (following < arrays.count),
        "share of words in the window title": share,
        "share of the window title": (share > 0.8) * named / len(arrays.title_words),
    }


def _running_headers(arrays: PageArrays, same: Array, is_number: Array) -> Array:
    """In a document set in pages: a number above a rule, and small or recurring lines below it."""
    lines = arrays.lines
    numbers = is_number & (lines.characters < 8) & (arrays.breaks[1][1:] > 0) & (lines.rank == 0)
    if np.count_nonzero(numbers) < 2:
        return np.zeros(arrays.count, bool)
    last = last_marked(numbers)
    top = (last >= 0) & (np.arange(arrays.count) - last <= HEADER_LINES) & (lines.rank == 0)
    small = lines.size < np.median(lines.size[lines.characters.argsort()[-5:]])
    headers: Array = numbers | top & (small | (np.bincount(same, top)[same] > 1))
    return headers
