"""Find which keys, and which uses of the pointer, do something in play."""

import math
from collections import Counter
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

import numpy as np

from playglass.compiled import Array
from playglass.discovery import effects
from playglass.discovery.draft import Draft
from playglass.discovery.ends import EndWatch
from playglass.discovery.scouts import STEP_S, Scout, Task
from playglass.profile.schema import Profile
from playglass.vision.frames import packed

ARROWS = ("left", "right", "up", "down")
LETTERS = ("a", "d", "w", "s", "j", "l", "i", "k", "h")
BUTTONS = ("space", "z", "x", "shift", "ctrl")
CLICK = "mouse_left"
ACROSS, DOWNWARD = ("pointer left", "pointer right"), ("pointer up", "pointer down")

_LAYOUTS = (ARROWS, LETTERS[:4], LETTERS[4:8], ("h", "l", "k", "j"))
_WAYS = ([-1, 0], [1, 0], [0, -1], [0, 1])
_WINDOWS = ((0, 2), (2, 4), (0, 5))  # of a trial, whose keys are held for four steps of five
_EARLY, _LATE, _WHOLE = range(3)
_CLEAR = 2.0
"""An effect that is this many powers of ten beyond the least that counts is beyond doubt."""
_LONGEST_LIFE_S, _CALM_TRIALS, _MOST_BUTTONS, _ENOUGH_TRIALS = 15, 4, 3, 70


class Trial(NamedTuple):
    inputs: frozenset[str]
    seen: Array
    """The signs of each of the windows."""
    changes: int
    """In how many of its steps the picture changed."""


class Experiment:
    """Each trial holds one of the movers and one of the buttons, or none, and may point."""

    def __init__(
        self,
        profile: Profile,
        play: Array,
        movers: Sequence[str],
        buttons: Sequence[str],
        rng: np.random.Generator,
    ) -> None:
        self._profile, self._choices, self._rng = profile, (movers, buttons), rng
        self._play = play
        self.trials: list[Trial] = []
        self._stops, self._activity = Counter[str](), list[int]()

    def spoilers(self, least: int) -> set[str]:
        """Return the keys after which play mostly stopped, as it does at a pause or an exit."""
        presses = Counter(key for each in self.trials for key in each.inputs)
        often = {
            key for key, stops in self._stops.items() if stops >= max(least, 0.6 * presses[key])
        }
        return often.difference(ARROWS)

    def has(self, trials: int) -> bool:
        return len(self.trials) >= trials

    def run(self, scout: Scout) -> Task[None]:
        while (yield from scout.enter(self._profile)):
            yield from self._life(scout)

    def effects_of(self, key: str, leniency: float = 1) -> Array:
        pressed = np.array([key in each.inputs for each in self.trials])
        return effects.effects_of(pressed, np.array([each.seen for each in self.trials]), leniency)

    def steers(self, pair: Sequence[str], sign: int) -> bool:
        """Two opposite inputs show more against each other than each does against the rest."""
        trials = [each for each in self.trials if len(each.inputs.intersection(pair)) == 1]
        onward = np.array([pair[1] in each.inputs for each in trials])
        return effects.follows(onward, np.array([e.seen.swapaxes(0, 1) for e in trials]), sign)

    def _life(self, scout: Scout) -> Task[None]:
        end_s, watch, calm = scout.now_s + _LONGEST_LIFE_S, EndWatch(self._play), 0
        suspects = earlier = frozenset[str]()  # the keys with which play stopped, and those before
        place = np.array([0.5, 0.5])
        while scout.now_s < end_s and not (watch.line or scout.popup):
            barred = self.spoilers(3) | (suspects if calm else set())
            keys = frozenset(self._draw(each, barred) for each in self._choices) - {""}
            inputs, frames = set(keys), [scout.frame]
            if CLICK in self._choices[1] and self._rng.random() < 0.4:
                before, place = place, self._rng.uniform(0.15, 0.85, 2)
                scout.copy.point(*place * self._profile.game.size)
                inputs |= {ACROSS[int(place[0] > before[0])], DOWNWARD[int(place[1] > before[1])]}
            for step in range(_WINDOWS[_WHOLE][1]):
                scout.copy.hold(keys if step < _WINDOWS[_LATE][1] else frozenset())
                yield
                frames.append(scout.frame)
                watch.note(scout.frame)
            is_calm = self._note(frozenset(inputs), frames)
            calm, suspects = calm + 1 if is_calm else 0, suspects if calm and is_calm else keys
            if scout.gone or scout.screen or watch.paused or calm >= _CALM_TRIALS:
                self._stops.update(suspects | (earlier if watch.paused else set()))
                return
            earlier = keys

    def _draw(self, keys: Sequence[str], barred: Collection[str]) -> str:
        return str(self._rng.choice(["", *(key for key in keys if key not in barred)]))

    def _note(self, inputs: frozenset[str], frames: list[Array]) -> bool:
        """Return whether nearly nothing moved once the keys had had time to act."""
        seen = np.array([effects.signs(frames[start], frames[end]) for start, end in _WINDOWS])
        changed = np.count_nonzero(np.diff([packed(each) for each in frames], axis=0), axis=(1, 2))
        self.trials.append(Trial(inputs, seen, int(np.count_nonzero(changed))))
        self._activity.append(activity := int(changed[2:].sum()))
        return bool(activity <= 0.05 * np.median(self._activity) > 0)


class Controls:
    """What the experiments have shown. `sliders` are keys that are known to move something."""

    def __init__(self, sliders: Sequence[str] = ()) -> None:
        self.effects: dict[str, Array] = {}
        """For each input that does something, how strong each sign of that is."""
        self.spoilers: set[str] = set()
        self.trials: list[Trial] = []
        self._sliders = set(sliders)

    @property
    def lacks_movers(self) -> bool:
        return self.effects.keys() <= {*BUTTONS, CLICK, *ACROSS, *DOWNWARD}

    @property
    def is_thorough(self) -> bool:
        """Whether the arrows were tried so often that one which seems to do nothing may go."""
        return sum(not each.inputs.isdisjoint(ARROWS) for each in self.trials) >= _ENOUGH_TRIALS

    def take(self, experiment: Experiment) -> None:
        self.spoilers |= experiment.spoilers(2)
        self.trials += experiment.trials
        tried = {key for each in experiment.trials for key in each.inputs} - self.spoilers
        found = {key: experiment.effects_of(key) for key in sorted(tried)}
        for layout in (*_LAYOUTS, ACROSS + DOWNWARD):
            for pair, sign in ((layout[:2], effects.LEFT), (layout[2:], effects.UP)):
                if tried.issuperset(pair) and experiment.steers(pair, sign):
                    self._sliders.update(pair)
                elif layout[0] in ("left", "a") and any(np.any(found.get(k, 0)) for k in layout):
                    # Where one way works, the others are likely to.
                    found |= {key: experiment.effects_of(key, 30) for key in pair if key in found}
        for key, each in found.items():
            # The pointer moves both ways at once, so only what follows it tells them apart.
            if key in self._sliders or (each.any() and key not in ACROSS + DOWNWARD):
                self.effects[key] = each

    def write(self, draft: Draft, named: Sequence[str], likely: Sequence[str]) -> None:
        """The user's `named` keys are all kept. The `likely` ones serve where little was seen."""
        points = not self.effects.keys().isdisjoint(ACROSS + DOWNWARD)
        found = [key for key in (*ARROWS, *LETTERS, *BUTTONS, *likely) if key in self.effects]
        if not self.is_thorough and (self.lacks_movers or set(found) & set(ARROWS)) and not points:
            found += ARROWS  # a key too many costs little, and one too few may cost the game
        keys = list(dict.fromkeys(named or found))
        movers = movers_among(keys)
        buttons = [key for key in keys if key not in (*movers, CLICK)]
        if not named:
            buttons = self._distinct(buttons, movers)[:_MOST_BUTTONS]
        fire_keys = [key for key in buttons if key in BUTTONS and key in self.effects]
        fires = any(self.effects[key].max() > _CLEAR for key in fire_keys)
        pointing = self._pointing(movers, CLICK in named if named else None, fires)
        if not (
            named or self.effects
        ):  # a click shows nothing unless it hits, nor does the pointer
            movers, pointing = list(ARROWS), "click" * self.is_thorough
        chords = [[key] for key in buttons]
        if not named and (movers or not pointing):
            self._add_spares(chords, keys, likely, fire_keys[0] if fires else None)
        tapped = movers * (2 * sum(self._acts_once(key, True) for key in movers) >= len(movers))
        tapped += [key for key in buttons if self._acts_once(key, False)]
        write_controls(draft, movers, chords, tapped, pointing)
        if self._turns(movers):
            draft.tables["controls"] |= {"turns": movers[:2]}
            del draft.tables["controls"]["moves"]
        kept = [*movers, *(key for each in chords for key in each), *[CLICK] * bool(pointing)]
        self._note(draft, kept, named)

    def _add_spares(
        self, chords: list[list[str]], keys: list[str], likely: Sequence[str], fire: str | None
    ) -> None:
        """A key that serves a ball acts too seldom to be seen. One action holds all such keys."""
        taken = {*keys, *self.spoilers, "shift", "ctrl"}
        spare = [key for key in dict.fromkeys(("space", *likely)) if key not in taken]
        if fire:
            chords[chords.index([fire])] += [key for key in spare if key == "space"]
        elif spare:
            chords.append(spare)

    def _pointing(self, movers: list[str], told_to_click: bool | None, fires: bool) -> str:
        across, down = (not self.effects.keys().isdisjoint(axis) for axis in (ACROSS, DOWNWARD))
        strength = 0.0
        if CLICK in self.effects:  # a terminal only marks text, which adds a colour and moves none
            strength = np.delete(self.effects[CLICK], [effects.MORE, effects.LESS], axis=1).max()
        clicks = told_to_click or (told_to_click is None and strength > _CLEAR and not fires)
        if movers or told_to_click is False:
            return "aim" if clicks else ""
        if across and not down:
            return "slide"
        return "click" if clicks or down or (strength and not fires) else ""

    def _turns(self, movers: list[str]) -> bool:
        """Whether left and right clearly do something, and move nothing either way."""
        if movers[:1] not in (["left"], ["a"]) or not self.effects.keys() >= {*movers[:2]}:
            return False
        shifts = any(self.effects[key][:, : effects.UP].any() for key in movers[:2])
        return self._sliders.isdisjoint(movers[:2]) and not shifts

    def _note(self, draft: Draft, kept: list[str], named: Sequence[str]) -> None:
        guessed = [key for key in kept if key not in {*self.effects, *named}]
        sure = bool(named) or (len(guessed) < len(kept) and self.is_thorough)
        detail = f"{len(self.trials)} trials of random keys."
        detail += f" Seen to act: {', '.join(self.effects) or 'nothing'}."
        detail += f" Kept in case: {', '.join(guessed)}." * bool(guessed)
        detail += f" These stop play: {', '.join(sorted(self.spoilers))}." * bool(self.spoilers)
        detail += " If keys are missing, name them all with --keys." * (not sure)
        draft.note("keys", kept, sure, detail)
        steps = _WINDOWS[_WHOLE][1]
        busy = np.mean([each.changes for each in self.trials if each.changes] or [steps]) / steps
        step_s = STEP_S if busy > 0.5 else 0.125
        early = any(each[_EARLY].any() for each in self.effects.values())
        lag = f" Keys act within {2 * STEP_S:g} s."
        detail = f"The picture changes in {busy:.0%} of steps of {STEP_S:g} s."
        draft.section("controls")["step_s"] = step_s
        draft.note("step", step_s, bool(self.trials), detail + lag * early)

    def _distinct(self, buttons: list[str], movers: list[str]) -> list[str]:
        """Leave out each key that only does what an earlier one does."""
        kept: list[str] = []
        for key in buttons:
            own = self.effects[key]
            shared = (own[self.effects[k] > 0].sum() for k in (*movers, *kept) if k in self.effects)
            if max(shared, default=0) <= 0.5 * own.sum():
                kept.append(key)
        return kept

    def _acts_once(self, key: str, moves: bool) -> bool:
        """A held key can do more, so it is tapped only where holding clearly adds nothing."""
        if key not in self.effects or (key in ("up", "w") and not moves):
            return False
        early = self.effects[key][_EARLY].copy()
        mask = np.zeros(early.shape, bool)
        mask[np.s_[: effects.MORE] if moves else np.s_[effects.MORE, -1]] = True
        if not (chosen := mask & (early > 0)).any():
            return False
        pressed = np.array([key in each.inputs for each in self.trials])
        seen = np.array([each.seen[:_WHOLE, chosen] for each in self.trials])
        at_first, later = (seen[pressed].mean(axis=0) - seen[~pressed].mean(axis=0)).sum(axis=1)
        return bool(later < 0.3 * at_first)


def movers_among(keys: Collection[str]) -> list[str]:
    """Return the pairs of opposite keys, of the first layout that has any."""
    for layout in _LAYOUTS:
        pairs = [pair for pair in (layout[:2], layout[2:]) if set(pair) <= set(keys)]
        if pairs and (layout in _LAYOUTS[:2] or pairs[0] == layout[:2]):
            return [key for pair in pairs for key in pair]
    return []


def write_controls(
    draft: Draft,
    movers: Sequence[str],
    chords: Sequence[Sequence[str]],
    tapped: Sequence[str],
    pointing: str,
) -> None:
    """`pointing` is one of "", "slide", "click" and "aim"."""
    width, height = draft.tables["game"]["size"]
    actions: dict[str, Any] = {}
    if movers:
        actions["move"] = {"idle": []} | {key: [key] for key in movers}
    if pointing == "slide":
        lane = {"grid": [11, 1], "region": [0, height // 2, width, height // 4]}
        actions["pointer"] = {"stay": [], "slide": lane}
        chords = [*chords, [CLICK]]
    elif pointing == "click":
        cell_px = math.sqrt(width * height / 80)
        cells = [min(64, max(1, round(side / cell_px))) for side in (width, height)]
        grid = {"grid": cells, "region": [0, 0, width, height], "keys": CLICK}
        actions["pointer"] = {"stay": [], "click": grid}
    elif pointing == "aim":
        ways = {f"aim_{deg}": {"aim_deg": deg, "keys": CLICK} for deg in range(0, 360, 15)}
        actions["pointer"] = {"stay": []} | ways
    actions |= {keys[0]: {"idle": [], "press": list(keys)} for keys in chords}
    layout = next((each for each in _LAYOUTS if set(movers) <= set(each)), ARROWS)
    controls: dict[str, Any] = {"moves": {key: _WAYS[layout.index(key)] for key in movers}}
    controls["tapped"] = [*tapped, *[CLICK] * (pointing in ("slide", "click"))]
    draft.tables["actions"] = actions
    draft.tables["controls"] = {key: value for key, value in controls.items() if value}
