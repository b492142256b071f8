"""CSS lists and lengths. Every function takes lower-case text and gives None for an invalid one."""

import math
import re
from collections.abc import Callable
from functools import reduce

from midashi.page.model import SCREEN_HEIGHT, SCREEN_WIDTH

Formula = Callable[[float, float, float], float]
"""Pixels from the size of an em, of a rem and of 100%."""
Length = float | Formula

STRING = r""""(?:[^"\\\n]++|\\.)*+"?+|'(?:[^'\\\n]++|\\.)*+'?+"""
NUMBER = r"[+-]?+(?:\d*+\.\d++|\d++)(?:e[+-]?\d++)?+"

_VIEWPORT = {"w": SCREEN_WIDTH, "h": SCREEN_HEIGHT, "min": SCREEN_HEIGHT, "max": SCREEN_WIDTH}
_VIEWPORT |= {"i": SCREEN_WIDTH, "b": SCREEN_HEIGHT}
_PIXELS = {
    **{"px": 1, "pt": 4 / 3, "pc": 16, "in": 96, "cm": 96 / 2.54, "mm": 96 / 25.4, "q": 96 / 101.6},
    **{
        kind + axis: size / 100
        for kind in ("v", "sv", "lv", "dv", "cq")
        for axis, size in _VIEWPORT.items()
    },
}
_EMS = {"em": 1, "ex": 0.5, "ch": 0.5, "ic": 1, "cap": 0.7, "lh": 1.2}
_LARGEST = 1e6
_MAX_FORMULA_TOKENS = 200

_DIMENSION = re.compile(rf"({NUMBER})([a-z%]*+)", re.ASCII)
_FORMULA_TOKEN = re.compile(rf"{NUMBER}[a-z%]*+|[a-z-]*+\(|\S", re.ASCII)
_ONE_LEVEL = rf"""[(\[](?:[^()\[\]"'\\]++|{STRING}|\\.|INNER)*+[)\]]?+"""
BRACKETED = reduce(lambda inner, _: _ONE_LEVEL.replace("INNER", inner), range(6), r"[(\[]")
_LIST_ITEM = {
    separator: re.compile(rf"""(?:[^{gap}(\["'\\]++|{STRING}|\\.?|{BRACKETED})++""", re.DOTALL)
    for separator, gap in ((",", ","), (" ", r"\s"))
}
_NEEDS_SCANNING = re.compile(r"""[(\["'\\]""")


def split_list(text: str, separator: str) -> list[str]:
    """Split at commas or at white space (" "), but not inside brackets or strings."""
    if separator == "," and "," not in text:
        return [text]
    if not _NEEDS_SCANNING.search(text):
        return text.split() if separator == " " else text.split(",")
    return _LIST_ITEM[separator].findall(text)


def parse_length(text: str, unitless: bool = False) -> Length | None:
    """`unitless` takes a bare number for pixels, as quirks mode does."""
    dimension = _DIMENSION.fullmatch(text)
    if not dimension:
        return _parse_formula(text) if "(" in text else None
    amount, unit = _bounded(float(dimension[1])), dimension[2]
    if unit in _PIXELS:
        return amount * _PIXELS[unit]
    if unit in _EMS:
        ems = amount * _EMS[unit]
        return lambda em, rem, whole: ems * em
    if unit == "%":
        return lambda em, rem, whole: amount * whole / 100
    if unit == "rem":
        return lambda em, rem, whole: amount * rem
    return amount if not unit and (unitless or not amount) else None


def resolve(length: Length, em: float, rem: float, whole: float) -> float:
    return _bounded(length(em, rem, whole)) if callable(length) else length


def _bounded(amount: float) -> float:
    if -_LARGEST < amount < _LARGEST:
        return amount
    return _LARGEST if amount > 0 else -_LARGEST


_OPERATIONS: dict[str, Callable[..., float]] = {
    "+": lambda left, right: left + right,
    "-": lambda left, right: left - right,
    "*": lambda left, right: left * right,
    "/": lambda left, right: left / right if right else _LARGEST,
    "(": lambda inner: inner,
    "calc(": lambda inner: inner,
    "-webkit-calc(": lambda inner: inner,
    "min(": lambda *options: min(options),
    "max(": lambda *options: max(options),
    "abs(": abs,
    "sqrt(": math.sqrt,
    "pow(": math.pow,
    "round(": lambda amount, step=1: math.floor(amount / step + 0.5) * step,
    "clamp(": lambda least, wanted, most: max(least, min(wanted, most)),
}


def _parse_formula(text: str) -> Length | None:
    tokens = _FORMULA_TOKEN.findall(text)[::-1]
    if len(tokens) > _MAX_FORMULA_TOKENS:
        return None
    try:
        formula = _operand(tokens)
        resolve(formula, 16, 16, 16)  # Fails on a wrong number of arguments.
    except (ValueError, LookupError, TypeError):
        return None
    return None if tokens else formula


def _expression(tokens: list[str], signs: tuple[str, str] = ("+", "-")) -> Length:
    def part() -> Length:
        return _expression(tokens, ("*", "/")) if "+" in signs else _operand(tokens)

    left = part()
    while tokens[-1] in signs:
        left = _apply(tokens.pop(), [left, part()])
    return left


def _operand(tokens: list[str]) -> Length:
    token = tokens.pop()
    if not token.endswith("("):
        length = parse_length(token, unitless=True)
        if length is None:
            raise ValueError(token)
        return length
    arguments = [_expression(tokens)]
    while tokens.pop() == ",":
        arguments.append(_expression(tokens))
    return _apply(token, arguments)


def _apply(name: str, arguments: list[Length]) -> Formula:
    operation = _OPERATIONS[name]

    def formula(em: float, rem: float, whole: float) -> float:
        try:
            return operation(*[resolve(each, em, rem, whole) for each in arguments])
        except (ArithmeticError, ValueError):
            return 0.0

    return formula
