"""Work out a profile for a game, and train on it."""

import contextlib
import os
import shlex
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from playglass.compiled import Array
from playglass.desktop.pacing import RealClock
from playglass.discovery.checking import check, check_speed, compile_pilot
from playglass.discovery.draft import Draft, Table, path_from
from playglass.discovery.emulated import study_emulated
from playglass.discovery.hints import Hints, read_hints
from playglass.discovery.picture import draw_findings
from playglass.discovery.recorded import Recorded
from playglass.discovery.scouts import Crew
from playglass.discovery.stages import Defeat, Setting, Stages
from playglass.errors import PlayglassError, RunError, Stopped, check_range
from playglass.profile.catalogue import bundled_names
from playglass.profile.launching import is_address
from playglass.profile.loader import Overrides, locate, read_table
from playglass.runs.folder import slug
from playglass.runs.recording import read_header
from playglass.signals import stop_signals
from playglass.sources.desktops import open_desktop, shares_desktop
from playglass.threads import quiet_libraries
from playglass.training.workers import Remote
from playglass.vision.reader import Vision
from playglass.workflows.record import record

PathLike: TypeAlias = str | os.PathLike[str]
Command: TypeAlias = str | Sequence[str]

USUAL_MINUTES = 3.0
_COPIES, _CHECK_S, _CLOSING_S, _SPEED_S, _RECORDING_MINUTES = 4, 10.0, 12.0, 25.0, 1.0
_PAGE_SIZE = [800, 600]


def discover(
    command: Command | None = None,
    *,
    profile: PathLike | None = None,
    recording: PathLike | None = None,
    play_myself: bool = False,
    out: PathLike | None = None,
    minutes: float = USUAL_MINUTES,
    keys: str | Sequence[str] | None = None,
    start: str | Sequence[Any] | None = None,
    score: str | Sequence[float] | None = None,
    overrides: Overrides = (),
    announce: Callable[[str], None] = lambda _: None,
) -> dict[str, Any]:
    """Play a game for at most so many minutes, and write its profile. Ctrl-C keeps what was found.

    The game is that of `command`, of `profile`, whose gaps are then filled in, or of `recording`.
    """
    check_range("minutes", minutes, 0.25, 24 * 60)
    hints = read_hints(keys, start, score)
    draft = new_draft(command, profile, recording, overrides, out)
    discovery = Discovery(draft, hints, 60 * minutes, announce)
    discovery.run(recording, play_myself, try_speed=True)
    return discovery.result


class Discovery:
    def __init__(
        self, draft: Draft, hints: Hints, budget_s: float, announce: Callable[[str], None]
    ) -> None:
        self.draft, self._hints, self._budget_s, self._announce = draft, hints, budget_s, announce
        self.recording: PathLike | None = None
        self.samples: list[Array] = []
        """Frames of play."""
        self.steps, self.seconds, self.ok = 0, 0.0, False
        self._frame: Array | None = None
        self._picture: Path | None = None

    @property
    def result(self) -> dict[str, Any]:
        fields = ("name", "value", "sure", "detail")
        return {
            "profile": str(self.draft.path),
            "ok": self.ok,
            "findings": [dict(zip(fields, f, strict=False)) for f in self.draft.findings.values()],
            "picture": self._picture and str(self._picture),
            "recording": self.recording and os.fspath(self.recording),
            "seconds": round(self.seconds, 1),
            "steps": self.steps,
        }

    def run(self, recording: PathLike | None, play_myself: bool, try_speed: bool) -> None:
        self._start_s, draft = time.perf_counter(), self.draft
        try:
            game = draft.profile()
            own_desktop = shares_desktop(game) and not game.game.environment
            if recording is None and (play_myself or (own_desktop and not self._hints.keys)):
                recording = self._record()
            with stop_signals() as stop, quiet_libraries(False), draft.discarded_on_error():
                self._find(recording, own_desktop, stop.is_set, try_speed)
            self.ok = "check" not in draft.findings or draft.findings["check"].value
        except Stopped:
            fix = f"Go on with: playglass discover {shlex.quote(str(draft.path))}"
            draft.note("stopped", True, False, f"It was stopped before its end. {fix}")
        except Defeat:
            pass
        draft.save()
        frame = self.samples[len(self.samples) // 2] if self.samples else self._frame
        self._picture = None if frame is None else draw_findings(draft, frame)
        self.seconds = time.perf_counter() - self._start_s

    def _record(self) -> Path:
        game, path = self.draft.unsized_profile(), self.draft.folder / "you.play"
        self._announce(
            "Play for a minute, from the game's first screen. Lose once, and begin again. "
            f"{game.window.stop_key.upper()} ends it sooner"
        )
        with self.draft.discarded_on_error():
            record(game, out=path, minutes=_RECORDING_MINUTES)
        return path

    def _find(
        self, recording: PathLike | None, own_desktop: bool, stop: Callable[[], bool], speed: bool
    ) -> None:
        draft, self.recording = self.draft, recording
        if recording is not None:
            self._announce("Studying the recording")
            self.samples = Recorded(recording).study(draft, self._hints)
            return
        if draft.profile().game.environment:
            self._announce("Playing at random, to see the score")
            self.samples, self.steps = study_emulated(draft, self._hints, stop)
            return
        Vision(draft.profile()).warm_up()  # the first time ever, this compiles
        if own_desktop:
            self._play(own_desktop, stop)
            return
        with contextlib.closing(Remote(compile_pilot, draft.profile())):
            self._play(own_desktop, stop)
        self._announce("Checking the profile on new play")
        seconds, rng = min(_CHECK_S, self._budget_s / 12), np.random.default_rng(1)
        self.steps += check(draft, _COPIES - 1, seconds, stop, rng)
        if stop():
            raise Stopped
        if speed and time.perf_counter() - self._start_s < self._budget_s - _SPEED_S:
            self._announce("Trying whether the game can be sped up")
            check_speed(draft)

    def _play(self, own_desktop: bool, stop: Callable[[], bool]) -> None:
        game = self.draft.profile()
        budget_s = self._budget_s - min(_CHECK_S + _CLOSING_S, self._budget_s / 4)
        copies, hints = _COPIES, self._hints
        if own_desktop:  # where no key is tried that the user did not name
            copies, hints = 1, hints._replace(start=hints.start or ())
        setting = Setting(hints, copies, budget_s, self._announce)
        crew = Crew(lambda speed: open_desktop(game, speed), RealClock(), stop)
        with contextlib.closing(crew):
            stages = Stages(self.draft, crew, setting)
            try:
                stages.run()
            finally:
                self.steps, self.samples = crew.steps, stages.samples
                self._frame = stages.frame


def new_draft(
    command: Command | None,
    profile: PathLike | None,
    recording: PathLike | None,
    overrides: Overrides,
    out: PathLike | None,
) -> Draft:
    """Begin a profile that says which game it is, in a file that does not exist yet."""
    if command and profile is not None:
        raise PlayglassError("Give a profile or a command, not both.")
    given = {} if profile is None else read_table(profile)
    ours: Table = read_table(None, overrides)
    if command:
        written = command if isinstance(command, str) else list(map(os.fspath, command))
        ours["game"] = {"command": written} | ours.get("game", {})
    game, window = (given.get(k, {}) | ours.get(k, {}) for k in ("game", "window"))
    if not (game.keys() & {"command", "url", "simulator", "environment"} or window.get("attach")):
        if recording is None:
            raise PlayglassError(
                "Say how the game is started, as in: playglass discover -- ./my-game"
            )
        ours |= _game_of(recording)
        game, window = ours["game"], ours["window"]
    name = Path(profile).stem if profile is not None else name_of(game, window)
    path = unused(Path(f"{slug(name)}.toml")) if out is None else Path(out)
    if os.path.lexists(path):
        raise RunError(f"{path} already exists. Choose another --out.")
    if profile is not None:
        place = locate(profile, Path())
        is_named = isinstance(place, str) or profile in bundled_names()
        ours = {"extends": str(profile) if is_named else path_from(path.parent, Path(place))} | ours
    if command:
        ours["game"]["folder"] = path_from(path.parent, Path(ours["game"].get("folder", ".")))
        if ours["game"]["folder"] == ".":
            del ours["game"]["folder"]
    draft = Draft(path, ours, given)
    with draft.discarded_on_error():
        if draft.profile().game.url and "size" not in game:
            draft.section("game")["size"] = _PAGE_SIZE
    return draft


def name_of(game: Table, window: Table) -> str:
    """Name a game after its program, or after the script or page that a program runs."""
    words = game.get("command") or [game.get("url") or window.get("title") or "game"]
    words = [each for each in (words.split() if isinstance(words, str) else words) if each]
    if words and is_address(words[0]):
        return words[0].rstrip("/").rsplit("/")[-1].removesuffix(".html")
    files = [each for each in words if Path(each).suffix and os.path.isfile(each)]  # noqa: PTH113
    after = [words[i + 1] for i, each in enumerate(words[:-1]) if each in ("-e", "-m")]
    return Path((after or files or words or ["game"])[0]).stem.replace("\\", "") or "game"


def _game_of(recording: PathLike) -> Table:
    header = read_header(recording)
    if isinstance(header.get("game"), dict) and isinstance(header.get("window"), dict):
        return {"game": header["game"], "window": header["window"]}
    raise PlayglassError(
        f"{recording} does not say how its game is started. Add that, as in: playglass discover "
        f"--from {recording} -- ./my-game"
    )


def unused(path: Path) -> Path:
    first, number = path, 1
    while path.exists() or path.with_name(f"{path.stem}-files").exists():
        number += 1
        path = first.with_stem(f"{first.stem}-{number}")
    return path
