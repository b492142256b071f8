"""CSS colours and those of legacy attributes, as 0xRRGGBB with an opacity."""

import colorsys
import math
import re

from midashi.page.css.color_names import NAMED_COLORS
from midashi.page.css.values import NUMBER, split_list

Color = tuple[int, float]
TRANSPARENT: Color = (0, 0.0)

_HEX = re.compile(r"#([0-9a-f]{3,4}|[0-9a-f]{6}|[0-9a-f]{8})")
_HASHLESS = re.compile(r"[0-9a-f]{3}|[0-9a-f]{6}")
_NOT_HEX = re.compile(r"[^0-9a-f]")
_COMPONENT = re.compile(rf"({NUMBER})(%|deg|turn|)", re.ASCII)


def parse_color(text: str, hashless: bool = False) -> Color | None:
    """`hashless` takes `ff0000` for `#ff0000`, as quirks mode does."""
    if text in NAMED_COLORS:
        return NAMED_COLORS[text], 1.0
    if hashless and _HASHLESS.fullmatch(text):
        text = "#" + (text.zfill(6) if text[0].isdigit() else text)  # `00f` reads as a length.
    if _HEX.fullmatch(text):
        digits = text[1:] if len(text) > 5 else "".join([digit * 2 for digit in text[1:]])
        return int(digits[:6], 16), int(digits[6:] or "ff", 16) / 255
    if text.endswith(")"):
        name, _, arguments = text[:-1].partition("(")
        if name == "light-dark" and name not in arguments:
            return parse_color(split_list(arguments, ",")[0].strip())
        return _color_function(name, arguments)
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


def _color_function(name: str, arguments: str) -> Color | None:
    words = arguments.replace(",", " ").replace("/", " ").replace("none", "0").split()
    parts = [part for word in words if (part := _COMPONENT.fullmatch(word))]
    if len(parts) != len(words) or len(parts) not in (3, 4):
        return None

    def share(index: int, whole: float) -> float:
        amount = max(-1e6, min(float(parts[index][1]), 1e6))
        return amount / {"%": 100, "turn": 1}.get(parts[index][2], whole)

    if name in ("rgb", "rgba"):
        channels = [share(0, 255), share(1, 255), share(2, 255)]
    elif name in ("hsl", "hsla"):
        channels = [*colorsys.hls_to_rgb(share(0, 360) % 1, share(2, 100), share(1, 100))]
    elif name == "oklab":
        channels = _from_oklab(share(0, 1), 0.4 * share(1, 0.4), 0.4 * share(2, 0.4))
    elif name == "oklch":
        chroma, hue = 0.4 * share(1, 0.4), math.tau * share(2, 360)
        channels = _from_oklab(share(0, 1), chroma * math.cos(hue), chroma * math.sin(hue))
    else:
        return None
    return _pack(channels), max(0.0, min(share(3, 1), 1.0)) if len(parts) == 4 else 1.0


def _from_oklab(lightness: float, a: float, b: float) -> list[float]:
    long = (lightness + 0.3963377774 * a + 0.2158037573 * b) ** 3
    medium = (lightness - 0.1055613458 * a - 0.0638541728 * b) ** 3
    short = (lightness - 0.0894841775 * a - 1.2914855480 * b) ** 3
    linear = (
        4.0767416621 * long - 3.3077115913 * medium + 0.2309699292 * short,
        -1.2684380046 * long + 2.6097574011 * medium - 0.3413193965 * short,
        -0.0041960863 * long - 0.7034186147 * medium + 1.7076147010 * short,
    )
    return [12.92 * c if c <= 0.0031308 else 1.055 * c ** (1 / 2.4) - 0.055 for c in linear]


def _pack(channels: list[float]) -> int:
    return int.from_bytes(bytes([int(max(0, min(share, 1)) * 255 + 0.5) for share in channels]))
