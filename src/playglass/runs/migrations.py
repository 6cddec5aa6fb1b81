"""Bring what an earlier release stored up to the present format, in memory."""

import contextlib
from typing import Any

import numpy as np

from playglass.compiled import Array
from playglass.profile.schema import Profile


def checkpoint_from_1(facts: dict[str, Any], arrays: dict[str, Array]) -> None:
    with contextlib.suppress(LookupError, TypeError, AttributeError):  # the shape's check tells
        for mirror in facts["mirrors"]:
            # Format 1 has no partners. Only the x and y of `position` and `pointer` had offsets.
            offsets, flips_x = mirror[2], -1 in mirror[4]
            is_x = [flips_x and not (i and offsets[i - 1]) for i in range(len(offsets))]
            mirror.append([(i + 1 if x else i - 1) % len(is_x) for i, x in enumerate(is_x)])
    for name in [name for name in arrays if name.startswith("learner/shown.")]:
        arrays[name.replace("shown", "demonstrations")] = arrays.pop(name)


def trial_as_now(stored: dict[str, Any], present: dict[str, Any]) -> dict[str, Any]:
    """Write a trial's settings as the present schema does, so that the two can be compared."""
    with contextlib.suppress(LookupError, TypeError, ValueError):
        table = Profile.model_validate(stored["profile"]).as_table()
        score = table["metrics"].get("score")
        now = present["profile"]["metrics"].get("score")
        if stored["format"] == 1 and score and score | {"kind": "net"} == now:
            score["kind"] = "net"  # the default metric, which was a gain
        return stored | {"format": present["format"], "profile": table}
    return stored


def from_bytes(saved: Array, like: Array) -> Array:
    """Return saved bytes as an array like another. Fields that records have gained since are 0."""
    if like.dtype.names and 0 < len(saved) < like.nbytes:
        old = saved.reshape(like.size, -1)
        saved = np.pad(old, ((0, 0), (0, like.itemsize - old.shape[1])))
    return np.frombuffer(saved, like.dtype).reshape(like.shape)
