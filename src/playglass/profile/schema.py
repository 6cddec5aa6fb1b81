"""The whole profile. docs/reference.md is made from the docstrings of its sections."""

import math
from collections.abc import Iterator, Mapping
from typing import Any, Literal, Self

from pydantic import Field, PrivateAttr, model_validator

from playglass.errors import suggest
from playglass.profile.acting import MAX_GROUPS, ActionGroup, Controls, Gunner, Offsets
from playglass.profile.catalogue import pretrained_names
from playglass.profile.fields import (
    ColourName,
    KeyProblem,
    Name,
    Point,
    Region,
    Section,
    Several,
    listed,
)
from playglass.profile.hooks import Hooks, Knowledge
from playglass.profile.judging import PROBE_MEASURES, Gate, Metrics, Probe
from playglass.profile.launching import GameSettings, Lockstep, Window
from playglass.profile.menus import Screen
from playglass.profile.observing import Blocks, FoundBlock, Picture, Rays, Tracking
from playglass.profile.readings import Reading
from playglass.profile.scoring import Endings, Terms
from playglass.profile.seeing import Background, Camera, Colour, ObjectClass, TerrainLayer
from playglass.profile.training import Dqn, Ppo, PpoNetwork, Qnet, Qtable, SelfPlay, Setq, Train

PILOT_SECTIONS = ("controls", "actions", "tracking", "rays", "gunner", "features", "picture")
"""What a checkpoint carries and is played with. None of these can start a program."""

MAX_KEYS = 64
_PAGE_SIZE = 1024, 720
KeyPath = tuple[str | int, ...]

# Wherever one of these keys stands, its value names entries of that section.
_REFERS_TO = {
    **dict.fromkeys(("colour", "empty"), "colours"),
    **dict.fromkeys(("object", "absent", "present", "count", "onto", "apart_from"), "objects"),
    **dict.fromkeys(("player", "target", "shot", "near"), "objects"),
    **dict.fromkeys(("reading", "implies", "ammo"), "readings"),
    **dict.fromkeys(("ending", "against"), "endings"),
    **dict.fromkeys(("screen", "last_menu"), "screens"),
    "terrain": "terrain",
}
_NEEDS_MOVES = ("clearance", "miss", "low_clearance", "movement", "blocked", "idle")


class Profile(Section, frozen=True):
    """The keys before the first table."""

    format: Literal[1] = 1
    """The version of this format."""
    name: str
    """The default is the file's name."""
    description: str = ""
    """For people."""
    pretrained: str | None = None
    """The bundled profile whose shipped policy the name `pretrained` stands for."""
    game: GameSettings
    window: Window = Window()
    lockstep: Lockstep = Lockstep()

    colours: dict[ColourName, Colour] = Field(default_factory=dict, max_length=31)
    """Up to 31 [colour classes](profiles.md#colours) by name."""
    objects: dict[Name, ObjectClass] = Field(default_factory=dict, max_length=64)
    background: Background = Background()
    camera: Camera | None = None
    terrain: dict[Name, TerrainLayer] = Field(default_factory=dict, max_length=8)
    terrain_cell_px: int = Field(default=4, ge=1)
    """The side of a cell of the terrain grid."""
    readings: dict[Name, Reading] = Field(default_factory=dict, max_length=64)
    screens: dict[Name, Screen] = Field(default_factory=dict, max_length=64)

    controls: Controls = Controls()
    actions: dict[Name, ActionGroup] = Field(min_length=1, max_length=MAX_GROUPS)
    tracking: Tracking = Tracking()
    rays: Rays = Rays()
    gunner: Gunner | None = None
    features: Blocks = Field(default_factory=dict)
    picture: Picture | None = None
    symmetries: Several[Literal["left_right", "up_down"]] = ()
    """Mirrors in which the game plays the same. `dqn` then learns from each step's images too."""
    mirror_axis: Point | None = None
    """`[x, y]` of a point on those mirrors. The default is the middle of the player's `region`."""
    reward: Terms = Field(default_factory=dict)
    endings: Endings = Field(default_factory=dict)

    main_metric: str | None = None
    """The metric that decides verdicts and promotion. The default is the first. A profile with
    no `[metrics]` has `survival_s`, and the net change of `score` if there is such a reading."""
    metrics: Metrics = Field(default_factory=dict)
    probe: Probe = Probe()
    gates: dict[Name, Gate] = Field(default_factory=dict)

    train: Train = Train()
    network: PpoNetwork = PpoNetwork()
    ppo: Ppo = Ppo()
    dqn: Dqn = Dqn()
    setq: Setq = Setq()
    qnet: Qnet = Qnet()
    qtable: Qtable = Qtable()
    selfplay: SelfPlay = SelfPlay()

    _hooks: Hooks = PrivateAttr(default_factory=Hooks)
    _known: Knowledge = PrivateAttr(default_factory=Knowledge)

    @property
    def known(self) -> Knowledge:
        """What the finder of the policy that is played had learned; empty if there is none."""
        return self._known

    def knowing(self, known: Mapping[str, Any]) -> Self:
        twin = self.model_copy()
        twin._known = Knowledge(known)
        return twin

    @property
    def found_block(self) -> str | None:
        """The name of the feature block that holds what the finder sees."""
        return next((n for n, each in self.features.items() if isinstance(each, FoundBlock)), None)

    @property
    def hooks(self) -> Hooks:
        return self._hooks

    @property
    def plays_bundled_game(self) -> bool:
        game = self.game
        return not (game.command or game.url or game.environment or self.window.attach)

    @property
    def window_size(self) -> tuple[int, int]:
        """The size of a browser's page, or the least that another game's window has."""
        window, sizes = self.window, [self.game.size]
        if window.region:
            sizes.append((math.ceil((box := self.box(window.region))[2]), math.ceil(box[3])))
        if self.game.url and (window.region or window.element):
            sizes.append(_PAGE_SIZE)
        return window.page_size or (max(w for w, _ in sizes), max(h for _, h in sizes))

    @property
    def keys(self) -> tuple[str, ...]:
        """Every key that the pilot may hold, in the order of the bits of Controls."""
        held = [key for group in self.actions.values() for a in group.values() for key in a.keys]
        return tuple(dict.fromkeys(held + ([self.gunner.fire] if self.gunner else [])))

    @property
    def drags(self) -> list[Offsets | None]:
        """Each `drag_by`, after None. The bits of Controls above the keys give a place in this."""
        given = [action.drag_by for group in self.actions.values() for action in group.values()]
        return list(dict.fromkeys([None, *given]))

    @property
    def action_sizes(self) -> tuple[int, ...]:
        return tuple(len(group) for group in self.actions.values())

    @property
    def scene_sizes(self) -> tuple[tuple[int, ...], int, tuple[int, int], tuple[int, int, int]]:
        """The arguments of scene.Layout."""
        width, height = (math.ceil(side / self.terrain_cell_px) for side in self.game.size)
        counts = tuple(each.max_count for each in self.objects.values())
        grid, shown = (height, width) if self.terrain else (0, 0), self.picture
        picture = (1 if shown.grey else 3, *shown.size[::-1]) if shown else (0, 0, 0)
        return counts, len(self.readings), grid, picture

    @property
    def can_move(self) -> bool:
        return not set(self.controls.moves).isdisjoint(self.keys)

    @property
    def metric_names(self) -> list[str]:
        """The first is the one that decides verdicts and promotion."""
        return sorted([*self.metrics, "survival_s"], key=lambda name: name != self.main_metric)

    @property
    def probe_measures(self) -> list[str]:
        """The probe's single figures that mean something for this profile."""
        has = {
            "player": self.tracking.player is not None,
            "moves": self.tracking.player is not None and self.can_move,
            "gunner": self.gunner is not None,
        }
        return [name for name, need in PROBE_MEASURES.items() if has.get(need, True)]

    @property
    def frozen_s(self) -> float:
        """How long a still picture takes to count as a hang; 0 if it never does."""
        never = self.ends_by("still") or self.controls.turn or self.game.environment
        return 0 if never else self.window.frozen_s

    def without_merged_lives(self) -> Self:
        """An attached game that cannot be restarted has no time limit: its life would only go
        on."""
        if not self.window.attach or self.window.restart:
            return self
        return self.model_copy(update={"game": self.game.model_copy(update={"episode_s": 1e9})})

    @property
    def emulator_gives(self) -> str | None:
        """What comes from an emulator and not from the picture, which is stated with results."""
        if not self.game.environment:
            return None
        pays = any(term.kind == "environment" for term in self.reward.values())
        return "the reward, the score and the endings" if pays else "the score and the last ending"

    def ends_by(self, kind: str) -> bool:
        return any(ending.kind == kind for ending in self.endings.values())

    def higher_is_better(self, metric: str) -> bool:
        return metric not in self.metrics or self.metrics[metric].better == "higher"

    @property
    def directions(self) -> dict[str, str]:
        """Whether "higher" or "lower" is better, for each metric."""
        return {n: "higher" if self.higher_is_better(n) else "lower" for n in self.metric_names}

    def key_bits(self, keys: tuple[str, ...]) -> int:
        return sum(1 << bit for bit, key in enumerate(self.keys) if key in keys)

    def box(self, region: Region | None) -> tuple[float, float, float, float]:
        """Return a region, or the whole picture, as (left, top, right, bottom)."""
        x, y, width, height = map(float, region or (0, 0, *self.game.size))
        return x, y, x + width, y + height

    def as_table(self) -> dict[str, Any]:
        return self.model_dump(mode="json", exclude_none=True)

    def pilot_settings(self) -> dict[str, Any]:
        table = self.as_table()
        return {section: table.get(section) for section in PILOT_SECTIONS}

    @model_validator(mode="before")
    @classmethod
    def _with_defaults(cls, table: Any) -> Any:
        if not isinstance(table, dict):
            return table
        if not table.get("features") and table.get("picture") in (None, False):
            table = table | {"features": {"found": {}}}
        game = table.get("game")
        if isinstance(game, dict) and game.get("environment"):
            return _with_environments_own(table)
        readings = table.get("readings")
        if isinstance(readings, dict) and "score" in readings and not table.get("metrics"):
            return table | {"metrics": {"score": {"kind": "net", "reading": "score"}}}
        return table

    @model_validator(mode="after")
    def _check_values(self) -> Self:
        for path, value in _values((), self):
            if section := _REFERS_TO.get(str(path[-1])):
                known = getattr(self, section)
                for name in listed(value):
                    if name not in known:
                        raise KeyProblem(
                            path, f"[{section}] has no {name!r}. {suggest(name, known)}"
                        )
            elif path[-1] == "region" and value is not self.window.region:
                width, height = self.game.size
                if self.box(value)[2] > width or self.box(value)[3] > height:
                    raise KeyProblem(
                        path,
                        f"it leaves the {width}×{height} picture. Write [x, y, width, height].",
                    )
            elif path[-1] == "point" and any(map(float.__ge__, value, self.game.size)):
                raise KeyProblem(path, "it lies outside the picture. Write [x, y].")
        return self

    @model_validator(mode="after")
    def _check_needs(self) -> Self:
        if self.plays_bundled_game and self.game.simulator is None:
            message = 'say how to start the game: command = ["./my-game"], or url = "game.html".'
            raise KeyProblem(("game", "command"), message)
        for key in ("element", "page_size"):
            if getattr(self.window, key) and (self.window.attach or not self.game.url):
                message = "it is for a page that playglass opens by game.url. Use window.region."
                raise KeyProblem(("window", key), message)
        if sum(isinstance(each, FoundBlock) for each in self.features.values()) > 1:
            raise KeyProblem(("features",), "two are of the kind `found`. Keep one.")
        if self.found_block and self.picture:
            raise KeyProblem(("picture",), "no learner takes it beside `found`. Drop either.")
        for index, (name, wanted) in enumerate(self.objects.items()):
            if not set(wanted.apart_from) <= set(list(self.objects)[:index]):
                raise KeyProblem(("objects", name, "apart_from"), "list those objects before it.")
        if self.window.stop_key in self.keys:
            raise KeyProblem(("window", "stop_key"), "the agent presses this key. Choose another.")
        for term in self.reward.values():
            reading = self.readings.get(name := getattr(term, "reading", ""))
            if reading and (reading.digits or reading.count) and reading.change is None:
                raise KeyProblem(
                    ("readings", name),
                    "a reward uses it, so a misread must be told from a real change. Say how far "
                    "it can move in one step, as in change = [0, 100].",
                )
        if sum(any(a.drag_by for a in group.values()) for group in self.actions.values()) > 1:
            raise KeyProblem(("actions",), "there is one pointer, so put all drags in one group.")
        if len(self.keys) + (len(self.drags) - 1).bit_length() > MAX_KEYS:
            raise KeyProblem(("actions",), f"use at most {MAX_KEYS} different keys.")
        if self.gunner and self.tracking.player is None:
            raise KeyProblem(("gunner",), "it shoots from the player, so set tracking.player.")
        for section in ("features", "reward"):
            for name, entry in getattr(self, section).items():
                if entry.kind == "camera" and self.camera is None:
                    raise KeyProblem((section, name), "add a [camera] table, to measure it.")
                if entry.kind in _NEEDS_MOVES and not self.can_move:
                    raise KeyProblem(
                        (section, name),
                        "it needs to know which keys move the player, so set controls.moves.",
                    )
        if self.main_metric not in (None, *self.metric_names):
            advice = suggest(str(self.main_metric), self.metric_names)
            raise KeyProblem(("main_metric",), f"there is no such metric. {advice}")
        for name, form in self.qtable.forms.items():
            for i, axis in enumerate(form.axes):
                if axis.feature not in self.features:
                    message = f"there is no such block. {suggest(axis.feature, self.features)}"
                    raise KeyProblem(("qtable", "forms", name, "axes", i, "feature"), message)
        for name in self.gates:
            if name not in (measures := self.probe_measures + self.metric_names):
                message = f"this profile has no such measure. {suggest(name, measures)}"
                raise KeyProblem(("gates", name), message)
        if self.pretrained is not None and self.pretrained not in (shipped := pretrained_names()):
            message = f"no such policy is shipped. {suggest(self.pretrained, shipped)}"
            raise KeyProblem(("pretrained",), message)
        for section in ("reward", "endings", "metrics") if not self.game.environment else ():
            for name, entry in getattr(self, section).items():
                if entry.kind == "environment":
                    raise KeyProblem((section, name), "it needs game.environment. Remove it.")
        if "survival_s" in self.metrics:
            raise KeyProblem(("metrics", "survival_s"), "it is always measured. Use another name.")
        return self


def _with_environments_own(table: dict[str, Any]) -> dict[str, Any]:
    """Its reward serves unless the profile has one. Its end and its return are always known."""
    own, filled = {"kind": "environment"}, dict(table)
    filled["reward"] = reward = table.get("reward") or {"environment": {}}
    if isinstance(reward, dict) and isinstance(term := reward.get("environment"), dict):
        filled["reward"] = reward | {"environment": {"weight": 1} | term}
    if isinstance(endings := table.get("endings") or {}, dict):
        filled["endings"] = endings | {"environment": endings.get("environment") or own}
    if isinstance(metrics := table.get("metrics") or {}, dict):
        filled["metrics"] = metrics if "score" in metrics else {"score": own} | metrics
    return filled


def named_entries(settings: Any) -> Iterator[tuple[str, str]]:
    """Yield (section, name) for each entry of a profile that plain pilot settings refer to."""
    for key, value in settings.items() if isinstance(settings, dict) else ():
        section = "keys" if key in ("keys", "fire") else _REFERS_TO.get(key)
        if section and isinstance(value, str | list):
            yield from ((section, str(name)) for name in listed(value))
        else:
            yield from named_entries(value)


def _values(path: KeyPath, node: Any) -> Iterator[tuple[KeyPath, Any]]:
    """Yield every set field of the sections below a node, leaving out the top level's."""
    if isinstance(node, Section):
        for key, value in node:
            if path and value is not None:
                yield (*path, key), value
            yield from _values((*path, key), value)
    elif isinstance(node, dict | tuple):
        for step, value in node.items() if isinstance(node, dict) else enumerate(node):
            yield from _values((*path, step), value)
