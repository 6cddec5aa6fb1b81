"""How figures are written, on a page and in a terminal alike."""

from typing import Any


def number(value: float | None, sign: str = "") -> str:
    if value is None:
        return "?"
    size = abs(value)
    digits = 0 if size >= 100 else 1 if size >= 10 else 3 if 0 < size < 0.1 else 2
    return f"{value:{sign},.{digits}f}"


def bounds(estimate: dict[str, Any], sign: str = "") -> str:
    if so_far := estimate.get("so_far"):
        return f"not all finished; so far {number(so_far['mean'])}, {bounds(so_far)}"
    if estimate["high"] is None:
        return "no interval from one sample"
    reach = f"{number(estimate['low'], sign)} to {number(estimate['high'], sign)}"
    return f"none finished, so {reach}" if estimate["mean"] is None else reach


def interval(estimate: dict[str, Any], sign: str = "") -> str:
    return f"{number(estimate['mean'], sign)} ({bounds(estimate, sign)})"


def protocol(evaluation: dict[str, Any]) -> str:
    """Say in one sentence how an evaluation was made."""
    sped_up = f"sped up {evaluation['speed']:g}×, " if evaluation["speed"] != 1 else ""
    whole = "" if any(each.get("cut_episodes") for each in evaluation["results"]) else "whole "
    return (
        f"{evaluation['results'][0]['episodes']} {whole}episodes each, of at most "
        f"{evaluation['episode_s']:g} s, {sped_up}"
        f"{'on matched seeds' if evaluation['paired'] else 'unpaired'}; 95% intervals."
    )


def caveats(result: dict[str, Any], name: str) -> list[str]:
    """Say what must be known to trust a policy's figures, or a training's."""
    said = [f"The emulator gave {result['emulator_gave']}."] if result.get("emulator_gave") else []
    if cut := result.get("cut_episodes"):
        said.append(
            f"{cut:,} episodes of {name} were cut short, and count as neither won nor lost."
        )
    if lost := result.get("lost_episodes"):
        said.append(
            f"{lost:,} episodes of {name} were lost to a game that crashed or froze, and were "
            "played again. Its figures are those of the rest."
        )
    if refused := result.get("disbelieved_readings"):
        said.append(
            f"{refused:,} readings of {name} were disbelieved, and so neither paid nor counted. If "
            "they were right, widen that reading's `change`."
        )
    if result.get("own_baseline"):
        said.append(f"{name} was compared with a baseline that had its own gunner and step.")
    return said
