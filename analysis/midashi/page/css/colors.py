"""CSS colours and those of legacy attributes, as 0xRRGGBB with an opacity."""

import colorsys
import math
import re

from midashi.page.css.color_names import NAMED_COLORS
from midashi.page.css.color_spaces import from_lab, from_oklab, from_polar, to_oklab
from midashi.page.css.values import NUMBER, parse_length, resolve, split_list

Color = tuple[int, float]
TRANSPARENT: Color = (0, 0.0)

_LONGEST = 500
_HEX = re.compile(r"#([0-9a-f]{3,4}|[0-9a-f]{6}|[0-9a-f]{8})")
_HASHLESS = re.compile(r"[0-9a-f]{3}|[0-9a-f]{6}")
_NOT_HEX = re.compile(r"[^0-9a-f]")
_PERCENTAGE = re.compile(rf"({NUMBER})%", re.ASCII)
_WORD = re.compile(r"\b[a-z]++")
_COMPONENT = re.compile(rf"({NUMBER})(%|deg|turn|rad|)", re.ASCII)


def parse_color(text: str, hashless: bool = False) -> Color | None:
    """`hashless` takes `ff0000` for `#ff0000`, as quirks mode does."""
    if text in NAMED_COLORS:
        return NAMED_COLORS[text], 1.0
    if hashless and _HASHLESS.fullmatch(text):
        text = "#" + (text.zfill(6) if text[0].isdigit() else text)  # `00f` reads as a length.
    if _HEX.fullmatch(text):
        digits = text[1:] if len(text) > 5 else "".join([digit * 2 for digit in text[1:]])
        return int(digits[:6], 16), int(digits[6:] or "ff", 16) / 255
    if text.endswith(")") and len(text) < _LONGEST:
        name, _, arguments = text[:-1].partition("(")
        if name == "light-dark" and name not in arguments:
            return parse_color(split_list(arguments, ",")[0].strip())
        return _mixed(arguments) if name == "color-mix" else _color_function(name, arguments)
    return TRANSPARENT if text == "transparent" else None


def parse_legacy_color(text: str) -> Color | None:
    """The HTML standard's reading of `color` and `bgcolor`, which makes a colour of any text."""
    text = text.strip().lower()
    if not text or text == "transparent":
        return None
    if text in NAMED_COLORS or (len(text) in (4, 7) and _HEX.fullmatch(text)):
        return parse_color(text)
    digits = _NOT_HEX.sub("0", text[:128].removeprefix("#"))
    width = -(-len(digits) // 3) or 1
    digits = digits.ljust(3 * width, "0")
    parts = [digits[start : start + width][-8:] for start in (0, width, 2 * width)]
    while len(parts[0]) > 2 and all(part[0] == "0" for part in parts):
        parts = [part[1:] for part in parts]
    return int("".join(part[:2].zfill(2) for part in parts), 16), 1.0


def paint_over(color: Color, backdrop: int) -> int:
    rgb, opacity = color
    if opacity in (0, 1):
        return rgb if opacity else backdrop
    pairs = zip(rgb.to_bytes(3), backdrop.to_bytes(3), strict=True)
    return _pack([(top * opacity + under * (1 - opacity)) / 255 for top, under in pairs])


def _mixed(arguments: str) -> Color | None:
    """`color-mix()`. Any space but sRGB is taken for Oklab."""
    space, *parts = [split_list(part, " ") for part in split_list(arguments, ",")] or [[]]
    colors, shares = [], []
    for words in parts:
        given = [float(found[1]) for word in words if (found := _PERCENTAGE.fullmatch(word))]
        colors += [color for word in words if (color := parse_color(word))]
        shares.append(max(0.0, min(given[0] / 100, 1.0)) if given else None)
    if not len(colors) == len(parts) == 2:
        return None
    first = shares[0] if shares[0] is not None else 0.5 if shares[1] is None else 1 - shares[1]
    second = 1 - first if shares[1] is None else shares[1]
    weights = first * colors[0][1], second * colors[1][1]
    if not (opacity := sum(weights)):
        return TRANSPARENT
    points = [[channel / 255 for channel in rgb.to_bytes(3)] for rgb, _ in colors]
    in_srgb = space == ["in", "srgb"]
    pairs = zip(*(points if in_srgb else map(to_oklab, points)), strict=True)
    mix = [(one * weights[0] + other * weights[1]) / opacity for one, other in pairs]
    return _pack(mix if in_srgb else from_oklab(*mix)), opacity / max(1.0, first + second)


def _calculated(word: str) -> str:
    length = parse_length(word.replace("deg", ""), unitless=True) if "(" in word else None
    return word if length is None else f"{resolve(length, 16, 16, 100)}{'%' * ('%' in word)}"


def _absolute(name: str, arguments: str) -> str:
    """The components of a relative colour, as in `rgb(from red r g b / 50%)`."""
    _, *words = split_list(arguments, " ")
    if not words or not (origin := parse_color(words[0])):
        return ""
    rgb = [channel / 255 for channel in origin[0].to_bytes(3)]
    if name.startswith("rgb"):
        known = dict(zip("rgb", [255 * channel for channel in rgb], strict=True))
    elif name.startswith("hsl"):
        hue, lightness, saturation = colorsys.rgb_to_hls(*rgb)
        known = {"h": 360 * hue, "s": 100 * saturation, "l": 100 * lightness}
    elif name.startswith("ok"):
        lightness, a, b = to_oklab(rgb)
        known = {"l": lightness, "a": a, "b": b}
        known |= {"c": math.hypot(a, b), "h": math.degrees(math.atan2(b, a)) % 360}
    else:
        return ""
    known["alpha"] = origin[1]
    return _WORD.sub(lambda word: str(known.get(word[0], word[0])), " ".join(words[1:]))


def _color_function(name: str, arguments: str) -> Color | None:
    if arguments.startswith("from "):
        arguments = _absolute(name, arguments)
    if "(" in arguments:
        listed = (split_list(part, " ") for part in split_list(arguments, ","))
        arguments = " ".join(_calculated(word) for words in listed for word in words)
    words = arguments.replace(",", " ").replace("/", " ").replace("none", "0").split()
    if name == "color" and words:
        name = words.pop(0)
    parts = [part for word in words if (part := _COMPONENT.fullmatch(word))]
    if len(parts) != len(words) or len(parts) not in (3, 4):
        return None

    def share(index: int, whole: float) -> float:
        amount = max(-1e6, min(float(parts[index][1]), 1e6))
        return amount / {"%": 100, "turn": 1, "rad": math.tau}.get(parts[index][2], whole)

    if name in ("rgb", "rgba"):
        channels = [share(0, 255), share(1, 255), share(2, 255)]
    elif name in ("hsl", "hsla"):
        channels = [*colorsys.hls_to_rgb(share(0, 360) % 1, share(2, 100), share(1, 100))]
    elif name == "hwb":
        white, black = share(1, 100), share(2, 100)
        pure = colorsys.hls_to_rgb(share(0, 360) % 1, 0.5, 1)
        channels = [(c * max(0, 1 - white - black) + white) / max(1, white + black) for c in pure]
    elif name in ("srgb", "display-p3"):  # The second differs little, but for vivid colours.
        channels = [share(0, 1), share(1, 1), share(2, 1)]
    elif name == "oklab":
        channels = from_oklab(share(0, 1), 0.4 * share(1, 0.4), 0.4 * share(2, 0.4))
    elif name == "oklch":
        channels = from_oklab(share(0, 1), *from_polar(0.4 * share(1, 0.4), share(2, 360)))
    elif name == "lab":
        channels = from_lab(100 * share(0, 100), 125 * share(1, 125), 125 * share(2, 125))
    elif name == "lch":
        channels = from_lab(100 * share(0, 100), *from_polar(150 * share(1, 150), share(2, 360)))
    else:
        return None
    return _pack(channels), max(0.0, min(share(3, 1), 1.0)) if len(parts) == 4 else 1.0


def _pack(channels: list[float]) -> int:
    return int.from_bytes(bytes([int(max(0, min(share, 1)) * 255 + 0.5) for share in channels]))
