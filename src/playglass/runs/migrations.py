"""Bring what an earlier release stored up to the present format, in memory."""

import contextlib
from typing import Any

from playglass.compiled import Array


def checkpoint_from_1(facts: dict[str, Any], arrays: dict[str, Array]) -> None:
    with contextlib.suppress(LookupError, TypeError, AttributeError):  # the shape's check tells
        for mirror in facts["mirrors"]:
            # Format 1 has no partners. Only the x and y of `position` and `pointer` had offsets.
            offsets, flips_x = mirror[2], -1 in mirror[4]
            is_x = [flips_x and not (i and offsets[i - 1]) for i in range(len(offsets))]
            mirror.append([(i + 1 if x else i - 1) % len(is_x) for i, x in enumerate(is_x)])
    for name in [name for name in arrays if name.startswith("learner/shown.")]:
        arrays[name.replace("shown", "demonstrations")] = arrays.pop(name)
