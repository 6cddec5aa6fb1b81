"""How figures are written, on a page and in a terminal alike."""

from typing import Any


def number(value: float | None, sign: str = "") -> str:
    if value is None:
        return "?"
    size = abs(value)
    digits = 0 if size >= 100 else 1 if size >= 10 else 3 if 0 < size < 0.1 else 2
    return f"{value:{sign},.{digits}f}"


def bounds(estimate: dict[str, Any], sign: str = "") -> str:
    if estimate["high"] is None:
        return "no interval from one sample"
    return f"{number(estimate['low'], sign)} to {number(estimate['high'], sign)}"


def interval(estimate: dict[str, Any], sign: str = "") -> str:
    return f"{number(estimate['mean'], sign)} ({bounds(estimate, sign)})"


def protocol(evaluation: dict[str, Any]) -> str:
    """Say in one sentence how an evaluation was made."""
    sped_up = f"sped up {evaluation['speed']:g}×, " if evaluation["speed"] != 1 else ""
    return (
        f"{evaluation['results'][0]['episodes']} whole episodes each, of at most "
        f"{evaluation['episode_s']:g} s, {sped_up}"
        f"{'on matched seeds' if evaluation['paired'] else 'unpaired'}; 95% intervals."
    )
