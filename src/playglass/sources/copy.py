"""One copy of a real game, from launch through play and menus to its next life.

Nothing here waits: each look moves the copy on a little, so that it never stalls the others.
"""

from collections import deque

from playglass.compiled import Array
from playglass.desktop.contract import Desktop
from playglass.errors import GameError
from playglass.profile.schema import Profile
from playglass.scene import LOST, NO_SCREEN, PLAYING, RESETTING, SUSPENDED, Scene
from playglass.vision.reader import Vision, packed
from playglass.vision.scan import is_blank

MAX_FAILURES = 3
PRESS_S = 0.05  # a menu key is down, and then up, for at least this long
RETRY_S = 1.0  # a screen that outlasts its keys by this long gets them again
CLOSING_S = 0.5  # a game whose window has gone has this long to say how it exited
FROZEN_INPUTS = 8  # a still picture is frozen once this many changes of keys have not moved it,
FROZEN_ALONE = 10  # or after this many times window.frozen_s

_NO_WINDOW = "opened no window. If it is only slow, raise window.launch_s; also check window.title"
_BLANK = (
    "shows a black or blank picture. If it draws with a GPU, switch it to software rendering; "
    "if it is only slow, raise window.launch_s"
)
_FROZEN = (
    "is frozen: its picture does not change, whatever is pressed. Check that it is running and "
    "takes the profile's keys; if it is meant to stand still, set window.frozen_s = 0"
)


class Copy:
    def __init__(
        self, profile: Profile, desktop: Desktop, vision: Vision, scene: Scene, row: int
    ) -> None:
        self.desktop = desktop
        self.frame: Array | None = None
        self.title = ""
        self._profile, self._vision, self._scene, self._row = profile, vision, scene, row
        self._state = scene.rows[row]
        self._screens = list(profile.screens.items())
        self._ending_screens = {e.screen for e in profile.endings.values() if e.kind == "screen"}
        self._exit_ends = any(ending.kind == "exit" for ending in profile.endings.values())
        self._seed: int | None = None
        self._launch_due = self._launching = False
        self._give_up_s = 0.0
        self._ready_s: float | None = None
        self._script: deque[frozenset[str]] = deque()
        self._script_due_s = 0.0
        self._held: frozenset[str] = frozenset()
        self._moved_s, self._inputs_ignored = 0.0, 0
        self._has_worked, self._failures = False, 0

    @property
    def playing(self) -> bool:
        return bool(self._state.status == PLAYING)

    def hold(self, keys: frozenset[str]) -> None:
        if keys != self._held:
            self._held = keys
            self._inputs_ignored += 1
            self.desktop.hold(keys)

    def point(self, x: float, y: float) -> None:
        """Move the pointer to a place in the profile's pixels, keeping it in the window."""
        if self.frame is not None:
            game, (height, width) = self._profile.game, self.frame.shape[:2]
            if game.pointer == "scaled":
                x, y = x * width / game.size[0], y * height / game.size[1]
            self.desktop.point(min(round(x), width - 1), min(round(y), height - 1))

    def restart(self, now_s: float, seed: int, fresh: bool) -> None:
        self._seed = seed
        if self.playing:  # the life ended as it should
            self._failures = 0
        screen = self._screen()
        by_menu = screen is not None and self._profile.screens[screen].leave
        self._launch_due |= bool(fresh or not by_menu or self._state.exited)
        self._leave_play(RESETTING, now_s + self._profile.window.menu_s)

    def park(self) -> None:
        self._seed, self._launch_due = None, False
        self._leave_play(RESETTING, 0.0)

    def launch_if_due(self, now_s: float) -> None:
        if self._launch_due:
            self._leave_play(RESETTING, now_s + self._profile.window.launch_s)
            self._launch_due, self._launching, self.frame = False, True, None
            self._state.screen = NO_SCREEN
            self.desktop.launch(self._seed or 0)

    def look(self, now_s: float) -> None:
        """Capture, fill this copy's row of the Scene, and work the menus if it is not in play."""
        if self._seed is None:
            return
        before, self.frame = self.frame, self.desktop.grab()
        self._state.time_s = now_s
        if self.frame is None:
            self._look_without_window(now_s)
            return
        self.title = self.desktop.title()
        self._vision.read(self.frame, self.title, self._scene, self._row)
        blank, screen = is_blank(packed(self.frame)), self._screen()
        ending = screen in self._ending_screens and self._state.status != RESETTING
        if ending or (self.playing and not blank and screen is None):
            self._state.status = PLAYING
            self._check_motion(now_s, before, self.frame)
            return
        if self.playing:
            self._leave_play(SUSPENDED, now_s + self._profile.window.menu_s)
        self._work_menus(now_s, _BLANK if blank else self._obstacle(screen), screen)

    def _screen(self) -> str | None:
        return None if self._state.screen == NO_SCREEN else self._screens[self._state.screen][0]

    def _obstacle(self, screen: str | None) -> str | None:
        """Say what keeps this copy from play, if anything."""
        if screen is not None:
            return f"stays on the screen {screen!r}. Check the keys in screens.{screen}.leave"
        player = self._profile.tracking.player
        if player is not None and self._state.status == RESETTING:
            index = list(self._profile.objects).index(player)
            if not self._scene.counts[self._row, index]:
                return (
                    f"shows no {player!r}. Check objects.{player} with `playglass see`; if the "
                    "game opens on a menu, describe that under [screens]"
                )
        return None

    def _leave_play(self, status: int, give_up_s: float) -> None:
        self.hold(frozenset())
        self._state.status, self._state.exited = status, False
        if status != LOST:
            self._state.still = 0
        self._give_up_s, self._ready_s, self._script_due_s = give_up_s, None, 0.0
        self._script.clear()

    def _look_without_window(self, now_s: float) -> None:
        code = self.desktop.exit_code()
        if self._state.status == RESETTING:
            if code is not None and not self._launching:
                self._launch_due = True
            elif code is not None:
                self._fail(f"exited with code {code} before play began. Check game.command")
            elif now_s > self._give_up_s:
                self._fail(_NO_WINDOW)
        elif self._exit_ends and not code:
            self._state.status, self._state.exited = PLAYING, True
            self._scene.readings[self._row] = float("nan")
        elif code is not None:
            self._fail(
                f"exited with code {code} in play. If that is how a life ends, add "
                "`exit = {}` under [endings]"
            )
        elif self.playing:
            self._leave_play(SUSPENDED, now_s + CLOSING_S)
        elif now_s > self._give_up_s:
            self._fail("closed its window in play")

    def _work_menus(self, now_s: float, obstacle: str | None, screen: str | None) -> None:
        if obstacle is None:
            self._script.clear()
            self.hold(frozenset())
            self._ready_s = now_s if self._ready_s is None else self._ready_s
            if now_s - self._ready_s >= self._profile.window.settle_s:
                self._state.status, self._launching = PLAYING, False
                self._moved_s, self._inputs_ignored = now_s, 0
            return
        self._ready_s = None
        if now_s > self._give_up_s:
            self._fail(obstacle)
        elif now_s >= self._script_due_s:
            if not self._script and screen is not None:
                for key in self._profile.screens[screen].leave:
                    self._script += (frozenset([key]), frozenset())
            if self._script:
                self.hold(self._script.popleft())
                self._script_due_s = now_s + (PRESS_S if self._script else RETRY_S)

    def _check_motion(self, now_s: float, before: Array | None, frame: Array) -> None:
        frozen_s, still_s = self._profile.window.frozen_s, now_s - self._moved_s
        if before is None or not frozen_s or not _same(before, frame):
            self._moved_s, self._inputs_ignored, self._has_worked = now_s, 0, True
            self._state.still = 0
            return
        self._state.still += 1
        if still_s > frozen_s * (1 if self._inputs_ignored >= FROZEN_INPUTS else FROZEN_ALONE):
            self._fail(_FROZEN)

    def _fail(self, problem: str) -> None:
        """Give the copy up. It is launched again, unless that is unlikely to help."""
        self._failures += 1
        if not self._has_worked or self._failures >= MAX_FAILURES:
            said = self.desktop.error_output()
            said = f"\nThe game's last words on standard error:\n{said}" if said else ""
            raise GameError(f"The game of {self._profile.name} {problem}.{said}")
        self._launch_due = True
        self._leave_play(LOST, 0.0)


def _same(before: Array, frame: Array) -> bool:
    # One line in eight settles nearly every case.
    a, b = packed(before), packed(frame)
    return a.shape == b.shape and bool((a[::8] == b[::8]).all() and (a == b).all())
