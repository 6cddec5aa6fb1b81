"""Turn what `doctor` saw into checks. One that fails says how to mend it."""

import sys
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from playglass.checkup.frames import other_shape
from playglass.checkup.response import Answers
from playglass.checkup.survey import Survey
from playglass.checkup.unseen import fault_of
from playglass.desktop.pacing import MAX_BIN_MS, Timing
from playglass.envs.calibration import Load
from playglass.pilot.episode import LOST_COPY, OUT_OF_TIME
from playglass.profile.schema import Profile

_PLAYER_SHARE, _READABLE_SHARE, _LATE_SHARE = 0.5, 0.9, 0.05
_GONE_S, _STILL_S, _SHAPE = 3.0, 10.0, 0.1
_FEW = 2
_MISREADS, _MISREAD_SHARE = (4, 14), 0.01  # the most that pass is that share of steps, within these
_SEE = "Check its colour, region and sizes with `playglass see --overlay`"


class Check(NamedTuple):
    name: str
    ok: bool
    detail: str


class Cut(NamedTuple):
    """What followed when a life was given up, as it is at the time limit."""

    took_s: float
    launched: bool


def _check(name: str, seen: str, fix: str | None = None) -> Check:
    return Check(name, fix is None, f"{seen}. {fix}." if fix else f"{seen}.")


def window(survey: Survey) -> Check:
    assert survey.frame is not None
    height, width = survey.frame.shape[:2]
    seen = f"{survey.source.title(0)!r} is {width}×{height}"
    if not other_shape(survey.frame, survey.arena.profile.game.size, _SHAPE):
        return _check("window", seen)
    fix = f"Set it to [{width}, {height}], or check [window]"
    return _check("window", f"{seen}, which is not the shape of game.size", fix)


def capture(survey: Survey) -> Check:
    fix = "Check that the game is not paused; if it draws with a GPU, try software rendering"
    if survey.has_moved:
        return _check("capture", "The picture is neither blank nor frozen")
    return _check("capture", "The picture never changed", fix)


def sights(survey: Survey) -> Iterator[Check]:
    profile, steps = survey.arena.profile, f"{survey.steps:,} steps"
    shares = survey.sightings / max(1, survey.steps)
    for name, share, most in zip(profile.objects, shares, survey.most, strict=False):
        if most:
            seldom = name == profile.tracking.player and share < _PLAYER_SHARE
            seen = f"Seen in {share:.0%} of {steps}, at most {most} at a time"
            yield _check(f"object {name}", seen, _SEE if seldom else None)
        elif fault := fault_of(name, profile, survey.source.vision.palette, survey.glimpses):
            fix = f"{_SEE}. If it only comes later in the game, give it `rare = true`"
            yield _check(f"object {name}", f"Never seen in {steps}, {fault}", fix)
        else:
            seen = f"Not met in {steps} of random play, so its description is untried"
            yield _check(f"object {name}", seen)
    for name, share in zip(profile.terrain, shares[len(profile.objects) :], strict=True):
        yield _check(f"terrain {name}", f"Seen in {share:.0%} of {steps}", None if share else _SEE)


def readings(survey: Survey) -> Iterator[Check]:
    numbers, names = survey.numbers, survey.arena.profile.readings
    table = np.array(numbers.values).reshape(len(numbers.values), len(names))
    for i, (name, values) in enumerate(zip(names, table.T, strict=True)):
        read, fix = values[~np.isnan(values)], None
        seen = f"Readable in {len(read) / max(1, len(values)):.0%} of steps"
        seen += f", from {read.min():g} to {read.max():g}" if len(read) else ""
        reader = survey.source.vision.readings.digits.get(name)
        if unknown := reader and sorted(set(range(10)) - reader.digits):
            seen += f"; no sample shows {', '.join(map(str, unknown))}"
        if len(read) < _READABLE_SHARE * max(1, len(values)):
            seen += f". The latest cause: {why}" if (why := numbers.reasons.get(name)) else ""
            fix = "Check its region and colour, or its pattern" + ", and add samples" * bool(reader)
        elif numbers.misreads[i] > np.clip(_MISREAD_SHARE * len(values), *_MISREADS):
            seen += f"; {numbers.misreads[i]} jumps were not believed"
            fix = "If they are real, widen its `change`. If not, check it with `playglass see`"
        elif numbers.jumps[i] > max(_FEW, numbers.changes[i] / 2) and i not in numbers.restarts:
            seen += f"; {numbers.jumps[i]} of {numbers.changes[i]} changes were beyond its `change`"
            fix = "Each is then paid five steps late. Widen `change`"
        elif numbers.misreads[i]:
            seen += f"; stray values, which do no harm: {numbers.misreads[i]}"
        yield _check(f"reading {name}", seen, fix)


def moving_groups(profile: Profile) -> list[str]:
    """Return the groups of actions that are said to move or turn the player, who is watched."""
    keys = {*profile.controls.moves, *(profile.controls.turns or ())}
    return [
        name
        for name, group in profile.actions.items()
        if profile.tracking.player and any(keys.intersection(each.keys) for each in group.values())
    ]


def response(profile: Profile, answers: Answers, shown: list[str], hit: bool) -> Iterator[Check]:
    """`shown` names the groups that mattered in random play, and `hit` says if aiming did."""
    fix = "Check the keys under [actions], and controls.tapped and tap_s"
    if sys.platform == "win32":
        fix += ". A game that runs as administrator ignores playglass unless that does too"
    if not (shown or hit or answers.are_proof):
        yield _check("input", "No action made a difference that could be seen", fix)
        return
    deaf = [name for name in moving_groups(profile) if name not in shown]
    if deaf and len(profile.actions) > 1 and shown:
        yield _check("input", f"actions.{deaf[0]} should move the player, and did nothing", fix)
    elif answers.are_proof:
        answered = f"{len(answers.latencies_s)} of {answers.trials}"
        yield _check("input", f"The game answered {answered} actions tried from rest")
    elif shown:
        yield _check("input", f"What changed next depended on the action in {', '.join(shown)}")
    else:
        yield _check("input", "Aiming at things changed what doing nothing did not")
    if len(answers.latencies_s) < _FEW or not answers.controls:
        yield _check("latency", "Not measured, since the game is seldom at rest")
        return
    # A game may wait for a tile's edge, so the quickest answer is the true lag.
    quickest, usual = np.percentile(answers.latencies_s, [0, 50])
    slow = quickest > 2 * profile.controls.step_s and not profile.controls.turn
    seen = f"{1000 * usual:.0f} ms from input to picture, and {1000 * quickest:.0f} at best"
    yield _check("latency", seen, "That is over two steps. Raise controls.step_s" if slow else None)


def missed_ending(survey: Survey) -> str | None:
    """Return a sign that the game was over while a life went on, if there is one."""
    profile = survey.arena.profile
    if survey.true_endings:
        return None
    for i, (before, after) in survey.numbers.restarts.items():
        name = list(profile.readings)[i]
        return f"No life ended, though {name} went from {before:g} back to {after:g}"
    if survey.troubles:
        return f"No life ended, and the game {survey.troubles[-1].partition('. ')[0]}"
    if survey.longest_gone_s >= _GONE_S:
        return f"No life ended, though the player was gone for {survey.longest_gone_s:.0f} s"
    if survey.longest_still_s >= _STILL_S and profile.frozen_s:
        return f"No life ended, though the picture stood still for {survey.longest_still_s:.0f} s"
    return None


def ending(survey: Survey) -> Check:
    profile, lives = survey.arena.profile, [e for e in survey.lives if e.ending != LOST_COPY]
    if sign := missed_ending(survey):
        return _check(
            "ending", sign, "If the game was over, [endings] missed it. Describe that end"
        )
    if survey.true_endings:
        seen = f"A life ended by {', '.join(survey.true_endings)}"
        if len(lives) > _FEW and all(each.steps <= _FEW for each in lives):
            return _check("ending", f"{seen}, each as it began", "That ending also holds in play")
        return _check("ending", seen)
    if not profile.endings:
        return _check("ending", "The profile has none, so lives last game.episode_s")
    if any(each.ending == OUT_OF_TIME for each in lives):
        seen = f"Lives ran to the time limit of {profile.game.episode_s:g} s"
    else:
        seen = f"Random play was still going after {survey.played_s.max():.0f} s"
    return _check("ending", f"{seen}, so [endings] is untried. More --seconds may reach it")


def reset(survey: Survey, cut: Cut | None) -> Check:
    if survey.troubles:
        return _check("reset", "A copy had to be launched again", f"The game {survey.troubles[-1]}")
    seen = []
    if survey.resets_s and survey.true_endings:
        screens = f", by way of {', '.join(survey.screens)}" if survey.screens else ""
        seen.append(f"The next life began after {np.median(survey.resets_s):.1f} s{screens}")
    if cut is None:
        seen.append("With no window.restart, an attached game has no time limit")
    elif cut.launched and survey.arena.profile.window.restart:
        seen.append("At a time limit, the steps of window.restart began no new life")
        fix = "The game was launched again instead. Check those steps, or leave them out"
        return _check("reset", ". ".join(seen), fix)
    else:
        how = "a new launch" if cut.launched else "the restart"
        seen.append(f"At a time limit, {how} took {cut.took_s:.1f} s")
    return _check("reset", ". ".join(seen))


def pace(timing: Timing, load: Load, step_s: float) -> Iterator[Check]:
    """A look that comes a little late does no harm. One that is half a step late does."""
    late = sum(timing.late_ms[min(MAX_BIN_MS, max(1, round(500 * step_s))) :])
    seen = f"{timing.missed} of {timing.steps} deadlines missed, {late} of them badly"
    seen += f"; a step's work takes {timing.summary()['mean_work_ms']:.1f} ms"
    if late <= max(_FEW, _LATE_SHARE * timing.steps):
        yield _check("timing", seen)
    elif load.crowded:
        yield _check("timing", f"{seen}. Other programs are the cause; close them before training")
    else:
        yield _check("timing", seen, "Raise controls.step_s, or give objects smaller regions")
    cost = f"One copy takes {load.cores:.0%} of a core and {load.memory_mb:.0f} MB"
    yield _check("copies", f"{cost}, so training will use about {load.copies}")
