"""Play the written profile as a training would, on play that was not used to make it."""

import time
from collections.abc import Callable

import numpy as np

from playglass.discovery.draft import Draft
from playglass.envs.arena import Arena
from playglass.envs.calibration import random_step, true_speed
from playglass.errors import GameError
from playglass.pilot.episode import LOST_COPY, Episode
from playglass.profile.schema import Profile
from playglass.sources.registry import Windows

_TOO_SHORT_S, _LEAST_READ = 0.7, 0.8


def compile_pilot(profile: Profile) -> None:
    """The first time ever, this takes long. Another process can do it while the game is played."""
    Arena(profile, Windows, 1).close()


def check(
    draft: Draft, copies: int, seconds: float, stop: Callable[[], bool], rng: np.random.Generator
) -> int:
    """Note what is wrong, mend what can be, and return the number of steps played."""
    profile, ended, steps, read = draft.profile(), list[Episode](), 0, 0
    score = list(profile.readings).index("score") if "score" in profile.readings else None
    try:
        with Arena(profile.without_merged_lives(), Windows, copies) as arena:
            arena.reset(range(copies))
            end_s = time.perf_counter() + seconds
            while time.perf_counter() < end_s and not stop():
                random_step(arena, rng)
                live, ended = arena.pilot.step.live, ended + arena.ended
                steps += int(live.sum())
                if score is not None:
                    read += int(np.isfinite(arena.source.scene.readings[live, score]).sum())
    except GameError as error:
        draft.note("check", False, False, str(error))
        return steps
    faults = _mend(draft, ended)
    detail = f"{steps:,} further steps were played by the profile, and {len(ended)} games ended."
    if score is not None and steps:
        detail += f" The score could be read in {read / steps:.0%} of them."
        if read < _LEAST_READ * steps and (found := draft.findings.get("score")):
            draft.findings["score"] = found._replace(sure=False)
    draft.note("check", True, not faults, " ".join([detail, *faults]))
    return steps


def check_speed(draft: Draft) -> None:
    """A faster clock is help that the agent is not given unasked, so this only tells of it."""
    try:
        speed = true_speed(draft.profile(), 1, 2).measured
    except GameError:
        draft.note("speed", 1, True, "The game was not seen to run faster with --speed.")
    else:
        draft.note("speed", speed, True, "The game can be sped up: train with --speed 2.")


def _mend(draft: Draft, ended: list[Episode]) -> list[str]:
    faults = []
    if lost := sum(each.ending == LOST_COPY for each in ended):
        faults.append(f"{lost} copies crashed or hung.")
    if short := [each.ending for each in ended if each.elapsed_s < _TOO_SHORT_S]:
        faults.append(f"{len(short)} games were over at once, by {', '.join(sorted(set(short)))}.")
        for name, screen in draft.section("screens").items():
            if name.startswith("game_over") and screen.pop("leave", None):
                faults.append(f"So {name} is now left by a new launch.")
    return faults
