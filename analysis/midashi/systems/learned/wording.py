"""What a line's characters say of it, in terms that serve English and Japanese alike."""

import unicodedata
from functools import cache
from typing import NamedTuple

import numpy as np

from midashi.systems.learned.arrays import PageArrays, groups
from midashi.systems.learned.trees import Array

KEYS = 2**18
READ = 120
"""Characters read of a long line: most of them at its start, a few at its end."""

OTHER, LOWER, UPPER, WIDE, KANA, DIGIT, SPACE, STOP, COMMA, COLON, ASKS, OPENS, DASH = range(13)
_PUNCTUATION = {
    STOP: ".。．｡!！",
    COMMA: ",、，;；､",
    COLON: ":：",
    ASKS: "?？",
    OPENS: "([（［",
    DASH: "-–—‐－",
}
CLASSES = DASH + 1
_SENTENCE_ENDINGS = ("です", "ます", "ません", "ました", "でした", "ください", "下さい")

WORD_KINDS = {
    "date words": "january february march april june july august september october november "
    "december jan feb mar apr jun jul aug sep sept oct nov dec monday tuesday wednesday thursday "
    "friday saturday sunday am pm 年 月 時",
    "credit words": "posted by updated modified effective revised last copyright reserved version "
    "published photo source said says wrote",
    "action words": "click here top back next previous more home return continue read view print "
    "email go download add buy please www http com tel fax phone 戻 次",
    "sentence words": "is are was were will be have has had may can not we i it this that they he "
    "she if but は が を",
    "topic words": "introduction overview summary abstract background conclusion references "
    "contents chapter section part appendix article about how what why related notes information "
    "description general 概 章 節",
}


@cache
def _class_table() -> Array:
    table = np.full(0x10000, OTHER, np.uint8)
    for code in range(0x530):
        kind = unicodedata.category(chr(code))
        table[code] = {"Ll": LOWER, "Lu": UPPER, "Nd": DIGIT}.get(kind, OTHER)
    table[0x530:0x2000] = LOWER
    table[0x30A0:0xD7B0] = table[0xF900:0xFB00] = WIDE
    table[0x3041:0x30A0] = KANA
    table[0xFF10:0xFF1A], table[0xFF21:0xFF3B], table[0xFF41:0xFF5B] = DIGIT, UPPER, LOWER
    table[[0x20, 0x3000]] = SPACE
    for kind_number, characters in _PUNCTUATION.items():
        table[[ord(character) for character in characters]] = kind_number
    return table


class Words(NamedTuple):
    """Words, numbers and runs of punctuation. In script without spaces, each character is one."""

    lines: Array
    keys: Array
    """A hash below `KEYS` that ignores letter case."""
    initials: Array
    """The class of the first character."""
    lettered: Array


def _words(points: Array, classes: Array, starts: Array, line_of: Array) -> Words:
    kind = classes - (classes == UPPER)
    begins = (kind == WIDE) | (kind == KANA)
    begins[1:] |= kind[1:] != kind[:-1]
    begins[starts] = True
    first = begins.nonzero()[0]
    scrambled = (points | 32) * np.uint32(0x9E3779B1)
    scrambled *= scrambled >> 9
    keys = (np.add.reduceat(scrambled, first, dtype=np.uint32) + points[first] % 32 * 4099) % KEYS
    spoken = (kind[first] != SPACE).nonzero()[0]
    first = first[spoken]
    initials = classes[first]
    lettered = ((initials >= LOWER) & (initials <= KANA)).nonzero()[0]
    return Words(line_of[first], keys[spoken], initials, lettered)


def wording(arrays: PageArrays) -> dict[str, Array]:
    texts = [line.text or " " for line in arrays.page.lines]
    full = np.fromiter(map(len, texts), int, len(texts))
    for index in (full > READ).nonzero()[0].tolist():
        texts[index] = texts[index][: READ - 4] + texts[index][-4:]
    # The window's title is read as one more line.
    points, classes, starts, line_of = _characters([*texts, arrays.page.title[:READ] or " "])
    words = _words(points, classes, starts, line_of)
    read, shape = np.minimum(full, READ), (len(starts), CLASSES)
    count = np.bincount(line_of * CLASSES + classes, minlength=shape[0] * CLASSES)
    count = count.reshape(shape)[:-1].T
    initials = np.bincount(words.lines * CLASSES + words.initials, minlength=shape[0] * CLASSES)
    capitals, smalls = initials.reshape(shape)[:-1].T[[UPPER, LOWER]]
    first_letter = np.zeros(len(starts), np.uint8)
    first_letter[words.lines[words.lettered][::-1]] = words.initials[words.lettered][::-1]

    wide, cased = count[WIDE] + count[KANA], count[LOWER] + count[UPPER]
    first, last = classes[starts[:-1]], classes[starts[1:] - 1]
    for index in (last == KANA).nonzero()[0].tolist():
        if texts[index].endswith(_SENTENCE_ENDINGS):
            last[index] = STOP
    # Script without capitals reads as sentence case, which tells little either way.
    uncased = wide * 2 > cased
    return {
        **_echoes(words, arrays),
        **_word_kinds(words, len(starts)),
        "width": full * (1 + wide / read),
        "words": (count[SPACE] + 1 + wide / 3) * full / read,
        "upper share": np.where(uncased, 0.08, count[UPPER] / (cased + 0.01)),
        "capitalised share": np.where(uncased, 0.6, capitals / (capitals + smalls + 0.01)),
        "letter share": (cased + wide) / (read - count[SPACE] + 0.01),
        "starts small": (first_letter[:-1] == LOWER) & ~uncased,
        "digits": count[DIGIT],
        "stops": count[STOP],
        "commas": count[COMMA],
        "dashes": count[DASH],
        "starts with digit": first == DIGIT,
        "starts with bracket": first == OPENS,
        "ends with stop": last == STOP,
        "ends with comma": last == COMMA,
        "ends with colon": last == COLON,
        "ends with question": last == ASKS,
        "ends with digit": last == DIGIT,
        "ends with letter": (last >= LOWER) & (last <= KANA),
    }


@cache
def _lexicon() -> Array:
    """For each word's key, the number from 1 of its kind in `WORD_KINDS`, or 0."""
    words, kinds = _words(*_characters(list(WORD_KINDS.values()))), np.zeros(KEYS, np.uint8)
    kinds[words.keys] = words.lines + 1
    return kinds


def _word_kinds(words: Words, count: int) -> dict[str, Array]:
    cells = _lexicon().take(words.keys) * np.int64(count) + words.lines
    counts = np.bincount(cells, minlength=(len(WORD_KINDS) + 1) * count).reshape(-1, count)
    return dict(zip(WORD_KINDS, counts[1:, :-1], strict=True))


def _characters(texts: list[str]) -> tuple[Array, Array, Array, Array]:
    """The code points of all the texts, their classes, each text's start, and each one's text."""
    lengths = np.fromiter(map(len, texts), int, len(texts))
    points = np.frombuffer("".join(texts).encode("utf-32-le", "replace"), np.uint32)
    classes = _class_table().take(points, mode="clip")
    return points, classes, lengths.cumsum() - lengths, np.arange(len(texts)).repeat(lengths)


def _echoes(words: Words, arrays: PageArrays) -> dict[str, Array]:
    """The same words elsewhere: in a table of contents, or in the window's title."""
    lines, keys = words.lines[words.lettered], words.keys[words.lettered]
    title = keys[lines.searchsorted(arrays.count) :]
    in_title = np.zeros(KEYS, bool)
    in_title[title] = True
    named = np.bincount(lines, in_title.take(keys), arrays.count + 1)[:-1]
    total = np.bincount(lines, minlength=arrays.count + 1)[:-1]
    same = groups(np.bincount(lines, keys, arrays.count + 1)[:-1])
    link = arrays.link_share > 0.5
    return {
        "in contents": (np.bincount(same, link)[same] > link) & (total > 0),
        "in window title": np.minimum((named == total) * total / (len(title) + 1), 1),
    }
