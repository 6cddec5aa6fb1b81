"""Find the way from a launch into play.

One copy walks as deep into the menus as it can. Of the scenes that it met, play is the one that
asks for nothing, moves, and answers the keys. The way there is then replayed, and cut short.
"""

import string
from dataclasses import dataclass, field

import cv2
import numpy as np

from playglass.compiled import Array
from playglass.discovery import effects
from playglass.discovery.draft import Draft
from playglass.discovery.looks import Landmark, Look, find_landmark
from playglass.discovery.scouts import Scout, Steps, Task
from playglass.discovery.text import read_lines
from playglass.discovery.words import Words
from playglass.errors import GameError
from playglass.vision.frames import resized

_CONFIRM = ("enter", "space", "z")
_USUAL = (*_CONFIRM, "s", "x", "ctrl", "1", "n")
_RARE = (*(each for each in string.ascii_lowercase if each not in "qyp"), "p", "shift", "f2", "up")
_GLANCE_S, _LONGEST_FADE, _PATIENCE = 0.5, 6, 7  # the last two count glances
_DEEPEST, _TRIALS, _SAME_SCENE, _CLEARED = 7, (16, 8, 8, 8), 0.8, 0.5


@dataclass(eq=False)
class Stage:
    """One scene on the way, such as a logo, a menu or play."""

    look: Look
    words: Words
    frames: list[Array]
    """All that showed before it was left."""
    answers: bool = False
    """Something in it follows the left and right keys."""
    tried: list[Steps] = field(default_factory=list)
    left_by: Steps = ()

    def is_like(self, look: Look) -> bool:
        alike = self.look.likeness(look) > _SAME_SCENE
        return alike and not self.look.differs(look, self.words.invitations)

    @property
    def may_be_play(self) -> bool:
        moves_or_answers = self.look.lively or self.answers
        # A word such as "easy" or "new game" may stand beside the score all through play.
        in_vain = self.tried and not (self.left_by or self.words.prompts) and self.words.has_score
        invites = self.words.invitations and not ((self.answers or in_vain) and self.look.lively)
        return moves_or_answers and not (invites or self.words.is_over or self.words.asks_danger)


Way = list[tuple[Stage, Steps]]


class Entering:
    def __init__(self, draft: Draft, rng: np.random.Generator) -> None:
        self._draft, self._rng = draft, rng
        self._dead_ends: list[tuple[int, Steps]] = []
        self.stages: list[Stage] = []
        self.play: Stage | None = None
        self.way: Way = []
        self.blind = False
        """Whether the way is to be played unseen, since its screens were not known again."""
        self.replayed = False
        """Whether the way has led to play a second time."""

    def search(self, scout: Scout) -> Task[None]:
        while self.play is None:
            self.stages = []
            yield from self._walk(scout)
            self.choose()
            left = [(i, each.left_by) for i, each in enumerate(self.stages) if each.left_by]
            if not left:
                return
            self._dead_ends.append(left[-1])

    def choose(self) -> None:
        """Take the likeliest of the scenes so far for play."""

        def merit(depth: int) -> tuple[bool | int, ...]:
            stage, led_to = self.stages[depth], any(each.left_by for each in self.stages[:depth])
            plain = not stage.words.invitations
            if stage.answers:
                return stage.look.lively, True, plain, depth
            return (
                stage.look.lively,
                False,
                led_to,
                not stage.left_by,
                stage.words.has_score,
                -depth,
            )

        if depths := [i for i, each in enumerate(self.stages) if each.may_be_play]:
            self.play = self.stages[depth := max(depths, key=merit)]
            self.way = [(each, each.left_by) for each in self.stages[:depth]]
            while self.way and not self.way[-1][1]:
                self.way.pop()
            height, width = self.play.look.stable.shape
            self._draft.section("game")["size"] = [width, height]

    def replay(self, scout: Scout) -> Task[None]:
        """Check the way, or a shorter one. If they fail, play all that was pressed unseen."""
        while (yield from self._shorten(scout)):
            self.replayed = True
        in_full = [(stage, sum(stage.tried, ())) for stage, _ in self.way]
        for way, blind in ((self.way, False), (in_full, True)) * (not self.replayed):
            if not way or (yield from self._leads_to_play(scout, way, blind)):
                self.way, self.replayed, self.blind = way, True, blind
                return

    def _shorten(self, scout: Scout) -> Task[bool]:
        """A scene that goes by itself seems to answer whichever key came last, so try without."""
        way, ways = self.way, list[Way]()
        for i, (stage, steps) in reversed(list(enumerate(way))):
            if steps not in stage.words.follow() and (way[1:] or steps[1:] or stage.may_be_play):
                merged = [(stage, each) for _, each in way[i + 1 : i + 2]]
                ways.append([*way[:i], *merged, *way[i + 2 :]])
            if steps[1:]:  # one of several keys began play, and the change was not seen
                ways += [[*way[:i], (stage, (step,)), *way[i + 1 :]] for step in steps[:4]]
        for shorter in ways:
            if (yield from self._leads_to_play(scout, shorter, blind=False)):
                self.way = shorter
                return True
        return False

    def _walk(self, scout: Scout) -> Task[None]:
        if not (yield from scout.enter(self._draft.unsized_profile())):
            raise scout.error or GameError("The game closed before its first picture was seen.")
        look: Look | None = yield from settled(scout)
        while look is not None and len(self.stages) < _DEEPEST and not scout.gone:
            if any(each.is_like(look) for each in self.stages[:-1]):
                return
            scout.desktop.pause(True)  # a short life could be over before the text is read
            stage = Stage(look, Words(read_lines(look.fullest)), list(look.frames))
            scout.desktop.pause(False)
            had_play = any(each.may_be_play for each in self.stages)
            self.stages.append(stage)
            if had_play and (stage.words.is_over or self._has_stopped()):
                return
            look = yield from self._leave(scout, stage)

    def _has_stopped(self) -> bool:
        """Whether play has paused or ended: it stands still, and is no menu that a key led to."""
        before, now = self.stages[-2:]
        still = not (now.look.lively or now.words.invitations)
        led_to = any(each.left_by for each in self.stages[:-2])
        return still and (before.answers or (led_to and not before.left_by))

    def _leave(self, scout: Scout, stage: Stage) -> Task[Look | None]:
        """Return the scene that follows, if anything leads on."""
        words = stage.words
        if words.invitations and (
            look := (yield from self._try(scout, stage, words.follow(), _USUAL))
        ):
            return look
        if scout.gone:
            return None
        answers = yield from self._answers(scout)
        now = Look((yield from scout.watch(_GLANCE_S)))
        if answers and stage.tried:  # one of them began play, and little changed
            stage.left_by = sum(stage.tried, ())
            self.stages.append(Stage(now, Words(read_lines(now.fullest)), now.frames, True))
            return None
        stage.answers = answers
        if stage.look.differs(now):
            return None if answers else (yield from settled(scout))
        stage.frames += now.frames
        if answers:
            return (yield from self._try(scout, stage, [], _CONFIRM))
        if look := (yield from self._try(scout, stage, [], _USUAL)):
            return look
        if stage.may_be_play and any(each.left_by for each in self.stages):
            return None
        height, width = stage.look.stable.shape
        middle: list[Steps] = [({"click": [width // 2, height // 2]},)] * (not words.has_danger)
        return (yield from self._try(scout, stage, middle, _RARE))

    def _try(
        self, scout: Scout, stage: Stage, first: list[Steps], keys: tuple[str, ...]
    ) -> Task[Look | None]:
        words, before = stage.words, stage.look
        usable = [key for key in keys if key not in words.avoided and not words.asks_danger]
        for steps in [*first, *((key,) for key in usable)]:
            if steps in stage.tried or (len(self.stages) - 1, steps) in self._dead_ends:
                continue
            stage.tried.append(steps)
            yield from scout.do(steps)
            glance = Look((yield from scout.watch(_GLANCE_S * (0.7 if keys is _RARE else 1))))
            if scout.gone:
                stage.left_by = steps
                return None
            if before.differs(glance, words.invitations) or glance.lively > before.lively:
                after = yield from settled(scout)  # long enough for blinking text to come back
                woke = not before.lively and len({each.tobytes() for each in after.frames}) > 3
                # Play changes by itself, so it takes more to call a scene that answers a menu.
                cleared = before.lost_share(after) > _CLEARED or not stage.answers
                if woke or (cleared and before.differs(after, words.invitations)):
                    stage.left_by = steps
                    return after
            stage.frames += glance.frames[:1]
        return None

    def _answers(self, scout: Scout) -> Task[bool]:
        """Only left and right are pressed, since up and down would choose in a menu."""
        rightward: list[bool] = []
        seen: list[Array] = []
        for trials in _TRIALS:
            for _ in range(trials):
                rightward.append(bool(self._rng.random() < 0.5))
                before = scout.frame
                scout.copy.hold(frozenset(["right" if rightward[-1] else "left"]))
                yield from scout.watch(0)
                seen.append(effects.signs(before, scout.frame))
            scout.copy.hold(frozenset())
            if effects.follows(np.array(rightward), np.array(seen)):
                return True
            if scout.gone or not np.any(seen[-8:]):
                break
        return False

    def _leads_to_play(self, scout: Scout, way: Way, blind: bool) -> Task[bool]:
        assert self.play is not None
        write_way(self._draft, way, self.play.frames, blind)
        patience = {"window.launch_s": 4 * len(self.stages) + 3 * scout.entered_in_s}
        if not (yield from scout.enter(self._draft.profile(patience))):
            return False
        rivals = self.stages[: self.stages.index(self.play)]
        if rivals and not rivals[-1].look.differs(self.play.look, rivals[-1].words.invitations):
            return (yield from self._answers(scout))
        for _ in range(_PATIENCE):
            look = Look((yield from scout.watch(_GLANCE_S)))
            if scout.gone or scout.screen:
                return False
            if look.likeness(self.play.look) > max([0.1, *(look.likeness(s.look) for s in rivals)]):
                return True
            is_new = all(each.look.differs(look, each.words.invitations) for each in rivals)
            if way is self.way and is_new and look.lively:  # play that scrolls has no look
                return True
        return False


def write_way(draft: Draft, way: Way, play: list[Array], blind: bool) -> list[Landmark]:
    """Put a way into the profile: as screens, or else as steps that are played unseen."""
    for name in [each for each in draft.section("screens") if each.startswith("menu")]:
        draft.drop_screen(name)
    window, size, landmarks = draft.section("window"), draft.tables["game"]["size"], []
    for key in ("start", "last_menu", "settle_s"):
        window.pop(key, None)
    way = [(stage, _rescaled(steps, stage.look, size)) for stage, steps in way if steps]
    for number, (stage, steps) in enumerate(way, 1):
        others = [frame for other, _ in way if other is not stage for frame in other.frames]
        own, others = ([resized(f, *size) for f in each] for each in (stage.frames, others + play))
        if landmark := find_landmark(own, others):
            draft.add_screen(name := f"menu_{number}" if way[1:] else "menu", landmark, steps)
            landmarks.append(landmark)
    if way and (blind or len(landmarks) < len(way)):
        window["start"] = [step for _, steps in way for step in ({"wait_s": 1.5}, *steps)]
    elif way:
        window |= {"last_menu": name, "settle_s": 0.2}
    return landmarks


def settled(scout: Scout) -> Task[Look]:
    """Wait until the picture has stopped fading or loading."""
    before = Look((yield from scout.watch(_GLANCE_S)))
    for _ in range(_LONGEST_FADE):
        now = Look((yield from scout.watch(_GLANCE_S)))
        light = [sum(cv2.mean(each)[:3]) for each in (before.frames[0], now.frames[-1])]
        if 0 < max(light) < 1.1 * min(light) + 3 and not before.differs(now):
            return Look(before.frames + now.frames)
        before = now
    return before


def _rescaled(steps: Steps, look: Look, size: list[int]) -> Steps:
    """A menu's window may have another size than the game's, in whose pixels a profile is."""
    scale = np.divide(size, look.stable.shape[::-1])
    return tuple(
        {"click": (each["click"] * scale).round().astype(int).tolist()} if "click" in each else each
        for each in steps
    )
