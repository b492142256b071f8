"""Lab and Oklab to and from sRGB channels between 0 and 1, by CSS Color 4."""

import math
from collections.abc import Iterable, Sequence

Matrix = Sequence[tuple[float, float, float]]

_CONES_OF_OKLAB = (
    (1.0, 0.3963377774, 0.2158037573),
    (1.0, -0.1055613458, -0.0638541728),
    (1.0, -0.0894841775, -1.2914855480),
)
_OKLAB_OF_CONES = (
    (0.2104542553, 0.7936177850, -0.0040720468),
    (1.9779984951, -2.4285922050, 0.4505937099),
    (0.0259040371, 0.7827717662, -0.8086757660),
)
_RGB_OF_CONES = (
    (4.0767416621, -3.3077115913, 0.2309699292),
    (-1.2684380046, 2.6097574011, -0.3413193965),
    (-0.0041960863, -0.7034186147, 1.7076147010),
)
_CONES_OF_RGB = (
    (0.4122214708, 0.5363325363, 0.0514459929),
    (0.2119034982, 0.6806995451, 0.1073969566),
    (0.0883024619, 0.2817188376, 0.6299787005),
)
_RGB_OF_XYZ = (
    (3.1341359570, -1.6173863322, -0.4906619460),
    (-0.9787955029, 1.9162545673, 0.0334427312),
    (0.0719553799, -0.2289768264, 1.4053860583),
)
_D50_WHITE = 0.3457 / 0.3585, 1.0, 0.2958 / 0.3585


def from_polar(chroma: float, turns: float) -> tuple[float, float]:
    return chroma * math.cos(math.tau * turns), chroma * math.sin(math.tau * turns)


def from_oklab(lightness: float, a: float, b: float) -> list[float]:
    cones = [root**3 for root in _times(_CONES_OF_OKLAB, (lightness, a, b))]
    return _encoded(_times(_RGB_OF_CONES, cones))


def to_oklab(channels: list[float]) -> list[float]:
    linear = [c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in channels]
    return _times(_OKLAB_OF_CONES, map(math.cbrt, _times(_CONES_OF_RGB, linear)))


def from_lab(lightness: float, a: float, b: float) -> list[float]:
    y = (lightness + 16) / 116
    shares = [
        f**3 if f > 6 / 29 else (116 * f - 16) * 27 / 24389 for f in (y + a / 500, y, y - b / 200)
    ]
    xyz = [share * white for share, white in zip(shares, _D50_WHITE, strict=True)]
    return _encoded(_times(_RGB_OF_XYZ, xyz))


def _times(matrix: Matrix, vector: Iterable[float]) -> list[float]:
    x, y, z = vector
    return [a * x + b * y + c * z for a, b, c in matrix]


def _encoded(linear: list[float]) -> list[float]:
    return [12.92 * c if c <= 0.0031308 else 1.055 * c ** (1 / 2.4) - 0.055 for c in linear]
