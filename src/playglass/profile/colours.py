"""The small language in which a profile describes a colour class."""

import re
from itertools import pairwise
from typing import TypeAlias

Inequality: TypeAlias = tuple[float, float, float, float]
"""(a, b, c, d) holds for a pixel if a·red + b·green + c·blue + d > 0."""

_SWATCH = re.compile(r"#?([0-9a-f]{6})(?:[~±](\d{1,3}))?")
_TERM = re.compile(r"([+-])(?:(\d{1,6}(?:\.\d+)?)|(?:(\d{1,6}(?:\.\d+)?)\*?)?([rgb]))(?=[+-]|$)")
_TIE = 1e-7  # settles "equal" the same way whatever the rounding of a factor such as 1.55


def parse_colour(text: str) -> list[Inequality]:
    """Parse "#ffc72e ~20" or "g > 175, g > 1.55r, 28 <= b <= 105" into what must all hold."""
    rule = "".join(text.lower().split())
    if swatch := _SWATCH.fullmatch(rule):
        tolerance = int(swatch[2] or 0)
        rule = ",".join(
            f"{value - tolerance}<={channel}<={value + tolerance}"
            for channel, value in zip("rgb", bytes.fromhex(swatch[1]), strict=True)
        )
    try:
        return [each for condition in rule.split(",") for each in _inequalities(condition)]
    except ValueError:
        raise ValueError(
            f'{text!r} is not a colour. Write a swatch with a tolerance, such as "#ffc72e ~20", '
            'or conditions on r, g and b, such as "g > 175, g > 1.55r, 28 <= b <= 105".'
        ) from None


def _inequalities(condition: str) -> list[Inequality]:
    parts = re.split(r"([<>]=?)", condition)
    if len(parts) < 3 or not re.search("[rgb]", condition):
        raise ValueError(condition)
    found = []
    for (left, right), sign in zip(pairwise(map(_linear, parts[::2])), parts[1::2], strict=True):
        more, less = (left, right) if sign[0] == ">" else (right, left)
        a, b, c, d = (x - y for x, y in zip(more, less, strict=True))
        found.append((a, b, c, d + (_TIE if sign.endswith("=") else -_TIE)))
    return found


def _linear(side: str) -> list[float]:
    """Return the factors of r, g, b and 1 in a sum such as "1.5r+4"."""
    side = side if side.startswith(("+", "-")) else f"+{side}"
    if _TERM.sub("", side):
        raise ValueError(side)
    factors = [0.0] * 4
    for sign, constant, factor, channel in _TERM.findall(side):
        factors["rgb".index(channel) if channel else 3] += float(sign + (constant or factor or "1"))
    return factors
