"""Get frames out of a game whose profile is still being written."""

import hashlib
import itertools
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from playglass.compiled import Array
from playglass.envs.arena import Arena
from playglass.errors import GameError, PlayglassError, check_range
from playglass.profile.loader import load_profile
from playglass.profile.schema import Profile
from playglass.runs.files import write_atomically
from playglass.sources.contract import Kind
from playglass.vision.frames import as_png, packed
from playglass.vision.scan import is_blank

_SEEING = {"name", "game", "window", "colours", "objects", "background", "readings", "screens"}
_APART_S = 0.4  # neighbouring frames are too much alike to be of use
_STUCK_S, _RESTARTS, _HELD_STEPS, _SHAPE = 5.0, 2, 3, 0.015


def other_shape(frame: Array, size: tuple[int, int], tolerance: float = _SHAPE) -> bool:
    return bool(abs(frame.shape[1] / frame.shape[0] / (size[0] / size[1]) - 1) > tolerance)


def unfinished(profile: Profile, acting: bool) -> Profile:
    """Return a profile that waits for no object or reading, since those may be what is wrong."""
    whole = profile.as_table()
    table = {key: whole[key] for key in _SEEING}
    table["features"] = {"last_action": {}}
    table["window"]["frozen_s"] = 0
    table["controls"] = whole["controls"] if acting else {"step_s": profile.controls.step_s}
    table["actions"] = whole["actions"] if acting else {"none": {"idle": []}}
    ends = {name: end for name, end in whole["endings"].items() if end["kind"] == "screen"}
    table["endings"] = ends | {"exit": {}} if acting else {}
    if acting and profile.gunner:
        table |= {key: whole[key] for key in ("gunner", "tracking", "terrain", "rays")}
    return load_profile(Profile.model_validate(table), hooks=profile.hooks)


def save_frames(
    profile: Profile, kind: Kind, count: int, folder: Path
) -> tuple[list[str], Array, str]:
    """Save up to so many. Returns their files, and the last frame with its title."""
    check_range("frames", count, 1, 10_000)
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise PlayglassError(f"{folder} cannot be made a folder: {error.strerror}.") from None
    # No name starts with a digit, so none can be taken for a labelled sample.
    names = (folder / f"frame-{number:04}.png" for number in itertools.count(1))
    free, files = (name for name in names if not name.exists()), list[str]()
    with Arena(unfinished(profile, acting=True).without_merged_lives(), kind, 1) as arena:
        for last in itertools.islice(_distinct_frames(arena), count):
            write_atomically(path := next(free), as_png(last[0]))
            files.append(str(path))
    if not files:
        raise GameError(f"The game of {profile.name} drew only blank pictures.")
    return files, *last


def _distinct_frames(arena: Arena) -> Iterator[tuple[Array, str]]:
    """A game that shows nothing new is restarted, until that no longer helps."""
    profile, rng, known = arena.profile, np.random.default_rng(0), set[bytes]()
    idle_s, restarts = _APART_S, 0
    arena.restart(0, 0)
    for step in itertools.count():
        if step % _HELD_STEPS == 0:
            actions = rng.integers(profile.action_sizes)
        idle_s += profile.controls.step_s * arena.step(actions).live[0]
        if idle_s < _APART_S or (frame := arena.source.frame(0)) is None:
            continue
        digest = hashlib.blake2b(frame.tobytes()).digest()
        if digest not in known and not is_blank(packed(frame)):
            known.add(digest)
            idle_s, restarts = 0.0, 0
            yield frame.copy(), arena.source.title(0)
        elif idle_s > _STUCK_S:
            if restarts == _RESTARTS or profile.window.attach:
                return
            idle_s, restarts = _APART_S, restarts + 1
            arena.restart(0, step)
