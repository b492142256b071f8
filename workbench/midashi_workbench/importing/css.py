"""Style sheets that ask for nothing outside the snapshot."""

import re
from bisect import bisect_left
from typing import Protocol

NOTHING = "data:,"
"""An address that loads nothing, and still counts as an image for the engine."""

KEPT_ASIDE = ("href", "src", "action", "target")
"""Attributes whose authored value moves to `data-midashi-NAME`, where selectors follow it."""

_STRING = r""""(?:[^"\\\n]++|\\.)*+"|'(?:[^'\\\n]++|\\.)*+'"""
_URL = rf"[uU][rR][lL]\(\s*+(?:(?:{_STRING})\s*+\)|(?:[^)\\]++|\\.)*+(?:\)|\Z))"
_BRACKETED = rf"\((?:[^()\"']++|{_STRING})*+\)"
_COMMENT = r"/\*.*?(?:\*/|\Z)"
_ASIDE = "|".join(KEPT_ASIDE)

# Each branch opens with a literal, so that the search skips the plain CSS between them.
_PARTS = re.compile(
    "|".join(
        [
            _COMMENT,
            _STRING,
            rf"@(?i:import)\s*+(?:{_URL}|{_STRING})",
            r"@(?i:font-face)\s*+\{[^{}]*+\}",
            _URL.replace("[uU]", "u", 1),
            _URL.replace("[uU]", "U", 1),
            rf"\[\s*+(?i:{_ASIDE})(?=\s*+[~|^$*]?=)",
            rf"\((?<=attr\()(?:{_ASIDE})\b",
            rf"\((?<=(?i:image-set)\()(?:[^()\"']++|{_STRING}|{_BRACKETED})*+",
            r"@(?i:namespace)\s[^;{}<&]*+",
            # Only a disguised `@import` or `url(` is spelt with comments or escaped letters.
            r"@(?:(?i:import)|[a-zA-Z]*+\\(?![<&]))",
            r"\\(?:(?:[0-9a-fA-F]{1,6}+\s?+|[a-zA-Z])[a-zA-Z-]{0,9}+\(|[^<&])",
            r"<!--|<(?=[a-zA-Z/!?]|\Z)|&(?=[#a-zA-Z])",
        ]
    ),
    re.DOTALL,
)
_SET_PARTS = re.compile(rf"{_BRACKETED}|({_STRING})")
_ESCAPE = re.compile(r"\\(?:([0-9a-fA-F]{1,6})\s?|\n|(.))", re.DOTALL)
_UNICODE_RANGE = re.compile(r"\bU\+([0-9a-f?]{1,6})(?:-([0-9a-f]{1,6}))?", re.IGNORECASE)
_PRIVATE_USE = range(0xE000, 0xF900)


class Files(Protocol):
    """What stands in a snapshot for each file that CSS names."""

    @property
    def characters(self) -> list[int]: ...
    def imported_sheet(self, address: str, base: str) -> str: ...
    def font(self, address: str, base: str) -> str: ...
    def css_image(self, address: str, base: str) -> str: ...


def freeze_css(css: str, base: str, embedder: Files, *, font_face: bool = False) -> str:
    """The CSS with each address replaced by its content, safe to stand between `<style>` tags."""
    has_font = False

    def frozen(match: re.Match[str]) -> str:
        nonlocal has_font
        part = match[0]
        match part[0]:
            case "/":
                return "/**/"
            case '"' | "'":
                return part.replace("<", r"\3c ").replace("&", r"\26 ")
            case "\\":
                return f"{part[:-1]}-(" if len(part) > 2 else part
            case "@" if part[1:10].lower() == "namespace":
                return part
            case "@" if part.endswith("\\") or part.lower() == "@import":
                return f"@-{part[1:]}"
            case "@" if part[1] in "iI":
                return f'@import url("{embedder.imported_sheet(_address(part[7:]), base)}")'
            case "@" if not _covers_any(part, embedder.characters):
                return "@font-face{}"
            case "@":
                return "@" + freeze_css(part[1:], base, embedder, font_face=True)
            case "u" | "U" if font_face:
                font = NOTHING if has_font else embedder.font(_address(part), base)
                has_font = has_font or font != NOTHING
                return f'url("{font}")'
            case "u" | "U":
                return embedder.css_image(_address(part), base)
            case "(" if part[1:] not in KEPT_ASIDE:
                images = _SET_PARTS.sub(lambda m: f"url({m[1]})" if m[1] else m[0], part[1:])
                return "(" + freeze_css(images, base, embedder)
            case "[" | "(":
                return f"{part[0]}data-midashi-{part[1:].strip()}"
            case _:
                return " " if part == "<!--" else f"{part} "

    return _PARTS.sub(frozen, css)


def _address(token: str) -> str:
    """What a CSS string or `url()` names."""
    token = token.strip()
    if token[0] in "uU":
        token = token[4:].removesuffix(")").strip()
    if token.startswith(("'", '"')):
        token = token[1:-1]
    return _ESCAPE.sub(_unescaped, token)


def _unescaped(match: re.Match[str]) -> str:
    code = int(match[1] or "0", 16)
    return chr(code) if 0 < code < 0xD800 else match[2] or ""


def _covers_any(font_face: str, characters: list[int]) -> bool:
    """Japanese web fonts come in a hundred subsets, of which a page needs a few."""
    ranges = [
        range(int(first.replace("?", "0"), 16), int(last or first.replace("?", "f"), 16) + 1)
        for first, last in _UNICODE_RANGE.findall(font_face)
    ]
    # Icons come from `content`, so their characters are not in the text.
    return not ranges or any(
        codes.start in _PRIVATE_USE
        or bisect_left(characters, codes.start) < bisect_left(characters, codes.stop)
        for codes in ranges
    )
