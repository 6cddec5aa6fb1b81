"""Record a person's play on their own desktop. Nothing is sent to the game."""

import contextlib
import os
import time
from collections import Counter, deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from datetime import datetime
from pathlib import Path
from typing import Any

from playglass.desktop.shared import SharedDesktop
from playglass.errors import GameError, Stopped, check_range
from playglass.profile.fields import KEYS
from playglass.profile.loader import Overrides, ProfileLike, load_profile
from playglass.profile.schema import Profile
from playglass.runs.folder import slug
from playglass.runs.recording import RecordedFrame, Recorder
from playglass.signals import stop_signals
from playglass.sources import troubles
from playglass.sources.desktops import launcher_of

LONGEST_S, POLL_S = 0.04, 0.005
"""Frames are at most this far apart, so that the recording also serves a shorter step."""
_BACKLOG = 25


def record(
    profile: ProfileLike,
    *,
    out: str | os.PathLike[str] | None = None,
    minutes: float | None = None,
    overrides: Overrides = (),
    on_start: Callable[[Profile], None] | None = None,
) -> dict[str, Any]:
    """Record until the stop key, Ctrl-C, the end of the game, or so many minutes of play."""
    check_range("minutes", minutes, 0.0001, 24 * 60)
    game = load_profile(profile, overrides)
    if game.game.environment:
        raise GameError(
            f"{game.name} has no window in which to play it. Train without a recording."
        )
    path = Path(out or f"recordings/{slug(game.name)}-{datetime.now():%Y%m%d-%H%M%S}.play")
    interval_s = min(LONGEST_S, game.controls.step_s)
    with contextlib.ExitStack() as stack:
        recorder = Recorder(
            path, {"profile": game.name, "interval_s": interval_s} | _which_game(game)
        )
        stack.callback(recorder.close)
        writer = stack.enter_context(ThreadPoolExecutor(1))  # compressing would hide short taps
        desktop = stack.enter_context(contextlib.closing(SharedDesktop(game, launcher_of(game))))
        stop, session = stack.enter_context(stop_signals()), _Session(game, desktop, interval_s)
        writes = deque[Future[None]]()
        if on_start is not None:
            on_start(game)
        with contextlib.suppress(Stopped):
            while not (stop.is_set() or session.over) and session.seconds < 60 * (minutes or 1e9):
                if moment := session.next_moment():
                    writes.append(writer.submit(recorder.add, moment))
                while writes and (writes[0].done() or len(writes) > _BACKLOG):
                    writes.popleft().result()
        for write in writes:
            write.result()
    if not recorder.moments:
        raise GameError("Nothing was recorded: the game's window never had the focus.")
    figures = {"frames": recorder.moments, "seconds": session.seconds, "bytes": path.stat().st_size}
    return {"recording": str(path), **figures}


def _which_game(profile: Profile) -> dict[str, Any]:
    """Return what `discover --from` needs to find the game again."""
    game = {"command", "url", "browser", "folder", "env", "home", "simulator"}
    window = {"title", "class_name", "process", "attach", "region", "element", "page_size"}
    return {
        name: getattr(profile, name).model_dump(mode="json", include=keys, exclude_defaults=True)
        for name, keys in (("game", game), ("window", window))
    }


class _Session:
    def __init__(self, profile: Profile, desktop: SharedDesktop, interval_s: float) -> None:
        self._profile, self._desktop, self._interval_s = profile, desktop, interval_s
        self._keys = frozenset(KEYS) - {profile.window.stop_key}
        self.seconds, self.over = 0.0, False
        self._zero_s = time.perf_counter()
        self._launch()

    def next_moment(self) -> RecordedFrame | None:
        desktop, start_s = self._desktop, time.perf_counter()
        frame, title, popup = desktop.grab(), desktop.title(), desktop.popup()
        if frame is None:
            return self._without_window(start_s)
        self._seen = True
        looks: list[tuple[frozenset[str], tuple[float, float]]] = []
        while not looks or time.perf_counter() < start_s + self._interval_s - POLL_S / 2:
            time.sleep(POLL_S)
            if (look := desktop.user_input(self._keys)) is None:
                return None
            looks.append(look)
        self.seconds += time.perf_counter() - start_s
        counts = Counter(key for keys, _ in looks for key in keys)
        held = {key: round(count / len(looks), 3) for key, count in counts.items()}
        return RecordedFrame(start_s - self._zero_s, frame, title, popup, held, looks[-1][1])

    def _launch(self) -> None:
        self._desktop.launch(int(time.time()))
        self._seen, self._give_up_s = False, time.perf_counter() + self._profile.window.launch_s

    def _without_window(self, now_s: float) -> RecordedFrame | None:
        time.sleep(POLL_S)
        code, profile = self._desktop.exit_code(), self._profile
        if not self._seen and (code is not None or now_s > self._give_up_s):
            trouble = (
                troubles.no_window(self._desktop.windows())
                if code is None
                else troubles.exited(code, False)
            )
            raise troubles.failure(profile, self._desktop, trouble, None)
        if code is None:
            return None
        self.over = profile.window.attach or not profile.ends_by("exit")
        if not self.over:
            self._launch()
        return RecordedFrame(now_s - self._zero_s, None, "", None, {}, (0, 0))
