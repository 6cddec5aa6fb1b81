"""Turn what `doctor` saw into checks. One that fails says how to mend it."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from playglass.checkup.response import actions_matter
from playglass.checkup.survey import Survey
from playglass.desktop.pacing import Timing
from playglass.envs.calibration import Load

_PLAYER_SHARE, _READABLE_SHARE, _DOUBTED_SHARE, _LATE_SHARE = 0.7, 0.9, 0.02, 0.05
_GONE_S, _SHAPE = 3.0, 0.1


class Check(NamedTuple):
    name: str
    ok: bool
    detail: str


def _check(name: str, seen: str, fix: str | None) -> Check:
    return Check(name, fix is None, f"{seen}. {fix}." if fix else f"{seen}.")


def window(survey: Survey) -> Check:
    assert survey.frame is not None
    (height, width), size = survey.frame.shape[:2], survey.arena.profile.game.size
    seen = f"{survey.source.title(0)!r} is {width}×{height}"
    fits = abs(width / height / (size[0] / size[1]) - 1) < _SHAPE
    fix = (
        f"That is not the shape of game.size. Set it to [{width}, {height}], or check window.title"
    )
    return _check("window", seen, None if fits else fix)


def capture(survey: Survey) -> Check:
    fix = "Check that the game is not paused; if it draws with a GPU, try software rendering"
    if survey.has_moved:
        return _check("capture", "The picture is neither blank nor frozen", None)
    return _check("capture", "The picture never changed", fix)


def sights(survey: Survey) -> Iterator[Check]:
    profile = survey.arena.profile
    names = [("object", name) for name in profile.objects] + [
        ("terrain", n) for n in profile.terrain
    ]
    for index, (kind, name) in enumerate(names):
        share, fix = survey.sightings[index] / max(1, survey.steps), None
        most = survey.most[index] if kind == "object" else share
        seen = f"Seen in {share:.0%} of {survey.steps:,} steps"
        seen += f", at most {most} at a time" if kind == "object" else ""
        if not most or (name == profile.tracking.player and share < _PLAYER_SHARE):
            fix = "Check its colour, region and sizes with `playglass see --overlay`"
        yield _check(f"{kind} {name}", seen, fix)


def readings(survey: Survey) -> Iterator[Check]:
    profile = survey.arena.profile
    table = np.array(survey.values).reshape(len(survey.values), len(profile.readings))
    for name, values, doubts in zip(profile.readings, table.T, survey.doubts, strict=True):
        read, fix = values[~np.isnan(values)], None
        seen = f"Readable in {len(read) / max(1, len(values)):.0%} of steps"
        seen += f", from {read.min():g} to {read.max():g}" if len(read) else ""
        seen += f"; {doubts} jumps were not believed" if doubts else ""
        reader = survey.source.vision.readings.digits.get(name)
        if unknown := reader and sorted(set(range(10)) - reader.digits):
            seen += f"; no sample shows {', '.join(map(str, unknown))}"
        if len(read) < _READABLE_SHARE * max(1, len(values)):
            fix = "Check its region and colour, or its pattern" + ", and add samples" * bool(reader)
        elif doubts > _DOUBTED_SHARE * len(values):
            fix = "Widen its `change`, or check that an ending is not missed when the game restarts"
        yield _check(f"reading {name}", seen, fix)


def response(survey: Survey, latencies_s: list[float], trials: int) -> Iterator[Check]:
    if len(latencies_s) >= 2:
        yield _check(
            "input",
            f"The game answered {len(latencies_s)} of {trials} actions tried from rest",
            None,
        )
        # A game may wait for a tile's edge, so the quickest answer is the true lag.
        controls = survey.arena.profile.controls
        quickest, usual = np.percentile(latencies_s, [0, 50])
        slow = quickest > 2 * controls.step_s and not controls.turn
        seen = f"{1000 * usual:.0f} ms from input to picture, and {1000 * quickest:.0f} at best"
        yield _check(
            "latency", seen, "That is over two steps. Raise controls.step_s" if slow else None
        )
    elif survey.actions and actions_matter(np.array(survey.actions), np.array(survey.changes)):
        yield _check("input", "In random play, what changed next depended on the action", None)
        yield _check("latency", "Not measured, since the game is never at rest", None)
    else:
        fix = (
            "Check the keys under [actions], and controls.tapped. On Windows, a game that runs as "
            "administrator ignores playglass unless that does too"
        )
        yield _check("input", "No action made a difference that could be seen", fix)


def lives(survey: Survey, seconds: float) -> Iterator[Check]:
    profile, lost = (
        survey.arena.profile,
        [t for copy in survey.source.copies for t in copy.troubles],
    )
    advice = "If a life did end, [endings] missed it. If lives last longer, give --seconds"
    if survey.true_endings:
        yield _check("ending", f"A life ended by {', '.join(survey.true_endings)}", None)
    elif not profile.endings and not lost and survey.player_gone_s.max() < _GONE_S:
        yield _check("ending", "The profile has none, so lives last game.episode_s", None)
    else:
        alive = profile.tracking.player and survey.player_gone_s.max() < _GONE_S and not lost
        seen = f"No life ended in {seconds:.0f} s" + ", and the player was still in sight" * bool(
            alive
        )
        yield _check("ending", seen, None if alive else advice)
    if lost:
        yield _check("reset", "A copy had to be launched again", f"The game {lost[-1]}")
    elif survey.resets_s:
        screens = f", by way of {', '.join(survey.screens)}" if survey.screens else ""
        yield _check(
            "reset", f"The next life began after {np.median(survey.resets_s):.1f} s{screens}", None
        )


def pace(timing: Timing, load: Load) -> Iterator[Check]:
    figures = timing.summary()
    seen = f"{figures['missed_deadlines']} of {figures['steps']} deadlines missed"
    seen += f"; a step's work takes {figures['mean_work_ms']:.1f} ms"
    late = figures["missed_deadlines"] > max(2, _LATE_SHARE * figures["steps"])
    fix = "Close other programs, raise controls.step_s, or give objects smaller regions"
    yield _check("timing", seen, fix if late else None)
    cost = f"One copy takes {load.cores:.0%} of a core and {load.memory_mb:.0f} MB"
    yield _check("copies", f"{cost}, so training will use about {load.copies}", None)
