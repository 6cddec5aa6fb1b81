"""One copy of a real game, from launch through play and menus to its next life.

Nothing here waits: each look moves the copy on a little, so that it never stalls the others.
"""

import logging
from collections.abc import Iterable, Sequence

from playglass.compiled import Array
from playglass.desktop.contract import Desktop
from playglass.errors import NoNewLife
from playglass.profile.menus import MenuStep
from playglass.profile.schema import Profile
from playglass.scene import LOST, NO_SCREEN, PLAYING, RESETTING, SUSPENDED, Scene
from playglass.sources import troubles
from playglass.sources.hangs import HangWatch
from playglass.sources.lives import LifeWatch
from playglass.sources.menus import PAUSE_S, Place, Script
from playglass.sources.shapes import ShapeWatch
from playglass.vision.frames import packed, same_picture
from playglass.vision.reader import Vision
from playglass.vision.scan import is_blank

MAX_FAILURES = 3
RETRY_S = 1.0  # a screen that outlasts its steps by this long gets them again
PROOF_S = 1.5  # after `window.restart`, a title or a score has this long to show the new life
OWN_END_S = 60.0  # an attached game that cannot be restarted has this long to end a life by itself


class Copy:
    def __init__(
        self,
        profile: Profile,
        desktop: Desktop,
        vision: Vision,
        scene: Scene,
        row: int,
        speed: float = 1,
    ) -> None:
        self.desktop = desktop
        self.frame: Array | None = None
        self.title = ""
        self.hindrance: str | None = None
        """Why the user's desktop keeps it from being played. It then waits without a limit."""
        self.launches = 0
        self.has_worked = False
        """Whether it, or another copy, has been seen to move in play."""
        self.troubles: list[str] = []
        """The latest reasons for which it was given up."""
        self._profile, self._vision, self._scene, self._row = profile, vision, scene, row
        self._state, self._speed = scene.rows[row], speed
        self._screens = list(profile.screens)
        self._ending_screens = {e.screen for e in profile.endings.values() if e.kind == "screen"}
        self._exit_ends, self._hangs = profile.ends_by("exit"), HangWatch(profile, desktop)
        self._seed: int | None = None
        self._launch_due = self._launching = self._start_due = False
        self._awaited: str | None = None  # the screen that must show before a life can begin
        self._give_up_s = 0.0
        self._ready_s: float | None = None
        self._script: Script | None = None
        self._scripted: str | None = None  # the screen that the script is for
        self._screens_met: set[str] = set()
        self._held: frozenset[str] = frozenset()
        self._popup: str | None = None
        self._failures = 0
        self._lives, self._shapes = LifeWatch(profile), ShapeWatch(profile, speed)
        self._shifts = any(a.shift for group in profile.actions.values() for a in group.values())
        self._last_frame: Array | None = None
        self._in_doubt = False
        """The last life was given up without a launch, and the next has yet to prove itself."""
        self._has_played = False
        self._captures = profile.game.environment is None
        """Only a capture can fail, so only then is a blank picture not the game's own."""

    @property
    def playing(self) -> bool:
        return bool(self._state.status == PLAYING)

    def hold(self, keys: frozenset[str]) -> None:
        if keys != self._held:
            self._hangs.pressed(keys - self._held)
            self._held = keys
            self.desktop.hold(keys)

    def let_go(self, keys: Iterable[str]) -> None:
        self.hold(self._held.difference(keys))

    def point(self, x: float, y: float, relative: bool = False) -> None:
        """Move the pointer, in the profile's pixels."""
        if self.frame is not None:
            game, (height, width) = self._profile.game, self.frame.shape[:2]
            if game.pointer == "scaled":
                x, y = x * width / game.size[0], y * height / game.size[1]
            self.desktop.point(x, y, relative)

    def restart(self, now_s: float, seed: int, fresh: bool) -> None:
        started, self._seed = self._seed is not None, seed
        reseeds = fresh and self._profile.game.takes_seed and not self._profile.window.attach
        if started and self._state.status == RESETTING and not reseeds:
            return  # it is on its way already
        if self.playing:  # the life ended as it should
            self._failures = 0
        screen, give_up, attached = (
            self._screen(),
            self._profile.window.restart,
            self._profile.window.attach,
        )
        ended = self._has_ended()
        by_menu = ended and screen is not None and self._profile.screens[screen].leave
        usable = started and not (reseeds or self._state.exited or self._launch_due)
        usable |= attached and self._has_played and self.frame is not None
        self._in_doubt = bool(usable and not by_menu and (not ended or (give_up and not attached)))
        self._lives.give_up(self.frame if self._in_doubt else None, ended)
        self._doubt_s: float | None = None
        self._leave_play(RESETTING, now_s + self._patience_s())
        if usable and give_up and not by_menu:
            self._begin_script(give_up, None)
        self._launch_due = not (usable and (by_menu or give_up or (attached and not ended)))
        self._in_doubt &= not self._launch_due
        if self._in_doubt and not give_up:
            logging.getLogger("playglass").warning(
                "Waiting for this life to end, with no key held."
            )

    def take_up(self, seed: int, frame: Array) -> None:
        """Go on with a life that was saved in play."""
        self._seed, self.frame, self.has_worked = seed, frame, True

    def park(self) -> None:
        self._seed, self._launch_due = None, False
        self._leave_play(RESETTING, 0.0)

    def launch_if_due(self, now_s: float) -> bool:
        if due := self._launch_due:
            self._leave_play(RESETTING, now_s + self._profile.window.launch_s * self._speed)
            self._launch_due, self._launching, self.frame = False, True, None
            self._in_doubt, self._last_frame, window = False, None, self._profile.window
            if not window.attach:
                self._start_due, self._awaited = bool(window.start), window.last_menu
            self._state.screen = NO_SCREEN
            self.launches += 1
            self.desktop.launch(self._seed or 0)
        return due

    def look(self, now_s: float) -> None:
        """Capture, fill this copy's row of the Scene, and work the menus if it is not in play."""
        if self._seed is None or self._launch_due:
            return
        before, self.frame = self.frame, self.desktop.grab()
        self._state.time_s, popup = now_s, self.desktop.popup()
        if popup is None and self._popup is not None:
            self._ready_s = now_s + PAUSE_S  # toolkits drop a click that comes with the focus
        self._popup, self.hindrance = popup, self.desktop.hindrance()
        if self.hindrance is not None:
            self._state.bridged = False
            status = SUSPENDED if self.playing else self._state.status
            self._leave_play(status, max(self._give_up_s, now_s + self._patience_s()))
            return
        if self.frame is None:
            self._look_without_window(now_s, just_gone=before is not None)
            return
        self.title, self._last_frame = self.desktop.title(), self.frame
        changed = self._captures and self._shapes.note(before, self.frame, now_s, self._launching)
        self._vision.read(self.frame, self.title, self._scene, self._row, popup)
        blank, screen = self._captures and is_blank(packed(self.frame)), self._screen()
        ending = screen in self._ending_screens and self._state.status != RESETTING
        if ending or (self.playing and not (blank or changed) and screen is None and popup is None):
            self._state.status, self._state.bridged = PLAYING, True
            self._lives.note(self._scene.readings[self._row])
            self._check_motion(now_s, before, self.frame)
            return
        if self.playing:
            self._leave_play(SUSPENDED, now_s + self._patience_s())
        if self._start_due and not blank:
            self._start_due = False
            self._begin_script(self._profile.window.start, None)
        self._awaited = None if screen == self._awaited else self._awaited
        self._work_menus(now_s, screen, self._obstacle(screen, blank))

    def _has_ended(self) -> bool:
        """Whether the game itself shows that the life is over."""
        stopped = self._state.still and self._profile.ends_by("still")
        ending = self._screen() in self._ending_screens or self._state.exited or stopped
        return bool(ending or not self._looks_playable())

    def _looks_playable(self) -> bool:
        return troubles.not_ready(self._profile, self._scene, self._row) is None

    def _screen(self) -> str | None:
        return None if self._state.screen == NO_SCREEN else self._screens[self._state.screen]

    def _patience_s(self, screen: str | None = None) -> float:
        """Loading takes as long as ever when the game's clock is fast."""
        own = self._profile.screens[screen].timeout_s if screen else None
        return (own or self._profile.window.menu_s) * self._speed

    def _obstacle(self, screen: str | None, blank: bool) -> str | None:
        """Say what keeps this copy from play, if anything."""
        if screen is not None:
            return troubles.stuck_on(screen)
        if blank:
            return troubles.BLANK
        if self._awaited is not None:
            return troubles.never_shown(self._awaited)
        if self._state.status == RESETTING:
            return troubles.not_ready(self._profile, self._scene, self._row)
        return None if self._popup is None else troubles.unknown_popup(self._popup)

    def _leave_play(self, status: int, give_up_s: float) -> None:
        self.hold(frozenset())
        self._state.status, self._state.exited = status, False
        if status != LOST:
            self._state.still = 0
        self._give_up_s, self._ready_s, self._script = give_up_s, None, None
        self._screens_met.clear()

    def _look_without_window(self, now_s: float, just_gone: bool) -> None:
        """While its program runs, the window may come back, as after a change of video mode."""
        code = self.desktop.exit_code()
        if self._state.status == RESETTING:
            if code is not None and not self._launching:
                self._launch_due = True
            elif code is not None:
                # A short life can be over before a busy machine has had one look at it.
                self._fail(
                    troubles.exited(code, in_play=False), by_chance=self._exit_ends and not code
                )
            elif now_s > self._give_up_s:
                self._fail(troubles.no_window(self.desktop.windows()))
        elif code is None and (just_gone or now_s <= self._give_up_s):
            if just_gone:
                self._leave_play(SUSPENDED, now_s + self._patience_s())
        elif self._exit_ends and not code:
            self._state.status, self._state.exited = PLAYING, True
            self._scene.readings[self._row] = float("nan")
        elif code is not None:
            self._fail(troubles.exited(code, in_play=True))
        else:
            self._fail("closed its window in play")

    def _work_menus(self, now_s: float, screen: str | None, obstacle: str | None) -> None:
        script = self._script
        # Steps go on through a transition, but not into play or onto another screen.
        if script and not script.dragging and self._scripted is not None:
            moved_on = obstacle is None or screen not in (None, self._scripted)
            script = None if moved_on else script
        if script and script.is_done(now_s, RETRY_S if screen == self._scripted and screen else 0):
            script = None
        if script is None:
            self._script = None
            self.hold(frozenset())
            if screen is not None:
                script = self._begin_script(self._profile.screens[screen].leave, screen)
        if screen is not None and screen not in self._screens_met:
            self._screens_met.add(screen)
            self._give_up_s = max(self._give_up_s, now_s + self._patience_s(screen))
        if obstacle is None and script is None:
            self._get_ready(now_s)
            return
        self._ready_s = None
        if obstacle is not None and self._in_doubt:
            self._lives.saw_break |= (
                screen is None
                or screen in self._ending_screens
                or bool(self._profile.window.restart)
            )
        if obstacle is not None and now_s > self._give_up_s:
            self._fail(obstacle)
        elif script and (stroke := script.advance(now_s)):
            in_popup = self._scripted and self._profile.screens[self._scripted].popup is not None
            if stroke.place is not None and in_popup and self._popup is not None:
                self.desktop.point(*stroke.place, in_popup=True)
            elif stroke.place is not None:
                self.point(*stroke.place)
            self.hold(stroke.keys)

    def _begin_script(self, steps: Sequence[MenuStep], screen: str | None) -> Script:
        self._script, self._scripted = Script(steps, self._locate), screen
        return self._script

    def _locate(self, name: str) -> Place | None:
        index = list(self._profile.objects).index(name)
        first = self._scene.objects[self._row, index, 0]
        return (float(first.x), float(first.y)) if self._scene.counts[self._row, index] else None

    def _get_ready(self, now_s: float) -> None:
        self._ready_s = now_s if self._ready_s is None else self._ready_s
        if not self._shapes.is_steady(now_s, self._looks_playable()):
            return
        if now_s - self._ready_s >= self._profile.window.settle_s and self._may_begin(now_s):
            if self._state.status != SUSPENDED:
                assert self.frame is not None
                if self._shifts:  # the pilot takes it to start there
                    self.desktop.centre_pointer()
                self._lives.begin(self.frame)
                self._lives.note(self._scene.readings[self._row])
            self._has_played, self._in_doubt = True, False
            self.desktop.settle()
            self._state.bridged = True
            self._state.status, self._launching, self._popup = PLAYING, False, None
            self._hangs.begin(now_s)

    def _may_begin(self, now_s: float) -> bool:
        """A life that was given up must not go on as the next. In doubt, the game is launched
        again."""
        if not self._in_doubt:
            return True
        assert self.frame is not None
        window, is_new = (
            self._profile.window,
            self._lives.is_new(self.frame, self._scene.readings[self._row]),
        )
        if window.attach and (self._lives.saw_break or (window.restart and is_new is None)):
            return True
        if is_new and (window.restart or self._lives.readings_moved):
            return True
        self._doubt_s = now_s if self._doubt_s is None else self._doubt_s
        self._give_up_s = now_s + self._patience_s()
        if now_s - self._doubt_s > (PROOF_S if window.restart else OWN_END_S) * self._speed:
            if window.attach:
                problem = troubles.same_life(bool(window.restart))
                raise NoNewLife(troubles.failure(self._profile, self.desktop, problem, self.frame))
            self._launch_due = True
        return False

    def _check_motion(self, now_s: float, before: Array | None, frame: Array) -> None:
        if before is None or not same_picture(before, frame):
            self._hangs.moved(now_s)
            self._state.still, self.has_worked = 0, True
            return
        self._state.still += 1
        if self._hangs.has_hung(now_s):
            self._fail(troubles.FROZEN)

    def _fail(self, problem: str, by_chance: bool = False) -> None:
        """Give the copy up. It is launched again, unless that is unlikely to help."""
        self._failures += 1
        self.troubles = [*self.troubles[-99:], problem]
        if not (self.has_worked or by_chance) or self._failures >= MAX_FAILURES:
            raise troubles.failure(self._profile, self.desktop, problem, self._last_frame)
        self._launch_due = True
        self._leave_play(LOST, 0.0)
