"""The `pixels` source for an emulated game: the life cycle of a window, but in lockstep."""

import contextlib
import zlib
from collections.abc import Callable

import numpy as np

from playglass.compiled import Array, record
from playglass.desktop.contract import WindowInfo
from playglass.desktop.pacing import Timing
from playglass.emulators import open_emulator
from playglass.profile.schema import Profile
from playglass.scene import GOES_ON, PLAYING, RESETTING, SUSPENDED, TERMINATED, Layout, Scene
from playglass.sources.copy import Copy
from playglass.vision.reader import Vision

EPISODE = record(seed="i8", steps="i8", picture="u4", next_seed="i8")
"""With the log of its actions, enough to bring a game back to where it was."""
_MOST_LOGGED = 120_000


class EmulatedDesktop:
    """A `Desktop` whose game moves on only when `advance` is called."""

    def __init__(self, profile: Profile) -> None:
        game, self.step_s = profile.game, profile.controls.step_s
        self.game = open_emulator(str(game.environment), self.step_s, game.sticky_actions)
        self.seed = self.steps = self.action = 0
        self.reward, self.outcome, self.hidden = 0.0, GOES_ON, False
        self._actions: dict[frozenset[str], int] = {}
        self.hold(frozenset())

    def launch(self, seed: int) -> None:
        self.game.reset(seed)
        self.seed, self.steps, self.outcome, self.hidden = seed, 0, GOES_ON, False

    def advance(self) -> None:
        if self.outcome >= TERMINATED:  # as if it had closed its window
            self.hidden = True
        else:
            self.reward, self.outcome = self.game.step(self.action)
        self.steps += 1

    def hold(self, keys: frozenset[str]) -> None:
        if keys not in self._actions:
            self._actions[keys] = self.game.action(keys)
        self.action = self._actions[keys]

    def grab(self) -> Array | None:
        return None if self.hidden else self.game.frame

    def exit_code(self) -> int | None:
        return 0 if self.hidden else None

    def error_output(self) -> str:
        return ""

    def windows(self) -> list[WindowInfo]:
        return []

    def title(self) -> str:
        return ""

    def popup(self) -> None:
        return None

    answers = hindrance = settle = grab_any = centre_pointer = popup

    def point(self, x: float, y: float, relative: bool = False, in_popup: bool = False) -> None:
        pass

    def pause(self, paused: bool) -> None:
        pass

    def close(self) -> None:
        self.game.close()


class EmulatedSource:
    """A step returns once the row is in play again, so menus cost the agent no step."""

    timing: Timing | None = None
    on_frame: Callable[[float], None] | None = None

    def __init__(self, profile: Profile, copies: int) -> None:
        self.scene = Layout(*profile.scene_sizes).empty_scene(copies)
        self.vision, self._keys = Vision(profile), profile.keys
        self._desktops = [EmulatedDesktop(profile) for _ in range(copies)]
        self.copies = [
            Copy(profile, desktop, self.vision, self.scene, row)
            for row, desktop in enumerate(self._desktops)
        ]
        self._rows, self._parked = list(self.scene.rows), [True] * copies
        self._chords: dict[int, frozenset[str]] = {}
        steps = min(_MOST_LOGGED, 2 * round(profile.game.episode_s / profile.controls.step_s))
        self._log, self._episodes = np.zeros((copies, steps), np.int32), np.zeros(copies, EPISODE)
        self.state = {"rows": self.scene.rows, "log": self._log, "episodes": self._episodes}

    def restart(self, row: int, seed: int, fresh: bool) -> None:
        desktop, self._episodes["next_seed"][row], self._parked[row] = (
            self._desktops[row],
            seed,
            False,
        )
        over = desktop.outcome >= TERMINATED
        self.copies[row].restart(desktop.steps * desktop.step_s, seed, fresh or over)

    def park(self, row: int) -> None:
        self._parked[row] = True
        self.copies[row].park()

    def step(self, controls: Array) -> Scene:
        for row, held in enumerate(controls):
            if not (self._parked[row] or held.waits):
                self._step(row, int(held.keys))
        return self.scene

    def before_saving(self) -> None:
        for desktop, episode in zip(self._desktops, self._episodes, strict=True):
            episode.seed, episode.steps = desktop.seed, desktop.steps
            episode.picture = zlib.crc32(desktop.game.frame.data)

    def after_loading(self) -> list[int]:
        """Play each episode again from its seed. A game that then shows something else is lost."""
        lost = []
        for row, (desktop, episode) in enumerate(zip(self._desktops, self._episodes, strict=True)):
            desktop.launch(int(episode.seed))
            playing = self._rows[row].status == PLAYING
            for desktop.action in self._log[row, : episode.steps * playing].tolist():
                desktop.advance()
            self._parked[row] = False
            if playing and zlib.crc32(desktop.game.frame.data) == episode.picture:
                desktop.hold(frozenset())
                self.copies[row].take_up(desktop.seed, desktop.game.frame)
            else:
                lost += [row] * bool(playing)
                self.restart(row, int(episode.next_seed), fresh=True)
        return lost

    def frame(self, row: int) -> Array | None:
        return self.copies[row].frame

    def title(self, row: int) -> str:
        return ""

    def close(self) -> None:
        with contextlib.ExitStack() as stack:
            while self._desktops:
                stack.callback(self._desktops.pop().close)

    def _step(self, row: int, bits: int) -> None:
        copy, desktop, state = self.copies[row], self._desktops[row], self._rows[row]
        if bits not in self._chords:
            self._chords[bits] = frozenset(k for bit, k in enumerate(self._keys) if bits >> bit & 1)
        if copy.playing:
            copy.hold(self._chords[bits])
        reward, outcome = 0.0, GOES_ON
        while True:
            if not copy.launch_if_due(0.0):
                if desktop.steps < self._log.shape[1]:
                    self._log[row, desktop.steps] = desktop.action
                desktop.advance()
                if state.status != RESETTING:
                    reward, outcome = reward + desktop.reward, max(outcome, desktop.outcome)
            copy.look(desktop.steps * desktop.step_s)
            if self.on_frame is not None and row == 0:
                self.on_frame(desktop.step_s)
            if state.status == SUSPENDED and outcome >= TERMINATED:
                state.status = PLAYING  # so that the pilot sees the end
            if state.status not in (RESETTING, SUSPENDED):
                state.reward, state.outcome = reward, outcome
                return
