"""Users' regular expressions, which are tried on window titles in the middle of a step."""

import math
from functools import cache

import regex

from playglass.errors import ProfileError

MAX_LENGTH, MAX_REPEATS, MAX_SEARCH_S = 1000, 100_000, 1.0


@cache
def compiled(pattern: str) -> regex.Pattern[str]:
    """Raises ValueError. `re` would not do, since it cannot be stopped once it searches."""
    if len(pattern) > MAX_LENGTH:
        raise ValueError(f"the pattern has over {MAX_LENGTH:,} characters. Shorten it.")
    counts = regex.findall(r"\{([0-9]+)", "".join(pattern.split()))
    if math.prod(max(1, int(each)) for each in counts) > MAX_REPEATS:  # each is written out
        raise ValueError(f"{pattern!r} repeats too much. Use + in place of counts such as {{99}}.")
    try:
        return regex.compile(pattern)
    except (regex.error, ValueError, LookupError, OverflowError, RecursionError) as error:
        raise ValueError(f"{pattern!r} is not a regular expression: {error}.") from None


def search(pattern: str, text: str) -> regex.Match[str] | None:
    try:
        return compiled(pattern).search(text, timeout=MAX_SEARCH_S)
    except (TimeoutError, MemoryError):
        raise ProfileError(
            f"The pattern {pattern!r} takes too long on the title {text!r:.80}. Take out any "
            "repeat that stands inside another, as in (a+)+."
        ) from None
