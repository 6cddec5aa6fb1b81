"""Measure a real game on this machine: how many copies it carries, and how fast they truly run."""

import contextlib
import time
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
import psutil

from playglass.desktop.wine import needs_wine
from playglass.envs.arena import Arena
from playglass.errors import GameError, PlayglassError, check_range
from playglass.machine import core_count
from playglass.profile.schema import Profile
from playglass.sources.contract import NORMAL, Kind, Speed
from playglass.sources.desktops import shares_desktop
from playglass.sources.registry import Windows
from playglass.sources.window import WindowSource
from playglass.vision.frames import same_picture

MOST_COPIES, MOST_WINE_COPIES = 16, 4  # each of those takes 700 MB of disk
_MEASURING_S, _BURST_S, _POLL_S = 1.5, 0.3, 0.0002
_GAMES_SHARE = 0.5  # of the idle cores; the learner has the rest
_STEP_SHARE = 0.4  # of a step may go to looking and acting
_LONGEST_MEASURING_S, _LONGEST_BURST_S = 25.0, 4.0
_LEAST_FRAMES, _ENOUGH_FRAMES, _PAUSE = 8, 24, 3.5
_LEAST_GAIN, _NEAR = 1.2, 0.8


class Load(NamedTuple):
    """What one copy costs."""

    cores: float
    memory_mb: float
    copies: int
    """How many this machine carries beside a learner."""
    crowded: bool
    """Other programs take most of the machine, and our own work would fit into a step."""


def check_clock_control(profile: Profile, source: Kind, speed: float, pause: bool = False) -> None:
    check_range("speed", speed, 1, 64)
    if (speed != 1 or pause) and (not source.real_time or shares_desktop(profile)):
        raise PlayglassError(
            "--speed and --pause are for games that playglass starts on a private display, which "
            "is --source window on Linux. Leave them out."
        )


def measure_load(arena: Arena) -> Load:
    """Play at random for a moment, and count the processor time that we and the games use."""
    start_s, before, rng = (
        time.perf_counter(),
        (_our_time_s(), _busy_time_s()),
        np.random.default_rng(0),
    )
    own_s = time.process_time()
    while (took_s := time.perf_counter() - start_s) < _MEASURING_S:
        random_step(arena, rng)
    ours, everyone = np.subtract((_our_time_s(), _busy_time_s()), before) / took_s
    share = (time.process_time() - own_s) / took_s / arena.rows
    idle = max(1.0, core_count() - max(0.0, everyone - ours))
    memory = sum(_each(lambda p: p.memory_info().rss)) / arena.rows
    limits = (
        _GAMES_SHARE * idle / max(ours / arena.rows, 1e-3),
        _STEP_SHARE / max(share, 1e-3),
        psutil.virtual_memory().available / 2 / max(memory, 1),
        MOST_WINE_COPIES if needs_wine((arena.profile.game.command or [""])[0]) else MOST_COPIES,
        Windows.most_copies(arena.profile),
    )
    crowded = everyone - ours > core_count() / 2 and share < _STEP_SHARE
    return Load(ours / arena.rows, memory / 2**20, max(1, int(min(limits))), bool(crowded))


def carried_copies(profile: Profile, speed: float, announce: Callable[[str], None]) -> int:
    if Windows.most_copies(profile) == 1 or profile.selfplay.enabled:
        return 1
    with _playing(profile, 1, speed) as arena:
        announce("Measuring how many copies this machine carries")
        return measure_load(arena).copies


def true_speed(profile: Profile, copies: int, asked: float) -> Speed:
    """Compare how often the picture changes at normal speed and when that many copies run fast."""
    if asked == 1:
        return NORMAL
    if profile.game.url:
        raise GameError("A browser does not run with a fast clock. Leave --speed out.")
    normal, fast = (_frame_rate(profile, *each) for each in ((1, 1), (copies, asked)))
    measured = round(min(asked, fast / normal), 2)
    seen = f"The game drew {normal:.3g} frames a second, and {fast:.3g} with --speed {asked:g}."
    if measured >= _NEAR * asked and measured >= min(_LEAST_GAIN, (1 + asked) / 2):
        return Speed(asked, measured)
    if measured < _LEAST_GAIN and (
        copies == 1 or _frame_rate(profile, 1, asked) < _LEAST_GAIN * normal
    ):
        raise GameError(
            f"{seen} So it has no effect: the game keeps time in a way that libfaketime does not "
            "reach (a timer signal, a static or 32-bit build), or draws as fast as it can already. "
            "Leave --speed out."
        )
    raise GameError(f"{seen} This machine cannot keep up. Lower --speed or --instances ({copies}).")


def random_step(arena: Arena, rng: np.random.Generator) -> np.ndarray:
    actions = rng.integers(
        arena.profile.action_sizes, size=(arena.rows, len(arena.profile.actions))
    )
    arena.step(actions)
    return actions


@contextlib.contextmanager
def _playing(profile: Profile, copies: int, speed: float) -> Iterator[Arena]:
    with Arena(profile, Windows, copies, speed=Speed(speed, speed)) as arena:
        arena.reset(range(copies))
        rng, ready = np.random.default_rng(0), arena.pilot.step.live.copy()
        while not ready.all():
            random_step(arena, rng)
            ready |= arena.pilot.step.live
        yield arena


def _frame_rate(profile: Profile, copies: int, speed: float) -> float:
    """Watch in bursts between steps of play. The bursts grow until they hold whole frames."""
    intervals, burst_s = list[float](), _BURST_S / speed
    with _playing(profile, copies, speed) as arena:
        source, rng = arena.source, np.random.default_rng(0)
        assert isinstance(source, WindowSource)
        give_up_s = time.perf_counter() + _LONGEST_MEASURING_S
        while time.perf_counter() < give_up_s and (
            sum(intervals) < _MEASURING_S or frames_in(intervals)[0] < _ENOUGH_FRAMES
        ):
            random_step(arena, rng)
            if len(live := np.flatnonzero(arena.pilot.step.live)):
                new = np.diff(_changes(source, int(rng.choice(live)), burst_s)).tolist()
                intervals += new
                if sum(new) < 0.6 * burst_s:
                    burst_s = min(2 * burst_s, _LONGEST_BURST_S / speed)
    frames, seconds = frames_in(intervals)
    if frames < _LEAST_FRAMES:
        raise GameError(
            "The picture changes too seldom to measure how fast the game runs. Leave --speed out."
        )
    return frames / seconds


def frames_in(intervals: list[float]) -> tuple[int, float]:
    """Return how many whole frames the intervals between changes hold, and in what time.

    Most of the time goes to whole frames, however many parts each is drawn in. Pauses are left out.
    """
    if not len(lengths := np.sort(intervals)):
        return 0, 0.0
    period_s = lengths[np.searchsorted(lengths.cumsum(), lengths.sum() / 2)]
    lengths = lengths[lengths < _PAUSE * period_s]
    return int((lengths > 0.4 * period_s).sum()), float(lengths.sum())


def _changes(source: WindowSource, row: int, seconds: float) -> list[float]:
    times, before, end_s = [], None, time.perf_counter() + seconds
    with source.lock:
        while (now_s := time.perf_counter()) < end_s:
            frame = source.copies[row].desktop.grab()
            if before is not None and frame is not None and not same_picture(before, frame):
                times.append(now_s)
            before = frame
            time.sleep(max(_POLL_S, seconds / 200))
    return times


def _each(measure: Callable[[psutil.Process], float]) -> Iterator[float]:
    for child in psutil.Process().children(recursive=True):
        with contextlib.suppress(psutil.Error):
            yield measure(child)


def _our_time_s() -> float:
    return sum(psutil.Process().cpu_times()[:4]) + sum(_each(lambda p: sum(p.cpu_times()[:4])))


def _busy_time_s() -> float:
    times = psutil.cpu_times()
    return float(times.user + times.system)
