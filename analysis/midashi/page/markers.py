"""The symbol, number and brackets that a line opens with, in English and Japanese."""

import re
import unicodedata
from typing import NamedTuple


class Markers(NamedTuple):
    symbol: str = ""
    number: str = ""
    brackets: str = ""
    ordinal: int = 0
    length: int = 0
    """How many characters the symbol and number take."""


NO_MARKERS = Markers()

_BRACKETS = {
    pair[0]: pair
    for pair in "【】 [] ［］ 「」 『』 〔〕 〈〉 《》 <> ＜＞ () （） 〖〗 ≪≫ ｢｣".split()
}
_SYMBOL = (
    r"[※・･•‣⁃·§¶†‡»›〓＊＃＞〒\u2190-\u21ff\u25a0-\u2775\u2794-\u27bf\u2b00-\u2bff"
    r"\ue000-\uf8ff\U0001f300-\U0001faff〇](?![〇一二三四五六七八九])"
    r"|[-–—―−－*+＋#>=~](?![\d.])"
)
_KANJI_DIGITS = "〇一二三四五六七八九"
_KANJI_POWERS = {"十": 10, "百": 100, "千": 1000}
_KANJI = f"[{_KANJI_DIGITS}十百千]{{1,7}}"
_DIGITS = "[0-9０-９]{1,3}"
_PART = "[1-9１-９][0-9０-９]?"
_UNIT = "[-－a-z％万億倍円年月日時分秒週回人名歳個件階]"
"""After `2-3`, it makes a range of what would be a section's number."""
_ROMAN = "(?=[IVX])X{0,3}+(?>IX|IV|V?I{0,3})|(?=[ivx])x{0,3}+(?>ix|iv|v?i{0,3})"
_KANA = "アイウエオカキクケコサシスセソタチツテト"
_IROHA = "イロハニホヘト"
_COUNTER = f"{_DIGITS}|{_KANJI}|{_ROMAN}|[A-Za-zＡ-Ｚａ-ｚ{_KANA}{_IROHA}]"
_NUMBERS = (
    r"(?P<n>[①-⒛⓫-⓾❶-➓㉑-㉟㊱-㊿㈠-㈩㊀-㊉Ⅰ-Ⅻⅰ-ⅻ])[.．]?",
    rf"第\s?(?P<n>{_DIGITS}|{_KANJI})\s?[編部章節款条項号回話位問期弾]?",
    rf"(?:その|問|質問|手順|ステップ|[QAＱＡ]|(?i:no\.|#))\s?(?P<n>{_DIGITS})(?!\d)",
    r"(?i:chapter|section|article|part|step|appendix|lesson|clause|question|§)"
    rf"\s?(?:{_DIGITS}\.)*(?P<n>{_DIGITS}|{_ROMAN}|(?<= )[A-Z])\b",
    rf"[(（\[［【〔<＜〈]\s?(?P<n>{_COUNTER})\s?[)）\]］】〕>＞〉]",
    rf"(?:{_DIGITS}[.．]){{1,5}}(?P<n>[0-9０-９]{{1,2}})(?:[.．)）](?!\d)|(?=\s|$|[^\x00-\x7f％万億倍\d]))",
    rf"{_DIGITS}[-－](?P<n>[0-9０-９]{{1,2}})[.．)）](?!\d)",
    rf"(?:{_PART}[-－]){{1,3}}(?P<n>{_PART})(?=\s|$|[^\x00-\x7f\d])(?!\s?{_UNIT})",
    rf"(?P<n>{_DIGITS})(?:\s?[.．)）、:：](?!\d)|[章節条位]|(?=\s|$))",
    rf"(?P<n>{_KANJI})(?:[.．)）、章節条]|(?=\s))",
    rf"(?P<n>{_COUNTER})(?:[)）]|．(?!\d)|\.(?![a-z\d]|[A-Z]\.))",
)
_NUMBER = "|".join(form.replace("?P<n>", "") for form in _NUMBERS)
"""Each form has one group: its counter."""
_PLAIN_WORD = r"(?![CSAPLQcsaplq][A-Za-z]++\s?[\dA-Z]|[IVXivx]++\b|[Nn][Oo]\.)[A-Za-z]{2}"
_OPENING = re.compile(rf"(?!{_PLAIN_WORD})(?:{_NUMBER}|({_SYMBOL}))")
_SYMBOL_GROUP = len(_NUMBERS) + 1
_DIGIT_RUN = re.compile(r"\d+")
_ROMAN_VALUES = {"i": 1, "v": 5, "x": 10}


def read_markers(text: str) -> Markers:
    found = _OPENING.match(text)
    if not found and text[:1] not in _BRACKETS:
        return NO_MARKERS
    symbol, length = "", 0
    if found and found.lastindex == _SYMBOL_GROUP:
        symbol = found[0]
        length = len(text) - len(text.lstrip(symbol + " \ufe0f"))
        found = _OPENING.match(text, length)
    if found and found.lastindex and found.lastindex != _SYMBOL_GROUP:
        start, end = found.span(found.lastindex)
        kind, ordinal = _count(text[start:end])
        before, after = (
            unicodedata.normalize("NFKC", part).replace(" ", "").lower()
            for part in (text[length:start], text[end : found.end()])
        )
        pattern = _DIGIT_RUN.sub("1", before) + kind + after
        return Markers(symbol, pattern, "", ordinal, found.end())
    pair = _BRACKETS.get(text[length : length + 1], "")
    if pair and pair[1] in text:
        return Markers(symbol, "", pair, 0, length)
    return Markers(symbol, length=length) if symbol else NO_MARKERS


def _count(counter: str) -> tuple[str, int]:
    """The first counter of its kind, and its own value."""
    if counter.isdecimal():
        return "1", int(counter)
    if counter[0] in _KANJI_DIGITS or counter[0] in _KANJI_POWERS:
        return "一", _kanji_value(counter)
    if counter in _KANA or counter in _IROHA:
        return "ア", (_KANA if counter in _KANA else _IROHA).index(counter) + 1
    if not counter.isalpha():
        value = int(unicodedata.numeric(counter, 0))
        return ("Ⅰ" if "Ⅰ" <= counter <= "ⅻ" else "①"), value
    letters = unicodedata.normalize("NFKC", counter)
    if letters.lower().strip("ivx"):
        return ("A" if letters.isupper() else "a"), ord(letters.lower()) - ord("a") + 1
    values = [_ROMAN_VALUES[letter] for letter in letters.lower()]
    pairs = zip(values, [*values[1:], 0], strict=True)
    total = sum(-value if value < following else value for value, following in pairs)
    return ("I" if letters.isupper() else "i"), total


def _kanji_value(numeral: str) -> int:
    total = digits = 0
    for character in numeral:
        if character in _KANJI_POWERS:
            total, digits = total + (digits or 1) * _KANJI_POWERS[character], 0
        else:
            digits = digits * 10 + _KANJI_DIGITS.index(character)
    return total + digits
