"""What the user tells discovery: `--keys`, `--start` and `--score`."""

import re
import tomllib
from collections.abc import Sequence
from typing import Any, NamedTuple

from pydantic import TypeAdapter, ValidationError

from playglass.errors import PlayglassError
from playglass.profile.fields import Key, Region
from playglass.profile.menus import Script

_NUMBER = r"\d+(?:\.\d+)?"
_NEXT = rf"(?:[^\w;]*{_NUMBER})"
_STEP = (
    rf"(?=(click|drag|wait))(?:click{_NEXT}{{2}}|drag{_NEXT}+|wait{_NEXT}(?: ?s\b)?)[)\]]*"
    r"|type[ :=]+([^,;]+)|[^\s,;]+"
)


class Hints(NamedTuple):
    keys: tuple[str, ...] = ()
    start: tuple[Any, ...] | None = None
    """Menu steps, as a profile writes them. None at all say that play begins at the launch."""
    score: tuple[int, int, int, int] | None = None


def read_hints(
    keys: str | Sequence[str] | None = None,
    start: str | Sequence[Any] | None = None,
    score: str | Sequence[float] | None = None,
) -> Hints:
    """Take each as the command line writes it, or as a list."""
    example = "left,right,space"
    named = _checked(tuple[Key, ...], _split(keys or ()), "--keys", example)
    box = score and _checked(Region, _split(score), "--score", "10,5,80,20 for X,Y,W,H")
    steps = _steps(start) if isinstance(start, str) else start
    if steps is not None:
        _checked(Script, list(steps), "--start", '"enter, wait 2, click 320 240, space"')
    return Hints(
        tuple(dict.fromkeys(named)),
        None if steps is None else tuple(steps),
        tuple(map(round, box)) if box else None,
    )


def paced(steps: Sequence[Any]) -> list[Any]:
    """Give the game time to load, and a menu time to open after each step."""
    return [each for i, step in enumerate(steps) for each in ({"wait_s": 0.6 if i else 1.5}, step)]


def in_words(steps: Sequence[Any]) -> str:
    """Write steps as `--start` takes them."""

    def one(step: Any) -> str:
        if not isinstance(step, dict):
            return "+".join(step) if isinstance(step, list) else str(step)
        kind, value = next(iter(step.items()))
        text = value if kind == "type" else " ".join(re.findall(r"[\w.]+", str(value)))
        return f"{kind.removesuffix('_s')} {text}"

    return ", ".join(map(one, steps))


def _split(given: str | Sequence[Any]) -> Sequence[Any]:
    return re.findall(r"[^\s,]+", given) if isinstance(given, str) else given


def _steps(text: str) -> list[Any]:
    if text.lstrip().startswith(("[", "{")):
        try:
            return [
                *tomllib.loads(f"steps = [{text.strip().removeprefix('[').removesuffix(']')}]")[
                    "steps"
                ]
            ]
        except (tomllib.TOMLDecodeError, RecursionError) as error:
            raise PlayglassError(f"--start is not a valid TOML list: {error}.") from None
    steps: list[Any] = []
    for found in re.finditer(_STEP, text) if text.strip().lower() != "none" else ():
        numbers = [float(each) for each in re.findall(_NUMBER, found[0])]
        if found[1] == "wait":
            steps.append({"wait_s": numbers[0]})
        elif found[1]:
            places = [numbers[i : i + 2] for i in range(0, len(numbers), 2)]
            steps.append({found[1]: numbers if found[1] == "click" else places})
        else:
            steps.append({"type": found[2].strip()} if found[2] else found[0])
    return steps


def _checked(kind: Any, given: Any, option: str, example: str) -> Any:
    try:
        return TypeAdapter(kind).validate_python(given)
    except ValidationError as error:
        cause = error.errors()[0]["msg"].removeprefix("Value error, ").rstrip(".")
        raise PlayglassError(f"{option}: {cause}. Write it as in: {option} {example}") from None
